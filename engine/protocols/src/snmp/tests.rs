use super::*;
use crate::testing::{damage, feed, join, prefixed, records};
use Direction::ToServer;
use linsang_base::Transport;
use proptest::prelude::*;
use serde_json::json;

fn element(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    join(&[&[tag], &prefixed(1, &join(parts))])
}

const ZERO: &[u8] = b"\x02\x01\0";
const UPTIME: &[u8] = b"\x30\x0e\x30\x0c\x06\x08\x2b\x06\x01\x02\x01\x01\x03\0\x05\0";

fn trap() -> Vec<u8> {
    let pdu = element(
        0xa4,
        &[b"\x06\x04\x2b\x06\x81\x00\x40\x04\x0a\0\0\x01\x02\x01\x02", ZERO, b"\x43\x01\0", UPTIME],
    );
    element(0x30, &[ZERO, b"\x04\x06public", &pdu])
}

fn version_3(data: &[u8]) -> Vec<u8> {
    let header = element(0x30, &[ZERO, ZERO, b"\x04\x01\0\x02\x01\x03"]);
    let security = element(4, &[&element(0x30, &[b"\x04\0", ZERO, ZERO, b"\x04\x05admin\x04\0\x04\0"])]);
    element(0x30, &[b"\x02\x01\x03", &header, &security, data])
}

#[test]
fn a_trap_names_its_kind_agent_and_community() {
    let flow = feed::<Snmp>(Transport::Udp, "", &[(ToServer, &trap())]);
    let expected = json!({"version": 1, "pdu_type": "trap_v1", "trap_type": "linkDown", "trap_oid": "1.3.6.128",
        "trap_address": "10.0.0.1", "vars": ["1.3.6.1.2.1.1.3.0"], "community": "public"});
    assert_eq!(records(&flow), [json!({"snmp": expected})]);
    assert_eq!(flow.values(0, ToServer, "snmp.trap_type"), ["2"]);
}

#[test]
fn in_version_3_rules_see_the_user_even_of_what_is_encrypted() {
    let request = version_3(&element(0x30, &[b"\x04\0\x04\0", &element(0xa3, &[ZERO, ZERO, ZERO, UPTIME])]));
    let messages = [request, version_3(b"\x04\x02??"), trap(), trap()[..20].into()];
    let flow = feed::<Snmp>(Transport::Udp, "", &messages.each_ref().map(|bytes| (ToServer, &bytes[..])));
    let found = records(&flow);
    assert_eq!(
        found[0]["snmp"],
        json!({"version": 3, "pdu_type": "set_request", "vars": ["1.3.6.1.2.1.1.3.0"], "usm": "admin"})
    );
    assert_eq!(found[1]["snmp"], json!({"version": 3, "pdu_type": "encrypted"}));
    assert_eq!(flow.values(1, ToServer, "snmp.usm"), ["admin"]);
    assert_eq!([flow.events(2), flow.events(3)], [["version_mismatch"], ["malformed_data"]]);
}

proptest! {
    #[test]
    fn a_damaged_message_gives_json_or_an_event(damage in damage()) {
        let flow = feed::<Snmp>(Transport::Udp, "", &[(ToServer, &damage.apply(&trap()))]);
        prop_assert_eq!(records(&flow).is_empty(), flow.events(0) == ["malformed_data"]);
    }
}
