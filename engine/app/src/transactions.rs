//! A flow's transactions, each with the engine's notes on it, and the view of one with its type erased.

use crate::file::{self, File};
use crate::{Body, ErasedTest, Getter, Progress, Protocol, Request, Test, Transaction};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

/// The engine's own notes on a transaction.
#[derive(Debug, Default)]
pub struct Slot {
    pub id: u64,
    /// Indices into the protocol's event names, in the order they were raised.
    pub events: Vec<u8>,
    pub events_logged: usize,
    pub logged: bool,
    /// Both streams have ended or the parser has failed, so it will get no further.
    pub abandoned: bool,
    /// The parser touched it since rules last looked.
    pub changed: PerDirection<bool>,
    pub inspection: PerDirection<Inspection>,
    /// A rule has asked for all its files to be stored.
    pub stores: Cell<PerDirection<bool>>,
    /// A rule has asked for it not to be logged.
    pub unlogged: Cell<bool>,
    /// A rule has asked for its certificates to be stored, and they have not been yet.
    pub archived: Cell<bool>,
    /// A bit for each field that has been looked up in the watch lists.
    pub listed: Cell<u8>,
    /// The bits that rules have set on it, by the numbers of their names.
    pub bits: RefCell<Vec<u32>>,
}

/// What detection remembers about one direction of a transaction.
#[derive(Debug, Default)]
pub struct Inspection {
    /// Fields that are whole at a lower progress than this have been looked at.
    pub next_progress: Progress,
    pub rules: Vec<PendingRule>,
}

/// A rule that has matched in part, that has ended, or whose fast pattern is still inside a body's window.
#[derive(Clone, Copy, Debug, Default)]
pub struct PendingRule {
    pub rule: u32,
    /// A bit for each of the rule's clauses that has matched.
    pub matched: u32,
    /// The rule is tried on each window that starts before this offset.
    pub until: usize,
    /// For a rule on files: the first that it is not done with.
    pub file: u16,
    pub ended: bool,
}

/// Any protocol's transaction. A `keyword` is an index into that protocol's declarations.
pub trait AnyTransaction {
    fn progress(&self, direction: Direction) -> Progress;
    fn only_direction(&self) -> Option<Direction>;
    fn buffer(&self, keyword: usize, direction: Direction, index: usize) -> Option<&[u8]>;
    fn body(&self, keyword: usize, direction: Direction, index: usize) -> Option<&Body>;
    fn integer(&self, keyword: usize, direction: Direction, index: usize) -> Option<u64>;
    /// Applies the one among `tests` that is for this protocol's transactions.
    fn passes(&self, tests: &[ErasedTest], direction: Direction) -> bool;
    fn files(&self, direction: Direction) -> &[File];
    fn files_mut(&mut self, direction: Direction) -> &mut [File];
    fn slot(&self) -> &Slot;
    fn slot_mut(&mut self) -> &mut Slot;
    /// Records that rules have seen this direction as it stands.
    fn inspected(&mut self, direction: Direction);
    fn is_loggable(&self) -> bool;
    /// `chosen` is as for [`Protocol::log_for_alert_with`].
    fn log_for_alert(&self, chosen: &[&str], json: &mut Json);
    fn log_for_file(&self, json: &mut Json);
}

pub(crate) struct Held<P: Protocol> {
    pub slot: Slot,
    pub transaction: P::Transaction,
}

impl<P: Protocol> Held<P> {
    /// The keywords on files are numbered after the protocol's own.
    fn of_file(keyword: usize) -> &'static Getter<File> {
        &file::keywords::KEYWORDS[keyword - P::KEYWORDS.len()].getter
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.transaction.size()
    }

    pub fn is_complete(&self, only: Option<Direction>) -> bool {
        let complete = |direction| self.transaction.progress(direction) >= P::INFO.complete(direction);
        match self.transaction.only_direction().or(only) {
            Some(direction) => complete(direction),
            None => Direction::BOTH.into_iter().all(complete),
        }
    }
}

impl<P: Protocol> AnyTransaction for Held<P> {
    fn progress(&self, direction: Direction) -> Progress {
        self.transaction.progress(direction)
    }

    fn only_direction(&self) -> Option<Direction> {
        self.transaction.only_direction()
    }

    fn buffer(&self, keyword: usize, direction: Direction, index: usize) -> Option<&[u8]> {
        match P::KEYWORDS.get(keyword) {
            Some(own) => own.getter.buffer(&self.transaction, direction, index),
            None => Self::of_file(keyword).buffer(self.files(direction).get(index)?, direction, 0),
        }
    }

    fn body(&self, keyword: usize, direction: Direction, index: usize) -> Option<&Body> {
        match P::KEYWORDS.get(keyword) {
            Some(own) => own.getter.body(&self.transaction, direction, index),
            None => Self::of_file(keyword).body(self.files(direction).get(index)?, direction, 0),
        }
    }

    fn integer(&self, keyword: usize, direction: Direction, index: usize) -> Option<u64> {
        match P::KEYWORDS.get(keyword) {
            Some(own) => own.getter.integer(&self.transaction, direction, index),
            None => Self::of_file(keyword).integer(self.files(direction).get(index)?, direction, 0),
        }
    }

    fn passes(&self, tests: &[ErasedTest], direction: Direction) -> bool {
        let own = tests.iter().find_map(|test| test.downcast_ref::<Test<P::Transaction>>());
        own.is_some_and(|test| test(&self.transaction, direction))
    }

    fn files(&self, direction: Direction) -> &[File] {
        self.transaction.files(direction)
    }

    fn files_mut(&mut self, direction: Direction) -> &mut [File] {
        self.transaction.files_mut(direction)
    }

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn slot_mut(&mut self) -> &mut Slot {
        &mut self.slot
    }

    fn inspected(&mut self, direction: Direction) {
        self.slot.changed[direction] = false;
        self.files_mut(direction).iter_mut().for_each(File::inspected);
        self.transaction.inspected(direction);
    }

    fn is_loggable(&self) -> bool {
        self.slot.abandoned || self.transaction.logs_early() || self.is_complete(None)
    }

    fn log_for_alert(&self, chosen: &[&str], json: &mut Json) {
        P::log_for_alert_with(&self.transaction, self.slot.id, chosen, json);
    }

    fn log_for_file(&self, json: &mut Json) {
        P::log_for_file(&self.transaction, self.slot.id, json);
    }
}

pub(crate) struct Transactions<P: Protocol> {
    pub live: VecDeque<Held<P>>,
    pub next_id: u64,
    pub requests: Vec<Request>,
    pub changed: PerDirection<bool>,
}

impl<P: Protocol> Transactions<P> {
    pub fn push(&mut self, transaction: P::Transaction, parsing: Direction) -> u64 {
        let mut slot = Slot { id: self.next_id, ..Slot::default() };
        let direction = transaction.only_direction().unwrap_or(parsing);
        slot.changed[direction] = true;
        self.changed[direction] = true;
        if self.live.capacity() == 0 {
            // Most flows never hold two at once.
            self.live.reserve_exact(1);
        }
        self.live.push_back(Held { slot, transaction });
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn position(&self, id: u64) -> Option<usize> {
        if self.live.back()?.slot.id == id {
            return Some(self.live.len() - 1);
        }
        self.live.binary_search_by_key(&id, |held| held.slot.id).ok()
    }
}
