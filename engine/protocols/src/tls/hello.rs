//! ClientHello and ServerHello (RFC 8446, sections 4.1.2 and 4.1.3).

use super::events::Event;
use super::fingerprint::Grease;
use super::version::{TLS_1_3, Version};
use crate::cursor::{Cursor, Span, prefixed_items};
use linsang_app::omissions;
use linsang_base::Direction;

pub const SERVER_NAME: u16 = 0;
pub const SUPPORTED_GROUPS: u16 = 10;
pub const POINT_FORMATS: u16 = 11;
pub const SIGNATURE_ALGORITHMS: u16 = 13;
pub const ALPN: u16 = 16;
pub const SESSION_TICKET: u16 = 35;
pub const SUPPORTED_VERSIONS: u16 = 43;

/// RFC 6066, section 3.
const HOST_NAME: u8 = 0;
const MAX_HOST_NAME: usize = 255;
const MOST_PROTOCOLS: usize = 64;

/// A hello's bytes, and where its fields lie. A field that it lacks is empty.
#[derive(Default)]
pub struct Hello {
    bytes: Box<[u8]>,
    pub legacy_version: Option<u16>,
    pub has_session_ticket: bool,
    random: Span,
    session_id: Span,
    ciphers: Span,
    extensions: Span,
    server_name: Span,
    groups: Span,
    point_formats: Span,
    signature_algorithms: Span,
    protocols: Span,
    versions: Span,
}

impl Hello {
    /// Of a damaged hello, the fields before the damage are kept.
    pub fn read(body: &[u8], direction: Direction, events: &mut Vec<Event>) -> Self {
        let mut hello = Self { bytes: body.into(), ..Self::default() };
        if hello.fields(Cursor::new(body), direction, events).is_none() {
            events.push(Event::HandshakeInvalidLength);
        }
        hello
    }

    fn fields(&mut self, mut body: Cursor<'_>, direction: Direction, events: &mut Vec<Event>) -> Option<()> {
        let version = *self.legacy_version.insert(body.u16()?);
        self.random = body.take(32)?.span();
        if direction == Direction::ToServer {
            self.session_id = body.prefixed(1)?.span();
            self.ciphers = body.prefixed(2)?.span();
            let _compression = body.prefixed(1)?;
        } else if Version::Number(version).release() == Some(TLS_1_3) {
            // Drafts before the 22nd had neither a session id nor a compression method here.
            self.ciphers = body.take(2)?.span();
        } else {
            self.session_id = body.prefixed(1)?.span();
            self.ciphers = body.take(2)?.span();
            let _compression = body.u8()?;
        }
        if body.is_empty() {
            return Some(());
        }
        let mut extensions = body.prefixed(2)?;
        self.extensions = extensions.span();
        // A fault inside one extension must not hide those after it.
        let mut sound = Some(());
        while !extensions.is_empty() {
            let (kind, data) = (extensions.u16()?, extensions.prefixed(2)?);
            sound = self.extension(kind, data, direction, events).and(sound);
        }
        sound
    }

    fn extension(
        &mut self,
        kind: u16,
        mut data: Cursor<'_>,
        direction: Direction,
        events: &mut Vec<Event>,
    ) -> Option<()> {
        match (kind, direction) {
            (SESSION_TICKET, _) => self.has_session_ticket = true,
            _ if data.is_empty() => {}
            (ALPN, _) => {
                let list = data.prefixed(2)?;
                self.protocols = list.span();
                let has_more = prefixed_items(list.rest(), 1).nth(MOST_PROTOCOLS).is_some();
                omissions::note_if(has_more, "application protocols in a TLS hello");
            }
            (SUPPORTED_VERSIONS, Direction::ToClient) => self.versions = data.take(2)?.span(),
            (_, Direction::ToClient) => {}
            (SUPPORTED_VERSIONS, _) => self.versions = data.prefixed(1)?.span(),
            (SUPPORTED_GROUPS, _) => self.groups = data.prefixed(2)?.span(),
            (POINT_FORMATS, _) => self.point_formats = data.prefixed(1)?.span(),
            (SIGNATURE_ALGORITHMS, _) => self.signature_algorithms = data.prefixed(2)?.span(),
            (SERVER_NAME, _) => {
                let mut names = data.prefixed(2)?;
                let (kind, name) = (names.u8()?, names.prefixed(2)?);
                let fault = match name.rest().len() {
                    _ if !self.server_name.is_empty() => Event::MultipleSniExtensions,
                    _ if kind != HOST_NAME => Event::InvalidSniType,
                    1..=MAX_HOST_NAME => {
                        self.server_name = name.span();
                        return Some(());
                    }
                    _ => Event::InvalidSniLength,
                };
                events.push(fault);
            }
            _ => {}
        }
        Some(())
    }

    fn values(&self, list: Span, grease: Grease) -> impl Iterator<Item = u16> {
        let values = list.of(&self.bytes).chunks_exact(2).map(|pair| u16::from_be_bytes([pair[0], pair[1]]));
        values.filter(move |&value| grease == Grease::Counted || !Grease::is(value))
    }

    pub fn versions(&self, grease: Grease) -> impl Iterator<Item = u16> {
        self.values(self.versions, grease)
    }

    fn present(&self, field: Span) -> Option<&[u8]> {
        (!field.is_empty()).then(|| field.of(&self.bytes))
    }

    /// The version that the sender prefers or has chosen.
    pub fn version(&self) -> Option<Version> {
        let legacy = |number| if number == TLS_1_3 { Version::EarlyDraft } else { Version::Number(number) };
        self.versions(Grease::Dropped).next().map(Version::Number).or(self.legacy_version.map(legacy))
    }

    pub fn highest_version(&self) -> Option<u16> {
        self.versions(Grease::Dropped).max().or(self.legacy_version)
    }

    /// 32 bytes.
    pub fn random(&self) -> Option<&[u8]> {
        self.present(self.random)
    }

    pub fn session_id(&self) -> &[u8] {
        self.session_id.of(&self.bytes)
    }

    pub fn server_name(&self) -> Option<&[u8]> {
        self.present(self.server_name)
    }

    pub fn ciphers(&self, grease: Grease) -> impl Iterator<Item = u16> {
        self.values(self.ciphers, grease)
    }

    pub fn groups(&self, grease: Grease) -> impl Iterator<Item = u16> {
        self.values(self.groups, grease)
    }

    pub fn point_formats(&self) -> impl Iterator<Item = u16> {
        self.point_formats.of(&self.bytes).iter().map(|&format| format.into())
    }

    pub fn signature_algorithms(&self, grease: Grease) -> impl Iterator<Item = u16> {
        self.values(self.signature_algorithms, grease)
    }

    /// The types of the extensions. Where GREASE is counted, all of its values are one.
    pub fn extensions(&self, grease: Grease) -> impl Iterator<Item = u16> {
        let mut list = Cursor::new(self.extensions.of(&self.bytes));
        let kinds = std::iter::from_fn(move || list.u16().filter(|_| list.prefixed(2).is_some()));
        let counted = (grease == Grease::Counted).then_some(0xfafa);
        kinds.fuse().filter_map(move |kind| if Grease::is(kind) { counted } else { Some(kind) })
    }

    /// The application protocols (RFC 7301). Rules find each by its position, so their number is limited.
    pub fn protocols(&self) -> impl Iterator<Item = &[u8]> {
        prefixed_items(self.protocols.of(&self.bytes), 1).take(MOST_PROTOCOLS)
    }
}
