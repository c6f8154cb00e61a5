//! Why a rule did not fire, told by the evaluator itself.
//!
//! The evaluator is generic over a [`Tracer`], and with [`NoTrace`] compiles to code that has none.

use crate::facts::Facts;
use crate::rule::{Meta, Origin};
use linsang_base::json::{Base64, Json, Printable};
use linsang_base::{Direction, time::Timestamp};
use linsang_wire::{Tuple, protocol_name};
use std::collections::BTreeMap;
use std::net::IpAddr;

/// How much of a buffer an explanation shows.
const SHOWN_BYTES: usize = 2048;
/// How many flows an explanation keeps. Beyond them, the furthest misses give way.
const KEPT_FLOWS: usize = 1000;

/// Where one try of a rule stopped.
pub struct Miss<'a> {
    /// How many tests passed before it: the more, the nearer the miss.
    pub passed: usize,
    /// The option that failed, or the name of a test that is no option of its own.
    pub test: Result<Origin, &'static str>,
    /// The buffer's name and its bytes, after transforms.
    pub buffer: Option<(&'static str, &'a [u8])>,
}

impl Miss<'_> {
    /// The rule matched, and something kept its alert back.
    pub(crate) const fn withheld(reason: &'static str) -> Self {
        Self { passed: usize::MAX - 1, test: Err(reason), buffer: None }
    }
}

pub trait Tracer {
    const ON: bool;
    fn missed(&mut self, rule: &Meta, facts: &Facts<'_>, miss: Miss<'_>);
    fn alerted(&mut self, rule: &Meta, facts: &Facts<'_>);
}

pub struct NoTrace;

impl Tracer for NoTrace {
    const ON: bool = false;

    fn missed(&mut self, _: &Meta, _: &Facts<'_>, _: Miss<'_>) {}

    fn alerted(&mut self, _: &Meta, _: &Facts<'_>) {}
}

struct Nearest {
    passed: usize,
    time: Timestamp,
    tuple: Option<Tuple>,
    direction: Direction,
    /// The keyword, and the whole option if it is one; none if the rule alerted.
    failed: Option<(String, Option<String>)>,
    buffer: Option<(&'static str, Vec<u8>)>,
}

/// Keeps one rule's nearest miss in each flow.
pub struct Explainer {
    sid: u32,
    /// By flow id; 0 stands for all packets without a flow.
    flows: BTreeMap<u64, Nearest>,
    /// No miss that passed fewer tests than this can be among those kept.
    floor: usize,
}

impl Explainer {
    pub const fn new(sid: u32) -> Self {
        Self { sid, flows: BTreeMap::new(), floor: 0 }
    }

    fn keep(&mut self, rule: &Meta, facts: &Facts<'_>, miss: Option<Miss<'_>>) {
        let (flow, passed) =
            (facts.flow.map_or(0, |flow| flow.id), miss.as_ref().map_or(usize::MAX, |miss| miss.passed));
        if rule.sid != self.sid
            || passed < self.floor
            || self.flows.get(&flow).is_some_and(|kept| kept.passed >= passed)
        {
            return;
        }
        let name_option = |origin: Origin| {
            let option = *linsang_syntax::parse(&rule.text).ok()?.options.get(usize::from(origin))?;
            Some((
                option.name.text.to_owned(),
                Some(
                    rule.text[option.name.at..]
                        .get(..option.value.at + option.value.text.len() - option.name.at)?
                        .to_owned(),
                ),
            ))
        };
        let failed = miss
            .as_ref()
            .and_then(|miss| miss.test.map_or_else(|test| Some((test.to_owned(), None)), name_option));
        let buffer = miss
            .and_then(|miss| miss.buffer)
            .map(|(name, bytes)| (name, bytes[..bytes.len().min(SHOWN_BYTES)].to_vec()));
        self.flows.insert(
            flow,
            Nearest {
                passed,
                time: facts.time,
                tuple: facts.tuple,
                direction: facts.direction,
                failed,
                buffer,
            },
        );
        if self.flows.len() > 2 * KEPT_FLOWS {
            let kept = self.nearest_first();
            self.floor = kept.last().map_or(0, |last| last.1.passed);
            self.flows = kept.into_iter().collect();
        }
    }

    fn nearest_first(&mut self) -> Vec<(u64, Nearest)> {
        let mut flows: Vec<_> = std::mem::take(&mut self.flows).into_iter().collect();
        flows.sort_by_key(|(_, nearest)| (std::cmp::Reverse(nearest.passed), nearest.time));
        flows.truncate(KEPT_FLOWS);
        flows
    }

    /// Writes `sid`, `matched` and `flows`, the nearest first, into an open object.
    pub fn write(mut self, json: &mut Json) {
        let flows = self.nearest_first();
        json.field("sid", self.sid)
            .field("matched", flows.iter().any(|flow| flow.1.failed.is_none()))
            .array("flows");
        for (id, nearest) in flows {
            json.begin_object()
                .optional("flow_id", Some(id).filter(|&id| id != 0))
                .field("matched", nearest.failed.is_none());
            if let Some(tuple) = nearest.tuple {
                json.field("src_ip", IpAddr::from(tuple.source)).field("src_port", tuple.source_port);
                json.field("dest_ip", IpAddr::from(tuple.destination))
                    .field("dest_port", tuple.destination_port);
                json.optional("proto", protocol_name(tuple.protocol))
                    .field("direction", nearest.direction.name());
            }
            if let Some((keyword, option)) = &nearest.failed {
                json.field("failed_keyword", keyword).optional("failed_option", option.as_ref());
            }
            if let Some((name, bytes)) = &nearest.buffer {
                json.field("buffer", *name)
                    .field("bytes", Base64(bytes))
                    .field("bytes_printable", Printable(bytes));
            }
            json.end_object();
        }
        json.end_array();
    }
}

impl Tracer for Explainer {
    const ON: bool = true;

    fn missed(&mut self, rule: &Meta, facts: &Facts<'_>, miss: Miss<'_>) {
        self.keep(rule, facts, Some(miss));
    }

    fn alerted(&mut self, rule: &Meta, facts: &Facts<'_>) {
        self.keep(rule, facts, None);
    }
}
