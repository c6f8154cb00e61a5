//! Many literals at once.

#[cfg(hyperscan)]
use crate::{cache::Cache, hyperscan};
use aho_corasick::AhoCorasick;
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub bytes: Box<[u8]>,
    pub caseless: bool,
    /// Only its first occurrence in a haystack need be reported.
    pub once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    #[cfg(hyperscan)]
    Hyperscan,
    AhoCorasick,
}

impl Algorithm {
    /// Hyperscan, if it was linked and this processor can run it.
    pub fn fastest() -> Self {
        #[cfg(hyperscan)]
        if hyperscan::is_usable() {
            return Self::Hyperscan;
        }
        Self::AhoCorasick
    }
}

pub struct Compiler {
    algorithm: Algorithm,
    #[cfg(hyperscan)]
    cache: Option<Cache>,
}

impl Compiler {
    /// Compiled sets are kept in `cache` and found there again by their contents.
    #[cfg_attr(not(hyperscan), allow(unused_variables))]
    pub fn new(algorithm: Algorithm, cache: Option<&Path>) -> Self {
        Self {
            algorithm,
            #[cfg(hyperscan)]
            cache: cache.map(Cache::new),
        }
    }

    /// `literals` must not be empty, and nor must any of them.
    pub fn compile(&self, literals: &[Literal]) -> Result<LiteralSet, String> {
        Ok(LiteralSet(match self.algorithm {
            #[cfg(hyperscan)]
            Algorithm::Hyperscan => Inner::Hyperscan(match &self.cache {
                Some(cache) => cache.load_or_compile(literals)?,
                None => hyperscan::Database::compile(literals)?,
            }),
            Algorithm::AhoCorasick => {
                let patterns = literals.iter().map(|literal| &literal.bytes);
                let automaton = AhoCorasick::builder().ascii_case_insensitive(true).build(patterns);
                Inner::AhoCorasick(automaton.map_err(|error| error.to_string())?, literals.into())
            }
        }))
    }

    /// Drops what has long gone unused from the cache, and says why the cache could not be written, if so.
    pub fn finish(self) -> Option<String> {
        #[cfg(hyperscan)]
        return self.cache.and_then(Cache::finish);
        #[cfg(not(hyperscan))]
        None
    }
}

enum Inner {
    #[cfg(hyperscan)]
    Hyperscan(hyperscan::Database),
    AhoCorasick(AhoCorasick, Box<[Literal]>),
}

pub struct LiteralSet(Inner);

/// One thread's working memory, which grows to fit the sets that it meets.
#[derive(Default)]
pub struct LiteralScratch {
    #[cfg(hyperscan)]
    hyperscan: hyperscan::Scratch,
}

impl LiteralSet {
    /// Calls `found` with a literal's index and the offset of its end, for each occurrence.
    #[inline]
    #[cfg_attr(not(hyperscan), allow(unused_variables))]
    pub fn scan(&self, haystack: &[u8], scratch: &mut LiteralScratch, mut found: impl FnMut(usize, usize)) {
        match &self.0 {
            #[cfg(hyperscan)]
            Inner::Hyperscan(database) => database.scan(haystack, &mut scratch.hyperscan, found),
            Inner::AhoCorasick(automaton, literals) => {
                for hit in automaton.find_overlapping_iter(haystack) {
                    let literal = &literals[hit.pattern().as_usize()];
                    if literal.caseless || *literal.bytes == haystack[hit.range()] {
                        found(hit.pattern().as_usize(), hit.end());
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literals() -> Vec<Literal> {
        let literal = |bytes: &[u8], caseless| Literal { bytes: bytes.into(), caseless, once: false };
        vec![literal(b"\0a.", false), literal(b"Get", true), literal(b"Get", false)]
    }

    fn scan(set: &LiteralSet) -> Vec<(usize, usize)> {
        let mut hits = Vec::new();
        set.scan(b"GET \0ab \0a. Get", &mut LiteralScratch::default(), |index, end| hits.push((index, end)));
        hits.sort_unstable();
        hits
    }

    const HITS: [(usize, usize); 4] = [(0, 11), (1, 3), (1, 15), (2, 15)];

    #[test]
    fn every_algorithm_finds_the_same() {
        for algorithm in [Algorithm::fastest(), Algorithm::AhoCorasick] {
            assert_eq!(scan(&Compiler::new(algorithm, None).compile(&literals()).unwrap()), HITS);
        }
    }

    #[test]
    #[cfg(hyperscan)]
    fn the_cache_is_read_again_and_mended_when_damaged() {
        use std::os::unix::fs::MetadataExt;
        let folder = tempfile::tempdir().unwrap();
        let compile = || {
            let set = Compiler::new(Algorithm::Hyperscan, Some(folder.path())).compile(&literals()).unwrap();
            assert_eq!(scan(&set), HITS);
            let file = folder.path().read_dir().unwrap().next().unwrap().unwrap();
            (file.path(), file.metadata().unwrap().ino(), file.metadata().unwrap().len())
        };
        let first = compile();
        assert_eq!(compile(), first, "a second compile must not write the file again");
        std::fs::write(&first.0, b"damaged").unwrap();
        assert_eq!(compile().2, first.2);
    }
}
