//! What can be wrong with IPv4 options (RFC 791 section 3.1).

use crate::{Event, Events};

/// Fails only if the list can't be walked.
#[cold]
pub fn check(mut rest: &[u8], events: &mut Events) -> Result<(), Event> {
    // Padding to four bytes is all that a header's length can express. Suricata asks for eight.
    events.add_if(!rest.len().is_multiple_of(8), Event::Ipv4OptionPadRequired);
    let mut seen = Vec::new();
    loop {
        let option = match *rest {
            [] | [0, ..] => return Ok(()),
            [1, ..] => &rest[..1],
            [_] => {
                events.add(Event::Ipv4OptionEolRequired);
                return Ok(());
            }
            [_, length, ..] => {
                rest.get(..length.into()).filter(|_| length >= 2).ok_or(Event::Ipv4OptionInvalidLength)?
            }
        };
        rest = &rest[option.len()..];
        let (length, pointer) = (option.len(), option.get(2).map_or(0, |&pointer| usize::from(pointer)));
        let (long_enough, well_formed) = match option[0] {
            1 => continue,
            // The routes, whose pointer is at an address or just past the last.
            7 | 131 | 137 => (length >= 3, pointer >= 4 && pointer % 4 == 0 && pointer <= length + 1),
            68 => {
                let entry = if matches!(option.get(3).map(|flags| flags & 15), Some(1 | 3)) { 8 } else { 4 };
                (length >= 5, pointer >= 5 && (pointer - 5) % entry == 0 && pointer <= length + 1)
            }
            25 => (length >= 8, true),
            130 | 133 => (length >= 3, true),
            134 => (length >= 10, true),
            136 | 148 => (length == 4, true),
            _ => {
                events.add(Event::Ipv4OptionInvalid);
                continue;
            }
        };
        events.add_if(seen.contains(&option[0]), Event::Ipv4OptionDuplicate);
        events.add_if(!long_enough, Event::Ipv4OptionInvalidLength);
        events.add_if(long_enough && !well_formed, Event::Ipv4OptionMalformed);
        seen.push(option[0]);
    }
}
