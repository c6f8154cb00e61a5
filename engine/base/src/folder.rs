//! Folders that outlive a run: each says which format it has, and has one writer at a time.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

/// Puts the path into an error's text.
pub fn naming(path: &Path, verb: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{} can't be {verb}: {error}", path.display()))
}

/// Refuses a folder in a format newer than `known`.
pub fn check_format(folder: &Path, known: u32) -> io::Result<()> {
    let marker = folder.join("FORMAT");
    let text = fs::read_to_string(&marker).map_err(|error| naming(&marker, "read", &error))?;
    match text.trim() {
        // What a full disk or a kill left of the marker.
        "" => Err(io::Error::new(ErrorKind::NotFound, format!("{} is empty", marker.display()))),
        found if found.parse().is_ok_and(|found: u32| found <= known) => Ok(()),
        found => Err(io::Error::other(format!(
            "{} has format {found}, and this engine reads up to {known}: upgrade it",
            folder.display()
        ))),
    }
}

/// Makes the folder if need be, for its owner alone. It is this process's until the result is dropped.
pub fn claim(folder: &Path, format: u32) -> io::Result<File> {
    let unwritable = |error| naming(folder, "written", &error);
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(unwritable)?;
    let lock = File::open(folder).map_err(unwritable)?;
    lock.try_lock()
        .map_err(|_| io::Error::other(format!("{} is in use by another engine", folder.display())))?;
    match check_format(folder, format) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::write(folder.join("FORMAT"), format!("{format}\n")).map_err(unwritable)?;
        }
        checked => checked?,
    }
    Ok(lock)
}

/// Whether the folder's disk has less than a twentieth free, and less than 1 GiB. Stores that roll give way then,
/// so that they never take the room that records need.
pub fn is_nearly_full(folder: &Path) -> bool {
    nix::sys::statvfs::statvfs(folder).is_ok_and(|disk| {
        let [free, all] = [disk.blocks_available(), disk.blocks()]
            .map(|blocks| blocks as u128 * disk.fragment_size() as u128);
        free < (all / 20).min(1 << 30)
    })
}

/// The file with this number. Names sort as their numbers do.
pub fn numbered(folder: &Path, number: u64, extension: &str) -> PathBuf {
    folder.join(format!("{number:016x}.{extension}"))
}

/// The numbers of the files that [`numbered`] names, rising.
pub fn numbers(folder: &Path, extension: &str) -> io::Result<Vec<u64>> {
    let number = |name: &str| {
        let digits = name.strip_suffix(extension)?.strip_suffix('.').filter(|digits| digits.len() == 16)?;
        u64::from_str_radix(digits, 16).ok()
    };
    let entries = folder.read_dir().map_err(|error| naming(folder, "read", &error))?;
    let mut numbers: Vec<_> =
        entries.flatten().filter_map(|entry| number(entry.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_writer_and_a_newer_format_is_refused() {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("new");
        let held = claim(&folder, 2).unwrap();
        assert!(claim(&folder, 2).unwrap_err().to_string().ends_with("in use by another engine"));
        drop(held);
        assert!(claim(&folder, 1).unwrap_err().to_string().contains("has format 2"));
        assert!(claim(&folder, 3).is_ok());
    }
}
