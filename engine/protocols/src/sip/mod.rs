//! SIP (RFC 3261) over UDP and TCP, with the session descriptions in its bodies (RFC 8866).

mod keywords;
mod log;
mod parse;
mod sdp;
#[cfg(test)]
mod tests;

use crate::message::{self, Message, admit};
use crate::opening;
use linsang_app::{Context, Info, Keyword, Malformed, Parsed, Probe, Protocol, Sample, Step};
use linsang_base::json::Json;
use linsang_base::{Direction, Transport};
use parse::{Head, Sent};

linsang_app::events! {
    IncompleteData = "incomplete_data",
    InvalidData = "invalid_data",
}

const LONGEST_METHOD: usize = 16;
/// Over TCP, a longer head ends parsing, and a longer body is passed over.
const LONGEST: usize = 64 << 10;

#[derive(Default)]
pub struct Sip;

impl Protocol for Sip {
    type Transaction = Message<Sent>;
    type Settings = ();
    type LogOptions = ();

    const INFO: &'static Info = &Info {
        transports: &[Transport::Tcp, Transport::Udp],
        ..message::info("sip", &[5060], Event::NAMES)
    };
    const KEYWORDS: &'static [Keyword<Message<Sent>>] = keywords::KEYWORDS;

    /// Either end may send requests. They are told from HTTP's and RTSP's by their URI.
    fn probe(sample: &Sample<'_>) -> Probe {
        let bytes = if sample.on_port { sample.bytes.trim_ascii_start() } else { sample.bytes };
        let method = bytes.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        match &bytes[method..] {
            _ if method > LONGEST_METHOD || sample.bytes.len() - bytes.len() > LONGEST_METHOD => Probe::No,
            [b' ', uri @ ..] if method > 0 => {
                opening::words(uri, &[b"sip:", b"sips:", b"tel:", b"urn:"], sample.direction)
            }
            [] if sample.on_port => Probe::More,
            _ => opening::words(bytes, &[b"SIP/2.0 "], sample.direction),
        }
    }

    fn parse(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        let (is_datagram, mut rest) = (cx.transport == Transport::Udp, input);
        // Section 7.5; clients also keep a path open with them.
        while let bytes @ [_, ..] = rest.trim_ascii_start() {
            let consumed = input.len() - bytes.len();
            let end = parse::end_of_head(&bytes[..bytes.len().min(LONGEST)]);
            if end.is_none() && !is_datagram && bytes.len() < LONGEST {
                return Ok(Step::consumed(consumed));
            }
            let (head, after) = bytes.split_at(end.unwrap_or(bytes.len()));
            let Some(head) = Head::read(head).filter(|_| end.is_some() || is_datagram) else {
                admit(cx, direction, Sent::default(), Some(Event::InvalidData.into()));
                return Err(Malformed);
            };
            // All of a datagram is read, as a lenient receiver might, whatever length it claims.
            let length = head.body_length().unwrap_or(0).max(if is_datagram { after.len() } else { 0 });
            let is_cut = length > after.len();
            if is_cut && !is_datagram && length <= LONGEST {
                return Ok(Step::waiting(consumed, bytes.len() - after.len() + length));
            }
            let body = if length > LONGEST && !is_datagram { &[] } else { &after[..length.min(after.len())] };
            let event = (is_datagram && (is_cut || end.is_none())).then_some(Event::IncompleteData.into());
            admit(cx, direction, Sent::new(head, body), event);
            cx.signals.inspect_stream[direction] = true;
            if is_cut || is_datagram {
                return Ok(Step::skipping(input, length.saturating_sub(after.len()) as u64));
            }
            rest = &after[length..];
        }
        Ok(Step::consumed(input.len()))
    }

    fn records(sent: &Message<Sent>, (): &()) -> usize {
        sent.head.is_some().into()
    }

    fn log_direction(sent: &Message<Sent>, (): &()) -> Direction {
        sent.direction
    }

    fn log(sent: &Message<Sent>, _: u64, _: usize, (): &(), json: &mut Json) {
        log::write(sent, json);
    }

    fn log_for_alert(sent: &Message<Sent>, _: u64, json: &mut Json) {
        log::write(sent, json);
    }
}
