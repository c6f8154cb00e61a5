//! Where frames come from. A [`Source`] lends them in batches, from a buffer of its own.

mod error;
mod file;
mod folder;
mod format;

pub use error::{CaptureError, Problem};
pub use folder::Files;
use linsang_base::time::Timestamp;

#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub time: Timestamp,
    pub bytes: &'a [u8],
    /// The length on the wire, which is more than `bytes` holds if the frame was snapped.
    pub length: u32,
    /// A `LINKTYPE_` number.
    pub link: u16,
}

pub trait Source {
    /// Passes the next batch to `take`. Returns false when there will be no more.
    fn batch(&mut self, take: &mut dyn FnMut(&[Frame<'_>])) -> Result<bool, CaptureError>;

    /// Bytes read and bytes in all, for a source that has an end.
    fn position(&self) -> Option<(u64, u64)>;

    /// What went wrong since the last call without ending the source.
    fn take_warnings(&mut self) -> Vec<CaptureError>;
}

#[cfg(test)]
mod tests;
