use super::Http;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use linsang_app::kit::{Conversation, assert_robust};
use linsang_base::Direction::{ToClient, ToServer};
use linsang_base::Transport;
use proptest::prelude::*;
use std::io::Write;

const EXTENDED: &str = "log: {extended: yes}";
const GET: &[u8] = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n";

fn talk(request: &[u8], response: &[u8]) -> Conversation {
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.send(ToServer, request).send(ToClient, response).close();
    flow
}

fn encoded(coding: &str, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 200 OK\r\nContent-Encoding: {coding}\r\nContent-Length: {}\r\n\r\n", body.len())
            .as_bytes(),
        body,
    ]
    .concat()
}

macro_rules! pack {
    ($encoder:ident, $bytes:expr) => {{
        let mut encoder = $encoder::new(Vec::new(), Compression::best());
        encoder.write_all($bytes).unwrap();
        encoder.finish().unwrap()
    }};
}

#[test]
fn an_exchange_is_logged() {
    let flow = talk(
        b"GET /a?b HTTP/1.1\r\nHost: Example.COM:8080\r\nUser-Agent: u\r\n\r\n",
        b"HTTP/1.1 302 Found\r\nLocation: /c\r\nContent-Type: text/html; charset=x\r\nContent-Length: 2\r\n\r\nhi",
    );
    let wanted = r#"{"tx_id":0,"http":{"hostname":"example.com","http_port":8080,"url":"/a?b","http_user_agent":"u","http_content_type":"text/html","http_method":"GET","protocol":"HTTP/1.1","status":302,"redirect":"/c","length":2}}"#;
    assert_eq!(flow.records(), [wanted]);
}

#[test]
fn targets_are_normalised() {
    for (raw, normal) in [
        ("/a/../B%41//c+d?x=%41+b", "/BA/c+d?x=A+b"),
        ("/a\\..\\%u0062/./", "/b/"),
        ("/%2e%2e/%2541%zz?/../", "/%41%zz?/../"),
        ("http://user@host:1/x y", "/x y"),
    ] {
        let flow = talk(format!("GET {raw} HTTP/1.0\r\n\r\n").as_bytes(), b"");
        assert_eq!(flow.values(0, ToServer, "http.uri"), [normal]);
        assert_eq!(flow.values(0, ToServer, "http.uri.raw"), [raw]);
    }
}

#[test]
fn the_header_buffers_join_repeats_and_folds() {
    let flow = talk(b"GET / HTTP/1.0\nA:1\nCookie: c\na:  2 \n\t3\n\n", b"");
    let value = |keyword| flow.values(0, ToServer, keyword).concat();
    assert_eq!(value("http.header"), "A: 1, 2 3\r\n");
    assert_eq!(value("http.header_names"), "\r\nA\r\nCookie\r\n\r\n");
    assert_eq!(value("http.start"), "GET / HTTP/1.0\r\nA: 1, 2 3\r\nCookie: c\r\n\r\n");
    assert_eq!(value("http.header.raw"), "A:1\nCookie: c\na:  2 \n\t3\n\n");
}

#[test]
fn a_flood_of_fields_hides_no_host() {
    let padding: String = (0..1100).map(|number| format!("X{number}: 1\r\n")).collect();
    let flow = talk(format!("GET / HTTP/1.1\r\n{padding}Host: a\r\n\r\n").as_bytes(), b"");
    assert_eq!(
        (flow.values(0, ToServer, "http.host"), flow.events(0)),
        (vec!["a".to_owned()], vec!["request_too_many_headers"])
    );
}

#[test]
fn pipelined_responses_find_their_requests() {
    let requests = b"HEAD /1 HTTP/1.0\r\n\r\nPOST /2 HTTP/1.0\r\nContent-Length: 3\r\n\r\nabc\r\nGET /3 HTTP/1.0\r\n\r\n";
    let responses = b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n\
        HTTP/1.1 201 Made\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nde\r\n1\r\nf\r\n0\r\nT: 1\r\n\r\nHTTP/1.1 404 No\r\n\r\nto the end";
    let flow = talk(requests, responses);
    let seen = |id| {
        [
            (ToServer, "http.uri"),
            (ToServer, "file.data"),
            (ToClient, "http.stat_code"),
            (ToClient, "file.data"),
        ]
        .map(|(d, k)| flow.values(id, d, k).concat())
    };
    assert_eq!(
        [seen(0), seen(1), seen(2)],
        [["/1", "", "200", ""], ["/2", "abc", "201", "def"], ["/3", "", "404", "to the end"]]
    );
    assert_robust::<Http>(EXTENDED, &[(ToServer, requests), (ToClient, responses)]);
}

#[test]
fn a_body_is_the_same_in_every_coding() {
    let gzip = pack!(GzEncoder, b"hello");
    for (coding, body) in [
        ("gzip", gzip.clone()),
        ("deflate", pack!(ZlibEncoder, b"hello")),
        ("deflate", pack!(DeflateEncoder, b"hello")),
        ("deflate", gzip.clone()),
        ("gzip, deflate", pack!(ZlibEncoder, &gzip)),
        ("br", b"\x0b\x02\x80hello\x03".to_vec()),
        ("gzip", b"hello".to_vec()),
    ] {
        let response = encoded(coding, &body);
        assert_eq!(talk(GET, &response).values(0, ToClient, "file.data"), ["hello"], "{coding}");
        assert_robust::<Http>(EXTENDED, &[(ToServer, GET), (ToClient, &response)]);
    }
}

#[test]
fn a_bomb_is_stopped_even_with_no_body_limit() {
    let mut flow = Conversation::new::<Http>(
        Transport::Tcp,
        "app-layer.protocols.http.libhtp.default-config.response-body-limit: 0",
    );
    flow.send(ToServer, GET)
        .send(ToClient, &encoded("gzip, gzip", &pack!(GzEncoder, &pack!(GzEncoder, &vec![0; 8 << 20]))));
    assert_eq!(flow.events(0), ["compression_bomb"]);
    assert!(flow.values(0, ToClient, "file.data")[0].len() < 2 << 20);
}

#[test]
fn a_form_gives_its_files() {
    let body = "--b\r\nContent-Disposition: form-data; name=x\r\n\r\n1\r\n--b\r\nContent-Disposition: form-data; filename=f\r\n\r\nMZ\r\n-\r\n--b--\r\n";
    let request = format!(
        "POST / HTTP/1.0\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let flow = talk(request.as_bytes(), b"");
    assert_eq!(flow.values(0, ToServer, "file.data"), ["MZ\r\n-"]);
    assert_eq!(flow.values(0, ToServer, "http.request_body"), [body]);
    assert_robust::<Http>(EXTENDED, &[(ToServer, request.as_bytes())]);
}

#[test]
fn a_body_that_no_rule_reads_is_counted_and_not_kept() {
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.needs = 0;
    flow.send(ToServer, GET)
        .send(ToClient, b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab")
        .lose(ToClient, 4)
        .send(ToClient, b"ghi");
    assert!(flow.values(0, ToClient, "file.data").is_empty() && flow.records()[0].contains(r#""length":9"#));
}

#[test]
fn reading_resumes_at_the_next_message_after_a_gap() {
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.send(ToServer, b"GET /1 HTTP/1.0\r\nA: ")
        .lose(ToServer, 5)
        .send(ToServer, b"z\r\n\r\nGET /2 HTTP/1.0\r\n\r\n");
    assert_eq!(
        (flow.events(0), flow.values(1, ToServer, "http.uri")),
        (vec!["invalid_gap"], vec!["/2".to_owned()])
    );
}

#[test]
fn only_an_accepted_connect_hands_the_flow_over() {
    let switched = |status: &str| {
        talk(b"CONNECT a:443 HTTP/1.0\r\n\r\n", format!("HTTP/1.1 {status}\r\n\r\n").as_bytes())
            .signals
            .switch_protocol
    };
    assert_eq!([switched("200 OK"), switched("403 No")], [true, false]);
}

proptest! {
    #[test]
    fn scraps_of_http_in_any_order_never_panic(scraps in prop::collection::vec((any::<bool>(), prop::sample::select(vec![
        "GET ", "CONNECT ", "/", "http://", "[", ":", "%u", " ", "\t", "\r", "\n", "\r\n\r\n", "HTTP/1.1", " 100 ", " 200 ", "Host:", "0", "5", "\x1f",
        "Content-Length: ", "Transfer-Encoding: chunked\n", "Content-Encoding: br,gzip\n", "Content-Type: multipart/x; boundary=0\n", "--0",
    ])), 0..60)) {
        let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
        for (to_server, scrap) in scraps {
            flow.send(if to_server { ToServer } else { ToClient }, scrap.as_bytes());
        }
        flow.close().everything();
        prop_assert!(flow.records().iter().all(|record| serde_json::from_str::<serde_json::Value>(record).is_ok()));
    }
}
