//! Hashes that the macro and the run time agree on.

use std::hash::Hasher;

/// Scatters the bits of a word (the finaliser of SplitMix64).
#[inline]
pub fn scatter(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Takes integers by their value. The standard hashers take their bytes, which differ when the macro
/// runs on another kind of machine than the program.
#[derive(Default)]
pub(crate) struct Digest(u64);

impl Hasher for Digest {
    fn write_u64(&mut self, word: u64) {
        self.0 = scatter(self.0.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word);
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
