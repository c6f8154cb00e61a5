use super::*;
use crate::testing::{damage, feed, join, omitted, probe, records};
use Direction::{ToClient, ToServer};
use linsang_app::kit::assert_robust;
use proptest::prelude::*;
use serde_json::json;

pub const UUID: &str = "03020100-0504-0706-0809-0a0b0c0d0e0f";
const WIRE_UUID: &[u8] = b"\0\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f";

fn fragment(kind: u8, flags: u8, call: u8, body: &[u8]) -> Vec<u8> {
    let length = (16 + body.len() as u16).to_le_bytes();
    join(&[&[5, 0, kind, flags, 0x10, 0, 0, 0], &length, &[0, 0, call, 0, 0, 0], body])
}

/// Proposes version 3 of the interface as context 0, and version 4 as context 1.
pub fn bind() -> Vec<u8> {
    let offer = |context: u8| join(&[&[context, 0, 1, 0], WIRE_UUID, &[3 + context, 0, 0, 0], &[0; 20]]);
    fragment(11, 3, 1, &join(&[&[0; 8], &[2, 0, 0, 0], &offer(0), &offer(1)]))
}

/// Accepts context 0 and refuses context 1.
pub fn acknowledgement() -> Vec<u8> {
    fragment(12, 3, 1, &join(&[&[0; 8], b"\x04\x00135\0\0\0\x02\0\0\0", &[0; 24], &[2], &[0; 23]]))
}

pub fn request(flags: u8, context: u8, stub: &[u8]) -> Vec<u8> {
    fragment(0, flags, 2, &join(&[&[0, 0, 0, 0, context, 0, 15, 0], stub]))
}

pub fn response(stub: &[u8]) -> Vec<u8> {
    fragment(2, 3, 2, &join(&[&[0; 8], stub]))
}

fn datagram(kind: u8, flags: u8, stub: &[u8]) -> Vec<u8> {
    let numbers = [0, 0, 0, 0, 3, 0, 0, 0, 7, 0, 0, 0, 15, 0, 0, 0, 0, 0, stub.len() as u8, 0, 0, 0, 0, 0];
    join(&[&[4, kind, flags, 0, 0x10, 0, 0, 0], &[0; 16], WIRE_UUID, WIRE_UUID, &numbers, stub])
}

#[test]
fn a_call_joins_its_fragments_and_names_the_interface_of_its_context() {
    let (asked, refused) = (join(&[&request(1, 0, b"ab"), &request(2, 0, b"cd")]), request(3, 1, b""));
    let messages: [(_, &[u8]); _] = [
        (ToServer, &bind()),
        (ToClient, &acknowledgement()),
        (ToServer, &asked),
        (ToClient, &response(b"ok")),
        (ToServer, &refused),
    ];
    assert_robust::<Dcerpc>("", &messages);
    let flow = feed::<Dcerpc>(Transport::Tcp, "", &messages);
    let expected = json!({"request": "REQUEST", "req": {"opnum": 15, "frag_cnt": 2, "stub_data_size": 4},
        "interfaces": [{"uuid": UUID, "version": "3.0", "ack_result": 0}], "response": "RESPONSE",
        "res": {"frag_cnt": 1, "stub_data_size": 10}, "call_id": 2, "rpc_version": "5.0"});
    assert_eq!(records(&flow)[1]["dcerpc"], expected);
    assert_eq!(records(&flow)[0]["dcerpc"]["interfaces"][1]["ack_result"], 2);
    assert_eq!(flow.values(1, ToServer, "dcerpc.stub_data"), ["abcd"]);
    let iface = |at, more| flow.passes(at, ToServer, "dcerpc.iface", &format!("{UUID}{more}")).unwrap();
    assert_eq!(
        [iface(1, ""), iface(1, ",>2,any_frag"), iface(1, ",!3"), iface(0, ""), iface(2, "")],
        [true, true, false, false, false]
    );
    let opnum = |value| flow.passes(1, ToServer, "dcerpc.opnum", value).ok();
    assert_eq!(["1,12-15", "16", "9-3", "x"].map(opnum), [Some(true), Some(false), None, None]);
    assert!(flow.passes(1, ToServer, "dcerpc.iface", "0302").unwrap_err().contains("UUID"));
    assert_eq!(flow.frames[..2], [(ToServer, "hdr", 0, Some(16)), (ToServer, "pdu", 0, Some(116))]);
}

#[test]
fn a_bind_that_is_not_a_first_fragment_needs_any_frag() {
    let mut later = bind();
    later[3] = 0;
    let flow = feed::<Dcerpc>(Transport::Tcp, "", &[(ToServer, &later), (ToServer, &request(3, 0, b""))]);
    let iface = |more| flow.passes(1, ToServer, "dcerpc.iface", &format!("{UUID}{more}")).unwrap();
    assert_eq!(["", ",any_frag"].map(iface), [false, true]);
}

#[test]
fn the_next_header_is_found_after_a_gap() {
    let mut flow = feed::<Dcerpc>(
        Transport::Tcp,
        "app-layer: {protocols: {dcerpc: {max-tx: 1}}}",
        &[(ToServer, &bind())],
    );
    flow.lose(ToServer, 9).send(ToServer, &join(&[b"\x05 the rest", &request(3, 0, b"x")]));
    assert_eq!(flow.values(1, ToServer, "dcerpc.stub_data"), ["x"]);
    assert_eq!(flow.events(1), ["too_many_transactions"]);
}

#[test]
fn datagrams_are_paired_by_activity_and_number() {
    let messages = [
        (ToServer, datagram(0, 4, b"ab")),
        (ToServer, datagram(0, 6, b"c")),
        (ToClient, datagram(2, 0, b"")),
    ];
    let flow = feed::<Dcerpc>(Transport::Udp, "", &messages.each_ref().map(|(to, bytes)| (*to, &bytes[..])));
    let expected = json!({"request": "REQUEST", "req": {"opnum": 15, "frag_cnt": 2, "stub_data_size": 3}, "response": "RESPONSE",
        "res": {"frag_cnt": 1, "stub_data_size": 0}, "activityuuid": UUID, "seqnum": 7, "rpc_version": "4.0"});
    assert_eq!(records(&flow), [json!({"dcerpc": expected})]);
    assert_eq!(flow.passes(0, ToServer, "dcerpc.iface", UUID), Ok(true));
    assert!(Datagram::read(&messages[0].1[..81]).is_none());
}

#[test]
fn the_type_of_a_message_gives_the_direction() {
    assert_eq!(probe::<Dcerpc>(&bind(), ToClient, false), Probe::Yes(ToServer));
    assert_eq!(probe::<Dcerpc>(&acknowledgement(), ToServer, false), Probe::Yes(ToClient));
    assert_eq!(probe::<Dcerpc>(&bind()[..7], ToServer, false), Probe::More);
    assert_eq!(probe::<Dcerpc>(&fragment(99, 3, 1, b""), ToServer, false), Probe::No);
}

#[test]
fn small_fragments_do_not_each_show_rules_a_long_stub_again() {
    let (mut half, whole) = (call::Half::default(), b"abcdefg".repeat(100_000));
    let (start, rest) = whole.split_at(60_000);
    let mut shown = 0;
    for piece in [start].into_iter().chain(rest.chunks(10)) {
        half.add_stub(piece, call::NEEDS_STUB);
        let window = half.stub.as_ref().unwrap().window().unwrap();
        shown += if window.changed { window.bytes.len() } else { 0 };
        half.inspected();
    }
    assert!(shown < 20 * whole.len(), "{shown}");
    half.finish();
    assert!(half.stub.unwrap().window().unwrap().bytes == whole);
}

#[test]
fn a_stub_that_is_cut_and_a_context_that_is_forgotten_are_counted() {
    let left_out = |bytes: Vec<u8>| omitted(|| feed::<Dcerpc>(Transport::Tcp, "", &[(ToServer, &bytes)]));
    let stub = |pieces| join(&[&request(1, 0, b""), &request(0, 0, &[0; 1 << 15]).repeat(pieces)]);
    assert_eq!([32, 33].map(stub).map(left_out), [vec![], vec!["the length of a DCERPC stub"]]);
    let bind = |context: u16| {
        let offer = join(&[&context.to_le_bytes(), &[1, 0], WIRE_UUID, &[0; 24]]);
        fragment(11, 3, 1, &join(&[&[0; 8], &[1, 0, 0, 0], &offer]))
    };
    let binds = |count| (0..count).flat_map(bind).collect();
    assert_eq!([256, 257].map(binds).map(left_out), [vec![], vec!["DCERPC contexts"]]);
}

proptest! {
    #[test]
    fn damaged_fragments_still_give_json(first in damage(), second in damage()) {
        let (asked, answered) = (first.apply(&join(&[&bind(), &request(3, 0, b"a")])), second.apply(&acknowledgement()));
        let flow = feed::<Dcerpc>(Transport::Tcp, "", &[(ToServer, &asked), (ToClient, &answered)]);
        prop_assert!(records(&flow).iter().all(|record| record["dcerpc"]["request"].is_string()));
    }
}
