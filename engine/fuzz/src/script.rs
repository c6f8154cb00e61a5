//! An exchange between two ends, in a form that a fuzzer can grow, shrink and splice.
//!
//! It is the server's port, a byte of options, and messages. Each message is a mark, a byte of flags and its bytes.

use linsang_base::time::Timestamp;
use linsang_base::{Direction, Transport};
use linsang_packets::pcap::{Record, file_header};
use linsang_wire::{TcpFlags as Flag, build};
use std::net::SocketAddr;

const MARK: &[u8] = b"\xfe\xed\xfa";
const LONGEST_PAYLOAD: usize = 60_000;

pub struct Message<'a> {
    flags: u8,
    pub bytes: &'a [u8],
}

impl Message<'_> {
    const LOST: u8 = 2;
    /// It arrives after the next one.
    const LATE: u8 = 4;
    /// It starts halfway through what would be its own length before it.
    const OVERLAPS: u8 = 8;
    const UNACKNOWLEDGED: u8 = 16;
    const FRAGMENTED: u8 = 32;

    pub const fn direction(&self) -> Direction {
        Direction::BOTH[self.flags as usize & 1]
    }

    pub const fn is_lost(&self) -> bool {
        self.has(Self::LOST)
    }

    /// For a parser on its own, which sees no fragments: its transactions are taken away after this message.
    pub const fn is_forgotten(&self) -> bool {
        self.has(Self::FRAGMENTED)
    }

    const fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

pub struct Script<'a> {
    port: u16,
    options: u8,
    pub messages: Vec<Message<'a>>,
}

impl<'a> Script<'a> {
    pub fn read(input: &'a [u8]) -> Option<Self> {
        let (&[high, low, options], mut rest) = input.split_first_chunk()?;
        let mut messages = Vec::new();
        while let Some((&flags, after)) = rest.strip_prefix(MARK).unwrap_or(rest).split_first() {
            let bytes;
            (bytes, rest) = after.split_at(memchr::memmem::find(after, MARK).unwrap_or(after.len()));
            messages.push(Message { flags, bytes: &bytes[..bytes.len().min(LONGEST_PAYLOAD)] });
        }
        Some(Self { port: u16::from_be_bytes([high, low]), options, messages })
    }

    pub const fn transport(&self) -> Transport {
        if self.options & 1 == 0 { Transport::Tcp } else { Transport::Udp }
    }

    pub fn frames(&self) -> Vec<Vec<u8>> {
        let hosts =
            if self.options & 2 == 0 { ["10.0.0.1", "192.0.2.1"] } else { ["fd00::1", "2001:db8::1"] };
        let ends = [(hosts[0], 40_000), (hosts[1], self.port)]
            .map(|(host, port)| SocketAddr::new(host.parse().unwrap(), port));
        // The client's numbers wrap round.
        let (is_tcp, mut next) = (self.transport() == Transport::Tcp, [u32::MAX - 100, 5000]);
        let mut segment = |from: usize, flags: u8, back: usize, bytes: &[u8]| {
            let seq = next[from].wrapping_sub(back as u32);
            next[from] =
                seq.wrapping_add(bytes.len() as u32 + u32::from(flags & (Flag::SYN | Flag::FIN) != 0));
            build::tcp(ends[from], ends[1 - from], seq, next[1 - from], flags, bytes)
        };
        let (mut frames, mut late) = (Vec::new(), Vec::new());
        if is_tcp && self.options & 4 == 0 {
            frames.extend(
                [(0, Flag::SYN), (1, Flag::SYN | Flag::ACK), (0, Flag::ACK)]
                    .map(|(from, flags)| segment(from, flags, 0, b"")),
            );
        }
        for message in &self.messages {
            let (from, bytes) = (message.direction() as usize, message.bytes);
            let flags = Flag::ACK | [0, Flag::FIN, Flag::RST, Flag::URG][usize::from(message.flags >> 6)];
            let back = if message.has(Message::OVERLAPS) { bytes.len() / 2 } else { 0 };
            let frame = if is_tcp {
                segment(from, flags, back, bytes)
            } else {
                build::udp(ends[from], ends[1 - from], bytes)
            };
            let parts = match message.has(Message::FRAGMENTED) && bytes.len() > 16 {
                true => vec![build::fragment(&frame, 16, usize::MAX), build::fragment(&frame, 0, 24)],
                false => vec![frame],
            };
            if message.has(Message::LATE) {
                late.extend(parts);
                continue;
            }
            frames.extend(parts.into_iter().filter(|_| !message.is_lost()).chain(late.drain(..)));
            frames.extend(
                (is_tcp && !message.has(Message::UNACKNOWLEDGED))
                    .then(|| segment(1 - from, Flag::ACK, 0, b"")),
            );
        }
        frames
    }
}

/// A pcap file of frames that come a tenth of a second apart.
pub fn capture(link: u16, frames: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut file = file_header(link);
    for (number, frame) in (0..).zip(frames.iter().map(AsRef::as_ref)) {
        let time = Timestamp::new(1_700_000_000 + number / 10, number as u32 % 10 * 100_000);
        file.extend(
            Record { time, kept: frame.len() as u32, length: frame.len() as u32 }.header().as_flattened(),
        );
        file.extend(frame);
    }
    file
}
