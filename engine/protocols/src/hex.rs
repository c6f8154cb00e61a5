//! The spelling of fingerprints and serial numbers.

use linsang_base::json::hex_digits;

/// Bytes as `0a:1b:2c`.
pub fn with_colons(bytes: &[u8]) -> Vec<u8> {
    let mut text = vec![b':'; (bytes.len() * 3).saturating_sub(1)];
    for (pair, byte) in text.chunks_mut(3).zip(bytes.chunks(1)) {
        pair.iter_mut().zip(hex_digits(byte)).for_each(|(place, digit)| *place = digit);
    }
    text
}
