//! From packets to flows and streams: the table and its timers, defragmentation, TCP and reassembly.
//!
//! Everything here belongs to one worker and takes its time from packets.

mod defrag;
mod flow;
mod overlap;
mod reassembly;
mod schedule;
mod settings;
mod stream;
mod table;
mod tcp;

pub use defrag::Defragmenter;
pub use flow::{Ending, Flow, FlowState, Side};
pub use settings::Settings;
pub use stream::{Piece, Stream, StreamView};
pub use table::{FlowTable, Key};
pub use tcp::{Connection, TcpState, Tracked};
