use super::*;
use crate::dcerpc::tests as rpc;
use crate::testing::{damage, feed, join, omitted, prefixed, probe, records};
use Direction::{ToClient, ToServer};
use linsang_app::kit::{Conversation, assert_robust};
use linsang_base::Transport;
use proptest::prelude::*;
use serde_json::json;

type Sent = (Direction, Vec<u8>);

fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Zeros, but for these fields at their places.
fn laid(length: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; fields.iter().map(|(at, field)| at + field.len()).fold(length, usize::max)];
    fields.iter().for_each(|&(at, field)| bytes[at..at + field.len()].copy_from_slice(field));
    bytes
}

fn size(bytes: &[u8]) -> [u8; 4] {
    (bytes.len() as u32).to_le_bytes()
}

fn two(direction: Direction, command: u8, fields: &[(usize, &[u8])]) -> Sent {
    let header: [(usize, &[u8]); _] =
        [(0, b"\xfeSMB"), (12, &[command]), (16, &[direction as u8]), (36, &[1])];
    (direction, prefixed(4, &laid(72, &[&header, fields].concat())))
}

fn one(direction: Direction, command: u8, words: &[u8], bytes: &[u8]) -> Sent {
    let header = laid(32, &[(0, b"\xffSMB"), (4, &[command]), (9, &[(direction as u8) << 7]), (11, &[0x40])]);
    (direction, prefixed(4, &join(&[&header, &[words.len() as u8 / 2], words, &size(bytes)[..2], bytes])))
}

fn write(offset: u32, data: &[u8]) -> Sent {
    two(ToServer, 9, &[(66, &[112]), (68, &size(data)), (72, &offset.to_le_bytes()), (80, &[7]), (112, data)])
}

fn read(data: &[u8]) -> [Sent; 2] {
    [
        two(ToServer, 8, &[(80, &[7]), (112, &[0])]),
        two(ToClient, 8, &[(66, &[80]), (68, &size(data)), (80, data)]),
    ]
}

fn close() -> Sent {
    two(ToServer, 6, &[(72, &[7]), (87, &[0])])
}

/// Connects to a tree of this type and opens a file in it: transactions 0 and 1.
fn open(share_type: u8) -> Vec<Sent> {
    vec![
        two(ToServer, 3, &[(68, &[72, 0, 6, 0]), (72, &wide(r"\\s"))]),
        two(ToClient, 3, &[(66, &[share_type])]),
        two(ToServer, 5, &[(100, &[2]), (108, &[120, 0, 8, 0]), (120, &wide("süß!"))]),
        two(ToClient, 5, &[(112, &[9]), (128, &[7]), (151, &[0])]),
    ]
}

fn borrowed(messages: &[Sent]) -> Vec<(Direction, &[u8])> {
    messages.iter().map(|(direction, bytes)| (*direction, &bytes[..])).collect()
}

fn run(settings: &str, messages: &[Sent]) -> Conversation {
    feed::<Smb>(
        Transport::Tcp,
        &format!("app-layer: {{protocols: {{smb: {{{settings}}}}}}}"),
        &borrowed(messages),
    )
}

fn files() -> Vec<Sent> {
    [
        open(1),
        vec![write(20, b"end"), write(0, b"the first twenty of ")],
        read(b"given").into(),
        vec![close()],
    ]
    .concat()
}

fn first_version() -> Vec<Sent> {
    let data = b"written in version one";
    let ntlm = laid(
        72,
        &[(0, b"NTLMSSP\0\x03"), (36, &[6, 0, 6, 0, 72]), (60, &[1, 0, 0, 2, 6, 1]), (72, &wide("ann"))],
    );
    vec![
        one(ToServer, 0x72, &[], b"\x02OLD\0\x02NT LM 0.12\0"),
        one(ToClient, 0x72, &laid(34, &[(0, &[1])]), &[0; 16]),
        one(
            ToServer,
            0x73,
            &laid(24, &[(0, &[0xff]), (14, &size(&ntlm))]),
            &join(&[&ntlm, b"Unix\0Samba\0"]),
        ),
        one(ToServer, 0x75, &laid(8, &[(0, &[0xff])]), b"\\\\s\\C$\0?????\0"),
        one(ToClient, 0x75, &laid(6, &[(0, &[0xff])]), b"A:\0"),
        one(ToServer, 0xa2, &laid(48, &[(0, &[0xff])]), b"\\a\0"),
        one(ToClient, 0xa2, &laid(68, &[(0, &[0xff]), (5, &[7])]), b""),
        one(ToServer, 0x2f, &laid(24, &[(0, &[0xff]), (4, &[7]), (20, &[data.len() as u8, 0, 59])]), data),
        one(ToServer, 0x04, &[7, 0, 0, 0, 0, 0], b""),
        one(ToServer, 0x07, &[0; 2], b"\x04a\0\x04b\0"),
    ]
}

#[test]
fn a_handle_carries_a_file_each_way_whatever_the_order_of_its_pieces() {
    assert_robust::<Smb>("", &borrowed(&files()));
    let flow = run("", &files());
    assert_eq!(flow.values(0, ToServer, "smb.share"), [r"\\s"]);
    assert_eq!(records(&flow)[1]["smb"]["disposition"], "FILE_CREATE");
    assert_eq!(
        ["file.name", "file.data"].map(|name| flow.values(2, ToServer, name)),
        [["süß!"], ["the first twenty of end"]]
    );
    assert_eq!(flow.values(3, ToClient, "file.data"), ["given"]);
    assert_eq!(
        ["1", "2", "3"].map(|it| flow.passes(0, ToServer, "smb.version", it).ok()),
        [Some(false), Some(true), None]
    );
    assert!(flow.frames.contains(&(ToServer, "smb2.data", 68, Some(14))));
}

#[test]
fn version_1_logs_on_writes_and_renames() {
    assert_robust::<Smb>("", &borrowed(&first_version()));
    let flow = run("", &first_version());
    let found = records(&flow);
    assert_eq!(found[1]["smb"]["dialect"], "NT LM 0.12");
    assert_eq!(
        found[1]["smb"]["ntlmssp"],
        json!({"domain": "", "user": "ann", "host": "", "version": "6.1 build 0 rev 0"})
    );
    assert_eq!(found[1]["smb"]["request"], json!({"native_os": "Unix", "native_lm": "Samba"}));
    assert_eq!(flow.values(1, ToServer, "smb.ntlmssp_user"), ["ann"]);
    assert_eq!([&found[4]["smb"]["filename"], &found[4]["smb"]["share"]], [r"\a", r"\s\C$"]);
    assert_eq!(flow.values(4, ToServer, "file.data"), ["written in version one"]);
    assert_eq!(found[6]["smb"]["rename"], json!({"from": "a", "to": "b"}));
}

#[test]
fn a_pipe_joins_a_call_that_is_cut_between_writes() {
    let request = rpc::request(3, 0, b"arguments");
    let calls = [
        vec![write(0, &rpc::bind())],
        read(&rpc::acknowledgement()).into(),
        vec![write(0, &request[..9]), write(0, &request[9..])],
    ];
    let messages = [open(2), calls.concat(), read(&rpc::response(b"ok")).into()].concat();
    assert_robust::<Smb>("", &borrowed(&messages));
    let flow = run("", &messages);
    assert_eq!(flow.values(0, ToServer, "smb.named_pipe"), [r"\\s"]);
    assert_eq!(flow.passes(3, ToServer, "dcerpc.iface", rpc::UUID), Ok(true));
    assert_eq!(Direction::BOTH.map(|side| flow.values(3, side, "dcerpc.stub_data")), [["arguments"], ["ok"]]);
    assert_eq!(records(&run("", &messages[4..]))[0]["smb"]["dcerpc"]["response"], "BINDACK");
}

#[test]
fn a_session_setup_names_the_service_of_its_ticket() {
    let token =
        join(&[b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x02\x01\0", &crate::krb5::tests::service_request()]);
    let setup = |token: &[u8]| two(ToServer, 1, &[(76, &[88]), (78, &size(token)), (88, token)]);
    let flow = run("", &[setup(&token), setup(b"NTLMSSP\0\x03\0\0\0")]);
    assert_eq!(records(&flow)[0]["smb"]["kerberos"], json!({"realm": "LAB", "snames": ["cifs", "dc"]}));
    assert_eq!(flow.events(1), ["malformed_ntlmssp_request"]);
}

#[test]
fn each_command_of_a_compound_is_read() {
    let (first, second) = (two(ToServer, 13, &[(20, &[72])]).1, two(ToServer, 14, &[]).1);
    let flow = run("", &[(ToServer, prefixed(4, &join(&[&first[4..], &second[4..]])))]);
    let commands: Vec<_> = records(&flow).iter().map(|record| record["smb"]["command"].clone()).collect();
    assert_eq!(commands, ["SMB2_COMMAND_KEEPALIVE", "SMB2_COMMAND_FIND"]);
}

#[test]
fn a_gap_keeps_a_file_s_offsets_or_else_the_next_message_is_found() {
    let (mut flow, (_, bytes)) = (run("", &open(1)), write(0, b"0123456789abcdefghij"));
    flow.send(ToServer, &bytes[..133]).lose(ToServer, 2).send(ToServer, &bytes[135..]);
    flow.lose(ToServer, 50).send(ToServer, &join(&[b"SMB rest", &close().1]));
    assert_eq!(flow.values(2, ToServer, "file.data"), ["0123456789abcdefg\0\0j"]);
    assert_eq!(flow.values(2, ToServer, "file.md5"), [""; 0]);
}

#[test]
fn limits_and_oddities_raise_events() {
    let events = |settings, more: &[Sent]| run(settings, &[&open(1), more].concat()).events(2);
    assert_eq!(events("max-write-size: 2", &[write(0, b"abc")]), ["write_request_too_large"]);
    assert_eq!(events("max-read-size: 2", &read(b"abc")), ["read_response_too_large"]);
    assert_eq!(events("max-write-queue-size: 2", &[write(9, b"abc")]), ["write_queue_size_exceeded"]);
    assert_eq!(
        events("max-write-queue-cnt: 1", &[write(9, b"a"), write(5, b"a")]),
        ["write_queue_cnt_exceeded"]
    );
    assert_eq!(events("", &[write(0, b"abc"), write(1, b"x")]), ["file_overlap"]);
    assert_eq!(events("", &[close(), (ToClient, close().1)]), ["request_to_client"]);
    assert_eq!(events("", &[two(ToServer, 5, &[])]), ["malformed_data"]);
    assert_eq!(run("max-tx: 1", &[close(), close()]).events(1), ["too_many_transactions"]);
}

#[test]
fn an_output_takes_the_types_that_it_lists() {
    let flow = feed::<Smb>(Transport::Tcp, "log: {types: [create, file]}", &borrowed(&files()));
    assert_eq!(records(&flow).iter().map(|record| record["tx_id"].clone()).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn the_reply_flag_gives_the_direction() {
    let (reply, request) = (one(ToClient, 0x72, &[], b"").1, close().1);
    assert_eq!(probe::<Smb>(&reply, ToServer, false), Probe::Yes(ToClient));
    assert!((0..21).all(|cut| probe::<Smb>(&request[..cut], ToServer, false) == Probe::More));
    let late = join(&[b"the end of another", &request]);
    assert_eq!(
        [true, false].map(|on_port| probe::<Smb>(&late, ToClient, on_port)),
        [Probe::Yes(ToServer), Probe::No]
    );
}

#[test]
fn a_netbios_session_counts_only_on_its_port() {
    let request = b"\x81\0\0\x44\x20CKFDENEC";
    assert_eq!(
        [true, false].map(|on_port| probe::<Smb>(request, ToServer, on_port)),
        [Probe::Yes(ToServer), Probe::No]
    );
    assert_eq!(probe::<Smb>(b"\x82\0\0\0", ToClient, true), Probe::Yes(ToClient));
}

#[test]
fn a_long_gap_ends_a_file() {
    let mut start = write(0, b"0123456789abcdefghij").1;
    start[1] = 0x90;
    start[4 + 70] = 0x90;
    let mut flow = run("", &open(1));
    flow.send(ToServer, &start).lose(ToServer, 8 << 20);
    assert_eq!(flow.events(2), ["file_gap_too_large"]);
    assert_eq!(flow.values(2, ToServer, "file.data"), ["0123456789abcdefghij"]);
}

#[test]
fn a_chain_that_is_not_read_to_its_end_raises_an_event() {
    let last_events = |commands: u16| {
        let link =
            |at: u16| join(&[&[if at < commands { 0x74 } else { 0xff }, 0], &(32 + 7 * at).to_le_bytes()]);
        let rest: Vec<u8> = (2..=commands).flat_map(|at| join(&[&[2], &link(at), &[0, 0]])).collect();
        run("", &[one(ToServer, 0x74, &link(1), &rest)]).events(63)
    };
    assert_eq!([64, 65].map(last_events), [vec![], vec!["too_many_commands"]]);
}

#[test]
fn later_records_repeat_only_the_start_of_a_long_dialect() {
    let offer = one(ToServer, 0x72, &[], &join(&[&[2], &[b'x'; 4000], &[0]]));
    let flow = run("", &[offer, one(ToClient, 0x72, &[0; 34], &[0; 16]), one(ToServer, 0x2b, &[], b"")]);
    assert_eq!(flow.events(0), ["negotiate_malformed_dialects"]);
    assert_eq!(records(&flow)[1]["smb"]["dialect"], "x".repeat(64));
}

#[test]
fn a_name_that_is_cut_is_counted() {
    for (unit, wide) in [(&b"a"[..], false), (b"a\0", true)] {
        let left_out =
            |length| omitted(|| assert_eq!(exchange::text(&unit.repeat(length), wide).len(), 4096));
        assert_eq!([4096, 4097].map(left_out), [vec![], vec!["the length of an SMB name"]]);
    }
}

proptest! {
    #[test]
    fn damaged_messages_still_give_json(damages in prop::collection::vec((damage(), 0..26usize), 1..6)) {
        let mut messages = [files(), first_version(), open(2), vec![write(0, &rpc::bind())], read(&rpc::acknowledgement()).into()].concat();
        let whole = messages.clone();
        damages.iter().for_each(|(damage, at)| messages[*at].1 = damage.apply(&whole[*at].1));
        prop_assert!(records(&run("", &messages)).iter().all(|record| record["smb"]["command"].is_string()));
    }
}
