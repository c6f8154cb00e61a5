//! What a running sensor asks of the command line: its rules again, and somewhere to speak.

use crate::arguments::Arguments;
use crate::configuration::{self, Folders};
use crate::console::{Console, Failure};
use crate::rules;
use linsang_app::Registry;
use linsang_base::config::Node;
use linsang_detect::RuleSet;
use linsang_runtime::{Host, Warning};

pub struct Operator<'a> {
    pub arguments: &'a Arguments,
    pub config: Node,
    pub registry: &'static Registry,
    pub folders: &'a Folders,
    pub console: &'a mut Console,
}

impl Host for Operator<'_> {
    /// The configuration is read again too, for its variables and its list of rule files.
    fn load_rules(&mut self, running: &RuleSet) -> Result<RuleSet, String> {
        let loaded = configuration::load(self.arguments).map_err(Failure::from).and_then(|config| {
            let (rules, faults) = rules::load(
                self.arguments,
                &config,
                self.registry,
                self.folders,
                Some(running),
                self.console,
            )?;
            // A few refused rules are usual in a feed. Nothing but refusals is an error page, or a cut file.
            let hopeless = faults.missing_file || (faults.refused_rule && rules.counts.loaded == 0);
            if hopeless || (faults.any() && self.arguments.faults_are_fatal()) {
                return Err(Failure::new("refused_rules", "not all rules could be loaded"));
            }
            self.config = config;
            Ok(rules)
        });
        loaded.map_err(|failure| failure.message)
    }

    fn setting(&self, key: &str) -> Option<String> {
        self.config.at(key).text().map(str::to_owned)
    }

    fn started(&mut self) {
        self.console.started();
    }

    fn reloaded(&mut self) {
        self.console.reloaded();
    }

    fn recovered(&mut self, code: &str) {
        self.console.recovered(code);
    }

    fn warn(&mut self, warning: &Warning) {
        self.console.warn(warning.code, &warning.message);
    }
}
