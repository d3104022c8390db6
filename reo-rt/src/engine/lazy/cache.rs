//! Remembers the commands of recent steps, within a bound.

use reo_automata::net::Net;
use reo_automata::plan::{Command, Planner};
use reo_automata::search::{Choice, Step};

use crate::engine::random::scatter;

#[derive(Clone, Default)]
struct Entry {
    choices: Vec<Choice>,
    commands: Vec<Command>,
}

impl Entry {
    fn size(&self) -> usize {
        self.choices.capacity() + self.commands.capacity()
    }
}

/// A table in which each step has one place, and evicts the step that was there.
pub(super) struct Cache {
    entries: Vec<Entry>,
    /// How many choices and commands the entries have room for.
    size: usize,
    /// Past this size the cache starts afresh.
    budget: usize,
}

impl Cache {
    pub(super) fn new(net: &Net) -> Self {
        let places = (4 * net.part_count()).next_power_of_two().min(1 << 16);
        Self {
            entries: vec![Entry::default(); places],
            size: 0,
            budget: 4096 + 32 * net.end_count(),
        }
    }

    /// The commands of a step, planned now if they are not remembered.
    #[inline]
    pub(super) fn commands(&mut self, net: &Net, step: &Step, planner: &mut Planner) -> &[Command] {
        // A sum, because the order in which parts joined depends on where the search began.
        let word = |choice: &Choice| {
            scatter(u64::from(choice.part.0) << 32 | u64::from(choice.alternative))
        };
        let hash = step.choices().iter().map(word).fold(0, u64::wrapping_add);
        let place = hash as usize & (self.entries.len() - 1);
        let known = &self.entries[place].choices;
        let is_hit = known.len() == step.choices().len()
            && known.iter().all(|choice| step.alternative(choice.part) == Some(choice.alternative));
        if !is_hit {
            if self.size > self.budget {
                self.entries.iter_mut().for_each(|entry| *entry = Entry::default());
                self.size = 0;
            }
            let entry = &mut self.entries[place];
            self.size -= entry.size();
            step.choices().clone_into(&mut entry.choices);
            planner.step(net, step).clone_into(&mut entry.commands);
            self.size += entry.size();
        }
        &self.entries[place].commands
    }
}
