//! DCE/RPC (The Open Group's C706, chapter 12; MS-RPCE) over TCP and UDP. SMB uses its calls and keywords.

pub mod call;
pub mod keywords;
mod parse;
pub mod pdu;
#[cfg(test)]
pub mod tests;

use crate::tables::Pending;
use call::{Call, Contexts};
use linsang_app::{
    Context, Info, Keyword, Malformed, Parsed, Probe, Progress, Protocol, Sample, Transaction,
};
use linsang_base::config::{self, Node};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection, Transport};
use pdu::{Datagram, Pdu, Uuid};

linsang_app::events! {
    MalformedData = "malformed_data",
    TooManyTransactions = "too_many_transactions",
}

linsang_app::frames! {
    Pdu = "pdu",
    Header = "hdr",
    Data = "data",
}

#[derive(Default)]
pub struct Settings {
    most_pending: usize,
}

#[derive(Default)]
pub struct Exchange {
    call: Call,
    minor_version: u8,
    /// Over UDP, where the call's id is its number within this activity.
    activity: Option<Uuid>,
}

impl keywords::Carrier for Exchange {
    fn call(&self) -> Option<&Call> {
        Some(&self.call)
    }
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        self.call.halves[direction].done.into()
    }

    fn size(&self) -> usize {
        self.call.size()
    }

    fn inspected(&mut self, direction: Direction) {
        self.call.halves[direction].inspected();
    }
}

#[derive(Default)]
pub struct Dcerpc {
    pending: Pending<(u32, Option<Uuid>)>,
    unasked: Pending<()>,
    contexts: Contexts,
    /// Bytes were lost, and the next header has yet to be found.
    adrift: PerDirection<bool>,
}

impl Protocol for Dcerpc {
    type Transaction = Exchange;
    type Settings = Settings;
    type LogOptions = ();

    const INFO: &'static Info = &Info {
        transports: &[Transport::Tcp, Transport::Udp],
        progress: PerDirection::new(&["", ""], &["", ""]),
        events: Event::NAMES,
        frames: Frame::NAMES,
        logs: true,
        ..Info::recognised("dcerpc")
    };
    const KEYWORDS: &'static [Keyword<Exchange>] =
        &[keywords::iface(), keywords::opnum(), keywords::stub_data()];

    fn settings(section: &Node) -> config::Result<Settings> {
        Ok(Settings { most_pending: section.at("max-tx").number(1024)? })
    }

    fn probe(sample: &Sample<'_>) -> Probe {
        match (sample.transport, sample.bytes) {
            (Transport::Tcp, bytes) if Pdu::is_plausible(bytes) => Probe::Yes(pdu::direction_of(bytes[2])),
            (Transport::Tcp, [] | [5] | [5, 0..=1, ..]) if sample.bytes.len() < 8 => Probe::More,
            (Transport::Tcp, _) => Probe::No,
            (Transport::Udp, bytes) => {
                Datagram::read(bytes).map_or(Probe::No, |it| Probe::Yes(pdu::direction_of(it.kind)))
            }
        }
    }

    fn parse(&mut self, cx: &mut Context<'_, Self>, direction: Direction, input: &[u8]) -> Parsed {
        match cx.transport {
            Transport::Tcp => self.stream(cx, direction, input),
            Transport::Udp => self.datagram(cx, input),
        }
    }

    fn gap(&mut self, cx: &mut Context<'_, Self>, direction: Direction, _: u64) -> Result<(), Malformed> {
        self.lose(cx, direction);
        Ok(())
    }

    fn log_for_alert(Exchange { call, minor_version, activity }: &Exchange, _: u64, json: &mut Json) {
        let [request, response] = &call.halves.0;
        request.log_kind("request", "REQUEST_LOST", json.object("dcerpc"));
        if let Some(opnum) = call.opnum {
            request.log_stub(json.object("req").field("opnum", opnum));
        }
        if activity.is_none() {
            call.log_interfaces(json, |answer, json| _ = json.field("ack_result", answer.unwrap_or(0)));
        }
        response.log_kind("response", "UNREPLIED", json);
        call.log_result(json);
        match *activity {
            Some(activity) => {
                json.field("activityuuid", activity).field("seqnum", call.id).field("rpc_version", "4.0")
            }
            None => json
                .field("call_id", call.id)
                .field("rpc_version", ["5.0", "5.1"][usize::from(*minor_version != 0)]),
        }
        .end_object();
    }
}
