//! A message's start line and header fields: one copy of their bytes, and spans into it.

use super::events::{self, Sided};
use std::ops::Range;

/// Past this many joined values, a repeated field keeps no more. They stay in the raw header.
const MOST_REPEATS: u8 = 64;

pub type Span = Range<u32>;

/// The fields that are looked up by name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Accept,
    AcceptEncoding,
    AcceptLanguage,
    Authorization,
    Connection,
    ContentEncoding,
    ContentLength,
    ContentRange,
    ContentType,
    Cookie,
    Host,
    Location,
    Referer,
    Server,
    SetCookie,
    TransferEncoding,
    UserAgent,
    ForwardedFor,
}

pub const NAMES: [&[u8]; 18] = [
    b"accept",
    b"accept-encoding",
    b"accept-language",
    b"authorization",
    b"connection",
    b"content-encoding",
    b"content-length",
    b"content-range",
    b"content-type",
    b"cookie",
    b"host",
    b"location",
    b"referer",
    b"server",
    b"set-cookie",
    b"transfer-encoding",
    b"user-agent",
    b"x-forwarded-for",
];

/// A name's place in [`NAMES`]. Its length and first letter leave few to compare.
#[inline]
fn position_of(name: &[u8]) -> Option<usize> {
    /// A bit for each name: by its length, and by the low bits of its first letter.
    const HAVE: [[u32; 32]; 2] = {
        let (mut have, mut at) = ([[0; 32]; 2], 0);
        while at < NAMES.len() {
            have[0][NAMES[at].len()] |= 1 << at;
            have[1][NAMES[at][0] as usize % 32] |= 1 << at;
            at += 1;
        }
        have
    };
    let mut possible = HAVE[0].get(name.len())? & HAVE[1][usize::from(*name.first()?) % 32];
    while possible != 0 {
        let at = possible.trailing_zeros() as usize;
        if NAMES[at]
            .iter()
            .zip(name)
            .fold(true, |same, (known, byte)| same & (*known == byte.to_ascii_lowercase()))
        {
            return Some(at);
        }
        possible &= possible - 1;
    }
    None
}

struct Field {
    name: Span,
    value: Span,
    /// The value instead, once a folded line or a repeat has added to it.
    joined: Option<Vec<u8>>,
    repeats: u8,
}

#[derive(Default)]
pub struct Head {
    bytes: Vec<u8>,
    /// Without its line end.
    line: Span,
    fields_start: u32,
    /// The start line's three parts.
    pub parts: [Span; 3],
    fields: Vec<Field>,
    /// For each [`Name`], its field's position plus one.
    known: [u16; NAMES.len()],
    /// The field that a folded line would continue.
    latest: Option<u16>,
    /// The empty line after the fields has come.
    pub is_whole: bool,
    /// Nothing has come after the last field yet, so a folded line may still add to it.
    pub is_open: bool,
}

pub fn is_blank(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0x0b | 0x0c | b'\r' | b'\n')
}

/// A line without its LF or CRLF.
pub fn chomp(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// The part of `range` that is left without blanks at either end.
pub fn trim(bytes: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.start + bytes[range.clone()].iter().take_while(|byte| is_blank(byte)).count();
    start..range.end - bytes[start..range.end].iter().rev().take_while(|byte| is_blank(byte)).count()
}

/// The buffer `http.header_names`.
pub fn list_names<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut text = Vec::with_capacity(192);
    for name in names {
        text.extend_from_slice(b"\r\n");
        text.extend_from_slice(name);
    }
    text.extend_from_slice(b"\r\n\r\n");
    text
}

pub fn span(range: Range<usize>) -> Span {
    range.start as u32..range.end as u32
}

impl Head {
    /// What it takes in memory.
    pub fn weight(&self) -> usize {
        self.bytes.len() + size_of_val(&self.fields[..])
    }

    /// `following` is how many bytes are at hand after the line, from which the head's size is guessed.
    pub fn new(line: &[u8], following: usize) -> Self {
        let mut bytes = Vec::with_capacity(line.len() + following.min(768));
        bytes.extend_from_slice(line);
        Self { bytes, line: span(0..chomp(line).len()), fields_start: line.len() as u32, ..Self::default() }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    fn get(&self, span: &Span) -> &[u8] {
        &self.bytes[span.start as usize..span.end as usize]
    }

    fn non_empty(&self, span: &Span) -> Option<&[u8]> {
        Some(self.get(span)).filter(|bytes| !bytes.is_empty())
    }

    pub fn line(&self) -> Option<&[u8]> {
        self.non_empty(&self.line)
    }

    pub fn part(&self, index: usize) -> Option<&[u8]> {
        self.non_empty(&self.parts[index])
    }

    /// All that followed the start line, as it was sent.
    pub fn raw_fields(&self) -> Option<&[u8]> {
        self.non_empty(&(self.fields_start..self.bytes.len() as u32))
    }

    fn value_of<'a>(&'a self, field: &'a Field) -> &'a [u8] {
        field.joined.as_deref().unwrap_or_else(|| self.get(&field.value))
    }

    pub fn value(&self, name: Name) -> Option<&[u8]> {
        Some(self.value_of(&self.fields[usize::from(self.known[name as usize].checked_sub(1)?)]))
    }

    /// As [`Head::value`], but not of a field that may still grow.
    pub fn settled_value(&self, name: Name) -> Option<&[u8]> {
        let is_open = self.is_open && self.latest.map(|at| at + 1) == Some(self.known[name as usize]);
        self.value(name).filter(|_| !is_open)
    }

    /// Each name once, as first written, with its values joined.
    pub fn fields(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.fields.iter().map(|field| (self.get(&field.name), self.value_of(field)))
    }

    pub fn end_fields(&mut self, empty_line: &[u8]) {
        self.bytes.extend_from_slice(empty_line);
        (self.latest, self.is_whole) = (None, true);
    }

    /// Adds a line that is not empty, and says what was odd about it.
    pub fn add_line(&mut self, line: &[u8], most_fields: usize) -> Option<Sided> {
        let range = self.bytes.len()..self.bytes.len() + line.len();
        self.bytes.extend_from_slice(line);
        let folded = matches!(line[0], b' ' | b'\t');
        if let (true, Some(latest)) = (folded, self.latest) {
            self.join(latest.into(), b" ", trim(&self.bytes, range));
            return None;
        }
        let colon = memchr::memchr(b':', line).map(|at| range.start + at);
        let name = trim(&self.bytes, range.start..colon.unwrap_or(range.start));
        let value = trim(&self.bytes, colon.map_or(range.start, |at| at + 1)..range.end);
        let oddity = match colon {
            None => Some(events::MISSING_COLON),
            Some(_) if folded => Some(events::FOLDING),
            Some(colon) => (name.is_empty() || name.end < colon).then_some(events::HEADER_INVALID),
        };

        let text = &self.bytes[name.clone()];
        let known = position_of(text);
        let earlier = match known {
            Some(known) => self.known[known].checked_sub(1).map(usize::from),
            None => self.fields.iter().position(|field| {
                field.name.len() == text.len() && self.get(&field.name).eq_ignore_ascii_case(text)
            }),
        };
        self.latest = None;
        match earlier {
            // The first length frames the message; a list of them would mean nothing.
            Some(at) if known == Some(Name::ContentLength as usize) => {
                let is_same = self.value_of(&self.fields[at]) == &self.bytes[value];
                Some(if is_same { events::REPETITION } else { events::DUPLICATE_LENGTH })
            }
            Some(at) => {
                self.join(at, b", ", value);
                self.latest = Some(at as u16);
                oddity.or((self.fields[at].repeats == 1).then_some(events::REPETITION))
            }
            // Padding a head with fields must not hide those that rules and framing ask for by name.
            None if known.is_none() && self.fields.len() >= most_fields.min(1 << 15) => {
                Some(events::TOO_MANY_HEADERS)
            }
            None => {
                if self.fields.is_empty() {
                    self.fields.reserve(12);
                }
                self.latest = Some(self.fields.len() as u16);
                self.fields.push(Field { name: span(name), value: span(value), joined: None, repeats: 0 });
                if let Some(known) = known {
                    self.known[known] = self.fields.len() as u16;
                }
                oddity
            }
        }
    }

    fn join(&mut self, at: usize, separator: &[u8], more: Range<usize>) {
        let field = &mut self.fields[at];
        if field.repeats < MOST_REPEATS {
            field.repeats += u8::from(separator.len() > 1);
            let value = field.joined.get_or_insert_with(|| {
                self.bytes[field.value.start as usize..field.value.end as usize].to_vec()
            });
            if !value.is_empty() || separator.len() > 1 {
                value.extend_from_slice(separator);
            }
            value.extend_from_slice(&self.bytes[more]);
        }
    }
}
