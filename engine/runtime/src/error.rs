//! Why a run ended before its time.

use linsang_capture::CaptureError;
use std::io;
use std::path::Path;

#[derive(Debug)]
pub enum RunError {
    Capture(CaptureError),
    Output(io::Error),
    /// With what could not be done.
    System(&'static str, io::Error),
}

impl RunError {
    /// A stable name, and a message that leaves out the capture's path.
    pub fn code_and_message(&self) -> (&'static str, String) {
        match self {
            Self::Capture(error) => (error.problem.code(), error.problem.to_string()),
            Self::System(what, error) => ("system", format!("{what}: {error}")),
            Self::Output(error) => ("output_failed", error.to_string()),
        }
    }

    /// The capture that it is about.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Capture(error) => Some(&error.path),
            _ => None,
        }
    }
}
