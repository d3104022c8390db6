//! Lists every step of a net, for the macro to turn into code.
//!
//! Here the product is cut at every buffer: a step says what it needs of each part ("has room", "in
//! state 2") instead of naming one state of the whole, and independent steps are not multiplied. So
//! the list grows with the wiring and not with the number of states. [`fold`](crate::fold) then
//! multiplies those buffers for which that pays.

mod influence;

use std::collections::HashMap;

pub use influence::Influence;

use crate::net::{Guard, Net, PartId, Transition};
use crate::plan::{Command, Planner};
use crate::search::{Admit, Choice, Search, Seed, Step, World};

/// How large a list may grow.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most steps.
    pub steps: usize,
    /// The most parts, summed over all steps and their guards.
    pub size: usize,
}

/// A step with its data constraint turned into commands.
#[derive(Clone, Debug)]
pub struct ComposedStep {
    /// The transition of each part that takes part, sorted by part. [`Net::transition`] tells what
    /// each needs.
    pub choices: Vec<Choice>,
    /// Its guards.
    pub tests: Vec<Test>,
    /// What it does.
    pub commands: Vec<Command>,
}

/// A guard with the commands that fetch its arguments.
#[derive(Clone, Debug)]
pub struct Test {
    /// Whose guard it is.
    pub part: PartId,
    /// What it demands.
    pub guard: Guard,
    /// See [`Planner::guard`].
    pub commands: Vec<Command>,
}

/// Lists the steps of `net`, or gives `None` if they pass the budget.
///
/// `twins` has, for each part, the first that is known to run the same test. A step in which twins
/// would have to disagree about one value is left out.
pub fn compose(net: &Net, budget: Budget, twins: &[PartId]) -> Option<Vec<ComposedStep>> {
    list(net, net.parts().filter(|&part| net.kind(part).is_active()), budget, twins)
}

/// Lists the steps that `part` takes part in, or gives `None` if they pass the budget.
pub fn compose_around(net: &Net, part: PartId, budget: Budget) -> Option<Vec<ComposedStep>> {
    list(net, [part], budget, &Vec::from_iter(net.parts()))
}

fn list(
    net: &Net,
    seeds: impl IntoIterator<Item = PartId>,
    budget: Budget,
    twins: &[PartId],
) -> Option<Vec<ComposedStep>> {
    /// Transitions handled for each part of the budget; dead ends cost time too.
    const EFFORT: usize = 8;
    let mut lister = Lister {
        net,
        twins,
        is_listed: vec![false; net.part_count()],
        joint: net.joint_buffers(),
        planner: Planner::default(),
        steps: Vec::new(),
        left: budget,
        effort: budget.size * EFFORT,
    };
    let mut search = Search::new(net);
    for seed in seeds {
        search.find(net, &mut lister, Seed::Part(seed));
        lister.is_listed[seed.index()] = true;
        if lister.gives_up() {
            return None;
        }
    }
    Some(lister.steps)
}

struct Lister<'a> {
    net: &'a Net,
    twins: &'a [PartId],
    /// For each part, whether all its steps are in the list.
    is_listed: Vec<bool>,
    joint: Vec<bool>,
    planner: Planner,
    steps: Vec<ComposedStep>,
    left: Budget,
    effort: usize,
}

impl World for Lister<'_> {
    fn admits(&mut self, choice: Choice, _: &Transition) -> Admit {
        self.effort = self.effort.saturating_sub(1);
        if self.is_listed[choice.part.index()] || choice.is_needless(self.net, &self.joint) {
            Admit::No
        } else {
            Admit::Yes
        }
    }

    fn outcome(&mut self, _: &Step, _: PartId, _: Guard) -> Option<u32> {
        None
    }

    fn accept(&mut self, step: &Step) -> bool {
        let (net, mut size) = (self.net, step.choices().len());
        // Also for a step that is left out: there may be exponentially many of those.
        self.effort = self.effort.saturating_sub(size);
        if !step.has_effect(net) {
            return false;
        }
        if self.left.steps == 0 || self.left.size < size {
            self.effort = 0;
            return false;
        }
        let mut choices = step.choices().to_vec();
        choices.sort_unstable();
        let (mut tests, mut outcomes) = (Vec::new(), HashMap::new());
        for &Choice { part, alternative } in &choices {
            let Some(guard) = net.transition(part, alternative).guard else { continue };
            let commands = self.planner.guard(net, step, part, guard).to_vec();
            // A guard runs the functions before it once more, so their code counts again.
            size += commands.iter().filter(|it| matches!(it, Command::Call(..))).count();
            self.effort = self.effort.saturating_sub(commands.len());
            if self.left.size < size {
                self.effort = 0;
            }
            match outcomes.insert((self.twins[part.index()], commands.clone()), guard.outcome) {
                _ if self.gives_up() => return false,
                Some(outcome) if outcome != guard.outcome => return false,
                Some(_) => {}
                None => tests.push(Test { part, guard, commands }),
            }
        }
        self.left = Budget { steps: self.left.steps - 1, size: self.left.size - size };
        self.steps.push(ComposedStep {
            choices,
            tests,
            commands: self.planner.step(net, step).to_vec(),
        });
        false
    }

    fn gives_up(&self) -> bool {
        self.effort == 0
    }
}
