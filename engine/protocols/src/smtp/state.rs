//! What is known of one mail.

use crate::mime::Message;
use linsang_app::file::File;
use linsang_app::{Progress, Transaction};
use linsang_base::Direction;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Begun,
    Greeted,
    FromSender,
    /// All recipients are known, as the message begins.
    Addressed,
    /// The message's own fields are whole.
    Headed,
    Complete,
}

impl Stage {
    pub const COUNT: usize = Self::Complete as usize + 1;
}

#[derive(Default)]
pub enum Content {
    #[default]
    None,
    Decoded(Box<Message>),
    Raw(File),
}

#[derive(Default)]
pub struct Mail {
    pub stage: Stage,
    pub helo: Option<Arc<[u8]>>,
    pub sender: Option<Box<[u8]>>,
    pub recipients: Vec<Box<[u8]>>,
    pub content: Content,
}

impl Mail {
    pub fn reach(&mut self, stage: Stage) {
        self.stage = self.stage.max(stage);
    }

    pub fn message(&self) -> Option<&Message> {
        if let Content::Decoded(message) = &self.content { Some(message) } else { None }
    }
}

impl Transaction for Mail {
    fn progress(&self, _: Direction) -> Progress {
        self.stage as Progress
    }

    fn files(&self, direction: Direction) -> &[File] {
        match (direction, &self.content) {
            (Direction::ToServer, Content::Decoded(message)) => &message.files,
            (Direction::ToServer, Content::Raw(file)) => std::slice::from_ref(file),
            _ => &[],
        }
    }

    fn files_mut(&mut self, direction: Direction) -> &mut [File] {
        match (direction, &mut self.content) {
            (Direction::ToServer, Content::Decoded(message)) => &mut message.files,
            (Direction::ToServer, Content::Raw(file)) => std::slice::from_mut(file),
            _ => &mut [],
        }
    }
}
