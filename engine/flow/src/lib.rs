//! The flow table, defragmentation, TCP tracking and reassembly.
