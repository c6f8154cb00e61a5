//! EVE `dhcp` records.

use super::parse::{Packet, option};
use crate::hex::with_colons;
use linsang_base::json::Json;
use std::net::IpAddr;

const TYPES: [&str; 8] = ["discover", "offer", "request", "decline", "ack", "nak", "release", "inform"];

fn parameter(code: &u8) -> Option<&'static str> {
    Some(match code {
        1 => "subnet_mask",
        3 => "router",
        6 => "dns_server",
        15 => "domain",
        35 => "arp_timeout",
        42 => "ntp_server",
        66 => "tftp_server_name",
        _ => return None,
    })
}

pub fn write(packet: &Packet, extended: bool, json: &mut Json) {
    let [client, assigned, next_server, relay] = packet.addresses().map(IpAddr::from);
    json.object("dhcp")
        .field("type", if packet.is_reply() { "reply" } else { "request" })
        .field("id", packet.id());
    json.field("client_mac", &with_colons(packet.hardware_address())[..]).field("assigned_ip", assigned);
    json.optional("client_ip", extended.then_some(client));
    if extended && packet.is_reply() {
        json.field("relay_ip", relay).field("next_server_ip", next_server);
    }
    let mut written = [false; 256];
    for (code, value) in
        packet.options().filter(|found| !std::mem::replace(&mut written[usize::from(found.0)], true))
    {
        let mut addresses = value.as_chunks::<4>().0.iter().map(|&octets| IpAddr::from(octets));
        let seconds = value.try_into().ok().map(u32::from_be_bytes);
        match (code, value) {
            (option::MESSAGE_TYPE, [number]) => json
                .field("dhcp_type", *TYPES.get(usize::from(*number).wrapping_sub(1)).unwrap_or(&"unknown")),
            (option::HOST_NAME, [_, ..]) => json.field("hostname", value),
            (option::CLIENT_ID, [_, id @ ..]) => json.field("client_id", &with_colons(id)[..]),
            _ if !extended => continue,
            (option::LEASE_TIME, _) => json.optional("lease_time", seconds),
            (option::RENEWAL_TIME, _) => json.optional("renewal_time", seconds),
            (option::REBINDING_TIME, _) => json.optional("rebinding_time", seconds),
            (option::SUBNET_MASK, _) => json.optional("subnet_mask", addresses.next()),
            (option::REQUESTED_ADDRESS, _) => json.optional("requested_ip", addresses.next()),
            (option::ROUTERS, _) => json.list("routers", addresses),
            (option::DNS_SERVERS, _) => json.list("dns_servers", addresses),
            (option::PARAMETERS, _) => json.list("params", value.iter().filter_map(parameter)),
            (option::VENDOR_CLASS, [_, ..]) => json.field("vendor_class_identifier", value),
            _ => continue,
        };
    }
    json.end_object();
}
