//! The `http.` keywords.

use super::content::{NEEDS_REQUEST_BODY, NEEDS_RESPONSE_BODY};
use super::head::Name;
use super::state::{BODY, Exchange, HEADERS};
use super::uri::split_port;
use linsang_app::Legacy::{Content, Length, Modifier, PcreFlag};
use linsang_app::{Body, Keyword};
use linsang_base::Direction::{self, ToServer};

type K = Keyword<Exchange>;

macro_rules! field {
    ($keyword:literal, $alias:literal, $name:ident, $help:literal) => {
        K::buffer($keyword, $help, |exchange, direction| exchange.messages[direction].head.value(Name::$name))
            .aliases(&[$alias])
    };
}

fn body(exchange: &Exchange, direction: Direction, index: usize) -> Option<&Body> {
    exchange.messages[direction].content.as_ref().filter(|_| index == 0).map(|content| content.body())
}

pub const KEYWORDS: &[K] = &[
    K::buffer("http.uri", "The request's path and query, decoded and normalised.", |exchange, _| {
        exchange.uri()
    })
    .legacy(&[
        Modifier("http_uri"),
        Content("uricontent"),
        Length("urilen", ""),
        Length("urilen", "norm"),
        PcreFlag('U'),
    ])
    .in_requests(HEADERS),
    K::buffer("http.uri.raw", "The request's target, as sent.", |exchange, _| exchange.raw_uri())
        .legacy(&[Modifier("http_raw_uri"), Length("urilen", "raw"), PcreFlag('I')])
        .in_requests(HEADERS),
    K::buffer("http.method", "The request's method.", |exchange, _| exchange.method())
        .legacy(&[Modifier("http_method"), PcreFlag('M')])
        .unselective()
        .in_requests(HEADERS),
    K::buffer("http.request_line", "The request line, without its line end.", |exchange, _| {
        exchange.request().line()
    })
    .aliases(&["http_request_line"])
    .in_requests(HEADERS),
    K::buffer("http.response_line", "The status line, without its line end.", |exchange, _| {
        exchange.response().line()
    })
    .aliases(&["http_response_line"])
    .in_responses(HEADERS),
    K::buffer("http.protocol", "The version, such as `HTTP/1.1`.", |exchange, direction| {
        exchange.messages[direction].head.part(if direction == ToServer { 2 } else { 0 })
    })
    .aliases(&["http_protocol"])
    .unselective()
    .in_requests(HEADERS)
    .in_responses(HEADERS),
    K::buffer("http.stat_code", "The status code, as text.", |exchange, _| exchange.response().part(1))
        .legacy(&[Modifier("http_stat_code"), PcreFlag('S')])
        .unselective()
        .in_responses(HEADERS),
    K::buffer("http.stat_msg", "The reason phrase.", |exchange, _| exchange.response().part(2))
        .legacy(&[Modifier("http_stat_msg"), PcreFlag('Y')])
        .unselective()
        .in_responses(HEADERS),
    K::buffer(
        "http.header",
        "The fields but for cookies, each as `Name: value` and CRLF.",
        |exchange, direction| exchange.messages[direction].header(direction),
    )
    .legacy(&[Modifier("http_header"), PcreFlag('H')])
    .in_requests(BODY)
    .in_responses(BODY),
    K::buffer("http.header.raw", "The fields as sent, with the empty line.", |exchange, direction| {
        exchange.messages[direction].head.raw_fields()
    })
    .legacy(&[Modifier("http_raw_header"), PcreFlag('D')])
    .in_requests(BODY)
    .in_responses(BODY),
    K::buffer(
        "http.header_names",
        "The fields' names, with CRLF before and after each, and once more at the end.",
        |exchange, direction| exchange.messages[direction].names(),
    )
    .aliases(&["http_header_names"])
    .in_requests(BODY)
    .in_responses(BODY),
    K::buffer("http.start", "The start line and all fields, with the empty line.", |exchange, direction| {
        exchange.messages[direction].start()
    })
    .aliases(&["http_start"])
    .in_requests(BODY)
    .in_responses(BODY),
    K::buffers(
        "http.request_header",
        "Each request field, as `Name: value`.",
        |exchange, direction, index| exchange.messages[direction].field_line(index),
    )
    .in_requests(BODY),
    K::buffers(
        "http.response_header",
        "Each response field, as `Name: value`.",
        |exchange, direction, index| exchange.messages[direction].field_line(index),
    )
    .in_responses(BODY),
    K::buffer("http.host", "The host, in lower case and without its port.", |exchange, _| exchange.host())
        .legacy(&[Modifier("http_host"), PcreFlag('W')])
        .names_host()
        .lower_case()
        .in_requests(BODY),
    K::buffer("http.host.raw", "The target's host, or else the Host field, as sent.", |exchange, _| {
        exchange
            .target_authority()
            .map(|authority| split_port(authority).0)
            .or_else(|| exchange.request().value(Name::Host))
    })
    .legacy(&[Modifier("http_raw_host"), PcreFlag('Z')])
    .in_requests(BODY),
    K::buffer("http.cookie", "The Cookie or Set-Cookie field.", |exchange, direction| {
        exchange.messages[direction].head.value(if direction == ToServer {
            Name::Cookie
        } else {
            Name::SetCookie
        })
    })
    .legacy(&[Modifier("http_cookie"), PcreFlag('C')])
    .in_requests(BODY)
    .in_responses(BODY),
    K::buffer("http.user_agent", "The User-Agent field.", |exchange, _| {
        exchange.request().value(Name::UserAgent)
    })
    .legacy(&[Modifier("http_user_agent"), PcreFlag('V')])
    .in_requests(BODY),
    field!("http.accept", "http_accept", Accept, "The Accept field.").in_requests(BODY),
    field!("http.accept_enc", "http_accept_enc", AcceptEncoding, "The Accept-Encoding field.")
        .in_requests(BODY),
    field!("http.accept_lang", "http_accept_lang", AcceptLanguage, "The Accept-Language field.")
        .in_requests(BODY),
    field!("http.referer", "http_referer", Referer, "The Referer field.").in_requests(BODY),
    field!("http.connection", "http_connection", Connection, "The Connection field.")
        .in_requests(BODY)
        .in_responses(BODY),
    field!("http.content_len", "http_content_len", ContentLength, "The Content-Length field.")
        .in_requests(BODY)
        .in_responses(BODY),
    field!("http.content_type", "http_content_type", ContentType, "The Content-Type field.")
        .in_requests(BODY)
        .in_responses(BODY),
    field!("http.location", "http_location", Location, "The Location field.").in_responses(BODY),
    field!("http.server", "http_server", Server, "The Server field.").in_responses(BODY),
    K::body("http.request_body", "The request's body, without chunking or compression.", body)
        .legacy(&[Modifier("http_client_body"), PcreFlag('P')])
        .needs(NEEDS_REQUEST_BODY)
        .in_requests(BODY),
    K::body("http.response_body", "The response's body, without chunking or compression.", body)
        .legacy(&[Modifier("http_server_body"), PcreFlag('Q')])
        .needs(NEEDS_RESPONSE_BODY)
        .same_as("file.data")
        .in_responses(BODY),
];
