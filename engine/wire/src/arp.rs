//! ARP for IPv4 over Ethernet (RFC 826), and its reverse (RFC 903).

use crate::{Event, be16, be32, ethertype};
use std::net::Ipv4Addr;

const OPERATIONS: [&str; 4] = ["request", "reply", "request_reverse", "reply_reverse"];

#[derive(Clone, Copy, Debug)]
pub struct Arp<'a>(&'a [u8; 28]);

impl<'a> Arp<'a> {
    pub fn operation(self) -> &'static str {
        OPERATIONS[usize::from(self.0[7]) - 1]
    }

    /// The sender's hardware and protocol addresses, then the target's.
    pub fn parties(self) -> [(&'a [u8], Ipv4Addr); 2] {
        [8, 18].map(|at| (&self.0[at..at + 6], be32(self.0, at + 6).into()))
    }
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Arp<'_>, Event> {
    let message: &[u8; 28] = bytes.first_chunk().ok_or(Event::ArpTooSmall)?;
    let checks = [
        (be16(message, 0) == 1, Event::ArpUnsupportedHardware),
        (be16(message, 2) == ethertype::IPV4, Event::ArpUnsupportedProtocol),
        (message[4] == 6, Event::ArpInvalidHardwareSize),
        (message[5] == 4, Event::ArpInvalidProtocolSize),
        ((1..=OPERATIONS.len()).contains(&be16(message, 6).into()), Event::ArpUnsupportedOpcode),
    ];
    checks.into_iter().find(|check| !check.0).map_or(Ok(Arp(message)), |failed| Err(failed.1))
}
