use super::*;
use crate::dns::tests::{message, name, question, record};
use crate::dns::types;
use crate::testing::{feed, records};
use Direction::ToServer;
use serde_json::json;

fn announcement() -> Vec<u8> {
    let answers = [
        record(&name("printer.local"), types::TXT, b"\x03a=1\x03b=2"),
        record(&name("_ipp._tcp.local"), types::PTR, b"\xc0\x0c"),
    ];
    message(0x8400, [&[], &answers, &[], &[record(b"\xc0\x0c", types::A, &[192, 0, 2, 1])]])
}

#[test]
fn one_host_both_asks_and_answers() {
    let asked = message(0, [&[question(&name("_ipp._tcp.local"), types::PTR)], &[], &[], &[]]);
    let flow = feed::<Mdns>(Transport::Udp, "", &[(ToServer, &asked), (ToServer, &announcement())]);
    let request = json!({"type": "request", "id": 7, "opcode": 0, "rcode": 0,
                         "queries": [{"rrname": "_ipp._tcp.local", "rrtype": "ptr"}]});
    let response = json!({
        "type": "response", "id": 7, "flags": ["aa"], "opcode": 0, "rcode": 0,
        "answers": [{"rrname": "printer.local", "txt": ["a=1", "b=2"]},
                    {"rrname": "_ipp._tcp.local", "ptr": "printer.local"}],
        "additionals": [{"rrname": "printer.local", "a": "192.0.2.1"}],
    });
    assert_eq!(records(&flow), [json!({"mdns": request}), json!({"mdns": response})]);
    assert!(flow.values(0, ToServer, "mdns.response.rrname").is_empty());
    assert_eq!(flow.values(1, ToServer, "mdns.response.rrname").len(), 4);
}

#[test]
fn an_announcement_does_not_turn_its_flow_round() {
    let bytes = &announcement();
    let probe =
        |on_port| Mdns::probe(&Sample { bytes, transport: Transport::Udp, direction: ToServer, on_port });
    assert_eq!([probe(true), probe(false)], [Probe::Yes(ToServer), Probe::No]);
}
