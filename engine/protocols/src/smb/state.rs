//! What a connection remembers, and the commands that both versions treat alike.

use super::exchange::{Command, Detail, Dialect, Exchange, Handle, Header, Negotiation, Setup, Target, Text};
use super::files::Read;
use super::framing::{Lane, Rest};
use super::pipes::Pipe;
use super::security::Identity;
use super::{Cx, Event};
use crate::assembly::Backlog;
use crate::cursor::le64;
use crate::tables::{Pending, Recent};
use linsang_base::{Direction, PerDirection};

/// What a response will quote.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Message(Command, u64),
    /// A client may ask in version 1 and be answered in version 2.
    Negotiation,
    Call(Handle, u32),
}

pub struct Tree {
    pub path: Text,
    pub is_pipe: bool,
}

#[derive(Default)]
pub struct Smb {
    pub(super) lanes: PerDirection<Lane>,
    pub(super) dialect: Dialect,
    pub(super) pending: Pending<Key>,
    pub(super) trees: Recent<(u64, u32), Tree>,
    pub(super) names: Recent<Handle, Text>,
    /// The requests whose responses will bring data, by their ids.
    pub(super) reads: Recent<u64, Read>,
    pub(super) transfers: PerDirection<Recent<Handle, u64>>,
    pub(super) backlogs: PerDirection<Backlog>,
    pub(super) pipes: Recent<Handle, Pipe>,
    /// The most that the server lets one write or read carry.
    pub(super) agreed: PerDirection<Option<usize>>,
}

impl Header {
    pub const fn key(&self) -> Key {
        match self.command {
            Command::One(super::block::NEGOTIATE) | Command::Two(super::two::NEGOTIATE) => Key::Negotiation,
            command => Key::Message(command, self.id),
        }
    }
}

impl Smb {
    /// Rules of both directions see a transaction from its start.
    pub(super) fn add(&self, cx: Cx<'_, '_>, header: &Header, asked: bool, detail: Detail) -> u64 {
        let Header { command, session, tree, .. } = *header;
        let (dialect, done) = (self.dialect.clone(), PerDirection::new(asked, false));
        let id = cx.begin(Exchange { command, session, tree, dialect, status: None, done, detail });
        Direction::BOTH.into_iter().for_each(|direction| _ = cx.advance_in(id, direction));
        id
    }

    pub(super) fn await_answer(&mut self, cx: Cx<'_, '_>, key: Key, id: u64) {
        if let Some(oldest) = self.pending.add(key, id, cx.settings.most_pending) {
            Self::finish(cx, oldest);
            cx.event(id, Event::TooManyTransactions);
        }
    }

    pub(super) fn request(&mut self, cx: Cx<'_, '_>, header: &Header, detail: Detail) -> u64 {
        let id = self.add(cx, header, true, detail);
        self.await_answer(cx, header.key(), id);
        id
    }

    /// Ends the request that a response is for, and gives it the response's status.
    pub(super) fn answer<'a>(&mut self, cx: Cx<'a, '_>, header: &Header) -> Option<&'a mut Exchange> {
        let exchange = Self::finish(cx, self.pending.take(header.key())?)?;
        (exchange.status, exchange.dialect) = (Some(header.status), self.dialect.clone());
        Some(exchange)
    }

    pub(super) fn finish<'a>(cx: Cx<'a, '_>, id: u64) -> Option<&'a mut Exchange> {
        if !cx.get(id)?.done[Direction::ToServer] {
            cx.advance_in(id, Direction::ToServer);
        }
        let exchange = cx.advance_in(id, Direction::ToClient)?;
        exchange.done = PerDirection::new(true, true);
        Some(exchange)
    }

    /// Raises an event that has no transaction of its own on the latest, if that is still there.
    pub(super) fn note(&self, cx: Cx<'_, '_>, event: Event) {
        if let Some(latest) = cx.next_id().checked_sub(1) {
            cx.event(latest, event);
        }
    }

    /// For a command whose header is sound. It is recorded without details.
    pub(super) fn malformed(&mut self, cx: Cx<'_, '_>, header: &Header, direction: Direction) -> Rest {
        if direction == Direction::ToServer {
            self.request(cx, header, Detail::None);
        }
        match self.pending.under(header.key()).next_back() {
            Some(id) => cx.event(id, Event::MalformedData),
            None => self.note(cx, Event::MalformedData),
        }
        if direction == Direction::ToClient {
            self.answer(cx, header);
        }
        Rest::Nothing
    }

    pub(super) fn check_direction(&self, cx: Cx<'_, '_>, direction: Direction, is_response: bool) -> bool {
        let wrong = match (direction, is_response) {
            (Direction::ToServer, true) => Event::ResponseToServer,
            (Direction::ToClient, false) => Event::RequestToClient,
            _ => return true,
        };
        self.note(cx, wrong);
        false
    }

    pub(super) fn negotiate(&mut self, cx: Cx<'_, '_>, header: &Header, negotiation: Negotiation) -> u64 {
        let waiting = self.pending.under(Key::Negotiation).next();
        waiting.inspect(|&id| cx.event(id, Event::DuplicateNegotiate)).unwrap_or_else(|| {
            self.request(
                cx,
                &Header { session: 0, tree: 0, ..*header },
                Detail::Negotiation(negotiation.into()),
            )
        })
    }

    pub(super) fn set_up(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        token: &[u8],
        software: Option<[Text; 2]>,
    ) {
        let identity = Identity::read(token);
        let is_malformed = identity.is_err();
        let setup = Setup { identity: identity.unwrap_or(None), software: PerDirection::new(software, None) };
        let id = self.request(cx, header, Detail::Setup(setup.into()));
        if is_malformed {
            cx.event(id, Event::MalformedNtlmsspRequest);
        }
    }

    /// `given` is what the response says the tree holds: a service in version 1, and a type in version 2.
    pub(super) fn connected(&mut self, cx: Cx<'_, '_>, header: &Header, given: (Option<Text>, u8)) {
        const PIPES: u8 = 2;
        let most = cx.settings.most_trees;
        let Some(Exchange { detail: Detail::Connection(connection), tree, .. }) = self.answer(cx, header)
        else {
            return;
        };
        if header.status.is_success() {
            let is_pipe = given.0.as_deref() == Some(b"IPC") || given.1 == PIPES;
            (connection.services[Direction::ToClient], connection.share_type) = given;
            (connection.is_pipe, *tree) = (is_pipe, header.tree);
            self.trees.remember(
                (header.session, header.tree),
                Tree { path: connection.path.clone(), is_pipe },
                most,
                "SMB shares",
            );
        }
    }

    /// `facts` are four times, then perhaps other fields, and at `size` the file's size.
    pub(super) fn created(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        opened: Option<(Handle, &[u8])>,
        size: usize,
    ) {
        /// From 1601, in seconds.
        const EPOCH: u64 = 11_644_473_600;
        let most = cx.settings.most_names;
        let Some(Exchange { detail: Detail::Creation(creation), .. }) = self.answer(cx, header) else {
            return;
        };
        if let Some((handle, facts)) = opened.filter(|_| header.status.is_success()) {
            let time = |at| (le64(facts, at).unwrap_or(0) / 10_000_000).saturating_sub(EPOCH);
            (creation.times, creation.size) = ([0, 8, 16, 24].map(time), le64(facts, size).unwrap_or(0));
            creation.handle = Some(handle);
            self.names.remember(handle, creation.name.clone(), most, "open SMB files");
        }
    }

    pub(super) fn target(&mut self, handle: Handle) -> Target {
        let name = self.names.get(&handle).map_or_else(|| b"<unknown>"[..].into(), |name| name.clone());
        Target { name, handle: Some(handle) }
    }
}
