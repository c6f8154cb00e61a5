//! The Internet checksum (RFC 1071).

use crate::{Ip, Layer4, Packet, be16, protocol};

/// Sums 32 bits at a time in the machine's byte order, which section 2 of the RFC allows.
#[inline]
fn sum(bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks::<4>();
    let mut last = [0; 4];
    last.iter_mut().zip(tail).for_each(|(to, from)| *to = *from);
    words.iter().map(|word| u64::from(u32::from_ne_bytes(*word))).sum::<u64>()
        + u64::from(u32::from_ne_bytes(last))
}

fn fold(mut sum: u64) -> [u8; 2] {
    while sum > 0xffff {
        sum = (sum & 0xffff) + (sum >> 16);
    }
    (!(sum as u16)).to_ne_bytes()
}

/// The checksum of bytes whose own checksum field is zero; zero if that field is right.
pub fn of(bytes: &[u8]) -> [u8; 2] {
    fold(sum(bytes))
}

/// As [`of`], for a transport segment with its pseudo-header.
#[inline]
pub fn of_segment(addresses: &[u8], protocol: u8, segment: &[u8]) -> [u8; 2] {
    if protocol == protocol::ICMP {
        return of(segment);
    }
    let pseudo = u64::from((segment.len() as u32).to_be()) + u64::from(u32::from(protocol).to_be());
    fold(sum(addresses) + pseudo + sum(segment))
}

impl Ip<'_> {
    pub fn header_checksum_is_valid(&self) -> bool {
        self.is_v6() || of(self.header) == [0; 2]
    }
}

impl Packet<'_> {
    /// False only for a transport checksum that is there, can be judged and is wrong.
    #[inline]
    pub fn checksum_is_valid(&self) -> bool {
        let Some(ip) = self.ip.as_ref().filter(|ip| !ip.cut) else { return true };
        let segment = match self.layer4 {
            Layer4::Udp(header) if be16(header, 6) == 0 && !ip.is_v6() => return true,
            Layer4::Udp(_) => &ip.payload[..8 + self.payload.len()],
            Layer4::Tcp(_) | Layer4::Icmp(_) => ip.payload,
            _ => return true,
        };
        of_segment(ip.address_bytes(), ip.protocol, segment) == [0; 2]
    }
}
