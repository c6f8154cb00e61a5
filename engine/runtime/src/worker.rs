//! One worker: decodes frames, finds their flows, and ends the flows that are over.

use crate::checksums::Checksums;
use crate::inspection::Inspector;
use crate::summary::Summary;
use crate::traffic::{Arrival, FlowData, Shared, Traffic};
use crate::{Engine, usage};
use linsang_base::budget::Budget;
use linsang_base::counters::{Counter, Counters};
use linsang_base::time::Timestamp;
use linsang_capture::Frame;
use linsang_detect::{Detector, Handover, RuleSet, Tracer};
use linsang_eve::{Stats, Writer};
use linsang_flow::{Defragmenter, Ending, Flow, FlowTable, Key};
use linsang_wire::{LinkType, Packet, Tuple, protocol};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Timers are run after this many packets. In between, a flow that has timed out ends when it is next seen.
const SWEEP_INTERVAL: u64 = 4096;

pub struct Worker<'a, T> {
    traffic: Traffic<'a, T>,
    flows: FlowTable<FlowData>,
    defragmenter: Defragmenter,
    /// The earliest and the latest packet's time.
    span: Option<(Timestamp, Timestamp)>,
    previous: Timestamp,
    /// What its thread had used before it, on loading rules.
    cpu_before: u64,
    unknown_links: BTreeSet<LinkType>,
}

impl<'a, T: Tracer> Worker<'a, T> {
    /// The worker numbered `index` of `count`, which has that share of each budget.
    pub fn new(engine: &'a Engine, rules: Arc<RuleSet>, index: usize, count: usize, tracer: T) -> Self {
        let settings = &engine.settings.flows;
        let traffic = Traffic {
            shared: Shared { engine, rules: rules.clone(), stats: Stats::new(engine.registry) },
            inspector: Inspector {
                detector: Detector::new(&rules),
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
            cpu_before: usage::thread_cpu_millis(),
            previous: Timestamp::default(),
            unknown_links: BTreeSet::new(),
        }
    }

    /// `number` is the frame's place in a capture file, from 1.
    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>, number: Option<u64>) {
        let Shared { engine, stats, .. } = &mut self.traffic.shared;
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
                    self.packet(&Arrival {
                        packet: &whole,
                        tuple: whole.tuple(),
                        time,
                        number: None,
                        defragmented: true,
                        checksum_is_good: false,
                    });
                }
            }
            _ => {}
        }
        let checksum_is_good = frame.checksum_is_good;
        self.packet(&Arrival {
            packet: &packet,
            tuple: packet.tuple(),
            time,
            number,
            defragmented: false,
            checksum_is_good,
        });
        if self.traffic.shared.stats.counters[Counter::Packets].is_multiple_of(SWEEP_INTERVAL) {
            self.expire(time);
        }
    }

    pub fn expire(&mut self, now: Timestamp) {
        while let Some((flow, data, ending)) =
            self.flows.pop_expired(now, &self.traffic.shared.engine.settings.flows)
        {
            self.traffic.end_flow(flow, data, ending);
        }
    }

    /// Goes on with other rules. No flow is reset.
    pub fn adopt(&mut self, handover: &Handover) {
        let (traffic, rules) = (&mut self.traffic, &handover.rules);
        for FlowData { app, memory } in self.flows.states() {
            handover.carry(memory, app.session.as_deref_mut());
            app.needs |= app.recognised.protocol().map_or(0, |protocol| rules.needs(protocol));
        }
        (traffic.shared.rules, traffic.inspector.detector) = (rules.clone(), Detector::new(rules));
        traffic.inspector.writer.forget_rules();
    }

    fn packet(&mut self, arrival: &Arrival<'_>) {
        let (packet, time) = (arrival.packet, arrival.time);
        let traffic = &mut self.traffic;
        if !packet.events.is_empty() {
            packet.events.iter().for_each(|event| traffic.shared.stats.events[event as usize] += 1);
        }
        let settings = &traffic.shared.engine.settings.flows;
        let Some((tuple, key)) =
            arrival.tuple.as_ref().and_then(|tuple| Some((tuple, Key::of(packet, tuple, settings)?)))
        else {
            return traffic.inspector.inspect_without_flow(arrival, &mut traffic.shared);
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
                traffic.packet_in_flow(flow, data, direction, arrival);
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

    pub fn counters(&mut self) -> &mut Counters {
        &mut self.traffic.shared.stats.counters
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.traffic.shared.stats.clone();
        (stats.active_flows, stats.reassembly_memory) = (self.flows.len(), self.traffic.reassembly.used());
        (stats.counters[Counter::EventsMade], stats.counters[Counter::EventsLost]) =
            self.traffic.inspector.writer.made_and_lost();
        stats.counters[Counter::CpuMillis] = usage::thread_cpu_millis() - self.cpu_before;
        stats
    }

    /// Ends every flow and writes all that is left, or says why that could not be done.
    pub fn finish(mut self) -> (Summary, T, std::io::Result<()>) {
        while let Some((flow, data, ending)) = self.flows.pop_any() {
            self.traffic.end_flow(flow, data, ending);
        }
        let written = self.writer().flush();
        let mut summary = Summary::new(self.stats());
        summary.count_events(self.traffic.inspector.writer.counts());
        (summary.span, summary.unknown_links) = (self.span, self.unknown_links);
        summary.offloaded_checksums = self.traffic.checksums.look_offloaded();
        (summary, self.traffic.inspector.tracer, written)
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
