//! MQTT 3.1, 3.1.1 and 5 (OASIS). A transaction is a packet and those that acknowledge it.

mod keywords;
mod log;
mod packet;
mod parse;
mod properties;
#[cfg(test)]
mod tests;

use linsang_app::{Context, Info, Keyword, Parsed, Probe, Progress, Protocol, Sample, Transaction};
use linsang_base::config::{self, Node};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection};
use packet::{Body, Header, Packet};
pub use parse::Mqtt;

linsang_app::events! {
    MissingConnect = "missing_connect",
    MissingPublish = "missing_publish",
    MissingSubscribe = "missing_subscribe",
    MissingUnsubscribe = "missing_unsubscribe",
    DoubleConnect = "double_connect",
    UnintroducedMessage = "unintroduced_message",
    InvalidQosLevel = "invalid_qos_level",
    MissingMessageId = "missing_msg_id",
    UnassignedMessageType = "unassigned_msg_type",
    TooManyTransactions = "too_many_transactions",
    TooManyMessages = "too_many_messages",
    MalformedTraffic = "malformed_traffic",
}

linsang_app::frames! {
    Pdu = "pdu",
    Header = "header",
    Data = "data",
}

#[derive(Default)]
pub struct Settings {
    /// A packet whose body is longer is passed over.
    longest: usize,
    most_awaited: usize,
    /// In one transaction.
    most_packets: usize,
    /// How many of a packet's topic filters rules see.
    subscribe_topics: usize,
    unsubscribe_topics: usize,
}

pub struct Exchange {
    /// Of its first packet. Rules of this direction see the acknowledgements too.
    direction: Direction,
    /// The flow's protocol level.
    version: u8,
    packets: Vec<Packet>,
    /// Of the packets that it keeps.
    size: usize,
    /// The bytes of all but the first, kept or not.
    acknowledged: usize,
    /// How many topic filters rules see.
    topics: usize,
    is_complete: bool,
}

impl Transaction for Exchange {
    fn progress(&self, _: Direction) -> Progress {
        self.is_complete.into()
    }

    fn size(&self) -> usize {
        self.size
    }

    fn only_direction(&self) -> Option<Direction> {
        Some(self.direction)
    }
}

impl Protocol for Mqtt {
    type Transaction = Exchange;
    type Settings = Settings;
    type LogOptions = log::Options;

    const INFO: &'static Info = &Info {
        ports: &[1883],
        progress: PerDirection::new(&["", ""], &["", ""]),
        events: Event::NAMES,
        frames: Frame::NAMES,
        logs: true,
        ..Info::recognised("mqtt")
    };
    const KEYWORDS: &'static [Keyword<Exchange>] = keywords::KEYWORDS;

    fn settings(section: &Node) -> config::Result<Settings> {
        let or_all = |limit: usize| if limit == 0 { usize::MAX } else { limit };
        Ok(Settings {
            longest: or_all(section.at("max-msg-length").size(1 << 20)?),
            most_awaited: section.at("max-tx").number(1024)?,
            most_packets: section.at("max-messages").number(1024)?,
            subscribe_topics: or_all(section.at("subscribe-topic-match-limit").number(100)?),
            unsubscribe_topics: or_all(section.at("unsubscribe-topic-match-limit").number(100)?),
        })
    }

    fn probe(sample: &Sample<'_>) -> Probe {
        match Header::read(sample.bytes) {
            Ok(None) if sample.on_port => Probe::More,
            Ok(Some(header)) if sample.on_port && header.kind() != packet::UNASSIGNED && header.qos() < 3 => {
                Probe::Yes(sample.direction)
            }
            _ => Probe::No,
        }
    }

    fn parse(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        self.read(cx, direction, input)
    }

    fn log_options(entry: &Node) -> config::Result<log::Options> {
        log::Options::read(entry)
    }

    /// Suricata writes a packet that was passed over as the server's, whoever sent it.
    fn log_direction(exchange: &Exchange, _: &log::Options) -> Direction {
        match exchange.packets.first() {
            Some(Packet { body: Body::PassedOver, .. }) => Direction::ToClient,
            _ => exchange.direction,
        }
    }

    fn log(exchange: &Exchange, _: u64, _: usize, options: &log::Options, json: &mut Json) {
        log::write(exchange, options, json);
    }

    fn log_for_alert(exchange: &Exchange, _: u64, json: &mut Json) {
        log::write(exchange, &log::Options::default(), json);
    }
}
