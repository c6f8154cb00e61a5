//! A capture file, or a folder of them read as one.
//!
//! Files that overlap in time, as those of a tap's two directions do, are merged. Only their frames are copied.

use crate::file::CaptureFile;
use crate::{CaptureError, Frame, Problem, Source};
use linsang_base::time::Timestamp;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Past this, files are read one after another although they overlap.
const MOST_OPEN: usize = 256;
/// Past this, frames go on without waiting for their turn.
const MOST_HELD: usize = 256 << 10;

/// A frame, and the bytes that it no longer borrows.
type Copied = (Frame<'static>, Box<[u8]>);

struct Open {
    path: PathBuf,
    file: CaptureFile,
    /// The latest time that it has shown. A frame that steps back keeps its place in its own file.
    reached: Timestamp,
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

#[derive(Default)]
pub struct Files {
    open: Vec<Open>,
    /// With the times of their first packets, in that order.
    waiting: VecDeque<(Timestamp, PathBuf)>,
    /// Frames before which another file may still have some, by their turn.
    held: BTreeMap<(Timestamp, u64), Copied>,
    serial: u64,
    bytes_read: Arc<AtomicU64>,
    bytes_total: u64,
    warnings: Vec<CaptureError>,
}

impl Files {
    /// In a folder, captures are read in the order of their first packets, and other files are warned about.
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let fail = |problem| CaptureError { path: path.to_owned(), problem };
        if !path.is_dir() {
            let mut files = Self { bytes_total: size(path), ..Self::default() };
            return files.start(Timestamp::default(), path.to_owned()).map(|()| files);
        }
        let paths = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<_> = paths.map_err(|error| fail(Problem::Unreadable(error)))?;
        let files = Self::among(paths.into_iter().filter(|path| path.is_file()));
        if files.waiting.is_empty() { Err(fail(Problem::EmptyFolder)) } else { Ok(files) }
    }

    /// A file that is no capture, or is gone when its turn comes, is warned about.
    pub fn among(paths: impl Iterator<Item = PathBuf>) -> Self {
        let (mut files, mut captures) = (Self::default(), Vec::new());
        for path in paths {
            match CaptureFile::open(&path, Arc::default()) {
                Ok(mut file) => {
                    let mut first = None;
                    while first.is_none()
                        && file.batch(&mut |frames| first = frames.first().map(|f| f.time)).unwrap_or(false)
                    {
                    }
                    files.bytes_total += size(&path);
                    captures.push((first.unwrap_or_default(), path));
                }
                Err(problem) => files.warnings.push(CaptureError { path, problem }),
            }
        }
        captures.sort();
        Self { waiting: captures.into(), ..files }
    }

    fn start(&mut self, reached: Timestamp, path: PathBuf) -> Result<(), CaptureError> {
        match CaptureFile::open(&path, self.bytes_read.clone()) {
            Ok(file) => self.open.push(Open { path, file, reached }),
            Err(problem) => return Err(CaptureError { path, problem }),
        }
        Ok(())
    }

    /// No file but the open one at `except` will show anything before this time.
    fn frontier(&self, except: Option<usize>) -> Option<Timestamp> {
        let open =
            self.open.iter().enumerate().filter(|open| Some(open.0) != except).map(|open| open.1.reached);
        open.chain(self.waiting.front().filter(|_| self.open.len() < MOST_OPEN).map(|next| next.0)).min()
    }

    fn read(&mut self, at: usize, take: &mut dyn FnMut(&[Frame<'_>])) -> Result<(), CaptureError> {
        let others = self.frontier(Some(at));
        let Open { file, reached, .. } = &mut self.open[at];
        let outcome = file.batch(&mut |frames| {
            let latest = || frames.iter().map(|frame| frame.time).fold(*reached, Timestamp::max);
            if self.held.is_empty() && others.is_none_or(|others| latest() <= others) {
                *reached = frames.last().map_or(*reached, |last| last.time.max(*reached));
                return take(frames);
            }
            for frame in frames {
                (*reached, self.serial) = (frame.time.max(*reached), self.serial + 1);
                self.held
                    .insert((*reached, self.serial), (Frame { bytes: &[], ..*frame }, frame.bytes.into()));
            }
        });
        if !matches!(outcome, Ok(true)) {
            let path = self.open.remove(at).path;
            match outcome {
                Err(problem @ Problem::Unreadable(_)) => return Err(CaptureError { path, problem }),
                Err(problem) => self.warnings.push(CaptureError { path, problem }),
                Ok(_) => {}
            }
        }
        Ok(())
    }

    fn release(&mut self, take: &mut dyn FnMut(&[Frame<'_>])) {
        let (frontier, mut due) = (self.frontier(None), Vec::new());
        while let Some((&(turn, _), _)) = self.held.first_key_value()
            && (frontier.is_none_or(|frontier| turn <= frontier) || self.held.len() > MOST_HELD)
        {
            due.extend(self.held.pop_first().map(|held| held.1));
        }
        if !due.is_empty() {
            take(&due.iter().map(|(frame, bytes)| Frame { bytes, ..*frame }).collect::<Vec<_>>());
        }
    }
}

impl Source for Files {
    fn batch(&mut self, take: &mut dyn FnMut(&[Frame<'_>])) -> Result<bool, CaptureError> {
        let Some(frontier) = self.frontier(None) else { return Ok(false) };
        match self.open.iter().position(|open| open.reached == frontier) {
            Some(at) => self.read(at, take)?,
            None => {
                let failed = self.waiting.pop_front().and_then(|(first, path)| self.start(first, path).err());
                self.warnings.extend(failed);
            }
        }
        self.release(take);
        Ok(true)
    }

    fn position(&self) -> Option<(u64, u64)> {
        Some((self.bytes_read.load(Relaxed), self.bytes_total))
    }

    fn take_warnings(&mut self) -> Vec<CaptureError> {
        std::mem::take(&mut self.warnings)
    }
}
