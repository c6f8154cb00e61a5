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
        let framings: [(u16, &[&[u8]]); 8] = [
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

proptest! {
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
