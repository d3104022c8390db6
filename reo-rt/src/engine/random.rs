//! A small generator for breaking ties. It always starts alike, so runs can be repeated.

pub(crate) struct Random(u64);

/// Scatters the bits of a word (the finaliser of SplitMix64).
#[inline]
pub(crate) fn scatter(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

impl Random {
    pub(crate) fn new() -> Self {
        Self(0)
    }

    /// A number below `bound`.
    #[inline]
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (((scatter(self.0) >> 32) * u64::from(bound)) >> 32) as u32
    }
}
