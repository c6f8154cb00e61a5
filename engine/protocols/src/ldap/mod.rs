//! LDAP (RFC 4511) over TCP, and over UDP as Active Directory uses it. A transaction is a request with all its
//! responses.

mod keywords;
mod log;
mod names;
mod parse;
mod pdu;
#[cfg(test)]
mod tests;
mod texts;

use crate::cursor::Span;
use crate::tables::Pending;
use linsang_app::{
    Context, Info, Keyword, Malformed, Parsed, Probe, Progress, Protocol, Sample, Transaction,
};
use linsang_base::config::{self, Node};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection, Transport};
use pdu::Pdu;

linsang_app::events! {
    InvalidData = "invalid_data",
    RequestNotFound = "request_not_found",
    TooManyResponses = "too_many_responses",
    TooManyTransactions = "too_many_transactions",
    TooManyAttributes = "too_many_attributes",
}

linsang_app::frames! {
    Pdu = "pdu",
}

/// The tag of a bind's credentials when they are not a password.
const SASL: u8 = 0xa3;

#[derive(Default)]
pub struct Settings {
    most_pending: usize,
    most_responses: usize,
}

#[derive(Default)]
pub struct Exchange {
    request: Option<Pdu>,
    /// In the request's contents.
    attribute_types: Vec<Span>,
    responses: Vec<Pdu>,
    /// Of the responses that it keeps.
    size: usize,
    texts: texts::Texts,
    complete: bool,
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        (self.complete || direction == Direction::ToServer).into()
    }

    fn size(&self) -> usize {
        self.size
            + self.request.as_ref().map_or(0, Pdu::size)
            + size_of_val(&self.attribute_types[..])
            + self.texts.size()
    }

    fn inspected(&mut self, direction: Direction) {
        if direction == Direction::ToClient {
            self.texts.inspected();
        }
    }
}

#[derive(Default)]
pub struct Ldap {
    pending: Pending<u32>,
    /// A bind has used SASL, which may wrap all that follows.
    uses_sasl: bool,
    /// Any more bytes are TLS.
    starts_tls: bool,
    /// Bytes were lost, and the next message has yet to be found.
    adrift: PerDirection<bool>,
}

impl Protocol for Ldap {
    type Transaction = Exchange;
    type Settings = Settings;
    type LogOptions = ();

    const INFO: &'static Info = &Info {
        transports: &[Transport::Tcp, Transport::Udp],
        ports: &[389, 3268],
        progress: PerDirection::new(&["", ""], &["", ""]),
        events: Event::NAMES,
        frames: Frame::NAMES,
        logs: true,
        ..Info::recognised("ldap")
    };
    const KEYWORDS: &'static [Keyword<Exchange>] = keywords::KEYWORDS;

    fn settings(section: &Node) -> config::Result<Settings> {
        Ok(Settings {
            most_pending: section.at("max-tx").number(256)?,
            most_responses: section.at("max-responses").number(1024)?,
        })
    }

    fn probe(sample: &Sample<'_>) -> Probe {
        match sample.on_port.then(|| parse::direction_of(sample.bytes)) {
            Some(Some(direction)) => Probe::Yes(direction),
            Some(None) if sample.transport == Transport::Tcp && parse::may_open(sample.bytes) => Probe::More,
            _ => Probe::No,
        }
    }

    fn parse(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        self.messages(cx, direction, input)
    }

    fn gap(&mut self, _: &mut Context<'_, Self>, direction: Direction, _: u64) -> Result<(), Malformed> {
        self.adrift[direction] = true;
        Ok(())
    }

    fn records(exchange: &Exchange, (): &()) -> usize {
        (exchange.request.is_some() || !exchange.responses.is_empty()).into()
    }

    fn log_for_alert(exchange: &Exchange, _: u64, json: &mut Json) {
        log::write(exchange, json);
    }
}
