//! Runs the binary in a folder of its own.

use crate::traffic::Capture;
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;

pub struct Folder(tempfile::TempDir);

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub events: Vec<Value>,
    pub report: Vec<Value>,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        _ = std::fs::remove_file(self.path("eve.json"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_linsang-engine"));
        let output = command
            .current_dir(self.0.path())
            .env("TZ", "UTC")
            .args(["--cache-dir", "cache", "--report", "report"])
            .args(arguments)
            .output()
            .unwrap();
        let lines = |name| {
            std::fs::read_to_string(self.path(name))
                .unwrap_or_default()
                .lines()
                .map(|line| serde_json::from_str(line).expect(line))
                .collect()
        };
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome {
            code: output.status.code(),
            stdout,
            stderr,
            events: lines("eve.json"),
            report: lines("report"),
        }
    }

    /// Runs rules on a capture, and fails unless all of them load and nothing goes wrong.
    pub fn analyse(self, capture: &Capture, rules: &str, arguments: &[&str]) -> Outcome {
        let folder = self.with("test.pcap", capture.pcap()).with("test.rules", rules);
        let fixed =
            ["-r", "test.pcap", "-S", "test.rules", "--init-errors-fatal", "--set", "packet-alert-max=999"];
        let outcome = folder.run(&[&fixed, arguments].concat());
        assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
        assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
        outcome
    }
}

pub fn analyse(capture: &Capture, rules: &str, arguments: &[&str]) -> Outcome {
    Folder::new().analyse(capture, rules, arguments)
}

/// Rules from `protocol: options`, with sids from 1.
pub fn numbered<S: AsRef<str>>(rules: &[S]) -> String {
    let rule = |(sid, rule): (u32, &S)| {
        let (protocol, options) = rule.as_ref().split_once(": ").or(rule.as_ref().rsplit_once(':')).unwrap();
        let action = if protocol.contains(' ') { "" } else { "alert " };
        let ends = if protocol.contains("> ") { "" } else { " any any -> any any" };
        format!("{action}{protocol}{ends} ({options} sid:{sid};)\n")
    };
    (1..).zip(rules).map(rule).collect()
}

impl Outcome {
    pub fn of_type(&self, kind: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["event_type"] == kind).collect()
    }

    /// Each alert's sid, and its packet's number or 0.
    pub fn alerts(&self) -> Vec<(u64, u64)> {
        let describe = |alert: &Value| {
            (alert["alert"]["signature_id"].as_u64().unwrap(), alert["pcap_cnt"].as_u64().unwrap_or(0))
        };
        self.of_type("alert").into_iter().map(describe).collect()
    }

    pub fn sids(&self) -> Vec<u64> {
        self.alerts().into_iter().map(|alert| alert.0).collect()
    }

    pub fn told(&self, kind: &str) -> Vec<&Value> {
        self.report.iter().filter(|message| message["type"] == kind).collect()
    }

    pub fn warning_codes(&self) -> Vec<&str> {
        self.told("warning").into_iter().map(|warning| warning["code"].as_str().unwrap()).collect()
    }

    pub fn counter(&self, path: &str) -> u64 {
        self.of_type("stats")
            .last()
            .unwrap()
            .pointer(&format!("/stats/{}", path.replace('.', "/")))
            .unwrap()
            .as_u64()
            .unwrap()
    }
}
