//! The clear parts of the messages of RFC 4120 section 5.

use crate::ber::{self, SEQUENCE, tagged};
use crate::cursor::Cursor;
use linsang_app::omissions;

pub const AS_REQUEST: u8 = 10;
pub const AS_REPLY: u8 = 11;
pub const TGS_REQUEST: u8 = 12;
pub const TGS_REPLY: u8 = 13;
const AP_REQUEST: u8 = 14;
pub const ERROR: u8 = 30;
const TICKET: u8 = 1;
/// The class bits of the tag that says what a message is, and of those that number its fields.
pub const APPLICATION: u8 = 0x60;
const CONTEXT: u8 = 0xa0;
const MOST_NAME_PARTS: usize = 64;

pub type Principal = Vec<Box<[u8]>>;

/// A sequence whose fields are numbered.
#[derive(Clone, Copy)]
struct Fields<'a>(Cursor<'a>);

impl<'a> Fields<'a> {
    fn of_message(mut bytes: Cursor<'a>, kind: u8) -> Option<Self> {
        tagged(&mut tagged(&mut bytes, APPLICATION | kind)?, SEQUENCE).map(Self)
    }

    fn element(self, number: u8) -> Option<Cursor<'a>> {
        ber::elements(self.0).find(|field| field.0 == CONTEXT | number).map(|field| field.1)
    }

    fn contents(self, number: u8) -> Option<Cursor<'a>> {
        ber::any(&mut self.element(number)?).map(|element| element.1)
    }

    fn fields(self, number: u8) -> Option<Self> {
        self.contents(number).map(Self)
    }

    fn integer(self, number: u8) -> Option<i32> {
        ber::signed(self.contents(number)?)?.try_into().ok()
    }

    fn text(self, number: u8) -> Option<Box<[u8]>> {
        self.contents(number).map(|text| text.rest().into())
    }

    fn principal(self, number: u8) -> Option<Principal> {
        let mut parts = ber::elements(self.fields(number)?.contents(1)?);
        let kept =
            parts.by_ref().take(MOST_NAME_PARTS).map(|part| part.1.rest().into()).collect::<Principal>();
        omissions::note_if(
            kept.len() == MOST_NAME_PARTS && parts.next().is_some(),
            "parts of a Kerberos name",
        );
        Some(kept)
    }

    fn ticket(self, number: u8) -> Option<Ticket> {
        let ticket = Self::of_message(self.element(number)?, TICKET)?;
        Some(Ticket {
            realm: ticket.text(1)?,
            server: ticket.principal(2)?,
            cipher: ticket.fields(3)?.integer(0)?,
        })
    }
}

pub struct Ticket {
    pub realm: Box<[u8]>,
    pub server: Principal,
    cipher: i32,
}

impl Ticket {
    /// The one that a client shows to a service.
    pub fn of_request(bytes: &[u8]) -> Option<Self> {
        Fields::of_message(Cursor::new(bytes), AP_REQUEST)?.ticket(3)
    }
}

#[derive(Default)]
pub struct Content {
    /// None if the message can't be read.
    pub kind: Option<u8>,
    pub client: Option<Principal>,
    pub realm: Option<Box<[u8]>>,
    pub server: Option<Principal>,
    pub cipher: Option<i32>,
    pub ticket_cipher: Option<i32>,
    pub error: Option<i32>,
}

impl Content {
    /// For a message to or from a key distribution centre.
    pub fn read(bytes: &[u8], kind: u8) -> Option<Self> {
        let (fields, empty) = (Fields::of_message(Cursor::new(bytes), kind)?, Self::default());
        let content = match kind {
            AS_REQUEST | TGS_REQUEST => {
                let body = fields.fields(4)?;
                Self {
                    client: body.principal(1),
                    realm: Some(body.text(2)?),
                    server: body.principal(3),
                    ..empty
                }
            }
            AS_REPLY | TGS_REPLY => {
                let ticket = fields.ticket(5)?;
                Self {
                    client: Some(fields.principal(4)?),
                    realm: Some(fields.text(3)?),
                    server: Some(ticket.server),
                    cipher: Some(fields.fields(6)?.integer(0)?),
                    ticket_cipher: Some(ticket.cipher),
                    ..empty
                }
            }
            _ => Self {
                error: Some(fields.integer(6)?),
                client: fields.principal(8),
                realm: fields.text(7),
                server: fields.principal(10),
                ..empty
            },
        };
        Some(Self { kind: Some(kind), ..content })
    }
}
