//! One message. Its operation is kept as it came, and its fields are read when something asks.

use super::names::{self, ADD, BIND, COMPARE, DELETE, ENTRY, MODIFY, OPERATIONS, RENAME, SEARCH};
use crate::ber::{self, INTEGER, SEQUENCE, elements};
use crate::cursor::Cursor;
use crate::message::name_of;

/// The message's id and operation, with the cursor at the start of the message's contents.
pub fn opening(contents: &mut Cursor<'_>) -> Option<(u32, u8)> {
    const APPLICATION: u8 = 0x40;
    const CONSTRUCTED: u8 = 0x20;
    let id = ber::signed(ber::tagged(contents, INTEGER)?)?.try_into().ok()?;
    let operation = (contents.rest().first()? & !CONSTRUCTED).checked_sub(APPLICATION)?;
    name_of(OPERATIONS, operation).map(|_| (id, operation))
}

pub struct Pdu {
    pub id: u32,
    pub operation: u8,
    pub contents: Box<[u8]>,
}

/// The contents of the element at a position in a sequence.
pub fn nth(sequence: Cursor<'_>, at: usize) -> Option<Cursor<'_>> {
    elements(sequence).nth(at).map(|element| element.1)
}

impl Pdu {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut message = ber::tagged(&mut Cursor::new(bytes), SEQUENCE)?;
        let (id, operation) = opening(&mut message)?;
        let pdu = Self { id, operation, contents: ber::any(&mut message)?.1.rest().into() };
        let required = match operation {
            SEARCH => 8,
            ENTRY | MODIFY | ADD | COMPARE => 2,
            BIND | RENAME => 3,
            _ if names::is_result(operation) => 3,
            _ => return Some(pdu),
        };
        pdu.field(required - 1).is_some().then_some(pdu)
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.contents.len()
    }

    pub fn field(&self, at: usize) -> Option<Cursor<'_>> {
        nth(Cursor::new(&self.contents), at)
    }

    pub fn text(&self, at: usize) -> Option<&[u8]> {
        self.field(at).map(|field| field.rest())
    }

    pub fn number(&self, at: usize) -> Option<u64> {
        ber::signed(self.field(at)?).map(|number| (number as u32).into())
    }

    /// An optional field, which has a tag of its own.
    pub fn tagged(&self, tag: u8) -> Option<Cursor<'_>> {
        elements(Cursor::new(&self.contents)).find(|field| field.0 == tag).map(|field| field.1)
    }

    /// The items of a field that is a list.
    pub fn items(&self, at: usize) -> impl Iterator<Item = Cursor<'_>> {
        self.field(at).into_iter().flat_map(elements).map(|item| item.1)
    }

    /// The distinguished name that it is about.
    pub fn name(&self) -> Option<&[u8]> {
        match self.operation {
            DELETE => Some(&self.contents),
            SEARCH | ENTRY | MODIFY | ADD | RENAME | COMPARE => self.text(0),
            operation => self.text(1).filter(|_| operation == BIND || names::is_result(operation)),
        }
    }

    pub fn result(&self) -> Option<u64> {
        names::is_result(self.operation).then(|| self.number(0))?
    }

    pub fn diagnosis(&self) -> Option<&[u8]> {
        names::is_result(self.operation).then(|| self.text(2))?
    }

    pub fn attribute_types(&self) -> impl Iterator<Item = Cursor<'_>> {
        let (field, most) = match self.operation {
            SEARCH => (7, usize::MAX),
            ENTRY | ADD | MODIFY => (1, usize::MAX),
            COMPARE => (1, 1),
            _ => (0, 0),
        };
        self.items(field).take(most).filter_map(|item| match self.operation {
            ENTRY | ADD => nth(item, 0),
            MODIFY => nth(nth(item, 1)?, 0),
            _ => Some(item),
        })
    }
}
