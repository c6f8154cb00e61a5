//! What passes a limit is counted, and what flows hold stays under its cap.

use crate::harness::analyse;
use crate::traffic::{Capture, GET, response};
use linsang_base::Direction::{ToClient, ToServer};

/// Each protocol's name in the counters, its port, what opens it, and a request of about 8 kB that waits for its answer.
fn waiting_requests() -> [(&'static str, u16, Vec<u8>, Vec<u8>); 4] {
    let long = |head: &[u8], tail: &[u8]| [head, &[b'a'; 8000], tail].concat();
    let connect = b"\x10\x0d\0\x04MQTT\x04\x02\0\x3c\0\x01c";
    [
        ("http", 80, Vec::new(), long(b"GET / HTTP/1.1\r\nHost: a\r\nCookie: ", b"\r\n\r\n")),
        ("mqtt", 1883, connect.into(), long(b"\x32\xc5\x3e\0\x01t\0\x01", b"")),
        ("pgsql", 5432, Vec::new(), long(b"Q\0\0\x1f\x45", b"\0")),
        ("ldap_tcp", 389, Vec::new(), long(b"\x30\x82\x1f\x47\x02\x01\x01\x4a\x82\x1f\x40", b"")),
    ]
}

#[test]
fn waiting_transactions_share_the_cap_on_bodies_and_parsing_goes_on() {
    for (protocol, port, opening, request) in waiting_requests() {
        let server = format!("192.0.2.1:{port}");
        let opened = Capture::new().between("10.0.0.1:40000", &server).open().send(ToServer, &opening);
        let capture = (0..40).fold(opened, |so_far, _| so_far.send(ToServer, &request)).close();
        let run = |memcap: &str| {
            let memcap = format!("app-layer.protocols.http.memcap={memcap}");
            let settings = ["--set", &memcap, "--set", "app-layer.protocols.pgsql.enabled=yes"];
            let outcome = analyse(&capture, "", &settings);
            assert_eq!(outcome.counter("http.memuse"), 0, "{protocol}");
            (outcome.counter(&format!("app_layer.tx.{protocol}")), outcome.counter("http.memcap") > 0)
        };
        let (roomy, tight) = (run("1mb"), run("100kb"));
        assert!(roomy.0 >= 40, "{protocol}: {roomy:?}");
        assert_eq!((roomy.1, tight), (false, (roomy.0, true)), "{protocol}");
    }
}

#[test]
fn a_transaction_that_is_pushed_out_keeps_its_record_and_ordinary_ones_need_no_room() {
    let [(.., long), ..] = waiting_requests();
    let run = |request: &[u8], at_once: usize| {
        let opened = (0..at_once).fold(Capture::new().open(), |so_far, _| so_far.send(ToServer, request));
        let capture = opened.send(ToClient, &response("", b"").repeat(at_once)).close();
        let outcome = analyse(&capture, "", &["--set", "app-layer.protocols.http.memcap=1"]);
        let asked = outcome
            .of_type("http")
            .into_iter()
            .map(|record| &record["http"])
            .filter(|http| http["url"].is_string());
        let answered: Vec<_> = asked.map(|http| http["status"] == 200).collect();
        (answered, outcome.warning_codes() == ["body_memory"])
    };
    assert_eq!(run(GET, 3), (vec![true; 3], false));
    assert_eq!(run(&long, 3), (vec![false, false, true], true));
}

#[test]
fn what_a_parser_leaves_out_is_counted_and_named() {
    let run = |lines: usize| {
        let mail = [&b"+OK\r\n"[..], &b"0123456789abcdef\r\n".repeat(lines), b".\r\n"].concat();
        let opened = Capture::new().between("10.0.0.1:40000", "192.0.2.1:110").open();
        let asked = opened.send(ToClient, b"+OK POP3 ready\r\n").send(ToServer, b"RETR 1\r\n");
        analyse(&asked.send(ToClient, &mail).close(), "", &[])
    };
    let (short, long) = (run(10), run(5000));
    assert_eq!((short.counter("linsang.parser_limits"), short.warning_codes()), (0, vec![]));
    assert_eq!((long.counter("linsang.parser_limits"), long.warning_codes()), (1, vec!["parser_limits"]));
    assert!(long.told("warning")[0]["message"].to_string().contains("the length of a POP3 reply (1)"));
}
