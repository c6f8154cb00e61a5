//! Reads and writes. All that one handle carries in one direction is a file, until the handle is closed.

use super::exchange::{Command, Detail, Exchange, Handle, Header, Status, Text, Transfer};
use super::framing::{Rest, Unit};
use super::{Cx, Event, Smb, block};
use crate::assembly::{Assembly, Overflow};
use crate::dcerpc::pdu::Pdu;
use linsang_app::file::State;
use linsang_base::Direction::{self, ToClient, ToServer};

/// Where the data of a response belongs.
#[derive(Clone, Copy)]
pub struct Read {
    pub handle: Handle,
    pub offset: u64,
}

/// The data of a write or of a read's response.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    pub unit: Unit<'a>,
    /// Where it starts in the command.
    pub start: usize,
    pub length: usize,
}

/// The part of such data that has yet to go by.
#[derive(Clone, Copy)]
pub struct Piece {
    id: u64,
    offset: u64,
    pub left: usize,
}

impl Piece {
    /// What is left after `length` more bytes.
    fn after(self, length: usize) -> Option<Self> {
        let offset = self.offset.saturating_add(length as u64);
        (length < self.left).then(|| Self { offset, left: self.left - length, ..self })
    }

    /// Returns what is left, if anything wants it.
    pub fn feed(self, cx: Cx<'_, '_>, direction: Direction, bytes: &[u8]) -> Option<Self> {
        let limits = cx.settings.queue[direction];
        let assembly = &mut cx.advance(self.id)?.transfer()?.assembly;
        let event = match (assembly.put(self.offset, bytes, limits), direction) {
            (Ok(()), _) if assembly.wants_more() => return self.after(bytes.len()),
            (Ok(()), _) => {
                assembly.pass(self.offset, self.left as u64);
                return None;
            }
            (Err(Overflow::Bytes), ToServer) => Event::WriteQueueSizeExceeded,
            (Err(Overflow::Bytes), ToClient) => Event::ReadQueueSizeExceeded,
            (Err(Overflow::Runs), ToServer) => Event::WriteQueueCountExceeded,
            (Err(Overflow::Runs), ToClient) => Event::ReadQueueCountExceeded,
        };
        cx.event(self.id, event);
        None
    }

    pub fn lose(self, cx: Cx<'_, '_>, length: u64) -> Option<Self> {
        let (assembly, length) =
            (&mut cx.advance(self.id)?.transfer()?.assembly, length.min(self.left as u64));
        if assembly.lose(self.offset, length).is_err() {
            cx.event(self.id, Event::FileGapTooLarge);
        }
        self.after(length as usize)
    }
}

fn end_file(cx: Cx<'_, '_>, id: u64, direction: Direction, state: State) {
    if let Some(transfer) = cx.advance_in(id, direction).and_then(Exchange::transfer) {
        transfer.assembly.end(state);
    }
}

impl Smb {
    fn is_too_large(&self, cx: Cx<'_, '_>, direction: Direction, length: usize) -> bool {
        length > cx.settings.largest_piece[direction].min(self.agreed[direction].unwrap_or(usize::MAX))
    }

    pub(super) fn expect_data(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        handle: Handle,
        offset: u64,
        length: usize,
    ) {
        if self.is_too_large(cx, ToClient, length) {
            let id = self.request(cx, header, Detail::None);
            cx.event(id, Event::ReadRequestTooLarge);
        }
        self.reads.remember(
            header.id,
            Read { handle, offset },
            cx.settings.most_reads,
            "unanswered SMB reads",
        );
    }

    /// The response to a read. It has no data if it failed.
    pub(super) fn read_data(&mut self, cx: Cx<'_, '_>, header: &Header, data: Option<Data<'_>>) -> Rest {
        let mut rest = Rest::Nothing;
        match (self.reads.get(&header.id).copied(), data) {
            (Some(Read { handle, offset }), Some(data)) => {
                rest = self.carry(cx, header, ToClient, (handle, offset), data);
            }
            (Some(read), None) if header.status == Status::END_OF_FILE => {
                if let Some(&mut id) = self.transfers[ToClient].get(&read.handle) {
                    cx.advance(id).into_iter().for_each(|exchange| exchange.status = Some(header.status));
                    end_file(cx, id, ToClient, State::Closed);
                }
            }
            _ => {}
        }
        if !matches!(rest, Rest::Whole) {
            self.reads.remove(&header.id);
            self.answer(cx, header);
        }
        rest
    }

    /// Takes the data of a write or a read to the pipe or the file that it belongs to.
    pub(super) fn carry(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        direction: Direction,
        (handle, offset): (Handle, u64),
        Data { unit, start, length }: Data<'_>,
    ) -> Rest {
        let refusal = match direction {
            _ if length > 0 && start + length > unit.length => Some(Event::RecordOverflow),
            _ if !self.is_too_large(cx, direction, length) => None,
            ToServer => Some(Event::WriteRequestTooLarge),
            ToClient => Some(Event::ReadResponseTooLarge),
        };
        if let Some(event) = refusal {
            let id = self.add(cx, header, true, Detail::None);
            Self::finish(cx, id);
            cx.event(id, event);
            return Rest::Nothing;
        }
        let bytes = unit.bytes.get(start..).unwrap_or_default();
        let bytes = &bytes[..length.min(bytes.len())];
        // The tree is not known after a late start, nor in a response that was put off.
        let known = self.trees.get(&(header.session, header.tree)).map(|tree| tree.is_pipe);
        if known.unwrap_or_else(|| self.has_calls(handle) || Pdu::is_plausible(bytes)) {
            if !unit.is_whole() {
                return Rest::Whole;
            }
            self.pipe(cx, header, direction, handle, bytes);
            return Rest::Nothing;
        }
        let id = self.transfer(cx, header, direction, handle);
        cx.signals.inspect_stream[direction] = true;
        if cx.advance(id).and_then(Exchange::transfer).is_some_and(|it| it.assembly.has(offset)) {
            cx.event(id, Event::FileOverlap);
        }
        Piece { id, offset, left: length }.feed(cx, direction, bytes).map_or(Rest::Nothing, Rest::File)
    }

    fn transfer(&mut self, cx: Cx<'_, '_>, header: &Header, direction: Direction, handle: Handle) -> u64 {
        if let Some(&mut id) = self.transfers[direction].get(&handle) {
            // One that was cut short takes the rest of its pieces, lest each begin another file.
            let transfer = cx.advance(id).and_then(Exchange::transfer);
            if transfer.is_some_and(|it| it.assembly.file[0].state() != State::Closed) {
                return id;
            }
            Self::finish(cx, id);
        }
        // What the record says of the request and the share is as Suricata has it for each version.
        let (named, has_share) = match (header.command, direction) {
            (Command::Two(_), _) => (*header, direction == ToClient),
            (Command::One(_), _) => {
                let command =
                    Command::One(if direction == ToServer { block::WRITE_ANDX } else { block::READ_ANDX });
                (Header { command, session: 0, tree: 0, ..*header }, true)
            }
        };
        let tree = self.trees.get(&(header.session, header.tree)).filter(|_| has_share);
        let (share, target) =
            (tree.map_or_else(Text::default, |tree| tree.path.clone()), self.target(handle));
        let assembly = Assembly::new(cx.all_needs(), cx.inline, &target.name, &self.backlogs[direction]);
        let id = self.add(
            cx,
            &named,
            false,
            Detail::Transfer(Transfer { direction, target, share, assembly }.into()),
        );
        if let Some(oldest) = self.transfers[direction].insert(handle, id, cx.settings.most_pending) {
            end_file(cx, oldest, direction, State::Truncated);
            Self::finish(cx, oldest);
            cx.event(id, Event::TooManyTransactions);
        }
        id
    }

    pub(super) fn close(&mut self, cx: Cx<'_, '_>, handle: Handle) {
        for direction in Direction::BOTH {
            let Some(id) = self.transfers[direction].remove(&handle) else { continue };
            end_file(cx, id, direction, State::Closed);
            if let (Some(exchange), Handle::Two(_)) = (Self::finish(cx, id), handle) {
                exchange.status = Some(Status::SUCCESS);
            }
        }
        self.names.remove(&handle);
        self.pipes.remove(&handle);
    }

    pub(super) fn cut_files(&self, cx: Cx<'_, '_>, direction: Direction) {
        self.transfers[direction].values().for_each(|&id| end_file(cx, id, direction, State::Truncated));
    }
}
