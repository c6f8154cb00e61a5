//! Literal and regular expression matchers.
