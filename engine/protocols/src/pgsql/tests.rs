use super::*;
use crate::testing::{damage, feed, join, omitted, probe, records};
use Direction::{ToClient, ToServer};
use linsang_app::kit::{Conversation, assert_robust};
use linsang_base::Transport;
use proptest::prelude::*;
use serde_json::{Value, json};

const ON: &str = "app-layer.protocols.pgsql: {enabled: yes, max-tx: 2}\n";
const WANT_TLS: &[u8] = b"\0\0\0\x08\x04\xd2\x16\x2f";
const READY: &[u8] = b"Z\0\0\0\x05I";

fn message(tag: &str, body: &[u8]) -> Vec<u8> {
    join(&[tag.as_bytes(), &(body.len() as u32 + 4).to_be_bytes(), body])
}

fn talk(yaml: &str, messages: &[(Direction, &[u8])]) -> (Conversation, Vec<Value>) {
    assert_robust::<Pgsql>(ON, messages);
    let flow = feed::<Pgsql>(Transport::Tcp, &format!("{ON}{yaml}"), messages);
    let found = records(&flow).iter().map(|record| record["pgsql"].clone()).collect();
    (flow, found)
}

fn rows() -> Vec<u8> {
    let row = message("D", b"\0\x02\0\0\0\x03abc\xff\xff\xff\xff");
    join(&[&message("T", b"\0\x02...."), &row, &row, &message("C", b"SELECT 2\0"), READY])
}

#[test]
fn a_connection_is_recognised_on_its_port() {
    assert_eq!(probe::<Pgsql>(WANT_TLS, ToServer, true), Probe::Yes(ToServer));
    assert_eq!(probe::<Pgsql>(WANT_TLS, ToServer, false), Probe::No);
    assert_eq!(probe::<Pgsql>(b":irc.example", ToClient, true), Probe::No);
}

#[test]
fn a_login_has_its_parameters_and_a_password_only_if_asked() {
    let startup = message("", b"\0\x03\0\0database\0shop\0user\0ann\0\0");
    let welcome = join(&[&message("R", &[0; 4]), &message("S", b"TimeZone\0UTC\0"), READY]);
    let (challenge, password) = (message("R", b"\0\0\0\x03"), message("p", b"secret\0"));
    let messages = [
        (ToServer, WANT_TLS),
        (ToClient, b"N"),
        (ToServer, &startup),
        (ToClient, &challenge),
        (ToServer, &password),
        (ToClient, &welcome),
    ];
    let (_, found) = talk("", &messages);
    assert_eq!(found[0]["response"], json!({"ssl_accepted": false}));
    let parameters = json!({"user": "ann", "optional_parameters": [{"database": "shop"}]});
    assert_eq!(found[1]["request"], json!({"protocol_version": "3.0", "startup_parameters": parameters}));
    let response = json!({"message": "authentication_ok", "parameter_status": [{"time_zone": "UTC"}]});
    assert_eq!(found[2], json!({"tx_id": 3, "request": {"password_redacted": true}, "response": response}));
    assert_eq!(talk("log: {passwords: yes}", &messages).1[2]["request"], json!({"password": "secret"}));
}

#[test]
fn consent_to_tls_switches_protocol() {
    let (flow, found) = talk("", &[(ToServer, WANT_TLS), (ToClient, b"S")]);
    assert!(flow.signals.switch_protocol);
    assert_eq!(found[0]["response"], json!({"ssl_accepted": true}));
}

#[test]
fn queries_are_answered_in_turn_and_their_rows_counted() {
    let extended = join(&[&message("P", b"\0select 2\0\0\0"), &message("E", &[0; 5]), &message("S", b"")]);
    let requests = join(&[&extended, &message("Q", b"select 1/0\0")]);
    let responses = join(&[&message("1", b""), &rows(), &message("E", b"C22012\0Mno\0\0"), READY]);
    let (flow, found) = talk("", &[(ToServer, &requests), (ToClient, &responses)]);
    let counted = json!({"field_count": 2, "data_rows": 2, "data_size": 6, "command_completed": "SELECT 2"});
    assert_eq!(
        [&found[0]["response"], &found[1]["response"]],
        [&counted, &json!({"code": "22012", "message": "no"})]
    );
    assert_eq!(flow.values(1, ToServer, "pgsql.query"), ["select 1/0"]);
}

#[test]
fn data_that_is_copied_in_is_a_request_of_its_own() {
    let (query, go_on) = (message("Q", b"copy t from stdin\0"), message("G", b"\0\0\x01\0\0"));
    let data = join(&[&message("d", b"one\n"), &message("d", b"two\n"), &message("c", b"")]);
    let done = join(&[&message("C", b"COPY 2\0"), READY]);
    let (_, found) =
        talk("", &[(ToServer, &query), (ToClient, &go_on), (ToServer, &data), (ToClient, &done)]);
    assert_eq!(found[0]["response"], json!({"copy_in_response": {"columns": 1}}));
    assert_eq!(
        found[1]["request"],
        json!({"copy_data_in": {"msg_count": 2, "data_size": 8}, "message": "copy_done"})
    );
    assert_eq!(found[1]["response"], json!({"command_completed": "COPY 2"}));
}

#[test]
fn faults_raise_events() {
    for (direction, bytes, transaction, event) in [
        (ToServer, message("", b"\0\x09\0\0"), 0, "malformed_request"),
        (ToClient, message("K", b"\0"), 0, "malformed_response"),
        (ToServer, b"Q\0\0\0\x03".into(), 0, "invalid_length"),
        (ToServer, message("Q", b"x\0").repeat(3), 2, "too_many_transactions"),
    ] {
        assert_eq!(talk("", &[(direction, &bytes)]).0.events(transaction), [event]);
    }
}

#[test]
fn a_query_that_is_cut_raises_an_event_and_bulk_data_does_not() {
    let events = |(tag, length)| {
        feed::<Pgsql>(Transport::Tcp, ON, &[(ToServer, &message(tag, &vec![b' '; length]))]).events(0)
    };
    assert_eq!(
        [("Q", 1 << 20), ("d", 2 << 20), ("Q", 2 << 20)].map(events),
        [vec![], vec![], vec!["request_too_long"]]
    );
}

#[test]
fn parameters_that_are_left_out_or_cut_are_counted() {
    let left_out = |(count, length): (usize, usize)| {
        let status = message("S", &join(&[b"name\0", &vec![b'v'; length], b"\0"])).repeat(count);
        omitted(|| {
            feed::<Pgsql>(Transport::Tcp, ON, &[(ToServer, &message("Q", b"x\0")), (ToClient, &status)])
        })
    };
    let expected = [vec![], vec!["PostgreSQL parameters"], vec!["the length of a PostgreSQL parameter"]];
    assert_eq!([(128, 1024), (129, 1), (1, 1025)].map(left_out), expected);
}

proptest! {
    #[test]
    fn a_damaged_response_gives_json(damage in damage()) {
        let flow = feed::<Pgsql>(Transport::Tcp, ON, &[(ToClient, &damage.apply(&rows()))]);
        prop_assert!(records(&flow).iter().all(|record| record["pgsql"]["tx_id"].is_u64()));
    }
}
