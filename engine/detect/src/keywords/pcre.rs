//! `pcre`.

use super::{Builtin, keyword};
use crate::load::{Draft, Source};
use crate::program::Operation;
use linsang_app::{Kind, Legacy};
use linsang_matcher::{Regex, RegexOptions};
use linsang_syntax::{Fault, Result, Word};

pub const KEYWORDS: &[Builtin] = &[keyword(
    &["pcre"],
    "A regular expression, as `\"/pattern/flags\"`. `R` makes it relative; `!` negates.",
    pcre,
)];

pub fn compile(pattern: Word<'_>, options: RegexOptions) -> Result<Regex> {
    Regex::new(pattern.text.as_bytes(), options).map_err(|(offset, problem)| {
        Fault::new(
            pattern.at + (0..=offset).rfind(|&at| pattern.text.is_char_boundary(at)).unwrap_or(0),
            format!("the regular expression is not valid: {problem}"),
        )
    })
}

fn pcre(draft: &mut Draft<'_>, value: Word<'_>) -> Result<()> {
    let (negated, value) = value.negation();
    let value = value.unquoted()?;
    let close = value.text.rfind('/').filter(|&close| close > 0 && value.text.starts_with('/'));
    let close = close.ok_or_else(|| value.fault("write a regular expression as \"/pattern/flags\""))?;
    let (mut options, mut relative, mut section) = (RegexOptions::default(), false, draft.sticky_section());
    let flags = value.from(close + 1);
    for (at, flag) in flags.text.char_indices() {
        let fault = |message: String| Err(flags.from(at).fault(message));
        match (flag, draft.vocabulary.chosen(|legacy| legacy == Legacy::PcreFlag(flag))) {
            _ if options.add(flag) => {}
            ('R', _) => relative = true,
            // Raw bytes are the default, and the limit on work is the same for every expression.
            ('B' | 'O' | ' ', _) => {}
            (',', _) => return fault("capturing into variables is not supported".into()),
            (_, Some((field, kind))) if draft.sticky_buffer(value).is_ok() => {
                // Rules that were converted to sticky buffers often keep the flag. Bodies have several names.
                match draft.sections[section].source {
                    Source::Field(sticky, own) if sticky == field || [own, kind] == [Kind::Body; 2] => {}
                    _ => {
                        return fault(format!(
                            "the flag {flag} means {field}, but another buffer is in force"
                        ));
                    }
                }
            }
            (_, Some((field, kind))) => section = draft.section(Source::Field(field, kind), value.at),
            (_, None) => return fault(format!("{flag} is not a flag of pcre")),
        }
    }
    let regex = Box::new(compile(value.until(close).from(1), options)?);
    draft.push(section, Operation::Pcre { regex, negated, relative });
    Ok(())
}
