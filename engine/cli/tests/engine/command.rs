//! Flags, configuration, records and the report.

use crate::harness::{Folder, analyse, numbered};
use crate::traffic::{Capture, GET, response};
use serde_json::{Value, json};

fn visit() -> Capture {
    Capture::new().exchange(GET, &response("", b"hello"))
}

#[test]
fn an_alert_carries_its_rule_transaction_flow_and_identity() {
    let rule = r#"alert http any any -> any any (msg:"a \"b\"\; c"; http.uri; content:"index"; classtype:trojan-activity; target:src_ip; reference:cve,2020-1; metadata:k 2, k 1; sid:7; rev:3;)"#;
    let settings = [
        "linsang.sensor=s-1",
        "linsang.run=ab",
        "outputs.0.eve-log.types.0.alert.metadata.rule.reference=yes",
        "outputs.0.eve-log.types.0.alert.payload-printable=yes",
    ];
    let outcome =
        analyse(&visit(), rule, &settings.iter().flat_map(|setting| ["--set", setting]).collect::<Vec<_>>());
    let alert = outcome.of_type("alert")[0];
    let wanted = json!({
        "action": "allowed", "gid": 1, "signature_id": 7, "rev": 3, "signature": "a \"b\"; c", "category": "A Network Trojan was detected", "severity": 1,
        "metadata": {"k": ["1", "2"]}, "references": ["https://www.cve.org/CVERecord?id=CVE-2020-1"],
        "source": {"ip": "192.0.2.1", "port": 80}, "target": {"ip": "10.0.0.1", "port": 40000},
    });
    assert_eq!(alert["alert"], wanted);
    assert_eq!(
        [&alert["timestamp"], &alert["http"]["url"], &alert["direction"]],
        ["2020-09-13T12:26:40.006000+0000", "/index.html", "to_server"]
    );
    assert_eq!(alert["payload_printable"].as_str().unwrap().as_bytes(), GET);
    assert_eq!(alert["flow_id"], outcome.of_type("flow")[0]["flow_id"]);
    assert_eq!(
        outcome.events.iter().map(|event| &event["linsang"]["id"]).collect::<Vec<_>>(),
        ["s-1-ab-0-0", "s-1-ab-0-1", "s-1-ab-0-2", "s-1-ab-0-3", "s-1-ab-1-0"]
    );
    assert_eq!(
        outcome.told("summary")[0]["events"],
        json!({"alert": 1, "fileinfo": 1, "flow": 1, "http": 1, "stats": 1})
    );
}

#[test]
fn several_workers_give_the_same_records_as_one() {
    let capture = (1..40).fold(Capture::new(), |capture, host| {
        capture.between(&format!("10.0.0.{host}:9"), "192.0.2.1:80").exchange(GET, &response("", b""))
    });
    let run = |runmode| {
        let events = analyse(
            &capture,
            &numbered(&[r#"tcp: content:"GET";"#]),
            &["--runmode", runmode, "--set", "linsang.workers=3"],
        )
        .events;
        let without_id = |mut event: Value| {
            (
                event["linsang"].take()["id"].as_str().unwrap().rsplit('-').nth(1).unwrap().to_owned(),
                event.to_string(),
            )
        };
        let (mut workers, mut records): (Vec<_>, Vec<_>) =
            events.into_iter().filter(|event| event["event_type"] != "stats").map(without_id).unzip();
        records.sort();
        workers.sort();
        workers.dedup();
        (workers.len(), records)
    };
    let (one, three) = (run("single"), run("autofp"));
    assert_eq!((one.0, three.0, one.1.len()), (1, 3, 39 * 3));
    assert_eq!(one.1, three.1);
}

#[test]
fn a_file_that_is_no_capture_is_named_before_anything_is_written() {
    let folder = Folder::new().with("notes.pcap", "Dear all,\n");
    let outcome = folder.run(&["-r", "notes.pcap"]);
    assert_eq!((outcome.code, &outcome.told("error")[0]["code"]), (Some(1), &"not_a_capture".into()));
    assert!(
        outcome.stderr.contains("notes.pcap: This is not a pcap or pcapng capture: it seems to be text.")
            && !folder.path("eve.json").exists()
    );
}

#[test]
fn what_could_not_be_inspected_is_warned_about() {
    let mut wireless = visit().pcap();
    wireless[20] = 127;
    wireless.pop();
    let outcome = Folder::new().with("test.pcap", wireless).run(&["-r", "test.pcap"]);
    assert_eq!(
        (outcome.code, outcome.warning_codes()),
        (Some(0), vec!["truncated_capture", "unknown_link_type"])
    );
    assert!(outcome.stderr.contains("127 (IEEE802_11_RADIO)"));

    let mut offloaded = visit();
    offloaded.frames.iter_mut().for_each(|(_, frame)| frame[50] ^= 1);
    assert_eq!(analyse(&offloaded, "", &[]).warning_codes(), ["bad_checksums"]);
    let taken = analyse(&offloaded, "", &["-k", "none"]);
    assert_eq!((taken.warning_codes(), taken.of_type("http").len()), (vec!["offloaded_checksums"], 1));
}

#[test]
fn a_full_disk_fails_the_run() {
    let outcome = Folder::new().with("test.pcap", visit().pcap()).run(&[
        "-r",
        "test.pcap",
        "--set",
        "outputs.0.eve-log.filename=/dev/full",
    ]);
    assert_eq!((outcome.code, &outcome.told("error")[0]["code"]), (Some(1), &"output_failed".into()));
}

#[test]
fn a_configuration_names_its_rules_and_its_ignored_keys_are_listed_once() {
    let config = "%YAML 1.1\n---\ninclude: more.yaml\nnapatech: {streams: [1]}\noutputs:\n  - eve-log: {enabled: yes, types: [alert, telepathy]}\n  - lua: {enabled: no}\n";
    let folder = Folder::new()
        .with("suricata.yaml", config)
        .with("more.yaml", "rule-files: [\"a*.rules\"]")
        .with("test.pcap", visit().pcap());
    let folder = folder
        .with("a1.rules", numbered(&[r#"tcp: content:"GET";"#]))
        .with("b.rules", "alert tcp any any -> any any (content:\"hello\"; sid:2;)");
    let run = |more: &[&str]| folder.run(&[&["-c", "suricata.yaml", "-r", "test.pcap"], more].concat());
    let outcome = run(&["-s", "b.rules"]);
    assert_eq!((outcome.sids(), outcome.events.len()), (vec![1, 2], 2));
    assert_eq!(
        outcome.stdout.matches("ignored: napatech, outputs.eve-log.types.telepathy\n").count(),
        1,
        "{}",
        outcome.stdout
    );
    assert_eq!([run(&["-S", "b.rules"]).sids(), run(&["--disable-detection"]).sids()], [vec![2], vec![]]);
    assert!(run(&["--set", "stream.midstream=perhaps"]).stderr.contains("midstream must be yes or no"));
}

#[test]
fn a_refused_rule_stops_the_run_only_when_asked() {
    let folder = Folder::new()
        .with("test.pcap", visit().pcap())
        .with("test.rules", numbered(&["tcp: nonsense;", r#"tcp: content:"GET";"#]));
    assert_eq!(folder.run(&["-r", "test.pcap", "-S", "test.rules"]).sids(), [2]);
    assert_eq!(folder.run(&["-r", "test.pcap", "-S", "test.rules", "--init-errors-fatal"]).code, Some(1));
}

#[test]
fn explain_names_the_option_that_failed_and_shows_the_buffer() {
    let capture = visit().between("192.0.2.9:9", "192.0.2.1:80").exchange(GET, b"");
    let explain = |options: &str| {
        let rules = numbered(&[format!("alert http $HOME_NET any -> any any: {options}")]);
        serde_json::from_str::<Value>(&analyse(&capture, &rules, &["--explain", "1"]).stdout).unwrap()
    };
    let missed =
        explain(r#"http.method; content:"GET"; http.uri; content:"/index"; content:".php"; within:4;"#);
    let nearest = &missed["flows"][0];
    assert_eq!(
        [&nearest["failed_option"], &nearest["buffer"], &nearest["bytes_printable"]],
        [r#"content:".php""#, "http.uri", "/index.html"]
    );
    assert_eq!(
        (&missed["matched"], &missed["flows"][1]["failed_keyword"]),
        (&false.into(), &"source address".into())
    );
    assert_eq!(explain(r#"flowbits:isset,x; content:"GET";"#)["flows"][0]["failed_keyword"], "flowbits");
    assert_eq!(
        explain(r#"content:"GET"; threshold: type both, track by_src, count 2, seconds 9;"#)["flows"][0]["failed_keyword"],
        "threshold"
    );
    assert_eq!(explain(r#"content:"GET";"#)["matched"], true);
}

#[test]
fn the_keyword_reference_is_current() {
    let page = Folder::new().run(&["--list-keywords=markdown"]).stdout;
    assert!(
        page == include_str!("../../../../docs/keywords.md"),
        "run: linsang-engine --list-keywords=markdown > docs/keywords.md"
    );
}
