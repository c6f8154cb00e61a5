//! All of a store's segments, kept within its limit and from filling the disk.

use crate::index::{self, OPEN, SORTED};
use crate::recorder::Chunk;
use crate::segment::{self, FRAMES, Segment};
use linsang_base::folder::{self, naming, numbered};
use linsang_base::time::Timestamp;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io};

const LARGEST_SEGMENT: u64 = 64 << 20;
/// So that a segment's name tells which times it may hold, and retention by age has something to delete.
pub const LONGEST_SEGMENT: Duration = Duration::from_secs(600);
/// How often the folder is read again, since others may delete segments too.
const STOCKTAKING: Duration = Duration::from_secs(10);

pub struct Shelf {
    folder: PathBuf,
    /// With none, nothing is ever deleted.
    limit: Option<u64>,
    /// One for each link type.
    open: Vec<Segment>,
    /// Numbers and sizes, the first to go first.
    ended: VecDeque<(u64, u64)>,
    ended_bytes: u64,
    counted: Instant,
}

impl Shelf {
    pub fn new(folder: PathBuf, limit: Option<u64>) -> io::Result<Self> {
        // A segment that can't be sorted, as on a full disk, can still be searched.
        folder::numbers(&folder, OPEN)?.into_iter().for_each(|number| _ = segment::recover(&folder, number));
        let (open, ended) = Default::default();
        let mut shelf = Self { folder, limit, open, ended, ended_bytes: 0, counted: Instant::now() };
        shelf.take_stock();
        Ok(shelf)
    }

    pub fn bytes(&self) -> u64 {
        self.ended_bytes + self.open.iter().map(Segment::bytes).sum::<u64>()
    }

    fn take_stock(&mut self) {
        let size = |number| {
            let file = |extension| {
                fs::metadata(numbered(&self.folder, number, extension)).map_or(0, |file| file.len())
            };
            (number, file(FRAMES) + file(SORTED) + file(OPEN))
        };
        let mut numbers = folder::numbers(&self.folder, FRAMES).unwrap_or_default();
        numbers.retain(|&number| self.open.iter().all(|open| open.number != number));
        // What a wrong clock dated in the future would otherwise stay for ever.
        let now = Timestamp::now().plus_seconds(1).micros();
        numbers.sort_by_key(|&number| (number < now, number));
        self.ended = numbers.into_iter().map(size).collect();
        (self.ended_bytes, self.counted) = (self.ended.iter().map(|ended| ended.1).sum(), Instant::now());
    }

    pub fn add(&mut self, chunk: &Chunk) -> io::Result<()> {
        let needed = chunk.records.len() as u64 + chunk.entries.len() as u64 * index::ENTRY;
        let largest = self.limit.map_or(LARGEST_SEGMENT, |limit| LARGEST_SEGMENT.min(limit / 8));
        self.end(|open| open.bytes() >= largest);
        while self
            .limit
            .is_some_and(|limit| self.bytes() + needed > limit || folder::is_nearly_full(&self.folder))
        {
            if self.ended.is_empty() {
                self.end(|_| true);
            }
            let Some((number, size)) = self.ended.pop_front() else {
                return Err(io::Error::other(format!("there is no room in {}", self.folder.display())));
            };
            segment::delete(&self.folder, number);
            self.ended_bytes -= size;
        }
        let mut append = || match self.open.iter_mut().find(|open| open.link == chunk.link) {
            Some(open) => open.append(chunk),
            None => {
                let mut fresh = Segment::begin(&self.folder, chunk.link)?;
                let appended = fresh.append(chunk);
                self.open.push(fresh);
                appended
            }
        };
        append().map_err(|error| naming(&self.folder, "written", &error))
    }

    pub fn tend(&mut self) {
        self.end(|open| open.begun.elapsed() >= LONGEST_SEGMENT);
        if self.counted.elapsed() >= STOCKTAKING {
            self.take_stock();
        }
    }

    pub fn end(&mut self, due: impl Fn(&Segment) -> bool) {
        for segment in self.open.extract_if(.., |open| due(open)) {
            _ = index::seal(&self.folder, segment.number);
            self.ended.push_back((segment.number, segment.bytes()));
            self.ended_bytes += segment.bytes();
        }
    }
}
