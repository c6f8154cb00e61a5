//! What a run saw, and what in it may have hidden traffic from the rules.

use linsang_app::omissions;
use linsang_base::counters::Counter;
use linsang_base::time::Timestamp;
use linsang_capture::CaptureError;
use linsang_eve::Stats;
use linsang_wire::LinkType;
use std::collections::{BTreeMap, BTreeSet};

pub struct Summary {
    pub stats: Stats,
    /// The earliest and the latest packet's time.
    pub span: Option<(Timestamp, Timestamp)>,
    /// Records written, by type.
    pub events: BTreeMap<&'static str, u64>,
    pub(crate) unknown_links: BTreeSet<LinkType>,
    pub(crate) omissions: omissions::Tally,
    pub(crate) offloaded_checksums: bool,
    pub(crate) capture_faults: Vec<CaptureError>,
    /// The capture is a folder, so a fault must name its file.
    pub(crate) many_files: bool,
}

pub struct Warning {
    /// A stable name, for programs.
    pub code: &'static str,
    pub message: String,
}

/// Each is worded to follow its count.
const LOSSES: &[(Counter, &str, &str)] = &[
    (
        Counter::KernelDrops,
        "kernel_drops",
        "packets were dropped because the workers fell behind; give the capture more threads, or a larger ring-size.",
    ),
    (Counter::InterfaceDrops, "interface_drops", "packets were dropped by a network card or its driver."),
    (
        Counter::PacketsNotStored,
        "packets_not_stored",
        "packets were analysed but not kept, as the disk was full or slow.",
    ),
    (Counter::FileStoreErrors, "files_not_stored", "files could not be stored: is the disk full?"),
    (Counter::EventsLost, "lost_records", "records could not be written."),
    (
        Counter::TruncatedPackets,
        "short_snap_length",
        "packets were cut short when they were captured; only what was kept was inspected.",
    ),
    (
        Counter::TooManyLayers,
        "too_many_layers",
        "packets are wrapped too deeply to be opened; see decoder.max-layers.",
    ),
    (Counter::TimeStepsBack, "time_steps_back", "times, the capture's clock steps back by over a second."),
    (
        Counter::TcpInvalidChecksum,
        "bad_checksums",
        "TCP packets were left out of their streams for a wrong checksum; -k none takes them.",
    ),
    (
        Counter::UntrackedTcpPackets,
        "no_handshake",
        "TCP packets with data were not reassembled, as their handshake is missing; --set stream.midstream=true takes them.",
    ),
    (
        Counter::TcpMidstream,
        "midstream",
        "TCP connections began before the capture did, and were picked up midway.",
    ),
    (Counter::TcpGaps, "gaps", "gaps were found in TCP streams: the capture lacks some packets."),
    (
        Counter::TcpSegmentDrops,
        "reassembly_memory",
        "TCP segments were dropped for lack of room; see stream.reassembly.memcap.",
    ),
    (Counter::FlowEvictions, "flow_memory", "flows were ended early for lack of room; see flow.memcap."),
    (
        Counter::DefragDrops,
        "defrag_memory",
        "fragmented packets were dropped for lack of room; see defrag.memcap.",
    ),
    (
        Counter::BodiesCut,
        "body_memory",
        "bodies, files or transactions were not inspected to their end for lack of room; see app-layer.protocols.http.memcap.",
    ),
    (
        Counter::MatchLimits,
        "match_limits",
        "times, a rule was given up as too much work; see pcre.match-limit and detect.inspection-recursion-limit.",
    ),
    (
        Counter::TrackerDrops,
        "tracker_memory",
        "thresholds, host bits or dataset members were dropped for lack of room.",
    ),
    (
        Counter::ParserPanics,
        "parser_fault",
        "flows were not parsed to their end because of a fault in the engine.",
    ),
];

impl Summary {
    pub(crate) fn new(stats: Stats) -> Self {
        let (events, unknown_links, omissions, capture_faults) = Default::default();
        Self {
            stats,
            span: None,
            events,
            unknown_links,
            omissions,
            offloaded_checksums: false,
            capture_faults,
            many_files: false,
        }
    }

    pub(crate) fn count_events(&mut self, counts: impl IntoIterator<Item = (&'static str, u64)>) {
        counts.into_iter().for_each(|(kind, count)| *self.events.entry(kind).or_default() += count);
    }

    /// All but the counters, which are summed in a snapshot.
    pub(crate) fn add(&mut self, other: Self) {
        self.span = self.span.into_iter().chain(other.span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.count_events(other.events);
        self.unknown_links.extend(other.unknown_links);
        other
            .omissions
            .into_iter()
            .for_each(|(what, count)| *self.omissions.entry(what).or_default() += count);
        self.offloaded_checksums |= other.offloaded_checksums;
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let counters = &self.stats.counters;
        let describe = |fault: &CaptureError| {
            if self.many_files { fault.to_string() } else { fault.problem.to_string() }
        };
        let mut warnings: Vec<_> = self
            .capture_faults
            .iter()
            .map(|fault| Warning { code: fault.problem.code(), message: describe(fault) })
            .collect();
        if !self.unknown_links.is_empty() {
            let name = |link: &LinkType| {
                link.name().map_or(link.0.to_string(), |name| format!("{} ({name})", link.0))
            };
            let links = self.unknown_links.iter().map(name).collect::<Vec<_>>().join(", ");
            let message = format!(
                "{} packets were not inspected, as their link type is not decoded: {links}.",
                counters[Counter::UnknownLinkPackets]
            );
            warnings.push(Warning { code: "unknown_link_type", message });
        }
        if self.offloaded_checksums && counters[Counter::TcpInvalidChecksum] == 0 {
            let message = "Many TCP checksums are wrong, as when a network card fills them in; those packets were analysed all the same.";
            warnings.push(Warning { code: "offloaded_checksums", message: message.into() });
        }
        if !self.omissions.is_empty() {
            let each: Vec<_> =
                self.omissions.iter().map(|(what, count)| format!("{what} ({count})")).collect();
            let message = format!("Some details were left out at the limits on: {}.", each.join(", "));
            warnings.push(Warning { code: "parser_limits", message });
        }
        for &(counter, code, text) in LOSSES.iter().filter(|loss| counters[loss.0] > 0) {
            warnings.push(Warning { code, message: format!("{} {text}", counters[counter]) });
        }
        warnings
    }
}
