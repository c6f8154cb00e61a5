//! Drives one protocol's parser without packets, for its tests.

use crate::{
    Entry, Kind, Needs, Note, Protocol, ProtocolId, Registry, Request, Session, Signals, Step, install,
};
use linsang_base::config::Node;
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection, Transport};
use linsang_syntax::Word;

#[derive(Default)]
struct Pipe {
    waiting: Vec<u8>,
    wanted: usize,
    skip: u64,
    /// How many bytes came before those that wait.
    passed: u64,
}

/// One flow. Its transactions are not pruned, so until [`Conversation::forget`] a transaction's position is its id.
pub struct Conversation {
    entry: &'static Entry,
    session: Box<dyn Session>,
    transport: Transport,
    pipes: PerDirection<Pipe>,
    /// All bits, unless a test clears some.
    pub needs: Needs,
    pub signals: Signals,
    pub malformed: bool,
    /// Each frame's direction, name, offset, and length once that is known.
    pub frames: Vec<(Direction, &'static str, u64, Option<u64>)>,
    /// The parser's other requests.
    pub requests: Vec<Request>,
}

impl Conversation {
    /// `yaml` is a configuration, with the options of the protocol's logger under the key `log`.
    pub fn new<P: Protocol>(transport: Transport, yaml: &str) -> Self {
        let config = Node::from_yaml(yaml, "test.yaml").expect("valid YAML");
        let mut registry = Registry::new(&[install::<P>], &config).expect("valid settings");
        registry.add_logger(ProtocolId(0), config.at("log")).expect("valid log options");
        let registry: &'static Registry = Box::leak(Box::new(registry));
        Self::of(&registry[ProtocolId(0)], transport).expect("a parser for this transport")
    }

    /// For a protocol that has a logger.
    pub fn of(entry: &'static Entry, transport: Transport) -> Option<Self> {
        let (session, (pipes, signals, frames, requests)) = (entry.start(transport)?, Default::default());
        Some(Self {
            entry,
            session,
            transport,
            pipes,
            needs: Needs::MAX,
            signals,
            malformed: false,
            frames,
            requests,
        })
    }

    pub fn inherit(&mut self, note: Note) -> &mut Self {
        self.session.inherit(note, self.needs, &mut self.signals);
        self
    }

    /// Takes the parser's requests, and then counts `length` bytes as behind it.
    fn collect(&mut self, direction: Direction, length: u64) {
        let (names, passed) = (self.entry.info.frames, self.pipes[direction].passed);
        for request in self.session.requests().drain(..) {
            match request {
                Request::Frame { kind, start, length, .. } => {
                    self.frames.push((direction, names[usize::from(kind)], passed + start as u64, length));
                }
                Request::EndFrame { kind, end } => {
                    let open = (direction, names[usize::from(kind)], None);
                    if let Some(frame) =
                        self.frames.iter_mut().rfind(|frame| (frame.0, frame.1, frame.3) == open)
                    {
                        frame.3 = Some(passed + end as u64 - frame.2);
                    }
                }
                other => self.requests.push(other),
            }
        }
        self.pipes[direction].passed += length;
    }

    /// Sends a datagram, or the next bytes of a stream.
    pub fn send(&mut self, direction: Direction, bytes: &[u8]) -> &mut Self {
        if self.transport == Transport::Udp {
            self.malformed |= self.session.parse(direction, bytes, self.needs, &mut self.signals).is_err();
            self.collect(direction, 0);
            return self;
        }
        let bytes = &bytes[self.pass(direction, bytes.len() as u64) as usize..];
        let pipe = &mut self.pipes[direction];
        pipe.waiting.extend_from_slice(bytes);
        if !self.malformed && !bytes.is_empty() && pipe.waiting.len() >= pipe.wanted {
            match self.session.parse(direction, &pipe.waiting, self.needs, &mut self.signals) {
                Ok(Step { consumed, wanted, skip }) => {
                    pipe.waiting.drain(..consumed);
                    (pipe.wanted, pipe.skip) = (wanted, skip);
                    self.collect(direction, consumed as u64);
                }
                Err(_) => self.malformed = true,
            }
        }
        self
    }

    /// Lets up to `length` bytes go by that the parser asked to skip, and returns how many those were.
    fn pass(&mut self, direction: Direction, length: u64) -> u64 {
        let skipped = self.pipes[direction].skip.min(length);
        if skipped > 0 && !self.malformed {
            self.pipes[direction].skip -= skipped;
            self.session.skipped(direction, skipped, self.needs, &mut self.signals);
            self.collect(direction, skipped);
        }
        skipped
    }

    pub fn lose(&mut self, direction: Direction, length: u64) -> &mut Self {
        let length = length - self.pass(direction, length);
        if length > 0 && !self.malformed {
            let pipe = &mut self.pipes[direction];
            let lost = length + std::mem::take(&mut pipe.waiting).len() as u64;
            pipe.wanted = 0;
            self.malformed = self.session.gap(direction, lost, self.needs, &mut self.signals).is_err();
            self.collect(direction, lost);
        }
        self
    }

    /// Takes the transactions from under the parser, as the engine does when it lacks room. Those with files stay.
    pub fn forget(&mut self) -> &mut Self {
        for position in 0..self.session.live() {
            let slot = self.session.transaction_mut(position).slot_mut();
            (slot.logged, slot.changed) = (true, PerDirection::default());
        }
        self.session.shed();
        self
    }

    pub fn close(&mut self) -> &mut Self {
        for direction in Direction::BOTH {
            let rest = std::mem::take(&mut self.pipes[direction].waiting);
            if !self.malformed {
                self.session.end(direction, &rest, self.needs, &mut self.signals);
                self.collect(direction, 0);
            }
        }
        self
    }

    /// The protocol's part of each transaction's records, each as a JSON object.
    pub fn records(&self) -> Vec<String> {
        let render = |position, record| {
            let mut json = Json::default();
            self.session.log(position, 0, record, json.begin_object());
            String::from_utf8(json.end_record().as_bytes().trim_ascii_end().to_vec()).expect("UTF-8")
        };
        let each =
            |position| (0..self.session.records(position, 0)).map(move |record| render(position, record));
        (0..self.session.live()).flat_map(each).collect()
    }

    pub fn events(&self, transaction: usize) -> Vec<&'static str> {
        let events = &self.session.transaction(transaction).slot().events;
        events.iter().map(|&event| self.entry.info.events[usize::from(event)]).collect()
    }

    /// What a rule would see under a keyword, as text; nothing before the progress that the keyword needs.
    pub fn values(&self, transaction: usize, direction: Direction, keyword: &str) -> Vec<String> {
        let at = self.entry.keywords.iter().position(|k| k.name == keyword).expect("a declared keyword");
        let (declaration, transaction) = (&self.entry.keywords[at], self.session.transaction(transaction));
        if declaration.sides[direction].is_none_or(|needed| transaction.progress(direction) < needed) {
            return Vec::new();
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let value = |index| match declaration.kind {
            Kind::Buffer | Kind::Buffers => transaction.buffer(at, direction, index).map(text),
            Kind::Body => Some(text(transaction.body(at, direction, index)?.window()?.bytes)),
            Kind::Integer { .. } | Kind::Flags(_) => {
                Some(transaction.integer(at, direction, index)?.to_string())
            }
            Kind::Test => None,
        };
        (0..).map_while(value).collect()
    }

    /// Whether `keyword: value;` holds, or why such a rule is refused.
    pub fn passes(
        &self,
        transaction: usize,
        direction: Direction,
        keyword: &str,
        value: &str,
    ) -> Result<bool, String> {
        let test = self.entry.test(keyword, Word::whole(value)).expect("a declared test");
        Ok(self.session.transaction(transaction).passes(&[test.map_err(|fault| fault.message)?], direction))
    }

    /// Asks every keyword for its values, where only a panic is a failure.
    pub fn read_keywords(&self) {
        for (transaction, direction) in
            (0..self.session.live()).flat_map(|at| Direction::BOTH.map(|side| (at, side)))
        {
            self.entry
                .keywords
                .iter()
                .for_each(|keyword| _ = self.values(transaction, direction, keyword.name));
        }
    }

    /// All that rules and outputs could see: records, frames, events and every keyword's values.
    pub fn everything(&self) -> Vec<String> {
        let mut seen = self.records();
        let mut frames: Vec<String> = self.frames.iter().map(|frame| format!("{frame:?}")).collect();
        frames.sort();
        seen.extend(frames);
        for transaction in 0..self.session.live() {
            seen.push(format!("{:?}", self.events(transaction)));
            for (keyword, direction) in
                self.entry.keywords.iter().flat_map(|k| Direction::BOTH.map(|d| (k, d)))
            {
                seen.push(format!(
                    "{} {:?}",
                    keyword.name,
                    self.values(transaction, direction, keyword.name)
                ));
            }
        }
        seen
    }
}

/// Asserts that a TCP exchange reads the same wherever a message is cut in two, and byte by byte. Also runs
/// it with a gap, an early end and the loss of its transactions at each of those places, where only a panic or a
/// hang is a failure.
pub fn assert_robust<P: Protocol>(yaml: &str, messages: &[(Direction, &[u8])]) {
    type Send<'a> = &'a dyn Fn(&mut Conversation, usize, Direction, &[u8]);
    let run = |send: Send<'_>| {
        let mut conversation = Conversation::new::<P>(Transport::Tcp, yaml);
        for (at, &(direction, bytes)) in messages.iter().enumerate() {
            send(&mut conversation, at, direction, bytes);
        }
        conversation.close().everything()
    };
    let whole = run(&|flow, _, direction, bytes| _ = flow.send(direction, bytes));
    let singly =
        run(&|flow, _, direction, bytes| bytes.chunks(1).for_each(|byte| _ = flow.send(direction, byte)));
    assert_eq!(singly, whole, "byte by byte");
    for (message, cut) in
        messages.iter().enumerate().flat_map(|(at, m)| (1..m.1.len()).map(move |cut| (at, cut)))
    {
        let cut_in = |at: usize, bytes: &[u8]| if at == message { cut } else { bytes.len() };
        let split = run(&|flow, at, direction, bytes| {
            let (head, tail) = bytes.split_at(cut_in(at, bytes));
            flow.send(direction, head);
            if !tail.is_empty() {
                flow.send(direction, tail);
            }
        });
        assert_eq!(split, whole, "message {message} cut at byte {cut}");
        run(&|flow, at, direction, bytes| {
            let (head, tail) = bytes.split_at(cut_in(at, bytes));
            let lost = tail.len().min(3);
            flow.send(direction, head).lose(direction, lost as u64).send(direction, &tail[lost..]);
        });
        run(&|flow, at, direction, bytes| {
            let (head, tail) = bytes.split_at(cut_in(at, bytes));
            flow.send(direction, head).forget().send(direction, tail);
        });
        run(&|flow, at, direction, bytes| {
            if at <= message {
                flow.send(direction, &bytes[..cut_in(at, bytes)]);
            }
        });
    }
}
