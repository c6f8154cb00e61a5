//! One direction's fields of a stream, and the buffers that are built from them on first use.

use crate::http::head::{NAMES, Name};
use std::cell::OnceCell;

/// The fields that are looked up by name, after HTTP/1's.
#[derive(Clone, Copy)]
pub enum Pseudo {
    Method = NAMES.len() as isize,
    Path,
    Authority,
    Status,
}

const PSEUDO_NAMES: [&[u8]; 4] = [b":method", b":path", b":authority", b":status"];
const KNOWN: usize = NAMES.len() + PSEUDO_NAMES.len();

struct Line {
    start: u32,
    colon: u32,
    end: u32,
    known: Option<u8>,
}

#[derive(Default)]
pub struct Fields {
    /// Each as `name: value` and CRLF.
    text: Vec<u8>,
    lines: Vec<Line>,
    /// A bit for each known name that is there.
    present: u32,
    /// Each update of the table's size, and how many fields came before it.
    pub size_updates: Vec<(usize, u64)>,
    built: Built,
}

#[derive(Default)]
struct Built {
    header: OnceCell<Vec<u8>>,
    names: OnceCell<Vec<u8>>,
    start: OnceCell<Vec<u8>>,
    joined: OnceCell<Box<[OnceCell<Vec<u8>>; KNOWN]>>,
}

impl Fields {
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(&self.lines[..])
    }

    /// Returns false if there was no room. Padding must not hide the fields that rules ask for by name, so
    /// there is always room for the first of each of those.
    pub fn add(&mut self, name: &[u8], value: &[u8], most: usize) -> bool {
        let known = NAMES.iter().chain(&PSEUDO_NAMES).position(|known| known.eq_ignore_ascii_case(name));
        let bit = known.map_or(0, |known| 1 << known);
        let weight = self.text.len() + self.lines.len() * size_of::<Line>() + name.len() + value.len();
        if weight > most && self.present & bit == bit {
            return false;
        }
        let start = self.text.len() as u32;
        [name, b": ", value, b"\r\n"].into_iter().for_each(|piece| self.text.extend_from_slice(piece));
        let (colon, end) = (start + name.len() as u32, self.text.len() as u32 - 2);
        self.lines.push(Line { start, colon, end, known: known.map(|known| known as u8) });
        (self.present, self.built) = (self.present | bit, Built::default());
        true
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    fn split(&self, line: &Line) -> (&[u8], &[u8]) {
        (
            &self.text[line.start as usize..line.colon as usize],
            &self.text[line.colon as usize + 2..line.end as usize],
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.lines.iter().map(|line| self.split(line))
    }

    pub fn name(&self, index: usize) -> Option<&[u8]> {
        self.lines.get(index).map(|line| self.split(line).0)
    }

    pub fn line(&self, index: usize) -> Option<&[u8]> {
        self.lines.get(index).map(|line| &self.text[line.start as usize..line.end as usize])
    }

    fn values(&self, known: usize) -> impl DoubleEndedIterator<Item = &[u8]> {
        let lines = if self.present >> known & 1 == 1 { &self.lines[..] } else { &[] };
        lines.iter().filter(move |line| line.known == Some(known as u8)).map(|line| self.split(line).1)
    }

    /// The last, so that a final status counts and not an interim one.
    pub fn pseudo(&self, name: Pseudo) -> Option<&[u8]> {
        self.values(name as usize).next_back()
    }

    /// With its repeats joined by commas.
    pub fn value(&self, name: Name) -> Option<&[u8]> {
        let mut values = self.values(name as usize);
        let first = values.next()?;
        if values.next().is_none() {
            return Some(first);
        }
        let joined = &self.built.joined.get_or_init(Box::default)[name as usize];
        Some(joined.get_or_init(|| self.values(name as usize).collect::<Vec<_>>().join(&b", "[..])))
    }

    pub fn raw(&self) -> Option<&[u8]> {
        Some(&self.text[..]).filter(|text| !text.is_empty())
    }

    /// All but the cookies.
    pub fn header(&self, cookie: Name) -> Option<&[u8]> {
        if self.values(cookie as usize).next().is_none() {
            return self.raw();
        }
        Some(self.built.header.get_or_init(|| {
            let lines = self.lines.iter().filter(|line| line.known != Some(cookie as u8));
            lines.flat_map(|line| &self.text[line.start as usize..line.end as usize + 2]).copied().collect()
        }))
    }

    /// The head as HTTP/1 would have it: `line` stands for the pseudo-fields.
    pub fn start(&self, line: &[u8]) -> &[u8] {
        self.built.start.get_or_init(|| {
            let ordinary = self.iter().filter(|field| !field.0.starts_with(b":"));
            let pieces = ordinary.flat_map(|(name, value)| [name, b": ", value, b"\r\n"]);
            [line].into_iter().chain(pieces).chain([&b"\r\n"[..]]).flatten().copied().collect()
        })
    }

    pub fn names(&self) -> Option<&[u8]> {
        self.lines.first()?;
        Some(self.built.names.get_or_init(|| crate::http::head::list_names(self.iter().map(|field| field.0))))
    }
}
