//! TCP (RFC 9293), UDP (RFC 768) and ICMP (RFC 792, RFC 4443).

use crate::{Event, Ip, Packet, be16, be32, protocol};
use linsang_base::counters::{Counter, Counters};

#[derive(Clone, Copy, Debug)]
pub enum Layer4<'a> {
    /// Another protocol, a fragment, or a header too damaged to read.
    None,
    Tcp(Tcp<'a>),
    Udp(&'a [u8; 8]),
    Icmp(Icmp<'a>),
}

impl Layer4<'_> {
    #[inline]
    pub fn ports(&self) -> (u16, u16) {
        match self {
            Self::Tcp(tcp) => (be16(tcp.header, 0), be16(tcp.header, 2)),
            Self::Udp(header) => (be16(*header, 0), be16(*header, 2)),
            Self::None | Self::Icmp(_) => (0, 0),
        }
    }
}

/// A sequence number. It wraps, so it has distances and no order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seq(pub u32);

impl Seq {
    #[must_use]
    pub const fn plus(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes as u32))
    }

    pub const fn since(self, earlier: Self) -> i64 {
        self.0.wrapping_sub(earlier.0) as i32 as i64
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TcpFlags(pub u8);

impl TcpFlags {
    pub const FIN: u8 = 0x01;
    pub const SYN: u8 = 0x02;
    pub const RST: u8 = 0x04;
    pub const PSH: u8 = 0x08;
    pub const ACK: u8 = 0x10;
    pub const URG: u8 = 0x20;
    pub const ECE: u8 = 0x40;
    pub const CWR: u8 = 0x80;

    /// Whether any of these flags is set.
    pub const fn has(self, flags: u8) -> bool {
        self.0 & flags != 0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Tcp<'a> {
    /// With its options.
    pub header: &'a [u8],
}

impl<'a> Tcp<'a> {
    #[inline]
    pub fn seq(self) -> Seq {
        Seq(be32(self.header, 4))
    }

    #[inline]
    pub fn ack(self) -> Seq {
        Seq(be32(self.header, 8))
    }

    #[inline]
    pub fn flags(self) -> TcpFlags {
        TcpFlags(self.header[13])
    }

    #[inline]
    pub fn window(self) -> u16 {
        be16(self.header, 14)
    }

    pub fn mss(self) -> Option<u16> {
        self.option(2).filter(|value| value.len() == 2).map(|value| be16(value, 0))
    }

    pub fn window_scale(self) -> Option<u8> {
        self.option(3).filter(|value| value.len() == 1).map(|value| value[0])
    }

    fn option(self, wanted: u8) -> Option<&'a [u8]> {
        let mut rest = &self.header[20..];
        loop {
            rest = match *rest {
                [1, ..] => &rest[1..],
                [kind @ 2..=255, length @ 2..=255, ..] => {
                    let (option, after) = rest.split_at_checked(length.into())?;
                    if kind == wanted {
                        return Some(&option[2..]);
                    }
                    after
                }
                _ => return None,
            };
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Icmp<'a> {
    pub header: &'a [u8],
    pub v6: bool,
}

impl Icmp<'_> {
    pub fn kind(self) -> u8 {
        self.header[0]
    }

    pub fn code(self) -> u8 {
        self.header[1]
    }

    /// The type that answers this one, or that this one answers.
    pub fn counterpart(self) -> Option<u8> {
        let pairs: &[(u8, u8)] = if self.v6 {
            &[(128, 129), (130, 131), (133, 134), (135, 136), (139, 140), (144, 145)]
        } else {
            &[(8, 0), (13, 14), (15, 16), (10, 9), (17, 18)]
        };
        pairs
            .iter()
            .flat_map(|&(a, b)| [(a, b), (b, a)])
            .find(|pair| pair.0 == self.kind())
            .map(|pair| pair.1)
    }

    /// Whether this is an ICMPv4 report on another packet.
    pub fn is_v4_error(self) -> bool {
        !self.v6 && matches!(self.kind(), 3 | 4 | 5 | 11 | 12)
    }

    /// The identifier and sequence number, for the types that have them.
    pub fn query(self) -> Option<(u16, u16)> {
        let has =
            if self.v6 { matches!(self.kind(), 128 | 129) } else { matches!(self.kind(), 0 | 8 | 13..=18) };
        has.then(|| (be16(self.header, 4), be16(self.header, 6)))
    }
}

#[inline]
pub(crate) fn decode<'a>(packet: &mut Packet<'a>, ip: Ip<'a>, counters: &mut Counters) -> Result<(), Event> {
    packet.ip = Some(ip);
    if ip.fragment.is_some() {
        return Ok(());
    }
    let bytes = ip.payload;
    (packet.layer4, packet.payload) = match (ip.protocol, ip.is_v6()) {
        (protocol::TCP, _) => {
            counters.bump(Counter::Tcp);
            if bytes.len() < 20 {
                return Err(Event::TcpTooSmall);
            }
            let length = usize::from(bytes[12] >> 4) * 4;
            let (header, payload) =
                bytes.split_at_checked(length).filter(|_| length >= 20).ok_or(Event::TcpHeaderTooSmall)?;
            (Layer4::Tcp(Tcp { header }), payload)
        }
        (protocol::UDP, _) => {
            counters.bump(Counter::Udp);
            let header = bytes.first_chunk().ok_or(Event::UdpHeaderTooSmall)?;
            match usize::from(be16(header, 4)) {
                ..8 => return Err(Event::UdpLengthInvalid),
                length if length > bytes.len() && !ip.cut => return Err(Event::UdpTooSmall),
                length => (Layer4::Udp(header), &bytes[8..length.min(bytes.len())]),
            }
        }
        (protocol::ICMP, v6 @ false) | (protocol::ICMPV6, v6 @ true) => {
            counters.bump(if v6 { Counter::Icmpv6 } else { Counter::Icmpv4 });
            let short = if v6 { Event::Icmpv6TooSmall } else { Event::Icmpv4TooSmall };
            let (header, payload) = bytes.split_at_checked(8).ok_or(short)?;
            (Layer4::Icmp(Icmp { header, v6 }), payload)
        }
        (4 | 41 | 47, _) => {
            counters.bump(Counter::TunnelledPackets);
            (Layer4::None, bytes)
        }
        _ => (Layer4::None, bytes),
    };
    Ok(())
}
