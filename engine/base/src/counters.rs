//! The engine's counters, under Suricata's names where it has the same one. Each worker has its own.

use std::ops::{Index, IndexMut};

crate::named! {
    /// Each name is a dotted path in a `stats` record.
    Counter:
    KernelPackets = "capture.kernel_packets",
    KernelDrops = "capture.kernel_drops",
    Packets = "decoder.pkts",
    Bytes = "decoder.bytes",
    Invalid = "decoder.invalid",
    Ipv4 = "decoder.ipv4",
    Ipv6 = "decoder.ipv6",
    Ethernet = "decoder.ethernet",
    Arp = "decoder.arp",
    UnknownEthertype = "decoder.unknown_ethertype",
    Raw = "decoder.raw",
    Null = "decoder.null",
    Sll = "decoder.sll",
    Sll2 = "decoder.sll2",
    Ppp = "decoder.ppp",
    Pppoe = "decoder.pppoe",
    Chdlc = "decoder.chdlc",
    Mpls = "decoder.mpls",
    Nsh = "decoder.nsh",
    Vntag = "decoder.vntag",
    Ieee8021ah = "decoder.ieee8021ah",
    Gre = "decoder.gre",
    Erspan = "decoder.erspan",
    Vxlan = "decoder.vxlan",
    Geneve = "decoder.geneve",
    Teredo = "decoder.teredo",
    Ipv4InIpv4 = "decoder.ipv4_in_ipv4",
    Ipv6InIpv4 = "decoder.ipv6_in_ipv4",
    Ipv4InIpv6 = "decoder.ipv4_in_ipv6",
    Ipv6InIpv6 = "decoder.ipv6_in_ipv6",
    TooManyLayers = "decoder.too_many_layers",
    Sctp = "decoder.sctp",
    Esp = "decoder.esp",
    Vlan = "decoder.vlan",
    VlanQinq = "decoder.vlan_qinq",
    VlanQinqinq = "decoder.vlan_qinqinq",
    Tcp = "decoder.tcp",
    Udp = "decoder.udp",
    Icmpv4 = "decoder.icmpv4",
    Icmpv6 = "decoder.icmpv6",
    Ipv4Fragments = "defrag.ipv4.fragments",
    Ipv4Reassembled = "defrag.ipv4.reassembled",
    Ipv6Fragments = "defrag.ipv6.fragments",
    Ipv6Reassembled = "defrag.ipv6.reassembled",
    DefragTimeouts = "defrag.wrk.tracker_timeout",
    DefragDrops = "defrag.max_frags_reached",
    Flows = "flow.total",
    TcpFlows = "flow.tcp",
    UdpFlows = "flow.udp",
    Icmpv4Flows = "flow.icmpv4",
    Icmpv6Flows = "flow.icmpv6",
    TcpReuse = "flow.tcp_reuse",
    FlowEvictions = "flow.get_used",
    TcpSessions = "tcp.sessions",
    TcpSyn = "tcp.syn",
    TcpSynAck = "tcp.synack",
    TcpRst = "tcp.rst",
    TcpMidstream = "tcp.midstream_pickups",
    TcpInvalidChecksum = "tcp.invalid_checksum",
    TcpPseudo = "tcp.pseudo",
    TcpDepthReached = "tcp.stream_depth_reached",
    TcpGaps = "tcp.reassembly_gap",
    TcpOverlaps = "tcp.overlap",
    TcpOverlapsDiffering = "tcp.overlap_diff_data",
    TcpSegmentDrops = "tcp.segment_memcap_drop",
    TcpUrg = "tcp.urg",
    TcpUrgentBytes = "tcp.urgent_oob_data",
    BypassedPackets = "flow_bypassed.local_pkts",
    BypassedBytes = "flow_bypassed.local_bytes",
    DivertedPackets = "flow_bypassed.pkts",
    DivertedBytes = "flow_bypassed.bytes",
    DiversionsRefused = "linsang.bypass_refusals",
    Alerts = "detect.alert",
    AlertOverflows = "detect.alert_queue_overflow",
    AlertsSuppressed = "detect.alerts_suppressed",
    FileStoreErrors = "file_store.fs_errors",
    PcapLogWritten = "pcap_log.written",
    PcapLogFiltered = "pcap_log.filtered_bpf",
    PcapLogErrors = "linsang.pcap_log_errors",
    FilesStored = "linsang.files_stored",
    InterfaceDrops = "linsang.interface_drops",
    EventsMade = "linsang.events_made",
    EventsLost = "linsang.events_lost",
    EventsDelivered = "linsang.events_delivered",
    SpoolBytes = "linsang.spool_bytes",
    SpoolLimit = "linsang.spool_limit",
    PacketsStored = "linsang.packets_stored",
    PacketsNotStored = "linsang.packets_not_stored",
    PacketStoreBytes = "linsang.packet_store_bytes",
    PacketStoreLimit = "linsang.packet_store_limit",
    FlowMemory = "flow.memuse",
    DefragMemory = "defrag.memuse",
    BodyMemory = "http.memuse",
    BodiesCut = "http.memcap",
    BodyMemoryLimit = "linsang.body_memory_limit",
    FlowMemoryLimit = "linsang.flow_memory_limit",
    ReassemblyMemoryLimit = "linsang.reassembly_memory_limit",
    DefragMemoryLimit = "linsang.defrag_memory_limit",
    CpuMillis = "linsang.cpu_ms",
    ResidentBytes = "linsang.resident_bytes",
    TruncatedPackets = "linsang.truncated_packets",
    UnknownLinkPackets = "linsang.unknown_link_packets",
    TimeStepsBack = "linsang.time_steps_back",
    UntrackedTcpPackets = "linsang.untracked_tcp_packets",
    RejectedTcpPackets = "linsang.rejected_tcp_packets",
    PacketsNotSent = "linsang.packets_not_sent",
    RulesTried = "linsang.rules_tried",
    MatchLimits = "linsang.match_limits",
    TrackerDrops = "linsang.tracker_drops",
    ParserLimits = "linsang.parser_limits",
    ParserPanics = "linsang.parser_panics",
}

#[derive(Clone, Debug)]
pub struct Counters([u64; Counter::ALL.len()]);

impl Default for Counters {
    fn default() -> Self {
        Self([0; Counter::ALL.len()])
    }
}

impl Counters {
    #[inline]
    pub fn bump(&mut self, counter: Counter) {
        self[counter] += 1;
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, part)| *sum += part);
    }
}

impl Index<Counter> for Counters {
    type Output = u64;

    fn index(&self, counter: Counter) -> &u64 {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Counters {
    fn index_mut(&mut self, counter: Counter) -> &mut u64 {
        &mut self.0[counter as usize]
    }
}
