//! SMTP (RFC 5321). It is recognised, so that rules can name it, but not parsed.

use crate::opening;
use linsang_app::{Info, NoTransaction, Probe, Protocol, Sample};
use linsang_base::Direction;

#[derive(Default)]
pub struct Smtp;

impl Protocol for Smtp {
    type Transaction = NoTransaction;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info = &Info { ports: &[25, 465, 587], ..Info::recognised("smtp") };

    fn probe(sample: &Sample<'_>) -> Probe {
        match opening::words(sample.bytes, &[b"EHLO", b"HELO", b"QUIT"], Direction::ToServer) {
            Probe::No => opening::greeting(sample, b"SMTP"),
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
    fn a_client_is_known_by_its_first_command() {
        assert_eq!(probe::<Smtp>(b"ehlo mail.example\r\n", ToServer, false), Probe::Yes(ToServer));
        assert_eq!(probe::<Smtp>(b"HE", ToServer, false), Probe::More);
        assert_eq!(probe::<Smtp>(b"HEAD / HTTP/1.1", ToServer, true), Probe::No);
    }

    #[test]
    fn a_greeting_needs_the_port_or_the_name() {
        assert_eq!(probe::<Smtp>(b"220 ready\r\n", ToClient, true), Probe::Yes(ToClient));
        assert_eq!(probe::<Smtp>(b"220-mx ESMTP\r\n", ToClient, false), Probe::Yes(ToClient));
        assert_eq!(probe::<Smtp>(b"220 mx ES", ToClient, false), Probe::More);
        assert_eq!(probe::<Smtp>(b"220 ready\r\nSMTP", ToClient, false), Probe::No);
        assert_eq!(probe::<Smtp>(&[&b"220 "[..], &[b'x'; 60]].concat(), ToClient, false), Probe::No);
    }
}
