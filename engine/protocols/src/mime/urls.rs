//! The URLs in a message's text and files.

use super::{Oddity, Settings};
use linsang_app::omissions;

const MOST: usize = 1024;
const LONGEST: usize = 2048;

#[derive(Default)]
pub struct Urls {
    /// Each once, in the order in which they were found.
    pub found: Vec<Box<[u8]>>,
    /// The end of the text so far, which may be the start of one.
    word: Vec<u8>,
}

fn ends_url(byte: &u8) -> bool {
    byte.is_ascii_control() || *byte == b' ' || b"\"'<>]".contains(byte)
}

impl Urls {
    pub(super) fn search(&mut self, text: &[u8], settings: &Settings) -> Option<Oddity> {
        let mut oddity = None;
        for piece in text.split_inclusive(ends_url) {
            let ends = piece.last().is_some_and(ends_url);
            let piece = &piece[..piece.len() - usize::from(ends)];
            if ends && self.word.is_empty() {
                oddity = self.look_at(piece, settings).or(oddity);
                continue;
            }
            self.word.extend_from_slice(&piece[..piece.len().min(LONGEST - self.word.len())]);
            if ends {
                let word = std::mem::take(&mut self.word);
                oddity = self.look_at(&word, settings).or(oddity);
            }
        }
        oddity
    }

    fn look_at(&mut self, word: &[u8], settings: &Settings) -> Option<Oddity> {
        let word = &word[..word.len().min(LONGEST)];
        let at_separator = |at: usize| {
            let starts = |scheme: &String| {
                at.checked_sub(scheme.len())
                    .filter(|&start| word[start..at].eq_ignore_ascii_case(scheme.as_bytes()))
            };
            let start = settings.url_schemes.iter().find_map(starts).filter(|_| at + 3 < word.len())?;
            Some(&word[if settings.keeps_url_scheme { start } else { at + 3 }..])
        };
        let url = memchr::memchr_iter(b':', word)
            .filter(|&at| word[at..].starts_with(b"://"))
            .find_map(at_separator)
            .filter(|url| !self.found.iter().any(|known| **known == **url))?;
        if self.found.len() == MOST {
            return Some(Oddity::TooManyUrls);
        }
        omissions::note_if(word.len() == LONGEST, "the length of a URL in a mail");
        self.found.push(url.into());
        None
    }
}
