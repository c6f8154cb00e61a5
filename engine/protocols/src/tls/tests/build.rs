//! Records, messages and certificates to test with.

use crate::testing::{join, prefixed, words};

pub fn record(kind: u8, body: &[u8]) -> Vec<u8> {
    join(&[&[kind, 3, 3], &prefixed(2, body)])
}

pub fn message(kind: u8, body: &[u8]) -> Vec<u8> {
    join(&[&[kind], &prefixed(3, body)])
}

pub fn extension(kind: u16, data: &[u8]) -> Vec<u8> {
    join(&[&words(&[kind]), &prefixed(2, data)])
}

pub fn server_name(kind: u8, name: &[u8]) -> Vec<u8> {
    extension(0, &prefixed(2, &join(&[&[kind], &prefixed(2, name)])))
}

pub fn client_hello(session: &[u8], extensions: &[u8]) -> Vec<u8> {
    let ciphers = prefixed(2, &words(&[0x0a0a, 0x1301, 47]));
    message(
        1,
        &join(&[&[3, 3], &[b'c'; 32], &prefixed(1, session), &ciphers, &[1, 0], &prefixed(2, extensions)]),
    )
}

pub fn server_hello(session: &[u8], extensions: &[u8]) -> Vec<u8> {
    message(2, &join(&[&[3, 3], &[b's'; 32], &prefixed(1, session), &[0, 47, 0], &prefixed(2, extensions)]))
}

pub fn chain(certificates: &[&[u8]]) -> Vec<u8> {
    message(11, &prefixed(3, &certificates.iter().flat_map(|bytes| prefixed(3, bytes)).collect::<Vec<_>>()))
}

pub fn client_flight() -> Vec<u8> {
    let extensions = [
        extension(0x1a1a, b""),
        server_name(0, b"example.org"),
        extension(16, &prefixed(2, b"\x02h2\x08http/1.1")),
        extension(10, &prefixed(2, &words(&[0x2a2a, 29]))),
        extension(11, &[1, 0]),
        extension(13, &prefixed(2, &words(&[0x0403]))),
        extension(43, &prefixed(1, &words(&[0x3a3a, 0x0304, 0x0303]))),
    ];
    record(22, &client_hello(b"", &extensions.concat()))
}

/// One record, of a hello, two certificates and the end of the flight.
pub fn server_flight() -> Vec<u8> {
    let hello = server_hello(b"", &extension(16, b"\0\x03\x02h2"));
    record(22, &join(&[&hello, &chain(&[&leaf(), b"issuer"]), &message(14, b"")]))
}

pub fn finished() -> Vec<u8> {
    join(&[&record(20, &[1]), &record(22, &[0xee; 16])])
}

pub fn data() -> Vec<u8> {
    record(23, &[0xee; 30])
}

pub fn der(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    match join(parts) {
        short if short.len() < 0x80 => join(&[&[tag], &prefixed(1, &short)]),
        long => join(&[&[tag, 0x82], &prefixed(2, &long)]),
    }
}

pub fn attribute(oid: &[u8], tag: u8, value: &[u8]) -> Vec<u8> {
    der(0x30, &[&der(6, &[oid]), &der(tag, &[value])])
}

/// The parts of a certificate's signed body, in order.
pub fn parts() -> [Vec<u8>; 8] {
    let relative = |number, value| der(0x31, &[&attribute(&[0x55, 4, number], 12, value)]);
    let algorithm = der(0x30, &[&der(6, &[&[0x2b, 0x65, 0x70]])]);
    let names =
        der(0x30, &[&der(0x82, &[b"example.org"]), &der(0x81, &[b"a@b"]), &der(0x87, &[&[192, 0, 2, 1]])]);
    let alt_names = der(0x30, &[&der(6, &[&[0x55, 29, 17]]), &[1, 1, 0xff], &der(4, &[&names])]);
    [
        der(0xa0, &[&[2, 1, 2]]),
        der(2, &[&[0, 0x9a]]),
        algorithm.clone(),
        der(0x30, &[&relative(3, b"Root")]),
        der(0x30, &[&der(23, &[b"691231000001Z"]), &der(24, &[b"20510203040506Z"])]),
        der(0x30, &[&relative(6, b"FR"), &relative(3, b"example.org")]),
        der(0x30, &[&algorithm, &der(3, &[b"\0key"])]),
        der(0xa3, &[&der(0x30, &[&alt_names])]),
    ]
}

pub fn certificate(parts: &[Vec<u8>; 8]) -> Vec<u8> {
    der(0x30, &[&der(0x30, &[&parts.concat()]), &parts[2], &der(3, &[b"\0signature"])])
}

pub fn leaf() -> Vec<u8> {
    certificate(&parts())
}
