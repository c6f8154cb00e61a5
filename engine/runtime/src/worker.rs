//! One worker: decodes frames, finds their flows, and ends the flows that are over.

use crate::Engine;
use crate::checksums::Checksums;
use crate::inspection::Inspector;
use crate::summary::Summary;
use crate::traffic::{Arrival, FlowData, Shared, Traffic};
use linsang_base::budget::Budget;
use linsang_base::counters::Counter;
use linsang_base::time::Timestamp;
use linsang_capture::Frame;
use linsang_detect::{Detector, Tracer};
use linsang_eve::{Stats, Writer};
use linsang_flow::{Defragmenter, Ending, Flow, FlowTable, Key};
use linsang_wire::{LinkType, Packet, Tuple, protocol};
use std::collections::BTreeSet;
use std::io;

/// Timers are run after this many packets. In between, a flow that has timed out ends when it is next seen.
const SWEEP_INTERVAL: u64 = 4096;

pub struct Worker<'a, T> {
    traffic: Traffic<'a, T>,
    flows: FlowTable<FlowData>,
    defragmenter: Defragmenter,
    /// The earliest and the latest packet's time.
    span: Option<(Timestamp, Timestamp)>,
    previous: Timestamp,
    unknown_links: BTreeSet<LinkType>,
}

impl<'a, T: Tracer> Worker<'a, T> {
    /// The worker numbered `index` of `count`, which has that share of each budget.
    pub fn new(engine: &'a Engine, index: usize, count: usize, tracer: T) -> Self {
        let settings = &engine.settings.flows;
        let traffic = Traffic {
            shared: Shared { engine, stats: Stats::new(engine.registry) },
            inspector: Inspector {
                detector: Detector::new(&engine.rules),
                tracer,
                writer: Writer::new(&engine.outputs, index),
            },
            checksums: Checksums::new(engine.settings.checksums),
            reassembly: Budget::new(settings.reassembly_memory / count),
        };
        let (flows, defragmenter) =
            (FlowTable::new(settings.flow_memory / count), Defragmenter::new(settings.defrag_memory / count));
        Self {
            traffic,
            flows,
            defragmenter,
            span: None,
            previous: Timestamp::default(),
            unknown_links: BTreeSet::new(),
        }
    }

    /// `number` is the frame's place in the capture, from 1.
    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>, number: u64) {
        let Shared { engine, stats } = &mut self.traffic.shared;
        let (time, link, snapped) =
            (frame.time, LinkType(frame.link), frame.length as usize > frame.bytes.len());
        let counters = &mut stats.counters;
        counters.bump(Counter::Packets);
        counters[Counter::Bytes] += frame.bytes.len() as u64;
        counters[Counter::TruncatedPackets] += u64::from(snapped);
        counters[Counter::TimeStepsBack] +=
            u64::from(time.plus_seconds(1) < std::mem::replace(&mut self.previous, time));
        stats.largest_packet = stats.largest_packet.max(frame.bytes.len());
        self.span = Some(self.span.map_or((time, time), |span| (span.0.min(time), span.1.max(time))));

        let mut packet = Packet::decode(frame.bytes, link, snapped, counters);
        match packet.ip {
            None if !link.is_decoded() => drop(self.unknown_links.insert(link)),
            Some(ip) if ip.fragment.is_some() => {
                if let Some((link, whole)) =
                    self.defragmenter.add(&mut packet, time, &engine.settings.flows, counters)
                {
                    let whole = Packet::decode(&whole, link, false, counters);
                    self.packet(&whole, time, None);
                }
            }
            _ => {}
        }
        self.packet(&packet, time, Some(number));
        if self.traffic.shared.stats.counters[Counter::Packets].is_multiple_of(SWEEP_INTERVAL) {
            while let Some((flow, data, ending)) =
                self.flows.pop_expired(time, &self.traffic.shared.engine.settings.flows)
            {
                self.traffic.end_flow(flow, data, ending);
            }
        }
    }

    fn packet(&mut self, packet: &Packet<'_>, time: Timestamp, number: Option<u64>) {
        let traffic = &mut self.traffic;
        if !packet.events.is_empty() {
            packet.events.iter().for_each(|event| traffic.shared.stats.events[event as usize] += 1);
        }
        let (arrival, settings) =
            (Arrival { packet, tuple: packet.tuple(), time, number }, &traffic.shared.engine.settings.flows);
        let Some((tuple, key)) =
            arrival.tuple.as_ref().and_then(|tuple| Some((tuple, Key::of(packet, tuple, settings)?)))
        else {
            return traffic.inspector.inspect_without_flow(&arrival, &mut traffic.shared);
        };
        loop {
            let outcome = self.flows.visit(&key, settings, |flow, data| {
                let direction = flow.direction_of(tuple);
                if time.seconds() > flow.deadline(settings) {
                    return Some(Ending::Timeout);
                } else if flow
                    .tcp
                    .as_ref()
                    .zip(packet.tcp())
                    .is_some_and(|(connection, tcp)| connection.is_replaced_by(direction, tcp))
                {
                    return Some(Ending::Reused);
                }
                traffic.packet_in_flow(flow, data, direction, &arrival);
                None
            });
            let ended = match outcome {
                Some(None) => return,
                Some(Some(ending)) => self.flows.remove(&key).map(|(flow, data)| (flow, data, ending)),
                None => {
                    count_flow(tuple, &mut traffic.shared.stats);
                    self.flows
                        .insert(key, Flow::new(*tuple, packet.vlans, time))
                        .map(|(flow, data)| (flow, data, Ending::Forced))
                }
            };
            if let Some((flow, data, ending)) = ended {
                let counters = &mut traffic.shared.stats.counters;
                counters[Counter::TcpReuse] += u64::from(ending == Ending::Reused);
                counters[Counter::FlowEvictions] += u64::from(ending == Ending::Forced);
                traffic.end_flow(flow, data, ending);
            }
        }
    }

    pub fn writer(&mut self) -> &mut Writer<'a> {
        &mut self.traffic.inspector.writer
    }

    pub fn stats(&self) -> Stats {
        Stats {
            active_flows: self.flows.len(),
            reassembly_memory: self.traffic.reassembly.used(),
            ..self.traffic.shared.stats.clone()
        }
    }

    /// Ends every flow, and writes all that is left.
    pub fn finish(mut self) -> io::Result<(Summary, T)> {
        while let Some((flow, data, ending)) = self.flows.pop_any() {
            self.traffic.end_flow(flow, data, ending);
        }
        self.writer().flush()?;
        let mut summary = Summary::new(self.stats());
        summary.count_events(self.traffic.inspector.writer.counts());
        (summary.span, summary.unknown_links) = (self.span, self.unknown_links);
        summary.offloaded_checksums = self.traffic.checksums.look_offloaded();
        Ok((summary, self.traffic.inspector.tracer))
    }
}

fn count_flow(tuple: &Tuple, stats: &mut Stats) {
    stats.counters.bump(Counter::Flows);
    stats.counters.bump(match tuple.protocol {
        protocol::TCP => Counter::TcpFlows,
        protocol::UDP => Counter::UdpFlows,
        protocol::ICMP => Counter::Icmpv4Flows,
        _ => Counter::Icmpv6Flows,
    });
}
