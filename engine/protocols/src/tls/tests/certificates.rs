use super::*;
use crate::testing::{omitted, prefixed};
use sha1::{Digest, Sha1};

fn presenting(certificate: &[u8]) -> Conversation {
    tcp("", &[(ToClient, &record(22, &chain(&[certificate])))])
}

fn with_part(at: usize, part: &[u8]) -> Vec<u8> {
    let mut parts = parts();
    parts[at] = part.to_vec();
    certificate(&parts)
}

#[test]
fn the_fingerprint_is_the_sha1_of_the_whole_certificate() {
    let expected: Vec<_> = Sha1::digest(leaf()).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(presenting(&leaf()).values(0, ToClient, "tls.cert_fingerprint"), [expected.join(":")]);
}

#[test]
fn each_damaged_part_raises_its_event() {
    let null = b"\x05\0";
    let dates = der(0x30, &[&der(23, &[b"201301000000Z"]), &der(23, &[b"201201000000Z"])]);
    for (bytes, event, readable) in [
        (leaf()[..40].to_vec(), "invalid_certificate", false),
        (b"\x30\x84\xff".to_vec(), "certificate_invalid_length", false),
        (with_part(0, &der(0xa0, &[null])), "certificate_invalid_version", false),
        (with_part(1, null), "certificate_invalid_serial", false),
        (with_part(2, null), "certificate_invalid_der", false),
        (null.to_vec(), "certificate_invalid_der", false),
        (with_part(2, &der(0x30, &[null])), "certificate_invalid_algorithmidentifier", false),
        (with_part(3, &der(0x30, &[null])), "certificate_invalid_issuer", false),
        (with_part(4, &der(0x30, &[])), "certificate_invalid_validity", false),
        (with_part(4, &dates), "certificate_invalid_date", true),
        (with_part(5, &der(0x30, &[null])), "certificate_invalid_subject", false),
        (with_part(7, &der(0xa3, &[null])), "certificate_invalid_extensions", true),
    ] {
        let flow = presenting(&bytes);
        assert_eq!(flow.events(0), [event]);
        assert_eq!(flow.values(0, ToClient, "tls.cert_subject").len(), usize::from(readable), "{event}");
        assert_eq!(flow.values(0, ToClient, "tls.certs").len(), 1, "{event}");
    }
}

#[test]
fn wide_strings_become_utf8_and_a_nul_hides_nothing() {
    let common_name = |tag, value| der(0x31, &[&attribute(&[0x55, 4, 3], tag, value)]);
    let subject = der(0x30, &[&common_name(30, b"\0\xe9\0t"), &common_name(12, b"a\0b")]);
    assert_eq!(
        presenting(&with_part(5, &subject)).values(0, ToClient, "tls.cert_subject"),
        ["CN=ét, CN=a\0b"]
    );
}

fn any_attribute() -> impl Strategy<Value = Vec<u8>> {
    let oid = prop_oneof![
        4 => (0..100u8).prop_map(|number| vec![0x55, 4, number]),
        1 => (1..=2u8).prop_map(|number| join(&[b"\x2a\x86\x48\x86\xf7\x0d\x01\x09", &[number]])),
        1 => Just(b"\x09\x92\x26\x89\x93\xf2\x2c\x64\x01\x19".to_vec()),
        1 => Just(b"\x2b\x06\x01\x04\x01\x86\x8d\x1f\x01".to_vec()),
    ];
    (oid, prop::sample::select(vec![4, 12, 19, 20, 22]), "[ -~]{0,12}")
        .prop_map(|(oid, tag, value)| attribute(&oid, tag, value.as_bytes()))
}

#[test]
fn long_chains_and_long_lists_of_protocols_are_counted() {
    let left_out = |(certificates, protocols): (usize, usize)| {
        let hello = client_hello(b"", &extension(16, &prefixed(2, &b"\x02h2".repeat(protocols))));
        let (hello, chain) = (record(22, &hello), record(22, &chain(&vec![&b"?"[..]; certificates])));
        omitted(|| tcp("", &[(ToServer, &hello), (ToClient, &chain)]))
    };
    let expected =
        [vec![], vec!["certificates in a TLS chain"], vec!["application protocols in a TLS hello"]];
    assert_eq!([(32, 64), (33, 1), (1, 65)].map(left_out), expected);
}

proptest! {
    #[test]
    fn names_are_spelled_as_x509_parser_spells_them(
        relatives in prop::collection::vec(prop::collection::vec(any_attribute(), 1..3), 0..5),
    ) {
        let sets: Vec<u8> = relatives.iter().flat_map(|set| der(0x31, &[&set.concat()])).collect();
        let bytes = with_part(5, &der(0x30, &[&sets]));
        let expected = x509_parser::parse_x509_certificate(&bytes).unwrap().1.subject().to_string();
        prop_assert_eq!(presenting(&bytes).values(0, ToClient, "tls.cert_subject"), [expected]);
    }
}
