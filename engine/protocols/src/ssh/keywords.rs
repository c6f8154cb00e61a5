//! The rule keywords of SSH.

use super::state::{Connection, Stage};
use linsang_app::{Keyword, Progress};

const fn in_banners(keyword: Keyword<Connection>) -> Keyword<Connection> {
    keyword.in_requests(Stage::Packets as Progress).in_responses(Stage::Packets as Progress)
}

pub const KEYWORDS: &[Keyword<Connection>] = &[
    in_banners(Keyword::buffer("ssh.proto", "The protocol version in a banner, such as 2.0", |c, d| {
        Some(&c.banners[d].as_ref()?.protocol)
    }))
    .aliases(&["ssh_proto"])
    .unselective(),
    in_banners(Keyword::buffer("ssh.software", "The software in a banner, without comments", |c, d| {
        Some(&c.banners[d].as_ref()?.software)
    }))
    .aliases(&["ssh_software"]),
];
