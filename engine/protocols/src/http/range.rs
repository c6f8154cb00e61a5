//! Partial responses (RFC 9110 section 14.4), and the files that they add up to.
//!
//! A download's parts come over several connections, so all workers share one store. It is locked once for
//! each part, when that is whole.

use super::framing::leading_number;
use linsang_app::omissions;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

/// What a file or a part is counted as, besides its bytes.
const OVERHEAD: usize = 128;
const LIMITED: &str = "HTTP ranges that wait to be joined";

/// `bytes 0-499/1234`, where either side of the slash may be `*`.
#[derive(Clone, Copy, Default)]
pub struct ContentRange {
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub size: Option<u64>,
}

impl ContentRange {
    pub fn read(value: &[u8]) -> Self {
        let mut halves = value.strip_prefix(b"bytes").unwrap_or_default().split(|&byte| byte == b'/');
        let mut ends =
            halves.next().unwrap_or_default().split(|&byte| byte == b'-').map(|end| leading_number(end, 10));
        let (start, end) = (ends.next().flatten(), ends.next().flatten());
        Self { start, end, size: halves.next().and_then(|size| leading_number(size, 10)) }
    }

    /// The first byte and the last, if a file of its size can have them.
    pub fn bounds(self) -> Option<(u64, u64)> {
        self.start
            .zip(self.end)
            .filter(|&(start, end)| start <= end && self.size.is_none_or(|size| end < size))
    }
}

/// The host, the target and the size.
type Key = (Vec<u8>, u64);

#[derive(Default)]
struct Download {
    /// By first byte: where each part stops, and those of its bytes that will be read.
    parts: BTreeMap<u64, (u64, Vec<u8>)>,
    /// All bytes before this one have come.
    covered: u64,
    weight: usize,
    /// Its key in [`Downloads::by_age`].
    age: u64,
}

#[derive(Default)]
struct Downloads {
    by_key: HashMap<Key, Download>,
    by_age: BTreeMap<u64, Key>,
    clock: u64,
    weight: usize,
}

/// Over its `memcap`, it forgets the downloads that have been idle longest.
#[derive(Clone)]
pub struct Store {
    downloads: Arc<Mutex<Downloads>>,
    memcap: usize,
}

/// One part on its way in.
pub struct Part {
    store: Store,
    key: Key,
    start: u64,
    stop: u64,
    position: u64,
    /// No byte of the file from here on will be read.
    depth: u64,
    bytes: Vec<u8>,
}

impl Store {
    pub const DEFAULT_MEMCAP: usize = 100 << 20;

    pub fn new(memcap: usize) -> Self {
        Self { downloads: Arc::default(), memcap }
    }

    /// None for a part that is all of its file, or whose file could not be held.
    pub fn part(&self, resource: Vec<u8>, range: ContentRange, depth: u64) -> Option<Part> {
        let ((start, end), size) = (range.bounds()?, range.size?);
        let (is_part, fits) = (end + 1 - start < size, size.min(depth) <= self.memcap as u64);
        omissions::note_if(is_part && !fits, LIMITED);
        (is_part && fits).then(|| Part {
            store: self.clone(),
            key: (resource, size),
            start,
            stop: end + 1,
            position: start,
            depth,
            bytes: Vec::new(),
        })
    }
}

impl Downloads {
    fn remove(&mut self, key: &Key) -> Option<Download> {
        let download = self.by_key.remove(key)?;
        self.by_age.remove(&download.age);
        self.weight -= download.weight;
        Some(download)
    }

    fn insert(&mut self, key: Key, download: Download, memcap: usize) {
        (self.clock, self.weight) = (self.clock + 1, self.weight + download.weight);
        self.by_age.insert(self.clock, key.clone());
        self.by_key.insert(key, Download { age: self.clock, ..download });
        while self.weight > memcap
            && let Some((_, oldest)) = self.by_age.pop_first()
        {
            omissions::note(LIMITED);
            self.remove(&oldest);
        }
    }
}

impl Part {
    pub fn push(&mut self, bytes: &[u8]) {
        let room = self.stop.min(self.depth).saturating_sub(self.position);
        self.bytes.extend_from_slice(&bytes[..room.min(bytes.len() as u64) as usize]);
        self.position = self.position.saturating_add(bytes.len() as u64);
    }

    /// Stores it. If that completes the file, returns its pieces in order. Of overlaps, the lowest part's stand.
    pub fn finish(self) -> Option<impl Iterator<Item = Vec<u8>>> {
        if self.position < self.stop {
            return None;
        }
        let mut downloads = self.store.downloads.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || Download { weight: OVERHEAD + 2 * self.key.0.len(), ..Download::default() };
        let mut download = downloads.remove(&self.key).unwrap_or_else(fresh);
        let known = download.parts.get(&self.start).map_or(0, |part| part.0).max(download.covered);
        if self.stop > known {
            download.weight += OVERHEAD + self.bytes.len();
            download.parts.insert(self.start, (self.stop, self.bytes));
            for (&start, part) in download.parts.range(self.start..) {
                if start > download.covered {
                    break;
                }
                download.covered = download.covered.max(part.0);
            }
        }
        if download.covered < self.key.1 {
            downloads.insert(self.key, download, self.store.memcap);
            return None;
        }
        let mut position: u64 = 0;
        Some(download.parts.into_iter().map(move |(start, (stop, mut bytes))| {
            bytes.drain(..position.saturating_sub(start).min(bytes.len() as u64) as usize);
            position = position.max(stop);
            bytes
        }))
    }
}
