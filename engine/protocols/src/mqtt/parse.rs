//! Framing packets, and joining each acknowledgement to what it acknowledges.

use super::packet::*;
use super::{Event, Exchange, Frame};
use crate::message::Awaited;
use linsang_app::{Context, Malformed, Parsed, Step};
use linsang_base::Direction;

/// The kind of packet that began an exchange, its direction, and its identifier, which each end picks for itself.
type Key = (u8, Direction, u16);

/// Of the acknowledgements that an exchange keeps before its last. Those can be repeated without end.
const LONGEST_ACKNOWLEDGEMENTS: usize = 64 << 10;

#[derive(Default)]
pub struct Mqtt {
    version: u8,
    is_connected: bool,
    awaited: Awaited<Key>,
}

impl Mqtt {
    pub(super) fn read(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        let mut at = 0;
        loop {
            let header = match Header::read(&input[at..]) {
                Ok(Some(header)) => header,
                Ok(None) => return Ok(Step::consumed(at)),
                Err(Malformed) => return self.give_up(cx, direction),
            };
            let (start, end) = (at + header.length, at + header.total());
            let packet = match input.get(start..end) {
                _ if header.remaining > cx.settings.longest => Some(Packet::passed_over(header)),
                Some(body) => Packet::read(header, body, self.version),
                None => return Ok(Step::waiting(at, header.total())),
            };
            cx.frame(Frame::Pdu, at, header.total() as u64, None);
            let Some(packet) = packet else { return self.give_up(cx, direction) };
            cx.frame(Frame::Header, at, header.length as u64, None);
            cx.frame(Frame::Data, start, header.remaining as u64, None);
            self.take(cx, direction, packet);
            cx.signals.inspect_stream[direction] = true;
            if end > input.len() {
                return Ok(Step::skipping(input, (end - input.len()) as u64));
            }
            at = end;
        }
    }

    fn give_up(&self, cx: &mut Context<'_, Self>, direction: Direction) -> Parsed {
        let id = self.begin(cx, direction, None, true);
        cx.event(id, Event::MalformedTraffic);
        Err(Malformed)
    }

    fn begin(
        &self,
        cx: &mut Context<'_, Self>,
        direction: Direction,
        packet: Option<Packet>,
        alone: bool,
    ) -> u64 {
        let topics = match &packet {
            Some(packet) if packet.header.kind() == SUBSCRIBE => cx.settings.subscribe_topics,
            _ => cx.settings.unsubscribe_topics,
        };
        let (size, packets) = (packet.as_ref().map_or(0, Packet::size), packet.into_iter().collect());
        cx.begin(Exchange {
            direction,
            version: self.version,
            packets,
            size,
            acknowledged: 0,
            topics,
            is_complete: alone,
        })
    }

    fn take(&mut self, cx: &mut Context<'_, Self>, direction: Direction, packet: Packet) {
        if matches!(packet.body, Body::PassedOver) {
            self.begin(cx, direction, Some(packet), true);
            return;
        }
        let (kind, back) = (packet.header.kind(), direction.opposite());
        let (first, from, missing) = match kind {
            CONNACK => (CONNECT, back, Event::MissingConnect),
            PUBACK | PUBREC | PUBCOMP => (PUBLISH, back, Event::MissingPublish),
            PUBREL => (PUBLISH, direction, Event::MissingPublish),
            SUBACK => (SUBSCRIBE, back, Event::MissingSubscribe),
            UNSUBACK => (UNSUBSCRIBE, back, Event::MissingUnsubscribe),
            _ => return self.open(cx, direction, packet),
        };
        // A receiver that refuses a message in its PUBREC gets no PUBREL (section 4.3.3).
        let is_refusal = packet.reasons.first().is_some_and(|&reason| reason >= 0x80);
        let ends = kind != PUBREL && (kind != PUBREC || is_refusal);
        let key = (first, from, packet.id.unwrap_or(0));
        let found = if ends { self.awaited.take(&key) } else { self.awaited.find(&key) };
        self.is_connected |= kind == CONNACK && found.is_some();
        let most = cx.settings.most_packets;
        match found.and_then(|id| Some((id, cx.advance_in(id, from)?))) {
            Some((id, exchange)) => {
                exchange.is_complete = ends;
                exchange.acknowledged += packet.header.remaining;
                if exchange.packets.len() < most
                    && (ends || exchange.acknowledged <= LONGEST_ACKNOWLEDGEMENTS)
                {
                    exchange.size += packet.size();
                    exchange.packets.push(packet);
                } else {
                    cx.event(id, Event::TooManyMessages);
                }
            }
            None => {
                let id = self.begin(cx, direction, Some(packet), true);
                if found.is_none() {
                    cx.event(id, missing);
                }
            }
        }
    }

    fn open(&mut self, cx: &mut Context<'_, Self>, direction: Direction, packet: Packet) {
        let (kind, qos, identifier) = (packet.header.kind(), packet.header.qos(), packet.id);
        self.version = packet.connect().map_or(self.version, |connect| connect.version);
        let has_qos = matches!(kind, PUBLISH | SUBSCRIBE | UNSUBSCRIBE);
        let is_answered = kind == CONNECT || (has_qos && qos > 0);
        let id = self.begin(cx, direction, Some(packet), !is_answered);
        let given_up = match is_answered {
            true => {
                self.awaited.add((kind, direction, identifier.unwrap_or(0)), id, cx.settings.most_awaited)
            }
            false => None,
        };
        if let Some(exchange) = given_up.and_then(|oldest| cx.advance(oldest)) {
            exchange.is_complete = true;
        }
        let events = [
            (kind == UNASSIGNED, Event::UnassignedMessageType),
            (kind == CONNECT && self.is_connected, Event::DoubleConnect),
            // AUTH may come between CONNECT and CONNACK (section 4.12).
            (!self.is_connected && !matches!(kind, UNASSIGNED | CONNECT | AUTH), Event::UnintroducedMessage),
            (has_qos && qos == 3, Event::InvalidQosLevel),
            (identifier == Some(0), Event::MissingMessageId),
            (given_up.is_some(), Event::TooManyTransactions),
        ];
        events.into_iter().filter(|event| event.0).for_each(|event| cx.event(id, event.1));
    }
}
