//! A file's hashes.

use crate::Needs;
use sha2::digest::DynDigest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha256,
}

impl Algorithm {
    pub const ALL: [Self; 3] = [Self::Md5, Self::Sha1, Self::Sha256];

    pub const fn name(self) -> &'static str {
        ["md5", "sha1", "sha256"][self as usize]
    }

    pub const fn needs(self) -> Needs {
        1 << (24 + self as u32)
    }

    fn start(self) -> Box<dyn DynDigest + Send> {
        match self {
            Self::Md5 => Box::new(md5::Md5::default()),
            Self::Sha1 => Box::new(sha1::Sha1::default()),
            Self::Sha256 => Box::new(sha2::Sha256::default()),
        }
    }
}

#[derive(Default)]
pub struct Hashes {
    running: Vec<(Algorithm, Box<dyn DynDigest + Send>)>,
    done: Vec<(Algorithm, Box<[u8]>)>,
}

impl Hashes {
    pub fn new(needs: Needs) -> Self {
        let wanted = Algorithm::ALL.into_iter().filter(|algorithm| needs & algorithm.needs() != 0);
        Self { running: wanted.map(|algorithm| (algorithm, algorithm.start())).collect(), done: Vec::new() }
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.running.iter_mut().for_each(|(_, state)| state.update(bytes));
    }

    pub fn finish(&mut self) {
        self.done.extend(self.running.drain(..).map(|(algorithm, state)| (algorithm, state.finalize())));
    }

    pub fn get(&self, algorithm: Algorithm) -> Option<&[u8]> {
        self.done.iter().find(|done| done.0 == algorithm).map(|done| &*done.1)
    }
}
