use crate::*;
use linsang_base::counters::Counters;
use proptest::prelude::*;

fn decode(frame: &[u8], link: u16, snapped: bool) -> Packet<'_> {
    Packet::decode(frame, LinkType(link), snapped, &mut Counters::default())
}

fn datagram(v6: bool) -> Vec<u8> {
    let [from, to] = if v6 { ["[fd00::1]:1", "[fd00::2]:2"] } else { ["10.0.0.1:1", "10.0.0.2:2"] };
    build::udp(from.parse().unwrap(), to.parse().unwrap(), b"hello")
}

#[test]
fn every_link_layer_leads_to_the_same_datagram() {
    for v6 in [false, true] {
        let frame = datagram(v6);
        let (macs, ethertype, ip) = (&frame[..12], &frame[12..14], &frame[14..]);
        let ppp = [0, if v6 { 0x57 } else { 0x21 }];
        let framings: [(u16, &[&[u8]]); 15] = [
            (104, &[&[0x0f, 0], ethertype]),
            (1, &[macs, &[0x88, 0x47, 0, 9, 0, 64, 0, 9, 1, 64]]),
            (1, &[macs, &[0x88, 0x47, 0, 9, 1, 64, 0, 0, 0, 0], macs, ethertype]),
            (1, &[macs, &[0x89, 0x26, 0, 0, 0, 0], ethertype]),
            (1, &[macs, &[0x88, 0xe7, 0, 0, 0, 0], macs, ethertype]),
            (1, &[macs, &[0x89, 0x03, 0, 0], macs, ethertype]),
            (1, &[macs, &[0x89, 0x4f, 0, 2, 2, 3, 0, 0, 0, 0], macs, ethertype]),
            (1, &[macs, ethertype]),
            (1, &[macs, &[0x88, 0xa8, 0, 5, 0x81, 0, 0, 6], ethertype]),
            (1, &[macs, &[0x88, 0x64, 0x11, 0, 0, 1, 0, 0], &ppp]),
            (113, &[&[0; 14], ethertype]),
            (276, &[ethertype, &[0; 18]]),
            (0, &[&[2, 0, 0, 0]]),
            (9, &[&[0xff, 3], &ppp]),
            (101, &[]),
        ];
        for (link, header) in framings {
            let padded = [&header.concat(), ip, &[0; 6]].concat();
            let packet = decode(&padded, link, false);
            assert_eq!((packet.payload, packet.layer4.ports()), (&b"hello"[..], (1, 2)), "link type {link}");
            assert!(packet.checksum_is_valid() && packet.events.is_empty());
        }
    }
}

#[test]
fn the_checksum_agrees_with_the_example_in_rfc_1071() {
    assert_eq!(checksum::of(&[0x00, 0x01, 0xf2, 0x03, 0xf4, 0xf5, 0xf6, 0xf7]), [!0xdd, !0xf2]);
}

#[test]
fn a_changed_byte_fails_the_checksum() {
    let mut frame = datagram(false);
    *frame.last_mut().unwrap() ^= 1;
    assert!(!decode(&frame, 1, false).checksum_is_valid());
}

#[test]
fn a_snapped_packet_gives_what_is_there_and_a_lying_one_gives_nothing() {
    let frame = datagram(false);
    let cut = &frame[..frame.len() - 2];
    assert_eq!(decode(cut, 1, true).payload, b"hel");
    let lying = decode(cut, 1, false);
    assert!(lying.ip.is_none() && lying.events.has(Event::Ipv4Truncated));
}

#[test]
fn each_fault_has_its_event() {
    let [v4, v6] = ["10.0.0.1", "fd00::1"].map(|address| address.parse().unwrap());
    let linked = |rest: &[u8]| [&[0; 12], rest].concat();
    let tcp = |options: [u8; 8]| build::ip(v4, v4, 6, &[&[0; 12][..], &[0x70], &[0; 7], &options].concat());
    let with_options = |options: [u8; 8]| {
        let mut frame = build::ip(v4, v4, 99, &options);
        frame[14] += 2;
        frame
    };
    let cases = [
        (tcp([2, 3, 0, 0, 0, 0, 0, 0]), "tcp.opt_invalid_len"),
        (tcp([2, 4, 0, 9, 2, 4, 0, 9]), "tcp.opt_duplicate"),
        (with_options([7, 9, 4, 0, 0, 0, 0, 0]), "ipv4.opt_invalid_len"),
        (with_options([7, 7, 5, 0, 0, 0, 0, 0]), "ipv4.opt_malformed"),
        (with_options([148, 4, 0, 0, 148, 4, 0, 0]), "ipv4.opt_duplicate"),
        (build::icmp(v4, v4, 99, b""), "icmpv4.unknown_type"),
        (build::icmp(v4, v4, 3, b"cut"), "icmpv4.ipv4_trunc_pkt"),
        (build::icmp(v6, v6, 130, b""), "icmpv6.mld_message_with_invalid_hl"),
        (build::ip(v6, v6, 0, &[59, 0, 1, 4, 0, 0, 0, 0]), "ipv6.hopopts_only_padding"),
        (build::ip(v6, v6, 43, &[59, 0, 0, 0, 0, 0, 0, 0]), "ipv6.rh_type_0"),
        (build::ip(v6, v6, 59, b"more"), "ipv6.data_after_none_header"),
        (build::ip(v4, v4, 132, b"short"), "sctp.pkt_too_small"),
        (linked(&[0x88, 0x47, 0, 9, 0, 64]), "mpls.header_too_small"),
        (linked(&[0x88, 0x63, 0x11, 9, 0, 0, 0, 4, 1, 1, 0, 9]), "pppoe.malformed_tags"),
        (linked(&[&[8, 6, 0, 1, 8, 0, 6, 4, 0, 9][..], &[0; 20]].concat()), "arp.unsupported_opcode"),
        (linked(&[0x89, 0x26, 0, 0, 0, 0].repeat(20)), "too_many_layers"),
    ];
    for (frame, name) in cases {
        assert_eq!(decode(&frame, 1, false).events.iter().map(Event::name).collect::<Vec<_>>(), [name]);
    }
}

proptest! {
    #[test]
    fn no_header_panics_whatever_follows_it(
        kind in prop::sample::select(vec![0x0806u16, 0x8100, 0x8847, 0x8863, 0x8864, 0x88be, 0x22eb, 0x894f]),
        protocol in prop::sample::select(vec![0u8, 1, 4, 6, 41, 43, 44, 47, 50, 51, 58, 60, 132]),
        port in prop::sample::select(vec![3544u16, 4789, 6081]),
        bytes in prop::collection::vec(prop_oneof![Just(0u8), 0..9u8, any::<u8>()], 0..80),
    ) {
        let [v4, v6] = ["10.0.0.1", "fd00::1"].map(|address| address.parse().unwrap());
        let linked = [&[0; 12], &kind.to_be_bytes()[..], &bytes].concat();
        let over_udp = build::udp((v4, 1).into(), (v4, port).into(), &bytes);
        let tunnels = Tunnels::new(&Default::default()).unwrap();
        for frame in [linked, over_udp, build::ip(v4, v4, protocol, &bytes), build::ip(v6, v6, protocol, &bytes)] {
            if let Some(inner) = tunnels.open(&mut decode(&frame, 1, false), 0, &mut Counters::default()) {
                prop_assert!(decode(inner.bytes, inner.link.0, false).frame.len() < frame.len());
            }
        }
    }

    #[test]
    fn damage_never_panics(v6: bool, snapped: bool, keep in 0..90usize, edits in prop::collection::vec((12..70usize, any::<u8>()), 0..6)) {
        let mut frame = [datagram(v6), vec![1; 40]].concat();
        edits.into_iter().for_each(|(at, byte)| frame[at] = byte);
        frame.truncate(keep);
        let packet = decode(&frame, 1, snapped);
        packet.checksum_is_valid();
        packet.tcp().map(Tcp::mss);
        packet.ip.map(|ip| ip.option_types().count());
        prop_assert!(packet.payload.len() <= frame.len() && packet.tuple().is_some() == packet.ip.is_some());
    }
}
