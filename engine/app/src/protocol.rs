//! What a protocol implements.

use crate::file::File;
use crate::{Context, Keyword, Needs, Note, Sides, Surroundings};
use linsang_base::config::{self, Node};
use linsang_base::json::Json;
use linsang_base::{Direction, PerDirection, Transport};

/// How far one direction of a transaction has come: an index into [`Info::progress`].
pub type Progress = u8;

pub struct Info {
    /// The name in rule headers, in `app_proto`, in `event_type` and under `app-layer.protocols`.
    pub name: &'static str,
    /// Other names that rules may use.
    pub aliases: &'static [&'static str],
    /// Protocols whose rules apply to this one too, as `http`'s do to `http2`.
    pub also: &'static [&'static str],
    /// It is off unless the configuration says otherwise.
    pub opt_in: bool,
    pub transports: &'static [Transport],
    /// Its usual ports, which are the default `detection-ports`; see [`Sample::on_port`].
    pub ports: &'static [u16],
    /// The names of each direction's stages, in order. The last one means complete. Alerts give a name
    /// unless it is empty.
    pub progress: PerDirection<&'static [&'static str]>,
    /// The names that `app-layer-event` takes after the dot, as made by [`crate::events!`].
    pub events: &'static [&'static str],
    /// The names that `frame` takes after the dot, as made by [`crate::frames!`]. All protocols have `stream` too.
    pub frames: &'static [&'static str],
    /// Whether `anomaly` records spell those names in upper case.
    pub upper_case_events: bool,
    /// Whether the protocol writes EVE records of its own.
    pub logs: bool,
    /// Its records go the way of the packet on which they are written, whatever [`Protocol::log_direction`] says.
    pub logs_with_packet: bool,
    /// The entry under `eve-log.types` that asks for them, if that is neither its name nor an alias.
    pub logged_with: Option<&'static str>,
    /// The flags of the `alert` entry that add to its members. Where one is set, that entry is given to
    /// [`Protocol::log_options`] too, so that the parser keeps what they need.
    pub alert_options: &'static [&'static str],
}

impl Info {
    /// A TCP protocol that is recognised but not parsed: rules can name it, and see its raw stream.
    pub const fn recognised(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            also: &[],
            opt_in: false,
            frames: &[],
            logged_with: None,
            alert_options: &[],
            logs_with_packet: false,
            transports: &[Transport::Tcp],
            ports: &[],
            progress: PerDirection::new(&["complete"], &["complete"]),
            events: &[],
            upper_case_events: false,
            logs: false,
        }
    }

    /// The names of its frames by their kinds, which end with `stream`.
    pub fn frame_names(&self) -> impl Iterator<Item = &'static str> {
        self.frames.iter().copied().chain(["stream"])
    }

    pub const fn complete(&self, direction: Direction) -> Progress {
        self.progress.0[direction as usize].len() as Progress - 1
    }
}

/// The first bytes of one direction of a flow whose protocol is not known yet.
pub struct Sample<'a> {
    pub bytes: &'a [u8],
    pub transport: Transport,
    pub direction: Direction,
    /// One of the flow's ports is among the protocol's `detection-ports`, so weaker evidence will do.
    pub on_port: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    No,
    /// Too few bytes to tell.
    More,
    /// The bytes are this protocol's, and travel in the given direction. Where that is not the sample's,
    /// a flow that was picked up midway is turned round.
    Yes(Direction),
    /// The bytes are this protocol's, and only its ports can tell who sent them.
    EitherWay,
}

/// How much of its input a parser has dealt with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub consumed: usize,
    /// The parser is not called again until this many unconsumed bytes are there.
    pub wanted: usize,
    /// Bytes after the input that the parser need not see. They are reported to [`Protocol::skipped`].
    pub skip: u64,
}

impl Step {
    /// The rest of the input is offered again, with more after it.
    pub const fn consumed(consumed: usize) -> Self {
        Self { consumed, wanted: 0, skip: 0 }
    }

    /// Waits for a message of `wanted` bytes that starts at `consumed`. The parser must bound `wanted`.
    pub const fn waiting(consumed: usize, wanted: usize) -> Self {
        Self { consumed, wanted, skip: 0 }
    }

    /// All of `input` is consumed, and the next `skip` bytes need not even be kept.
    pub const fn skipping(input: &[u8], skip: u64) -> Self {
        Self { consumed: input.len(), wanted: 0, skip }
    }
}

/// The parser can't go on. On TCP that ends parsing for the flow; raw inspection continues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub type Parsed = Result<Step, Malformed>;

/// One flow's parser.
pub trait Protocol: Default + Send + Sized + 'static {
    type Transaction: Transaction;
    /// What the protocol takes from its section under `app-layer.protocols`.
    type Settings: Default + Send + Sync;
    /// What it takes from its entry under `eve-log.types`.
    type LogOptions: Default + Send + Sync;

    const INFO: &'static Info;
    const KEYWORDS: &'static [Keyword<Self::Transaction>] = &[];
    /// For each direction that carries files, the progress from which it may.
    const FILES: Sides = PerDirection::new(None, None);

    /// Called whether or not the protocol is enabled. `enabled` and `detection-ports` are read elsewhere.
    fn settings(_section: &Node) -> config::Result<Self::Settings> {
        Ok(Self::Settings::default())
    }

    /// For a protocol whose settings follow another's: this has all of `app-layer.protocols`.
    fn adjust(_settings: &mut Self::Settings, _protocols: &Node) -> config::Result<()> {
        Ok(())
    }

    /// Work that the settings forbid. A rule whose keyword needs any of it is refused.
    fn forbidden(_settings: &Self::Settings) -> Needs {
        0
    }

    /// How far its streams are followed, in place of `stream.reassembly.depth`.
    fn stream_depth(_settings: &Self::Settings) -> Option<u64> {
        None
    }

    fn probe(sample: &Sample<'_>) -> Probe;

    /// Before anything else.
    fn begin(&mut self, _settings: &Self::Settings, _surroundings: Surroundings) {}

    /// Before any bytes: the flow was handed over by the protocol of this name, as by STARTTLS.
    fn follows(&mut self, _original: &'static str) {}

    /// Before any bytes: what the parser that called [`Context::hand_over`] or [`Context::expect`] had to say.
    fn inherit(&mut self, _cx: &mut Context<'_, Self>, _note: Note) {}

    /// Takes the next bytes of a stream, or one whole datagram. A protocol that is only recognised leaves this be.
    fn parse(&mut self, cx: &mut Context<'_, Self>, _direction: Direction, input: &[u8]) -> Parsed {
        cx.signals.finished = true;
        Ok(Step::consumed(input.len()))
    }

    /// `length` of the bytes that [`Step::skipping`] passed over have now gone by.
    fn skipped(&mut self, _cx: &mut Context<'_, Self>, _direction: Direction, _length: u64) {}

    /// `length` bytes are lost, counting any that were offered and not consumed.
    fn gap(
        &mut self,
        _cx: &mut Context<'_, Self>,
        _direction: Direction,
        _length: u64,
    ) -> Result<(), Malformed> {
        Err(Malformed)
    }

    /// The stream has ended in this direction; `rest` was offered and not consumed.
    fn end(&mut self, _cx: &mut Context<'_, Self>, _direction: Direction, _rest: &[u8]) {}

    fn log_options(_entry: &Node) -> config::Result<Self::LogOptions> {
        Ok(Self::LogOptions::default())
    }

    /// What the parser must keep for an output with these options.
    fn log_needs(_options: &Self::LogOptions) -> Needs {
        0
    }

    /// How many records a transaction makes: none if the options filter it out.
    fn records(_transaction: &Self::Transaction, _options: &Self::LogOptions) -> usize {
        1
    }

    fn event_type(_transaction: &Self::Transaction, _record: usize) -> &'static str {
        Self::INFO.name
    }

    /// The direction whose source and destination a transaction's records carry.
    fn log_direction(_transaction: &Self::Transaction, _options: &Self::LogOptions) -> Direction {
        Direction::ToServer
    }

    /// Writes the members of one record that follow the common ones, such as `"tx_id":0,"http":{…}`.
    /// Unless a protocol says otherwise, they are those of an alert.
    fn log(
        transaction: &Self::Transaction,
        id: u64,
        _record: usize,
        _options: &Self::LogOptions,
        json: &mut Json,
    ) {
        Self::log_for_alert(transaction, id, json);
    }

    /// Writes the protocol's members of an alert on this transaction, such as `"http":{…}`.
    fn log_for_alert(_transaction: &Self::Transaction, _id: u64, _json: &mut Json) {}

    /// As [`Protocol::log_for_alert`]. `chosen` has those of any protocol's [`Info::alert_options`] that are set.
    fn log_for_alert_with(transaction: &Self::Transaction, id: u64, _chosen: &[&str], json: &mut Json) {
        Self::log_for_alert(transaction, id, json);
    }

    /// Writes its members of a `fileinfo` record.
    fn log_for_file(transaction: &Self::Transaction, id: u64, json: &mut Json) {
        Self::log_for_alert(transaction, id, json);
    }
}

/// A request and its reply, or one message.
pub trait Transaction: Send + 'static {
    fn progress(&self, direction: Direction) -> Progress;

    /// For a message that has only one direction: rules of the other are not tried on it.
    fn only_direction(&self) -> Option<Direction> {
        None
    }

    /// For a message that has only one direction: a number that a request shares with its response. If a rule
    /// keeps the request out of the log, the response stays out too.
    fn exchange(&self) -> Option<u32> {
        None
    }

    /// About how many bytes it holds, beyond its own and its bodies'. One that can grow large while it waits must say.
    fn size(&self) -> usize {
        0
    }

    /// Whether to log it before both directions are complete.
    fn logs_early(&self) -> bool {
        false
    }

    /// In the order in which they began. None is ever taken out.
    fn files(&self, _direction: Direction) -> &[File] {
        &[]
    }

    fn files_mut(&mut self, _direction: Direction) -> &mut [File] {
        &mut []
    }

    /// Rules have seen this direction as it stands: call [`crate::Body::advance`] on each body but the files'.
    fn inspected(&mut self, _direction: Direction) {}
}

/// The transaction type of a protocol that is only recognised.
pub enum NoTransaction {}

impl Transaction for NoTransaction {
    fn progress(&self, _: Direction) -> Progress {
        match *self {}
    }
}

/// Declares a protocol's anomaly events: an enum `Event`, and `Event::NAMES` for [`Info::events`].
#[macro_export]
macro_rules! events {
    ($($variants:tt)*) => { $crate::named!(Event: $($variants)*); };
}

/// Declares a protocol's frames: an enum `Frame`, and `Frame::NAMES` for [`Info::frames`].
#[macro_export]
macro_rules! frames {
    ($($variants:tt)*) => { $crate::named!(Frame: $($variants)*); };
}

#[doc(hidden)]
#[macro_export]
macro_rules! named {
    ($type:ident: $($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant,)* }

        impl $type {
            pub const NAMES: &[&str] = &[$($name,)*];
        }

        impl From<$type> for u8 {
            fn from(variant: $type) -> u8 {
                variant as u8
            }
        }
    };
}
