//! A body as rules see it: decoded, and for an upload, split into its files.

use super::Http;
use super::coding::Decoder;
use super::events::Event;
use super::head::{Head, Name};
use super::multipart::Multipart;
use linsang_app::{Body, BodyLimits, Context, Needs};
use linsang_base::Direction;

pub const NEEDS_REQUEST_BODY: Needs = 1;
pub const NEEDS_RESPONSE_BODY: Needs = 2;
pub const NEEDS_FILES: Needs = 4;

pub struct Content {
    pub body: Body,
    decoder: Option<Decoder>,
    parts: Option<Multipart>,
}

impl Content {
    /// None if no rule will read it.
    pub fn new(
        cx: &Context<'_, Http>,
        direction: Direction,
        head: &Head,
        length: Option<u64>,
        oddities: &mut Vec<Event>,
    ) -> Option<Self> {
        let settings = cx.settings;
        let decoder =
            head.value(Name::ContentEncoding).and_then(|codings| Decoder::new(codings, settings, oddities));
        let is_request = direction == Direction::ToServer;
        if !cx.needs(NEEDS_FILES | if is_request { NEEDS_REQUEST_BODY } else { NEEDS_RESPONSE_BODY }) {
            return None;
        }
        let limits =
            BodyLimits { eager: settings.eager_bodies.unwrap_or(cx.inline), ..settings.bodies[direction] };
        let mut body = Body::new(limits);
        let swelling = if decoder.is_some() { 4 } else { 1 };
        body.expect(
            length.map_or(0, |length| length.saturating_mul(swelling).try_into().unwrap_or(usize::MAX)),
        );
        let parts = head
            .value(Name::ContentType)
            .filter(|_| is_request && cx.needs(NEEDS_FILES))
            .and_then(|kind| Multipart::new(kind, limits));
        Some(Self { body, decoder, parts })
    }

    /// The uploaded files of a form, or else the body itself.
    pub fn file(&self, index: usize) -> Option<&Body> {
        match &self.parts {
            Some(parts) => parts.files.get(index),
            None => (index == 0).then_some(&self.body),
        }
    }

    pub fn wants_more(&self) -> bool {
        !self.body.is_final()
    }

    pub fn push(&mut self, bytes: &[u8]) -> Option<Event> {
        let (body, parts) = (&mut self.body, &mut self.parts);
        let mut keep = |plain: &[u8]| {
            if let Some(parts) = parts {
                parts.push(&plain[..plain.len().min(body.room())]);
            }
            body.push(plain);
            body.room() > 0
        };
        let oddity = match &mut self.decoder {
            Some(decoder) => decoder.push(bytes, &mut keep),
            None => {
                keep(bytes);
                None
            }
        };
        if oddity.is_some() && self.decoder.as_ref().is_some_and(Decoder::has_stopped) || !self.wants_more() {
            self.finish();
        }
        oddity
    }

    /// Some bytes are missing. Plain text goes on after them; compressed data can't.
    pub fn lose(&mut self) {
        if self.decoder.is_some() {
            self.finish();
        }
    }

    pub fn finish(&mut self) {
        self.decoder = None;
        self.body.finish();
        if let Some(parts) = &mut self.parts {
            parts.finish();
        }
    }

    pub fn advance(&mut self) {
        self.body.advance();
        self.parts.iter_mut().flat_map(|parts| &mut parts.files).for_each(Body::advance);
    }
}
