//! Remote calls in named pipes. A pipe is a stream: its fragments need not end where a read or a write does.

use super::exchange::{Command, Detail, Exchange, Handle, Header};
use super::state::Key;
use super::{Cx, Event, Smb};
use crate::dcerpc::call::Contexts;
use crate::dcerpc::keywords::Carrier;
use crate::dcerpc::pdu::{HEADER, KINDS, Pdu};
use linsang_base::{Direction, PerDirection};

#[derive(Default)]
pub struct Pipe {
    contexts: Contexts,
    has_calls: bool,
    /// The start of a fragment, which has 16 bits for its length.
    partial: PerDirection<Vec<u8>>,
}

impl Smb {
    pub(super) fn pipe(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        direction: Direction,
        handle: Handle,
        bytes: &[u8],
    ) {
        let mut pipe = self.pipes.remove(&handle).unwrap_or_default();
        let mut joined = std::mem::take(&mut pipe.partial[direction]);
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
        }
        let mut rest = if joined.is_empty() { bytes } else { &joined };
        while let Some(pdu) = Pdu::read(rest).filter(|pdu| pdu.length >= HEADER) {
            let is_call = Pdu::is_plausible(rest);
            pipe.has_calls |= is_call;
            if is_call && pdu.length > rest.len() {
                break;
            }
            // As in Suricata, version 1 records whatever a pipe carries as a call.
            if is_call || matches!(header.command, Command::One(_)) {
                self.fragment(cx, header, direction, (handle, &mut pipe.contexts), pdu);
            }
            rest = if is_call { &rest[pdu.length..] } else { &[] };
        }
        if rest.first() == Some(&5) && Pdu::read(rest).is_none_or(|pdu| pdu.length >= HEADER) {
            let start = joined.len().saturating_sub(rest.len());
            pipe.partial[direction] = if joined.is_empty() {
                rest.into()
            } else {
                joined.drain(..start);
                joined
            };
        }
        self.pipes.remember(handle, pipe, cx.settings.most_pipes, "open SMB pipes");
    }

    fn fragment(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        direction: Direction,
        (handle, contexts): (Handle, &mut Contexts),
        pdu: Pdu<'_>,
    ) {
        let key = Key::Call(handle, pdu.call);
        let known = match direction {
            Direction::ToClient => self.pending.under(key).next(),
            Direction::ToServer => {
                let continued =
                    |&id: &u64| cx.get(id).and_then(Carrier::call).is_some_and(|it| it.is_continued_by(pdu));
                self.pending.under(key).next_back().filter(continued)
            }
        };
        let id = known.unwrap_or_else(|| {
            let id = self.add(cx, header, false, Detail::Call(Box::default()));
            self.await_answer(cx, key, id);
            id
        });
        let needs = cx.all_needs();
        let Some(Exchange { detail: Detail::Call(call), done, status, .. }) = cx.advance(id) else { return };
        let is_read = call.take(pdu, direction, contexts, needs).is_some();
        *done = PerDirection(call.halves.0.each_ref().map(|half| half.done));
        done[Direction::ToClient] |= pdu.is_notice() && direction == Direction::ToServer;
        if direction == Direction::ToClient {
            *status = Some(header.status);
        }
        if done[Direction::ToClient] {
            self.pending.remove(id);
        }
        if !is_read || usize::from(pdu.kind) >= KINDS.len() {
            cx.event(id, Event::MalformedData);
        }
    }

    pub(super) fn has_calls(&mut self, handle: Handle) -> bool {
        self.pipes.get(&handle).is_some_and(|pipe| pipe.has_calls)
    }

    /// Whether a client has sent only part of a fragment.
    pub(super) fn awaits_more(&mut self, handle: Handle) -> bool {
        self.pipes.get(&handle).is_some_and(|pipe| !pipe.partial[Direction::ToServer].is_empty())
    }

    /// After a gap, the rest of any fragment may have been lost.
    pub(super) fn forget_fragments(&mut self, direction: Direction) {
        self.pipes.values_mut().for_each(|pipe| pipe.partial[direction] = Vec::new());
    }
}
