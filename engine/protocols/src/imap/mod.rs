//! IMAP (RFC 9051). As in Suricata it is recognised, so that rules can name it, but not parsed.

use crate::opening;
use linsang_app::{Info, NoTransaction, Probe, Protocol, Sample};
use linsang_base::Direction;

/// Clients number their commands with tags of a few characters.
const LONGEST_TAG: usize = 16;
const FIRST_COMMANDS: &[&[u8]] = &[b"CAPABILITY", b"LOGIN ", b"AUTHENTICATE ", b"STARTTLS", b"ID ("];

#[derive(Default)]
pub struct Imap;

impl Protocol for Imap {
    type Transaction = NoTransaction;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info = &Info { ports: &[143], ..Info::recognised("imap") };

    fn probe(sample: &Sample<'_>) -> Probe {
        let tag =
            sample.bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'.').count();
        match &sample.bytes[tag..] {
            _ if tag == 0 => opening::words(sample.bytes, &[b"* OK ", b"* PREAUTH "], Direction::ToClient),
            _ if tag > LONGEST_TAG => Probe::No,
            [] if sample.on_port => Probe::More,
            [b' ', command @ ..] => opening::words(command, FIRST_COMMANDS, Direction::ToServer),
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
    fn either_side_is_known_by_its_first_words() {
        assert_eq!(probe::<Imap>(b"* OK IMAP4rev1 ready\r\n", ToClient, false), Probe::Yes(ToClient));
        assert_eq!(probe::<Imap>(b"a001 capability\r\n", ToServer, false), Probe::Yes(ToServer));
        assert_eq!(probe::<Imap>(b"a001", ToServer, true), Probe::More);
        assert_eq!(probe::<Imap>(b"GET /LOGIN HTTP/1.1", ToServer, true), Probe::No);
    }
}
