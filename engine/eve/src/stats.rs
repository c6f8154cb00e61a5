//! `stats` records.

use crate::writer::Writer;
use linsang_app::{Entry, Registry};
use linsang_base::Transport;
use linsang_base::counters::{Counter, Counters};
use linsang_base::json::Json;
use linsang_base::time::Timestamp;
use linsang_wire::Event;

#[derive(Clone, Copy, Debug, Default)]
pub struct ProtocolCounts {
    pub flows: u64,
    pub transactions: u64,
    pub gap_errors: u64,
    pub parser_errors: u64,
}

/// All that one worker has counted, or all workers together.
#[derive(Clone, Debug)]
pub struct Stats {
    pub counters: Counters,
    pub largest_packet: usize,
    pub active_flows: usize,
    pub reassembly_memory: usize,
    /// By decoder event.
    pub events: [u64; Event::ALL.len()],
    /// By protocol, then transport. The last is for flows whose protocol was not recognised.
    pub protocols: Vec<[ProtocolCounts; 2]>,
}

impl Stats {
    pub fn new(registry: &Registry) -> Self {
        let (counters, protocols) =
            (Counters::default(), vec![Default::default(); registry.iter().len() + 1]);
        Self {
            counters,
            largest_packet: 0,
            active_flows: 0,
            reassembly_memory: 0,
            events: [0; Event::ALL.len()],
            protocols,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.counters.add(&other.counters);
        self.largest_packet = self.largest_packet.max(other.largest_packet);
        self.active_flows += other.active_flows;
        self.reassembly_memory += other.reassembly_memory;
        self.events.iter_mut().zip(other.events).for_each(|(sum, part)| *sum += part);
        for (sum, part) in self.protocols.as_flattened_mut().iter_mut().zip(other.protocols.as_flattened()) {
            sum.flows += part.flows;
            sum.transactions += part.transactions;
            sum.gap_errors += part.gap_errors;
            sum.parser_errors += part.parser_errors;
        }
    }

    /// Every figure under its dotted path.
    fn figures(&self, registry: &Registry) -> Vec<(String, u64)> {
        let mut figures: Vec<_> =
            Counter::ALL.iter().map(|&counter| (counter.name().to_owned(), self.counters[counter])).collect();
        let mean = self.counters[Counter::Bytes].checked_div(self.counters[Counter::Packets]).unwrap_or(0);
        let derived = [
            ("decoder.avg_pkt_size", mean),
            ("decoder.max_pkt_size", self.largest_packet as u64),
            ("flow.active", self.active_flows as u64),
            ("tcp.reassembly_memuse", self.reassembly_memory as u64),
        ];
        figures.extend(derived.map(|(path, value)| (path.to_owned(), value)));
        figures.extend(
            Event::ALL
                .iter()
                .zip(self.events)
                .map(|(event, count)| (format!("decoder.event.{}", event.name()), count)),
        );
        let carried = |entry: &Entry| entry.info.transports;
        for ((_, entry), counts) in registry.iter().zip(&self.protocols) {
            for &transport in carried(entry) {
                let suffix =
                    if carried(entry).len() > 1 { format!("_{}", transport.name()) } else { String::new() };
                let (name, counts) = (format!("{}{suffix}", entry.info.name), counts[transport as usize]);
                figures.push((format!("app_layer.flow.{name}"), counts.flows));
                figures.push((format!("app_layer.tx.{name}"), counts.transactions));
                figures.push((format!("app_layer.error.{name}.gap"), counts.gap_errors));
                figures.push((format!("app_layer.error.{name}.parser"), counts.parser_errors));
            }
        }
        for (transport, counts) in
            [Transport::Tcp, Transport::Udp].into_iter().zip(self.protocols.last().into_iter().flatten())
        {
            figures.push((format!("app_layer.flow.failed_{}", transport.name()), counts.flows));
        }
        figures
    }
}

impl Writer<'_> {
    /// `rules` are the numbers loaded, failed and skipped.
    pub fn stats(
        &mut self,
        stats: &Stats,
        registry: &Registry,
        uptime: u64,
        [loaded, failed, skipped]: [usize; 3],
    ) {
        let mut figures = stats.figures(registry);
        figures.sort();
        let figures: Vec<(&str, u64)> = figures.iter().map(|(path, value)| (path.as_str(), *value)).collect();
        let engines = |json: &mut Json| {
            json.array("engines")
                .begin_object()
                .field("id", 0u8)
                .field("rules_loaded", loaded)
                .field("rules_failed", failed);
            json.field("rules_skipped", skipped).end_object().end_array();
        };
        for batch in self.batches.iter_mut().filter(|batch| batch.log.stats) {
            batch.begin(Timestamp::now());
            nest(
                &figures,
                &engines,
                batch.json.field("event_type", "stats").object("stats").field("uptime", uptime),
            );
            batch.json.end_object();
            batch.end("stats");
        }
    }
}

/// Writes sorted dotted paths as nested objects.
fn nest(figures: &[(&str, u64)], in_detect: &dyn Fn(&mut Json), json: &mut Json) {
    for group in figures.chunk_by(|a, b| a.0.split('.').next() == b.0.split('.').next()) {
        let Some((key, _)) = group[0].0.split_once('.') else {
            json.field(group[0].0, group[0].1);
            continue;
        };
        let inner: Vec<_> = group.iter().map(|(path, value)| (&path[key.len() + 1..], *value)).collect();
        nest(&inner, in_detect, json.object(key));
        if key == "detect" {
            in_detect(json);
        }
        json.end_object();
    }
}
