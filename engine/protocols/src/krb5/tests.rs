use super::*;
use crate::testing::{damage, feed, join, omitted, prefixed, probe, records};
use Direction::{ToClient, ToServer};
use linsang_app::kit::assert_robust;
use proptest::prelude::*;
use serde_json::json;

pub fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    join(&[&[tag, 0x82], &prefixed(2, &join(parts))])
}

fn fields(fields: &[(u8, &[u8])]) -> Vec<u8> {
    element(
        0x30,
        &[&fields.iter().flat_map(|(number, field)| element(0xa0 + number, &[field])).collect::<Vec<_>>()],
    )
}

const FIVE: &[u8] = b"\x02\x01\x05";
const REALM: &[u8] = b"\x1b\x03LAB";

fn service() -> Vec<u8> {
    fields(&[(1, &element(0x30, &[b"\x1b\x04cifs\x1b\x02dc"]))])
}

fn ticket() -> Vec<u8> {
    element(
        0x61,
        &[&fields(&[(0, FIVE), (1, REALM), (2, &service()), (3, &fields(&[(0, b"\x02\x01\x12")]))])],
    )
}

pub fn service_request() -> Vec<u8> {
    element(0x6e, &[&fields(&[(0, FIVE), (3, &ticket())])])
}

fn request() -> Vec<u8> {
    element(0x6a, &[&fields(&[(1, FIVE), (4, &fields(&[(2, REALM), (3, &service())]))])])
}

fn reply() -> Vec<u8> {
    let (client, sealed) =
        (fields(&[(1, &element(0x30, &[b"\x1b\x03ann"]))]), fields(&[(0, b"\x02\x01\x17")]));
    element(0x6b, &[&fields(&[(0, FIVE), (3, REALM), (4, &client), (5, &ticket()), (6, &sealed)])])
}

#[test]
fn a_reply_names_its_parties_and_both_ciphers() {
    let messages: [(_, &[u8]); _] =
        [(ToServer, &prefixed(4, &request())), (ToClient, &prefixed(4, &reply()))];
    assert_robust::<Krb5>("", &messages);
    let flow = feed::<Krb5>(Transport::Tcp, "", &messages);
    let expected = json!({"msg_type": "KRB_AS_REP", "cname": "ann", "realm": "LAB", "sname": "cifs/dc", "encryption": "rc4-hmac",
        "weak_encryption": true, "ticket_encryption": "aes256-cts-hmac-sha1-96", "ticket_weak_encryption": false});
    assert_eq!(records(&flow)[1]["krb5"], expected);
    assert_eq!(flow.events(1), ["weak_encryption"]);
    assert_eq!(flow.values(0, ToServer, "krb5.sname"), ["cifs", "dc"]);
    let cipher = |value| flow.passes(1, ToClient, "krb5.ticket_encryption", value).ok();
    assert_eq!(["!weak", "rc4-hmac, 18", "!23"].map(cipher), [Some(true); 3]);
    assert_eq!(["weak", "!18", "rot13"].map(cipher), [Some(false), Some(false), None]);
    assert_eq!(probe::<Krb5>(messages[1].1, ToServer, true), Probe::Yes(ToClient));
}

#[test]
fn an_error_names_the_request_that_failed() {
    let error = element(0x7e, &[&fields(&[(0, FIVE), (6, b"\x02\x01\x19")])]);
    let flow = feed::<Krb5>(Transport::Udp, "", &[(ToServer, &request()), (ToClient, &error)]);
    let found = &records(&flow)[1]["krb5"];
    assert_eq!([&found["failed_request"], &found["error_code"]], ["KRB_AS_REQ", "KDC_ERR_PREAUTH_REQUIRED"]);
    assert_eq!(
        ["krb5_err_code", "krb5_msg_type"].map(|name| flow.values(1, ToClient, name)),
        [["25"], ["30"]]
    );
}

#[test]
fn a_gap_within_a_message_loses_only_that_one() {
    let marked = prefixed(4, &request());
    let mut flow = feed::<Krb5>(Transport::Tcp, "", &[(ToServer, &marked[..9])]);
    flow.lose(ToServer, 3).send(ToServer, &marked[12..]).send(ToServer, &marked);
    assert_eq!((flow.malformed, records(&flow).len()), (false, 1));
}

#[test]
fn a_name_with_too_many_parts_is_counted() {
    let left_out = |parts: usize| {
        let name = fields(&[(1, &element(0x30, &[&b"\x1b\x01a".repeat(parts)]))]);
        let request = element(0x6a, &[&fields(&[(1, FIVE), (4, &fields(&[(2, REALM), (3, &name)]))])]);
        omitted(|| feed::<Krb5>(Transport::Udp, "", &[(ToServer, &request)]))
    };
    assert_eq!([64, 65].map(left_out), [vec![], vec!["parts of a Kerberos name"]]);
}

proptest! {
    #[test]
    fn a_damaged_reply_gives_no_record_beside_its_event(damage in damage()) {
        let flow = feed::<Krb5>(Transport::Udp, "", &[(ToClient, &damage.apply(&reply())), (ToServer, &request())]);
        prop_assert!(records(&flow).len() == 1 || flow.events(0) != ["malformed_data"]);
    }
}
