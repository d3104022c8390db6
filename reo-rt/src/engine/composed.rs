//! Picks among the steps that the macro generated.

use std::cmp::Ordering;

use reo_automata::StepSet;

use super::Interlude;
use super::state::State;

/// The code that the macro generated for one connector.
pub struct Program {
    /// The fingerprint of the net that it was generated for.
    pub fingerprint: u64,
    /// How many regions it has. Their states are kept like those of parts, and numbered after them.
    pub regions: usize,
    /// Rows of `fifo1`s, each from its reading end, whose values it keeps in the first of them.
    pub queues: &'static [&'static [u32]],
    /// Calls [`Steps::run`].
    pub run: fn(&mut State, &mut Arbiter, Interlude<'_>),
}

impl Program {
    /// Lays out the state of a new connector as the steps expect it.
    pub(super) fn fold(&self, state: &mut State) {
        state.grow(state.slots.len() + self.regions);
        for row in self.queues {
            state.slots[row[0] as usize].capacity = row.len() as u32;
            for &buffer in &row[1..] {
                if state.has(buffer) {
                    let value = state.pop(buffer);
                    state.push(row[0], value);
                }
            }
        }
    }

    /// Puts each value in its own buffer. With no step enabled, that is as far along its row as it can get.
    pub(super) fn unfold(&self, state: &mut State) {
        for row in self.queues {
            let values: Vec<_> = (0..state.level(row[0])).map(|_| state.pop(row[0])).collect();
            state.slots[row[0] as usize].capacity = 1;
            row.iter().zip(values).for_each(|(&buffer, value)| state.push(buffer, value));
        }
    }
}

/// For each step, its parts that have a preference, in order, each with the alternative that it
/// takes. Empty if no part has one.
type Ranks = &'static [&'static [(u32, u32)]];

/// How the generated steps bear on each other.
pub struct Steps {
    /// For each part, the steps that a change from outside may enable.
    pub triggers: &'static [StepSet],
    /// For each step, those that it may enable and those that it rules out.
    pub effects: &'static [(StepSet, StepSet)],
    /// The steps that compete with another for a part.
    pub contested: StepSet,
    /// Their preferences.
    pub ranks: Ranks,
}

impl Steps {
    /// Fires steps until none is enabled. They fit in so many words of a set.
    #[inline]
    pub fn run<const WORDS: usize>(
        &self,
        state: &mut State,
        arbiter: &mut Arbiter,
        mut interlude: Interlude<'_>,
        is_enabled: impl Fn(&mut State, usize) -> bool,
        fire: impl Fn(&mut State, usize),
    ) {
        // Holds every step that is enabled.
        let mut candidates = StepSet::<WORDS>::default();
        loop {
            while let Some(part) = state.next_dirty() {
                candidates |= self.triggers[part.index()].narrow();
            }
            let (mut chosen, mut is_tie) = (None, false);
            'tests: for word in 0..WORDS {
                let mut rest = candidates.0[word];
                while rest != 0 {
                    let (bit, step) =
                        (rest & rest.wrapping_neg(), word * 64 + rest.trailing_zeros() as usize);
                    rest ^= bit;
                    if !is_enabled(state, step) {
                        candidates.0[word] ^= bit;
                    } else if self.contested.0[word] & bit != 0 {
                        is_tie = chosen.replace(step).is_some();
                    } else {
                        (chosen, is_tie) = (Some(step), false);
                        break 'tests;
                    }
                }
            }
            let Some(mut step) = chosen else { return };
            if is_tie {
                step = arbiter.pick(candidates, self.effects.len(), self.ranks);
            }
            let (enables, disables) = &self.effects[step];
            candidates = (candidates - disables.narrow()) | enables.narrow();
            fire(state, step);
            if let Some(interlude) = &mut interlude {
                interlude(state);
            }
        }
    }
}

/// Decides between steps that are enabled together.
#[derive(Default)]
pub struct Arbiter {
    clock: u64,
    /// For each step, when it last won.
    wins: Vec<u64>,
}

impl Arbiter {
    /// Picks the step that has waited longest, among those that no other beats.
    #[inline(never)]
    fn pick<const WORDS: usize>(
        &mut self,
        enabled: StepSet<WORDS>,
        steps: usize,
        ranks: Ranks,
    ) -> usize {
        if self.wins.is_empty() {
            self.wins = vec![0; steps];
        }
        let is_beaten = |step: usize| {
            ranks[step].iter().any(|&(_, rank)| rank > 0)
                && enabled.iter().any(|other| beats(ranks[other], ranks[step]))
        };
        let winner = if ranks.is_empty() {
            enabled.iter().min_by_key(|&step| self.wins[step])
        } else {
            enabled.iter().min_by_key(|&step| (is_beaten(step), self.wins[step]))
        };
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
