//! Rule text to a tree with spans.
