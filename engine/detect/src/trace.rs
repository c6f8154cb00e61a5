//! How the evaluator tells of its work. With [`NoTrace`] it compiles to code that does not.

use crate::facts::Facts;
use crate::rule::{Meta, Origin};
use std::ops::Range;

/// Where one try of a rule stopped.
#[derive(Clone, Copy)]
pub struct Miss {
    /// How many tests passed before it: the more, the nearer the miss.
    pub passed: usize,
    /// The option that failed, or the name of a test that is no option of its own.
    pub test: Result<Origin, &'static str>,
    /// The id of the suppression that hid the match.
    pub suppression: Option<u64>,
}

impl Miss {
    pub(crate) const WITHHELD: usize = usize::MAX - 1;
    /// Nearer than a test that failed before the flow was passed, as later data might have held.
    pub(crate) const PASSED_FLOW: usize = usize::MAX - 2;

    pub(crate) const fn new(passed: usize, test: Result<Origin, &'static str>) -> Self {
        Self { passed, test, suppression: None }
    }

    /// The rule matched, and something kept its alert back.
    pub(crate) const fn withheld(reason: &'static str) -> Self {
        Self::new(Self::WITHHELD, Err(reason))
    }
}

/// A buffer that was searched, after transforms.
pub struct Searched<'a> {
    pub name: &'static str,
    pub bytes: &'a [u8],
    /// Where a body's window starts.
    pub offset: usize,
    /// What had matched, at the try that came furthest.
    pub ranges: Vec<Range<usize>>,
    /// The content that was then not found.
    pub lacking: Option<&'a [u8]>,
}

/// All but the first two are told only of rules that it follows.
pub trait Tracer {
    const ON: bool = true;
    fn follows(&self, _rule: &Meta, _facts: &Facts<'_>) -> bool {
        false
    }
    /// A `pass` rule has ended inspection of the packet or its flow.
    fn passed_by(&mut self, _rule: &Meta, _facts: &Facts<'_>) {}
    /// A try begins.
    fn trying(&mut self) {}
    fn held(&mut self, _option: Origin) {}
    /// `miss` is none if all was found.
    fn searched(&mut self, _rule: &Meta, _facts: &Facts<'_>, _searched: Searched<'_>, _miss: Option<Miss>) {}
    fn missed(&mut self, _rule: &Meta, _facts: &Facts<'_>, _miss: Miss) {}
    fn alerted(&mut self, _rule: &Meta, _facts: &Facts<'_>) {}
}

pub struct NoTrace;

impl Tracer for NoTrace {
    const ON: bool = false;
}
