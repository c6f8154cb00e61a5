//! The linsang-engine command.
