//! A transaction: a stream, or one frame that concerns the whole connection.

use super::fields::{Fields, Pseudo};
use crate::dns;
use crate::http::content::Content;
use crate::http::head::Name;
use crate::http::uri::{self, Decoding};
use linsang_app::file::File;
use linsang_app::{Progress, Transaction, omissions};
use linsang_base::Direction::{self, ToClient, ToServer};
use linsang_base::PerDirection;
use std::cell::OnceCell;

/// A side's fields are whole.
pub const BODY: Progress = 1;
pub const COMPLETE: Progress = 2;

/// How many different facts are kept of a side. Past that, each pushes out the oldest.
const MOST_FACTS: usize = 256;

/// Something that a frame said.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Kind(u8),
    Priority(u8),
    Error(u32),
    Window(u32),
    Setting(u16, u32),
}

/// A DNS message in a request or a response (RFC 8484).
#[derive(Default)]
pub enum Dns {
    #[default]
    None,
    Coming(Vec<u8>),
    Whole(Box<dns::state::Message>),
}

#[derive(Default)]
pub struct Side {
    pub progress: Progress,
    pub fields: Fields,
    pub facts: Vec<Fact>,
    /// How many frames other than DATA and WINDOW_UPDATE there were.
    pub frames: u32,
    /// It was an HTTP/1 request, whose fields rules have met by their names already.
    pub is_inherited: bool,
    /// DATA has begun, whether or not its content is kept.
    pub has_data: bool,
    pub content: Option<Box<Content>>,
    pub dns: Dns,
    line: OnceCell<Vec<u8>>,
}

#[derive(Default)]
pub struct Stream {
    pub id: u32,
    pub sides: PerDirection<Side>,
    /// None inside where the raw form is normal already.
    normal_uri: OnceCell<Option<Vec<u8>>>,
    host: OnceCell<Vec<u8>>,
}

impl Side {
    pub fn note(&mut self, fact: Fact) {
        // Settings are logged as they were sent, with their repeats.
        if matches!(fact, Fact::Setting(..)) || !self.facts.contains(&fact) {
            if self.facts.len() == MOST_FACTS {
                // The others are not logged, and a long download brings many windows.
                omissions::note_if(matches!(self.facts.remove(1), Fact::Setting(..)), "HTTP/2 settings");
            }
            self.facts.push(fact);
        }
    }

    pub fn dns(&self) -> Option<&dns::state::Message> {
        if let Dns::Whole(message) = &self.dns { Some(message) } else { None }
    }
}

impl Stream {
    pub fn new(id: u32) -> Self {
        let mut stream = Self { id, ..Self::default() };
        stream.sides.0.iter_mut().filter(|_| id == 0).for_each(|side| side.progress = COMPLETE);
        stream
    }

    pub fn request(&self) -> &Fields {
        &self.sides[ToServer].fields
    }

    pub fn is_closed(&self) -> bool {
        self.sides.0.iter().all(|side| side.progress == COMPLETE)
    }

    pub fn uri(&self) -> Option<&[u8]> {
        let raw = self.request().pseudo(Pseudo::Path)?;
        Some(self.normal_uri.get_or_init(|| uri::normalise(raw, Decoding::ids())).as_deref().unwrap_or(raw))
    }

    pub fn authority(&self) -> Option<&[u8]> {
        self.request().pseudo(Pseudo::Authority).or_else(|| self.request().value(Name::Host))
    }

    /// In lower case, without the user and the port.
    pub fn host(&self) -> Option<&[u8]> {
        let authority = self.authority()?.rsplit(|&byte| byte == b'@').next()?;
        Some(self.host.get_or_init(|| uri::split_port(authority).0.to_ascii_lowercase()))
    }

    /// What HTTP/1 would have begun with, and its line end.
    pub fn start_line(&self, direction: Direction) -> Option<&[u8]> {
        let Side { fields, line, .. } = &self.sides[direction];
        let pieces: [&[u8]; 4] = match direction {
            ToServer => [fields.pseudo(Pseudo::Method)?, b" ", fields.pseudo(Pseudo::Path)?, b" HTTP/2\r\n"],
            ToClient => [b"HTTP/2", b" ", fields.pseudo(Pseudo::Status)?, b"\r\n"],
        };
        Some(line.get_or_init(|| pieces.concat()))
    }

    /// The answer, or until there is one the question.
    pub fn dns(&self) -> Option<&dns::state::Message> {
        self.sides[ToClient].dns().or_else(|| self.sides[ToServer].dns())
    }
}

impl Transaction for Stream {
    fn progress(&self, direction: Direction) -> Progress {
        self.sides[direction].progress
    }

    fn size(&self) -> usize {
        self.sides.0.iter().map(|side| side.fields.size() + size_of_val(&side.facts[..])).sum()
    }

    fn files(&self, direction: Direction) -> &[File] {
        self.sides[direction].content.as_ref().map_or(&[], |content| content.files())
    }

    fn files_mut(&mut self, direction: Direction) -> &mut [File] {
        self.sides[direction].content.as_mut().map_or(&mut [], |content| content.files_mut())
    }

    fn inspected(&mut self, direction: Direction) {
        let side = &mut self.sides[direction];
        Content::inspected(&mut side.content, side.progress == COMPLETE);
    }
}
