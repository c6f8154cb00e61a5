//! EVE `ssh` records.

use super::state::Connection;
use linsang_base::json::Json;

pub fn write(connection: &Connection, json: &mut Json) {
    json.object("ssh");
    for (key, banner) in ["client", "server"].into_iter().zip(&connection.banners.0) {
        if let Some(banner) = banner {
            json.object(key).field("proto_version", &*banner.protocol);
            json.field("software_version", &*banner.software).end_object();
        }
    }
    json.end_object();
}
