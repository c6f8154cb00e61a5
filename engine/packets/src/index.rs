//! A segment's index: pairs of little-endian 64-bit numbers, a key and a value.
//!
//! A key is a flow's id, or with [`DATAGRAM`] set, a fragmented datagram's. A value is the offset of one of the
//! key's frames in the segment, or with [`DATAGRAM`] set, a datagram whose fragments belong to the key too.
//! `NUMBER.open` has the pairs as they came, and `NUMBER.index`, which replaces it, has them sorted.

use linsang_base::folder::numbered;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;

pub const DATAGRAM: u64 = 1 << 63;
pub const OPEN: &str = "open";
pub const SORTED: &str = "index";
pub const ENTRY: u64 = 16;

pub type Entry = [u64; 2];

pub fn encode(entries: &[Entry]) -> Vec<u8> {
    entries.as_flattened().iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn decode(bytes: &[u8]) -> impl Iterator<Item = Entry> {
    bytes.as_chunks::<8>().0.as_chunks::<2>().0.iter().map(|pair| pair.map(u64::from_le_bytes))
}

/// At every moment one of the two files is whole.
pub fn seal(folder: &Path, number: u64) -> io::Result<()> {
    let (open, draft) = (numbered(folder, number, OPEN), folder.join("sorting"));
    let mut entries: Vec<_> = decode(&fs::read(&open)?).collect();
    entries.sort_unstable();
    let sorted = fs::write(&draft, encode(&entries))
        .and_then(|()| fs::rename(&draft, numbered(folder, number, SORTED)));
    _ = fs::remove_file(if sorted.is_ok() { open } else { draft });
    sorted
}

/// The values of `keys`, which are sorted. A segment that has just been deleted has none.
pub fn look_up(folder: &Path, number: u64, keys: &[u64]) -> io::Result<Vec<u64>> {
    let absent = |error: &io::Error| error.kind() == ErrorKind::NotFound;
    match fs::read(numbered(folder, number, OPEN)) {
        Err(error) if absent(&error) => {}
        open => {
            let wanted = |entry: &Entry| keys.binary_search(&entry[0]).is_ok();
            return Ok(decode(&open?).filter(wanted).map(|entry| entry[1]).collect());
        }
    }
    let file = match File::open(numbered(folder, number, SORTED)) {
        Err(error) if absent(&error) => return Ok(Vec::new()),
        file => file?,
    };
    let count = file.metadata()?.len() / ENTRY;
    let read = |from: u64, to: u64| {
        let mut bytes = vec![0; ((to - from) * ENTRY) as usize];
        file.read_exact_at(&mut bytes, from * ENTRY).map(|()| decode(&bytes).collect::<Vec<_>>())
    };
    let first_from = |key: u64, mut low: u64| {
        let mut high = count;
        while low < high {
            let middle = low.midpoint(high);
            if read(middle, middle + 1)?[0][0] < key { low = middle + 1 } else { high = middle }
        }
        io::Result::Ok(low)
    };
    let mut values = Vec::new();
    for &key in keys {
        let start = first_from(key, 0)?;
        if start < count && read(start, start + 1)?[0][0] == key {
            let end = key.checked_add(1).map_or(Ok(count), |next| first_from(next, start))?;
            values.extend(read(start, end)?.iter().map(|entry| entry[1]));
        }
    }
    Ok(values)
}
