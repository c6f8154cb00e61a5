//! One flow's frames, out of a store.

use crate::FORMAT;
use crate::index::{self, DATAGRAM};
use crate::pcap::{self, RECORD_HEADER, Record};
use crate::segment::FRAMES;
use crate::shelf::LONGEST_SEGMENT;
use linsang_base::folder::{self, numbered};
use linsang_base::time::Timestamp;
use linsang_capture::Frame;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// In microseconds: how long a frame may have waited in a ring and for the disk, or a fragment for the rest.
const SLACK: u64 = 120_000_000;

pub struct Extract<'a> {
    folder: &'a Path,
    /// Each frame's segment and offset.
    places: Vec<(u64, u64)>,
    links: Vec<u16>,
}

/// The store may delete a segment at any time, and a kill may have cut one short.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::UnexpectedEof) => Ok(None),
        result => result.map(Some),
    }
}

/// Those that were being written during `period`, in microseconds.
pub fn segments_of(folder: &Path, period: &RangeInclusive<u64>) -> io::Result<Vec<u64>> {
    folder::check_format(folder, FORMAT)?;
    let earliest = period.start().saturating_sub(LONGEST_SEGMENT.as_micros() as u64 + SLACK);
    let mut segments = folder::numbers(folder, FRAMES)?;
    segments.retain(|number| (earliest..=period.end().saturating_add(SLACK)).contains(number));
    Ok(segments)
}

impl<'a> Extract<'a> {
    pub fn find(folder: &'a Path, flow: u64, period: &RangeInclusive<u64>) -> io::Result<Self> {
        let segments = segments_of(folder, period)?;
        let (mut places, mut datagrams, mut keys) =
            (BTreeSet::new(), BTreeSet::new(), vec![flow & !DATAGRAM]);
        while !keys.is_empty() {
            let mut found = Vec::new();
            for &segment in &segments {
                for value in index::look_up(folder, segment, &keys)? {
                    if value & DATAGRAM == 0 {
                        places.insert((segment, value));
                    } else if datagrams.insert(value) {
                        found.push(value);
                    }
                }
            }
            found.sort_unstable();
            keys = found;
        }
        let mut extract = Self { folder, places: places.into_iter().collect(), links: Vec::new() };
        extract.order()?;
        Ok(extract)
    }

    /// Segments of different link types are written side by side, so only their frames' times can order them.
    fn order(&mut self) -> io::Result<()> {
        for places in self.places.chunk_by(|a, b| a.0 == b.0) {
            let link = self.open(places[0].0)?.map(|segment| segment.1);
            self.links.extend(link.filter(|link| !self.links.contains(link)));
        }
        if self.links.len() > 1 {
            let mut timed: Vec<(Timestamp, (u64, u64))> = Vec::new();
            self.visit(|place, frame| {
                timed.push((frame.time, place));
                Ok(())
            })?;
            timed.sort_unstable();
            self.places = timed.into_iter().map(|timed| timed.1).collect();
        }
        Ok(())
    }

    fn open(&self, segment: u64) -> io::Result<Option<(File, u16)>> {
        let file = File::open(numbered(self.folder, segment, FRAMES));
        unless_gone(file.and_then(|file| pcap::link_of(&file).map(|link| (file, link))))
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    fn visit(&self, mut take: impl FnMut((u64, u64), &Frame<'_>) -> io::Result<()>) -> io::Result<()> {
        let mut bytes = Vec::new();
        for places in self.places.chunk_by(|a, b| a.0 == b.0) {
            let Some((file, link)) = self.open(places[0].0)? else { continue };
            for &(segment, at) in places {
                let read = Record::read(&file, at).and_then(|record| {
                    bytes.resize(record.kept as usize, 0);
                    file.read_exact_at(&mut bytes, at + RECORD_HEADER).map(|()| record)
                });
                if let Some(Record { time, length, .. }) = unless_gone(read)? {
                    take(
                        (segment, at),
                        &Frame { time, bytes: &bytes, length, link, checksum_is_good: false },
                    )?;
                }
            }
        }
        Ok(())
    }

    pub fn frames(&self, mut take: impl FnMut(&Frame<'_>) -> io::Result<()>) -> io::Result<()> {
        self.visit(|_, frame| take(frame))
    }

    /// As pcap, or as pcapng if the frames have several link types.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if let [link] = self.links[..] {
            out.write_all(&pcap::file_header(link))?;
            return self.frames(|frame| {
                out.write_all(Record::of(frame).header().as_flattened())?;
                out.write_all(frame.bytes)
            });
        }
        out.write_all(&pcap::section_header(&self.links))?;
        self.frames(|frame| {
            let interface = self.links.iter().position(|&link| link == frame.link).unwrap_or(0);
            out.write_all(&Record::of(frame).block(interface, frame.bytes))
        })
    }
}
