//! What every other crate may use: time, counters, budgets, the configuration tree and the JSON writer.

pub mod address;
pub mod budget;
pub mod config;
pub mod counters;
mod direction;
pub mod folder;
pub mod json;
pub mod ranges;
pub mod text;
pub mod time;

pub use direction::{Direction, PerDirection, Transport};
