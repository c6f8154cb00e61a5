//! A peer's certificates (RFC 5280). The first one's fields are located when it arrives, and turned into text
//! or hashed only when asked for. Keys and signatures are never read.

use super::der::{self, Date};
use super::events::Event;
use crate::ber::{self, SEQUENCE};
use crate::cursor::{Cursor, Span};
use crate::hex;
use linsang_app::omissions;
use sha1::{Digest, Sha1};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::net::IpAddr;

const VERSION: u8 = 0xa0;
const EXTENSIONS: u8 = 0xa3;
const SUBJECT_ALT_NAME: &[u8] = &[0x55, 29, 17];
const DNS_NAME: u8 = 0x82;
const URI: u8 = 0x86;
const IP_ADDRESS: u8 = 0x87;

/// The most certificates of one chain that are kept. All are counted.
const MAX_KEPT: usize = 32;

pub struct Chain {
    /// The certificates that are kept, each after its length.
    list: Box<[u8]>,
    pub length: usize,
    /// None if the chain is empty, or its first certificate unreadable.
    first: Option<Fields>,
}

#[derive(Default)]
struct Fields {
    whole: Span,
    serial: Text,
    issuer: Text,
    subject: Text,
    validity: [Option<Date>; 2],
    alt_names: Span,
    alt_name_texts: OnceCell<Vec<Vec<u8>>>,
    fingerprint: OnceCell<Vec<u8>>,
}

/// A field, and its text once that has been asked for.
#[derive(Default)]
struct Text(Span, OnceCell<Vec<u8>>);

impl Chain {
    /// Reads a Certificate message. Unless `whole`, only the first certificate is kept.
    pub fn read(message: &[u8], whole: bool, events: &mut Vec<Event>) -> Self {
        let Some(list) = Cursor::new(message).prefixed(3).map(|list| list.rest()) else {
            events.push(Event::InvalidCertificate);
            return Self { list: Box::default(), length: 0, first: None };
        };
        let mut cursor = Cursor::new(list);
        let (mut length, mut kept, mut first) = (0, 0, None);
        while !cursor.is_empty() {
            let Some(certificate) = cursor.prefixed(3) else {
                events.push(Event::InvalidCertificate);
                break;
            };
            if length == 0 {
                first = Fields::read(certificate, events).map_err(|event| events.push(event)).ok();
            }
            length += 1;
            if length <= if whole { MAX_KEPT } else { 1 } {
                kept = list.len() - cursor.rest().len();
            }
        }
        omissions::note_if(whole && length > MAX_KEPT, "certificates in a TLS chain");
        Self { list: list[..kept].into(), length, first }
    }

    pub fn certificates(&self) -> impl Iterator<Item = &[u8]> {
        crate::cursor::prefixed_items(&self.list, 3)
    }

    /// The peer's own certificate.
    pub fn leaf(&self) -> Option<Certificate<'_>> {
        self.first.as_ref().map(|fields| Certificate { list: &self.list, fields })
    }
}

impl Fields {
    /// Section 4.1. A bad date or extension is noted in `events`, and spares the other fields.
    fn read(mut certificate: Cursor<'_>, events: &mut Vec<Event>) -> Result<Self, Event> {
        let whole = certificate.span();
        let mut body = enter(&mut enter(&mut certificate)?)?;
        if let Some(mut version) = ber::tagged(&mut body, VERSION) {
            ber::tagged(&mut version, ber::INTEGER).ok_or(Event::CertificateVersion)?;
        }
        let serial = ber::tagged(&mut body, ber::INTEGER).ok_or(Event::CertificateSerial)?;
        let mut sequence = || ber::tagged(&mut body, SEQUENCE).ok_or(Event::CertificateDer);
        let (mut algorithm, issuer, mut dates, subject) =
            (sequence()?, sequence()?, sequence()?, sequence()?);
        let faults = [
            (ber::tagged(&mut algorithm, ber::OID).is_none(), Event::CertificateAlgorithm),
            (!is_name(&issuer), Event::CertificateIssuer),
            (dates.is_empty(), Event::CertificateValidity),
            (!is_name(&subject), Event::CertificateSubject),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(fault.1))?;

        let validity =
            [(); 2].map(|()| ber::any(&mut dates).and_then(|(tag, text)| der::date(tag, text.rest())));
        if validity.contains(&None) {
            events.push(Event::CertificateDate);
        }
        let alt_names = find_alt_names(body).unwrap_or_else(|| {
            events.push(Event::CertificateExtensions);
            Span::default()
        });
        let [serial, issuer, subject] = [serial, issuer, subject].map(|at| Text(at.span(), OnceCell::new()));
        Ok(Self { whole, serial, issuer, subject, validity, alt_names, ..Self::default() })
    }
}

fn enter<'a>(cursor: &mut Cursor<'a>) -> Result<Cursor<'a>, Event> {
    match ber::header(cursor) {
        Some((SEQUENCE, length)) => cursor.take(length).ok_or(Event::InvalidCertificate),
        Some(_) => Err(Event::CertificateDer),
        None => Err(Event::CertificateLength),
    }
}

fn is_name(name: &Cursor<'_>) -> bool {
    der::attributes(name.rest(), |_| {}).is_some()
}

/// Searches what follows the subject. Empty if there is no such extension; `None` if the way is malformed.
fn find_alt_names(mut body: Cursor<'_>) -> Option<Span> {
    while !body.is_empty() {
        let (EXTENSIONS, mut wrapper) = ber::any(&mut body)? else { continue };
        let mut extensions = ber::tagged(&mut wrapper, SEQUENCE)?;
        while !extensions.is_empty() {
            let mut extension = ber::tagged(&mut extensions, SEQUENCE)?;
            if ber::tagged(&mut extension, ber::OID)?.rest() == SUBJECT_ALT_NAME {
                let _critical = ber::tagged(&mut extension, ber::BOOLEAN);
                let mut value = ber::tagged(&mut extension, ber::OCTET_STRING)?;
                return ber::tagged(&mut value, SEQUENCE).map(|names| names.span());
            }
        }
    }
    Some(Span::default())
}

#[derive(Clone, Copy)]
pub struct Certificate<'a> {
    list: &'a [u8],
    fields: &'a Fields,
}

impl<'a> Certificate<'a> {
    fn text(self, field: &'a Text, spell: fn(&[u8]) -> Vec<u8>) -> &'a [u8] {
        field.1.get_or_init(|| spell(field.0.of(self.list)))
    }

    pub fn bytes(self) -> &'a [u8] {
        self.fields.whole.of(self.list)
    }

    pub fn subject(self) -> &'a [u8] {
        self.text(&self.fields.subject, der::name_text)
    }

    pub fn issuer(self) -> &'a [u8] {
        self.text(&self.fields.issuer, der::name_text)
    }

    pub fn serial(self) -> &'a [u8] {
        self.text(&self.fields.serial, |bytes| {
            let mut text = hex::with_colons(bytes);
            text.make_ascii_uppercase();
            text
        })
    }

    /// The SHA-1 of the whole certificate.
    pub fn fingerprint(self) -> &'a [u8] {
        self.fields.fingerprint.get_or_init(|| hex::with_colons(&Sha1::digest(self.bytes())))
    }

    /// Not before, and not after.
    pub fn validity(self) -> &'a [Option<Date>; 2] {
        &self.fields.validity
    }

    /// The host names, URIs and addresses among the subject's other names (section 4.2.1.6).
    pub fn alt_names(self) -> impl Iterator<Item = Cow<'a, [u8]>> {
        let mut names = Cursor::new(self.fields.alt_names.of(self.list));
        std::iter::from_fn(move || ber::any(&mut names)).fuse().filter_map(|(tag, name)| match tag {
            DNS_NAME | URI => Some(name.rest().into()),
            IP_ADDRESS => {
                let v4 = <[u8; 4]>::try_from(name.rest()).map(IpAddr::from);
                let address = v4.or_else(|_| <[u8; 16]>::try_from(name.rest()).map(IpAddr::from)).ok()?;
                Some(address.to_string().into_bytes().into())
            }
            _ => None,
        })
    }

    pub fn alt_name(self, index: usize) -> Option<&'a [u8]> {
        let texts =
            self.fields.alt_name_texts.get_or_init(|| self.alt_names().map(Cow::into_owned).collect());
        texts.get(index).map(Vec::as_slice)
    }
}
