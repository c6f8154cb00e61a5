//! The control connection of FTP (RFC 959). It is recognised, so that rules can name it, but not parsed.

use crate::opening;
use linsang_app::{Info, NoTransaction, Probe, Protocol, Sample};
use linsang_base::Direction;

#[derive(Default)]
pub struct Ftp;

impl Protocol for Ftp {
    type Transaction = NoTransaction;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info = &Info { ports: &[21], ..Info::recognised("ftp") };

    fn probe(sample: &Sample<'_>) -> Probe {
        match opening::words(sample.bytes, &[b"USER ", b"PASS ", b"PORT ", b"FEAT"], Direction::ToServer) {
            Probe::No => opening::greeting(sample, &[b"220 ", b"220-"], b"FTP"),
            command => command,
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
        assert_eq!(probe::<Ftp>(b"USER anonymous\r\n", ToServer, false), Probe::Yes(ToServer));
        assert_eq!(probe::<Ftp>(b"220 (vsFTPd 3.0)\r\n", ToClient, false), Probe::Yes(ToClient));
        assert_eq!(probe::<Ftp>(b"220 ready\r\n", ToClient, true), Probe::Yes(ToClient));
        assert_eq!(probe::<Ftp>(b"220 mx ESMTP\r\n", ToClient, false), Probe::No);
        assert_eq!(probe::<Ftp>(b"USERS", ToServer, true), Probe::No);
    }
}
