//! The keywords of every protocol that carries files. All of a rule's must hold for one file.

use super::{Algorithm, File, NEEDS_DATA, NEEDS_FACTS, NEEDS_MAGIC};
use crate::Keyword;

pub const DATA: &str = "file.data";
pub const NAME: &str = "file.name";
pub const MAGIC: &str = "file.magic";
pub const SIZE: &str = "filesize";

type K = Keyword<File>;

pub const KEYWORDS: &[K] = &[
    K::body(DATA, "A file's content, without chunking or compression.", |file, _, _| Some(&file.body))
        .aliases(&["file_data"])
        .needs(NEEDS_DATA),
    K::buffer(NAME, "A file's name. Over HTTP, one that is given none has its request's path.", |file, _| {
        file.name()
    })
    .needs(NEEDS_FACTS),
    K::buffer(MAGIC, "A file's type, as libmagic describes its first 1,024 bytes.", |file, _| file.magic())
        .unselective()
        .needs(NEEDS_MAGIC),
    K::integer(SIZE, "A file's size in bytes.", u64::MAX, &[], |file, _, _| Some(file.size()))
        .needs(NEEDS_FACTS),
    K::buffer("file.md5", "A whole file's MD5, as bytes.", |file, _| file.hash(Algorithm::Md5))
        .needs(Algorithm::Md5.needs()),
    K::buffer("file.sha1", "A whole file's SHA-1, as bytes.", |file, _| file.hash(Algorithm::Sha1))
        .needs(Algorithm::Sha1.needs()),
    K::buffer("file.sha256", "A whole file's SHA-256, as bytes.", |file, _| file.hash(Algorithm::Sha256))
        .needs(Algorithm::Sha256.needs()),
];
