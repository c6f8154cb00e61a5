//! `--list-keywords`.

use crate::arguments::KeywordFormat;
use linsang_base::json::Json;
use linsang_detect::KeywordHelp;

const INTRODUCTION: &str = "\
# Rule keywords

This page is the output of `linsang-engine --list-keywords=markdown`. A rule with any other keyword is refused.

A *buffer* is sticky: the contents that follow are sought in it. *Buffers* has several values, of which one
must match. A *body* is seen through a window. Integers are compared as `5`, `!5`, `>=5`, `1-9` (without its
ends) or `&0xc0=0x80`.
";

pub fn keywords(all: &[KeywordHelp], format: KeywordFormat) -> String {
    match format {
        KeywordFormat::Short => all
            .iter()
            .filter(|keyword| keyword.kind != "protocol")
            .map(|keyword| format!("{:<24}{}\n", keyword.name, keyword.help))
            .collect(),
        KeywordFormat::Json => {
            let mut json = Json::default();
            for keyword in all {
                json.begin_object()
                    .field("name", keyword.name)
                    .field("group", keyword.group)
                    .field("kind", keyword.kind)
                    .array("other_names");
                keyword.other_names.iter().for_each(|&name| _ = json.item(name));
                json.end_array().array("values");
                keyword.values.iter().for_each(|&value| _ = json.item(value));
                json.end_array().field("help", keyword.help).end_record();
            }
            String::from_utf8_lossy(json.as_bytes()).into_owned()
        }
        KeywordFormat::Markdown => {
            let mut page = INTRODUCTION.to_owned();
            for group in all.chunk_by(|a, b| a.group == b.group) {
                if group[0].kind == "protocol" {
                    let names = group.iter().flat_map(|protocol| {
                        [protocol.name].into_iter().chain(protocol.other_names.iter().copied())
                    });
                    page += &format!(
                        "\n## Protocols in a header\n\n`{}`\n",
                        names.collect::<Vec<_>>().join("`, `")
                    );
                    continue;
                }
                page += &format!(
                    "\n## {}\n\n| Keyword | Also | Kind | Meaning |\n| --- | --- | --- | --- |\n",
                    group[0].group
                );
                for keyword in group {
                    let others: Vec<_> = keyword.other_names.iter().map(|name| format!("`{name}`")).collect();
                    page += &format!(
                        "| `{}` | {} | {} | {} |\n",
                        keyword.name,
                        others.join(", "),
                        keyword.kind,
                        keyword.help.replace('|', "\\|")
                    );
                }
            }
            page
        }
    }
}
