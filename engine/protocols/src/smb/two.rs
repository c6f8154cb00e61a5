//! The commands of versions 2 and 3 (MS-SMB2 section 2.2). Places count from the start of the header.

use super::exchange::{
    Command, Connection, Creation, Detail, Dialect, Exchange, Handle, Header, Negotiation, Status, text,
};
use super::files::Data;
use super::framing::{Rest, Unit};
use super::{Cx, Event, Smb, names};
use crate::cursor::{array_at, le16, le32, le64, part};
use crate::dcerpc::pdu::Pdu;
use linsang_base::Direction::{self, ToClient, ToServer};
use linsang_base::PerDirection;

pub const HEADER: usize = 64;
pub const NEGOTIATE: u16 = 0;
const SESSION_SETUP: u16 = 1;
const TREE_CONNECT: u16 = 3;
const TREE_DISCONNECT: u16 = 4;
const CREATE: u16 = 5;
const CLOSE: u16 = 6;
const READ: u16 = 8;
const WRITE: u16 = 9;
const IOCTL: u16 = 11;
const GET_INFO: u16 = 16;
const SET_INFO: u16 = 17;

const PIPE_TRANSCEIVE: u32 = 0x11_c017;
/// In a message of several commands: the file that an earlier one opens.
const RELATED: Handle = Handle::Two([0xff; 16]);

/// Where the data of a write, or of a read's response, starts.
pub fn data_start(head: &[u8], direction: Direction) -> Option<usize> {
    match (le16(head, 12)?, direction) {
        (WRITE, ToServer) => le16(head, 66).map(usize::from),
        (READ, ToClient) => head.get(66).map(|&start| start.into()),
        _ => None,
    }
}

fn data(unit: Unit<'_>, direction: Direction) -> Option<Data<'_>> {
    Some(Data { unit, start: data_start(unit.bytes, direction)?, length: le32(unit.bytes, 68)? as usize })
}

/// The field whose offset and length, of 16 bits each, are at `at`.
fn short_field(bytes: &[u8], at: usize) -> Option<&[u8]> {
    field(bytes, le16(bytes, at)?.into(), le16(bytes, at + 2)?.into())
}

fn field(bytes: &[u8], offset: u32, length: u32) -> Option<&[u8]> {
    if length == 0 { Some(&[]) } else { part(bytes, offset as usize, length as usize) }
}

fn handle(bytes: &[u8], at: usize) -> Option<Handle> {
    array_at(bytes, at).map(Handle::Two)
}

fn header(bytes: &[u8]) -> Option<Header> {
    const ASYNCHRONOUS: u8 = 2;
    let bytes = bytes.get(..HEADER)?;
    Some(Header {
        command: Command::Two(le16(bytes, 12)?),
        status: Status::Nt(le32(bytes, 8)?),
        id: le64(bytes, 24)?,
        tree: if bytes[16] & ASYNCHRONOUS == 0 { le32(bytes, 36)? } else { 0 },
        session: le64(bytes, 40)?,
    })
}

impl Smb {
    pub(super) fn second_version(&mut self, cx: Cx<'_, '_>, direction: Direction, unit: Unit<'_>) -> Rest {
        let Some(header @ Header { command: Command::Two(command), .. }) = header(unit.bytes) else {
            self.note(cx, Event::MalformedData);
            return Rest::Nothing;
        };
        let rest = match direction {
            _ if !self.check_direction(cx, direction, unit.bytes[16] & 1 == 1) => Some(Rest::Nothing),
            ToServer => self.second_request(cx, &header, command, unit),
            // The real response will follow.
            ToClient if header.status == Status::PENDING => Some(Rest::Nothing),
            ToClient => self.second_response(cx, &header, command, unit),
        };
        rest.unwrap_or_else(|| self.malformed(cx, &header, direction))
    }

    fn second_request(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        command: u16,
        unit: Unit<'_>,
    ) -> Option<Rest> {
        let bytes = unit.bytes;
        let detail = match command {
            NEGOTIATE => {
                let codes = part(bytes, 100, 2 * usize::from(le16(bytes, 66)?))?.as_chunks().0.iter();
                let offered = codes.map(|&code| names::dialect(u16::from_le_bytes(code)).as_bytes().into());
                let (offered, client) = (offered.collect(), array_at(bytes, 76));
                self.negotiate(cx, header, Negotiation { offered, client, ..Negotiation::default() });
                None
            }
            SESSION_SETUP => {
                self.set_up(cx, header, short_field(bytes, 76)?, None);
                None
            }
            TREE_CONNECT => {
                let tree = Connection { path: text(short_field(bytes, 68)?, true), ..Connection::default() };
                self.request(cx, &Header { tree: 0, ..*header }, Detail::Connection(tree));
                None
            }
            CREATE => {
                let (disposition, options) = (le32(bytes, 100)?, le32(bytes, 104)?);
                let name = text(short_field(bytes, 108)?, true);
                self.names.remember(RELATED, name.clone(), cx.settings.most_names, "open SMB files");
                Some(Detail::Creation(Creation { name, disposition, options, ..Creation::default() }))
            }
            CLOSE => {
                self.close(cx, handle(bytes, 72)?);
                Some(Detail::None)
            }
            READ => {
                self.expect_data(cx, header, handle(bytes, 80)?, le64(bytes, 72)?, le32(bytes, 68)? as usize);
                None
            }
            WRITE => {
                let place = (handle(bytes, 80)?, le64(bytes, 72)?);
                return Some(self.carry(cx, header, ToServer, place, data(unit, ToServer)?));
            }
            IOCTL => {
                let (control, handle) = (le32(bytes, 68)?, handle(bytes, 72)?);
                let input = field(bytes, le32(bytes, 88)?, le32(bytes, 92)?)?;
                if control != PIPE_TRANSCEIVE || !(Pdu::is_plausible(input) || self.awaits_more(handle)) {
                    Some(Detail::Control(control))
                } else {
                    self.pipe(cx, header, ToServer, handle, input);
                    None
                }
            }
            GET_INFO => None,
            SET_INFO => self.new_facts(bytes)?,
            _ => Some(Detail::None),
        };
        detail.map(|detail| self.request(cx, header, detail));
        Some(Rest::Nothing)
    }

    /// A change to a file is a transaction if it renames or deletes (MS-FSCC section 2.4).
    fn new_facts(&mut self, bytes: &[u8]) -> Option<Option<Detail>> {
        let (facts, handle) = (field(bytes, le16(bytes, 72)?.into(), le32(bytes, 68)?)?, handle(bytes, 80)?);
        Some(match array_at(bytes, 66)? {
            [1, 10] => {
                let to = text(part(facts, 20, le32(facts, 16)? as usize)?, true);
                Some(Detail::Rename { from: self.target(handle), to })
            }
            [1, 13 | 64] => {
                Some(Detail::Disposition { target: self.target(handle), delete: facts.first()? & 1 == 1 })
            }
            _ => None,
        })
    }

    fn second_response(
        &mut self,
        cx: Cx<'_, '_>,
        header: &Header,
        command: u16,
        unit: Unit<'_>,
    ) -> Option<Rest> {
        let (bytes, success) = (unit.bytes, header.status.is_success());
        match command {
            NEGOTIATE if success => self.negotiated(cx, header, bytes)?,
            SESSION_SETUP => self.answer(cx, header).into_iter().for_each(|it| it.session = header.session),
            TREE_CONNECT => self.connected(cx, header, (None, *bytes.get(66)?)),
            TREE_DISCONNECT => {
                self.trees.remove(&(header.session, header.tree));
                self.answer(cx, header);
            }
            CREATE if success => self.created(cx, header, Some((handle(bytes, 128)?, &bytes[72..])), 40),
            READ if header.status.brings_data() => {
                return Some(self.read_data(cx, header, Some(data(unit, ToClient)?)));
            }
            READ => return Some(self.read_data(cx, header, None)),
            IOCTL if header.status.brings_data() && le32(bytes, 68) == Some(PIPE_TRANSCEIVE) => {
                let output = field(bytes, le32(bytes, 96)?, le32(bytes, 100)?)?;
                if self.answer(cx, header).is_none() {
                    self.pipe(cx, header, ToClient, handle(bytes, 72)?, output);
                }
            }
            _ => _ = self.answer(cx, header),
        }
        Some(Rest::Nothing)
    }

    fn negotiated(&mut self, cx: Cx<'_, '_>, header: &Header, bytes: &[u8]) -> Option<()> {
        let [read, write] = [le32(bytes, 96)?, le32(bytes, 100)?];
        self.dialect = Dialect::Two(le16(bytes, 68)?);
        self.agreed = PerDirection([write, read].map(|size| (size > 0).then_some(size as usize)));
        let id = self.pending.under(header.key()).next();
        if let Some(Exchange { detail: Detail::Negotiation(negotiation), .. }) = self.answer(cx, header) {
            (negotiation.server, negotiation.sizes) = (array_at(bytes, 72), Some([read, write]));
        }
        let events = [
            (ToClient, Event::NegotiateMaxReadSizeTooLarge),
            (ToServer, Event::NegotiateMaxWriteSizeTooLarge),
        ];
        for (direction, event) in events {
            if let Some(id) =
                id.filter(|_| self.agreed[direction] > Some(cx.settings.largest_piece[direction]))
            {
                cx.event(id, event);
            }
        }
        Some(())
    }
}
