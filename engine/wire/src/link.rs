//! Link layers, down to IP.

use crate::ethertype::{self, Network, by_version, ppp};
use crate::{Event, Packet, be16, ip};
use linsang_base::counters::{Counter, Counters};

/// A `LINKTYPE_` number, as in a capture file's header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkType(pub u16);

#[derive(Clone, Copy)]
enum Framing {
    /// A header of this length, with an EtherType at this offset.
    Typed {
        length: usize,
        at: usize,
        counter: Counter,
        short: Event,
    },
    Loopback,
    Ppp,
    Raw,
    /// None: the frame starts with what this EtherType names.
    Bare(u16),
}

impl LinkType {
    pub const ETHERNET: Self = Self(1);
    pub const PPP: Self = Self(9);
    pub const RAW: Self = Self(101);

    /// For what a tunnel carries. Real link types are small numbers, so EtherTypes can stand among them.
    pub(crate) const fn bare(ethertype: u16) -> Self {
        Self(ethertype)
    }

    /// The nearest type that another program would know.
    #[must_use]
    pub const fn public(self) -> Self {
        if matches!(self.0, ethertype::IPV4 | ethertype::IPV6) { Self::RAW } else { self }
    }

    #[inline]
    const fn framing(self) -> Option<Framing> {
        Some(match self.0 {
            1 => Framing::Typed {
                length: 14,
                at: 12,
                counter: Counter::Ethernet,
                short: Event::EthernetTooSmall,
            },
            113 => Framing::Typed { length: 16, at: 14, counter: Counter::Sll, short: Event::SllTooSmall },
            276 => Framing::Typed { length: 20, at: 0, counter: Counter::Sll2, short: Event::Sll2TooSmall },
            104 => Framing::Typed { length: 4, at: 2, counter: Counter::Chdlc, short: Event::ChdlcTooSmall },
            0 | 108 => Framing::Loopback,
            9 | 50 => Framing::Ppp,
            12 | 14 | 101 | 228 | 229 => Framing::Raw,
            ethertype::IPV4
            | ethertype::IPV6
            | ethertype::ARP
            | ethertype::VLAN
            | ethertype::MPLS
            | ethertype::ERSPAN_II
            | ethertype::ERSPAN_III => Framing::Bare(self.0),
            _ => return None,
        })
    }

    pub const fn is_decoded(self) -> bool {
        self.framing().is_some()
    }

    /// libpcap's name.
    pub const fn name(self) -> Option<&'static str> {
        Some(match self.0 {
            0 => "NULL",
            1 => "EN10MB",
            6 => "IEEE802",
            9 => "PPP",
            10 => "FDDI",
            12 | 14 | 101 => "RAW",
            50 => "PPP_SERIAL",
            104 => "C_HDLC",
            105 => "IEEE802_11",
            107 => "FRELAY",
            108 => "LOOP",
            113 => "LINUX_SLL",
            117 => "PFLOG",
            119 => "PRISM_HEADER",
            127 => "IEEE802_11_RADIO",
            187 => "BLUETOOTH_HCI_H4",
            189 => "USB_LINUX",
            192 => "PPI",
            197 => "ERF",
            220 => "USB_LINUX_MMAPPED",
            227 => "CAN_SOCKETCAN",
            228 => "IPv4",
            229 => "IPv6",
            239 => "NFLOG",
            249 => "USBPCAP",
            276 => "LINUX_SLL2",
            _ => return None,
        })
    }
}

#[inline]
pub(crate) fn decode(packet: &mut Packet<'_>, snapped: bool, counters: &mut Counters) -> Result<(), Event> {
    let frame = packet.frame;
    let network = match packet.link.framing() {
        Some(Framing::Typed { length, at, counter, short }) => {
            counters.bump(counter);
            let rest = frame.get(length..).ok_or(short)?;
            ethertype::follow(packet, be16(frame, at), rest, counters)?
        }
        Some(Framing::Loopback) => {
            // The family's number and byte order differ between systems; the IP version does not.
            counters.bump(Counter::Null);
            by_version(frame.get(4..).ok_or(Event::NullTooSmall)?).ok_or(Event::NullUnsupportedType)?
        }
        Some(Framing::Ppp) => ppp(packet, frame.strip_prefix(&[0xff, 0x03]).unwrap_or(frame), counters)?,
        Some(Framing::Raw) => {
            counters.bump(Counter::Raw);
            by_version(frame).ok_or(Event::RawInvalidVersion)?
        }
        Some(Framing::Bare(kind)) => ethertype::follow(packet, kind, frame, counters)?,
        None => {
            counters.bump(Counter::UnknownLinkPackets);
            Network::Other
        }
    };
    match network {
        Network::V4(bytes) => ip::decode_v4(packet, bytes, snapped, counters),
        Network::V6(bytes) => ip::decode_v6(packet, bytes, snapped, counters),
        Network::Other => Ok(()),
    }
}
