//! `filetype: kafka`. Workers only ever write to the spool, and one thread forwards it, so capture never waits
//! for the broker and a kill loses nothing that the spool has.

use super::forwarder::{Forwarder, Progress};
use super::spool::{PATIENCE, Spool};
use super::{Loss, Pace, Sink};
use linsang_base::config::{Node, Result};
use linsang_base::counters::{Counter, Counters};
use rdkafka::ClientConfig;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long records wait for the broker before that is told.
const STALL: Duration = Duration::from_secs(3);
/// How long a sensor that is stopping goes on delivering.
const LAST_CALL: Duration = Duration::from_secs(5);

/// The `kafka` section.
pub struct Broker {
    pub(super) client: ClientConfig,
    pub(super) topic: String,
}

impl Broker {
    pub fn new(section: &Node) -> Result<Self> {
        // Started this way, OpenSSL does not free its state at exit, under threads that may still be using it.
        openssl_sys::init();
        let (tls, sasl) = (section.at("tls"), section.at("sasl"));
        let brokers = section.at("brokers").texts().join(",");
        let encrypted = tls.at("enabled").flag(tls.at("ca").exists() || tls.at("certificate").exists())?;
        let mut client = ClientConfig::new();
        client.set("bootstrap.servers", if brokers.is_empty() { "127.0.0.1:9092" } else { &brokers });
        client.set("client.id", "linsang-engine").set("reconnect.backoff.max.ms", "2000");
        for (key, property) in [
            ("ca", "ssl.ca.location"),
            ("certificate", "ssl.certificate.location"),
            ("key", "ssl.key.location"),
        ] {
            tls.at(key).text().map(|path| client.set(property, path));
        }
        let user = sasl.at("user").text();
        if let Some(user) = user {
            let names = ["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"];
            let name = |text: &str| names.into_iter().find(|name| name.eq_ignore_ascii_case(text));
            client.set("sasl.mechanism", sasl.at("mechanism").parse(names[0], &names.join(" or "), name)?);
            let password =
                sasl.at("password").text().ok_or_else(|| sasl.error("has a user and no password"))?;
            client.set("sasl.username", user).set("sasl.password", password);
        }
        let protocols = [["plaintext", "ssl"], ["sasl_plaintext", "sasl_ssl"]];
        client.set("security.protocol", protocols[usize::from(user.is_some())][usize::from(encrypted)]);
        properties(section.at("properties"), "", &mut client);
        client.create_native_config().map_err(|error| section.error(format!("is refused: {error}")))?;
        let is_name = |text: &str| {
            (1..250).contains(&text.len())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let topic = section.at("topic").parse(
            "linsang.events".to_owned(),
            "up to 249 letters, digits, dots, dashes and underscores",
            |text| is_name(text).then(|| text.to_owned()),
        )?;
        Ok(Self { client, topic })
    }
}

/// librdkafka's names have dots, which the configuration reads as nesting.
fn properties(node: &Node, prefix: &str, client: &mut ClientConfig) {
    for child in node.children() {
        let name = format!("{prefix}{}", child.key());
        child.text().map(|value| client.set(&name, value));
        properties(child, &format!("{name}."), client);
    }
}

pub struct KafkaSink {
    spool: Arc<Spool>,
    progress: Arc<Progress>,
}

impl KafkaSink {
    pub fn start(spool: Spool, broker: Broker) -> io::Result<Self> {
        let (spool, progress) = (Arc::new(spool), Arc::new(Progress::default()));
        let forwarder = Forwarder::new(spool.clone(), broker, progress.clone()).map_err(io::Error::other)?;
        std::thread::Builder::new().name("kafka".into()).spawn(move || forwarder.run())?;
        Ok(Self { spool, progress })
    }
}

impl Sink for KafkaSink {
    fn take(&self, batch: &[u8]) -> std::result::Result<(), Loss> {
        self.spool.take(batch)
    }

    fn tend(&self) -> Option<String> {
        self.spool.tend();
        self.progress.stalled_for(STALL).map(|cause| format!("Records wait in the spool, for Kafka: {cause}"))
    }

    fn count(&self, counters: &mut Counters) {
        self.spool.count(counters);
        let (delivered, refused) = self.progress.delivered_and_refused();
        counters[Counter::EventsDelivered] += delivered;
        counters[Counter::EventsLost] += refused;
    }

    fn close(&self) -> io::Result<()> {
        self.spool.close()?;
        let asked = Instant::now();
        while self.spool.bytes() > 0 {
            let cause = match self.spool.pace {
                Pace::Files => self.progress.stalled_for(PATIENCE),
                Pace::Live => self
                    .progress
                    .stalled_for(STALL)
                    .or_else(|| (asked.elapsed() > LAST_CALL).then(|| "it was too slow".to_owned())),
            };
            if let Some((cause, folder)) = cause.zip(self.spool()) {
                return Err(io::Error::other(format!(
                    "{} bytes of records stay in {}, and the next run will give them to Kafka: {cause}",
                    self.spool.bytes(),
                    folder.display()
                )));
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        match self.progress.delivered_and_refused().1 {
            0 => Ok(()),
            refused => Err(io::Error::other(format!("Kafka refused {refused} records as too large"))),
        }
    }

    fn spool(&self) -> Option<&Path> {
        self.spool.spool()
    }
}
