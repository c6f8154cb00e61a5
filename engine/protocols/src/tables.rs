//! Bounded tables for protocols that keep many requests and handles open at once.

use linsang_app::omissions;
use std::collections::{BTreeMap, BTreeSet};

/// A map that forgets the entry that was used longest ago.
pub struct Recent<K, V> {
    entries: BTreeMap<K, (u64, V)>,
    by_age: BTreeMap<u64, K>,
    clock: u64,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), by_age: BTreeMap::new(), clock: 0 }
    }
}

impl<K: Ord + Clone, V> Recent<K, V> {
    /// Returns the value that had to go so that no more than `limit` stay.
    pub fn insert(&mut self, key: K, value: V, limit: usize) -> Option<V> {
        self.remove(&key);
        self.clock += 1;
        self.by_age.insert(self.clock, key.clone());
        self.entries.insert(key, (self.clock, value));
        let oldest = self.by_age.first_entry().filter(|_| self.entries.len() > limit.max(1))?.remove();
        self.entries.remove(&oldest).map(|entry| entry.1)
    }

    /// As [`Recent::insert`], for a cache whose losses are only counted, under the name `what`.
    pub fn remember(&mut self, key: K, value: V, limit: usize, what: &'static str) {
        omissions::note_if(self.insert(key, value, limit).is_some(), what);
    }

    pub fn get(&mut self, key: &K) -> Option<&mut V> {
        let (age, value) = self.entries.get_mut(key)?;
        if *age != self.clock {
            self.clock += 1;
            self.by_age.remove(&std::mem::replace(age, self.clock));
            self.by_age.insert(self.clock, key.clone());
        }
        Some(value)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (age, value) = self.entries.remove(key)?;
        self.by_age.remove(&age);
        Some(value)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.entries.values().map(|entry| &entry.1)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.entries.values_mut().map(|entry| &mut entry.1)
    }
}

/// The transactions that wait for an answer, by what the answer will quote. Several may share a key.
pub struct Pending<K> {
    by_key: BTreeSet<(K, u64)>,
    by_id: BTreeMap<u64, K>,
}

impl<K> Default for Pending<K> {
    fn default() -> Self {
        Self { by_key: BTreeSet::new(), by_id: BTreeMap::new() }
    }
}

impl<K: Ord + Copy> Pending<K> {
    /// Returns the oldest transaction if it had to go so that no more than `limit` wait.
    pub fn add(&mut self, key: K, id: u64, limit: usize) -> Option<u64> {
        self.by_key.insert((key, id));
        self.by_id.insert(id, key);
        (self.by_id.len() > limit.max(1)).then(|| self.take_oldest())?
    }

    /// Oldest first.
    pub fn under(&self, key: K) -> impl DoubleEndedIterator<Item = u64> {
        self.by_key.range((key, 0)..=(key, u64::MAX)).map(|entry| entry.1)
    }

    pub fn remove(&mut self, id: u64) {
        if let Some(key) = self.by_id.remove(&id) {
            self.by_key.remove(&(key, id));
        }
    }

    /// The oldest with this key, which then waits no longer.
    pub fn take(&mut self, key: K) -> Option<u64> {
        let oldest = self.under(key).next();
        oldest.inspect(|&id| self.remove(id))
    }

    pub fn take_oldest(&mut self) -> Option<u64> {
        self.by_id.keys().next().copied().inspect(|&id| self.remove(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_entry_used_longest_ago_makes_room() {
        let mut table = Recent::default();
        assert_eq!([table.insert(1, 'a', 2), table.insert(2, 'b', 2)], [None, None]);
        table.get(&1);
        assert_eq!(table.insert(3, 'c', 2), Some('b'));
        assert_eq!(table.values().collect::<String>(), "ac");
    }

    #[test]
    fn a_cache_counts_what_it_forgets() {
        let mut cache = Recent::default();
        let mut remember = |key| crate::testing::omitted(|| cache.remember(key, (), 2, "names"));
        assert_eq!([1, 2, 2, 3].map(&mut remember), [vec![], vec![], vec![], vec!["names"]]);
    }

    #[test]
    fn requests_that_share_a_key_are_answered_in_order() {
        let mut pending = Pending::default();
        let dropped = [('a', 0), ('b', 1), ('a', 2), ('a', 3)].map(|(key, id)| pending.add(key, id, 3));
        assert_eq!(dropped, [None, None, None, Some(0)]);
        assert_eq!(['a'; 3].map(|key| pending.take(key)), [Some(2), Some(3), None]);
    }
}
