//! What the engine tells whoever started it: lines for people, and with `--report`, JSON for programs.

use linsang_base::counters::Counter;
use linsang_base::json::{Json, Null, Plain};
use linsang_base::time::Clock;
use linsang_detect::{Note, RuleCounts, RuleStats, Severity};
use linsang_runtime::{Progress, Summary};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// The version of the report's format. It changes only if a reader of the old one would be misled.
const REPORT_FORMAT: u32 = 1;

/// Why the engine gave up.
pub struct Failure {
    /// A stable name, for programs.
    pub code: &'static str,
    pub message: String,
    /// What a person at the shell is told before the message, such as the capture's path.
    pub subject: Option<String>,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string(), subject: None }
    }
}

impl From<linsang_base::config::ConfigError> for Failure {
    fn from(error: linsang_base::config::ConfigError) -> Self {
        Self::new("bad_configuration", error)
    }
}

pub struct Console {
    report: Option<Box<dyn Write>>,
    /// Standard output carries JSON, so lines for people all go to standard error.
    stdout_is_taken: bool,
    verbose: bool,
}

impl Console {
    pub fn new(report: Option<&Path>, stdout_is_taken: bool, verbose: bool) -> io::Result<Self> {
        let to_stdout = report == Some(Path::new("-"));
        let report: Option<Box<dyn Write>> = match report {
            Some(_) if to_stdout => Some(Box::new(io::stdout())),
            Some(path) => Some(Box::new(File::create(path)?)),
            None => None,
        };
        let mut console = Self { report, stdout_is_taken: stdout_is_taken || to_stdout, verbose };
        console.tell("hello", |json| {
            _ = json.field("format", REPORT_FORMAT).field("version", env!("CARGO_PKG_VERSION"))
        });
        Ok(console)
    }

    /// A reader that has gone away is no reason to stop the analysis, so errors in writing are dropped.
    fn tell(&mut self, kind: &str, members: impl FnOnce(&mut Json)) {
        if let Some(report) = &mut self.report {
            let mut json = Json::default();
            members(json.begin_object().field("type", kind));
            _ = report.write_all(json.end_record().as_bytes()).and_then(|()| report.flush());
        }
    }

    /// Rules and file names come from outside, so their control characters never reach a terminal.
    fn say(&self, level: &str, text: impl Display) {
        let text = text.to_string().replace(char::is_control, "\u{fffd}");
        _ = match level {
            "Notice" | "Info" if !self.stdout_is_taken => writeln!(io::stdout(), "{level}: {text}"),
            _ => writeln!(io::stderr(), "{level}: {text}"),
        };
    }

    pub fn notice(&self, text: impl Display) {
        self.say("Notice", text);
    }

    pub fn info(&self, text: impl Display) {
        if self.verbose {
            self.say("Info", text);
        }
    }

    pub fn warn(&mut self, code: &str, message: &str) {
        self.say("Warning", message);
        self.tell("warning", |json| _ = json.field("code", code).field("message", message));
    }

    pub fn recovered(&mut self, code: &str) {
        self.notice(format_args!("Recovered from {code}"));
        self.tell("recovered", |json| _ = json.field("code", code));
    }

    pub fn fail(&mut self, Failure { code, message, subject }: &Failure) {
        self.say(
            "Error",
            format_args!(
                "{}{message}",
                subject.as_ref().map_or(String::new(), |subject| format!("{subject}: "))
            ),
        );
        self.tell("error", |json| _ = json.field("code", *code).field("message", message));
    }

    pub fn note(&mut self, Note { severity, place, sid, message, code, fix }: &Note) {
        let Some((file, place)) = place else { return self.warn("rule_set", message) };
        let (level, kind, outcome) = match severity {
            Severity::Refused => ("Error", "rule_error", ""),
            Severity::Skipped => ("Warning", "rule_skipped", "skipped: "),
            Severity::Warning => ("Warning", "rule_warning", ""),
        };
        let rule = sid.map_or(String::new(), |sid| format!(" (sid {sid})"));
        self.say(
            level,
            format_args!("{}:{}:{}: {outcome}{message}{rule}", file.display(), place.line, place.column),
        );
        self.tell(kind, |json| {
            json.field("file", &*file.to_string_lossy())
                .field("line", place.line)
                .field("column", place.column);
            match sid {
                Some(sid) => json.field("sid", *sid),
                None => json.field("sid", Null),
            };
            json.field("message", message).optional("code", *code);
            if let Some(fix) = fix {
                json.object("fix").field("length", fix.length).field("text", &fix.text).end_object();
            }
        });
    }

    pub fn rules(&mut self, RuleCounts { loaded, failed, skipped }: RuleCounts) {
        self.notice(format_args!(
            "{loaded} rules successfully loaded, {failed} rules failed, {skipped} rules skipped"
        ));
        self.tell("rules", |json| {
            _ = json.field("loaded", loaded).field("failed", failed).field("skipped", skipped)
        });
    }

    pub fn rule_stats(&mut self, stats: &RuleStats) {
        self.tell("rule_stats", |json| stats.write(json));
    }

    pub fn started(&mut self) {
        self.notice("Engine started");
        self.tell("started", |_| {});
    }

    pub fn reloaded(&mut self) {
        self.notice("Rule reload complete");
        self.tell("reloaded", |_| {});
    }

    pub fn progress(&mut self, Progress { bytes_read, bytes_total, packets }: Progress) {
        self.tell("progress", |json| {
            _ = json
                .field("bytes_read", bytes_read)
                .field("bytes_total", bytes_total)
                .field("packets", packets)
        });
    }

    pub fn summary(&mut self, summary: &Summary) {
        summary.warnings().iter().for_each(|warning| self.warn(warning.code, &warning.message));
        let [packets, bytes, flows, alerts] =
            [Counter::Packets, Counter::Bytes, Counter::Flows, Counter::Alerts]
                .map(|counter| summary.stats.counters[counter]);
        self.notice(format_args!("Read {packets} packets, {bytes} bytes, {flows} flows; {alerts} alerts"));
        self.tell("summary", |json| {
            json.field("packets", packets).field("bytes", bytes).field("flows", flows);
            let mut clock = Clock::local();
            match summary.span {
                Some((first, last)) => json
                    .field("first_packet", Plain(&clock.format(first)))
                    .field("last_packet", Plain(&clock.format(last))),
                None => json.field("first_packet", Null).field("last_packet", Null),
            };
            json.object("events");
            summary.events.iter().for_each(|(kind, &count)| _ = json.field(kind, count));
            json.end_object();
        });
    }
}
