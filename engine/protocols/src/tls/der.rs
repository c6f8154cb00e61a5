//! The dates and names in certificates, and their text.

use crate::ber::{BMP_STRING, GENERALIZED_TIME, OID, SEQUENCE, SET, UTC_TIME, any, dotted, tagged};
use crate::cursor::Cursor;
use linsang_base::json::hex_digits;

/// `2024-01-31T23:59:59`.
pub type Date = [u8; 19];

/// RFC 5280, section 4.1.2.5, and the older form without seconds.
pub fn date(tag: u8, text: &[u8]) -> Option<Date> {
    let (century, rest): (&[u8], _) = match (tag, text) {
        (UTC_TIME, [b'5'..=b'9', ..]) => (b"19", text),
        (UTC_TIME, _) => (b"20", text),
        (GENERALIZED_TIME, _) => text.split_at_checked(2)?,
        _ => return None,
    };
    let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    if !matches!(digits.len(), 10 | 12) || !century.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let mut date = *b"0000-00-00T00:00:00";
    for (at, pair) in [0, 2, 5, 8, 11, 14, 17].into_iter().zip([century].into_iter().chain(digits.chunks(2)))
    {
        date[at..at + 2].copy_from_slice(pair);
    }
    let ranges = [(5, 1..=12), (8, 1..=31), (11, 0..=23), (14, 0..=59), (17, 0..=60)];
    let number = |at: usize| (date[at] - b'0') * 10 + date[at + 1] - b'0';
    ranges.iter().all(|(at, range)| range.contains(&number(*at))).then_some(date)
}

/// One `type=value` of a distinguished name.
pub struct Attribute<'a> {
    /// It shares its relative name with the one before.
    joined: bool,
    oid: &'a [u8],
    tag: u8,
    value: &'a [u8],
}

/// Visits a distinguished name's attributes; `None` if it is malformed.
pub fn attributes<'a>(name: &'a [u8], mut visit: impl FnMut(Attribute<'a>)) -> Option<()> {
    let mut name = Cursor::new(name);
    while !name.is_empty() {
        let (mut set, mut joined) = (tagged(&mut name, SET)?, false);
        while !set.is_empty() {
            let mut pair = tagged(&mut set, SEQUENCE)?;
            let (oid, (tag, value)) = (tagged(&mut pair, OID)?.rest(), any(&mut pair)?);
            visit(Attribute { joined, oid, tag, value: value.rest() });
            joined = true;
        }
    }
    Some(())
}

/// A distinguished name as rules spell it: `C=FR, O=Example, CN=a + CN=b`, in its own order and unescaped.
pub fn name_text(name: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(name.len());
    attributes(name, |Attribute { joined, oid, tag, value }| {
        if !text.is_empty() {
            text.extend_from_slice(if joined { b" + " } else { b", " });
        }
        match attribute_name(oid) {
            Some(name) => text.extend_from_slice(name.as_bytes()),
            None => text.extend_from_slice(format!("OID({})", dotted(oid)).as_bytes()),
        }
        text.push(b'=');
        match tag {
            // The string types whose bytes are their text.
            7 | 12 | 18..=22 | 25..=27 => text.extend_from_slice(value),
            BMP_STRING => {
                let units: Vec<_> = value.chunks_exact(2).map(|u| u16::from_be_bytes([u[0], u[1]])).collect();
                text.extend_from_slice(String::from_utf16_lossy(&units).as_bytes());
            }
            _ => text.extend(hex_digits(value).map(|digit| digit.to_ascii_uppercase())),
        }
    });
    text
}

fn attribute_name(oid: &[u8]) -> Option<&'static str> {
    Some(match oid {
        [0x55, 4, number] => match number {
            0 => "objectClass",
            1 => "aliasedEntryName",
            2 => "knowledgeInformation",
            3 => "CN",
            4 => "surname",
            5 => "serialNumber",
            6 => "C",
            7 => "L",
            8 => "ST",
            9 => "streetAddress",
            10 => "O",
            11 => "OU",
            12 => "title",
            13 => "description",
            14 => "searchGuide",
            15 => "businessCategory",
            16 => "postalAddress",
            17 => "postalCode",
            41 => "name",
            42 => "givenName",
            43 => "initials",
            44 => "generationQualifier",
            45 => "uniqueIdentifier",
            46 => "dnQualifier",
            _ => return None,
        },
        [0x55, 29, 17] => "subjectAltName",
        b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x01" => "Email",
        b"\x2a\x86\x48\x86\xf7\x0d\x01\x09\x02" => "unstructuredName",
        b"\x09\x92\x26\x89\x93\xf2\x2c\x64\x01\x01" => "uid",
        b"\x09\x92\x26\x89\x93\xf2\x2c\x64\x01\x19" => "DC",
        b"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x01" => "msJurisdictionLocality",
        b"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x02" => "msJurisdictionStateOrProvince",
        b"\x2b\x06\x01\x04\x01\x82\x37\x3c\x02\x01\x03" => "msJurisdictionCountry",
        _ => return None,
    })
}
