//! The control socket, which speaks `suricatasc`'s protocol: a version, then commands, each a JSON object.
//!
//! Its threads only read and write. Commands are carried out by the sensor's own thread, one at a time.

use serde_json::{Value, json};
use std::fs::{self, Permissions};
use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

const MOST_CLIENTS: usize = 32;
const LONGEST_COMMAND: u64 = 64 << 10;

pub type Answer = Result<Value, String>;

pub struct Request {
    pub command: String,
    pub arguments: Value,
    pub answer: Sender<Answer>,
}

/// Takes the socket's file away when dropped.
pub struct ControlSocket(PathBuf);

impl ControlSocket {
    pub fn listen(path: &Path, requests: Sender<Request>) -> io::Result<Self> {
        // A socket that nobody answers on is what a killed sensor left behind.
        if fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
            && UnixStream::connect(path).is_err()
        {
            fs::remove_file(path)?;
        }
        let listener = UnixListener::bind(path)?;
        let socket = Self(path.to_owned());
        fs::set_permissions(path, Permissions::from_mode(0o660))?;
        let requests = Arc::new(requests);
        std::thread::Builder::new().name("control".into()).spawn(move || {
            for client in
                listener.incoming().flatten().filter(|_| Arc::strong_count(&requests) <= MOST_CLIENTS)
            {
                let requests = requests.clone();
                std::thread::spawn(move || converse(&client, &requests));
            }
        })?;
        Ok(socket)
    }
}

impl Drop for ControlSocket {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Ends at the first thing that is not JSON, or that can't be written.
fn converse(mut client: &UnixStream, requests: &Sender<Request>) -> Option<()> {
    let mut reader = BufReader::new(client);
    let mut read = || {
        serde_json::Deserializer::from_reader((&mut reader).take(LONGEST_COMMAND))
            .into_iter::<Value>()
            .next()?
            .ok()
    };
    let mut write = |answer: Value| client.write_all(format!("{answer}\n").as_bytes()).ok();
    if !matches!(read()?["version"].as_str(), Some("0.1" | "0.2")) {
        return write(json!({"return": "NOK", "message": "start with {\"version\": \"0.2\"}"}));
    }
    write(json!({"return": "OK"}))?;
    loop {
        let (message, (answer, answered)) = (read()?, channel());
        let command = message["command"].as_str().unwrap_or_default().to_owned();
        requests.send(Request { command, arguments: message["arguments"].clone(), answer }).ok()?;
        write(match answered.recv().ok()? {
            Ok(message) => json!({"return": "OK", "message": message}),
            Err(message) => json!({"return": "NOK", "message": message}),
        })?;
    }
}
