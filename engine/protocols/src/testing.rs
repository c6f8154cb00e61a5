//! Builders and drivers that the protocols' tests share.

use linsang_app::kit::Conversation;
use linsang_app::{Probe, Protocol, Sample};
use linsang_base::{Direction, Transport};
use proptest::prelude::*;
use proptest::sample::Index;

pub fn join(parts: &[&[u8]]) -> Vec<u8> {
    parts.concat()
}

pub fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// Bytes after their length, which is `width` bytes wide.
pub fn prefixed(width: usize, bytes: &[u8]) -> Vec<u8> {
    join(&[&(bytes.len() as u32).to_be_bytes()[4 - width..], bytes])
}

pub fn feed<P: Protocol>(transport: Transport, yaml: &str, messages: &[(Direction, &[u8])]) -> Conversation {
    let mut flow = Conversation::new::<P>(transport, yaml);
    messages.iter().for_each(|&(direction, bytes)| _ = flow.send(direction, bytes));
    flow
}

/// The limits at which something was left out while `parse` ran.
pub fn omitted<T>(parse: impl FnOnce() -> T) -> Vec<&'static str> {
    linsang_app::omissions::take();
    parse();
    linsang_app::omissions::take().into_keys().collect()
}

pub fn records(flow: &Conversation) -> Vec<serde_json::Value> {
    flow.records().iter().map(|record| serde_json::from_str(record).expect(record)).collect()
}

/// Asks a protocol about the start of a TCP stream.
pub fn probe<P: Protocol>(bytes: &[u8], direction: Direction, on_port: bool) -> Probe {
    P::probe(&Sample { bytes, transport: Transport::Tcp, direction, on_port })
}

/// A few wrong bytes and perhaps an early end. Unlike random bytes, these reach deep into a parser.
#[derive(Debug)]
pub struct Damage {
    writes: Vec<(Index, u8)>,
    end: Option<Index>,
}

pub fn damage() -> impl Strategy<Value = Damage> {
    let byte = prop_oneof![any::<u8>(), 0..4u8, Just(0xc0), Just(0xff)];
    (prop::collection::vec((any::<Index>(), byte), 0..6), prop::option::weighted(0.2, any::<Index>()))
        .prop_map(|(writes, end)| Damage { writes, end })
}

impl Damage {
    pub fn apply(&self, whole: &[u8]) -> Vec<u8> {
        let mut bytes = whole.to_vec();
        self.writes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        bytes.truncate(self.end.map_or(whole.len(), |end| end.index(whole.len())));
        bytes
    }
}
