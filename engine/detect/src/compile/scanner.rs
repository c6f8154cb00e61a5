//! The prefilter for one buffer: from its bytes to the rules whose fast pattern is in them.

use crate::program::Anchor;
use hashbrown::HashMap;
use linsang_matcher::{Compiler, Literal, LiteralScratch, LiteralSet};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// In a long buffer, literals that must end within this many bytes are sought apart, and only there. They
/// tend to be short, and would slow the search of all the rest.
const NEAR: u64 = 256;
/// More of a literal than this hardly makes it rarer, and costs time to compile.
const LONGEST: usize = 48;

/// A rule and its fast pattern.
pub type Probe<'a> = (u32, Anchor<'a>);

/// The distinct lists of literals that the scanners use, to be compiled together.
#[derive(Default)]
pub struct LiteralLists(HashMap<Vec<Literal>, usize>);

impl LiteralLists {
    fn number(&mut self, literals: Vec<Literal>) -> usize {
        let next = self.0.len();
        *self.0.entry(literals).or_insert(next)
    }

    /// Uses every core, longest list first.
    pub fn compile(self, compiler: &Compiler) -> Result<Vec<LiteralSet>, String> {
        let mut lists: Vec<_> = self.0.into_iter().collect();
        lists.sort_unstable_by_key(|(literals, _)| literals.len());
        let lists = Mutex::new(lists);
        let next = || lists.lock().ok()?.pop();
        let work = || {
            std::iter::from_fn(next)
                .map(|(literals, number)| (number, compiler.compile(&literals)))
                .collect::<Vec<_>>()
        };
        let mut sets: Vec<_> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..std::thread::available_parallelism().map_or(1, usize::from).min(8))
                .map(|_| scope.spawn(work))
                .collect();
            work()
                .into_iter()
                .chain(others.into_iter().flat_map(|other| other.join().expect("compiling does not panic")))
                .collect()
        });
        sets.sort_unstable_by_key(|set| set.0);
        sets.into_iter().map(|set| set.1).collect()
    }
}

#[derive(Clone, Copy)]
struct Entry {
    rule: u32,
    /// Inclusive bounds on where the literal ends.
    first: u32,
    last: u32,
    /// The longest buffer that the rule can match.
    largest: u32,
}

/// One set of literals, and the rules behind each.
struct Sieve {
    set: usize,
    /// None of its literals counts if it ends later than this.
    reach: usize,
    /// Nor in a buffer longer than this.
    largest: u32,
    /// Where each literal's entries start, and then where the last one's end.
    starts: Box<[u32]>,
    entries: Box<[Entry]>,
}

impl Sieve {
    fn new(probes: &[Probe<'_>], near: bool, lists: &mut LiteralLists) -> Self {
        let mut by_literal: BTreeMap<(&[u8], bool), Vec<Entry>> = BTreeMap::new();
        for &(rule, Anchor { content, ends, largest }) in probes {
            let bytes = content.needle.bytes();
            let [first, last, largest] =
                [ends.0, ends.1, largest].map(|end| end.try_into().unwrap_or(u32::MAX));
            let key = (&bytes[bytes.len().saturating_sub(LONGEST)..], content.needle.is_caseless());
            by_literal.entry(key).or_default().push(Entry { rule, first, last, largest });
        }
        let (mut literals, mut starts, mut entries) = (Vec::new(), vec![0], Vec::new());
        for ((bytes, caseless), mut rules) in by_literal {
            // A literal's first occurrence is all that matters, unless a rule wants a later one near the start.
            let once = !near || rules.iter().all(|entry| entry.first as usize <= bytes.len());
            if once {
                rules.iter_mut().for_each(|entry| entry.first = 0);
            }
            literals.push(Literal { bytes: bytes.into(), caseless, once });
            entries.extend(rules);
            starts.push(entries.len() as u32);
        }
        let reach =
            probes.iter().map(|probe| probe.1.ends.1).max().unwrap_or(0).try_into().unwrap_or(usize::MAX);
        let largest = entries.iter().map(|entry| entry.largest).max().unwrap_or(0);
        Self { set: lists.number(literals), reach, largest, starts: starts.into(), entries: entries.into() }
    }
}

#[derive(Default)]
pub struct Scanner(Vec<Sieve>);

impl Scanner {
    /// How far before new bytes a scan must start, to find a literal that ends in them.
    pub const OVERLAP: usize = LONGEST - 1;

    pub fn new(probes: Vec<Probe<'_>>, long_buffers: bool, lists: &mut LiteralLists) -> Self {
        let (near, anywhere): (Vec<_>, Vec<_>) =
            probes.into_iter().partition(|probe| long_buffers && probe.1.ends.1 <= NEAR);
        let filled = [(near, true), (anywhere, false)].into_iter().filter(|(probes, _)| !probes.is_empty());
        Self(filled.map(|(probes, near)| Sieve::new(&probes, near, lists)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Reports rules, perhaps more than once. `start` is where `bytes` lie in the whole buffer.
    #[inline]
    pub fn scan(
        &self,
        bytes: &[u8],
        start: usize,
        sets: &[LiteralSet],
        scratch: &mut LiteralScratch,
        mut found: impl FnMut(u32),
    ) {
        let size = (start + bytes.len()).try_into().unwrap_or(u32::MAX);
        for sieve in self.0.iter().filter(|sieve| size <= sieve.largest) {
            let bytes = &bytes[..bytes.len().min(sieve.reach.saturating_sub(start))];
            if bytes.is_empty() {
                continue;
            }
            sets[sieve.set].scan(bytes, scratch, |literal, end| {
                let end = (start + end).try_into().unwrap_or(u32::MAX);
                let entries =
                    &sieve.entries[sieve.starts[literal] as usize..sieve.starts[literal + 1] as usize];
                entries
                    .iter()
                    .filter(|entry| (entry.first..=entry.last).contains(&end) && size <= entry.largest)
                    .for_each(|entry| found(entry.rule));
            });
        }
    }
}
