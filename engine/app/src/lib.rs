//! The interface between application protocols and the rest of the engine.
//!
//! A protocol implements [`Protocol`] with its own types, and declares its rule keywords as data. The
//! [`Registry`] erases those types, so that detection and logging see every protocol as a [`Session`] of
//! [`AnyTransaction`]s and name none of them.

mod body;
mod comparison;
mod context;
pub mod file;
mod frame;
mod keyword;
pub mod kit;
pub mod omissions;
pub mod pool;
mod protocol;
mod registry;
mod request;
mod session;
mod transactions;

pub use body::{Body, BodyLimits, Window};
pub use comparison::Comparison;
pub use context::{Context, Needs, Signals, Surroundings};
pub use frame::{Frame, FrameKinds, Frames};
pub use keyword::{Declaration, ErasedTest, Getter, Keyword, Kind, Legacy, Names, Sides, Test};
pub use protocol::{
    Info, Malformed, NoTransaction, Parsed, Probe, Progress, Protocol, Sample, Step, Transaction,
};
pub use registry::{Entry, Installer, ProtocolId, ProtocolSet, Recognition, Registry, install};
pub use request::{NEEDS_FRAMES, Note, Request};
pub use session::Session;
pub use transactions::{AnyTransaction, Inspection, PendingRule, Slot};
