//! The part of the product that has been composed so far, within a bound.
//!
//! It holds steps with their code, which is the macro's or is planned here.

use std::collections::HashMap;

use reo_automata::net::{Condition, Net};
use reo_automata::plan::{Command, Planner};
use reo_automata::scatter;
use reo_automata::search::{Choice, Step};

use super::arena::{Arena, Span};
use super::hubs::is_hub;
use super::needs::{Need, are_met};
use super::patches::Routine;
use crate::engine::registers::Registers;
use crate::engine::state::{Slot, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StepId(u32);

/// A step that has been composed.
struct Known {
    choices: Span,
    /// The choices of its hubs.
    turns: Span,
    code: Code,
    needs: Span,
    last_failed: u32,
    doubt: Doubt,
}

enum Code {
    /// Written by the macro.
    Routine(&'static Routine),
    /// Planned at run time.
    Commands(Span),
}

/// What it takes, besides its needs, to tell that a step may fire.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Doubt {
    None,
    Guards,
    /// A part in it would prefer another step.
    Preference,
}

pub(super) struct Cache {
    steps: Vec<Known>,
    by_hash: HashMap<u64, StepId>,
    choices: Arena<Choice>,
    commands: Arena<Command>,
    needs: Arena<Need>,
    planner: Planner,
    /// Past so many choices and commands everything is evicted, and composed again as it is needed.
    budget: usize,
}

impl Cache {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            steps: Vec::new(),
            by_hash: HashMap::new(),
            choices: Arena::EMPTY,
            commands: Arena::EMPTY,
            needs: Arena::EMPTY,
            planner: Planner::default(),
            budget: 4096 + 32 * net.end_count(),
        }
    }

    /// The choices of a step's hubs.
    #[inline]
    pub(super) fn turns(&self, step: StepId) -> &[Choice] {
        &self.choices[self.steps[step.0 as usize].turns]
    }

    #[inline]
    pub(super) fn fire(&self, step: StepId, state: &mut State, registers: &mut Registers) {
        let step = &self.steps[step.0 as usize];
        match step.code {
            Code::Routine(routine) => (routine.fire)(state, &self.choices[step.choices]),
            Code::Commands(commands) => registers.fire(state, &self.commands[commands]),
        }
    }

    #[cfg(feature = "remote")]
    pub(super) fn commands(&self, step: StepId) -> &[Command] {
        match self.steps[step.0 as usize].code {
            Code::Commands(commands) => &self.commands[commands],
            Code::Routine(_) => unreachable!("a hosted connector has no patches"),
        }
    }

    #[inline]
    pub(super) fn is_full(&self) -> bool {
        self.choices.len() + self.commands.len() > self.budget
    }

    /// Evicts everything, which voids every [`StepId`].
    pub(super) fn clear(&mut self) {
        self.steps.clear();
        self.by_hash.clear();
        self.choices.clear();
        self.commands.clear();
        self.needs.clear();
    }

    /// Whether the parts of a step are in the states that it needs.
    #[inline(always)]
    pub(super) fn is_possible(&mut self, step: StepId, slots: &[Slot]) -> bool {
        let step = &mut self.steps[step.0 as usize];
        are_met(&self.needs[step.needs], &mut step.last_failed, slots)
    }

    /// Whether that is all it takes for the step to fire.
    #[inline]
    pub(super) fn is_plain(&self, step: StepId) -> bool {
        self.steps[step.0 as usize].doubt == Doubt::None
    }

    /// Whether a step that is possible may fire, if that can be told without a search.
    pub(super) fn passes(&self, step: StepId, state: &mut State) -> Option<bool> {
        let step = &self.steps[step.0 as usize];
        match (step.doubt, &step.code) {
            (Doubt::None, _) => Some(true),
            (Doubt::Guards, Code::Routine(routine)) => {
                Some((routine.passes)(state, &self.choices[step.choices]))
            }
            (Doubt::Guards, Code::Commands(_)) | (Doubt::Preference, _) => None,
        }
    }

    /// Finds a step, or adds it with the macro's code. That replaces any plan made for it.
    pub(super) fn adopt(
        &mut self,
        net: &Net,
        choices: &[Choice],
        routine: &'static Routine,
    ) -> StepId {
        let found = self.find(choices, |choice| choices.contains(choice));
        match found {
            Some(id) if matches!(self.steps[id.0 as usize].code, Code::Routine(_)) => id,
            _ => self.store(net, found, choices, Code::Routine(routine)),
        }
    }

    /// Finds a step, or plans and adds it.
    pub(super) fn intern(&mut self, net: &Net, step: &Step) -> StepId {
        let is_chosen = |choice: &Choice| step.alternative(choice.part) == Some(choice.alternative);
        if let Some(id) = self.find(step.choices(), is_chosen) {
            return id;
        }
        let code = Code::Commands(self.commands.add(self.planner.step(net, step).iter().copied()));
        self.store(net, None, step.choices(), code)
    }

    #[inline]
    fn find(&self, choices: &[Choice], is_chosen: impl Fn(&Choice) -> bool) -> Option<StepId> {
        self.by_hash.get(&hash(choices)).copied().filter(|id| {
            let known = &self.choices[self.steps[id.0 as usize].choices];
            known.len() == choices.len() && known.iter().all(is_chosen)
        })
    }

    /// Adds a step, or puts it in the place of `old`.
    fn store(&mut self, net: &Net, old: Option<StepId>, choices: &[Choice], code: Code) -> StepId {
        let all = || choices.iter().copied();
        let transitions = || all().map(|it| (it.part, net.transition(it.part, it.alternative)));
        let needs = |of_ports: bool| {
            let all = transitions().filter_map(|(part, it)| Some((part, it.needs?)));
            all.filter(move |&(_, need)| (need == Condition::Pending) == of_ports)
                .map(|(part, need)| Need::new(part, need))
        };
        let doubt = if all().any(|choice| super::is_second_best(net, choice)) {
            Doubt::Preference
        } else if transitions().any(|(_, it)| it.guard.is_some() || it.closed != 0) {
            Doubt::Guards
        } else {
            Doubt::None
        };
        let known = Known {
            choices: self.choices.add(all()),
            turns: self.choices.add(all().filter(|choice| is_hub(net, choice.part))),
            code,
            // Ports come first, as the likeliest to fail.
            needs: self.needs.add(needs(true).chain(needs(false))),
            last_failed: 0,
            doubt,
        };
        let id = old.unwrap_or(StepId(self.steps.len() as u32));
        match self.steps.get_mut(id.0 as usize) {
            Some(step) => *step = known,
            None => self.steps.push(known),
        }
        self.by_hash.insert(hash(choices), id);
        id
    }
}

/// A sum, because the order in which parts joined a step depends on where the search began.
#[inline]
fn hash(choices: &[Choice]) -> u64 {
    let word = |choice: &Choice| u64::from(choice.part.0) << 32 | u64::from(choice.alternative);
    choices.iter().map(word).map(scatter).fold(0, u64::wrapping_add)
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::Sender;
    use crate::connectors::{EarlyAsyncMerger, LateAsyncReplicator};
    use crate::engine::Finder;

    /// How many steps in the cache have the macro's code, and how many were planned at run time.
    fn origins(port: &Sender<u8>) -> (usize, usize) {
        let engine = port.port.connector.lock();
        let Finder::Lazy(lazy) = &engine.finder else { panic!("the size is known") };
        let steps = &lazy.notes.menus.cache.steps;
        let routines = steps.iter().filter(|step| matches!(step.code, Code::Routine(_))).count();
        (routines, steps.len() - routines)
    }

    #[test]
    fn only_steps_that_grow_with_the_size_are_composed_at_run_time() {
        for n in [2, 100, 1000] {
            let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::new(n);
            tails.iter().try_for_each(|tail| tail.try_send(1)).unwrap();
            assert_eq!((head.try_iter().count(), origins(&tails[0])), (n, (2 * n, 0)));

            // Only the send, which writes every buffer, is new.
            let LateAsyncReplicator { tail, heads } = LateAsyncReplicator::new(n);
            tail.try_send(1).unwrap();
            assert!(heads.iter().all(|head| head.try_recv() == Ok(1)));
            assert_eq!(origins(&tail), (n, 1));
        }
    }
}
