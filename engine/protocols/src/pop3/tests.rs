use super::*;
use crate::testing::{feed, probe, records};
use Direction::{ToClient, ToServer};
use linsang_app::kit::assert_robust;
use serde_json::json;

const SESSION: &[(Direction, &[u8])] = &[
    (ToClient, b"+OK ready\r\n"),
    (ToServer, b"AUTH PLAIN\r\n"),
    (ToClient, b"+ \r\n"),
    (ToServer, b"AGEAYg==\r\n"),
    (ToClient, b"+OK\r\n"),
    (ToServer, b"list 1\r\nRETR 2\r\nRETR 1\r\nDELE\r\nXYZ\r\n"),
    (ToClient, b"+OK 1 9\r\n-ERR none\r\n+OK 9 octets\r\n+OK\r\n..\r\n.\r\n-ERR\r\n-ERR\r\n"),
];

#[test]
fn it_needs_its_port_or_its_name() {
    assert_eq!(probe::<Pop3>(b"USER a\r\n", ToServer, true), Probe::Yes(ToServer));
    assert_eq!(probe::<Pop3>(b"USER a\r\n", ToServer, false), Probe::No);
    assert_eq!(probe::<Pop3>(b"+OK POP3 ready\r\n", ToClient, false), Probe::Yes(ToClient));
    assert_eq!(probe::<Pop3>(b"+OK\r\n", ToClient, false), Probe::No);
}

#[test]
fn replies_answer_pipelined_commands_in_turn() {
    let flow = feed::<Pop3>(Transport::Tcp, "", SESSION);
    let found = records(&flow);
    let told = |record: &serde_json::Value| {
        let exchange = &record["pop3"];
        json!([exchange["request"]["command"], exchange["response"]["status"], exchange["response"]["data"]])
    };
    let expected = json!([
        [null, "OK", []],
        ["AUTH", "OK", []],
        ["<SASL DATA>", "OK", []],
        ["LIST", "OK", []],
        ["RETR", "ERR", []],
        ["RETR", "OK", ["+OK", "."]],
        ["DELE", "ERR", []],
        ["XYZ", "ERR", []],
    ]);
    assert_eq!(json!(found.iter().map(told).collect::<Vec<_>>()), expected);
    assert_eq!([flow.events(6), flow.events(7)], [["incorrect_argument_count"], ["unknown_command"]]);
    assert_robust::<Pop3>("", SESSION);
}

#[test]
fn only_the_start_of_a_large_mail_is_kept() {
    let mail = [&b"+OK\r\n"[..], &b"0123456789abcdef\r\n".repeat(100_000), b".\r\n"].concat();
    let flow = feed::<Pop3>(
        Transport::Tcp,
        "",
        &[(ToServer, b"RETR 1\r\nSTLS\r\n"), (ToClient, &mail), (ToClient, b"+OK\r\n")],
    );
    assert_eq!(records(&flow)[0]["pop3"]["response"]["data"].as_array().unwrap().len(), 2048);
    assert!(flow.signals.switch_protocol);
}
