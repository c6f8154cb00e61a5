//! A segment that is being written. Frames go to disk before the entries that point at them.

use crate::index::{self, DATAGRAM, OPEN};
use crate::pcap::{self, FILE_HEADER, RECORD_HEADER, Record};
use crate::recorder::Chunk;
use linsang_base::folder::numbered;
use linsang_base::time::Timestamp;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Instant;

pub const FRAMES: &str = "pcap";

pub struct Segment {
    /// When it began, in microseconds.
    pub number: u64,
    pub link: u16,
    pub begun: Instant,
    /// The frames and the index, each with its length.
    files: [(File, u64); 2],
}

impl Segment {
    pub fn begin(folder: &Path, link: u16) -> io::Result<Self> {
        let mut number = Timestamp::now().micros();
        while numbered(folder, number, FRAMES).exists() {
            number += 1;
        }
        let make = || {
            let entries = File::create(numbered(folder, number, OPEN))?;
            let frames = File::create(numbered(folder, number, FRAMES))?;
            frames.write_all_at(&pcap::file_header(link), 0).map(|()| [(frames, FILE_HEADER), (entries, 0)])
        };
        let files = make().inspect_err(|_| delete(folder, number))?;
        Ok(Self { number, link, begun: Instant::now(), files })
    }

    pub fn bytes(&self) -> u64 {
        self.files[0].1 + self.files[1].1
    }

    /// Stores all of the chunk or none of it.
    pub fn append(&mut self, chunk: &Chunk) -> io::Result<()> {
        let placed = |&[key, value]: &[u64; 2]| {
            [key, if value & DATAGRAM == 0 { value + self.files[0].1 } else { value }]
        };
        let entries = index::encode(&chunk.entries.iter().map(placed).collect::<Vec<_>>());
        let parts = [&chunk.records, &entries];
        let written =
            self.files.iter().zip(parts).try_for_each(|((file, end), part)| file.write_all_at(part, *end));
        for ((file, end), part) in self.files.iter_mut().zip(parts) {
            match written {
                Ok(()) => *end += part.len() as u64,
                Err(_) => _ = file.set_len(*end),
            }
        }
        written
    }
}

pub fn delete(folder: &Path, number: u64) {
    for extension in [FRAMES, index::SORTED, OPEN] {
        _ = fs::remove_file(numbered(folder, number, extension));
    }
}

/// Ends a segment that a killed engine left open, without the frame that it was writing.
pub fn recover(folder: &Path, number: u64) -> io::Result<()> {
    let frames = match File::options().read(true).write(true).open(numbered(folder, number, FRAMES)) {
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        frames => frames.ok(),
    };
    let length = frames.as_ref().map_or(Ok(0), |file| file.metadata().map(|file| file.len()))?;
    let Some(frames) = frames.filter(|_| length > FILE_HEADER) else {
        delete(folder, number);
        return Ok(());
    };
    let mut whole = FILE_HEADER;
    while let Some(end) = Record::read(&frames, whole)
        .ok()
        .map(|record| whole + RECORD_HEADER + u64::from(record.kept))
        .filter(|&end| end <= length)
    {
        whole = end;
    }
    if whole < length {
        frames.set_len(whole)?;
    }
    index::seal(folder, number)
}
