//! Protocol versions: their numbers on the wire, and their names in EVE.

use linsang_base::json::{Plain, Value};

pub const SSL_2: u16 = 0x0002;
pub const SSL_3: u16 = 0x0300;
pub const TLS_1_0: u16 = 0x0301;
pub const TLS_1_1: u16 = 0x0302;
pub const TLS_1_2: u16 = 0x0303;
pub const TLS_1_3: u16 = 0x0304;

/// Drafts of TLS 1.3 are numbered `0x7fNN`, and `0xfbNN` in Facebook's variants.
const DRAFT: u8 = 0x7f;
const FACEBOOK_DRAFT: u8 = 0xfb;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    Unknown,
    Number(u16),
    /// Before draft 16, a hello's own version field held the number that later became TLS 1.3's.
    EarlyDraft,
}

impl Version {
    pub fn number(self) -> Option<u16> {
        match self {
            Self::Unknown => None,
            Self::Number(number) => Some(number),
            Self::EarlyDraft => Some(TLS_1_3),
        }
    }

    /// The number, with every draft counted as TLS 1.3.
    pub fn release(self) -> Option<u16> {
        self.number().map(|number| match number.to_be_bytes() {
            [DRAFT | FACEBOOK_DRAFT, _] => TLS_1_3,
            _ => number,
        })
    }
}

impl Value for Version {
    fn write(self, out: &mut Vec<u8>) {
        let name = match self {
            Self::Unknown => "UNDETERMINED",
            Self::EarlyDraft => "TLS 1.3 draft-<16",
            Self::Number(SSL_2) => "SSLv2",
            Self::Number(SSL_3) => "SSLv3",
            Self::Number(TLS_1_0) => "TLSv1",
            Self::Number(TLS_1_1) => "TLS 1.1",
            Self::Number(TLS_1_2) => "TLS 1.2",
            Self::Number(TLS_1_3) => "TLS 1.3",
            Self::Number(other) => &match other.to_be_bytes() {
                [DRAFT, draft] => format!("TLS 1.3 draft-{draft}"),
                [FACEBOOK_DRAFT, draft] => format!("TLS 1.3 draft-{draft}-fb"),
                _ => other.to_string(),
            },
        };
        Plain(name.as_bytes()).write(out);
    }
}
