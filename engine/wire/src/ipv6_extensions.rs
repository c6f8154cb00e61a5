//! What can be wrong with IPv6 extension headers (RFC 8200 section 4).

use crate::{Event, Events, be16};

/// How often each kind has come in one packet.
#[derive(Default)]
pub struct Seen([u8; 5]);

impl Seen {
    /// `header` is whole, and so has eight bytes at least.
    pub fn check(&mut self, kind: u8, header: &[u8], events: &mut Events) {
        let (slot, allowed, duplicate) = match kind {
            0 => {
                options(
                    header,
                    [Event::Ipv6HopOptionsUnknownOption, Event::Ipv6HopOptionsOnlyPadding],
                    events,
                );
                (0, 1, Event::Ipv6ExtensionDuplicateHh)
            }
            60 => {
                let own =
                    [Event::Ipv6DestinationOptionsUnknownOption, Event::Ipv6DestinationOptionsOnlyPadding];
                options(header, own, events);
                (1, 2, Event::Ipv6ExtensionDuplicateDh)
            }
            43 => {
                events.add_if(header[2] == 0, Event::Ipv6RhType0);
                (2, 1, Event::Ipv6ExtensionDuplicateRh)
            }
            44 => {
                events.add_if(header[1] != 0, Event::Ipv6FhNonZeroReservedField);
                (3, 1, Event::Ipv6ExtensionDuplicateFh)
            }
            51 => {
                events.add_if(be16(header, 2) != 0, Event::Ipv6ExtensionAhReservedNotNull);
                (4, 1, Event::Ipv6ExtensionDuplicateAh)
            }
            _ => return,
        };
        self.0[slot] = self.0[slot].saturating_add(1);
        events.add_if(self.0[slot] > allowed, duplicate);
    }
}

fn options(header: &[u8], [unknown, only_padding]: [Event; 2], events: &mut Events) {
    let (mut rest, mut padding, mut others) = (&header[2..], false, false);
    while let Some(&kind) = rest.first() {
        let length = if kind == 0 { Some(1) } else { rest.get(1).map(|&length| 2 + usize::from(length)) };
        let Some(after) = length.and_then(|length| rest.get(length..)) else {
            events.add(Event::Ipv6ExtensionInvalidOptionLength);
            break;
        };
        match kind {
            0 | 1 => {
                events.add_if(kind == 1 && length == Some(2), Event::Ipv6ZeroLengthPadn);
                padding = true;
            }
            // Router alert, and jumbo payload.
            5 | 0xc2 => {
                events.add_if(
                    length < Some(if kind == 5 { 4 } else { 6 }),
                    Event::Ipv6ExtensionInvalidOptionLength,
                );
                others = true;
            }
            _ => {
                events.add(unknown);
                others = true;
            }
        }
        rest = after;
    }
    events.add_if(padding && !others, only_padding);
}
