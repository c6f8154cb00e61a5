//! `--extract-flow`.

use crate::arguments::Arguments;
use crate::configuration;
use crate::console::{Console, Failure};
use linsang_packets::Extract;
use linsang_runtime::Transcript;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

/// Apart from failure's 1, so that a program can tell the two apart.
const NOT_KEPT: u8 = 3;

pub fn flow(
    arguments: &Arguments,
    flow: u64,
    store: &Path,
    console: &mut Console,
) -> Result<ExitCode, Failure> {
    let failed = |error| Failure::new("packet_store_failed", error);
    let extract = Extract::find(store, flow, &arguments.period()).map_err(failed)?;
    if extract.is_empty() {
        console
            .fail(&Failure::new("not_kept", format!("{} holds no packet of flow {flow}", store.display())));
        return Ok(ExitCode::from(NOT_KEPT));
    } else if io::stdout().is_terminal() && !arguments.transcript {
        return Err(Failure::new("usage", "a capture is not for a terminal: send it to a file or a pipe"));
    }
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let written = if arguments.transcript {
        Transcript::new(&configuration::load(arguments)?)?.write(&extract, &mut out)
    } else {
        extract.write(&mut out)
    };
    written.and_then(|()| out.flush()).map_err(failed)?;
    Ok(ExitCode::SUCCESS)
}
