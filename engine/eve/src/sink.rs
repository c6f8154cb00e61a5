//! Where batches of records go.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub trait Sink: Send + Sync {
    /// Takes whole records, each ending in a line feed.
    fn take(&self, batch: &[u8]) -> io::Result<()>;
}

pub struct FileSink {
    path: PathBuf,
    file: Mutex<File>,
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{} can't be written: {error}", path.display()))
}

impl FileSink {
    pub fn open(path: PathBuf, append: bool) -> io::Result<Self> {
        let opened = File::options().create(true).write(true).append(append).truncate(!append).open(&path);
        Ok(Self { file: Mutex::new(opened.map_err(|error| naming(&path, &error))?), path })
    }
}

impl Sink for FileSink {
    fn take(&self, batch: &[u8]) -> io::Result<()> {
        self.file
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .write_all(batch)
            .map_err(|error| naming(&self.path, &error))
    }
}
