//! Finding messages, and pairing responses with their requests.

use super::keywords::{NEEDS_ATTRIBUTES, NEEDS_TEXTS};
use super::names::{self, ABANDON, BIND, EXTENDED, UNBIND};
use super::pdu::{self, Pdu};
use super::texts::MOST_TEXTS;
use super::{Event, Exchange, Frame, Ldap, SASL};
use crate::ber::{self, SEQUENCE};
use crate::cursor::Cursor;
use linsang_app::{Context, Malformed, Parsed, Step};
use linsang_base::{Direction, Transport};

type Cx<'a, 'b> = &'a mut Context<'b, Ldap>;

const START_TLS: &[u8] = b"1.3.6.1.4.1.1466.20037";
/// A tag and the longest length.
const HEADER: usize = 6;
/// Two of those, the longest id and an operation's tag.
const OPENING: usize = 2 * HEADER + 5;
/// Of one message, and of the responses that one transaction keeps.
const LONGEST: usize = 8 << 20;

/// Which way a message travels, if the bytes open one.
pub fn direction_of(bytes: &[u8]) -> Option<Direction> {
    let mut cursor = Cursor::new(bytes);
    ber::header(&mut cursor).filter(|header| header.0 == SEQUENCE)?;
    let (_, operation) = pdu::opening(&mut cursor)?;
    Some(if names::is_request(operation) { Direction::ToServer } else { Direction::ToClient })
}

/// Whether more bytes could make these the opening of a message.
pub fn may_open(bytes: &[u8]) -> bool {
    bytes.len() < OPENING && bytes.first().is_none_or(|&tag| tag == SEQUENCE)
}

fn invalid(cx: Cx<'_, '_>) {
    let id = cx.begin(Exchange { complete: true, ..Exchange::default() });
    cx.event(id, Event::InvalidData);
}

fn give_up(cx: Cx<'_, '_>, id: u64) {
    cx.advance_in(id, Direction::ToClient).into_iter().for_each(|exchange| exchange.complete = true);
}

impl Ldap {
    pub(super) fn messages(&mut self, cx: Cx<'_, '_>, direction: Direction, input: &[u8]) -> Parsed {
        let (mut at, on_stream) = (0, cx.transport == Transport::Tcp);
        while at < input.len() {
            if self.starts_tls {
                cx.start_tls(true);
                break;
            }
            let rest = &input[at..];
            if self.adrift[direction] && direction_of(rest) != Some(direction) {
                if may_open(rest) {
                    break;
                }
                at += 1;
                continue;
            }
            self.adrift[direction] = false;
            let mut cursor = Cursor::new(rest);
            // RFC 4422 section 3.7: what SASL protects follows a length of four bytes.
            let wrapped = self.uses_sasl && rest[0] == 0;
            let length =
                match if wrapped { cursor.length(4) } else { ber::header(&mut cursor).map(|it| it.1) } {
                    Some(length) if wrapped || rest[0] == SEQUENCE => {
                        rest.len() - cursor.rest().len() + length
                    }
                    None if on_stream && rest.len() < HEADER => break,
                    _ => {
                        invalid(cx);
                        return Err(Malformed);
                    }
                };
            let readable = !wrapped && length <= LONGEST;
            if readable && on_stream && length > rest.len() {
                return Ok(Step::waiting(at, length));
            }
            match rest.get(..length).filter(|_| readable).and_then(Pdu::read) {
                Some(pdu) if names::is_request(pdu.operation) => {
                    cx.frame(Frame::Pdu, at, length as u64, None);
                    self.request(cx, pdu);
                }
                Some(pdu) => {
                    // Suricata's frames count this protocol's transactions from 1.
                    let id = self.response(cx, pdu);
                    cx.frame(Frame::Pdu, at, length as u64, Some(id + 1));
                }
                None if wrapped => {}
                None => invalid(cx),
            }
            if length > rest.len() {
                return Ok(Step::skipping(input, if on_stream { (length - rest.len()) as u64 } else { 0 }));
            }
            cx.signals.inspect_stream[direction] |= readable;
            at += length;
        }
        Ok(Step::consumed(at))
    }

    fn begin(&mut self, cx: Cx<'_, '_>, key: u32, exchange: Exchange) -> u64 {
        let waits = !exchange.complete;
        let id = cx.begin(exchange);
        if waits && let Some(oldest) = self.pending.add(key, id, cx.settings.most_pending) {
            give_up(cx, oldest);
            cx.event(id, Event::TooManyTransactions);
        }
        id
    }

    fn request(&mut self, cx: Cx<'_, '_>, pdu: Pdu) {
        self.uses_sasl |= pdu.operation == BIND && pdu.tagged(SASL).is_some();
        let mut exchange =
            Exchange { complete: matches!(pdu.operation, UNBIND | ABANDON), ..Exchange::default() };
        let has_more = cx.needs(NEEDS_ATTRIBUTES) && {
            let mut types = pdu.attribute_types();
            exchange.attribute_types = types.by_ref().take(MOST_TEXTS).map(|name| name.span()).collect();
            types.next().is_some()
        };
        let id = self.begin(cx, pdu.id, Exchange { request: Some(pdu), ..exchange });
        if has_more {
            cx.event(id, Event::TooManyAttributes);
        }
    }

    fn response(&mut self, cx: Cx<'_, '_>, pdu: Pdu) -> u64 {
        let known = self.pending.under(pdu.id).find(|&id| cx.get(id).is_some());
        let id = known.unwrap_or_else(|| {
            let id = self.begin(cx, pdu.id, Exchange { complete: true, ..Exchange::default() });
            // Section 4.4: a notice that nobody asked for has the id 0.
            if pdu.id != 0 {
                cx.event(id, Event::RequestNotFound);
            }
            id
        });
        let (most, keeps_texts, result) = (cx.settings.most_responses, cx.needs(NEEDS_TEXTS), pdu.result());
        let Some(exchange) = cx.advance_in(id, Direction::ToClient) else { return id };
        let extension = exchange.request.as_ref().filter(|request| request.operation == EXTENDED);
        let starts_tls = result == Some(0) && extension.and_then(|it| it.text(0)) == Some(START_TLS);
        let is_last = names::is_result(pdu.operation);
        exchange.complete |= is_last;
        // The result is kept however many entries came before it.
        if is_last || (exchange.responses.len() < most && exchange.size + pdu.size() <= LONGEST) {
            exchange.size += pdu.size();
            let has_more = keeps_texts && !exchange.texts.add(&pdu);
            exchange.responses.push(pdu);
            if has_more {
                cx.event(id, Event::TooManyAttributes);
            }
        } else {
            cx.event(id, Event::TooManyResponses);
        }
        if is_last {
            self.pending.remove(id);
        }
        self.starts_tls |= starts_tls && cx.transport == Transport::Tcp;
        id
    }
}
