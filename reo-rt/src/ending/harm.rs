//! Tells the steps that may end something from those that cannot.
//!
//! A step is *harmless* if all that it makes false can be made true again. What may yet happen is then
//! the same after it as before, so the analysis need not hear of it. Most steps are harmless in every
//! state. For others a proof is kept with its premises, and holds whenever those do.

use reo_automata::net::{Buffer, Condition, Kind, PartId};
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

use super::facts::{Fact, Harm};
use super::future::{Given, Premise};
use super::mirror::{Mirror, Scene, is_guarded, turnover};
use super::outlook::{Outlook, gain};
use crate::layout::StepId;
use crate::region::Regions;

/// How many proofs are kept for a step, and how often one may fail before it is not tried again.
const MOST_PROOFS: usize = 8;
const MOST_FAILURES: u8 = 2;

/// What has been found out about one step.
#[derive(Default)]
pub(super) struct Dossier {
    pub(super) epoch: u32,
    proofs: Vec<Vec<Premise>>,
    failures: u8,
}

/// The conditions that a step may make false and that do not recur; `None` if one is lost for good.
fn losses(
    outlook: &mut Outlook,
    scene: &mut Scene<'_>,
    mirror: &Mirror,
    choices: &[Choice],
) -> Option<Vec<(PartId, Condition)>> {
    let (net, mut losses) = (&*scene.layout.prospect, Vec::new());
    for &Choice { part, alternative } in choices {
        let (kind, transition) = (net.kind(part), net.transition(part, alternative));
        if let Some(Condition::State(from)) = transition.needs
            && is_guarded(net, part)
            && !outlook.allows(scene, mirror, (part, Fact::Whole))
        {
            // Its cells may now leave it no step. It has one if it can get to this state again.
            mirror
                .is_round_trip(net, part, [from, transition.enters.unwrap_or(from)])
                .then_some(())?;
            losses.push((part, Condition::State(from)));
            continue;
        }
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

/// Shows that a step has lost nothing that cannot be regained from the present state, and gives the
/// premises. No region may be apart.
fn prove(
    outlook: &mut Outlook,
    scene: &mut Scene<'_>,
    mirror: &Mirror,
    mut losses: Vec<(PartId, Condition)>,
) -> Option<Vec<Premise>> {
    // A queue that was read and still has a value has lost nothing, unless a guard looks at that.
    let (net, mut premises) = (&*scene.layout.prospect, Vec::new());
    let is_looked_at = |part: PartId| mirror.tested[part.index()] || is_guarded(net, part);
    losses.retain(|&(part, condition)| {
        let kept = Premise::of(scene, part, condition).filter(|_| !is_looked_at(part));
        kept.map(|premise| premises.push(premise)).is_none()
    });
    // The steps that those take often regain the others too.
    losses.sort_by_key(|(part, _)| !mirror.tested[part.index()]);
    let mut proof = outlook.regains(scene, mirror, &losses, Given::Present(premises))?;
    // With fewer premises it serves in more states.
    proof.retain(|premise| {
        let &Premise::Holds(place, condition) = premise else { return true };
        let part = scene.layout.purpose(place).part;
        is_looked_at(part) || !outlook.allows(scene, mirror, (part, Fact::Recurs(condition)))
    });
    Some(proof)
}

/// Judges a step that a search has found, and that has just fired. No region may be apart.
pub(super) fn assess_once(
    outlook: &mut Outlook,
    scene: &mut Scene<'_>,
    mirror: &Mirror,
    choices: &[Choice],
) -> Harm {
    let losses = losses(outlook, scene, mirror, choices);
    let proof = losses.and_then(|losses| prove(outlook, scene, mirror, losses));
    proof.map_or(Harm::Perhaps, |_| Harm::NotNow)
}

/// Makes one proof of two that differ only in the outcome of one test. Otherwise a `route` would take
/// a proof for each of its ways.
fn merge(kept: &mut [Premise], new: &[Premise]) -> bool {
    let is_as_long = kept.len() == new.len();
    let mut differences = kept.iter_mut().zip(new).filter(|(kept, new)| kept != new);
    match (differences.next(), differences.next()) {
        (Some((Premise::Outcome(own, test, all), Premise::Outcome(region, same, one))), None)
            if is_as_long && own == region && test == same =>
        {
            all.insert(all.partition_point(|&outcome| outcome < one[0]), one[0]);
            true
        }
        _ => false,
    }
}

impl Dossier {
    pub(super) fn new(epoch: u32) -> Self {
        Self { epoch, ..Self::default() }
    }

    /// Whether a proof that is kept holds now.
    #[inline]
    pub(super) fn acquits(&self, regions: &mut Regions) -> bool {
        self.proofs.iter().any(|proof| proof.iter().all(|premise| premise.holds(regions)))
    }

    /// Judges its step, which has just fired. No region may be apart.
    pub(super) fn assess(
        &mut self,
        outlook: &mut Outlook,
        scene: &mut Scene<'_>,
        mirror: &Mirror,
        region: RegionId,
        step: StepId,
    ) -> Harm {
        if self.acquits(scene.regions) {
            return Harm::NotNow;
        } else if self.failures >= MOST_FAILURES {
            return Harm::Perhaps;
        }
        let listing = scene.regions[region].listing().expect("the region is listed");
        let (net, choices) = (&*scene.layout.prospect, listing.step(step).choices.clone());
        let Some(losses) = losses(outlook, scene, mirror, &choices) else {
            return Harm::Perhaps;
        };
        let gain =
            |&it: &Choice| Some((it.part, gain(it, &net.transition(it.part, it.alternative))?));
        let sure = Given::Sure(choices.iter().filter_map(gain).collect());
        // What a guard says depends on the state.
        let may_be_sure = self.proofs.is_empty()
            && self.failures == 0
            && losses.iter().all(|(part, _)| !mirror.tested[part.index()]);
        if may_be_sure && outlook.regains(scene, mirror, &losses, sure).is_some() {
            return Harm::Never;
        }
        let Some(proof) = prove(outlook, scene, mirror, losses) else {
            self.failures += 1;
            return Harm::Perhaps;
        };
        let harm = match proof[..] {
            [Premise::Holds(queue, Condition::HasValue)] if queue.region == region => {
                Harm::NotWhileStocked(queue.cell)
            }
            _ => Harm::NotNow,
        };
        if !self.proofs.iter_mut().any(|kept| merge(kept, &proof)) {
            self.proofs.truncate(MOST_PROOFS - 1);
            self.proofs.insert(0, proof);
        }
        harm
    }
}
