//! The `outputs` section. An entry that is not read here is listed among the ignored keys.

use crate::alert::AlertOptions;
use crate::anomaly::AnomalyOptions;
use crate::sink::{FileSink, Sink};
use linsang_app::Registry;
use linsang_base::config::{Node, Result};
use linsang_base::json::Json;
use linsang_base::time::Timestamp;
use std::path::Path;

/// One `eve-log`.
pub(crate) struct Log {
    pub sink: Box<dyn Sink>,
    pub community_seed: Option<u16>,
    pub ethernet: bool,
    pub variables: bool,
    pub alert: Option<AlertOptions>,
    pub anomaly: Option<AnomalyOptions>,
    pub flow: bool,
    pub netflow: bool,
    /// Whether `stats` records are written, and if so, with each thread's counters.
    pub stats: Option<bool>,
    /// For each protocol, the registry's number for its options here.
    pub loggers: Vec<Option<usize>>,
}

pub struct Outputs {
    pub(crate) logs: Vec<Log>,
    /// `stats.log`, and whether it has each thread's counters.
    pub(crate) table: Option<(FileSink, bool)>,
    /// The members that end every record, up to the worker's part of its id.
    pub(crate) closing: Vec<u8>,
    /// Seconds between `stats` records.
    pub stats_interval: Option<u64>,
}

impl Outputs {
    /// With no `folder`, the configuration is checked and nothing is opened.
    pub fn new(config: &Node, registry: &mut Registry, folder: Option<&Path>) -> Result<Self> {
        let mut logs = Vec::new();
        for (_, entry) in config.at("outputs").entries().filter(|entry| entry.0 == "eve-log") {
            if entry.at("enabled").flag(false)? {
                logs.extend(Log::new(entry, registry, folder)?);
            } else {
                entry.accept();
            }
        }
        let interval = config.at("stats.interval").number(8u64)?.max(1);
        let mut table = None;
        for (_, entry) in config.at("outputs").entries().filter(|entry| entry.0 == "stats") {
            let (name, append) =
                (entry.at("filename").text().unwrap_or("stats.log"), entry.at("append").flag(true)?);
            let (enabled, threads) = (entry.at("enabled").flag(false)?, entry.at("threads").flag(false)?);
            if let Some(folder) = folder.filter(|_| enabled) {
                table = Some((
                    FileSink::open(folder.join(name), append)
                        .map_err(|error| entry.error(format!("failed: {error}")))?,
                    threads,
                ));
            }
        }
        let wants_stats = config.at("stats.enabled").flag(true)?
            && (table.is_some() || logs.iter().any(|log| log.stats.is_some()));
        Ok(Self { logs, table, closing: closing(config)?, stats_interval: wants_stats.then_some(interval) })
    }

    pub fn reopen(&self) -> std::io::Result<()> {
        self.logs
            .iter()
            .map(|log| &*log.sink)
            .chain(self.table.iter().map(|table| &table.0 as &dyn Sink))
            .try_for_each(Sink::reopen)
    }

    /// Whether alerts carry their payload, for which streams must be kept until rules have run.
    pub fn logs_payloads(&self) -> bool {
        self.logs.iter().filter_map(|log| log.alert.as_ref()).any(AlertOptions::logs_payload)
    }
}

fn closing(config: &Node) -> Result<Vec<u8>> {
    let token = |extra: &'static str| {
        move |text: &str| {
            (!text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || extra.contains(c)))
                .then(|| text.to_owned())
        }
    };
    let host = config.at("sensor-name").text();
    let from_host =
        host.unwrap_or("local").replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "_");
    let sensor = config.at("linsang.sensor").parse(
        from_host,
        "letters, digits, dots, dashes and underscores",
        token("._-"),
    )?;
    let run = config.at("linsang.run").parse(
        format!("{:x}", Timestamp::now().micros()),
        "letters and digits",
        token(""),
    )?;
    let mut json = Json::default();
    json.optional("host", host).object("linsang").key("id");
    Ok([json.as_bytes(), format!("\"{sensor}-{run}-").as_bytes()].concat())
}

impl Log {
    fn new(entry: &Node, registry: &mut Registry, folder: Option<&Path>) -> Result<Option<Self>> {
        entry.at("filetype").choice((), &[("regular", ()), ("file", ())])?;
        let (name, append) = (entry.at("filename"), entry.at("append").flag(true)?);
        let file = name.text().unwrap_or("eve.json");
        let (mut alert, mut anomaly, mut loggers) = (None, None, vec![None; registry.iter().len()]);
        let (mut flow, mut netflow, mut stats) = (false, false, None);
        for (kind, options) in entry.at("types").entries() {
            let protocol = registry.find(kind).filter(|&protocol| registry[protocol].info.logs);
            if protocol.is_none() && !matches!(kind, "alert" | "anomaly" | "flow" | "netflow" | "stats") {
                continue;
            }
            options.text();
            match (kind, protocol) {
                _ if !options.at("enabled").flag(true)? => options.accept(),
                (_, Some(protocol)) => {
                    loggers[usize::from(protocol.0)] = Some(registry.add_logger(protocol, options)?)
                }
                ("alert", _) => alert = Some(AlertOptions::new(options)?),
                ("anomaly", _) => anomaly = Some(AnomalyOptions::new(options)?),
                ("flow", _) => flow = true,
                ("netflow", _) => netflow = true,
                _ => stats = Some(options.at("threads").flag(false)?),
            }
        }
        let seed = entry.at("community-id-seed").number(0)?;
        let community_seed = entry.at("community-id").flag(false)?.then_some(seed);
        let (ethernet, variables) = (entry.at("ethernet").flag(false)?, entry.at("metadata").flag(true)?);
        let Some(folder) = folder else { return Ok(None) };
        let sink = Box::new(
            FileSink::open(folder.join(file), append)
                .map_err(|error| entry.error(format!("failed: {error}")))?,
        );
        Ok(Some(Self {
            sink,
            community_seed,
            ethernet,
            variables,
            alert,
            anomaly,
            flow,
            netflow,
            stats,
            loggers,
        }))
    }
}
