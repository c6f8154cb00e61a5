//! Where batches of records go.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub trait Sink: Send + Sync {
    /// Takes whole records, each ending in a line feed.
    fn take(&self, batch: &[u8]) -> io::Result<()>;

    /// For after the logs have been rotated.
    fn reopen(&self) -> io::Result<()>;
}

pub struct FileSink {
    path: PathBuf,
    file: Mutex<File>,
}

fn open(path: &Path, append: bool) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(path).map_err(|error| naming(path, &error))?;
    if !append && file.metadata()?.is_file() {
        file.set_len(0)?;
    }
    Ok(file)
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{} can't be written: {error}", path.display()))
}

impl FileSink {
    pub fn open(path: PathBuf, append: bool) -> io::Result<Self> {
        Ok(Self { file: Mutex::new(open(&path, append)?), path })
    }
}

impl Sink for FileSink {
    /// A batch that does not fit is taken back out, so that a full disk leaves no torn record.
    fn take(&self, batch: &[u8]) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let before = file.metadata().map(|metadata| metadata.len());
        file.write_all(batch).map_err(|error| {
            _ = before.and_then(|length| file.set_len(length));
            naming(&self.path, &error)
        })
    }

    fn reopen(&self) -> io::Result<()> {
        let file = open(&self.path, true)?;
        *self.file.lock().unwrap_or_else(PoisonError::into_inner) = file;
        Ok(())
    }
}
