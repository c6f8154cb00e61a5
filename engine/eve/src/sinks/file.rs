//! A log file, which someone else rotates.

use super::{Loss, Sink};
use linsang_base::folder::naming;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

pub struct FileSink {
    path: PathBuf,
    file: Mutex<File>,
}

pub(super) fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).append(true).open(path).map_err(|error| naming(path, "written", &error))
}

/// Appends as many whole records as fit, so that a full disk leaves none torn and takes none back from a
/// reader. On failure, returns their length too.
pub(super) fn append(mut file: &File, batch: &[u8]) -> Result<(), (usize, io::Error)> {
    let mut written = 0;
    while written < batch.len() {
        let error = match file.write(&batch[written..]) {
            Ok(0) => io::ErrorKind::WriteZero.into(),
            Ok(count) => {
                written += count;
                continue;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => error,
        };
        let whole = memchr::memrchr(b'\n', &batch[..written]).map_or(0, |at| at + 1);
        _ = file.metadata().and_then(|now| file.set_len(now.len().saturating_sub((written - whole) as u64)));
        return Err((whole, error));
    }
    Ok(())
}

impl FileSink {
    pub fn open(path: PathBuf, append: bool) -> io::Result<Self> {
        let file = open(&path)?;
        if !append && file.metadata()?.is_file() {
            file.set_len(0)?;
        }
        Ok(Self { file: Mutex::new(file), path })
    }
}

impl Sink for FileSink {
    fn take(&self, batch: &[u8]) -> Result<(), Loss> {
        append(&self.file.lock().unwrap_or_else(PoisonError::into_inner), batch)
            .map_err(|(kept, error)| Loss::of(&batch[kept..], naming(&self.path, "written", &error)))
    }

    fn reopen(&self) -> io::Result<()> {
        let file = open(&self.path)?;
        *self.file.lock().unwrap_or_else(PoisonError::into_inner) = file;
        Ok(())
    }
}
