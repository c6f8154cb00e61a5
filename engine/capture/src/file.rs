//! One capture file, read through a buffer small enough to stay in the processor's cache.

use crate::format::{Format, Record};
use crate::{Frame, Problem};
use flate2::bufread::MultiGzDecoder;
use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BUFFER: usize = 64 << 10;
/// Enough of a file's start to tell its format.
const HEAD: u64 = 512;

/// Counts the bytes taken from the file itself, before any decompression.
struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}

type Input = Box<dyn Read + Send>;

pub struct CaptureFile {
    input: Input,
    compressed: bool,
    format: Format,
    buffer: Vec<u8>,
    filled: usize,
    /// Where in the capture the buffer starts.
    offset: u64,
    packets: u64,
}

/// Reads up to [`HEAD`] bytes, and keeps what came before a compressed stream broke off.
fn read_head(input: &mut impl Read) -> Result<Vec<u8>, Problem> {
    let mut head = Vec::new();
    match input.take(HEAD).read_to_end(&mut head) {
        Err(error) if head.is_empty() => Err(Problem::Unreadable(error)),
        _ => Ok(head),
    }
}

/// By the file's magic bytes. Each also reads several streams that were joined end to end.
fn decompressor(head: &[u8]) -> Option<fn(BufReader<Input>) -> io::Result<Input>> {
    Some(match head {
        [0x1f, 0x8b, ..] => |input| Ok(Box::new(MultiGzDecoder::new(input))),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => |input| Ok(Box::new(lzma_rust2::XzReader::new(input, true))),
        // The second is a frame to be skipped, with which pzstd begins (RFC 8878 section 3.1.2).
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            |input| Ok(Box::new(zstd::Decoder::with_buffer(input)?))
        }
        _ => return None,
    })
}

impl CaptureFile {
    pub fn open(path: &Path, bytes_read: Arc<AtomicU64>) -> Result<Self, Problem> {
        let mut input: Input = Box::new(Counted(File::open(path).map_err(Problem::Unreadable)?, bytes_read));
        let mut head = read_head(&mut input)?;
        let unpack = decompressor(&head);
        if let Some(unpack) = unpack {
            input = unpack(BufReader::new(Box::new(Cursor::new(head).chain(input))))
                .map_err(Problem::Unreadable)?;
            head = read_head(&mut input)?;
        }
        let (format, header) = Format::recognise(&head).ok_or_else(|| Problem::not_a_capture(&head))?;
        let mut buffer = head.split_off(header);
        let filled = buffer.len();
        buffer.resize(BUFFER, 0);
        Ok(Self {
            input,
            compressed: unpack.is_some(),
            format,
            buffer,
            filled,
            offset: header as u64,
            packets: 0,
        })
    }

    /// Passes on the frames that one more read completes. Returns false at the end of the file.
    pub fn batch(&mut self, take: &mut dyn FnMut(&[Frame<'_>])) -> Result<bool, Problem> {
        if self.filled == self.buffer.len() {
            self.buffer.resize(self.filled * 2, 0);
        }
        let read = self.input.read(&mut self.buffer[self.filled..]);
        self.filled += read.as_ref().unwrap_or(&0);

        let mut frames = Vec::with_capacity(256);
        let mut used = 0;
        let stop = loop {
            match self.format.record(&self.buffer[used..self.filled]) {
                Record::Whole(length, frame) => {
                    used += length;
                    frames.extend(frame);
                }
                stop => break stop,
            }
        };
        take(&frames);
        self.packets += frames.len() as u64;
        self.offset += used as u64;
        let (packets, offset) = (self.packets, self.offset);
        if matches!(stop, Record::Damaged) {
            return Err(Problem::Damaged { packets, offset });
        }
        self.buffer.copy_within(used..self.filled, 0);
        self.filled -= used;

        match read {
            Ok(0) if self.filled > 0 => Err(Problem::Truncated { packets }),
            Ok(count) => Ok(count > 0),
            Err(error) => match error.kind() {
                ErrorKind::Interrupted => Ok(true),
                ErrorKind::UnexpectedEof => Err(Problem::Truncated { packets }),
                _ if self.compressed && error.raw_os_error().is_none() => {
                    Err(Problem::Damaged { packets, offset })
                }
                _ => Err(Problem::Unreadable(error)),
            },
        }
    }
}
