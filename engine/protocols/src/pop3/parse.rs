//! Commands, and the replies that answer them in turn.

use super::Event;
use super::state::{Exchange, Request, Response};
use crate::lines::Lines;
use linsang_app::{Context, Malformed, Parsed, Step, omissions};
use linsang_base::{Direction, PerDirection};
use std::collections::VecDeque;
use std::ops::RangeInclusive;

/// RFC 2449, section 4, with the line's end.
const LONGEST_COMMAND: usize = 255;
const LONGEST_STATUS: usize = 512;
/// Of a reply of many lines, such as a mail, about this many bytes are kept for the record.
const KEPT_BYTES: usize = 64 << 10;
const LINE_OVERHEAD: usize = 16;

/// What a positive reply brings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reply {
    Line,
    Lines,
    /// Many lines, unless the command had an argument.
    List,
    Tls,
}

const COMMANDS: &[(&str, RangeInclusive<usize>, Reply)] = &[
    ("APOP", 2..=2, Reply::Line),
    ("AUTH", 0..=2, Reply::List),
    ("CAPA", 0..=0, Reply::Lines),
    ("DELE", 1..=1, Reply::Line),
    ("LIST", 0..=1, Reply::List),
    ("NOOP", 0..=0, Reply::Line),
    ("PASS", 1..=usize::MAX, Reply::Line),
    ("QUIT", 0..=0, Reply::Line),
    ("RETR", 1..=1, Reply::Lines),
    ("RSET", 0..=0, Reply::Line),
    ("STAT", 0..=0, Reply::Line),
    ("STLS", 0..=0, Reply::Tls),
    ("TOP", 2..=2, Reply::Lines),
    ("UIDL", 0..=1, Reply::List),
    ("USER", 1..=1, Reply::Line),
];

#[derive(Default)]
pub struct Pop3 {
    lines: PerDirection<Lines>,
    awaited: VecDeque<(u64, Reply)>,
    /// The exchange whose reply of many lines is under way, and how much more of it may be kept.
    listing: Option<(u64, usize)>,
    /// The server has asked for credentials, so the client's next line is no command.
    challenged: bool,
}

impl Pop3 {
    pub(super) fn read(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        let mut rest = input;
        while !cx.signals.switch_protocol
            && let Some(line) = self.lines[direction].next(&mut rest)
        {
            match (direction, self.listing) {
                (Direction::ToServer, _) => self.command(cx, line.text),
                (Direction::ToClient, Some((id, room))) => self.listed(cx, id, room, line.text),
                (Direction::ToClient, None) => self.status(cx, line.text)?,
            }
        }
        Ok(Step::consumed(input.len() - rest.len()))
    }

    fn command(&mut self, cx: &mut Context<'_, Self>, text: &[u8]) {
        let mut words = text.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
        let (mut reply, mut events) = (Reply::Line, Vec::new());
        let request = if std::mem::take(&mut self.challenged) {
            Request { command: (*b"<SASL DATA>").into(), arguments: Vec::new() }
        } else {
            let command: Box<[u8]> = words.next().unwrap_or_default().to_ascii_uppercase().into();
            let arguments: Vec<_> = words.map(Box::from).collect();
            match COMMANDS.iter().find(|known| *known.0.as_bytes() == *command) {
                Some((_, counts, kind)) => {
                    reply = if *kind == Reply::List && !arguments.is_empty() { Reply::Line } else { *kind };
                    events.extend(
                        (!counts.contains(&arguments.len())).then_some(Event::IncorrectArgumentCount),
                    );
                }
                None => events.push(Event::UnknownCommand),
            }
            events.extend((text.len() + 2 > LONGEST_COMMAND).then_some(Event::RequestTooLong));
            Request { command, arguments }
        };
        let size = text.len() + request.arguments.len() * LINE_OVERHEAD;
        let id = cx.begin(Exchange { request: Some(request), response: None, size });
        if self.awaited.len() == cx.settings.most_awaited {
            self.awaited.pop_front();
            events.push(Event::TooManyTransactions);
        }
        self.awaited.push_back((id, reply));
        events.into_iter().for_each(|event| cx.event(id, event));
        cx.signals.inspect_stream[Direction::ToServer] = true;
    }

    fn status(&mut self, cx: &mut Context<'_, Self>, text: &[u8]) -> Result<(), Malformed> {
        let (succeeded, header) = match text {
            [b'+', b'O', b'K', header @ ..] => (true, header),
            [b'-', b'E', b'R', b'R', header @ ..] => (false, header),
            [b'+', challenge @ ..] => {
                self.challenged = true;
                (true, challenge)
            }
            _ => return Err(Malformed),
        };
        // The greeting answers nothing.
        let (id, reply) =
            self.awaited.pop_front().unwrap_or_else(|| (cx.begin(Exchange::default()), Reply::Line));
        let goes_on = succeeded && matches!(reply, Reply::Lines | Reply::List);
        if let Some(exchange) = cx.advance(id) {
            let header = header.trim_ascii_start().into();
            exchange.response = Some(Response { succeeded, header, lines: Vec::new(), is_whole: !goes_on });
        }
        if text.len() + 2 > LONGEST_STATUS {
            cx.event(id, Event::ResponseTooLong);
        }
        self.listing = goes_on.then_some((id, KEPT_BYTES));
        cx.start_tls(succeeded && reply == Reply::Tls);
        cx.signals.inspect_stream[Direction::ToClient] |= !goes_on;
        Ok(())
    }

    fn listed(&mut self, cx: &mut Context<'_, Self>, id: u64, room: usize, text: &[u8]) {
        let ends = text == b".";
        let weight = text.len() + LINE_OVERHEAD;
        self.listing = (!ends).then_some((id, room.saturating_sub(weight)));
        omissions::note_if(!ends && (1..=weight).contains(&room), "the length of a POP3 reply");
        cx.signals.inspect_stream[Direction::ToClient] |= ends;
        if (ends || room > 0)
            && let Some(Exchange { response: Some(response), size, .. }) = cx.advance(id)
        {
            *size += weight;
            response.is_whole = ends;
            response.lines.extend((!ends).then(|| text.strip_prefix(b".").unwrap_or(text).into()));
        }
    }
}
