//! What lies between a link's header and IP: VLANs, MPLS, PPPoE and the like. Each takes off its own header
//! and names the next by an EtherType, so a loop walks them all.

use crate::{Event, Layer4, Packet, arp, be16, be32};
use linsang_base::counters::{Counter, Counters};

pub const IPV4: u16 = 0x0800;
pub const IPV6: u16 = 0x86dd;
pub const ARP: u16 = 0x0806;
pub const VLAN: u16 = 0x8100;
pub const MPLS: u16 = 0x8847;
pub const ERSPAN_II: u16 = 0x88be;
pub const ERSPAN_III: u16 = 0x22eb;
/// A whole Ethernet frame (RFC 1701's "transparent bridging").
pub const ETHERNET: u16 = 0x6558;
pub const PPP: u16 = 0x880b;
const NSH: u16 = 0x894f;

const MOST_LAYERS: usize = 16;

pub enum Network<'a> {
    V4(&'a [u8]),
    V6(&'a [u8]),
    Other,
}

pub fn by_version(bytes: &[u8]) -> Option<Network<'_>> {
    match bytes.first()? >> 4 {
        4 => Some(Network::V4(bytes)),
        6 => Some(Network::V6(bytes)),
        _ => None,
    }
}

#[inline]
pub fn follow<'a>(
    packet: &mut Packet<'a>,
    kind: u16,
    rest: &'a [u8],
    counters: &mut Counters,
) -> Result<Network<'a>, Event> {
    match kind {
        IPV4 => Ok(Network::V4(rest)),
        IPV6 => Ok(Network::V6(rest)),
        _ => unwrap(packet, kind, rest, counters),
    }
}

fn unwrap<'a>(
    packet: &mut Packet<'a>,
    mut kind: u16,
    mut rest: &'a [u8],
    counters: &mut Counters,
) -> Result<Network<'a>, Event> {
    // What to say if the layer before names a type that is not known.
    let mut unknown = None;
    for _ in 0..MOST_LAYERS {
        let mut header = |length: usize, short: Event| rest.split_off(..length).ok_or(short);
        let blame = unknown.take();
        kind = match kind {
            IPV4 => return Ok(Network::V4(rest)),
            IPV6 => return Ok(Network::V6(rest)),
            VLAN | 0x88a8 | 0x9100 => {
                let tag = header(4, Event::VlanTooSmall)?;
                if !packet.vlans.push(be16(tag, 0) & 0x0fff) {
                    return Err(Event::VlanTooManyLayers);
                }
                counters.bump(
                    [Counter::Vlan, Counter::VlanQinq, Counter::VlanQinqinq][packet.vlans.ids().len() - 1],
                );
                unknown = Some(Event::VlanUnknownType);
                be16(tag, 2)
            }
            ETHERNET => {
                counters.bump(Counter::Ethernet);
                be16(header(14, Event::EthernetTooSmall)?, 12)
            }
            0x8926 => {
                counters.bump(Counter::Vntag);
                unknown = Some(Event::VntagUnknownType);
                be16(header(6, Event::VntagHeaderTooSmall)?, 4)
            }
            // Provider backbone bridging: a service tag, then the customer's frame.
            0x88e7 => {
                counters.bump(Counter::Ieee8021ah);
                be16(header(18, Event::Ieee8021ahHeaderTooSmall)?, 16)
            }
            // Cisco FabricPath: a tag, then the frame.
            0x8903 => be16(header(16, Event::DceTooSmall)?, 14),
            ERSPAN_II | ERSPAN_III => {
                counters.bump(Counter::Erspan);
                erspan(packet, kind, &mut rest)?
            }
            MPLS | 0x8848 => {
                counters.bump(Counter::Mpls);
                mpls(packet, &mut rest)?
            }
            NSH => {
                counters.bump(Counter::Nsh);
                let Some(kind) = nsh(packet, &mut rest)? else { return Ok(Network::Other) };
                kind
            }
            0x8864 => {
                counters.bump(Counter::Pppoe);
                header(6, Event::PppoeTooSmall)?;
                return ppp(packet, rest, counters);
            }
            0x8863 => {
                counters.bump(Counter::Pppoe);
                return discovery(header(6, Event::PppoeTooSmall)?, rest).map(|()| Network::Other);
            }
            ARP => {
                counters.bump(Counter::Arp);
                packet.layer4 = Layer4::Arp(arp::decode(rest)?);
                return Ok(Network::Other);
            }
            _ => {
                counters.bump(Counter::UnknownEthertype);
                packet.events.add(Event::UnknownEthertype);
                return blame.map_or(Ok(Network::Other), Err);
            }
        };
    }
    Err(Event::TooManyLayers)
}

/// Types II and III (draft-foschiano-erspan). The header has the VLAN that the mirrored frame was on.
fn erspan(packet: &mut Packet<'_>, kind: u16, rest: &mut &[u8]) -> Result<u16, Event> {
    let (version, length) = if kind == ERSPAN_II { (1, 8) } else { (2, 12) };
    let header = rest.split_off(..length).ok_or(Event::ErspanHeaderTooSmall)?;
    if header[0] >> 4 != version {
        return Err(Event::ErspanUnsupportedVersion);
    } else if kind == ERSPAN_III && header[11] & 1 == 1 {
        rest.split_off(..8).ok_or(Event::ErspanHeaderTooSmall)?;
    }
    match be16(header, 0) & 0x0fff {
        vlan @ 1.. if !packet.vlans.push(vlan) => Err(Event::ErspanTooManyVlanLayers),
        _ => Ok(ETHERNET),
    }
}

/// RFC 3032. Nothing names what follows the labels, so its first bits must tell (RFC 4928).
fn mpls(packet: &mut Packet<'_>, rest: &mut &[u8]) -> Result<u16, Event> {
    let label = loop {
        let entry = be32(rest.split_off(..4).ok_or(Event::MplsHeaderTooSmall)?, 0);
        if entry & 0x100 != 0 {
            break entry >> 12;
        }
    };
    match label {
        0 => return Ok(IPV4),
        1 => packet.events.add(Event::MplsBadLabelRouterAlert),
        2 => return Ok(IPV6),
        3 => packet.events.add(Event::MplsBadLabelImplicitNull),
        4..=15 => packet.events.add(Event::MplsBadLabelReserved),
        _ => {}
    }
    match rest.first_chunk::<4>().ok_or(Event::MplsTooSmall)?[0] >> 4 {
        4 => Ok(IPV4),
        6 => Ok(IPV6),
        // A pseudowire's control word (RFC 4448).
        0 => rest.split_off(..4).map(|_| ETHERNET).ok_or(Event::MplsTooSmall),
        _ => Err(Event::MplsUnknownPayloadType),
    }
}

/// RFC 8300.
fn nsh(packet: &mut Packet<'_>, rest: &mut &[u8]) -> Result<Option<u16>, Event> {
    let &[first, words, metadata, next, ..] = rest.first_chunk::<8>().ok_or(Event::NshHeaderTooSmall)?;
    let words = usize::from(words & 0x3f);
    let unread = match (first >> 6, metadata & 15) {
        (1.., _) => Event::NshUnsupportedVersion,
        (_, 0) => Event::NshReservedType,
        (_, 3..) => Event::NshUnsupportedType,
        (_, kind) if words < 2 || (kind == 1 && words != 6) => return Err(Event::NshBadHeaderLength),
        _ => {
            rest.split_off(..words * 4).ok_or(Event::NshBadHeaderLength)?;
            match [IPV4, IPV6, ETHERNET, NSH, MPLS].get(usize::from(next).wrapping_sub(1)) {
                Some(&kind) => return Ok(Some(kind)),
                None => Event::NshUnknownPayload,
            }
        }
    };
    packet.events.add(unread);
    Ok(None)
}

/// PPPoE's search for a peer (RFC 2516 section 5): a code, and a list of tags.
fn discovery(header: &[u8], rest: &[u8]) -> Result<(), Event> {
    if !matches!(header[1], 0x07 | 0x09 | 0x19 | 0x65 | 0xa7) {
        return Err(Event::PppoeWrongCode);
    }
    let mut tags = rest.get(..be16(header, 4).into()).ok_or(Event::PppoeMalformedTags)?;
    while tags.len() >= 4 {
        tags = tags.get(4 + usize::from(be16(tags, 2))..).ok_or(Event::PppoeMalformedTags)?;
    }
    Ok(())
}

/// RFC 1661 section 6.5 lets the protocol field shrink to its one odd byte.
pub fn ppp<'a>(
    packet: &mut Packet<'a>,
    bytes: &'a [u8],
    counters: &mut Counters,
) -> Result<Network<'a>, Event> {
    counters.bump(Counter::Ppp);
    let (protocol, rest) = match bytes {
        [only, rest @ ..] if only & 1 == 1 => (u16::from(*only), rest),
        [_, _, rest @ ..] => (be16(bytes, 0), rest),
        _ => return Err(Event::PppTooSmall),
    };
    match protocol {
        0x21 if rest.len() < 20 => Err(Event::PppIp4TooSmall),
        0x21 => Ok(Network::V4(rest)),
        0x57 if rest.len() < 40 => Err(Event::PppIp6TooSmall),
        0x57 => Ok(Network::V6(rest)),
        // Van Jacobson's uncompressed TCP, whose IP header names a slot and no protocol (RFC 1144).
        0x2f if rest.len() < 20 => Err(Event::PppVjuTooSmall),
        // Compressed data, and the protocols that set a link up.
        0x2d | 0x2f | 0xfd | 0x8021 | 0x8057 | 0x80fd | 0xc021 | 0xc023 | 0xc025 | 0xc029 | 0xc223
        | 0xc227 => Ok(Network::Other),
        // RFC 1661 section 2 makes every number odd, with an even high byte, and few ranges are assigned.
        _ if protocol & 0x0101 != 1 || !matches!(protocol >> 8, 0 | 2 | 0x80 | 0x82 | 0xc0 | 0xc2) => {
            Err(Event::PppWrongType)
        }
        _ => {
            packet.events.add(Event::PppUnsupportedProtocol);
            Ok(Network::Other)
        }
    }
}
