//! Lists the steps of a net, or of one of its regions.
//!
//! A step says what it needs of each part ("has room", "in state 2") instead of naming one state of the
//! whole, and independent steps are not multiplied. So the list grows with the wiring and not with the
//! number of states.

use std::collections::HashMap;

use crate::net::{Guard, Kind, Net, PartId, Transition};
use crate::plan::{Command, Planner};
use crate::search::{Admit, Choice, Pruning, Search, Seed, Step, World};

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
    let joint = net.joint_buffers();
    // The budget decides which connectors are checked, and a cheaper search would move that line.
    let mut composer = Composer::pruning(net, &joint, |_| false);
    (composer.lister.twins, composer.lister.chooses_late) = (twins, false);
    composer.list(net.parts().filter(|&part| net.kind(part).is_active()).map(Seed::Part), budget)
}

/// Lists the steps of one piece of a net after the other.
pub struct Composer<'a> {
    search: Search,
    lister: Lister<'a>,
}

impl<'a> Composer<'a> {
    /// `joint` tells the buffers that a step may both read and write.
    pub fn new(net: &'a Net, joint: &'a [bool]) -> Self {
        Self::pruning(net, joint, |_| true)
    }

    fn pruning(net: &'a Net, joint: &'a [bool], spreads: fn(Kind) -> bool) -> Self {
        let lister = Lister {
            net,
            twins: &[],
            joint,
            unlisted: Pruning::new(net, spreads),
            planner: Planner::default(),
            sorted: Step::new(net),
            steps: Vec::new(),
            left: Budget { steps: 0, size: 0 },
            effort: 0,
            chooses_late: true,
        };
        Self { search: Search::new(net), lister }
    }

    /// Leaves the steps with this transition out of all lists.
    pub fn omit(&mut self, choice: Choice) {
        self.lister.unlisted.strike(self.lister.net, choice);
    }

    /// The steps of these parts and ends that no earlier list has, or `None` if they pass the budget.
    pub fn list(
        &mut self,
        seeds: impl IntoIterator<Item = Seed>,
        budget: Budget,
    ) -> Option<Vec<ComposedStep>> {
        /// Transitions handled for each part of the budget; dead ends cost time too.
        const EFFORT: usize = 8;
        let Self { search, lister } = self;
        (lister.left, lister.effort) = (budget, budget.size * EFFORT);
        lister.steps.clear();
        for seed in seeds {
            search.find(lister.net, lister, seed);
            if lister.gives_up() {
                return None;
            }
            match seed {
                Seed::Part(part) => lister.unlisted.strike_part(lister.net, part),
                Seed::End(end) | Seed::Beyond(end) => lister.unlisted.strike_end(lister.net, end),
            }
        }
        Some(std::mem::take(&mut lister.steps))
    }
}

/// The world in which every state is possible.
struct Lister<'a> {
    net: &'a Net,
    twins: &'a [PartId],
    joint: &'a [bool],
    /// The transitions that may be in a step which has not been listed.
    unlisted: Pruning,
    planner: Planner,
    /// A plan must not depend on where the search began, if the macro's code is to fit it.
    sorted: Step,
    steps: Vec<ComposedStep>,
    left: Budget,
    effort: usize,
    chooses_late: bool,
}

impl World for Lister<'_> {
    fn admits(&mut self, choice: Choice, _: &Transition) -> Admit {
        self.effort = self.effort.saturating_sub(1);
        if !self.unlisted.allows(choice) || choice.is_needless(self.net, self.joint) {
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
            let twin = self.twins.get(part.index()).unwrap_or(&part);
            match outcomes.insert((*twin, commands.clone()), guard.outcome) {
                _ if self.gives_up() => return false,
                Some(outcome) if outcome != guard.outcome => return false,
                Some(_) => {}
                None => tests.push(Test { part, guard, commands }),
            }
        }
        self.left = Budget { steps: self.left.steps - 1, size: self.left.size - size };
        self.sorted.assign(&choices);
        let commands = self.planner.step(net, &self.sorted).to_vec();
        self.steps.push(ComposedStep { choices, tests, commands });
        false
    }

    fn chooses_late(&self) -> bool {
        self.chooses_late
    }

    fn gives_up(&self) -> bool {
        self.effort == 0
    }
}
