//! The `flow`, `flow-timeouts`, `stream`, `defrag` and `host-os-policy` sections.
//!
//! A missing key takes Suricata's compiled default, which is not always its stock file's.

use crate::FlowState;
use crate::overlap::Policy;
use linsang_base::address::{Address, AddressSet};
use linsang_base::config::{Node, Result};
use linsang_wire::protocol;

pub struct Settings {
    pub flow_memory: usize,
    pub reassembly_memory: usize,
    pub defrag_memory: usize,
    pub defrag_timeout: u32,
    pub track_vlans: bool,
    /// Whether packets at different depths in tunnels belong to different flows.
    pub track_depth: bool,
    pub midstream: bool,
    pub one_sided: bool,
    pub inline: bool,
    pub validate_checksums: bool,
    /// How much of each direction is reassembled.
    pub depth: u64,
    pub chunk_sizes: linsang_base::PerDirection<u64>,
    /// Seconds, for TCP, UDP, ICMP and the rest; each new, established and closed.
    timeouts: [[u32; 3]; 4],
    policies: Vec<(AddressSet, Policy)>,
}

impl Settings {
    pub fn new(config: &Node) -> Result<Self> {
        let (stream, reassembly) = (config.at("stream"), config.at("stream.reassembly"));
        let timeouts = |name: &str, [new, established, closed]: [u32; 3]| -> Result<[u32; 3]> {
            let section = config.at("flow-timeouts").at(name);
            Ok([
                section.at("new").number(new)?,
                section.at("established").number(established)?,
                section.at("closed").number(closed)?,
            ])
        };
        let memory =
            |node: &Node, default| node.size(default).map(|size| if size == 0 { usize::MAX } else { size });
        let chunk = |key| reassembly.at(key).size(2560).map(|size| size as u64);
        if !reassembly.at("randomize-chunk-size").flag(false)? {
            reassembly.at("randomize-chunk-range").accept();
        }
        Ok(Self {
            // Suricata budgets its flows and their TCP state apart; here they are one record.
            flow_memory: memory(config.at("flow.memcap"), 32 << 20)?
                .saturating_add(memory(stream.at("memcap"), 64 << 20)?),
            reassembly_memory: memory(reassembly.at("memcap"), 256 << 20)?,
            defrag_memory: memory(config.at("defrag.memcap"), 16 << 20)?,
            defrag_timeout: config.at("defrag.timeout").number(60)?,
            track_vlans: config.at("vlan.use-for-tracking").flag(true)?,
            track_depth: config.at("decoder.recursion-level.use-for-tracking").flag(true)?,
            midstream: stream.at("midstream").flag(false)?,
            one_sided: stream.at("async-oneside").flag(false)?,
            inline: stream.at("inline").flag_or_auto()?.unwrap_or(false),
            validate_checksums: stream.at("checksum-validation").flag(true)?,
            depth: memory(reassembly.at("depth"), 0)? as u64,
            chunk_sizes: linsang_base::PerDirection::new(
                chunk("toserver-chunk-size")?,
                chunk("toclient-chunk-size")?,
            ),
            timeouts: [
                timeouts("tcp", [30, 300, 10])?,
                timeouts("udp", [30, 300, 0])?,
                timeouts("icmp", [30, 300, 0])?,
                timeouts("default", [30, 300, 0])?,
            ],
            policies: policies(config.at("host-os-policy"))?,
        })
    }

    pub(crate) fn timeout(&self, ip_protocol: u8, state: FlowState) -> u32 {
        let row = match ip_protocol {
            protocol::TCP => 0,
            protocol::UDP => 1,
            protocol::ICMP | protocol::ICMPV6 => 2,
            _ => 3,
        };
        self.timeouts[row][state as usize]
    }

    /// How the host at this address settles overlaps.
    pub(crate) fn policy(&self, receiver: Address) -> Policy {
        self.policies.iter().find(|(hosts, _)| hosts.contains(receiver)).map_or(Policy::Bsd, |found| found.1)
    }
}

/// The narrowest networks come first.
fn policies(section: &Node) -> Result<Vec<(AddressSet, Policy)>> {
    let mut policies = Vec::new();
    for system in section.children() {
        let policy =
            Policy::named(system.key()).ok_or_else(|| system.error("is not a known host-os-policy"))?;
        for hosts in system.texts() {
            let hosts = AddressSet::parse(hosts)
                .ok_or_else(|| system.error(format!("has \"{hosts}\", which is no address")))?;
            policies.push((hosts, policy));
        }
    }
    policies.sort_by_key(|(hosts, _)| {
        (
            hosts.v4.ranges().first().map(|range| range.1 - range.0),
            hosts.v6.ranges().first().map(|range| range.1 - range.0),
        )
    });
    Ok(policies)
}
