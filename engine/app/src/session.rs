//! A flow's parser with its type erased, and how long its transactions are kept.

use crate::pool::Share;
use crate::registry::Installed;
use crate::transactions::{Held, Transactions};
use crate::{
    AnyTransaction, Context, Malformed, Needs, Note, Parsed, Protocol, Request, Signals, Surroundings,
    Transaction, omissions,
};
use linsang_base::cpu::prefetch;
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection, Transport};
use std::collections::VecDeque;

/// The most open transactions that a flow holds. Past it, the oldest are logged as they stand and dropped.
const MAX_LIVE: usize = 512;
/// The most that it holds in all, with the complete ones that rules have yet to see.
const MOST_WAITING: usize = 4096;
/// What a flow's transactions may hold besides its share, so that ordinary flows go on when the pool is full.
const ALLOWANCE: usize = 12 << 10;

/// Any protocol's parser. Transactions are found by their position among the live ones.
pub trait Session: Send {
    fn begin(&mut self, surroundings: Surroundings);
    fn follows(&mut self, original: &'static str);
    fn inherit(&mut self, note: Note, needs: Needs, signals: &mut Signals);
    /// What the parser has asked for. The caller empties it.
    fn requests(&mut self) -> &mut Vec<Request>;
    fn parse(&mut self, direction: Direction, input: &[u8], needs: Needs, signals: &mut Signals) -> Parsed;
    fn skipped(&mut self, direction: Direction, length: u64, needs: Needs, signals: &mut Signals);
    fn gap(
        &mut self,
        direction: Direction,
        length: u64,
        needs: Needs,
        signals: &mut Signals,
    ) -> Result<(), Malformed>;
    fn end(&mut self, direction: Direction, rest: &[u8], needs: Needs, signals: &mut Signals);

    /// Starts to load the latest transaction into the cache.
    fn prefetch(&self);

    /// How many transactions there have been.
    fn total(&self) -> u64;
    fn live(&self) -> usize;
    /// How many of the oldest transactions are over the limit on live ones, or have no room in the pool.
    fn excess(&self) -> usize;
    fn transaction(&self, position: usize) -> &dyn AnyTransaction;
    fn transaction_mut(&mut self, position: usize) -> &mut dyn AnyTransaction;
    /// Whether any transaction changed in this direction since the last [`Session::take_changed`].
    fn has_changed(&self, direction: Direction) -> bool;
    fn take_changed(&mut self, direction: Direction) -> bool;
    /// Drops the transactions that are complete, inspected and logged, and the excess. `only` is the one direction
    /// that the capture has, if it lacks the other.
    fn prune(&mut self, only: Option<Direction>);
    /// For when nothing more will be parsed: drops the transactions that are logged and inspected, complete or not.
    fn shed(&mut self);

    /// `logger` is what [`crate::Registry::add_logger`] returned.
    fn records(&self, position: usize, logger: usize) -> usize;
    fn event_type(&self, position: usize, record: usize) -> &'static str;
    fn log_direction(&self, position: usize, logger: usize) -> Direction;
    fn log(&self, position: usize, logger: usize, record: usize, json: &mut Json);
}

pub(crate) struct Running<P: Protocol> {
    installed: &'static Installed<P>,
    transport: Transport,
    parser: P,
    transactions: Transactions<P>,
    share: Share,
    spoke: PerDirection<bool>,
    /// The directions that have spoken and ended.
    ended: PerDirection<bool>,
    /// The exchanges whose requests were kept out of the log, and whose responses have not come.
    muted: Vec<u32>,
}

impl<P: Protocol> Running<P> {
    pub fn new(installed: &'static Installed<P>, transport: Transport) -> Self {
        let transactions = Transactions {
            live: VecDeque::new(),
            next_id: 0,
            requests: Vec::new(),
            changed: PerDirection::default(),
        };
        let (parser, share, spoke, ended, muted) = Default::default();
        Self { installed, transport, parser, transactions, share, spoke, ended, muted }
    }

    fn abandon(&mut self) {
        self.transactions.live.iter_mut().for_each(|held| held.slot.abandoned = true);
    }

    fn weigh(&mut self) {
        let size: usize = self.transactions.live.iter().map(Held::size).sum();
        self.share.resize(size.saturating_sub(ALLOWANCE));
    }

    /// How many of the oldest must go for the rest to fit in its share.
    fn crowded_out(&self) -> usize {
        if !self.share.is_refused() {
            return 0;
        }
        let take_room =
            |room: &mut usize, held: &Held<P>| room.checked_sub(held.size()).map(|left| *room = left);
        self.live()
            - self.transactions.live.iter().rev().scan(ALLOWANCE + self.share.size(), take_room).count()
    }

    fn drop_done(&mut self, only: Option<Direction>) {
        let excess = self.excess();
        let live = &mut self.transactions.live;
        let stays = |held: &Held<P>| {
            !held.slot.logged || held.slot.changed.0 != [false; 2] || !held.is_complete(only)
        };
        if live.len() == 1 {
            if excess > 0 || !stays(&live[0]) {
                *live = VecDeque::new();
            }
            return;
        }
        if !self.share.is_refused() {
            (0..excess).for_each(|_| omissions::note("open transactions in a flow"));
        }
        live.drain(..excess);
        live.retain(stays);
        // Complete ones wait for a packet in their direction, which may never come.
        let mut waiting = live.len().saturating_sub(MOST_WAITING);
        if waiting > 0 {
            live.retain(|held| {
                let goes = waiting > 0 && held.slot.logged && held.is_complete(only);
                waiting -= usize::from(goes);
                omissions::note_if(goes, "transactions that wait for rules");
                !goes
            });
        }
        if live.len() <= live.capacity() / 8 {
            live.shrink_to(2 * live.len());
        }
    }

    /// Carries a rule's `config` over from requests that are done with to their responses.
    fn mute(&mut self) {
        for Held { slot, transaction } in self.transactions.live.iter().filter(|held| held.slot.logged) {
            let Some(exchange) = transaction.exchange() else { continue };
            if transaction.only_direction() == Some(Direction::ToClient) {
                self.muted.retain(|&muted| muted != exchange);
            } else if slot.unlogged.take() && !self.muted.contains(&exchange) {
                self.muted.drain(..self.muted.len() / MAX_LIVE);
                self.muted.push(exchange);
            }
        }
    }

    fn split<'a>(
        &'a mut self,
        direction: Direction,
        needs: Needs,
        signals: &'a mut Signals,
    ) -> (&'a mut P, Context<'a, P>) {
        let Self { installed, transport, parser, transactions, .. } = self;
        let settings = &installed.settings;
        (
            parser,
            Context {
                settings,
                inline: installed.inline,
                transport: *transport,
                signals,
                needs,
                direction,
                transactions,
            },
        )
    }
}

impl<P: Protocol> Session for Running<P> {
    fn begin(&mut self, surroundings: Surroundings) {
        self.parser.begin(&self.installed.settings, surroundings);
    }

    fn follows(&mut self, original: &'static str) {
        self.parser.follows(original);
    }

    fn inherit(&mut self, note: Note, needs: Needs, signals: &mut Signals) {
        let (parser, mut cx) = self.split(Direction::ToServer, needs, signals);
        parser.inherit(&mut cx, note);
    }

    fn requests(&mut self) -> &mut Vec<Request> {
        &mut self.transactions.requests
    }

    fn parse(&mut self, direction: Direction, input: &[u8], needs: Needs, signals: &mut Signals) -> Parsed {
        self.spoke[direction] = true;
        let (parser, mut cx) = self.split(direction, needs, signals);
        let parsed = parser.parse(&mut cx, direction, input);
        if parsed.is_err() && self.transport == Transport::Tcp {
            self.abandon();
        }
        self.weigh();
        parsed
    }

    fn skipped(&mut self, direction: Direction, length: u64, needs: Needs, signals: &mut Signals) {
        let (parser, mut cx) = self.split(direction, needs, signals);
        parser.skipped(&mut cx, direction, length);
    }

    fn gap(
        &mut self,
        direction: Direction,
        length: u64,
        needs: Needs,
        signals: &mut Signals,
    ) -> Result<(), Malformed> {
        let (parser, mut cx) = self.split(direction, needs, signals);
        parser.gap(&mut cx, direction, length)
    }

    fn end(&mut self, direction: Direction, rest: &[u8], needs: Needs, signals: &mut Signals) {
        let (parser, mut cx) = self.split(direction, needs, signals);
        parser.end(&mut cx, direction, rest);
        self.ended[direction] = self.spoke[direction];
        if self.ended.0 == [true; 2] {
            self.abandon();
        }
    }

    fn prefetch(&self) {
        if let Some(held) = self.transactions.live.back() {
            let start = std::ptr::from_ref(held).cast::<u8>();
            (0..size_of::<Held<P>>().min(1024))
                .step_by(64)
                .for_each(|at| prefetch::<1>(start.wrapping_add(at)));
        }
    }

    fn total(&self) -> u64 {
        self.transactions.next_id
    }

    fn live(&self) -> usize {
        self.transactions.live.len()
    }

    fn excess(&self) -> usize {
        if self.live() <= MAX_LIVE {
            return self.crowded_out();
        }
        let open = self.transactions.live.iter().filter(|held| !held.is_complete(None)).count();
        open.saturating_sub(MAX_LIVE).max(self.crowded_out())
    }

    fn transaction(&self, position: usize) -> &dyn AnyTransaction {
        &self.transactions.live[position]
    }

    fn transaction_mut(&mut self, position: usize) -> &mut dyn AnyTransaction {
        &mut self.transactions.live[position]
    }

    fn has_changed(&self, direction: Direction) -> bool {
        self.transactions.changed[direction]
    }

    fn take_changed(&mut self, direction: Direction) -> bool {
        std::mem::take(&mut self.transactions.changed[direction])
    }

    fn prune(&mut self, only: Option<Direction>) {
        self.mute();
        self.drop_done(only);
        self.weigh();
    }

    fn shed(&mut self) {
        let has_files = |held: &Held<P>| Direction::BOTH.into_iter().any(|side| !held.files(side).is_empty());
        let live = &mut self.transactions.live;
        live.retain(|held| !held.slot.logged || held.slot.changed.0 != [false; 2] || has_files(held));
        live.shrink_to_fit();
        self.weigh();
    }

    fn records(&self, position: usize, logger: usize) -> usize {
        let transaction = &self.transactions.live[position].transaction;
        let is_muted = transaction.exchange().is_some_and(|exchange| self.muted.contains(&exchange))
            && transaction.only_direction() == Some(Direction::ToClient);
        if is_muted { 0 } else { P::records(transaction, &self.installed.loggers[logger]) }
    }

    fn event_type(&self, position: usize, record: usize) -> &'static str {
        P::event_type(&self.transactions.live[position].transaction, record)
    }

    fn log_direction(&self, position: usize, logger: usize) -> Direction {
        P::log_direction(&self.transactions.live[position].transaction, &self.installed.loggers[logger])
    }

    fn log(&self, position: usize, logger: usize, record: usize, json: &mut Json) {
        let held = &self.transactions.live[position];
        P::log(&held.transaction, held.slot.id, record, &self.installed.loggers[logger], json);
    }
}
