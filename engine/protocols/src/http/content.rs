//! A body as rules see it: decoded, and as one file or, for a form, split into its files.

use super::Http;
use super::coding::Decoder;
use super::events::Event;
use super::head::Name;
use super::multipart::{Multipart, file_name};
use super::state::Exchange;
use linsang_app::file::{self, File, State};
use linsang_app::{Body, BodyLimits, Context, Needs};
use linsang_base::Direction;

pub const NEEDS_REQUEST_BODY: Needs = 1;
pub const NEEDS_RESPONSE_BODY: Needs = 2;

pub struct Content {
    decoder: Option<Decoder>,
    shape: Shape,
}

enum Shape {
    File(File),
    Form(Box<Multipart>, Body),
}

impl Content {
    /// None if nothing will read it.
    pub fn new(
        cx: &Context<'_, Http>,
        direction: Direction,
        exchange: &Exchange,
        length: Option<u64>,
        oddities: &mut Vec<Event>,
    ) -> Option<Self> {
        let (settings, head) = (cx.settings, &exchange.messages[direction].head);
        let decoder =
            head.value(Name::ContentEncoding).and_then(|codings| Decoder::new(codings, settings, oddities));
        let is_request = direction == Direction::ToServer;
        if !cx.needs(file::NEEDS_ANY | if is_request { NEEDS_REQUEST_BODY } else { NEEDS_RESPONSE_BODY }) {
            return None;
        }
        let limits =
            BodyLimits { eager: settings.eager_bodies.unwrap_or(cx.inline), ..settings.bodies[direction] };
        let name = || {
            let offered = head.fields().find(|field| field.0.eq_ignore_ascii_case(b"content-disposition"));
            let path = || {
                exchange
                    .uri()
                    .unwrap_or_default()
                    .split(|&byte| byte == b'?')
                    .next()
                    .unwrap_or_default()
                    .into()
            };
            offered.and_then(|field| file_name(field.1)).unwrap_or_else(path)
        };
        let kind = head.value(Name::ContentType).filter(|_| is_request && cx.needs(file::NEEDS_ANY));
        let mut shape = match kind.and_then(|kind| Multipart::new(kind, limits, cx.all_needs())) {
            Some(form) => Shape::Form(Box::new(form), Body::new(limits)),
            None => Shape::File(File::new(cx.all_needs(), limits, name)),
        };
        let (Shape::File(File { body, .. }) | Shape::Form(_, body)) = &mut shape;
        let swelling = if decoder.is_some() { 4 } else { 1 };
        body.expect(
            length.map_or(0, |length| length.saturating_mul(swelling).try_into().unwrap_or(usize::MAX)),
        );
        Some(Self { decoder, shape })
    }

    pub const fn body(&self) -> &Body {
        let (Shape::File(File { body, .. }) | Shape::Form(_, body)) = &self.shape;
        body
    }

    pub fn files(&self) -> &[File] {
        match &self.shape {
            Shape::File(file) => std::slice::from_ref(file),
            Shape::Form(form, _) => &form.files,
        }
    }

    pub fn files_mut(&mut self) -> &mut [File] {
        match &mut self.shape {
            Shape::File(file) => std::slice::from_mut(file),
            Shape::Form(form, _) => &mut form.files,
        }
    }

    pub fn wants_more(&self) -> bool {
        self.shape.wants_more()
    }

    pub fn push(&mut self, bytes: &[u8]) -> Option<Event> {
        let mut keep = |plain: &[u8]| {
            self.shape.push(plain);
            self.shape.wants_more()
        };
        let oddity = match &mut self.decoder {
            Some(decoder) => decoder.push(bytes, &mut keep),
            None => {
                keep(bytes);
                None
            }
        };
        if oddity.is_some() && self.decoder.as_ref().is_some_and(Decoder::has_stopped) || !self.wants_more() {
            self.end(State::Truncated);
        }
        oddity
    }

    /// Some bytes are missing. Plain text goes on after them; compressed data can't.
    pub fn lose(&mut self) {
        self.files_mut().iter_mut().for_each(File::lose);
        if self.decoder.is_some() {
            self.end(State::Truncated);
        }
    }

    pub fn end(&mut self, state: State) {
        self.decoder = None;
        match &mut self.shape {
            Shape::File(file) => file.end(state),
            Shape::Form(form, body) => {
                form.finish();
                body.finish();
            }
        }
    }

    /// Rules have seen it as it stands. If it is `complete`, they won't look again, so its bytes are let go.
    pub fn inspected(&mut self, complete: bool) {
        if let Shape::Form(_, body) = &mut self.shape {
            if complete { body.release() } else { body.advance() }
        }
        self.files_mut().iter_mut().filter(|_| complete).for_each(|file| file.body.release());
    }
}

impl Shape {
    fn wants_more(&self) -> bool {
        match self {
            Self::File(file) => file.wants_more(),
            Self::Form(form, body) => !body.is_final() || form.goes_past_the_body(),
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        match self {
            Self::File(file) => file.push(bytes),
            Self::Form(form, body) => {
                form.push(if form.goes_past_the_body() {
                    bytes
                } else {
                    &bytes[..bytes.len().min(body.room())]
                });
                body.push(bytes);
            }
        }
    }
}
