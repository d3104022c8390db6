//! Picks among the steps that the macro generated.

use std::cmp::Ordering;

use super::state::State;

/// A set of generated steps, one bit each. The macro generates no more than fit.
pub type StepSet = [u64; 4];

/// The steps that the macro generated for one connector.
pub struct Program {
    /// The fingerprint of the net that they were generated for.
    pub fingerprint: u64,
    /// How many words of a set its steps take up.
    pub words: usize,
    /// For each part, the steps that its change may enable.
    pub triggers: &'static [StepSet],
    /// For each step, its parts that have a preference, in order, each with the alternative that it
    /// takes. Empty if no part has one.
    pub ranks: &'static [&'static [(u32, u32)]],
    /// Whether a step is enabled.
    pub is_enabled: fn(&mut State, usize) -> bool,
    /// Fires a step.
    pub fire: fn(&mut State, usize),
}

pub(crate) struct Composed {
    program: &'static Program,
    /// While steps fire, holds every one that is enabled.
    candidates: StepSet,
    /// For each step, when it last won against another. The one that has waited longest is next.
    wins: Vec<u64>,
    clock: u64,
}

fn members(set: StepSet) -> impl Iterator<Item = usize> + Clone {
    set.into_iter().enumerate().flat_map(|(word, bits)| {
        let rests = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        rests
            .take_while(|&bits| bits != 0)
            .map(move |bits| word * 64 + bits.trailing_zeros() as usize)
    })
}

impl Composed {
    pub(crate) fn new(program: &'static Program) -> Self {
        Self { program, candidates: StepSet::default(), wins: Vec::new(), clock: 0 }
    }

    /// Fires one step, and tells whether there was one.
    #[inline]
    pub(crate) fn fire_next(&mut self, state: &mut State) -> bool {
        let Program { triggers, is_enabled, fire, words, .. } = self.program;
        let candidates = &mut self.candidates[..*words];
        while let Some(part) = state.next_dirty() {
            for (word, bits) in candidates.iter_mut().zip(&triggers[part.index()]) {
                *word |= bits;
            }
        }
        let (mut enabled, mut count) = (0, 0);
        for (at, word) in candidates.iter_mut().enumerate() {
            let mut rest = *word;
            while rest != 0 {
                let bit = rest.trailing_zeros() as usize;
                rest &= rest - 1;
                if is_enabled(state, at * 64 + bit) {
                    (enabled, count) = (at * 64 + bit, count + 1);
                } else {
                    *word &= !(1 << bit);
                }
            }
        }
        match count {
            0 => return false,
            1 => fire(state, enabled),
            _ => fire(state, self.arbitrate()),
        }
        true
    }

    /// Picks the enabled step that has waited longest, among those that no other beats.
    #[inline(never)]
    fn arbitrate(&mut self) -> usize {
        let steps = members(self.candidates);
        let needed = steps.clone().last().map_or(0, |last| last + 1);
        if self.wins.len() < needed {
            self.wins.resize(needed, 0);
        }
        let ranks = self.program.ranks;
        let is_beaten = |step: usize| {
            ranks.get(step).is_some_and(|own| {
                own.iter().any(|&(_, rank)| rank > 0)
                    && steps.clone().any(|other| beats(ranks[other], own))
            })
        };
        let winner = steps.clone().min_by_key(|&step| (is_beaten(step), self.wins[step]));
        let winner = winner.expect("several steps are enabled");
        self.clock += 1;
        self.wins[winner] = self.clock;
        winner
    }
}

/// Whether some part that is in both steps prefers the first, and none prefers the second.
fn beats(first: &[(u32, u32)], second: &[(u32, u32)]) -> bool {
    let mut is_better = false;
    for (part, rank) in first {
        if let Ok(at) = second.binary_search_by_key(part, |&(part, _)| part) {
            match rank.cmp(&second[at].1) {
                Ordering::Less => is_better = true,
                Ordering::Greater => return false,
                Ordering::Equal => {}
            }
        }
    }
    is_better
}
