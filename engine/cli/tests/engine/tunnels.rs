//! Packets inside others: their alerts, their flows, and their way into and out of the packet store.

use crate::harness::{Folder, analyse, numbered};
use crate::traffic::{Capture, GET, response};
use linsang_base::Direction::ToServer;
use linsang_wire::build;
use serde_json::json;
use std::process::Command;

fn over_ip(protocol: u8, parts: &[&[u8]]) -> Vec<u8> {
    build::ip("172.16.0.1".parse().unwrap(), "172.16.0.2".parse().unwrap(), protocol, &parts.concat())
}

fn over_udp(port: u16, parts: &[&[u8]]) -> Vec<u8> {
    build::udp("172.16.0.1:5".parse().unwrap(), ([172, 16, 0, 2], port).into(), &parts.concat())
}

fn vxlan(frame: &[u8]) -> Vec<u8> {
    over_udp(4789, &[&[8, 0, 0, 0, 0, 0, 1, 0], frame])
}

fn gre(frame: &[u8]) -> Vec<u8> {
    over_ip(47, &[&[0x20, 0, 0x86, 0xdd, 0, 0, 0, 9], &frame[14..]])
}

fn visit() -> Capture {
    Capture::new().between("[fd00::1]:4000", "[fd00::2]:80").exchange(GET, &response("", b"hello"))
}

fn wrapped(mut capture: Capture, wrap: impl Fn(&[u8]) -> Vec<u8>) -> Capture {
    capture.frames.iter_mut().for_each(|frame| frame.1 = wrap(&frame.1));
    capture
}

const RULE: &str = r#"http: http.uri; content:"/index";"#;

#[test]
fn a_rule_fires_on_the_inner_flow_of_every_tunnel_and_names_the_outermost_packet() {
    type Wrap = fn(&[u8]) -> Vec<u8>;
    let tunnels: [(Wrap, &str, &str, u8); 11] = [
        (gre, "gre tunnel", "GRE", 1),
        (|frame| over_ip(47, &[&[0, 0, 0x65, 0x58], frame]), "gre tunnel", "GRE", 1),
        (
            |frame| over_ip(47, &[&[0x20, 1, 0x88, 0x0b, 0, 0, 0, 0, 0x57], &frame[14..]]),
            "gre tunnel",
            "GRE",
            1,
        ),
        (|frame| over_ip(47, &[&[0, 0, 0x88, 0xbe], frame]), "gre tunnel", "GRE", 1),
        (
            |frame| over_ip(47, &[&[0x10, 0, 0x88, 0xbe, 0, 0, 0, 1, 0x10], &[0; 7], frame]),
            "gre tunnel",
            "GRE",
            1,
        ),
        (|frame| over_ip(47, &[&[0, 0, 0x22, 0xeb, 0x20], &[0; 11], frame]), "gre tunnel", "GRE", 1),
        (|frame| over_ip(41, &[&frame[14..]]), "ipv4 tunnel", "IPv6", 1),
        (vxlan, "vxlan encapsulation", "UDP", 1),
        (|frame| over_udp(6081, &[&[1, 0, 0x65, 0x58], &[0; 8], frame]), "geneve encapsulation", "UDP", 1),
        (|frame| over_udp(3544, &[&[0; 8], &frame[14..]]), "teredo tunnel", "UDP", 1),
        (|frame| vxlan(&gre(frame)), "gre tunnel", "UDP", 2),
    ];
    for (number, (wrap, source, outer, depth)) in tunnels.into_iter().enumerate() {
        let outcome = analyse(&wrapped(visit(), wrap), &numbered(&[RULE]), &[]);
        let seen = |alert: &&serde_json::Value| {
            json!([alert["dest_port"], alert["pkt_src"], alert["tunnel"]["proto"], alert["tunnel"]["depth"]])
        };
        let alerts: Vec<_> = outcome.of_type("alert").iter().map(seen).collect();
        assert_eq!(alerts, [json!([80, source, outer, depth])], "tunnel {number}");
    }
}

#[test]
fn a_tunnel_is_left_closed_if_it_is_off_on_another_port_or_too_deep() {
    let (once, rules) = (wrapped(visit(), vxlan), numbered(&[RULE, "pkthdr: decode-event:too_many_layers;"]));
    assert_eq!(analyse(&once, &rules, &["--set", "decoder.vxlan.enabled=no"]).sids(), [0; 0]);
    assert_eq!(analyse(&once, &rules, &["--set", "decoder.vxlan.ports=8472"]).sids(), [0; 0]);
    assert_eq!(analyse(&once, &rules, &["--set", "decoder.vxlan.ports=[8472, 4789]"]).sids(), [1]);

    let outcome = analyse(&(0..40).fold(visit(), |capture, _| wrapped(capture, vxlan)), &rules, &[]);
    assert_eq!(
        (outcome.sids(), outcome.warning_codes()),
        (vec![2; visit().frames.len()], vec!["too_many_layers"])
    );
}

#[test]
fn the_store_gives_back_exactly_an_inner_flows_frames_with_its_tunnels_fragments() {
    let mut wanted = Capture::new();
    for (_, frame) in wrapped(visit(), gre).frames {
        wanted = wanted.frame(build::fragment(&frame, 24, 9999)).frame(build::fragment(&frame, 0, 24));
    }
    let other = Capture::new().between("[fd00::3]:1", "[fd00::4]:2").datagram(ToServer, b"other");
    let capture = wanted.clone().frame(gre(&other.frames[0].1));
    let folder = Folder::new().with("test.pcap", capture.pcap());
    let outcome = folder.run(&["-r", "test.pcap", "--set", "linsang.packet-store.enabled=yes"]);
    assert_eq!(outcome.counter("linsang.packets_stored"), capture.frames.len() as u64);

    let extract = |flow: String| {
        let mut engine = Command::new(env!("CARGO_BIN_EXE_linsang-engine"));
        engine.args(["--extract-flow", &flow, "--packet-store"]).arg(folder.path("packets")).output().unwrap()
    };
    assert_eq!(extract(outcome.of_type("http")[0]["flow_id"].to_string()).stdout[24..], wanted.pcap()[24..]);
    assert_eq!(extract("1".into()).status.code(), Some(3));
}
