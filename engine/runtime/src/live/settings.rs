//! The `af-packet`, `threading`, `run-as` and `unix-command` sections.

use linsang_base::config::{Node, Result};
use linsang_capture::RingOptions;
use std::path::{Path, PathBuf};

/// What `ring-size`, a number of packets, is multiplied by: a full Ethernet frame and its header in the ring.
const BYTES_PER_PACKET: usize = 1664;

pub struct LiveSettings {
    pub(super) interfaces: Vec<RingOptions>,
    /// The cores that workers are pinned to, in turn. Empty leaves them to the scheduler.
    pub(super) cores: Vec<usize>,
    pub(super) user: Option<String>,
    pub(super) group: Option<String>,
    pub(super) control_socket: Option<PathBuf>,
}

impl LiveSettings {
    /// With no `names`, every interface under `af-packet`. `workers` is what `threads: auto` shares among them.
    pub fn new(config: &Node, names: &[String], workers: usize, log_folder: &Path) -> Result<Self> {
        let section = config.at("af-packet");
        let entry =
            |name: &str| section.children().iter().find(|entry| entry.at("interface").text() == Some(name));
        let listed = section
            .children()
            .iter()
            .filter_map(|entry| entry.at("interface").text())
            .filter(|&name| name != "default");
        let names: Vec<&str> =
            if names.is_empty() { listed.collect() } else { names.iter().map(String::as_str).collect() };
        if names.is_empty() {
            return Err(linsang_base::config::ConfigError(
                "no interface is named: use -i, or list some under af-packet".into(),
            ));
        }
        let options = |name: &&str| {
            let setting = |key: &str| {
                let found = [entry(name), entry("default")]
                    .into_iter()
                    .flatten()
                    .map(|entry| entry.at(key))
                    .find(|node| node.exists());
                found.unwrap_or_else(|| section.at(key))
            };
            setting("cluster-type").choice((), &[("cluster_flow", ())])?;
            setting("copy-mode").choice((), &[("none", ())])?;
            let block_size =
                setting("block-size").size(256 << 10)?.clamp(128 << 10, 1 << 30).next_power_of_two();
            let threads = setting("threads");
            let sockets = if threads.text().is_none_or(|text| text == "auto") {
                workers / names.len()
            } else {
                threads.number::<u8>(1)?.into()
            };
            let cluster = setting("cluster-id");
            Ok(RingOptions {
                interface: (*name).to_owned(),
                sockets: if workers == 1 && config.at("runmode").text() == Some("single") {
                    1
                } else {
                    sockets.max(1)
                },
                cluster: cluster.exists().then(|| cluster.number(0)).transpose()?,
                defrag: setting("defrag").flag(true)?,
                promiscuous: !setting("disable-promisc").flag(false)?,
                filter: config.at("bpf-filter").text().or(setting("bpf-filter").text()).map(str::to_owned),
                block_size,
                blocks: (setting("ring-size").number(20_000u32)? as usize * BYTES_PER_PACKET)
                    .div_ceil(block_size)
                    .max(2),
                block_timeout: setting("block-timeout").number::<u16>(10)?.max(1).into(),
            })
        };
        let control = config.at("unix-command");
        let socket = log_folder.join(control.at("filename").text().unwrap_or("linsang-command.socket"));
        Ok(Self {
            interfaces: names.iter().map(options).collect::<Result<_>>()?,
            cores: cores(config.at("threading"))?,
            user: config.at("run-as.user").text().map(str::to_owned),
            group: config.at("run-as.group").text().map(str::to_owned),
            control_socket: control.at("enabled").flag_or_auto()?.unwrap_or(true).then_some(socket),
        })
    }
}

fn cores(threading: &Node) -> Result<Vec<usize>> {
    let sets = threading.at("cpu-affinity");
    if !threading.at("set-cpu-affinity").flag(false)? {
        sets.accept();
        return Ok(Vec::new());
    }
    // Suricata 7 has a list of sets here, and 8 a mapping.
    let listed = sets
        .entries()
        .find(|entry| entry.0 == "worker-cpu-set")
        .map_or_else(|| sets.at("worker-cpu-set"), |entry| entry.1)
        .at("cpu");
    let all = 0..=std::thread::available_parallelism().map_or(1, usize::from) - 1;
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let ends = first.trim().parse::<u16>().ok().zip(last.trim().parse::<u16>().ok());
        let range = if text == "all" {
            Some(all.clone())
        } else {
            ends.map(|(first, last)| first.into()..=last.into())
        };
        range.ok_or_else(|| {
            listed.error(format!("has \"{text}\", which is neither a core, a range of cores nor all"))
        })
    };
    let cores: Vec<usize> =
        listed.texts().into_iter().map(range).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok(if cores.is_empty() { all.collect() } else { cores })
}
