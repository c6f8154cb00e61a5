//! Matchers: one literal, many literals, regular expressions, and the types of files.

#[cfg(hyperscan)]
mod cache;
#[cfg(hyperscan)]
#[allow(unsafe_code)]
mod hyperscan;
mod literals;
#[allow(unsafe_code)]
mod magic;
mod needle;
#[allow(unsafe_code)]
mod regex;

pub use literals::{Algorithm, Compiler, Literal, LiteralScratch, LiteralSet};
pub use magic::{can_describe_files, describe_file};
pub use needle::Needle;
pub use regex::{Regex, RegexLimits, RegexOptions, RegexScratch, TooMuchWork};
