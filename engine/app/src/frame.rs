//! Frames: stretches of a stream or datagram that a parser has named, for rules and outputs to read.
//!
//! Only the kinds that something reads are kept. Each has a copy of its bytes, so the stream need hold nothing
//! for it, and a long one is shown through a window.

use crate::Request;
use std::cell::RefCell;

/// A frame that is not complete is inspected once it has this many new bytes, beside as many old ones.
const WINDOW: usize = 2500;
/// How much of its start is logged.
const LOGGED: usize = 4096;
/// The most that one direction holds. Past it, the oldest are given up.
const MOST_LIVE: usize = 4096;

/// A bit for each of a protocol's frames, and after those one for `stream`.
pub type FrameKinds = u64;

/// Bytes without a gap.
pub struct Stretch {
    /// Where in the frame they start.
    pub start: u64,
    pub bytes: Vec<u8>,
    /// How many of them rules have seen.
    seen: usize,
}

pub struct Frame {
    pub kind: u8,
    /// Counts from 1 in each direction.
    pub id: u64,
    pub offset: u64,
    pub length: Option<u64>,
    pub transaction: Option<u64>,
    /// Its first bytes, with a remark in place of each gap.
    pub head: Vec<u8>,
    stretches: Vec<Stretch>,
    /// How many of its bytes have gone by.
    passed: u64,
    /// The gids and sids of the rules that have matched it.
    pub matched: RefCell<Vec<(u32, u32)>>,
}

impl Frame {
    pub fn is_complete(&self) -> bool {
        self.length.is_some_and(|length| self.passed >= length)
    }

    /// What rules are to see now. `eager` shows whatever is new.
    pub fn due(&self, eager: bool) -> impl Iterator<Item = &Stretch> {
        let fresh: usize = self.stretches.iter().map(|stretch| stretch.bytes.len() - stretch.seen).sum();
        let is_due = self.is_complete() || fresh >= if eager { 1 } else { WINDOW };
        self.stretches.iter().filter(move |_| is_due)
    }

    fn inspected(&mut self, eager: bool) {
        if self.due(eager).next().is_some() {
            self.stretches.drain(..self.stretches.len() - 1);
            let stretch = &mut self.stretches[0];
            let dead = stretch.bytes.len().saturating_sub(WINDOW);
            stretch.bytes.drain(..dead);
            (stretch.start, stretch.seen) = (stretch.start + dead as u64, stretch.bytes.len());
        }
    }

    /// Takes its share of the stream up to `end`. `bytes` are the last before that, and any others were lost.
    fn take(&mut self, bytes: &[u8], end: u64) {
        let (next, start) = (self.offset + self.passed, end - bytes.len() as u64);
        let end = end.min(self.length.map_or(u64::MAX, |length| self.offset.saturating_add(length)));
        if end <= next {
            return;
        }
        let first = start.clamp(next, end);
        let bytes = bytes
            .get(first.saturating_sub(start) as usize..end.saturating_sub(start) as usize)
            .unwrap_or_default();
        let remark = if first > next { format!("[{} bytes missing]", first - next) } else { String::new() };
        let room = LOGGED - 1 - self.head.len();
        self.head.extend(remark.bytes().chain(bytes.iter().copied()).take(room));
        let start = first - self.offset;
        match self.stretches.last_mut().filter(|last| last.start + last.bytes.len() as u64 == start) {
            Some(last) => last.bytes.extend_from_slice(bytes),
            None if bytes.is_empty() => {}
            None => self.stretches.push(Stretch { start, bytes: bytes.into(), seen: 0 }),
        }
        self.passed = end - self.offset;
    }
}

/// One direction's frames that have yet to be inspected or logged whole.
#[derive(Default)]
pub struct Frames {
    pub live: Vec<Frame>,
    made: u64,
}

impl Frames {
    pub fn open(&mut self, kind: u8, offset: u64, length: Option<u64>, transaction: Option<u64>) {
        self.made += 1;
        let (head, stretches, matched) = Default::default();
        if self.live.len() == MOST_LIVE {
            self.live.drain(..MOST_LIVE / 4).for_each(|_| crate::omissions::note("unfinished frames"));
        }
        self.live.push(Frame {
            kind,
            id: self.made,
            offset,
            length,
            transaction,
            head,
            stretches,
            passed: 0,
            matched,
        });
    }

    /// Carries out a request about frames, made while the parser's input started at `position`.
    pub fn mark(&mut self, request: &Request, position: u64, wanted: FrameKinds) {
        match *request {
            Request::Frame { kind, start, length, transaction } if wanted >> kind & 1 == 1 => {
                self.open(kind, position + start as u64, length, transaction);
            }
            Request::EndFrame { kind, end } => {
                if let Some(frame) =
                    self.live.iter_mut().rfind(|frame| frame.kind == kind && frame.length.is_none())
                {
                    frame.length = Some((position + end as u64).saturating_sub(frame.offset));
                }
            }
            _ => {}
        }
    }

    /// The parser was given `input` from `position`. A frame without a length has only what was `consumed`.
    pub fn take(&mut self, input: &[u8], position: u64, consumed: usize) {
        for frame in &mut self.live {
            let bytes = if frame.length.is_some() { input } else { &input[..consumed] };
            frame.take(bytes, position + bytes.len() as u64);
        }
    }

    /// No more of any frame will come.
    pub fn end(&mut self) {
        for frame in &mut self.live {
            frame.length = frame.length.or(Some(frame.passed));
        }
    }

    /// Rules and outputs have seen what was due.
    pub fn inspected(&mut self, eager: bool) {
        self.live.retain(|frame| !frame.is_complete());
        self.live.iter_mut().for_each(|frame| frame.inspected(eager));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn due(frames: &Frames) -> Vec<(u64, usize)> {
        frames
            .live
            .iter()
            .flat_map(|frame| frame.due(false))
            .map(|stretch| (stretch.start, stretch.bytes.len()))
            .collect()
    }

    #[test]
    fn a_frame_takes_its_own_bytes_and_notes_what_was_lost() {
        let mut frames = Frames::default();
        frames.open(0, 2, Some(10), None);
        frames.take(b"..abc", 0, 0);
        frames.take(b"..abcd", 0, 6);
        assert_eq!(due(&frames), []);
        frames.take(b"ij..", 10, 4);
        assert_eq!(
            (due(&frames), &frames.live[0].head[..]),
            (vec![(0, 4), (8, 2)], &b"abcd[4 bytes missing]ij"[..])
        );
        frames.inspected(false);
        assert!(frames.live.is_empty());
    }

    #[test]
    fn a_long_frame_is_shown_through_overlapping_windows() {
        let mut frames = Frames::default();
        frames.open(0, 0, None, None);
        let mut show = |position, length| {
            frames.take(&vec![0; length], position, length);
            let shown = due(&frames);
            frames.inspected(false);
            shown
        };
        assert_eq!(
            [show(0, 3000), show(3000, 1000), show(4000, 2000)],
            [vec![(0, 3000)], vec![], vec![(500, 5500)]]
        );
    }
}
