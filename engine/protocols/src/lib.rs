//! The application protocols. A new one is a folder here and a line in [`ALL`].

use linsang_app::Installer;

/// In the order in which they are asked to recognise a flow.
pub const ALL: &[Installer] = &[];
