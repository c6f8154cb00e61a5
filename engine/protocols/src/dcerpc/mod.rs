//! DCE/RPC (The Open Group's C706, chapter 12). It is recognised, so that rules can name it, but not parsed.

use linsang_app::{Info, NoTransaction, Probe, Protocol, Sample};
use linsang_base::{Direction, Transport};

#[derive(Default)]
pub struct Dcerpc;

impl Protocol for Dcerpc {
    type Transaction = NoTransaction;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info =
        &Info { transports: &[Transport::Tcp, Transport::Udp], ..Info::recognised("dcerpc") };

    fn probe(sample: &Sample<'_>) -> Probe {
        match (sample.transport, sample.bytes) {
            // Version, type, flags, and the byte order and character set.
            (Transport::Tcp, &[5, 0..=1, kind, _, 0x00 | 0x01 | 0x10 | 0x11, 0..=3, 0, 0, ..]) => {
                by_type(kind)
            }
            (Transport::Tcp, [] | [5] | [5, 0..=1, ..]) if sample.bytes.len() < 8 => Probe::More,
            (
                Transport::Udp,
                &[4, kind @ 0..=10, _, _, order @ (0x00 | 0x01 | 0x10 | 0x11), 0..=3, 0, ..],
            ) if has_whole_body(sample.bytes, order) => by_type(kind),
            _ => Probe::No,
        }
    }
}

fn by_type(kind: u8) -> Probe {
    match kind {
        // Request, ping, acknowledgement, cancel, bind, alter context, auth3, cancel and orphaned.
        0 | 1 | 7 | 8 | 11 | 14 | 16 | 18 | 19 => Probe::Yes(Direction::ToServer),
        ..=19 => Probe::Yes(Direction::ToClient),
        _ => Probe::No,
    }
}

/// A datagram has a header of 80 bytes, which gives the length of the body at byte 74.
fn has_whole_body(datagram: &[u8], order: u8) -> bool {
    let Some((header, body)) = datagram.split_first_chunk::<80>() else { return false };
    let read = if order & 0x10 == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
    usize::from(read([header[74], header[75]])) <= body.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::probe;
    use Direction::{ToClient, ToServer};

    #[test]
    fn the_type_of_a_message_gives_the_direction() {
        let header = |kind| [5, 0, kind, 3, 0x10, 0, 0, 0];
        assert_eq!(probe::<Dcerpc>(&header(11), ToClient, false), Probe::Yes(ToServer));
        assert_eq!(probe::<Dcerpc>(&header(12), ToServer, false), Probe::Yes(ToClient));
        assert_eq!(probe::<Dcerpc>(&header(11)[..7], ToServer, false), Probe::More);
        assert_eq!(probe::<Dcerpc>(&header(99), ToServer, false), Probe::No);
    }

    #[test]
    fn a_datagram_must_hold_the_body_that_it_claims() {
        let mut bytes = [0; 84];
        (bytes[0], bytes[4], bytes[74]) = (4, 0x10, 4);
        let probe = |bytes| {
            Dcerpc::probe(&Sample { bytes, transport: Transport::Udp, direction: ToServer, on_port: false })
        };
        assert_eq!([probe(&bytes), probe(&bytes[..83])], [Probe::Yes(ToServer), Probe::No]);
    }
}
