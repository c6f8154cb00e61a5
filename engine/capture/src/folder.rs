//! A capture file, or a folder of them read as one.

use crate::file::CaptureFile;
use crate::{CaptureError, Frame, Problem, Source};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Files {
    current: Option<(PathBuf, CaptureFile)>,
    waiting: VecDeque<PathBuf>,
    bytes_read: Arc<AtomicU64>,
    bytes_total: u64,
    warnings: Vec<CaptureError>,
}

impl Files {
    /// In a folder, captures are read in the order of their first packets, and other files are warned about.
    pub fn open(path: &Path) -> Result<Self, CaptureError> {
        let fail = |problem| CaptureError { path: path.to_owned(), problem };
        let size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
        let (waiting, bytes_read, warnings) = Default::default();
        let mut files = Self { current: None, waiting, bytes_read, bytes_total: 0, warnings };
        if !path.is_dir() {
            files.current =
                Some((path.to_owned(), CaptureFile::open(path, files.bytes_read.clone()).map_err(fail)?));
            files.bytes_total = size(path);
            return Ok(files);
        }
        let mut captures = Vec::new();
        for entry in path.read_dir().map_err(|error| fail(Problem::Unreadable(error)))? {
            let path = entry.map_err(|error| fail(Problem::Unreadable(error)))?.path();
            match path.is_file().then(|| CaptureFile::open(&path, Arc::default())) {
                Some(Ok(mut file)) => {
                    let mut first = None;
                    while first.is_none()
                        && file.batch(&mut |frames| first = frames.first().map(|f| f.time)).unwrap_or(false)
                    {
                    }
                    files.bytes_total += size(&path);
                    captures.push((first, path));
                }
                Some(Err(problem)) => files.warnings.push(CaptureError { path, problem }),
                None => {}
            }
        }
        captures.sort();
        files.waiting = captures.into_iter().map(|capture| capture.1).collect();
        if files.waiting.is_empty() { Err(fail(Problem::EmptyFolder)) } else { Ok(files) }
    }
}

impl Source for Files {
    fn batch(&mut self, take: &mut dyn FnMut(&[Frame<'_>])) -> Result<bool, CaptureError> {
        let Some((path, file)) = &mut self.current else {
            let Some(path) = self.waiting.pop_front() else { return Ok(false) };
            match CaptureFile::open(&path, self.bytes_read.clone()) {
                Ok(file) => self.current = Some((path, file)),
                Err(problem) => return Err(CaptureError { path, problem }),
            }
            return Ok(true);
        };
        match file.batch(take) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(problem @ Problem::Unreadable(_)) => {
                return Err(CaptureError { path: path.clone(), problem });
            }
            Err(problem) => self.warnings.push(CaptureError { path: path.clone(), problem }),
        }
        self.current = None;
        Ok(true)
    }

    fn position(&self) -> Option<(u64, u64)> {
        Some((self.bytes_read.load(Relaxed), self.bytes_total))
    }

    fn take_warnings(&mut self) -> Vec<CaptureError> {
        std::mem::take(&mut self.warnings)
    }
}
