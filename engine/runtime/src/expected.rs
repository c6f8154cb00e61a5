//! Connections that a parser has been told are coming, such as FTP's data channel.
//!
//! Workers share these, since the new connection may fall to another. They take the lock only while any is awaited.

use linsang_app::{Note, ProtocolId, omissions};
use linsang_base::address::Address;
use linsang_base::sync::lock;
use linsang_base::time::Timestamp;
use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const PATIENCE_SECONDS: u32 = 30;
const MOST_AWAITED: usize = 65_536;

/// The client, the server and its port.
pub type Ends = (Address, Address, u16);

pub struct Expectation {
    pub protocol: ProtocolId,
    pub parent: u64,
    pub note: Note,
}

#[derive(Default)]
struct Awaited {
    by_ends: HashMap<Ends, (Timestamp, Expectation)>,
    /// Oldest first.
    order: VecDeque<(Timestamp, Ends)>,
}

#[derive(Default)]
pub struct Expectations {
    awaited: Mutex<Awaited>,
    /// When the last one lapses, in microseconds.
    until: AtomicU64,
}

impl Expectations {
    pub fn add(&self, ends: Ends, expectation: Expectation, now: Timestamp) {
        let until = now.plus_seconds(PATIENCE_SECONDS);
        let Awaited { by_ends, order } = &mut *lock(&self.awaited);
        while let Some(&(lapses, old)) =
            order.front().filter(|oldest| oldest.0 < now || order.len() >= MOST_AWAITED)
        {
            order.pop_front();
            if by_ends.get(&old).is_some_and(|held| held.0 == lapses) {
                omissions::note_if(lapses >= now, "announced connections");
                by_ends.remove(&old);
            }
        }
        by_ends.insert(ends, (until, expectation));
        order.push_back((until, ends));
        self.until.fetch_max(until.micros(), Relaxed);
    }

    #[inline]
    pub fn claim(&self, ends: Ends, now: Timestamp) -> Option<Expectation> {
        if self.until.load(Relaxed) < now.micros() {
            return None;
        }
        let (until, expectation) = lock(&self.awaited).by_ends.remove(&ends)?;
        (now <= until).then_some(expectation)
    }
}
