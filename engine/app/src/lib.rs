//! The interface between application protocols and the rest of the engine.
//!
//! A protocol implements [`Protocol`] with its own types, and declares its rule keywords as data. The
//! [`Registry`] erases those types, so that detection and logging see every protocol as a [`Session`] of
//! [`AnyTransaction`]s and name none of them.

mod body;
mod context;
pub mod file;
mod keyword;
pub mod kit;
mod protocol;
mod registry;
mod session;

pub use body::{Body, BodyLimits, Window};
pub use context::{Context, Needs, Signals};
pub use keyword::{Declaration, Getter, Keyword, Kind, Legacy, Names, Sides};
pub use protocol::{
    Info, Malformed, NoTransaction, Parsed, Probe, Progress, Protocol, Sample, Step, Transaction,
};
pub use registry::{Entry, Installer, ProtocolId, Recognition, Registry, install};
pub use session::{AnyTransaction, Inspection, PendingRule, Session, Slot};
