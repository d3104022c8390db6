//! The one hash on which the macro, the run time and other sites agree.

use std::hash::Hasher;

/// Takes integers by their value. The standard hashers take their bytes, which differ between kinds
/// of machine, and may change with the toolchain.
#[derive(Default)]
pub struct Digest(u64);

impl Hasher for Digest {
    /// One round of SplitMix64.
    fn write_u64(&mut self, word: u64) {
        let word = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ word;
        let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = word ^ (word >> 31);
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
