//! Internal steps that never stop. The operation that set them off would never return.

use super::{Gap, Verdict};
use crate::algebra::{Budget, OverBudget};
use crate::net::{Condition, End, Kind, Net, PartId};
use crate::verify::Connector;
use crate::verify::space::{Certainty, Change, Edge, Model, Precision, Space, Touch};

/// A run without guards after which some internal step is always enabled, whichever are chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endless {
    /// A shortest run to such a state, as indices of steps.
    pub run: Vec<usize>,
    /// Internal steps that can then repeat.
    pub cycle: Vec<usize>,
    /// Whether it takes a closed output, which makes a `detachable()` drop its values.
    pub is_detached: bool,
}

impl Connector<'_> {
    /// Looks for endless internal steps.
    pub fn endless_steps(self, budget: &mut Budget) -> Verdict<Endless> {
        let mut model = Model::new(self, Precision::Fine);
        let verdict = search(&model, false, budget);
        // Closing the only output ends the whole connector, so nothing is left to drop.
        let outputs = self.net.parts().filter(|&part| self.net.kind(part) == Kind::Output).count();
        let has_detachable = model.slots.iter().any(|slot| slot.kind == Kind::Detachable);
        if verdict != Verdict::Clear || outputs < 2 || !has_detachable {
            return verdict;
        }
        let feeds_output = feeding_outputs(self.net);
        for slot in &mut model.slots {
            if slot.kind == Kind::Detachable && feeds_output[slot.part.index()] {
                slot.gauge.start = 1;
            }
        }
        search(&model, true, budget)
    }
}

/// For each part, whether wires lead from it to an output.
fn feeding_outputs(net: &Net) -> Vec<bool> {
    let mut feeds = vec![false; net.part_count()];
    let mut open: Vec<PartId> =
        net.parts().filter(|&part| net.kind(part) == Kind::Output).collect();
    while let Some(part) = open.pop() {
        if !std::mem::replace(&mut feeds[part.index()], true) {
            open.extend((0..net.part(part).inputs).map(|index| net.peer(End { part, index }).part));
        }
    }
    feeds
}

fn search(model: &Model, is_detached: bool, budget: &mut Budget) -> Verdict<Endless> {
    if may_repeat(model, budget) == Ok(false) {
        return Verdict::Clear;
    }
    let Ok(mut space) = Space::folding(model, budget) else {
        return Verdict::Open(Gap::Budget(0));
    };
    let ended = space.explore(budget);
    let internal = |state: usize| {
        space.edges[state].iter().filter(|edge| model.rules[edge.steps[0]].ports.is_empty())
    };
    let is_sure = |edge: &&Edge| edge.certainty == Certainty::Sure;

    // Choices are fair, so one way to come to rest is enough. What is unexplored may have one.
    let mut sources = vec![Vec::new(); space.edges.len()];
    let mut open = Vec::new();
    for state in 0..space.edges.len() {
        if !internal(state).any(|edge| is_sure(&edge)) {
            open.push(state);
        }
        for edge in internal(state) {
            sources.get_mut(edge.target).unwrap_or(&mut open).push(state);
        }
    }
    let mut is_restless = vec![true; space.edges.len()];
    while let Some(state) = open.pop() {
        if std::mem::take(&mut is_restless[state]) {
            open.append(&mut sources[state]);
        }
    }

    let Some((mut state, run)) = space.sure_run(|state| is_restless.get(state) == Some(&true))
    else {
        return Verdict::nothing(model, &space, ended);
    };
    let mut walk = Vec::new();
    let mut entered = vec![None; space.edges.len()];
    while entered[state].is_none() {
        entered[state] = Some(walk.len());
        let edge = internal(state).find(is_sure).expect("a restless state has an internal step");
        walk.extend(&edge.steps);
        state = edge.target;
    }
    Verdict::Found(Endless { run, cycle: walk.split_off(entered[state].unwrap_or(0)), is_detached })
}

/// Whether some internal steps undo each other's changes, which they must if they are to repeat.
/// Few connectors get past this, so the states of the others need no look.
fn may_repeat(model: &Model, budget: &mut Budget) -> Result<bool, OverBudget> {
    let mut suspects: Vec<bool> =
        model.rules.iter().map(|rule| rule.ports.is_empty() && !rule.is_guarded).collect();
    loop {
        let mut has_shrunk = false;
        for (step, rule) in model.rules.iter().enumerate() {
            budget.spend(1)?;
            let is_undone = |touch: &Touch| {
                let slot = &model.slots[touch.slot];
                let uses_up = match touch.needs {
                    Some(Condition::HasRoom) => !slot.gauge.is_unbounded(),
                    Some(Condition::HasValue) => touch.change == Change::Take,
                    _ => matches!(touch.change, Change::Enter(_)),
                };
                !uses_up || slot.enablers(touch.needs).any(|other| suspects[other])
            };
            if suspects[step] && !rule.touches.iter().all(is_undone) {
                (suspects[step], has_shrunk) = (false, true);
            }
        }
        if !has_shrunk {
            return Ok(suspects.contains(&true));
        }
    }
}
