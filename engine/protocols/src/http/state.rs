//! A request and its response, and the buffers that are built from them on first use.

use super::content::Content;
use super::head::{Head, Name, list_names};
use super::uri::{self, Decoding};
use linsang_app::file::File;
use linsang_app::{Progress, Transaction};
use linsang_base::{Direction, PerDirection};
use std::cell::OnceCell;

/// The stage that a message is in: at `HEADERS` its start line is whole, and at `BODY` its fields are.
pub const HEADERS: Progress = 2;
pub const BODY: Progress = 3;
pub const TRAILER: Progress = 4;
pub const COMPLETE: Progress = 5;

#[derive(Default)]
pub struct Message {
    pub progress: Progress,
    pub head: Head,
    /// The body's bytes on the wire, with the chunks' framing.
    pub length: u64,
    pub content: Option<Box<Content>>,
    built: Built,
}

#[derive(Default)]
struct Built {
    header: OnceCell<Vec<u8>>,
    names: OnceCell<Vec<u8>>,
    start: OnceCell<Vec<u8>>,
    lines: OnceCell<Vec<Vec<u8>>>,
}

#[derive(Default)]
pub struct Exchange {
    pub messages: PerDirection<Message>,
    pub decoding: Decoding,
    pub status: Option<u16>,
    pub continued: bool,
    /// Alerts show its bodies.
    keeps_bodies: bool,
    /// None inside where the raw form is normal already.
    normal_uri: OnceCell<Option<Vec<u8>>>,
    normal_host: OnceCell<Option<Vec<u8>>>,
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        self.messages[direction].progress
    }

    fn size(&self) -> usize {
        self.request().weight() + self.response().weight()
    }

    fn files(&self, direction: Direction) -> &[File] {
        self.messages[direction].content.as_ref().map_or(&[], |content| content.files())
    }

    fn files_mut(&mut self, direction: Direction) -> &mut [File] {
        self.messages[direction].content.as_mut().map_or(&mut [], |content| content.files_mut())
    }

    /// A request may wait long for its response, and no rule will look at its body again.
    fn inspected(&mut self, direction: Direction) {
        let message = &mut self.messages[direction];
        let complete = message.progress == COMPLETE && !self.keeps_bodies;
        Content::inspected(&mut message.content, complete);
    }
}

impl Exchange {
    pub fn new(decoding: Decoding, keeps_bodies: bool) -> Self {
        Self { decoding, keeps_bodies, ..Self::default() }
    }

    pub fn request(&self) -> &Head {
        &self.messages[Direction::ToServer].head
    }

    pub fn response(&self) -> &Head {
        &self.messages[Direction::ToClient].head
    }

    pub fn method(&self) -> Option<&[u8]> {
        self.request().part(0)
    }

    pub fn is_upload(&self) -> bool {
        matches!(self.method(), Some(b"POST" | b"PUT" | b"PATCH"))
    }

    pub fn raw_uri(&self) -> Option<&[u8]> {
        self.request().part(1)
    }

    /// What records give as the target of a response that had no request.
    pub fn stand_in(&self) -> Option<&[u8]> {
        self.request().line().is_none().then_some(b"/libhtp::request_uri_not_seen")
    }

    pub fn uri(&self) -> Option<&[u8]> {
        let raw = self.raw_uri()?;
        if self.method() == Some(b"CONNECT") {
            return None;
        }
        Some(self.normal_uri.get_or_init(|| uri::normalise(raw, self.decoding)).as_deref().unwrap_or(raw))
    }

    /// The host and port that the request's target names.
    pub fn target_authority(&self) -> Option<&[u8]> {
        if self.method() == Some(b"CONNECT") {
            self.raw_uri().filter(|target| !target.starts_with(b"/"))
        } else {
            uri::split_authority(self.raw_uri()?).0
        }
    }

    /// The target's host and port, else the Host field's.
    pub fn authority(&self) -> Option<(&[u8], Option<&[u8]>)> {
        self.target_authority().or_else(|| self.request().value(Name::Host)).map(uri::split_port)
    }

    /// In lower case, without the port. Only to be asked once the request's fields are whole.
    pub fn host(&self) -> Option<&[u8]> {
        let raw = Some(self.authority()?.0).filter(|host| !host.is_empty())?;
        Some(
            self.normal_host
                .get_or_init(|| raw.iter().any(u8::is_ascii_uppercase).then(|| raw.to_ascii_lowercase()))
                .as_deref()
                .unwrap_or(raw),
        )
    }
}

impl Message {
    /// For when the fields change after rules may have seen them, as a trailer changes them.
    pub fn forget_buffers(&mut self) {
        self.built = Built::default();
    }

    fn rebuild(&self, before: &[u8], after: &[u8], keep: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut text = Vec::with_capacity(self.head.size() + 16);
        text.extend_from_slice(before);
        text.extend_from_slice(after);
        for (name, value) in self.head.fields().filter(|field| keep(field.0)) {
            [name, b": ", value, b"\r\n"].into_iter().for_each(|piece| text.extend_from_slice(piece));
        }
        text.extend_from_slice(after);
        text
    }

    pub fn header(&self, direction: Direction) -> Option<&[u8]> {
        let cookie: &[u8] = if direction == Direction::ToServer { b"cookie" } else { b"set-cookie" };
        let header = self
            .built
            .header
            .get_or_init(|| self.rebuild(b"", b"", |name| !name.eq_ignore_ascii_case(cookie)));
        Some(&header[..]).filter(|header| !header.is_empty())
    }

    pub fn start(&self) -> Option<&[u8]> {
        let line = self.head.line()?;
        Some(self.built.start.get_or_init(|| self.rebuild(line, b"\r\n", |_| true)))
    }

    pub fn names(&self) -> Option<&[u8]> {
        self.head.fields().next()?;
        Some(self.built.names.get_or_init(|| list_names(self.head.fields().map(|field| field.0))))
    }

    pub fn field_line(&self, index: usize) -> Option<&[u8]> {
        let lines = self
            .built
            .lines
            .get_or_init(|| self.head.fields().map(|(name, value)| [name, b": ", value].concat()).collect());
        lines.get(index).map(Vec::as_slice)
    }
}
