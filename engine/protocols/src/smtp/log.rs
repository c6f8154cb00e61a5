//! The `smtp` and `email` members of EVE records.

use super::state::Mail;
use crate::mime::{Message, addresses};
use linsang_base::config::{Node, Result};
use linsang_base::json::{Hex, Json};
use md5::{Digest, Md5};

/// The fields that `custom` may name, and whether `extended` takes each.
const FIELDS: &[(&str, bool)] = &[
    ("reply-to", false),
    ("bcc", true),
    ("message-id", true),
    ("subject", true),
    ("x-mailer", true),
    ("user-agent", true),
    ("received", false),
    ("x-originating-ip", false),
    ("in-reply-to", false),
    ("references", false),
    ("importance", false),
    ("priority", false),
    ("sensitivity", false),
    ("organization", false),
    ("content-md5", false),
    ("date", true),
];

#[derive(Default)]
pub struct Options {
    /// Each with its key in the record.
    fields: Vec<(&'static str, String)>,
    hashes_subject: bool,
    hashes_body: bool,
}

impl Options {
    pub fn read(entry: &Node) -> Result<Self> {
        let (extended, custom, hashed) =
            (entry.at("extended").flag(false)?, entry.at("custom").texts(), entry.at("md5").texts());
        let is_named =
            |name: &str| custom.iter().any(|named| named.replace('_', "-").eq_ignore_ascii_case(name));
        let wanted = FIELDS
            .iter()
            .filter(|field| if custom.is_empty() { extended && field.1 } else { is_named(field.0) });
        Ok(Self {
            fields: wanted.map(|field| (field.0, field.0.replace('-', "_"))).collect(),
            hashes_subject: hashed.contains(&"subject"),
            hashes_body: hashed.contains(&"body"),
        })
    }
}

pub fn write(mail: &Mail, options: &Options, json: &mut Json) {
    json.object("smtp").optional("helo", mail.helo.as_deref()).optional("mail_from", mail.sender.as_deref());
    json.list("rcpt_to", mail.recipients.iter().map(|text| &**text));
    json.end_object();
    mail.message().inspect(|message| write_email(message, options, json));
}

fn write_email(message: &Message, options: &Options, json: &mut Json) {
    let field = |json: &mut Json, name: &str, key: &str| match name {
        "to" | "cc" | "bcc" => _ = json.list(key, message.fields.first(name).into_iter().flat_map(addresses)),
        "received" => _ = json.list(key, message.fields.each(name)),
        _ => _ = json.optional(key, message.fields.first(name)),
    };
    json.object("email");
    ["from", "to", "cc"].into_iter().for_each(|name| field(json, name, name));
    json.field("status", "PARSE_DONE");
    json.list("attachment", message.attachments.iter().map(|text| &**text));
    json.list("url", message.urls.found.iter().rev().map(|text| &**text));
    options.fields.iter().for_each(|(name, key)| field(json, name, key));
    let subject = message.fields.first("subject").filter(|_| options.hashes_subject).map(Md5::digest);
    json.optional("subject_md5", subject.as_deref().map(Hex));
    json.optional(
        "body_md5",
        message.body_md5.as_ref().filter(|_| options.hashes_body).map(|hash| Hex(hash)),
    );
    json.end_object();
}
