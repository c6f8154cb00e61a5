//! Follows a TCP connection from the side (RFC 9293), and feeds what its hosts would accept to its streams.
//!
//! Sequence numbers become 64-bit offsets from each direction's first data byte as soon as they are read.

use crate::overlap::Policy;
use crate::{Flow, FlowState, Settings, Stream};
use linsang_base::budget::Budget;
use linsang_base::counters::{Counter, Counters};
use linsang_base::{Direction, PerDirection};
use linsang_wire::{Seq, Tcp, TcpFlags as Flag};

const MAX_WINDOW_SCALE: u8 = 14;
/// How far ahead a segment may lie when the receiver's window is not known.
const UNKNOWN_WINDOW: u64 = 1 << 30;

/// Named as in EVE: the `FinWait` and `TimeWait` states follow the server's FIN, the others the client's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TcpState {
    SynSent,
    SynReceived,
    Established,
    FinWait1,
    FinWait2,
    CloseWait,
    TimeWait,
    LastAck,
    Closed,
}

impl TcpState {
    pub const fn name(self) -> &'static str {
        [
            "syn_sent",
            "syn_recv",
            "established",
            "fin_wait1",
            "fin_wait2",
            "close_wait",
            "time_wait",
            "last_ack",
            "closed",
        ][self as usize]
    }

    pub(crate) const fn flow_state(self) -> FlowState {
        match self {
            Self::SynSent | Self::SynReceived => FlowState::New,
            Self::Established | Self::FinWait1 | Self::FinWait2 | Self::CloseWait => FlowState::Established,
            Self::TimeWait | Self::LastAck | Self::Closed => FlowState::Closed,
        }
    }
}

/// What became of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracked {
    /// There is no connection, or its receiver would not take the segment.
    Refused,
    /// Its data, if any, will not be inspected in the stream: it lies past the depth, say, or no memory was left.
    Followed,
    /// Its data is in the stream, where rules will see it.
    Streamed,
}

pub(crate) struct Sender {
    /// The number of the first data byte.
    origin: Option<Seq>,
    /// That of an earlier SYN with another number, which the peer may yet answer.
    earlier_origin: Option<Seq>,
    /// The end of the data that was sent.
    pub sent: u64,
    /// Counts the FIN too.
    pub acked: u64,
    window_end: u64,
    /// What this side offered in its SYN.
    window_scale: Option<u8>,
    finished: bool,
    flags: u8,
    policy: Policy,
    pub stream: Stream,
}

impl Sender {
    fn new(policy: Policy) -> Self {
        let (origin, earlier_origin, window_scale, stream) = Default::default();
        Self {
            origin,
            earlier_origin,
            sent: 0,
            acked: 0,
            window_end: 0,
            window_scale,
            finished: false,
            flags: 0,
            policy,
            stream,
        }
    }

    /// Takes `seq` as the origin if there is none yet.
    #[inline]
    fn offset(&mut self, seq: Seq) -> i64 {
        self.sent as i64 + seq.since(self.origin.get_or_insert(seq).plus(self.sent))
    }

    fn synchronise(&mut self, syn: Tcp<'_>) {
        let origin = Some(syn.seq().plus(1));
        if self.origin != origin && self.sent == 0 {
            self.earlier_origin = std::mem::replace(&mut self.origin, origin);
        }
        self.window_scale = syn.window_scale().map(|scale| scale.min(MAX_WINDOW_SCALE));
    }

    /// Whether `ack` answers this side's SYN, and at most `beyond` bytes after it.
    fn is_answered_by(&mut self, ack: Seq, beyond: u64) -> bool {
        if self.earlier_origin == Some(ack) && self.sent == 0 {
            self.origin = Some(ack);
        }
        (0..=beyond as i64).contains(&self.offset(ack))
    }
}

pub struct Connection {
    state: TcpState,
    /// Who reset it, and from what state.
    reset: Option<(Direction, TcpState)>,
    /// Its handshake was not seen whole.
    pub midstream: bool,
    /// The latest segment had no data, and was at best the ACK that ends the handshake.
    pub in_handshake: bool,
    /// Only one direction has been seen, so its data counts as acknowledged when sent.
    pub(crate) one_sided: bool,
    pub(crate) senders: PerDirection<Sender>,
    /// How much of each direction is reassembled.
    pub(crate) depth: u64,
    charged: usize,
}

impl Connection {
    /// Starts to follow a flow if this segment allows it, turning the flow round if it came from the server.
    pub fn open(
        flow: &mut Flow,
        direction: Direction,
        tcp: Tcp<'_>,
        settings: &Settings,
    ) -> Option<Direction> {
        let flags = tcp.flags();
        let (state, travels) = match (flags.has(Flag::SYN), flags.has(Flag::ACK)) {
            _ if flags.has(Flag::RST) || (flags.has(Flag::FIN) && flags.has(Flag::SYN)) => return None,
            (true, false) => (TcpState::SynSent, Direction::ToServer),
            (true, true) if settings.midstream || settings.one_sided => {
                (TcpState::SynReceived, Direction::ToClient)
            }
            (false, true) if settings.midstream => (TcpState::Established, direction),
            _ => return None,
        };
        if travels != direction {
            flow.turn_round();
        }
        let senders = PerDirection::from_fn(|towards| {
            Sender::new(settings.policy(flow.tuple_towards(towards).destination))
        });
        let midstream = state != TcpState::SynSent;
        let mut connection = Self {
            state,
            reset: None,
            midstream,
            in_handshake: false,
            one_sided: settings.one_sided,
            senders,
            depth: settings.depth,
            charged: 0,
        };
        for sender in &mut connection.senders.0 {
            sender.stream.history = settings.history();
        }
        flow.tcp = Some(Box::new(connection));
        Some(travels)
    }

    pub const fn state(&self) -> TcpState {
        self.state
    }

    /// Reassembles further than the settings say, unless bytes past the old depth have been dropped already.
    pub fn deepen(&mut self, depth: u64) {
        if !Direction::BOTH.into_iter().any(|direction| self.is_cut_off(direction)) {
            self.depth = self.depth.max(depth);
        }
    }

    pub fn is_cut_off(&self, direction: Direction) -> bool {
        self.senders[direction].sent >= self.depth
    }

    pub(crate) const fn was_reset(&self) -> bool {
        self.reset.is_some()
    }

    /// All the flags that one side has sent.
    pub fn flags(&self, direction: Direction) -> u8 {
        self.senders[direction].flags
    }

    pub fn has_gap(&self, direction: Direction) -> bool {
        self.senders[direction].stream.gapped
    }

    /// How many sequence numbers one side has used, counting its SYN.
    pub fn size(&self, direction: Direction) -> u64 {
        let sender = &self.senders[direction];
        sender.sent + 1 + u64::from(sender.finished)
    }

    #[inline]
    pub fn stream(&mut self, direction: Direction) -> &mut Stream {
        &mut self.senders[direction].stream
    }

    /// Whether this segment starts a new connection between the same ports.
    #[inline]
    pub fn is_replaced_by(&self, direction: Direction, tcp: Tcp<'_>) -> bool {
        tcp.flags().0 & (Flag::SYN | Flag::ACK | Flag::RST | Flag::FIN) == Flag::SYN
            && self.state.flow_state() == FlowState::Closed
            && self.senders[direction].origin != Some(tcp.seq().plus(1))
    }

    pub(crate) fn turn_round(&mut self) {
        self.senders.swap();
        self.reset = self.reset.map(|(by, from)| (by.opposite(), from));
    }

    #[inline]
    pub fn track(
        &mut self,
        direction: Direction,
        tcp: Tcp<'_>,
        payload: &[u8],
        settings: &Settings,
        budget: &Budget,
        counters: &mut Counters,
    ) -> Tracked {
        let flags = tcp.flags();
        self.in_handshake = self.state < TcpState::Established && payload.is_empty();
        self.senders[direction].flags |= flags.0;
        self.one_sided &= self.senders[direction.opposite()].flags == 0;
        let start = if flags.has(Flag::RST) {
            return self.take_reset(direction, tcp);
        } else if flags.has(Flag::SYN) {
            self.take_syn(direction, tcp).then_some(0)
        } else {
            self.take_segment(direction, tcp, payload.len())
        };
        let Some(start) = start else { return Tracked::Refused };

        let sender = &mut self.senders[direction];
        let end = (start + payload.len() as i64).max(0) as u64;
        let payload = &payload[payload.len().min(start.min(0).unsigned_abs() as usize)..];
        let start = start.max(0) as u64;
        // Some hosts send their FIN again one number on, which is not a byte that went missing.
        if !payload.is_empty() || (flags.has(Flag::FIN) && !sender.finished) {
            if sender.sent < self.depth && end >= self.depth {
                counters.bump(Counter::TcpDepthReached);
            }
            sender.sent = sender.sent.max(end);
        }
        if self.one_sided {
            sender.acked = sender.sent;
        }
        let tracked = if payload.is_empty() || start >= self.depth {
            Tracked::Followed
        } else if budget.has_room(payload.len()) {
            let kept = &payload[..(end.min(self.depth) - start) as usize];
            sender.stream.insert(
                start,
                kept,
                if settings.inline { Policy::First } else { sender.policy },
                counters,
            );
            if sender.stream.is_inspected() { Tracked::Streamed } else { Tracked::Followed }
        } else {
            counters.bump(Counter::TcpSegmentDrops);
            Tracked::Followed
        };
        if flags.has(Flag::FIN) && !flags.has(Flag::SYN) && end >= sender.sent {
            sender.finished = true;
        }
        if flags.has(Flag::FIN) || self.state > TcpState::Established {
            self.follow_close(direction);
        }
        tracked
    }

    #[cold]
    fn take_syn(&mut self, direction: Direction, tcp: Tcp<'_>) -> bool {
        let (sender, receiver) = self.senders.split(direction);
        if self.state >= TcpState::Established || tcp.flags().has(Flag::FIN) {
            return false;
        }
        if tcp.flags().has(Flag::ACK) {
            // From the client, this is the third step of a split handshake, and needs the server's SYN.
            if (direction == Direction::ToServer && receiver.origin.is_none())
                || !receiver.is_answered_by(tcp.ack(), receiver.sent)
            {
                return false;
            }
            receiver.acked = receiver.offset(tcp.ack()) as u64;
            self.state = TcpState::SynReceived;
        }
        sender.synchronise(tcp);
        receiver.window_end = receiver.acked + u64::from(tcp.window());
        sender.origin == Some(tcp.seq().plus(1))
    }

    /// The offset of a segment that its receiver would take.
    #[inline]
    fn take_segment(&mut self, direction: Direction, tcp: Tcp<'_>, length: usize) -> Option<i64> {
        let acknowledges = tcp.flags().has(Flag::ACK);
        if self.state != TcpState::Established {
            self.leave_handshake_or_reset(direction, tcp)?;
        }
        let blind = self.midstream || self.one_sided;
        let (sender, receiver) = self.senders.split(direction);
        let start = sender.offset(tcp.seq());
        let reach = |side: &Sender| {
            (if blind { side.sent + UNKNOWN_WINDOW } else { side.window_end.max(side.sent) }) as i64 + 1
        };
        // A segment that continues the stream is taken whatever the window: the capture may lack the update.
        if start > sender.sent as i64 + 1 && start + length as i64 > reach(sender) {
            return None;
        }
        if acknowledges {
            let acked = receiver.offset(tcp.ack());
            if acked > reach(receiver) {
                return None;
            }
            if acked >= receiver.acked as i64 {
                let scale = receiver.window_scale.and(sender.window_scale).unwrap_or(0);
                receiver.acked = acked as u64;
                receiver.window_end =
                    receiver.window_end.max(receiver.acked + (u64::from(tcp.window()) << scale));
            }
        }
        Some(start)
    }

    fn leave_handshake_or_reset(&mut self, direction: Direction, tcp: Tcp<'_>) -> Option<()> {
        let (sender, receiver) = self.senders.split(direction);
        match (self.state, self.reset) {
            (TcpState::SynSent | TcpState::SynReceived, _) => {
                // Without the SYN-ACK, only a capture that is known to lack a direction can go on.
                let answered = self.state == TcpState::SynReceived || self.one_sided;
                let in_window = sender.origin.is_some()
                    && (0..=sender.window_end.max(sender.sent) as i64).contains(&sender.offset(tcp.seq()));
                if !(answered
                    && tcp.flags().has(Flag::ACK)
                    && in_window
                    && receiver.is_answered_by(tcp.ack(), receiver.sent.max(receiver.window_end)))
                {
                    return None;
                }
                self.midstream |= self.state == TcpState::SynSent;
                self.state = TcpState::Established;
            }
            // A host that goes on talking did not send that reset.
            (TcpState::Closed, Some((by, before))) if by == direction && before >= TcpState::Established => {
                (self.state, self.reset) = (before, None);
            }
            (TcpState::Closed, Some((_, before))) if before < TcpState::Established => return None,
            _ => {}
        }
        Some(())
    }

    fn follow_close(&mut self, direction: Direction) {
        let (client, server) = self.senders.split(Direction::ToServer);
        let is_acked = |side: &Sender| side.finished && side.acked > side.sent;
        self.state = match self.state {
            TcpState::Established if client.finished => TcpState::CloseWait,
            TcpState::Established if server.finished => TcpState::FinWait1,
            TcpState::FinWait1 | TcpState::FinWait2 if client.finished => TcpState::TimeWait,
            TcpState::FinWait1 if is_acked(server) => TcpState::FinWait2,
            TcpState::CloseWait if server.finished => TcpState::LastAck,
            TcpState::TimeWait if direction == Direction::ToClient && is_acked(client) => TcpState::Closed,
            TcpState::LastAck if direction == Direction::ToServer && is_acked(server) => TcpState::Closed,
            state => state,
        };
    }

    #[cold]
    fn take_reset(&mut self, direction: Direction, tcp: Tcp<'_>) -> Tracked {
        let (sender, receiver) = self.senders.split(direction);
        let acknowledges = tcp.flags().has(Flag::ACK);
        if sender.origin.is_none() {
            if !(acknowledges && receiver.is_answered_by(tcp.ack(), receiver.sent)) {
                return Tracked::Refused;
            }
        } else {
            let at = sender.offset(tcp.seq());
            if !(sender.acked.min(sender.sent) as i64..=sender.sent.max(sender.acked) as i64 + 1)
                .contains(&at)
            {
                return Tracked::Refused;
            }
            sender.acked = sender.acked.max((at as u64).min(sender.sent));
            if acknowledges && receiver.origin.is_some() {
                receiver.acked =
                    receiver.acked.max(receiver.offset(tcp.ack()).clamp(0, receiver.sent as i64) as u64);
            }
        }
        if self.state != TcpState::Closed {
            (self.reset, self.state) = (Some((direction, self.state)), TcpState::Closed);
        }
        Tracked::Followed
    }

    /// Drops the bytes that have been read, and charges the budget for the rest.
    #[inline]
    pub fn release(&mut self, budget: &mut Budget) {
        let mut footprint = 0;
        for sender in &mut self.senders.0 {
            sender.stream.release();
            footprint += sender.stream.footprint();
        }
        budget.resize(std::mem::replace(&mut self.charged, footprint), footprint);
    }

    /// Gives back all that the connection was charged.
    pub fn discharge(&mut self, budget: &mut Budget) {
        budget.give_back(std::mem::take(&mut self.charged));
    }
}
