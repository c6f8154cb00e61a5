//! One cap on the transactions, bodies, files and inflated messages that all flows hold for rules.
//!
//! Each has a limit of its own, but a hundred compressed bytes can reach it, and a flow may hold thousands.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

/// Memory is counted in these. A holder's first is free, so most never touch the shared count.
const UNIT: usize = 4096;

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);
static USED: AtomicUsize = AtomicUsize::new(0);
static REFUSALS: AtomicU64 = AtomicU64::new(0);

pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

pub fn limit() -> usize {
    LIMIT.load(Relaxed)
}

pub fn used() -> usize {
    USED.load(Relaxed)
}

/// How many holders were cut short.
pub fn refusals() -> u64 {
    REFUSALS.load(Relaxed)
}

/// One holder's part.
#[derive(Debug, Default)]
pub struct Share {
    units: u32,
    is_refused: bool,
}

impl Share {
    pub const NONE: Self = Self { units: 0, is_refused: false };

    /// How many of `bytes` it may hold in all. Once that has been too few, the share grows no more.
    #[inline]
    pub fn cover(&mut self, bytes: usize) -> usize {
        if bytes > self.size() && !self.is_refused {
            self.grow(bytes - self.size());
        }
        bytes.min(self.size())
    }

    /// For a holder whose size goes up and down, and that makes room when it is refused.
    #[inline]
    pub fn resize(&mut self, bytes: usize) {
        self.is_refused = false;
        if bytes > self.size() {
            self.grow(bytes - self.size());
        } else if self.units > 0 {
            let spare = ((self.size() - bytes) / UNIT).min(self.units as usize);
            self.units -= spare as u32;
            USED.fetch_sub(spare * UNIT, Relaxed);
        }
    }

    #[inline]
    pub fn empty(&mut self) {
        if self.units > 0 {
            USED.fetch_sub(std::mem::take(&mut self.units) as usize * UNIT, Relaxed);
        }
    }

    pub const fn is_refused(&self) -> bool {
        self.is_refused
    }

    pub const fn size(&self) -> usize {
        (self.units as usize + 1) * UNIT
    }

    fn grow(&mut self, bytes: usize) {
        let more = bytes.next_multiple_of(UNIT);
        let fits = |used: usize| used.checked_add(more).filter(|&used| used <= limit());
        self.is_refused = USED.fetch_update(Relaxed, Relaxed, fits).is_err();
        if self.is_refused {
            REFUSALS.fetch_add(1, Relaxed);
        } else {
            self.units += (more / UNIT) as u32;
        }
    }
}

impl Drop for Share {
    #[inline]
    fn drop(&mut self) {
        self.empty();
    }
}
