//! What each composed step does to the others, so that the scheduler tests few of them.

use std::collections::BTreeMap;

use super::ComposedStep;
use crate::StepSet;
use crate::fold::FoldedStep;
use crate::net::{Buffer, Condition, Kind, Net, PartId};
use crate::search::Choice;

/// How the steps of one list bear on each other.
#[derive(Debug, Default)]
pub struct Influence {
    /// For each part, the steps that any change of it may enable.
    pub triggers: Vec<StepSet>,
    /// For each step, those that it may enable.
    pub enables: Vec<StepSet>,
    /// For each step, those that cannot be enabled right after it.
    pub disables: Vec<StepSet>,
    /// The steps that compete with another for a part. Any other may fire as soon as it is found.
    pub contested: StepSet,
}

/// The steps that one part is in.
#[derive(Clone, Default)]
struct Users {
    all: StepSet,
    /// Those with a guard, whose answer any change may alter.
    guarded: StepSet,
    by_need: BTreeMap<Condition, StepSet>,
}

impl Users {
    fn needing(&self, need: Condition) -> StepSet {
        self.by_need.get(&need).copied().unwrap_or_default()
    }
}

impl Influence {
    /// Works it out for at most [`StepSet::CAPACITY`] steps.
    pub fn new(net: &Net, steps: &[ComposedStep]) -> Self {
        let mut users = vec![Users::default(); net.part_count()];
        for (at, step) in steps.iter().enumerate() {
            for &Choice { part, alternative } in &step.choices {
                let users = &mut users[part.index()];
                users.all.insert(at);
                if !step.tests.is_empty() {
                    users.guarded.insert(at);
                }
                if let Some(need) = net.transition(part, alternative).needs {
                    users.by_need.entry(need).or_default().insert(at);
                }
            }
        }
        let trigger = |part: PartId| {
            let can_change = net.kind(part).is_active() || net.kind(part) == Kind::Detachable;
            if can_change { users[part.index()].all } else { StepSet::default() }
        };
        let mut influence =
            Self { triggers: net.parts().map(trigger).collect(), ..Self::default() };
        for (at, step) in steps.iter().enumerate() {
            let (mut enables, mut disables, mut rivals) = <(StepSet, StepSet, StepSet)>::default();
            for &choice in &step.choices {
                let users = &users[choice.part.index()];
                let (helped, stopped) = effect(net, choice, users);
                enables |= helped;
                disables |= stopped;
                rivals |= competitors(net, choice, users);
            }
            influence.enables.push(enables - disables);
            influence.disables.push(disables);
            if rivals.iter().any(|rival| rival != at) {
                influence.contested.insert(at);
            }
        }
        influence
    }

    /// Takes in that steps bring their folded steps with them, and that some never fire on their own.
    pub fn fold(&mut self, steps: &[FoldedStep]) {
        let (direct, mut unscheduled) = (self.enables.clone(), StepSet::default());
        for (at, step) in steps.iter().enumerate() {
            let edges = step.edges.iter().flat_map(|(_, edges)| edges);
            for &folded in edges.flat_map(|edge| &edge.folded) {
                self.enables[at] |= direct[folded];
                self.disables[at] = self.disables[at] - direct[folded];
            }
            if !step.is_scheduled() {
                unscheduled.insert(at);
            }
        }
        for steps in self.triggers.iter_mut().chain(&mut self.enables) {
            *steps = *steps - unscheduled;
        }
    }
}

/// The steps that one part's transition may enable, and those that it rules out.
fn effect(net: &Net, Choice { part, alternative }: Choice, users: &Users) -> (StepSet, StepSet) {
    let (none, transition) = (StepSet::default(), net.transition(part, alternative));
    let (helped, stopped) = match (net.kind(part), transition.needs) {
        (Kind::Buffer(buffer), _) if alternative != Buffer::BOTH => {
            let [readers, writers] =
                [Condition::HasValue, Condition::HasRoom].map(|need| users.needing(need));
            let (other, own) =
                if alternative == Buffer::READ { (writers, readers) } else { (readers, writers) };
            (other, if buffer == Buffer::Fifo1 { own } else { none })
        }
        (Kind::Seq | Kind::Table(_), Some(need)) => {
            let next = users.needing(transition.enters.map_or(need, Condition::State));
            (if transition.enters.is_some() { next } else { none }, users.all - next)
        }
        _ => (none, none),
    };
    (if net.kind(part).is_active() { helped | users.guarded } else { helped }, stopped)
}

/// The steps that want one part too. A queue's readers and writers leave each other alone.
fn competitors(net: &Net, Choice { part, alternative }: Choice, users: &Users) -> StepSet {
    let is_queue = matches!(net.kind(part), Kind::Buffer(buffer) if buffer.blocks());
    match net.transition(part, alternative).needs {
        Some(need) if is_queue => users.needing(need),
        _ => users.all,
    }
}
