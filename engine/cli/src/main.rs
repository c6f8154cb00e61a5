//! `linsang-engine`: puts an engine together from its arguments, and runs it.

mod arguments;
mod configuration;
mod console;
mod reference;
mod rules;

use arguments::Arguments;
use clap::Parser;
use configuration::Folders;
use console::{Console, Failure};
use linsang_app::Registry;
use linsang_base::json::Json;
use linsang_detect::Explainer;
use linsang_eve::Outputs;
use linsang_runtime::{Engine, RunError, Settings, analyse, analyse_traced};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    let mut console =
        match Console::new(arguments.report.as_deref(), arguments.explain.is_some(), arguments.verbosity > 0)
        {
            Ok(console) => console,
            Err(error) => {
                eprintln!("Error: the report can't be written: {error}");
                return ExitCode::FAILURE;
            }
        };
    run(&arguments, &mut console).unwrap_or_else(|failure| {
        console.fail(&failure);
        ExitCode::FAILURE
    })
}

/// Unlike `print!`, takes a closed pipe quietly.
fn print(text: &[u8]) -> ExitCode {
    if std::io::stdout().write_all(text).is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run(arguments: &Arguments, console: &mut Console) -> Result<ExitCode, Failure> {
    if arguments.version {
        return Ok(print(
            concat!("Linsang engine ", env!("CARGO_PKG_VERSION"), ", for Suricata 8.0 rules\n").as_bytes(),
        ));
    }
    let (started, config) = (Instant::now(), configuration::load(arguments)?);
    if arguments.dump_config {
        let mut text = String::new();
        configuration::dump(&config, "", &mut text);
        return Ok(print(text.as_bytes()));
    }
    let mut registry = Registry::new(linsang_protocols::ALL, &config)?;
    if let Some(format) = arguments.list_keywords {
        return Ok(print(reference::keywords(&linsang_detect::catalogue(&registry), format).as_bytes()));
    }
    let capture = arguments.capture.as_deref().filter(|_| !arguments.test);
    let folders = Folders::new(arguments, &config)?;
    match capture {
        Some(path) => prepare(path, &folders.logs)?,
        None if arguments.test => {}
        None => return Err(Failure::new("usage", "name a capture with -r, or check the rules with -T")),
    }
    let outputs = Outputs::new(&config, &mut registry, capture.map(|_| folders.logs.as_path()))?;
    let registry: &'static Registry = Box::leak(Box::new(registry));
    let (settings, workers) = (Settings::new(&config)?, configuration::workers(&config)?);
    let (rules, clean) = rules::load(arguments, &config, registry, &folders, console)?;
    // Freeing tens of thousands of rules one by one, just before the process ends, would only take time.
    let engine: &Engine = Box::leak(Box::new(Engine { registry, rules, outputs, settings }));
    let ignored = config.unread();
    if !ignored.is_empty() {
        console.notice(format_args!("These settings are ignored: {}", ignored.join(", ")));
    }
    console.info(format_args!("Rules loaded and compiled in {:.2} s", started.elapsed().as_secs_f64()));

    match capture {
        None if clean => console.notice("The configuration and the rules are valid"),
        None => return Ok(ExitCode::FAILURE),
        Some(_) if !clean && (arguments.init_errors_fatal || arguments.strict_rule_keywords.is_some()) => {
            return Err(Failure::new("refused_rules", "not all rules could be loaded"));
        }
        Some(path) => read_capture(engine, path, workers, arguments.explain, console)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn capture_failure(error: RunError) -> Failure {
    let (code, message) = error.code_and_message();
    Failure { code, message, subject: error.path().map(|path| path.display().to_string()) }
}

/// Finds what can be found wrong before the rules are compiled, which takes seconds.
fn prepare(capture: &Path, log_folder: &Path) -> Result<(), Failure> {
    linsang_runtime::check(capture).map_err(capture_failure)?;
    std::fs::create_dir_all(log_folder).map_err(|error| {
        Failure::new("output_failed", format!("{} can't be made: {error}", log_folder.display()))
    })
}

fn read_capture(
    engine: &Engine,
    path: &Path,
    workers: usize,
    explain: Option<u32>,
    console: &mut Console,
) -> Result<(), Failure> {
    if let Some(sid) = explain.filter(|&sid| !engine.rules.has_sid(sid)) {
        return Err(Failure::new("usage", format!("no rule with sid {sid} is loaded")));
    }
    console.notice("Engine started");
    let report = &mut |progress| console.progress(progress);
    let summary = match explain {
        None => analyse(engine, path, workers, report).map_err(capture_failure)?,
        Some(sid) => {
            let (summary, explainer) =
                analyse_traced(engine, path, Explainer::new(sid), report).map_err(capture_failure)?;
            let mut json = Json::default();
            explainer.write(json.begin_object().field("type", "explanation"));
            print(json.end_record().as_bytes());
            summary
        }
    };
    console.summary(&summary);
    match engine.rules.save_datasets()[..] {
        [] => Ok(()),
        ref problems => Err(Failure::new("output_failed", problems.join("; "))),
    }
}
