//! What a flow remembers, and the pairing of replies with calls.

use super::exchange::{Bytes, Exchange};
use super::files::Piece;
use super::framing::Lane;
use super::rpc::{self, CALL_HEADER, Call, Guard, Message, Xdr};
use super::{Cx, Event, Frame};
use crate::assembly::Backlog;
use crate::tables::Recent;
use linsang_base::{Direction, PerDirection, Transport};

const MOST_NAMES: usize = 4096;

/// What a reply needs to know of its call.
pub struct Awaited {
    pub xid: u32,
    pub version: u8,
    pub procedure: u8,
    guard: Guard,
    /// The transaction that the reply ends.
    pub ends: Option<u64>,
    /// Of a file whose handle the reply will give.
    pub name: Option<Bytes>,
    /// The handle and offset of each read, in order.
    pub reads: Vec<(Bytes, u64)>,
}

impl Awaited {
    pub fn exchange(&self, procedure: u8) -> Exchange {
        Exchange { xid: self.xid, version: self.version, procedure, ..Exchange::default() }
    }
}

#[derive(Default)]
pub struct Nfs {
    pub(super) lanes: PerDirection<Lane>,
    calls: Recent<u32, Awaited>,
    names: Recent<Bytes, Bytes>,
    pub(super) transfers: PerDirection<Recent<Bytes, u64>>,
    pub(super) backlog: Backlog,
    /// Data of the message being read that goes on past the part that is here.
    pub(super) unfinished: Option<Piece>,
}

/// Where a message's record starts in the input, the length of its mark, and its own whole length.
type Place = (usize, usize, usize);

/// Marks the frames of a compound that starts `start` bytes into its message.
fn mark_compound(cx: Cx<'_, '_>, (at, mark, length): Place, start: usize, is_reply: bool) {
    let (start, length) = (at + mark + start, (length - start) as u64);
    cx.frame(Frame::CompoundPdu, start, length, None);
    if is_reply && length >= 4 {
        cx.frame(Frame::CompoundStatus, start, 4, None);
    }
    if length > 8 {
        cx.frame(Frame::CompoundHeader, start, 8, None);
        cx.frame(Frame::Operations, start + 8, length - 8, None);
    }
}

impl Nfs {
    /// Reads a message, or the start of one, and returns what is left of any data in it.
    pub(super) fn message(
        &mut self,
        cx: Cx<'_, '_>,
        direction: Direction,
        bytes: &[u8],
        place: Option<Place>,
    ) -> Option<Piece> {
        if let Some((at, mark, length)) = place {
            cx.frame(Frame::Pdu, at, (mark + length) as u64, None);
        }
        let start = |body: Xdr<'_>| bytes.len() - body.0.rest().len();
        let read = match (Message::read(bytes), direction) {
            (Some((xid, Message::Call(call))), Direction::ToServer) => {
                if let Some(place @ (at, mark, _)) = place {
                    cx.frame(
                        Frame::Credentials,
                        at + mark + CALL_HEADER,
                        call.credentials_length as u64,
                        None,
                    );
                    (call.version == 4).then(|| mark_compound(cx, place, start(call.arguments), false));
                }
                self.call(cx, xid, call)
            }
            (Some((xid, Message::Reply { denied, results })), Direction::ToClient) => {
                let awaited = self.calls.remove(&xid);
                if let Some(place @ (at, mark, length)) = place {
                    cx.frame(Frame::Header, at, mark as u64 + 8, None);
                    cx.frame(Frame::Data, at + mark + 8, length as u64 - 8, None);
                    if let Some(results) =
                        results.filter(|_| awaited.as_ref().is_some_and(|it| it.version == 4))
                    {
                        mark_compound(cx, place, start(results), true);
                    }
                }
                awaited.map_or(Some(()), |awaited| self.reply(cx, awaited, denied, results))
            }
            // Version 4.1 calls the client back on the same connection.
            (Some(_), _) => Some(()),
            (None, _) => None,
        };
        // What is not all here may well end in the middle of a field.
        if read.is_none() && place.is_none_or(|place| place.2 == bytes.len()) {
            Self::note(cx, Event::MalformedData);
        }
        cx.signals.inspect_stream[direction] = true;
        self.unfinished.take()
    }

    fn call(&mut self, cx: Cx<'_, '_>, xid: u32, call: Call<'_>) -> Option<()> {
        let Call { program, version, procedure, credentials, guard, arguments, .. } = call;
        // A datagram that is sent again keeps its id.
        if program != rpc::NFS || (cx.transport == Transport::Udp && self.calls.get(&xid).is_some()) {
            return Some(());
        }
        let (version, procedure) = (u8::try_from(version).ok()?, u8::try_from(procedure).ok()?);
        let mut awaited =
            Awaited { xid, version, procedure, guard, ends: None, name: None, reads: Vec::new() };
        let exchange = Exchange { credentials, ..awaited.exchange(procedure) };
        let read = match (version, guard.open(arguments)) {
            (2 | 3, None) => {
                awaited.ends = Some(cx.begin(exchange));
                Some(())
            }
            (2 | 3, Some(arguments)) => self.simple_call(cx, &mut awaited, exchange, arguments),
            (4, Some(arguments)) if procedure == 1 => {
                self.compound_call(cx, &mut awaited, &exchange, arguments)
            }
            (4, _) => Some(()),
            _ => return None,
        };
        if let Some(Awaited { ends: Some(oldest), .. }) =
            self.calls.insert(xid, awaited, cx.settings.most_pending)
        {
            Self::give_up(cx, oldest);
        }
        read
    }

    fn reply(
        &mut self,
        cx: Cx<'_, '_>,
        mut awaited: Awaited,
        denied: bool,
        results: Option<Xdr<'_>>,
    ) -> Option<()> {
        let results =
            results.and_then(|results| awaited.guard.open(results)).filter(|_| awaited.procedure != 0);
        let status = results.and_then(|mut results| results.word()).unwrap_or(0);
        let read = results.map_or(Some(()), |mut results| match (awaited.version, results.word()?) {
            (4, _) => self.compound_reply(cx, &mut awaited, results),
            _ => self.simple_reply(cx, &mut awaited, status, results),
        });
        if let Some(exchange) = awaited.ends.and_then(|id| Self::finish(cx, id)) {
            (exchange.denied, exchange.status) = (denied, status);
        }
        read
    }

    pub(super) fn finish<'a>(cx: Cx<'a, '_>, id: u64) -> Option<&'a mut Exchange> {
        let exchange = cx.advance_in(id, Direction::ToClient)?;
        exchange.done = true;
        Some(exchange)
    }

    /// Raises an event on the latest transaction, or on an empty one if that is gone.
    pub(super) fn note(cx: Cx<'_, '_>, event: Event) {
        let latest = cx.next_id().checked_sub(1).filter(|&id| cx.get(id).is_some());
        let id = latest.unwrap_or_else(|| cx.begin(Exchange { done: true, ..Exchange::default() }));
        cx.event(id, event);
    }

    /// Ends a transaction to make room for the latest.
    pub(super) fn give_up(cx: Cx<'_, '_>, id: u64) {
        Self::finish(cx, id);
        cx.event(cx.next_id() - 1, Event::TooManyTransactions);
    }

    pub(super) fn learn_name(&mut self, handle: Bytes, name: Bytes) {
        self.names.remember(handle, name, MOST_NAMES, "names of NFS files");
    }

    pub(super) fn name_of(&mut self, handle: &Bytes) -> Bytes {
        self.names.get(handle).cloned().unwrap_or_default()
    }
}
