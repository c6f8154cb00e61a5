//! Recognising text protocols by their first words.

use linsang_app::{Probe, Sample};
use linsang_base::Direction;

/// How far into a server's greeting the name of its protocol is looked for.
const GREETING: usize = 64;

/// Whether the bytes start with one of these words, in any case. Such bytes travel in `direction`.
pub fn words(bytes: &[u8], words: &[&[u8]], direction: Direction) -> Probe {
    words.iter().fold(Probe::No, |so_far, word| {
        let shared = word.len().min(bytes.len());
        match so_far {
            Probe::Yes(_) => so_far,
            _ if !bytes[..shared].eq_ignore_ascii_case(&word[..shared]) => so_far,
            _ if shared == word.len() => Probe::Yes(direction),
            _ => Probe::More,
        }
    })
}

/// Several protocols greet with the same `codes`, so a greeting needs the protocol's port, or its `name` in it.
pub fn greeting(sample: &Sample<'_>, codes: &[&[u8]], name: &[u8]) -> Probe {
    let code = words(sample.bytes, codes, Direction::ToClient);
    if sample.on_port || code != Probe::Yes(Direction::ToClient) {
        return code;
    }
    let start = &sample.bytes[..sample.bytes.len().min(GREETING)];
    let line = &start[..memchr::memchr(b'\n', start).unwrap_or(start.len())];
    match memchr::memmem::find(line, name) {
        Some(_) => code,
        None if line.len() == start.len() && start.len() < GREETING => Probe::More,
        None => Probe::No,
    }
}
