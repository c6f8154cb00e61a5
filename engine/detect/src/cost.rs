//! What each rule costs and yields. Counts are exact; time is taken of a sample of the checks.
//!
//! A worker counts in a [`Meter`] of its own, and now and then adds that to the [`RuleStats`] that all share.

use crate::rule::Rule;
use linsang_base::json::Json;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// On average one check in so many is timed.
const SAMPLING: u32 = 128;
/// A longer sample is taken to have been interrupted, and would count the scheduler's doing many times over.
const LONGEST_SAMPLE: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Default)]
struct Cost {
    checks: u64,
    matches: u64,
    alerts: u64,
    nanoseconds: u64,
}

/// By gid and sid, so that it lasts across reloads.
#[derive(Default)]
pub struct RuleStats {
    totals: Mutex<BTreeMap<(u32, u32), Cost>>,
    times_all: AtomicBool,
}

impl RuleStats {
    /// Has the workers that start after this time every check.
    pub fn time_all(&self) {
        self.times_all.store(true, Relaxed);
    }

    /// Writes `rules` into an open object.
    pub fn write(&self, json: &mut Json) {
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner).clone();
        json.array("rules");
        for ((gid, sid), Cost { checks, matches, alerts, nanoseconds }) in totals {
            json.begin_object().field("gid", gid).field("sid", sid).field("checks", checks);
            json.field("matches", matches).field("alerts", alerts).field("nanoseconds", nanoseconds);
            json.end_object();
        }
        json.end_array();
    }
}

pub struct Meter {
    /// By rule number. Apart from the rest, so that the common step touches little memory.
    checks: Vec<u32>,
    /// The rules with any checks.
    checked: Vec<u32>,
    rest: hashbrown::HashMap<u32, Cost>,
    sampling: u32,
    /// Checks until the next that is timed.
    countdown: u32,
    random: u32,
    /// What reading the clock itself takes.
    overhead: Duration,
}

impl Meter {
    pub fn new(rules: usize, stats: &RuleStats) -> Self {
        let overhead = (0..16).map(|_| Instant::now().elapsed()).min().unwrap_or_default();
        let sampling = if stats.times_all.load(Relaxed) { 1 } else { SAMPLING };
        let (checks, checked, rest) = (vec![0; rules], Vec::new(), Default::default());
        Self { checks, checked, rest, sampling, countdown: sampling, random: 0x9e37_79b9, overhead }
    }

    /// Counts a check. If it is to be timed, returns its start, for [`Meter::end`].
    #[inline]
    pub fn begin(&mut self, rule: u32) -> Option<Instant> {
        let checks = &mut self.checks[rule as usize];
        if *checks == 0 {
            self.checked.push(rule);
        }
        *checks = checks.saturating_add(1);
        self.countdown -= 1;
        (self.countdown == 0).then(Instant::now)
    }

    #[cold]
    pub fn end(&mut self, rule: u32, began: Instant) {
        let taken = began.elapsed().saturating_sub(self.overhead);
        let taken = if self.sampling == 1 { taken } else { taken.min(LONGEST_SAMPLE) * self.sampling };
        self.rest.entry(rule).or_default().nanoseconds += taken.as_nanos() as u64;
        // A fixed interval could fall in step with the rules that each packet meets.
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.countdown = 1 + (self.random >> 16) % (2 * self.sampling - 1);
    }

    pub fn matched(&mut self, rule: u32) {
        self.rest.entry(rule).or_default().matches += 1;
    }

    pub fn alerted(&mut self, rule: u32) {
        self.rest.entry(rule).or_default().alerts += 1;
    }

    pub fn drain_into(&mut self, stats: &RuleStats, rules: &[Rule]) {
        let mut totals = stats.totals.lock().unwrap_or_else(PoisonError::into_inner);
        for rule in self.checked.drain(..) {
            let (meta, rest) = (&rules[rule as usize].meta, self.rest.remove(&rule).unwrap_or_default());
            let total = totals.entry((meta.gid, meta.sid)).or_default();
            total.checks += u64::from(std::mem::take(&mut self.checks[rule as usize]));
            total.matches += rest.matches;
            total.alerts += rest.alerts;
            total.nanoseconds += rest.nanoseconds;
        }
    }
}
