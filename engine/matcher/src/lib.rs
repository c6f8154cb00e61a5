//! Matchers: one literal, many literals, and regular expressions.

#[cfg(hyperscan)]
mod cache;
#[cfg(hyperscan)]
#[allow(unsafe_code)]
mod hyperscan;
mod literals;
mod needle;
#[allow(unsafe_code)]
mod regex;

pub use literals::{Algorithm, Compiler, Literal, LiteralScratch, LiteralSet};
pub use needle::Needle;
pub use regex::{Regex, RegexLimits, RegexOptions, RegexScratch, TooMuchWork};
