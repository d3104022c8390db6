//! States without any step.

use super::{Gap, Verdict};
use crate::algebra::{Budget, OverBudget};
use crate::net::{Kind, PartId};
use crate::verify::Connector;
use crate::verify::space::{Certainty, Model, Precision, Space};

/// A run without guards after which no step is left, although no automaton has finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlock {
    /// A shortest such run, as indices of steps.
    pub run: Vec<usize>,
    /// The state in which it leaves each `seq()` and automaton.
    pub states: Vec<(PartId, u32)>,
}

impl Connector<'_> {
    /// Looks for a deadlock.
    pub fn deadlock(self, budget: &mut Budget) -> Verdict<Deadlock> {
        if self.net.ports().iter().all(Vec::is_empty) {
            return Verdict::Clear;
        }
        // Rounding long queues finds every deadlock, and some that are none: count to confirm.
        let verdict = |precision, budget: &mut Budget| search(&Model::new(self, precision), budget);
        verdict(Precision::Coarse, budget)
            .or_else(|_| verdict(Precision::Fine, budget))
            .unwrap_or_else(|Unconfirmed(states)| Verdict::Open(Gap::Budget(states)))
    }
}

/// After so many states, a search met a deadlock that may be due to rounding.
struct Unconfirmed(usize);

fn search(model: &Model, budget: &mut Budget) -> Result<Verdict<Deadlock>, Unconfirmed> {
    // A step that needs nothing is enabled in every state.
    if model.rules.iter().any(|rule| rule.touches.iter().all(|touch| touch.needs.is_none())) {
        return Ok(Verdict::Clear);
    }
    let Ok(mut space) = Space::folding(model, budget) else {
        return Ok(Verdict::Open(Gap::Budget(0)));
    };
    let stuck = match first_stuck(model, &mut space, budget) {
        Ok(Some(stuck)) => stuck,
        ended => return Ok(Verdict::nothing(model, &space, ended.map(drop))),
    };
    let (_, run) = space.sure_run(|state| state == stuck).ok_or(Unconfirmed(stuck))?;
    let levels = model.slots.iter().zip(space.state(stuck).iter());
    let automata = levels.filter(|(slot, _)| matches!(slot.kind, Kind::Seq | Kind::Table(_)));
    Ok(Verdict::Found(Deadlock {
        run,
        states: automata.map(|(slot, &level)| (slot.part, level)).collect(),
    }))
}

fn first_stuck(
    model: &Model,
    space: &mut Space,
    budget: &mut Budget,
) -> Result<Option<usize>, OverBudget> {
    while let Some(levels) = space.frontier() {
        let enabled = model.enabled(&levels, budget)?;
        if enabled.is_empty() && !has_finished(model, &levels) {
            return Ok(Some(space.edges.len()));
        }
        space.expand(&model.stubborn(&enabled, &levels, budget)?, Certainty::Rough, budget)?;
    }
    Ok(None)
}

fn has_finished(model: &Model, levels: &[u32]) -> bool {
    model.slots.iter().zip(levels).any(|(slot, &state)| match slot.kind {
        Kind::Table(table) => {
            model.connector.net.table(table).rows.iter().all(|row| row.from != state)
        }
        _ => false,
    })
}
