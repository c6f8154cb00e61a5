//! A transaction: a request and its response, a remote call, or all the reads or writes of one open file.

use super::security::Identity;
use crate::assembly::Assembly;
use crate::dcerpc::call::Call;
use crate::dcerpc::keywords::Carrier;
use linsang_app::file::File;
use linsang_app::{Progress, Transaction, omissions};
use linsang_base::{Direction, PerDirection};
use std::sync::Arc;

/// In UTF-8 if it came in UTF-16, and else as it came.
pub type Text = Box<[u8]>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Command {
    One(u8),
    /// Version 3 has the messages of version 2.
    Two(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Nt(u32),
    Dos { class: u8, code: u16 },
}

impl Status {
    pub const SUCCESS: Self = Self::Nt(0);
    pub const PENDING: Self = Self::Nt(0x103);
    pub const END_OF_FILE: Self = Self::Nt(0xc000_0011);
    const BUFFER_OVERFLOW: Self = Self::Nt(0x8000_0005);

    pub const fn is_success(self) -> bool {
        matches!(self, Self::SUCCESS | Self::Dos { class: 0, code: 0 })
    }

    /// A pipe that has more than was asked for gives its data with a warning.
    pub const fn brings_data(self) -> bool {
        self.is_success() || matches!(self, Self::BUFFER_OVERFLOW | Self::Dos { class: 1, code: 234 })
    }
}

/// An open file or pipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Handle {
    One(u16),
    Two([u8; 16]),
}

#[derive(Clone, Default)]
pub enum Dialect {
    #[default]
    Unknown,
    One(Arc<[u8]>),
    Two(u16),
}

#[derive(Clone, Copy)]
pub struct Header {
    pub command: Command,
    /// What a response has in common with its request.
    pub id: u64,
    pub session: u64,
    pub tree: u32,
    pub status: Status,
}

#[derive(Default)]
pub struct Negotiation {
    pub offered: Vec<Text>,
    pub client: Option<[u8; 16]>,
    pub server: Option<[u8; 16]>,
    /// The largest read and write that the server allows.
    pub sizes: Option<[u32; 2]>,
}

#[derive(Default)]
pub struct Setup {
    pub identity: Option<Identity>,
    /// In version 1 each side names its operating system and its software.
    pub software: PerDirection<Option<[Text; 2]>>,
}

#[derive(Default)]
pub struct Connection {
    pub path: Text,
    pub is_pipe: bool,
    /// In version 1, the service that was asked for and the one that was given.
    pub services: PerDirection<Option<Text>>,
    /// In version 2.
    pub share_type: u8,
}

#[derive(Default)]
pub struct Creation {
    pub name: Text,
    pub disposition: u32,
    pub options: u32,
    /// When it was created, accessed, modified and changed, in seconds from 1970.
    pub times: [u64; 4],
    pub size: u64,
    pub handle: Option<Handle>,
}

/// A file that a request names, by its handle or else by its path.
pub struct Target {
    pub name: Text,
    pub handle: Option<Handle>,
}

pub struct Transfer {
    pub direction: Direction,
    pub target: Target,
    pub share: Text,
    pub assembly: Assembly,
}

pub enum Detail {
    None,
    Negotiation(Box<Negotiation>),
    Setup(Box<Setup>),
    Connection(Connection),
    Creation(Creation),
    Transfer(Box<Transfer>),
    Call(Box<Call>),
    Control(u32),
    Rename { from: Target, to: Text },
    Disposition { target: Target, delete: bool },
}

pub struct Exchange {
    pub command: Command,
    pub session: u64,
    pub tree: u32,
    pub dialect: Dialect,
    pub status: Option<Status>,
    pub done: PerDirection<bool>,
    pub detail: Detail,
}

impl Exchange {
    pub fn transfer(&mut self) -> Option<&mut Transfer> {
        if let Detail::Transfer(transfer) = &mut self.detail { Some(transfer) } else { None }
    }
}

impl Carrier for Exchange {
    fn call(&self) -> Option<&Call> {
        if let Detail::Call(call) = &self.detail { Some(call) } else { None }
    }
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        self.done[direction].into()
    }

    fn size(&self) -> usize {
        match &self.detail {
            Detail::Call(call) => call.size(),
            Detail::Creation(Creation { name, .. })
            | Detail::Connection(Connection { path: name, .. })
            | Detail::Disposition { target: Target { name, .. }, .. } => name.len(),
            Detail::Rename { from, to } => from.name.len() + to.len(),
            Detail::Transfer(transfer) => transfer.target.name.len() + transfer.share.len(),
            Detail::Setup(setup) => {
                let software = setup.software.0.iter().flatten().flatten().map(|text| text.len());
                setup.identity.as_ref().map_or(0, Identity::size) + software.sum::<usize>()
            }
            // Only one negotiation waits at a time.
            Detail::None | Detail::Negotiation(_) | Detail::Control(_) => 0,
        }
    }

    fn files(&self, direction: Direction) -> &[File] {
        match &self.detail {
            Detail::Transfer(transfer) if transfer.direction == direction => &transfer.assembly.file,
            _ => &[],
        }
    }

    fn files_mut(&mut self, direction: Direction) -> &mut [File] {
        self.transfer().filter(|it| it.direction == direction).map_or(&mut [], |it| &mut it.assembly.file)
    }

    fn inspected(&mut self, direction: Direction) {
        if let Detail::Call(call) = &mut self.detail {
            call.halves[direction].inspected();
        }
    }
}

/// Windows's longest path has 32,767 characters, but no table here keeps more than this of one.
const LONGEST_TEXT: usize = 4096;

/// A string up to its end or its first NUL.
pub fn text(bytes: &[u8], wide: bool) -> Text {
    fn kept<T: Default + PartialEq>(units: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        units.take_while(|unit| *unit != T::default()).enumerate().map_while(|(at, unit)| {
            omissions::note_if(at == LONGEST_TEXT, "the length of an SMB name");
            (at < LONGEST_TEXT).then_some(unit)
        })
    }
    if !wide {
        return kept(bytes.iter().copied()).collect();
    }
    let characters =
        char::decode_utf16(kept(bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit))));
    characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes().into()
}
