//! EVE `pop3` records.

use super::state::Exchange;
use linsang_base::json::Json;

fn list(json: &mut Json, key: &str, items: &[Box<[u8]>]) {
    items.iter().fold(json.array(key), |json, item| json.item(&**item)).end_array();
}

pub fn write(exchange: &Exchange, json: &mut Json) {
    json.object("pop3");
    if let Some(request) = &exchange.request {
        list(json.object("request").field("command", &*request.command), "args", &request.arguments);
        json.end_object();
    }
    if let Some(response) = &exchange.response {
        json.object("response").field("success", response.succeeded);
        json.field("status", if response.succeeded { "OK" } else { "ERR" })
            .field("header", &*response.header);
        list(json, "data", &response.lines);
        json.end_object();
    }
    json.end_object();
}
