//! The engine as its users meet it: the real binary, on captures that the tests build.

mod agreement;
mod command;
mod encodings;
mod files;
mod harness;
mod indexes;
mod inline;
mod keywords;
mod limits;
mod lists;
mod lookups;
mod outputs;
mod recognition;
mod refusals;
mod snort;
mod stages;
mod streams;
mod traffic;
mod tuning;
mod tunnels;
