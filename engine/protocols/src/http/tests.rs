use super::{Http, settings::Settings, upgrade};
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use linsang_app::Request;
use linsang_app::kit::{Conversation, assert_robust};
use linsang_base::Direction::{ToClient, ToServer};
use linsang_base::Transport;
use linsang_base::config::Node;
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
    let requests =
        b"HEAD /1 HTTP/1.0\r\n\r\nPOST /2 HTTP/1.0\r\nContent-Length: 3\r\n\r\nabcGET /3 HTTP/1.0\r\n\r\n";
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
fn a_request_line_is_read_across_a_gap_unless_another_follows() {
    for (after, target, events) in [("ious", "/malicious", &["invalid_gap"][..]), ("GET /2", "/2", &[])] {
        let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
        flow.send(ToServer, b"GET /ma").send(ToServer, b"lic").lose(ToServer, 1);
        flow.send(ToServer, format!("{after} HTTP/1.0\r\n\r\n").as_bytes());
        assert_eq!(flow.values(0, ToServer, "http.uri"), [target]);
        assert_eq!(flow.events(0), events);
    }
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

#[test]
fn each_message_is_a_frame_that_holds_its_interim_responses() {
    let response = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi";
    let (size, length) = (GET.len() as u64, Some(response.len() as u64));
    assert_eq!(
        talk(&GET.repeat(2), response).frames,
        [
            (ToServer, "request", 0, Some(size)),
            (ToServer, "request", size, Some(size)),
            (ToClient, "response", 0, length)
        ]
    );
}

#[test]
fn what_runs_on_past_a_bodys_length_is_part_of_it() {
    let flow = talk(
        b"POST / HTTP/1.0\r\nContent-Length: 2\r\n\r\na=hidden\r\nGET /2 HTTP/1.0\r\n\r\n",
        b"HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\nmore",
    );
    assert_eq!(
        [ToServer, ToClient].map(|d| flow.values(0, d, "file.data").concat()),
        ["a=hidden\r\n", "more"]
    );
    assert_eq!(flow.events(0), ["request_body_unexpected", "response_body_unexpected"]);
    assert_eq!(flow.values(1, ToServer, "http.uri"), ["/2"]);
}

#[test]
fn an_upgrade_hands_the_flow_over() {
    let upgraded = |name: &str| talk(GET, format!("HTTP/1.1 101 Go\r\nUpgrade: {name}\r\n\r\n").as_bytes());
    assert!(matches!(upgraded("WebSocket").requests[..], [Request::HandOver { protocol: "websocket", .. }]));
    assert!(upgraded("other").requests.is_empty() && upgraded("other").signals.switch_protocol);
    let [Request::HandOver { protocol: "http2", note }] = &upgraded("h2c").requests[..] else {
        panic!("no HTTP/2")
    };
    let fields =
        [(":method", "GET"), (":path", "/"), ("Host", "a")].map(|(name, value)| (name.into(), value.into()));
    assert_eq!(note.downcast_ref::<upgrade::Request>().unwrap().fields, fields);
}

#[test]
fn parts_in_any_order_add_up_to_a_second_file_unless_memory_runs_out() {
    let last_files = |yaml: &str| {
        let mut flow = Conversation::new::<Http>(Transport::Tcp, yaml);
        for (range, body) in [("6-9", "6789"), ("0-3", "0123"), ("2-6", "xx456")] {
            let fields = format!("Content-Range: bytes {range}/10\r\nContent-Length: {}", body.len());
            flow.send(ToServer, GET)
                .send(ToClient, format!("HTTP/1.1 206 Part\r\n{fields}\r\n\r\n{body}").as_bytes());
        }
        flow.values(2, ToClient, "file.data")
    };
    assert_eq!(last_files(""), ["xx456", "0123456789"]);
    let tight = "app-layer: {protocols: {http: {byterange: {memcap: 300}}}}";
    let left_out = crate::testing::omitted(|| assert_eq!(last_files(tight), ["xx456"]));
    assert_eq!(left_out, ["HTTP ranges that wait to be joined"]);
}

#[test]
fn a_server_has_the_settings_of_its_narrowest_network() {
    let read = |yaml: &str| Settings::new(&Node::from_yaml(yaml, "test.yaml").unwrap());
    let settings = read(
        "libhtp: {server-config: [{wide: {address: [10.0.0.0/8, '::1'], request-body-limit: 1}}, \
         {narrow: {address: [10.1.0.0/16], request-body-limit: 2}}]}",
    )
    .unwrap();
    let limit = |address: &str| {
        settings.servers[settings.server_for(address.parse().unwrap())].bodies[ToServer].limit
    };
    assert_eq!(["10.2.0.1", "::1", "10.1.0.1", "11.0.0.1"].map(limit), [1, 1, 2, 4096]);
    assert!(
        read("libhtp: {server-config: [{a: {address: [10.0.0.0/33]}}]}")
            .is_err_and(|error| error.0.contains("/33"))
    );
}

#[test]
fn settings_turn_on_lzma_and_a_second_decoding() {
    let lzma = b"\x5d\x00\x00\x01\x00\xff\xff\xff\xff\xff\xff\xff\xff\x00\x3a\x1a\x08\xce\x76\xac\
    \x8a\x80\x9b\xd4\x62\xf3\xca\xe7\xff\xf8\x81\x60\x00";
    let with = |setting: &str| {
        let yaml =
            format!("app-layer: {{protocols: {{http: {{libhtp: {{default-config: {{{setting}}}}}}}}}}}");
        let mut flow = Conversation::new::<Http>(Transport::Tcp, &yaml);
        flow.send(ToServer, b"GET /%2541 HTTP/1.0\r\n\r\n").send(ToClient, &encoded("lzma", lzma));
        flow
    };
    assert_eq!(with("lzma-enabled: yes").values(0, ToClient, "file.data"), ["the needle"]);
    assert_eq!(with("lzma-enabled: yes, lzma-memlimit: 8kb").events(0), ["lzma_memlimit_reached"]);
    assert_eq!(with("double-decode-path: yes").events(0), ["double_encoded_uri"]);
}

#[test]
fn odd_ranges_names_and_forms_are_events() {
    let form = |part: &str| {
        let body = format!("--e\r\n{part}\r\n--e--\r\n");
        format!(
            "POST / HTTP/1.0\r\nContent-Type: multipart/x; boundary=e\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    };
    let get = |path: &str| format!("GET /{path} HTTP/1.0\r\n\r\n");
    for (request, field, event) in [
        (get(""), "Content-Range: bytes 0-9/5", "range_invalid"),
        (get(""), "Content-Type: multipart/byteranges", "response_multipart_byteranges"),
        (get(&"n".repeat(5000)), "A: b", "file_name_too_long"),
        (form("no colon\r\n\r\nx"), "A: b", "multipart_invalid_header"),
        (form("Content-Disposition: filename=a\r\n\r\n"), "A: b", "multipart_no_filedata"),
        (form(&"a".repeat(9000)), "A: b", "multipart_generic_error"),
    ] {
        assert_eq!(
            talk(request.as_bytes(), format!("HTTP/1.0 200 OK\r\n{field}\r\n\r\nx").as_bytes()).events(0),
            [event]
        );
    }
}

#[test]
fn a_field_is_not_logged_while_a_folded_line_may_add_to_it() {
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.send(ToServer, b"GET / HTTP/1.0\r\nReferer: r\r\nUser-Agent: u\r\n");
    assert!(flow.records()[0].contains("http_refer") && !flow.records()[0].contains("user_agent"));
    assert!(flow.close().records()[0].contains("user_agent"));
}

#[test]
fn only_an_upload_is_a_file_but_rules_see_any_body() {
    for (method, names) in [("PUT", 1), ("GET", 0)] {
        let flow = talk(format!("{method} /a HTTP/1.0\r\nContent-Length: 2\r\n\r\nhi").as_bytes(), b"");
        assert_eq!(flow.values(0, ToServer, "file.name").len(), names);
        assert_eq!(flow.values(0, ToServer, "file.data"), ["hi"]);
    }
}

#[test]
fn what_comes_in_place_of_a_later_response_is_inspected_and_parts_none_from_its_request() {
    const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\na";
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.send(ToServer, &GET.repeat(2)).send(ToClient, OK).send(ToClient, &[b"noise\n ", OK].concat());
    assert_eq!(flow.send(ToClient, b"more\n\n").values(1, ToClient, "http.stat_code"), ["200"]);
    assert_eq!(flow.values(2, ToClient, "file.data"), ["more\n\n"]);
    assert_eq!(flow.events(2), ["unable_to_match_response_to_request"]);
}

#[test]
fn a_response_without_a_head_comes_in_pieces_that_rules_see_joined() {
    let mut flow = Conversation::new::<Http>(Transport::Tcp, EXTENDED);
    flow.send(ToServer, GET).send(ToClient, b"a").send(ToClient, b"b\n");
    for _ in 0..6 {
        flow.send(ToClient, b"HTTP/1.1 200 c\n");
    }
    assert!(flow.close().records()[0].contains(r#""length":3"#) && flow.records().len() == 5);
    assert_eq!(flow.values(4, ToClient, "file.data"), [format!("ab\n{}", "HTTP/1.1 200 c\n".repeat(6))]);
}

#[test]
fn odd_responses_are_events() {
    let repeats = "HTTP/1.1 200 OK\r\nA: 1\r\nA: 2\r\nA: 3\r\nB: 1\r\nB: 2\r\n\r\n";
    for (request, response, events) in [
        (GET, repeats, &["response_header_repetition"; 2][..]),
        (GET, "HTTP/1.1 204 No\r\nContent-Length: 0\r\n\r\n", &["response_body_unexpected"]),
        (GET, "HTTP/1.1 200 OK\n\n\n", &["response_field_missing_colon"]),
        (
            GET,
            "HTTP/1.1 2xx OK\r\n\r\n",
            &["response_invalid_status", "response_line_invalid_response_status"],
        ),
        (b"GET /cut", "HTTP/1.1 400 No\r\n\r\n", &["request_line_incomplete"]),
        (b"CONNECT a:1 HTTP/1.0\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n\n", &["response_body_unexpected"]),
    ] {
        assert_eq!(talk(request, response.as_bytes()).events(0), events, "{response}");
    }
}

#[test]
fn what_brotli_decodes_past_the_body_limit_counts_towards_a_bomb() {
    // RFC 7932 section 9: a window of 16 MiB, and a block of one literal whose code has no bits.
    let run = |length: u32| {
        let header = [(15, 4), (0, 1), (1, 2), (length - 1, 20), (0, 14)];
        let header =
            if length > 1 << 20 { [(15, 4), (0, 1), (2, 2), (length - 1, 24), (0, 14)] } else { header };
        let codes =
            [(1, 4), (u32::from(b'a'), 8), (1, 4), (504, 10), (1, 4), (0, 6), (length - 22_594, 24), (3, 2)];
        let bits = header
            .into_iter()
            .chain(codes)
            .flat_map(|(value, width)| (0..width).map(move |at| value >> at & 1));
        let bits: Vec<u32> = bits.collect();
        let body: Vec<u8> =
            bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, &bit| byte << 1 | bit as u8)).collect();
        let mut flow = Conversation::new::<Http>(Transport::Tcp, "");
        flow.needs = linsang_app::file::NEEDS_DATA;
        flow.send(ToServer, GET).send(ToClient, &encoded("br", &body));
        assert_eq!(flow.values(0, ToClient, "file.data"), ["a".repeat(4096)]);
        flow.events(0)
    };
    assert_eq!([run(1 << 19), run(2 << 20)], [vec![], vec!["compression_bomb"]]);
}

#[test]
fn a_long_head_is_built_again_only_at_the_end_of_its_trailer() {
    for (padding, is_shown_at_once) in [(10, true), (20_000, false)] {
        let head = format!(
            "PUT / HTTP/1.0\r\nTransfer-Encoding: chunked\r\nX: {}\r\n\r\n0\r\n",
            "x".repeat(padding)
        );
        let is_shown =
            |flow: &Conversation| flow.values(0, ToServer, "http.header")[0].ends_with("Late: 1\r\n");
        let mut flow = Conversation::new::<Http>(Transport::Tcp, "");
        assert!(!is_shown(flow.send(ToServer, head.as_bytes())));
        assert_eq!(is_shown(flow.send(ToServer, b"Late: 1\r\n")), is_shown_at_once);
        assert!(is_shown(flow.send(ToServer, b"\r\n")));
    }
}

#[test]
fn a_form_with_too_many_files_is_an_anomaly() {
    let events = |files: usize| {
        let body =
            "--b\r\nContent-Disposition: form-data; filename=a\r\n\r\nx\r\n".repeat(files) + "--b--\r\n";
        let fields =
            format!("Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {}", body.len());
        talk(format!("POST / HTTP/1.0\r\n{fields}\r\n\r\n{body}").as_bytes(), b"").events(0)
    };
    assert_eq!([events(256), events(257)], [vec![], vec!["multipart_too_many_files"]]);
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
