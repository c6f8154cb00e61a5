//! Which bytes a host keeps when two segments or fragments disagree.
//!
//! After Novak, "Target-Based Fragmentation Reassembly", and Novak and Sturges, "Target-Based TCP Stream
//! Reassembly".

/// The first offset of a segment or fragment, and the one after its last.
pub type Extent = (u64, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    First,
    Last,
    Bsd,
    Windows,
    Linux,
    OldLinux,
    Solaris,
}

impl Policy {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.replace('_', "-").as_str() {
            "first" | "vista" => Self::First,
            "last" | "bsd-right" => Self::Last,
            "bsd" | "macos" | "irix" | "hpux10" => Self::Bsd,
            "windows" | "windows2k3" => Self::Windows,
            "linux" => Self::Linux,
            "old-linux" => Self::OldLinux,
            "solaris" | "old-solaris" | "hpux11" => Self::Solaris,
            _ => return None,
        })
    }

    pub fn new_segment_wins(self, new: Extent, old: Extent) -> bool {
        match self {
            Self::First => false,
            Self::Last => true,
            Self::Bsd | Self::Windows => new.0 < old.0,
            Self::Linux => new.0 < old.0 || (new.0 == old.0 && new.1 > old.1),
            Self::OldLinux => new.0 < old.0 || (new.0 == old.0 && new.1 >= old.1),
            Self::Solaris => new.1 >= old.1,
        }
    }

    pub fn new_fragment_wins(self, new: Extent, old: Extent) -> bool {
        match self {
            Self::First => false,
            Self::Last => true,
            Self::Bsd => new.0 < old.0,
            Self::Windows => new.0 < old.0 && new.1 > old.1,
            Self::Linux | Self::OldLinux => new.0 <= old.0,
            Self::Solaris => new.0 < old.0 && new.1 >= old.1,
        }
    }
}
