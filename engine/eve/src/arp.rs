//! `arp` records.

use crate::header::mac;
use crate::{Occasion, Writer};
use linsang_base::json::Plain;
use linsang_wire::Arp;
use std::net::IpAddr;

impl Writer<'_> {
    pub fn arp(&mut self, occasion: &Occasion<'_>, arp: Arp<'_>) {
        for batch in self.batches.iter_mut().filter(|batch| batch.log.arp) {
            batch.header(occasion, "arp", occasion.direction);
            let json = batch.json.object("arp").field("hw_type", "ethernet").field("proto_type", "ipv4");
            json.field("opcode", arp.operation());
            for ((hardware, address), keys) in
                arp.parties().into_iter().zip([["src_mac", "src_ip"], ["dest_mac", "dest_ip"]])
            {
                json.field(keys[0], Plain(&mac(hardware))).field(keys[1], IpAddr::from(address));
            }
            json.end_object();
            batch.end("arp");
        }
    }
}
