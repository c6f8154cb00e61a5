//! Blocks of fields, which may span frames (RFC 9113 section 4.3).

use super::events::Event;
use super::frame::{self, Header, PUSH_PROMISE};
use super::hpack::Item;
use super::parse::Reader;
use super::{Cx, Http2, message};
use linsang_app::omissions;
use linsang_base::Direction::{self, ToServer};

const MOST_SIZE_UPDATES: usize = 16;
/// A byte can stand for a whole entry of the table. Each pays for this many decoded, and once a sender is
/// [`MOST_DEBT`] in arrears, its fields of more than that size are left out.
const SWELLING: usize = 512;
const MOST_DEBT: usize = 1 << 20;

/// The fields in a HEADERS or PUSH_PROMISE frame and its CONTINUATION frames.
pub struct Block {
    /// The frame that began it.
    pub header: Header,
    pub transaction: u64,
    /// The start of a field that is not whole yet. None once the block can't be read any further.
    pub partial: Option<Vec<u8>>,
}

impl Http2 {
    /// Returns whether more is wanted.
    pub(super) fn take_fields(&mut self, cx: Cx<'_, '_>, direction: Direction, bytes: &[u8]) -> bool {
        let Reader { table, debt, block: Some(block), .. } = &mut self.readers[direction] else {
            return false;
        };
        let Some(partial) = &mut block.partial else { return false };
        let (settings, mut faults) = (cx.settings, Vec::new());
        let mut fields = cx.advance(block.transaction).map(|stream| &mut stream.sides[direction].fields);
        *debt = debt.saturating_sub(bytes.len() * SWELLING);
        let mut take = |item: Item<'_>| match (item, &mut fields) {
            (Item::Field(_, value), _) if *debt > MOST_DEBT && value.len() > SWELLING => {
                faults.push(Event::CompressionBomb)
            }
            (Item::Field(name, value), Some(fields)) => {
                let fits = fields.add(name, value, settings.largest_fields);
                *debt += if fits { name.len() + value.len() } else { 0 };
                faults.extend((!fits).then_some(Event::ReassemblyLimitReached));
            }
            (Item::SizeUpdate(size), Some(fields)) if fields.size_updates.len() < MOST_SIZE_UPDATES => {
                fields.size_updates.push((fields.count(), size));
            }
            (Item::SizeUpdate(_), Some(_)) => omissions::note("updates of an HTTP/2 table's size"),
            (Item::Fault(event), _) => faults.push(event),
            _ => {}
        };
        partial.extend_from_slice(bytes);
        match table.read(partial, settings.largest_table, &mut take) {
            Some(used) if partial.len() - used <= settings.largest_fields => _ = partial.drain(..used),
            used => {
                faults.extend(used.map(|_| Event::ReassemblyLimitReached));
                block.partial = None;
            }
        }
        faults.into_iter().for_each(|event| cx.event(block.transaction, event));
        true
    }

    pub(super) fn end_block(&mut self, cx: Cx<'_, '_>, direction: Direction) {
        let Some(Block { header, transaction, partial }) = self.readers[direction].block.take() else {
            return;
        };
        if partial.is_some_and(|partial| !partial.is_empty()) {
            cx.event(transaction, Event::ExtraHeaderData);
        }
        if header.kind == PUSH_PROMISE {
            return message::end(cx, ToServer, transaction);
        }
        message::end_fields(cx, direction, transaction);
        if header.has(frame::END_STREAM) {
            self.end_side(cx, direction, transaction);
        }
    }
}
