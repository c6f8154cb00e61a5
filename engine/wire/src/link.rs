//! Link layers, down to IP.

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
}

impl LinkType {
    pub const ETHERNET: Self = Self(1);
    pub const RAW: Self = Self(101);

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
            0 | 108 => Framing::Loopback,
            9 | 50 => Framing::Ppp,
            12 | 14 | 101 | 228 | 229 => Framing::Raw,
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
            228 => "IPV4",
            229 => "IPV6",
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
            by_ethertype(packet, be16(frame, at), rest, counters)?
        }
        Some(Framing::Loopback) => {
            // The family's number and byte order differ between systems; the IP version does not.
            counters.bump(Counter::Null);
            by_version(frame.get(4..).ok_or(Event::NullTooSmall)?)?
        }
        Some(Framing::Ppp) => ppp(frame.strip_prefix(&[0xff, 0x03]).unwrap_or(frame), counters)?,
        Some(Framing::Raw) => {
            counters.bump(Counter::Raw);
            by_version(frame)?
        }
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

enum Network<'a> {
    V4(&'a [u8]),
    V6(&'a [u8]),
    Other,
}

fn by_version(bytes: &[u8]) -> Result<Network<'_>, Event> {
    match bytes.first().map(|first| first >> 4) {
        Some(4) => Ok(Network::V4(bytes)),
        Some(6) => Ok(Network::V6(bytes)),
        _ => Err(Event::RawInvalidVersion),
    }
}

#[inline]
fn by_ethertype<'a>(
    packet: &mut Packet<'a>,
    mut ethertype: u16,
    mut rest: &'a [u8],
    counters: &mut Counters,
) -> Result<Network<'a>, Event> {
    loop {
        match ethertype {
            0x0800 => return Ok(Network::V4(rest)),
            0x86dd => return Ok(Network::V6(rest)),
            0x8100 | 0x88a8 | 0x9100 => {
                let (tag, inner) = rest.split_at_checked(4).ok_or(Event::VlanTooSmall)?;
                if !packet.vlans.push(be16(tag, 0) & 0x0fff) {
                    return Err(Event::VlanTooManyLayers);
                }
                counters.bump(
                    [Counter::Vlan, Counter::VlanQinq, Counter::VlanQinqinq][packet.vlans.ids().len() - 1],
                );
                (ethertype, rest) = (be16(tag, 2), inner);
                continue;
            }
            0x8864 => {
                counters.bump(Counter::Pppoe);
                return ppp(rest.get(6..).ok_or(Event::PppoeTooSmall)?, counters);
            }
            0x8863 => counters.bump(Counter::Pppoe),
            0x0806 => counters.bump(Counter::Arp),
            0x8847 | 0x8848 => counters.bump(Counter::TunnelledPackets),
            _ => {
                counters.bump(Counter::UnknownEthertype);
                packet.events.add(Event::UnknownEthertype);
            }
        }
        return Ok(Network::Other);
    }
}

/// RFC 1661 section 6.5 lets the protocol field shrink to its one odd byte.
fn ppp<'a>(bytes: &'a [u8], counters: &mut Counters) -> Result<Network<'a>, Event> {
    counters.bump(Counter::Ppp);
    match bytes {
        [0x21, rest @ ..] | [0, 0x21, rest @ ..] => Ok(Network::V4(rest)),
        [0x57, rest @ ..] | [0, 0x57, rest @ ..] => Ok(Network::V6(rest)),
        [] | [_] => Err(Event::PppTooSmall),
        _ => Ok(Network::Other),
    }
}
