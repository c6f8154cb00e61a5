//! What decoders find wrong with a packet, under the names that `decode-event` takes.

macro_rules! events {
    ($($event:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Event { $($event,)* }

        impl Event {
            pub const ALL: &[Self] = &[$(Self::$event,)*];

            pub const fn name(self) -> &'static str {
                match self { $(Self::$event => $name,)* }
            }
        }
    };
}

events! {
    EthernetTooSmall = "ethernet.pkt_too_small",
    UnknownEthertype = "ethernet.unknown_ethertype",
    SllTooSmall = "sll.pkt_too_small",
    Sll2TooSmall = "sll2.pkt_too_small",
    NullTooSmall = "ltnull.pkt_too_small",
    PppTooSmall = "ppp.pkt_too_small",
    PppoeTooSmall = "pppoe.pkt_too_small",
    VlanTooSmall = "vlan.header_too_small",
    VlanTooManyLayers = "vlan.too_many_layers",
    RawInvalidVersion = "ipraw.invalid_ip_version",
    Ipv4TooSmall = "ipv4.pkt_too_small",
    Ipv4WrongVersion = "ipv4.wrong_ip_version",
    Ipv4HeaderTooSmall = "ipv4.hlen_too_small",
    Ipv4LengthUnderHeader = "ipv4.iplen_smaller_than_hlen",
    Ipv4Truncated = "ipv4.trunc_pkt",
    Ipv4FragmentOverlap = "ipv4.frag_overlap",
    Ipv4FragmentTooLarge = "ipv4.frag_pkt_too_large",
    Ipv6TooSmall = "ipv6.pkt_too_small",
    Ipv6WrongVersion = "ipv6.wrong_ip_version",
    Ipv6Truncated = "ipv6.trunc_pkt",
    Ipv6ExtensionTruncated = "ipv6.trunc_exthdr",
    Ipv6UselessFragment = "ipv6.exthdr_useless_fh",
    Ipv6FragmentOverlap = "ipv6.frag_overlap",
    Ipv6FragmentTooLarge = "ipv6.frag_pkt_too_large",
    TcpTooSmall = "tcp.pkt_too_small",
    TcpHeaderTooSmall = "tcp.hlen_too_small",
    UdpTooSmall = "udp.pkt_too_small",
    UdpHeaderTooSmall = "udp.hlen_too_small",
    UdpLengthInvalid = "udp.len_invalid",
    Icmpv4TooSmall = "icmpv4.pkt_too_small",
    Icmpv6TooSmall = "icmpv6.pkt_too_small",
}

const _: () = assert!(Event::ALL.len() <= u64::BITS as usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Events(u64);

impl Events {
    pub fn add(&mut self, event: Event) {
        self.0 |= 1 << event as u8;
    }

    pub const fn has(self, event: Event) -> bool {
        self.0 >> event as u8 & 1 == 1
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Event> {
        Event::ALL.iter().copied().filter(move |&event| self.has(event))
    }
}
