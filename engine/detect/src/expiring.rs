//! State that outlives flows, such as thresholds and host bits. Workers share it, so it has a lock; only
//! rules that use it, and that have got as far as needing it, take that lock.

use hashbrown::HashMap;
use linsang_base::time::Timestamp;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

const CAPACITY: usize = 1 << 20;

pub struct Expiring<K, V> {
    entries: Mutex<HashMap<K, (Timestamp, V)>>,
    dropped: AtomicU64,
}

impl<K, V> Default for Expiring<K, V> {
    fn default() -> Self {
        Self { entries: Mutex::new(HashMap::new()), dropped: AtomicU64::new(0) }
    }
}

impl<K: Hash + Eq, V: Copy> Expiring<K, V> {
    fn lock(&self) -> MutexGuard<'_, HashMap<K, (Timestamp, V)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn holds(&self, key: &K, now: Timestamp) -> bool {
        self.lock().get(key).is_some_and(|entry| now <= entry.0)
    }

    /// Lets `change` replace a key's entry, which is a value and the last time at which it holds.
    pub fn update<R>(
        &self,
        key: K,
        now: Timestamp,
        change: impl FnOnce(&mut Option<(Timestamp, V)>) -> R,
    ) -> R {
        let mut entries = self.lock();
        let mut entry = entries.remove(&key).filter(|entry| now <= entry.0);
        let result = change(&mut entry);
        if let Some(entry) = entry {
            // Sweeping when the table would grow keeps the cost of an entry constant.
            if entries.len() == entries.capacity() || entries.len() >= CAPACITY {
                entries.retain(|_, entry| now <= entry.0);
                self.dropped.fetch_add(shed(&mut entries), Relaxed);
                let live = entries.len();
                entries.reserve(live.min(CAPACITY - live));
            }
            entries.insert(key, entry);
        }
        result
    }

    /// How many live entries were given up for lack of room.
    pub fn dropped(&self) -> u64 {
        self.dropped.load(Relaxed)
    }
}

fn shed<K, V>(entries: &mut HashMap<K, V>) -> u64 {
    let excess = entries.len().saturating_sub(CAPACITY * 3 / 4);
    entries.extract_if(|_, _| true).take(excess).count() as u64
}
