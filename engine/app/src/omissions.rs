//! What parsers left out at limits that have no anomaly event: ordinary traffic can reach them, or no transaction is
//! to blame. Each worker's thread keeps its own tally.

use std::cell::RefCell;
use std::collections::BTreeMap;

/// How often each limit was passed, by what it limits.
pub type Tally = BTreeMap<&'static str, u64>;

thread_local! {
    static TALLY: RefCell<Tally> = const { RefCell::new(Tally::new()) };
}

/// `what` names the limit for a user, as in "certificates in a TLS chain".
#[cold]
pub fn note(what: &'static str) {
    TALLY.with_borrow_mut(|tally| *tally.entry(what).or_default() += 1);
}

#[inline]
pub fn note_if(is_over: bool, what: &'static str) {
    if is_over {
        note(what);
    }
}

pub fn total() -> u64 {
    TALLY.with_borrow(|tally| tally.values().sum())
}

/// The tally so far. A new one begins.
pub fn take() -> Tally {
    TALLY.take()
}
