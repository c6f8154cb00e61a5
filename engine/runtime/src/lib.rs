//! Workers: from frames to records.
//!
//! A worker owns its flows, its matchers' working memory and its batches of records, and takes its time from
//! packets. Workers share only the [`Engine`], in which all but thresholds, host bits, datasets and the
//! sinks is immutable.

mod application;
mod checksums;
mod files;
mod inspection;
mod recognition;
mod summary;
mod traffic;
mod worker;

pub use files::{Progress, RunError, analyse, analyse_traced, check};
pub use summary::{Summary, Warning};

use checksums::ChecksumMode;
use linsang_app::Registry;
use linsang_base::config::{Node, Result};
use linsang_detect::RuleSet;
use linsang_eve::Outputs;

pub struct Engine {
    pub registry: &'static Registry,
    pub rules: RuleSet,
    pub outputs: Outputs,
    pub settings: Settings,
}

pub struct Settings {
    flows: linsang_flow::Settings,
    checksums: ChecksumMode,
    guess_transactions: bool,
}

impl Settings {
    pub fn new(config: &Node) -> Result<Self> {
        let flows = linsang_flow::Settings::new(config)?;
        let guess_transactions = config.at("detect.guess-applayer-tx").flag(false)?;
        Ok(Self {
            guess_transactions,
            checksums: ChecksumMode::new(config, flows.validate_checksums)?,
            flows,
        })
    }
}
