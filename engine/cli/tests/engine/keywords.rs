//! What each keyword matches. In the tables, `+` marks a rule that must fire and `-` one that must not.

use crate::harness::{Folder, analyse, numbered};
use crate::traffic::{Capture, GET, dns_query, response};
use linsang_base::Direction::{ToClient, ToServer};
use linsang_wire::build;
use std::io::Write;

fn check(capture: &Capture, table: &str) {
    let lines: Vec<&str> = table.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let fired =
        analyse(capture, &numbered(&lines.iter().map(|line| &line[2..]).collect::<Vec<_>>()), &[]).sids();
    let wrong: Vec<_> =
        (1..).zip(&lines).filter(|(sid, line)| fired.contains(sid) != line.starts_with('+')).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn contents_are_placed_and_backtrack() {
    check(
        &Capture::new().datagram(ToServer, b"one two one three;|"),
        r#"
        + udp: content:"TWO"; nocase;
        - udp: content:"TWO";
        + udp: content:"|74 77|o"; offset:4; depth:3;
        - udp: content:"two"; offset:3; depth:3;
        + udp: content:"one"; content:"three"; distance:1; within:5;
        - udp: content:"one"; content:"three"; distance:1; within:5; content:"two"; distance:0;
        + udp: content:"three"; content:"two"; distance:-13; within:3;
        + udp: content:"one"; content:!" two"; within:4;
        - udp: content:!"two";
        + udp: content:"one"; startswith; content:"\;|7c|"; endswith;
        - udp: content:"three"; endswith;
        + udp: content:"three"; isdataat:2,relative; isdataat:!3,relative;
        - udp: isdataat:19;
        + udp: content:"one"; pcre:"/^ TH/Ri";
        + udp: pcre:"/o\w+/"; content:" th"; within:3;
        - udp: pcre:!"/two/";
        + udp: dsize:18<>20;
        - udp: dsize:<19;
        "#,
    );
}

#[test]
fn numbers_are_read_from_the_buffer() {
    check(
        &Capture::new().datagram(ToServer, b"\x00\x03abc\x02\x01 0x1f 12 aGk=!"),
        r#"
        + udp: byte_test:2,=,3,0;
        + udp: byte_test:2,=,0x102,5,little;
        + udp: byte_test:1,!&,0x80,2; byte_test:1,=,6,2,bitmask 0xf0;
        + udp: content:"|01| "; byte_test:4,=,31,0,relative,string,hex;
        - udp: byte_test:4,!=,1,900;
        + udp: byte_jump:2,0; content:"|02 01|"; within:2;
        + udp: byte_jump:1,1,align,post_offset -1; content:"|02 01|"; within:2;
        + udp: byte_jump:1,1,from_beginning,multiplier 2; content:"|01|"; within:1;
        - udp: byte_jump:2,2;
        + udp: byte_extract:2,0,length; content:"abc"; within:length;
        + udp: content:"1f "; byte_math:bytes 2,offset 0,oper -,rvalue 9,result three,relative,string dec; byte_test:2,=,three,0;
        + udp: content:"12 "; base64_decode:bytes 4,relative; base64_data; content:"hi"; bsize:2;
        - udp: content:"12 "; base64_decode:relative; base64_data; content:"aGk";
        "#,
    );
}

#[test]
fn http_buffers_old_spellings_and_transforms() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(b"var  x = 1;").unwrap();
    let request = b"POST /a/../B%41?q=aGk= HTTP/1.1\r\nHost: WWW.Example.co.uk:81\r\nUser-Agent: Tool\r\nContent-Length: 7\r\n\r\nu=a+%62";
    check(
        &Capture::new().exchange(request, &response("Content-Encoding: gzip\r\n", &gzip.finish().unwrap())),
        r#"
        + http: http.uri; content:"/BA?"; startswith; http.method; content:"POST";
        - http: http.uri; content:"/BA?"; http.method; content:"GET";
        + http: content:"/B"; http_uri; content:"A"; within:1; http_uri; content:"tool"; http_user_agent; nocase;
        + tcp: uricontent:"/BA"; urilen:10; urilen:>10,raw; pcre:"/^Tool$/V";
        + http: http.uri; pcre:"/^\/BA/U";
        + http: http.host; dotprefix; content:".www.example.co.uk"; bsize:18;
        + http: http.host; domain; content:"example.co.uk"; bsize:13; http.host; tld; content:"co.uk"; bsize:5;
        + http: http.request_body; url_decode; content:"u=a b";
        + http: http.uri; pcrexform:"q=(.*)"; from_base64; xor:"20"; content:"HI"; bsize:2;
        + http: http.method; to_lowercase; to_md5; content:"|42 b9 01 96 b4 87 c5 40|";
        + http: http.header; header_lowercase; content:"user-agent: Tool";
        + http: http.request_header; content:"Host"; startswith; http.request_header; content:"User"; startswith;
        - http: http.request_header; content:"Host"; content:"User";
        + http: http.referer; absent;
        - http: http.referer; content:!"x";
        + http: http.referer; absent:or_else; content:"x";
        + http: flow:to_client; file.data; compress_whitespace; content:"var x"; http.stat_code; content:"200";
        + http: http.response_body; strip_whitespace; content:"varx=1";
        + http: content:"B%41"; http.method; content:"POST";
        - http: content:"nowhere"; http.method; content:"POST";
        - http: flow:to_client; http.header; content:"Tool";
        - tls: content:"POST";
        + tcp: app-layer-protocol:http;
        - tcp: app-layer-protocol:!http;
        - http: app-layer-event:http.missing_host_header;
        "#,
    );
}

#[test]
fn headers_and_packet_fields() {
    let ping = build::icmp("fd00::1".parse().unwrap(), "fd00::2".parse().unwrap(), 128, b"ping");
    check(
        &Capture::new()
            .exchange(GET, &response("", b""))
            .frame(ping)
            .between("10.0.0.1:5", "10.0.0.2:53")
            .datagram(ToServer, &dns_query("a.test")),
        r#"
        + alert tcp $HOME_NET any -> $EXTERNAL_NET $HTTP_PORTS: flow:established,to_server; content:"GET";
        - alert tcp $EXTERNAL_NET any -> any any: content:"GET";
        + alert tcp 192.0.2.0/24 [1:100,!81] <> any any: content:"GET";
        - alert ip [10.0.0.0/8,!10.0.0.1] any -> any 80:
        + alert ip [10.0.0.1,10.9.9.9] any -> any any:
        + tcp: flags:S,12; ttl:64; flow:not_established;
        - tcp: flags:R+;
        + tcp: tcp.hdr; content:"|00 50|"; offset:2; depth:2;
        + tcp: stream_size:client,>,40; flow.pkts:toclient,>2;
        + icmp: itype:128; icmp_id:7; content:"ping";
        - icmp: itype:8;
        + ip: ip_proto:udp; udpv4-csum:valid;
        + dns: dns.query; content:"a.test"; dns.rrtype:A; dns.opcode:0;
        - dns: dns.rrtype:MX;
        "#,
    );
}

#[test]
fn a_rule_that_is_only_a_header_fires_once_in_each_direction() {
    assert_eq!(
        analyse(&Capture::new().exchange(GET, b""), &numbered(&["tcp:"]), &[]).alerts(),
        [(1, 1), (1, 2)]
    );
}

#[test]
fn setters_run_before_readers_whatever_the_order_of_the_file() {
    let rules = [
        r#"http: flowbits:isset,a; flowbits:isnotset,b; flowint:n,==,2; http.uri; content:"index";"#,
        r#"http: http.host; content:"example"; flowbits:set,a; flowint:n,+,2; flowbits:noalert;"#,
        r#"tcp: flowbits:isset,b|a; content:"GET";"#,
        r#"tcp: flowbits:isset,b; content:"GET";"#,
    ];
    let outcome = analyse(&Capture::new().exchange(GET, &response("", b"")), &numbered(&rules), &[]);
    assert_eq!(outcome.sids(), [1, 3]);
    assert_eq!(
        outcome.of_type("flow")[0]["metadata"],
        serde_json::json!({"flowbits": ["a"], "flowints": {"n": 2}})
    );
}

#[test]
fn host_bits_cross_flows_until_they_expire() {
    let later = |capture: Capture, seconds, port| {
        capture.wait(seconds).between(&format!("10.0.0.1:{port}"), "10.0.0.2:9").datagram(ToServer, b"b")
    };
    let capture = later(later(Capture::new().datagram(ToServer, b"a"), 5, 1), 6, 2);
    let rules = [
        r#"udp: content:"a"; xbits:set,x,track ip_src,expire 10; noalert;"#,
        r#"udp: content:"b"; xbits:isset,x,track ip_src;"#,
    ];
    assert_eq!(analyse(&capture, &numbered(&rules), &[]).alerts(), [(2, 2)]);
}

#[test]
fn thresholds_pick_their_matches() {
    let capture = (0..7)
        .fold(Capture::new(), |capture, _| capture.datagram(ToServer, b"x"))
        .wait(61)
        .datagram(ToServer, b"x");
    let rules = [
        "threshold: type limit, track by_src, count 2, seconds 60;",
        "threshold: type threshold, track by_dst, count 3, seconds 60;",
        "threshold: type both, track by_rule, count 3, seconds 60;",
        "detection_filter: track by_src, count 5, seconds 60;",
        "threshold: type backoff, track by_flow, count 1, multiplier 3;",
        "threshold: type limit, track by_src, count 5, seconds 60;",
        "",
    ];
    let file = "threshold gen_id 1, sig_id 6, type limit, track by_src, count 1, seconds 99\nsuppress gen_id 1, sig_id 7, track by_src, ip $HOME_NET\n";
    let rules = numbered(&rules.map(|rule| format!("udp: dsize:1; {rule}")));
    let alerts = Folder::new()
        .with("limits", file)
        .analyse(&capture, &rules, &["--set", "threshold-file=limits", "--set", "flow-timeouts.udp.new=99"])
        .alerts();
    let packets = |sid| alerts.iter().filter(|alert| alert.0 == sid).map(|alert| alert.1).collect::<Vec<_>>();
    assert_eq!(
        [1, 2, 3, 4, 5, 6, 7].map(packets),
        [vec![1, 2, 8], vec![3, 6], vec![3], vec![6, 7], vec![1, 3], vec![1], vec![]]
    );
}

#[test]
fn pass_ends_inspection_of_the_flow() {
    let rules = [
        r#"http: http.uri; content:"index";"#,
        r#"tcp: content:"200 OK";"#,
        r#"pass http: http.host; content:"example.com";"#,
    ];
    let capture =
        Capture::new().open().send(ToServer, GET).ack(ToServer).send(ToClient, &response("", b"")).close();
    let outcome = analyse(&capture, &numbered(&rules), &[]);
    assert_eq!((outcome.sids(), outcome.of_type("http").len()), (vec![], 1));
}

#[test]
fn a_dataset_is_loaded_changed_and_saved() {
    let query = |capture: Capture, name| capture.datagram(ToServer, &dns_query(name));
    let capture =
        ["a", "b", "b"].into_iter().fold(Capture::new().between("10.0.0.1:5", "10.0.0.2:53"), query);
    let rules = numbered(&["dns: dns.query; dataset:set,seen,type string,state seen.txt;"]);
    let folder = Folder::new()
        .with("seen.txt", "\u{feff}YQ==\r\n")
        .with("test.pcap", capture.pcap())
        .with("test.rules", rules);
    assert_eq!(folder.run(&["-r", "test.pcap", "-S", "test.rules"]).alerts(), [(1, 2)]);
    assert_eq!(std::fs::read_to_string(folder.path("seen.txt")).unwrap(), "YQ==\nYg==\n");
}
