//! A small generator for breaking ties. It always starts alike, so runs can be repeated.

use reo_automata::scatter;

pub(crate) struct Random(u64);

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
