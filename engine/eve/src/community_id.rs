//! Community ID version 1: the same name for a flow in every tool (<https://github.com/corelight/community-id-spec>).

use base64::Engine;
use linsang_base::Direction;
use linsang_flow::Flow;
use linsang_wire::Icmp;
use sha1::{Digest, Sha1};

pub fn community_id(flow: &Flow, seed: u16) -> String {
    let tuple = &flow.tuple;
    let (mut source, mut destination) =
        ((tuple.source, tuple.source_port), (tuple.destination, tuple.destination_port));
    let mut one_way = false;
    if let Some((kind, code)) = flow.sides[Direction::ToServer].icmp {
        let counterpart = Icmp { header: &[kind], v6: tuple.is_v6() }.counterpart();
        (source.1, destination.1, one_way) =
            (kind.into(), counterpart.unwrap_or(code).into(), counterpart.is_none());
    }
    let (first, second) =
        if one_way || source <= destination { (source, destination) } else { (destination, source) };
    let mut input = Vec::with_capacity(40);
    input.extend(seed.to_be_bytes());
    first.0.append_to(&mut input);
    second.0.append_to(&mut input);
    input.extend([tuple.protocol, 0].into_iter().chain(first.1.to_be_bytes()).chain(second.1.to_be_bytes()));
    let mut id = String::from("1:");
    base64::prelude::BASE64_STANDARD.encode_string(Sha1::digest(input), &mut id);
    id
}

#[cfg(test)]
mod tests {
    use super::*;
    use linsang_wire::Tuple;
    use std::net::IpAddr;

    fn flow(source: &str, destination: &str, ports: (u16, u16), protocol: u8) -> Flow {
        let [source, destination] =
            [source, destination].map(|address| address.parse::<IpAddr>().unwrap().into());
        Flow::new(
            Tuple { source, destination, source_port: ports.0, destination_port: ports.1, protocol },
            Default::default(),
            Default::default(),
        )
    }

    #[test]
    fn ids_agree_with_the_specification_in_either_direction() {
        let mut tcp = flow("128.232.110.120", "66.35.250.204", (34855, 80), 6);
        assert_eq!(community_id(&tcp, 0), "1:LQU9qZlK+B5F3KDmev6m5PMibrg=");
        tcp.turn_round();
        assert_eq!(community_id(&tcp, 0), "1:LQU9qZlK+B5F3KDmev6m5PMibrg=");

        let mut echo = flow("192.168.0.89", "192.168.0.1", (0, 0), 1);
        echo.sides[Direction::ToServer].icmp = Some((8, 0));
        assert_eq!(community_id(&echo, 0), "1:X0snYXpgwiv9TZtqg64sgzUn6Dk=");
    }
}
