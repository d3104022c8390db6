//! A set of the steps that the macro lists.

use std::array::from_fn;
use std::ops::{BitOr, BitOrAssign, Sub};

/// A set of composed steps, one bit each. Most connectors need one word, which stays in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepSet<const WORDS: usize = 4>(pub [u64; WORDS]);

impl StepSet {
    /// How many steps the macro generates at most.
    pub const CAPACITY: usize = 8 * size_of::<Self>();

    /// Its first words alone.
    #[inline]
    pub fn narrow<const WORDS: usize>(&self) -> StepSet<WORDS> {
        StepSet(from_fn(|word| self.0[word]))
    }
}

impl<const WORDS: usize> StepSet<WORDS> {
    /// Adds a step.
    #[inline]
    pub fn insert(&mut self, step: usize) {
        self.0[step / 64] |= 1 << (step % 64);
    }

    /// Its steps, in order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.0.get(word)?;
            }
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(word * 64 + bit)
        })
    }
}

impl<const WORDS: usize> Default for StepSet<WORDS> {
    #[inline]
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> BitOr for StepSet<WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl<const WORDS: usize> BitOrAssign for StepSet<WORDS> {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl<const WORDS: usize> Sub for StepSet<WORDS> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }
}
