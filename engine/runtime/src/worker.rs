//! One worker: decodes frames, finds their flows, and ends the flows that are over.

use crate::checksums::Checksums;
use crate::diversion::Diverter;
use crate::inspection::Inspector;
use crate::listing::Listing;
use crate::lookahead::Lookahead;
use crate::summary::Summary;
use crate::traffic::{Arrival, DEFRAGMENTED, FlowData, Shared, Traffic};
use crate::{Engine, usage};
use linsang_app::omissions;
use linsang_base::allocator::Recycling;
use linsang_base::budget::Budget;
use linsang_base::counters::{Counter, Counters};
use linsang_base::time::Timestamp;
use linsang_capture::{Bypass, Frame};
use linsang_detect::{Detector, Handover, RuleSet, Tracer};
use linsang_eve::{Carrier, Stats, Writer};
use linsang_flow::{
    Connection, Defragmenter, DropReason, Ending, Exception, Fate, Flow, FlowTable, Key, Verdict,
};
use linsang_packets::{PcapLogger, Recorder, Standing};
use linsang_wire::{Event, Inner, LinkType, Packet, Tuple, protocol};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Timers are run after this many packets. In between, a flow that has timed out ends when it is next seen.
const SWEEP_INTERVAL: u64 = 4096;

pub struct Worker<'a, T> {
    traffic: Traffic<'a, T>,
    flows: FlowTable<FlowData>,
    lookahead: Lookahead,
    defragmenter: Defragmenter,
    recorder: Option<Recorder<'a>>,
    /// The earliest and the latest packet's time.
    span: Option<(Timestamp, Timestamp)>,
    /// The time of the capture's first packet, whichever worker had it.
    pub first: Option<Timestamp>,
    previous: Timestamp,
    pcap_log: Option<PcapLogger<'a>>,
    /// What its thread had used before it, on loading rules.
    cpu_before: u64,
    unknown_links: BTreeSet<LinkType>,
    _recycling: Recycling,
}

impl<'a, T: Tracer> Worker<'a, T> {
    /// The worker numbered `index` of `count`, which has that share of each budget.
    pub fn new(engine: &'a Engine, rules: Arc<RuleSet>, index: usize, count: usize, tracer: T) -> Self {
        let settings = &engine.settings.flows;
        let (verdict, events, replacements, standing) = Default::default();
        let (verdicts, policies) = (settings.blocks.then(Default::default), Some(settings.exceptions));
        let stats = Stats { verdicts, policies, ..Stats::new(engine.registry) };
        let traffic = Traffic {
            shared: Shared {
                engine,
                rules: rules.clone(),
                listing: Listing::new(engine.lists.lists(), engine.registry),
                stats,
                verdict,
                events,
                replacements,
                standing,
            },
            inspector: Inspector {
                detector: Detector::new(&rules),
                locator: Default::default(),
                tracer,
                listed: false,
                writer: Writer::new(&engine.outputs, index),
            },
            checksums: Checksums::new(engine.settings.checksums),
            reassembly: Budget::new(settings.reassembly_memory / count),
            overlaps_seen: 0,
            diverter: Diverter::default(),
        };
        let (flows, defragmenter) =
            (FlowTable::new(settings.flow_memory / count), Defragmenter::new(settings.defrag_memory / count));
        Self {
            traffic,
            flows,
            lookahead: Lookahead::default(),
            defragmenter,
            recorder: engine.packets.as_ref().map(Recorder::new),
            span: None,
            first: None,
            pcap_log: engine.pcap_log.as_ref().map(PcapLogger::new),
            cpu_before: usage::thread_cpu_millis(),
            previous: Timestamp::default(),
            unknown_links: BTreeSet::new(),
            _recycling: Recycling::start(),
        }
    }

    /// Bypassed flows go to this table from now on.
    pub fn divert_with(&mut self, table: Option<Arc<Bypass>>) {
        self.traffic.diverter = Diverter(table);
    }

    /// For before each frame of a batch: the one [`Lookahead::DISTANCE`] after it, if there is one.
    #[inline]
    pub fn foresee(&mut self, frame: Option<&Frame<'_>>) {
        self.lookahead.advance(frame, &self.flows, &self.traffic.shared.engine.settings.flows);
    }

    /// `number` is the frame's place in a capture file, from 1.
    #[inline]
    pub fn frame(&mut self, frame: &Frame<'_>, number: Option<u64>) -> Verdict {
        if self.traffic.shared.engine.lists.generation() > self.traffic.shared.listing.lists.generation {
            self.adopt_lists();
        }
        let (engine, stats) = (self.traffic.shared.engine, &mut self.traffic.shared.stats);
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

        self.recorder.iter_mut().for_each(|recorder| recorder.frame(frame));
        let mut packet = Packet::decode(frame.bytes, link, snapped, counters);
        packet.events.add_if(snapped && number.is_none(), Event::CaptureTruncated);
        self.traffic.shared.verdict = Verdict::default();
        if packet.ip.is_some_and(|ip| ip.fragment.is_some()) || engine.settings.tunnels.may_open(&packet) {
            self.unwrap(&mut packet, (time, number), None);
        } else if packet.ip.is_none() && !link.is_decoded() {
            self.unknown_links.insert(link);
        }
        // Only the captured packet's own payload can be rewritten.
        self.traffic.shared.replacements.clear();
        let (tuple, checksum_is_good) = (packet.tuple(), frame.checksum_is_good);
        self.packet(&Arrival {
            packet: &packet,
            tuple,
            time,
            number,
            source: "wire/pcap",
            carrier: None,
            checksum_is_good,
        });
        let Shared { stats, verdict, standing, .. } = &mut self.traffic.shared;
        if let Some(log) = &mut self.pcap_log {
            let (passed, has_data) = (standing.passed || verdict.passed, !packet.payload.is_empty());
            log.frame(frame, Standing { passed, has_data, ..std::mem::take(standing) });
        }
        stats.verdicts.iter_mut().for_each(|verdicts| verdicts.count(*verdict));
        if stats.counters[Counter::Packets].is_multiple_of(SWEEP_INTERVAL) {
            self.expire(time);
        }
        self.traffic.shared.verdict
    }

    /// Analyses the datagram that a fragment completes, or the packet in a tunnel. As in Suricata, that comes
    /// before its wrapping. `outermost` is none for a packet that was itself captured.
    #[cold]
    fn unwrap(
        &mut self,
        packet: &mut Packet<'_>,
        (time, number): (Timestamp, Option<u64>),
        outermost: Option<&Carrier>,
    ) {
        let Shared { engine, stats, .. } = &mut self.traffic.shared;
        let (counters, depth) = (&mut stats.counters, outermost.map_or(0, |carrier| carrier.depth));
        let Some((ip, mut tuple)) = packet.ip.zip(packet.tuple()) else { return };
        let whole;
        let (Inner { link, bytes, source }, depth) = if ip.fragment.is_some() {
            let drops = counters[Counter::DefragDrops];
            whole = self.defragmenter.add(packet, time, &engine.settings.flows, counters);
            if counters[Counter::DefragDrops] != drops && whole.is_none() {
                self.traffic.shared.meet(Exception::DefragMemory, None);
                return;
            }
            if let Some((recorder, datagram)) = self.recorder.as_mut().zip(self.defragmenter.last_datagram())
            {
                recorder.mark_fragment(datagram);
            }
            let Some((link, bytes)) = &whole else { return };
            tuple.protocol = if ip.is_v6() { protocol::FRAGMENT } else { tuple.protocol };
            (Inner { link: *link, bytes, source: DEFRAGMENTED }, depth)
        } else {
            let Some(inner) = engine.settings.tunnels.open(packet, depth, counters) else { return };
            (inner, depth + 1)
        };
        let carrier = Carrier { depth, ..outermost.copied().unwrap_or(Carrier { tuple, number, depth }) };
        let mut inner = Packet::decode(bytes, link, ip.cut, counters);
        if inner.ip.is_none() && source != DEFRAGMENTED && link != LinkType::PPP && !inner.events.is_empty() {
            // It only looked like a tunnel. That is counted, but is no finding about a packet.
            return;
        }
        // A datagram that is still a fragment would start the same work again.
        if source != DEFRAGMENTED || inner.ip.is_some_and(|ip| ip.fragment.is_none()) {
            self.unwrap(&mut inner, (time, number), Some(&carrier));
        }
        let (tuple, carrier) = (inner.tuple(), Some(&carrier));
        self.packet(&Arrival {
            packet: &inner,
            tuple,
            time,
            number: None,
            source,
            carrier,
            checksum_is_good: false,
        });
        // The wrapping shares a drop, and is inspected for itself.
        let verdict = &mut self.traffic.shared.verdict;
        (verdict.drop, verdict.passed) = (verdict.drop.and(Some(DropReason::Tunnel)), false);
    }

    pub fn expire(&mut self, now: Timestamp) {
        let settings = &self.traffic.shared.engine.settings.flows;
        while let Some((flow, data, ending)) =
            self.flows.pop_expired(now, |flow| self.traffic.diverter.deadline(flow, settings))
        {
            self.traffic.end_flow(flow, data, ending, None);
        }
    }

    /// Goes on with other rules. No flow is reset.
    pub fn adopt(&mut self, handover: &Handover) {
        self.settle_rule_stats();
        let (traffic, rules) = (&mut self.traffic, &handover.rules);
        (traffic.shared.rules, traffic.inspector.detector) = (rules.clone(), Detector::new(rules));
        for FlowData { app, memory } in self.flows.states() {
            handover.carry(memory, app.session.as_deref_mut());
            app.needs |= app.recognised.protocol().map_or(0, |protocol| traffic.shared.needs(protocol));
        }
        traffic.inspector.writer.forget_rules();
    }

    /// Flows that are under way go on without the hashes and fingerprints that only the new lists need.
    #[cold]
    fn adopt_lists(&mut self) {
        let shared = &mut self.traffic.shared;
        shared.listing = Listing::new(shared.engine.lists.lists(), shared.engine.registry);
        self.writer().forget_rules();
    }

    fn packet(&mut self, arrival: &Arrival<'_>) {
        let (packet, time) = (arrival.packet, arrival.time);
        let depth = arrival.carrier.map_or(0, |carrier| carrier.depth);
        let traffic = &mut self.traffic;
        if !packet.events.is_empty() {
            packet.events.iter().for_each(|event| traffic.shared.stats.events[event as usize] += 1);
        }
        let settings = &traffic.shared.engine.settings.flows;
        let Some((tuple, key)) =
            arrival.tuple.as_ref().and_then(|tuple| Some((tuple, Key::of(packet, tuple, depth, settings)?)))
        else {
            if let Some(quoted) = packet.unreached()
                && let Some(place) = self.flows.find(&Key::of_tuple(&quoted, packet.vlans, depth, settings))
            {
                self.flows.visit(place, settings, |flow, _| {
                    self.recorder.iter_mut().for_each(|recorder| recorder.mark(flow.id));
                    flow.count_error(flow.direction_of(&quoted).opposite(), packet, time);
                });
            }
            return traffic.inspector.inspect_without_flow(arrival, &mut traffic.shared);
        };
        let mut place = self.flows.find(&key);
        let ending = place.and_then(|place| self.flows.peek(place)).and_then(|(flow, _)| {
            let is_replaced = |(connection, tcp): (&Connection, _)| {
                connection.is_replaced_by(flow.direction_of(tuple), tcp)
            };
            if time.seconds() > traffic.diverter.deadline(flow, settings) {
                Some(Ending::Timeout)
            } else {
                flow.tcp.as_deref().zip(packet.tcp()).is_some_and(is_replaced).then_some(Ending::Reused)
            }
        });
        if let Some((ending, ended)) = ending.zip(place.take_if(|_| ending.is_some())) {
            traffic.shared.stats.counters[Counter::TcpReuse] += u64::from(ending == Ending::Reused);
            let (flow, data) = self.flows.remove(ended);
            traffic.end_flow(flow, data, ending, None);
        }
        let place = place.unwrap_or_else(|| {
            count_flow(tuple, &mut traffic.shared.stats);
            if let Some((flow, data)) = self.flows.make_room() {
                traffic.shared.stats.counters.bump(Counter::FlowEvictions);
                traffic.end_flow(flow, data, Ending::Forced, None);
            }
            self.flows.insert(&key, Flow::begun_by(packet, *tuple, depth, time))
        });
        self.flows.visit(place, settings, |flow, data| {
            let direction = flow.direction_of(tuple);
            self.recorder.iter_mut().for_each(|recorder| recorder.mark(flow.id));
            traffic.packet_in_flow(flow, data, direction, arrival);
            if flow.bypassed
                && arrival.carrier.is_none()
                && !traffic.shared.engine.settings.tunnels.may_open(packet)
            {
                traffic.diverter.offer(flow, packet, &mut traffic.shared.stats.counters);
            }
            if self.pcap_log.is_some() {
                let standing = &mut traffic.shared.standing;
                (standing.flow, standing.passed) =
                    (flow.tcp.as_ref().and(Some(flow.id)), flow.fate == Fate::Passed);
                standing.alerted |= flow.alerted;
                standing.past_depth =
                    data.app.encrypted || flow.tcp.as_ref().is_some_and(|tcp| tcp.is_cut_off(direction));
            }
        });
    }

    /// What is to be put in the last frame's payload before it is sent on.
    pub fn replacements(&self) -> &[(usize, Arc<[u8]>)] {
        &self.traffic.shared.replacements
    }

    pub fn writer(&mut self) -> &mut Writer<'a> {
        &mut self.traffic.inspector.writer
    }

    /// Hands over its records and stored packets.
    pub fn flush(&mut self) -> std::io::Result<()> {
        self.recorder.iter_mut().for_each(Recorder::flush);
        self.pcap_log.iter().for_each(PcapLogger::flush);
        self.writer().flush()
    }

    pub fn settle_rule_stats(&mut self) {
        self.traffic.inspector.detector.settle(&self.traffic.shared.rules);
    }

    pub fn counters(&mut self) -> &mut Counters {
        &mut self.traffic.shared.stats.counters
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.traffic.shared.stats.clone();
        (stats.active_flows, stats.reassembly_memory) = (self.flows.len(), self.traffic.reassembly.used());
        (stats.counters[Counter::EventsMade], stats.counters[Counter::EventsLost]) =
            self.traffic.inspector.writer.made_and_lost();
        stats.counters[Counter::FlowMemory] = self.flows.memory() as u64;
        stats.counters[Counter::DefragMemory] = self.defragmenter.memory() as u64;
        stats.counters[Counter::ParserLimits] = omissions::total();
        stats.counters[Counter::CpuMillis] = usage::thread_cpu_millis() - self.cpu_before;
        stats
    }

    /// Ends every flow and writes all that is left, or says why that could not be done.
    pub fn finish(mut self) -> (Summary, T, std::io::Result<()>) {
        while let Some((flow, data, ending)) = self.flows.pop_any() {
            self.traffic.end_flow(
                flow,
                data,
                ending,
                self.first.filter(|_| self.traffic.shared.engine.settings.ends_at_start),
            );
        }
        self.settle_rule_stats();
        let written = self.flush();
        let mut summary = Summary::new(self.stats());
        summary.count_events(self.traffic.inspector.writer.counts());
        (summary.span, summary.unknown_links) = (self.span, self.unknown_links);
        summary.omissions = omissions::take();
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
        protocol::ICMPV6 => Counter::Icmpv6Flows,
        _ => return,
    });
}
