//! A message, as far as the names of its variables.

use crate::ber::{INTEGER, OCTET_STRING, OID, SEQUENCE, any, tagged};
use crate::cursor::{Cursor, Span};
use std::net::IpAddr;

const FIRST_PDU: u8 = 0xa0;
const TRAP_V1: u8 = 4;
const IP_ADDRESS: u8 = 0x40;
const USER_BASED_SECURITY: u64 = 3;

#[derive(Clone, Copy)]
pub struct Trap {
    pub kind: u8,
    pub enterprise: Span,
    pub agent: IpAddr,
}

#[derive(Default)]
pub struct Packet {
    bytes: Box<[u8]>,
    pub version: u8,
    /// The community, or in version 3 the user.
    credential: Option<Span>,
    /// None if the PDU is encrypted.
    pub kind: Option<u8>,
    pub trap: Option<Trap>,
    bindings: Span,
}

fn integer(cursor: &mut Cursor<'_>) -> Option<u64> {
    Some(tagged(cursor, INTEGER)?.rest().iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// Leaves the cursor inside the message, after its version.
pub fn version(cursor: &mut Cursor<'_>) -> Option<u8> {
    *cursor = tagged(cursor, SEQUENCE)?;
    match integer(cursor)? {
        0 => Some(1),
        1 => Some(2),
        3 => Some(3),
        _ => None,
    }
}

fn skip(cursor: &mut Cursor<'_>, elements: usize) -> Option<()> {
    (0..elements).try_for_each(|_| any(cursor).map(drop))
}

impl Packet {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut rest = Cursor::new(bytes);
        let mut packet = Self { version: version(&mut rest)?, bytes: bytes.into(), ..Self::default() };
        if packet.version < 3 {
            packet.credential = Some(tagged(&mut rest, OCTET_STRING)?.span());
            return packet.with_pdu(rest);
        }
        let (mut header, mut security) = (tagged(&mut rest, SEQUENCE)?, tagged(&mut rest, OCTET_STRING)?);
        skip(&mut header, 3)?;
        if integer(&mut header)? == USER_BASED_SECURITY {
            let mut parameters = tagged(&mut security, SEQUENCE)?;
            skip(&mut parameters, 3)?;
            packet.credential = Some(tagged(&mut parameters, OCTET_STRING)?.span());
        }
        match any(&mut rest)? {
            (OCTET_STRING, _) => Some(packet),
            (SEQUENCE, mut scoped) => skip(&mut scoped, 2).and_then(|()| packet.with_pdu(scoped)),
            _ => None,
        }
    }

    fn with_pdu(mut self, mut rest: Cursor<'_>) -> Option<Self> {
        let (tag, mut pdu) = any(&mut rest)?;
        self.kind = Some(tag.checked_sub(FIRST_PDU)?);
        if self.kind == Some(TRAP_V1) {
            let enterprise = tagged(&mut pdu, OID)?.span();
            let agent = <[u8; 4]>::try_from(tagged(&mut pdu, IP_ADDRESS)?.rest()).ok()?.into();
            self.trap = Some(Trap { enterprise, agent, kind: integer(&mut pdu)?.try_into().ok()? });
        }
        skip(&mut pdu, if self.trap.is_some() { 2 } else { 3 })?;
        self.bindings = tagged(&mut pdu, SEQUENCE)?.span();
        Some(self)
    }

    pub fn at(&self, span: Span) -> &[u8] {
        span.of(&self.bytes)
    }

    pub fn community(&self) -> Option<&[u8]> {
        self.credential.filter(|_| self.version < 3).map(|span| self.at(span))
    }

    pub fn user(&self) -> Option<&[u8]> {
        self.credential.filter(|_| self.version == 3).map(|span| self.at(span))
    }

    /// Their object identifiers, up to the first that can't be read.
    pub fn variables(&self) -> impl Iterator<Item = &[u8]> {
        let mut bindings = Cursor::new(self.at(self.bindings));
        std::iter::from_fn(move || Some(tagged(&mut tagged(&mut bindings, SEQUENCE)?, OID)?.rest()))
    }
}
