//! Tells the steps that may end something from those that cannot.
//!
//! A step is *harmless* if all that it makes false can be made true again. What may yet happen is then
//! the same after it as before, so the analysis need not hear of it. Most steps are harmless in every
//! state. For others a proof is kept with its premises, and holds whenever those do.

use reo_automata::net::{Buffer, Condition, Kind, PartId};
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

use super::facts::Fact;
use super::future::{Given, Premise};
use super::mirror::{Mirror, Scene, turnover};
use super::outlook::{Outlook, gain};
use crate::layout::StepId;
use crate::region::State;

/// How many proofs are kept for a step, and how often one may fail before it is not tried again.
const MOST_PROOFS: usize = 4;
const MOST_FAILURES: u8 = 2;

/// What is known of a step that has just fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Harm {
    /// It is harmless until the epoch ends.
    Never,
    NotNow,
    Perhaps,
}

/// What has been found out about one step.
#[derive(Default)]
pub(super) struct Dossier {
    pub(super) epoch: u32,
    proofs: Vec<Vec<Premise>>,
    failures: u8,
}

fn holds(premise: &Premise, state: &mut State) -> bool {
    match premise {
        Premise::Holds(cell, condition) => {
            let holds = |level, capacity| condition.holds(level as usize, capacity as usize);
            let known = &state.cells[cell.index()];
            holds(known.level, known.capacity) || {
                let now = state.refresh(*cell);
                holds(now.level, now.capacity)
            }
        }
        Premise::Empty(cell) => state.cells[cell.index()].level == 0,
        Premise::Outcome(test, outcome) => state.test(test) == *outcome,
    }
}

/// The conditions that a step may make false and that do not recur; `None` if one is lost for good.
pub(super) fn losses(
    outlook: &mut Outlook,
    scene: &mut Scene<'_>,
    mirror: &Mirror,
    choices: &[Choice],
) -> Option<Vec<(PartId, Condition)>> {
    let (net, mut losses) = (&*scene.layout.net, Vec::new());
    for &Choice { part, alternative } in choices {
        let (kind, transition) = (net.kind(part), net.transition(part, alternative));
        let lost: &[Condition] = match (kind, transition.needs, transition.enters) {
            (Kind::Buffer(buffer), ..) if buffer.keeps() && alternative == Buffer::READ => &[],
            // It may have put a value in front that no step takes.
            (Kind::Buffer(_), ..) if mirror.tested[part.index()] => turnover(kind),
            (Kind::Buffer(_), Some(need), _) if alternative != Buffer::BOTH => &[need],
            (_, Some(Condition::State(from)), Some(to)) => {
                mirror.is_round_trip(net, part, [from, to]).then_some(())?;
                &[Condition::State(from)]
            }
            _ => &[],
        };
        let lasting =
            lost.iter().filter(|&&it| !outlook.allows(scene, mirror, (part, Fact::Recurs(it))));
        losses.extend(lasting.map(|&condition| (part, condition)));
    }
    Some(losses)
}

impl Dossier {
    pub(super) fn new(epoch: u32) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// Judges its step, which has just fired.
    pub(super) fn assess(
        &mut self,
        outlook: &mut Outlook,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        region: RegionId,
        step: StepId,
    ) -> Harm {
        let (layout, state) = (scene.layout, &mut scene.regions[region].state);
        if self.proofs.iter().any(|proof| proof.iter().all(|premise| holds(premise, state))) {
            return Harm::NotNow;
        } else if self.failures >= MOST_FAILURES {
            return Harm::Perhaps;
        }
        let listing = scene.regions[region].listing().expect("the region is listed");
        let choices = listing.step(step).choices.clone();
        let Some(mut losses) = losses(outlook, scene, mirror, &choices) else {
            return Harm::Perhaps;
        };
        let gain = |&it: &Choice| {
            Some((it.part, gain(it, &layout.net.transition(it.part, it.alternative))?))
        };
        let sure = Given::Sure(choices.iter().filter_map(gain).collect());
        let is_first_try = self.proofs.is_empty() && self.failures == 0;
        if is_first_try && outlook.regains(scene, mirror, &losses, sure).is_some() {
            return Harm::Never;
        }
        // A queue that was read and still has a value has lost nothing, unless a guard looks at that.
        let (state, mut premises) = (&mut scene.regions[region].state, Vec::new());
        losses.retain(|&(part, condition)| {
            let premise = layout.cell(region, part).map(|cell| Premise::Holds(cell, condition));
            let kept = premise.filter(|it| !mirror.tested[part.index()] && holds(it, state));
            kept.map(|premise| premises.push(premise)).is_none()
        });
        let given = Given::Region(region, premises);
        let Some(proof) = outlook.regains(scene, mirror, &losses, given) else {
            self.failures += 1;
            return Harm::Perhaps;
        };
        self.proofs.truncate(MOST_PROOFS - 1);
        self.proofs.insert(0, proof);
        Harm::NotNow
    }
}
