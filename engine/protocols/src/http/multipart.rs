//! The files in a `multipart/form-data` body (RFC 7578, RFC 2046 section 5.1).

use linsang_app::{Body, BodyLimits};
use memchr::memmem;

const MOST_FILES: usize = 256;
/// Of a part's fields, only this much is held while their end is awaited.
const LONGEST_FIELDS: usize = 8 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Fields,
    File,
    /// The preamble, or a part that is no file.
    Other,
}

pub struct Multipart {
    /// A line feed, two dashes and the boundary.
    delimiter: Vec<u8>,
    place: Place,
    /// Bytes that may yet turn out to begin a delimiter, or unfinished fields.
    held: Vec<u8>,
    limits: BodyLimits,
    pub files: Vec<Body>,
}

impl Multipart {
    pub fn new(content_type: &[u8], limits: BodyLimits) -> Option<Self> {
        let lower = content_type.to_ascii_lowercase();
        let start = memmem::find(&lower, b"boundary=").filter(|_| lower.starts_with(b"multipart/"))? + 9;
        let boundary = match &content_type[start..] {
            [b'"', quoted @ ..] => quoted.split(|&byte| byte == b'"').next()?,
            plain => plain.split(|&byte| byte == b';').next()?.trim_ascii(),
        };
        let delimiter = [b"\n--", boundary].concat();
        (1..=256).contains(&boundary.len()).then(|| Self {
            delimiter,
            place: Place::Other,
            held: b"\n".into(),
            limits,
            files: Vec::new(),
        })
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let mut held = std::mem::take(&mut self.held);
        held.extend_from_slice(bytes);
        let mut rest = &held[..];
        loop {
            if self.place == Place::Fields {
                let blank = |at: usize| {
                    [&b"\n\n"[..], b"\n\r\n"]
                        .into_iter()
                        .find(|end| rest[at..].starts_with(end))
                        .map(|end| at + end.len())
                };
                let Some(end) = memchr::memchr_iter(b'\n', rest).find_map(blank) else {
                    rest = &rest[rest.len().saturating_sub(LONGEST_FIELDS)..];
                    break;
                };
                let named = memmem::find(&rest[..end].to_ascii_lowercase(), b"filename").is_some();
                if named && self.files.len() < MOST_FILES {
                    self.files.push(Body::new(self.limits));
                }
                (self.place, rest) = (if named { Place::File } else { Place::Other }, &rest[end..]);
            } else if let Some(at) = memmem::find(rest, &self.delimiter) {
                self.keep(rest[..at].strip_suffix(b"\r").unwrap_or(&rest[..at]), true);
                (self.place, rest) = (Place::Fields, &rest[at + self.delimiter.len()..]);
            } else {
                let (sure, unsure) = rest.split_at(rest.len().saturating_sub(self.delimiter.len()));
                self.keep(sure, false);
                rest = unsure;
                break;
            }
        }
        self.held = rest.to_vec();
    }

    /// Past the most files, the rest run on in the last, which then ends only with the body.
    fn keep(&mut self, bytes: &[u8], ends: bool) {
        let is_last = self.files.len() == MOST_FILES;
        if let Some(file) = self.files.last_mut().filter(|_| self.place == Place::File) {
            file.push(bytes);
            if ends && !is_last {
                file.finish();
            }
        }
    }

    pub fn finish(&mut self) {
        let held = std::mem::take(&mut self.held);
        self.keep(&held, true);
        self.files.iter_mut().for_each(Body::finish);
    }
}
