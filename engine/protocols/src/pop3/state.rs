//! A command and its reply.

use linsang_app::{Progress, Transaction};
use linsang_base::Direction;

pub struct Request {
    pub command: Box<[u8]>,
    pub arguments: Vec<Box<[u8]>>,
}

pub struct Response {
    pub succeeded: bool,
    /// The rest of the first line.
    pub header: Box<[u8]>,
    pub lines: Vec<Box<[u8]>>,
    pub is_whole: bool,
}

#[derive(Default)]
pub struct Exchange {
    /// None for the greeting.
    pub request: Option<Request>,
    pub response: Option<Response>,
    /// Of the command and the reply's lines.
    pub size: usize,
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        (direction == Direction::ToServer || self.response.as_ref().is_some_and(|response| response.is_whole))
            .into()
    }

    fn size(&self) -> usize {
        self.size
    }
}
