//! SMB 1, 2 and 3 (MS-CIFS, MS-SMB2), in the framing of NetBIOS sessions (RFC 1002). It is recognised, so
//! that rules can name it, but not parsed.

use crate::opening;
use linsang_app::{Info, NoTransaction, Probe, Protocol, Sample};
use linsang_base::Direction;

/// A type and a length come before each message.
const FRAME: usize = 4;
const SESSION_MESSAGE: u8 = 0;
const SESSION_REQUEST: u8 = 0x81;
const SESSION_ACCEPTED: u8 = 0x82;

#[derive(Default)]
pub struct Smb;

impl Protocol for Smb {
    type Transaction = NoTransaction;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info = &Info { ports: &[139, 445], ..Info::recognised("smb") };

    fn probe(sample: &Sample<'_>) -> Probe {
        let bytes = sample.bytes;
        // Each dialect has a flag for replies.
        let by_flag = |at: usize, reply: u8| match bytes.get(FRAME + at) {
            None => Probe::More,
            Some(flags) => {
                Probe::Yes(if flags & reply == 0 { Direction::ToServer } else { Direction::ToClient })
            }
        };
        match (bytes.first().copied(), bytes.get(FRAME..FRAME + 4)) {
            (Some(SESSION_MESSAGE), Some(b"\xffSMB")) => by_flag(9, 0x80),
            (Some(SESSION_MESSAGE), Some(b"\xfeSMB")) => by_flag(16, 0x01),
            // Encrypted, and compressed.
            (Some(SESSION_MESSAGE), Some(b"\xfdSMB" | b"\xfcSMB")) => Probe::Yes(sample.direction),
            (None | Some(SESSION_MESSAGE), None) => Probe::More,
            (Some(SESSION_REQUEST), None) if sample.on_port => Probe::More,
            // The called name: 32 letters, after their count.
            (Some(SESSION_REQUEST), Some([32, b'A'..=b'P', ..])) if sample.on_port => {
                Probe::Yes(Direction::ToServer)
            }
            (Some(SESSION_ACCEPTED), _) if sample.on_port => {
                opening::words(bytes, &[b"\x82\0\0\0"], Direction::ToClient)
            }
            _ => Probe::No,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::probe;
    use Direction::{ToClient, ToServer};

    #[test]
    fn the_reply_flag_gives_the_direction() {
        let one = b"\0\0\0\x40\xffSMBr\0\0\0\0\x98";
        let two = b"\0\0\0\x40\xfeSMB\x40\0\0\0\0\0\0\0\0\0\0\0\0";
        assert_eq!(probe::<Smb>(one, ToServer, false), Probe::Yes(ToClient));
        assert_eq!(probe::<Smb>(two, ToClient, false), Probe::Yes(ToServer));
        assert!((0..two.len()).all(|cut| probe::<Smb>(&two[..cut], ToServer, false) == Probe::More));
        assert_eq!(probe::<Smb>(b"\0\0\0\x40\xfeSMC", ToServer, true), Probe::No);
    }

    #[test]
    fn a_netbios_session_counts_only_on_its_port() {
        let request = b"\x81\0\0\x44\x20CKFDENEC";
        assert_eq!(probe::<Smb>(request, ToServer, true), Probe::Yes(ToServer));
        assert_eq!(probe::<Smb>(b"\x82\0\0\0", ToClient, true), Probe::Yes(ToClient));
        assert_eq!(probe::<Smb>(request, ToServer, false), Probe::No);
    }
}
