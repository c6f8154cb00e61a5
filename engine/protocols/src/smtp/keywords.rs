//! The rule keywords of SMTP and of the mail that it carries.

use super::state::{Mail, Stage};
use crate::mime::NEEDS_URLS;
use linsang_app::{Keyword, Progress};

type K = Keyword<Mail>;

const HEADED: Progress = Stage::Headed as Progress;

fn field<'a>(mail: &'a Mail, name: &str) -> Option<&'a [u8]> {
    mail.message()?.fields.first(name)
}

pub const KEYWORDS: &[K] = &[
    K::buffer("smtp.helo", "The name in the client's first HELO or EHLO", |mail, _| mail.helo.as_deref())
        .in_requests(Stage::Greeted as Progress),
    K::buffer("smtp.mail_from", "The sender on the envelope", |mail, _| mail.sender.as_deref())
        .in_requests(Stage::FromSender as Progress),
    K::buffers("smtp.rcpt_to", "Each recipient on the envelope", |mail, _, at| {
        Some(mail.recipients.get(at)?)
    })
    .in_requests(Stage::Addressed as Progress),
    K::buffer("email.from", "The From field", |mail, _| field(mail, "from")).in_requests(HEADED),
    K::buffer("email.to", "The To field", |mail, _| field(mail, "to")).in_requests(HEADED),
    K::buffer("email.cc", "The Cc field", |mail, _| field(mail, "cc")).in_requests(HEADED),
    K::buffer("email.subject", "The Subject field, as sent", |mail, _| field(mail, "subject"))
        .in_requests(HEADED),
    K::buffer("email.date", "The Date field", |mail, _| field(mail, "date")).in_requests(HEADED),
    K::buffer("email.message_id", "The Message-ID field", |mail, _| field(mail, "message-id"))
        .in_requests(HEADED),
    K::buffer("email.x_mailer", "The X-Mailer field", |mail, _| field(mail, "x-mailer")).in_requests(HEADED),
    K::buffers("email.received", "Each Received field", |mail, _, at| {
        mail.message()?.fields.each("received").nth(at)
    })
    .in_requests(HEADED),
    K::buffers("email.url", "Each URL in the message's text", |mail, _, at| {
        Some(mail.message()?.urls.found.get(at)?)
    })
    .needs(NEEDS_URLS)
    .in_requests(Stage::Complete as Progress),
];
