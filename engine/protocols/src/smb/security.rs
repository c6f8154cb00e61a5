//! Who a session is for: the token of a session setup, bare or inside SPNEGO (RFC 4178).

use super::exchange::{Text, text};
use crate::cursor::{array_at, le16, le32, part};
use crate::krb5::parse::Ticket;
use linsang_app::Malformed;
use memchr::memmem;

/// The signature and type of NTLM's last message (MS-NLMP section 2.2.1.3).
const AUTHENTICATE: &[u8] = b"NTLMSSP\0\x03\0\0\0";
/// The end of Kerberos's identifier and the mark of a request (RFC 4121 section 4.1).
const KERBEROS: &[u8] = b"\xf7\x12\x01\x02\x02\x01\0";

pub struct Ntlm {
    pub domain: Text,
    pub user: Text,
    pub host: Text,
    pub version: Option<String>,
}

pub enum Identity {
    Ntlm(Ntlm),
    Kerberos(Ticket),
}

impl Identity {
    pub fn size(&self) -> usize {
        match self {
            Self::Ntlm(ntlm) => ntlm.domain.len() + ntlm.user.len() + ntlm.host.len(),
            Self::Kerberos(ticket) => {
                ticket.server.iter().chain([&ticket.realm]).map(|part| part.len()).sum()
            }
        }
    }

    /// An error is a message of NTLM whose fields lie outside it.
    pub fn read(token: &[u8]) -> Result<Option<Self>, Malformed> {
        if let Some(at) = memmem::find(token, AUTHENTICATE) {
            return Ntlm::read(&token[at..]).map(|ntlm| Some(Self::Ntlm(ntlm))).ok_or(Malformed);
        }
        let request = memmem::find(token, KERBEROS).map(|at| &token[at + KERBEROS.len()..]);
        Ok(request.and_then(Ticket::of_request).map(Self::Kerberos))
    }
}

impl Ntlm {
    fn read(message: &[u8]) -> Option<Self> {
        const UNICODE: u32 = 1;
        const HAS_VERSION: u32 = 1 << 25;
        let flags = le32(message, 60)?;
        let field = |at| match le16(message, at)? {
            0 => Some(Text::default()),
            length => {
                let bytes = part(message, le32(message, at + 4)? as usize, length.into())?;
                Some(text(bytes, flags & UNICODE != 0 || bytes.get(1) == Some(&0)))
            }
        };
        let version = array_at(message, 64).filter(|_| flags & HAS_VERSION != 0);
        let version = version.map(|[major, minor, low, high, _, _, _, revision]| {
            format!("{major}.{minor} build {} rev {revision}", u16::from_le_bytes([low, high]))
        });
        Some(Self { domain: field(28)?, user: field(36)?, host: field(44)?, version })
    }
}
