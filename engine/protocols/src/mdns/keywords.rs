//! The rule keywords of multicast DNS.

use crate::dns::keywords::{additional, answer, authority, both_ways, in_response, question};
use crate::dns::state::Message;
use linsang_app::Keyword;

pub const KEYWORDS: &[Keyword<Message>] = &[
    both_ways(Keyword::buffers("mdns.queries.rrname", "Each name in the question section", question)),
    both_ways(Keyword::buffers("mdns.answers.rrname", "The name of each answer record", answer)),
    both_ways(Keyword::buffers("mdns.authorities.rrname", "The name of each authority record", authority)),
    both_ways(Keyword::buffers("mdns.additionals.rrname", "The name of each additional record", additional)),
    both_ways(Keyword::buffers(
        "mdns.response.rrname",
        "Each name in a response, with the hosts in its CNAME, MX, NS, PTR and SOA records",
        in_response,
    )),
];
