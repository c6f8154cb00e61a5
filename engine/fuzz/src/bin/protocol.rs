//! The parser, keywords and records of the protocol that the variable `PROTOCOL` names. Without it, this lists them.
#![no_main]

use linsang_app::kit::Conversation;
use linsang_app::{Entry, Registry};
use linsang_fuzz::script::Script;
use linsang_fuzz::{assert_json, sensor};
use std::sync::LazyLock;

static ENTRY: LazyLock<&Entry> = LazyLock::new(|| {
    let config = sensor::configuration();
    let mut registry = Registry::new(linsang_protocols::ALL, &config).unwrap();
    let Some(protocol) = std::env::var("PROTOCOL").ok().and_then(|name| registry.find(&name)) else {
        registry
            .iter()
            .filter(|(_, entry)| entry.is_parsed())
            .for_each(|(_, entry)| println!("{}", entry.info.name));
        std::process::exit(0);
    };
    registry.add_logger(protocol, config.at("outputs.0.eve-log.types.2.http")).unwrap();
    &Box::leak(Box::new(registry))[protocol]
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&ENTRY); }, |input: &[u8]| {
    let Some(script) = Script::read(input) else { return };
    let Some(mut conversation) = Conversation::of(&ENTRY, script.transport()) else { return };
    for message in &script.messages {
        match message.is_lost() && script.transport() == linsang_base::Transport::Tcp {
            true => conversation.lose(message.direction(), message.bytes.len() as u64),
            false => conversation.send(message.direction(), message.bytes),
        };
        if message.is_forgotten() {
            conversation.forget();
        }
    }
    conversation.close().read_keywords();
    conversation.records().iter().for_each(|record| assert_json(record.as_bytes()));
});
