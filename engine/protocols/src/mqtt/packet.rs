//! Control packets (MQTT 5, sections 2 and 3). Only level 5 has properties, and most of the reason codes.

use super::properties;
use crate::cursor::{Cursor, Span};
use linsang_app::{Malformed, Names};

pub const UNASSIGNED: u8 = 0;
pub const CONNECT: u8 = 1;
pub const CONNACK: u8 = 2;
pub const PUBLISH: u8 = 3;
pub const PUBACK: u8 = 4;
pub const PUBREC: u8 = 5;
pub const PUBREL: u8 = 6;
pub const PUBCOMP: u8 = 7;
pub const SUBSCRIBE: u8 = 8;
pub const SUBACK: u8 = 9;
pub const UNSUBSCRIBE: u8 = 10;
pub const UNSUBACK: u8 = 11;
pub const DISCONNECT: u8 = 14;
pub const AUTH: u8 = 15;

pub const KINDS: Names = &[
    ("connect", 1),
    ("connack", 2),
    ("publish", 3),
    ("puback", 4),
    ("pubrec", 5),
    ("pubrel", 6),
    ("pubcomp", 7),
    ("subscribe", 8),
    ("suback", 9),
    ("unsubscribe", 10),
    ("unsuback", 11),
    ("pingreq", 12),
    ("pingresp", 13),
    ("disconnect", 14),
    ("auth", 15),
    ("unassigned", 0),
];
pub const HEADER_FLAGS: Names = &[("retain", 1), ("dup", 8)];
pub const CONNECT_FLAGS: Names =
    &[("username", 0x80), ("password", 0x40), ("will_retain", 0x20), ("will", 4), ("clean_session", 2)];

#[derive(Clone, Copy)]
pub struct Header {
    pub first: u8,
    /// Its own length, and that of the rest of the packet.
    pub length: usize,
    pub remaining: usize,
}

/// Section 1.5.5.
pub fn variable_integer(cursor: &mut Cursor<'_>) -> Option<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21] {
        let byte = cursor.u8()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

impl Header {
    /// Nothing, if it is not all there.
    pub fn read(bytes: &[u8]) -> Result<Option<Self>, Malformed> {
        let mut rest = Cursor::new(bytes);
        match (rest.u8(), variable_integer(&mut rest)) {
            (Some(first), Some(remaining)) => {
                Ok(Some(Self { first, remaining, length: bytes.len() - rest.rest().len() }))
            }
            _ if bytes.len() < 5 => Ok(None),
            _ => Err(Malformed),
        }
    }

    pub const fn kind(self) -> u8 {
        self.first >> 4
    }

    pub const fn qos(self) -> u8 {
        self.first >> 1 & 3
    }

    pub const fn total(self) -> usize {
        self.length + self.remaining
    }
}

pub struct Will {
    pub properties: Span,
    pub topic: Span,
    pub message: Span,
}

pub struct Connect {
    pub protocol: Span,
    pub version: u8,
    pub flags: u8,
    pub client: Span,
    pub will: Option<Will>,
    pub username: Option<Span>,
    pub password: Option<Span>,
}

pub enum Body {
    Plain,
    /// It is longer than the settings allow.
    PassedOver,
    Connect(Box<Connect>),
    Connack {
        session_present: bool,
    },
    Publish {
        topic: Span,
        message: Span,
    },
    /// Topic filters, each with its options if they are subscribed to.
    Filters(Vec<(Span, Option<u8>)>),
}

pub struct Packet {
    pub header: Header,
    bytes: Box<[u8]>,
    pub id: Option<u16>,
    pub properties: Span,
    pub reasons: Vec<u8>,
    pub body: Body,
}

fn string(rest: &mut Cursor<'_>) -> Option<Span> {
    Some(rest.prefixed(2)?.span())
}

fn property_list(rest: &mut Cursor<'_>, version: u8) -> Option<Span> {
    if version != 5 {
        return Some(Span::default());
    }
    let length = variable_integer(rest)?;
    rest.take(length).filter(|list| properties::is_valid(list.rest())).map(|list| list.span())
}

impl Packet {
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len() + self.reasons.len()
    }

    pub fn passed_over(header: Header) -> Self {
        let (bytes, id, properties, reasons) = Default::default();
        Self { header, bytes, id, properties, reasons, body: Body::PassedOver }
    }

    /// `bytes` are those after the header.
    pub fn read(header: Header, bytes: &[u8], version: u8) -> Option<Self> {
        let mut packet = Self { bytes: bytes.into(), body: Body::Plain, ..Self::passed_over(header) };
        let (rest, kind) = (&mut Cursor::new(bytes), header.kind());
        if (PUBACK..=UNSUBACK).contains(&kind) {
            packet.id = Some(rest.u16()?);
        }
        match kind {
            CONNECT => packet.read_connect(rest)?,
            CONNACK => {
                packet.body = Body::Connack { session_present: rest.u8()? & 1 == 1 };
                packet.read_reason(rest, version)?;
            }
            PUBLISH => {
                let topic = string(rest)?;
                packet.id = if header.qos() > 0 { Some(rest.u16()?) } else { None };
                packet.properties = property_list(rest, version)?;
                packet.body = Body::Publish { topic, message: rest.span() };
            }
            SUBSCRIBE | UNSUBSCRIBE => {
                packet.properties = property_list(rest, version)?;
                let mut filters = Vec::new();
                while !rest.is_empty() {
                    filters.push((string(rest)?, if kind == SUBSCRIBE { Some(rest.u8()?) } else { None }));
                }
                packet.body = Body::Filters(filters);
            }
            SUBACK | UNSUBACK => {
                packet.properties = property_list(rest, version)?;
                packet.reasons = rest.rest().into();
            }
            // As in Suricata, a lone reason code reads as a normal disconnection.
            DISCONNECT if version == 5 && bytes.len() < 2 => packet.reasons = vec![0],
            PUBACK..=PUBCOMP | DISCONNECT | AUTH if version == 5 => packet.read_reason(rest, version)?,
            _ => {}
        }
        Some(packet)
    }

    /// Both may be left out: the reason if it is success, and the properties if there are none.
    fn read_reason(&mut self, rest: &mut Cursor<'_>, version: u8) -> Option<()> {
        self.reasons = vec![rest.u8().unwrap_or(0)];
        if !rest.is_empty() {
            self.properties = property_list(rest, version)?;
        }
        Some(())
    }

    fn read_connect(&mut self, rest: &mut Cursor<'_>) -> Option<()> {
        let (protocol, version, flags, _keep_alive) = (string(rest)?, rest.u8()?, rest.u8()?, rest.u16()?);
        self.properties = property_list(rest, version)?;
        let client = string(rest)?;
        let will = match flags & 4 {
            0 => None,
            _ => Some(Will {
                properties: property_list(rest, version)?,
                topic: string(rest)?,
                message: string(rest)?,
            }),
        };
        let mut flagged = |flag: u8| if flags & flag == 0 { Some(None) } else { string(rest).map(Some) };
        let (username, password) = (flagged(0x80)?, flagged(0x40)?);
        self.body =
            Body::Connect(Box::new(Connect { protocol, version, flags, client, will, username, password }));
        Some(())
    }

    pub fn at(&self, span: Span) -> &[u8] {
        span.of(&self.bytes)
    }

    pub fn connect(&self) -> Option<&Connect> {
        if let Body::Connect(connect) = &self.body { Some(connect) } else { None }
    }
}
