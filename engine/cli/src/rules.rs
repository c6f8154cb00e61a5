//! Finds the rule files, loads them and compiles them.

use crate::arguments::Arguments;
use crate::configuration::Folders;
use crate::console::{Console, Failure};
use linsang_app::Registry;
use linsang_base::config::Node;
use linsang_detect::{Evaluator, Loader, RuleSet, Severity};
use std::path::{Path, PathBuf};

/// What went wrong without stopping the rest from loading.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub missing_file: bool,
    pub refused_rule: bool,
}

impl Faults {
    pub const fn any(self) -> bool {
        self.missing_file || self.refused_rule
    }
}

/// `running` are the rules that these will replace.
pub fn load(
    arguments: &Arguments,
    config: &Node,
    registry: &'static Registry,
    folders: &Folders,
    running: Option<&RuleSet>,
    console: &mut Console,
) -> Result<(RuleSet, Faults), Failure> {
    let mut loader = Loader::new(config, registry, &folders.data)?;
    loader.lints = arguments.lint;
    running.inspect(|running| loader.inherit(running));
    let folder = Path::new(config.at("default-rule-path").text().unwrap_or(""));
    let configured: Vec<PathBuf> =
        config.at("rule-files").texts().into_iter().flat_map(|name| expand(&folder.join(name))).collect();
    let named = arguments.only_rules.iter().chain(&arguments.more_rules).flat_map(|path| expand(path));
    let unreadable = |path: &Path, error| format!("the rules in {} can't be read: {error}", path.display());
    let mut faults = Faults::default();
    for path in configured.iter().filter(|_| arguments.only_rules.is_empty() && !arguments.disable_detection)
    {
        if let Err(error) = loader.load_file(path) {
            console.warn("missing_rules", &unreadable(path, error));
            faults.missing_file = true;
        }
    }
    for path in named {
        loader.load_file(&path).map_err(|error| Failure::new("missing_rules", unreadable(&path, error)))?;
    }
    if let Some(path) = config.at("threshold-file").text().map(Path::new)
        && let Err(error) = loader.load_thresholds(path)
    {
        console.warn(
            "missing_thresholds",
            &format!("the thresholds in {} can't be read: {error}", path.display()),
        );
    }
    for note in loader.take_notes() {
        faults.refused_rule |= note.severity == Severity::Refused
            || (arguments.strict_rule_keywords.is_some() && note.place.is_some());
        console.note(&note);
    }
    console.rules(loader.counts());

    let evaluator = config
        .at("linsang.evaluator")
        .choice(Evaluator::Fast, &[("fast", Evaluator::Fast), ("plain", Evaluator::Plain)])?;
    let evaluator = arguments.explain.map_or(evaluator, |rule| Evaluator::Explaining(rule.sid));
    let (mut rules, notes) = loader
        .compile(evaluator, folders.cache.as_deref())
        .map_err(|problem| Failure::new("compile_failed", problem))?;
    notes.iter().for_each(|note| console.note(note));
    rules.name = config.at("linsang.ruleset").text().map(str::to_owned);
    Ok((rules, faults))
}

/// The files that a path with one `*` in its last part stands for. Any other path stands for itself.
fn expand(path: &Path) -> Vec<PathBuf> {
    let Some((start, end)) = path.file_name().and_then(|name| name.to_str()?.split_once('*')) else {
        return vec![path.into()];
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let fits = |name: &str| name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(fits))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    if files.is_empty() { vec![path.into()] } else { files }
}
