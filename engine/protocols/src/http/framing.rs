//! Finds where messages, lines and chunks begin and end in one direction's bytes (RFC 9112 sections 2, 6, 7).

use super::content::Content;
use super::events::{self, Event, Sided};
use super::head::{Name, chomp};
use super::state::{BODY, COMPLETE, Exchange, Message, TRAILER};
use super::{Http, request, response};
use linsang_app::file::State;
use linsang_app::{Context, Malformed, Parsed, Step};
use linsang_base::Direction;

/// The most bytes in one head. Its spans are 32 bits wide.
const LARGEST_HEAD: usize = 1 << 20;
/// More than any body holds, and small enough to add to.
const UNTIL_CLOSE: u64 = 1 << 62;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    StartLine,
    /// After a request line with no version: fields may follow, or this is HTTP/0.9.
    PerhapsFields,
    Fields,
    Body {
        left: u64,
        chunked: bool,
    },
    ChunkSize,
    ChunkEnd,
    Trailer,
    /// After CONNECT: what follows is a tunnel's if the response says so.
    Suspended,
    /// After a gap: bytes are dropped until some begin like a message.
    Lost,
}

impl Stage {
    pub const UNTIL_CLOSE: Self = Self::Body { left: UNTIL_CLOSE, chunked: false };
}

#[derive(Default)]
pub struct Reader {
    pub stage: Stage,
    /// The exchange that the message being read, or else the next one, belongs to.
    pub id: u64,
    /// How many of the unconsumed bytes are known to hold no line end.
    searched: usize,
}

/// One direction's reader at work.
pub struct Reading<'a, 'b> {
    pub cx: &'a mut Context<'b, Http>,
    pub direction: Direction,
    pub reader: &'a mut Reader,
    pub peer: &'a mut Reader,
}

impl Http {
    pub(super) fn at<'a, 'b>(
        &'a mut self,
        cx: &'a mut Context<'b, Self>,
        direction: Direction,
    ) -> Reading<'a, 'b> {
        let (reader, peer) = self.readers.split(direction);
        Reading { cx, direction, reader, peer }
    }
}

impl Reading<'_, '_> {
    pub fn exchange(&mut self) -> Option<&mut Exchange> {
        self.cx.advance(self.reader.id)
    }

    pub fn message(&mut self) -> Option<&mut Message> {
        let direction = self.direction;
        self.exchange().map(|exchange| &mut exchange.messages[direction])
    }

    pub fn event(&mut self, event: Event) {
        self.cx.event(self.reader.id, event);
    }

    pub fn sided_event(&mut self, events: Sided) {
        self.event(events[self.direction as usize]);
    }

    pub fn read(&mut self, input: &[u8]) -> Parsed {
        let mut rest = input;
        while !self.cx.signals.switch_protocol {
            let used = match self.reader.stage {
                Stage::Body { left, .. } => {
                    let piece = &rest[..rest.len().min(left.try_into().unwrap_or(usize::MAX))];
                    let wanted = self.take_body(piece);
                    if !wanted && left > piece.len() as u64 {
                        return Ok(Step::skipping(input, left - piece.len() as u64));
                    }
                    piece.len()
                }
                Stage::Suspended => 0,
                Stage::Lost if self.begins_message(rest) == Some(true) => {
                    self.reader.stage = Stage::StartLine;
                    continue;
                }
                Stage::Lost => memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1),
                Stage::StartLine if self.lacks_head(rest) => {
                    self.begin_without_head();
                    continue;
                }
                _ => match self.next_line(rest)? {
                    Some(line) => self.take_line(line, rest.len() - line.len()).map(|()| line.len())?,
                    None => 0,
                },
            };
            if used == 0 {
                break;
            }
            rest = &rest[used..];
        }
        Ok(Step::consumed(input.len() - rest.len()))
    }

    fn begins_message(&self, bytes: &[u8]) -> Option<bool> {
        match self.direction {
            Direction::ToServer => request::starts_with_method(bytes),
            Direction::ToClient => response::starts_with_version(bytes),
        }
    }

    fn next_line<'i>(&mut self, bytes: &'i [u8]) -> Result<Option<&'i [u8]>, Malformed> {
        let searched = self.reader.searched.min(bytes.len());
        let line = memchr::memchr(b'\n', &bytes[searched..]).map(|at| &bytes[..=searched + at]);
        self.reader.searched = if line.is_some() { 0 } else { bytes.len() };
        // A long line that came whole costs nothing to read; it is waiting for one that is limited.
        if line.is_none() && bytes.len() > self.cx.settings.longest_line {
            self.too_long()?;
        }
        Ok(line)
    }

    fn too_long(&mut self) -> Result<(), Malformed> {
        self.make_exchange();
        self.sided_event(events::FIELD_TOO_LONG);
        Err(Malformed)
    }

    /// Makes sure that the reader's exchange exists, and says whether it had to be made.
    pub fn make_exchange(&mut self) -> bool {
        let missing = self.reader.id >= self.cx.next_id();
        if missing {
            self.reader.id = self.cx.begin(Exchange::new(self.cx.settings.decoding));
        }
        missing
    }

    fn take_line(&mut self, line: &[u8], following: usize) -> Result<(), Malformed> {
        let empty = chomp(line).is_empty();
        match self.reader.stage {
            _ if line.len() > LARGEST_HEAD => self.too_long()?,
            Stage::StartLine if line.trim_ascii().is_empty() => {}
            Stage::StartLine if self.direction == Direction::ToServer => {
                self.take_request_line(line, following)
            }
            Stage::StartLine => self.take_status_line(line, following),
            Stage::PerhapsFields => {
                if request::starts_with_method(line) != Some(true) {
                    self.event(Event::MissingProtocol);
                    self.reader.stage = Stage::Fields;
                } else {
                    self.finish();
                }
                self.take_line(line, following)?;
            }
            Stage::Fields | Stage::Trailer => self.take_field(line, empty)?,
            Stage::ChunkSize => self.take_chunk_size(line),
            _ => {
                self.count(line.len() as u64);
                self.reader.stage = Stage::ChunkSize;
            }
        }
        Ok(())
    }

    fn take_field(&mut self, line: &[u8], empty: bool) -> Result<(), Malformed> {
        let (most, trailer) = (self.cx.settings.most_headers, self.reader.stage == Stage::Trailer);
        match self.message() {
            Some(message) if message.head.size() > LARGEST_HEAD => self.too_long()?,
            Some(message) if !empty => {
                if trailer {
                    message.forget_buffers();
                }
                if let Some(oddity) = message.head.add_line(line, most) {
                    self.sided_event(oddity);
                }
            }
            Some(message) if !trailer => {
                message.head.end_fields(line);
                message.progress = BODY;
            }
            _ => {}
        }
        match self.direction {
            _ if !empty => {}
            _ if trailer => self.finish(),
            Direction::ToServer => self.end_request_head(),
            Direction::ToClient => self.end_response_head(),
        }
        Ok(())
    }

    /// Goes on to the body, framed as its fields say, or else as `unframed`.
    pub fn begin_body(&mut self, unframed: Option<Stage>) {
        let Some(head) = self.cx.get(self.reader.id).map(|exchange| &exchange.messages[self.direction].head)
        else {
            return self.finish();
        };
        let coding = head.value(Name::TransferEncoding);
        let chunked =
            coding.is_some_and(|coding| coding.windows(7).any(|word| word.eq_ignore_ascii_case(b"chunked")));
        let length = head.value(Name::ContentLength).map(|text| leading_number(text, 10));
        let oddity = match (coding, length) {
            (Some(_), None) if chunked => None,
            (Some(_), Some(_)) if chunked => {
                Some(events::INVALID_TRANSFER_ENCODING).filter(|_| self.direction == Direction::ToClient)
            }
            (Some(_), _) if self.direction == Direction::ToServer => Some(events::INVALID_TRANSFER_ENCODING),
            (_, Some(None)) => Some(events::INVALID_LENGTH),
            _ => None,
        };
        let stage = match length.flatten() {
            _ if chunked => Some(Stage::ChunkSize),
            Some(left) => (left > 0).then_some(Stage::Body { left: left.min(UNTIL_CLOSE), chunked }),
            None => unframed,
        };
        if let Some(oddity) = oddity {
            self.sided_event(oddity);
        }
        match stage {
            Some(stage) => self.open_body(stage, length.flatten()),
            None => self.finish(),
        }
    }

    pub fn open_body(&mut self, stage: Stage, length: Option<u64>) {
        self.reader.stage = stage;
        let mut oddities = Vec::new();
        let exchange = self.cx.get(self.reader.id);
        let content = exchange
            .and_then(|exchange| Content::new(self.cx, self.direction, exchange, length, &mut oddities));
        oddities.into_iter().for_each(|event| self.event(event));
        if let Some(message) = self.message() {
            (message.progress, message.content) = (BODY, content.map(Box::new));
        }
    }

    fn take_chunk_size(&mut self, line: &[u8]) {
        self.count(line.len() as u64);
        let text = line.trim_ascii();
        if text.contains(&b';') {
            self.sided_event(events::CHUNK_EXTENSION);
        }
        match leading_number(text, 16).filter(|_| text.first().is_some_and(u8::is_ascii_hexdigit)) {
            _ if text.is_empty() => {}
            Some(0) => {
                self.reader.stage = Stage::Trailer;
                self.end_body(TRAILER);
            }
            Some(left) => self.reader.stage = Stage::Body { left: left.min(UNTIL_CLOSE), chunked: true },
            // Browsers show what comes as it is, so it must be inspected.
            None => {
                self.sided_event(events::INVALID_CHUNK);
                self.reader.stage = Stage::UNTIL_CLOSE;
                self.keep(line);
            }
        }
    }

    fn count(&mut self, length: u64) {
        if let Some(message) = self.message() {
            message.length = message.length.saturating_add(length);
        }
    }

    /// Returns whether more of this body is wanted.
    fn keep(&mut self, bytes: &[u8]) -> bool {
        let wanted = |content: &&mut Box<Content>| content.wants_more();
        let Some(content) = self.message().and_then(|message| message.content.as_mut()).filter(wanted) else {
            return false;
        };
        let (oddity, more) = (content.push(bytes), content.wants_more());
        if let Some(event) = oddity {
            self.event(event);
        }
        more
    }

    fn take_body(&mut self, bytes: &[u8]) -> bool {
        let wanted = self.keep(bytes);
        self.pass_body(bytes.len() as u64);
        wanted
    }

    /// Accounts for bytes of the body, seen or not.
    pub fn pass_body(&mut self, length: u64) {
        let Stage::Body { left, chunked } = self.reader.stage else { return };
        self.count(length);
        match left.saturating_sub(length) {
            0 if chunked => self.reader.stage = Stage::ChunkEnd,
            0 => self.finish(),
            left => self.reader.stage = Stage::Body { left, chunked },
        }
    }

    fn end_body(&mut self, progress: u8) {
        if let Some(message) = self.message() {
            message.progress = progress;
            if let Some(content) = &mut message.content {
                content.end(State::Closed);
            }
        }
    }

    /// Completes a message of which the rest will never be seen.
    fn cut_short(&mut self) {
        if let Some(content) = self.message().and_then(|message| message.content.as_mut()) {
            content.end(State::Truncated);
        }
        self.finish();
    }

    /// Completes the message, and goes on to the next.
    pub fn finish(&mut self) {
        self.end_body(COMPLETE);
        self.cx.signals.inspect_stream[self.direction] = true;
        *self.reader = Reader { id: self.reader.id + 1, ..Reader::default() };
    }

    pub fn gap(&mut self, length: u64) {
        match self.reader.stage {
            Stage::Body { left, .. } if length <= left => {
                if let Some(content) = self.message().and_then(|message| message.content.as_mut()) {
                    content.lose();
                }
                return self.pass_body(length);
            }
            Stage::StartLine | Stage::Lost | Stage::Suspended => {}
            _ => {
                self.event(Event::Gap);
                self.cut_short();
            }
        }
        (self.reader.stage, self.reader.searched) = (Stage::Lost, 0);
    }

    pub fn end(&mut self, rest: &[u8]) {
        let used = self.read(rest).map_or(rest.len(), |step| step.consumed);
        let rest = &rest[used..];
        let partial_start = self.reader.stage == Stage::StartLine && self.begins_message(rest) == Some(true);
        if !rest.is_empty() && (partial_start || matches!(self.reader.stage, Stage::Fields | Stage::Trailer))
        {
            // An error here has been noted as an event, and there is nothing left to stop.
            _ = self.take_line(rest, 0);
            if partial_start && self.direction == Direction::ToServer {
                self.event(Event::RequestLineIncomplete);
            }
        }
        match self.reader.stage {
            Stage::StartLine | Stage::Lost | Stage::Suspended => {}
            Stage::Body { left, chunked: false } if left > UNTIL_CLOSE / 2 => self.finish(),
            _ => self.cut_short(),
        }
    }
}

/// The first run of digits. Servers pass over what comes before and after it.
pub fn leading_number(text: &[u8], base: u32) -> Option<u64> {
    let mut digits = text
        .iter()
        .map(|&byte| char::from(byte).to_digit(base))
        .skip_while(Option::is_none)
        .map_while(|digit| digit)
        .peekable();
    digits.peek()?;
    digits.try_fold(0u64, |number, digit| number.checked_mul(base.into())?.checked_add(digit.into()))
}
