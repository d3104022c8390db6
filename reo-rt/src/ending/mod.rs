//! What follows when ports close and automata reach final states.
//!
//! Operations that can no longer complete fail, queues that lead nowhere are cut off, and automata
//! learn which of their inputs have ended. None of this exists until the first port closes, unless
//! an automaton can bring an end about by itself. It works when something is lost for good, which
//! begins a new *epoch*, and after the few steps that are not [harmless](harm).

mod facts;
mod future;
mod guards;
mod harm;
mod leaving;
mod mirror;
mod outlook;

use std::panic::{self, AssertUnwindSafe};

use reo_automata::net::{Condition, Kind, Net, PartId, Table};
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

pub(crate) use facts::Harm;
pub(crate) use mirror::Scene;

use crate::layout::{Place, StepId};
use crate::region::{Body, Finder, Reading, Regions, Tenancy};
use crate::wait::Status;
use facts::Fact;
use future::Closed;
use harm::Dossier;
use leaving::Leaving;
use mirror::{Mirror, is_lost};
use outlook::Outlook;

pub(crate) struct Ending {
    pub(crate) epoch: u32,
    mirror: Mirror,
    live: Outlook,
    /// Only once an output or a joiner has closed.
    cuts: Option<Cuts>,
    leaving: Leaving,
    /// The sends, by port and turn, whose values have yet to be looked at.
    offers: Vec<(PartId, u64)>,
    /// For each region, for each step.
    dossiers: Vec<Vec<Dossier>>,
    changes: Vec<(PartId, Reading)>,
}

struct Cuts {
    without_outputs: Outlook,
    with_all_ports: Outlook,
    may_be_cut: Vec<bool>,
}

impl Cuts {
    fn new(net: &Net, mirror: &Mirror) -> Self {
        let observed = net.observed_buffers();
        let may_be_cut = |part: PartId| match net.kind(part) {
            Kind::Buffer(buffer) => buffer.blocks() && observed[part.index()],
            kind => kind == Kind::Detachable,
        };
        let [without_outputs, with_all_ports] =
            [Closed::Outputs, Closed::None].map(|closed| Outlook::new(net, mirror, closed));
        let may_be_cut = net.parts().map(may_be_cut).collect();
        let mut cuts = Self { without_outputs, with_all_ports, may_be_cut };
        net.parts().for_each(|part| cuts.look_at(net, part));
        cuts
    }

    /// Begins to ask whether a part is cut off.
    fn look_at(&mut self, net: &Net, part: PartId) {
        if let Kind::Table(table) = net.kind(part) {
            let outputs =
                watched_ends(net.table(table)).filter(|&end| end >= net.part(part).inputs);
            outputs.for_each(|end| self.without_outputs.doubt((part, Fact::Arrives(end))));
        } else if self.may_be_cut[part.index()] {
            self.without_outputs.doubt((part, Fact::Leaves));
        }
    }
}

fn present(net: &Net, mirror: &Mirror) -> impl Iterator<Item = PartId> {
    net.parts().filter(|part| mirror.readings[part.index()].tenancy == Tenancy::Present)
}

/// Begins to ask whether a port can still fire, or an input of an automaton has ended.
fn look_at(live: &mut Outlook, net: &Net, part: PartId) {
    match net.kind(part) {
        Kind::Input => {
            [Fact::Fires, Fact::Carries].into_iter().for_each(|it| live.doubt((part, it)))
        }
        Kind::Output => live.doubt((part, Fact::Fires)),
        Kind::Table(table) => {
            let inputs = watched_ends(net.table(table)).filter(|&end| end < net.part(part).inputs);
            inputs.for_each(|input| live.doubt((part, Fact::Arrives(input))));
        }
        _ => {}
    }
}

/// The ends that a `closed` of an automaton names.
fn watched_ends(table: &Table) -> impl Iterator<Item = u32> {
    let asked = table.rows.iter().fold(0, |mask, row| mask | row.closed);
    (0..u64::BITS).filter(move |end| asked >> end & 1 == 1)
}

/// Makes `closed` hold for an end of an automaton.
fn close_end(scene: &mut Scene<'_>, part: PartId, end: u32) {
    let Place { region, cell } = place(scene, part);
    if let Body::Function(_, ended) = &mut scene.regions.change(region).change(cell).body {
        *ended |= 1 << end;
    }
    scene.regions[region].has_ended_input = true;
}

fn place(scene: &Scene<'_>, part: PartId) -> Place {
    scene.layout.place(part).expect("the part has a state")
}

impl Ending {
    /// No region may be apart.
    pub(crate) fn new(scene: &mut Scene<'_>) -> Self {
        let (net, mirror) = (&*scene.layout.prospect, Mirror::new(scene));
        let mut live = Outlook::new(net, &mirror, Closed::All);
        let mut leaving = Leaving::default();
        for part in present(net, &mirror) {
            look_at(&mut live, net, part);
            if is_lost(net, part, &mirror.readings[part.index()]) {
                leaving.touch(scene.layout, part);
            }
        }
        let is_closed_output =
            |it: PartId| net.kind(it) == Kind::Output && mirror.readings[it.index()].is_closed;
        let has_cuts = net.parts().any(is_closed_output)
            || scene.roster.as_ref().is_some_and(|it| it.has_closed());
        let cuts = has_cuts.then(|| Cuts::new(net, &mirror));
        let (offers, dossiers, changes) = Default::default();
        Self { epoch: 1, mirror, live, cuts, leaving, offers, dossiers, changes }
    }

    /// Whether a party that took this vacant seat could use a port, if it has any. No region may be apart.
    pub(crate) fn welcomes(&mut self, scene: &mut Scene<'_>, seat: usize) -> bool {
        self.cut(scene, Harm::Never);
        let layout = scene.layout;
        let mut ports = layout.net.ports()[layout.seating.seats[seat].ports.clone()]
            .iter()
            .flatten()
            .peekable();
        ports.peek().is_none()
            || ports.any(|&port| self.live.allows(scene, &self.mirror, (port, Fact::Fires)))
    }

    /// Takes in that a part has changed. That is looked at in the next [`cut`](Self::cut).
    #[inline]
    pub(crate) fn notice(&mut self, part: PartId) {
        self.mirror.notice(part);
    }

    /// Whether an earlier proof shows that a step of a list, which has just fired, was harmless.
    #[inline]
    pub(crate) fn acquits(&self, regions: &mut Regions, region: RegionId, step: StepId) -> bool {
        let dossier = self.dossiers.get(region.index()).and_then(|it| it.get(step.0 as usize));
        dossier.is_some_and(|it| it.epoch == self.epoch && it.acquits(regions))
    }

    /// Judges such a step. No region may be apart.
    pub(crate) fn assess_listed(
        &mut self,
        scene: &mut Scene<'_>,
        region: RegionId,
        step: StepId,
    ) -> Harm {
        fn grown<T: Default>(all: &mut Vec<T>, at: usize) -> &mut T {
            all.resize_with(all.len().max(at + 1), T::default);
            &mut all[at]
        }
        let dossier = grown(grown(&mut self.dossiers, region.index()), step.0 as usize);
        if dossier.epoch != self.epoch {
            *dossier = Dossier::new(self.epoch);
        }
        dossier.assess(&mut self.live, scene, &self.mirror, region, step)
    }

    /// Judges one that a search has found. No region may be apart.
    pub(crate) fn assess_found(
        &mut self,
        scene: &mut Scene<'_>,
        region: RegionId,
        choices: &[Choice],
    ) -> Harm {
        let before = self.live.effort();
        let harm = harm::assess_once(&mut self.live, scene, &self.mirror, choices);
        if let Finder::Lazy(agenda) = &mut scene.regions[region].finder {
            agenda.charge(self.live.effort().wrapping_sub(before));
        }
        harm
    }

    /// Catches up with all changes, and acts on every end that they cut off. No region may be apart.
    pub(crate) fn cut(&mut self, scene: &mut Scene<'_>, harm: Harm) {
        self.catch_up(scene, harm);
        loop {
            self.catch_up(scene, Harm::Never);
            // What a party's closed outputs cut off inside it decides which of its arrows can still fire.
            if !self.cut_next(scene) && !self.leaving.proceed(scene, &mut self.mirror) {
                return;
            }
        }
    }

    /// Acts on the next end that is cut off, and tells whether there was one.
    fn cut_next(&mut self, scene: &mut Scene<'_>) -> bool {
        let Self { cuts: Some(cuts), mirror, .. } = self else { return false };
        while cuts.with_all_ports.next_doubt().is_some() {}
        while let Some(claim @ (part, fact)) = cuts.without_outputs.next_doubt() {
            let Reading { tenancy, is_dead, .. } = mirror.readings[part.index()];
            let is_asked = match (fact, tenancy) {
                (Fact::Arrives(_), _) => tenancy == Tenancy::Present,
                _ => cuts.may_be_cut[part.index()] && tenancy != Tenancy::Gone,
            };
            if !is_asked
                || tenancy == Tenancy::Vacant && is_dead
                || cuts.without_outputs.allows(scene, mirror, claim)
                || !cuts.with_all_ports.allows(scene, mirror, claim)
            {
                continue;
            }
            if let Fact::Arrives(output) = fact {
                close_end(scene, part, output);
                continue;
            }
            mirror.notice(part);
            let own = place(scene, part);
            if scene.layout.prospect.kind(part) == Kind::Detachable {
                scene.regions.change(own.region).change(own.cell).level = 1;
                scene.regions[own.region].unlist(scene.layout, own.region);
            } else if tenancy == Tenancy::Vacant {
                // There is no queue yet. That of the party which comes is cut off in its turn.
                scene.regions.cell(own).is_dead = true;
                return true;
            } else {
                for end in scene.layout.places(part) {
                    scene.regions.change(end.region).dismantle(end.cell);
                }
            }
            cuts.may_be_cut[part.index()] = false;
            return true;
        }
        false
    }

    fn catch_up(&mut self, scene: &mut Scene<'_>, mut harm: Harm) {
        let Self { mirror, live, cuts, leaving, changes, epoch, .. } = self;
        let (net, mut has_closed_output) = (&*scene.layout.prospect, false);
        let was_intact = mirror.is_intact;
        mirror.update(scene, changes);
        for &(part, before) in changes.iter() {
            let now = &mirror.readings[part.index()];
            if now.tenancy != Tenancy::Present {
                continue;
            } else if before.tenancy == Tenancy::Vacant {
                look_at(live, net, part);
                cuts.iter_mut().for_each(|cuts| cuts.look_at(net, part));
            }
            if is_lost(net, part, now)
                && (before.tenancy == Tenancy::Vacant || !is_lost(net, part, &before))
            {
                leaving.touch(scene.layout, part);
            }
        }
        let own = leaving.outlook.as_mut();
        let mut outlooks = match cuts {
            Some(it) => {
                [Some(&mut it.without_outputs), Some(&mut it.with_all_ports), own, Some(live)]
            }
            None => [None, None, own, Some(live)],
        };
        for &(part, before) in changes.iter() {
            let (kind, now) = (net.kind(part), &mirror.readings[part.index()]);
            has_closed_output |= kind == Kind::Output && now.is_closed;
            let is_for_good = match kind {
                Kind::Detachable => now.level != before.level,
                _ => !mirror.is_round_trip(net, part, [before.level, now.level]),
            };
            let lasting = |it: &Reading| (it.is_closed, it.is_dead, it.capacity, it.tenancy);
            if is_for_good || lasting(now) != lasting(&before) {
                (*epoch, harm) = (*epoch + 1, Harm::Perhaps);
                outlooks
                    .iter_mut()
                    .flatten()
                    .for_each(|outlook| outlook.observe_event(net, mirror, part));
            }
            if before.tenancy == Tenancy::Vacant && now.tenancy != before.tenancy {
                outlooks
                    .iter_mut()
                    .flatten()
                    .for_each(|outlook| outlook.observe_arrival(net, part));
            }
        }
        for outlook in outlooks.into_iter().flatten() {
            if was_intact && !mirror.is_intact {
                outlook.observe_first_loss(net);
            }
            if harm == Harm::Perhaps {
                outlook.observe_harm();
            }
            changes.iter().for_each(|&change| outlook.observe(scene, mirror, change, harm));
        }
        if has_closed_output {
            cuts.get_or_insert_with(|| Cuts::new(net, mirror));
        }
    }

    /// Whether it is known that any operation at a port may yet complete.
    #[inline]
    pub(crate) fn vouches_for(&self, port: PartId) -> bool {
        self.live.has_shown((port, Fact::Fires))
            && (!self.mirror.tested[port.index()]
                || self.live.has_shown((port, Fact::Recurs(Condition::Pending))))
    }

    /// Asks for the next [`review`](Self::review) to look at an operation that waits.
    pub(crate) fn ask(&mut self, port: PartId, turn: Option<u64>) {
        self.live.doubt((port, Fact::Fires));
        if self.mirror.tested[port.index()] {
            self.offers.extend(turn.map(|turn| (port, turn)));
        }
    }

    #[inline]
    pub(crate) fn needs_review(&self) -> bool {
        self.live.has_doubts() || !self.offers.is_empty()
    }

    /// Fails the waiting operations that can no longer complete, and tells automata which inputs
    /// have ended. No region may be apart, and no step enabled.
    pub(crate) fn review(&mut self, scene: &mut Scene<'_>) {
        self.cut(scene, Harm::Never);
        self.live.sort_doubts();
        while let Some(claim @ (part, fact)) = self.live.next_doubt() {
            let Place { region, cell } = place(scene, part);
            scene.regions[region].state.cells[cell.index()].is_doubtful = true;
            match fact {
                _ if self.mirror.readings[part.index()].tenancy != Tenancy::Present => {}
                Fact::Arrives(input) if !self.live.allows(scene, &self.mirror, claim) => {
                    close_end(scene, part, input)
                }
                Fact::Fires
                    if scene.regions[region].state.is_awaited(cell)
                        && !self.live.allows(scene, &self.mirror, claim) =>
                {
                    let is_input = scene.layout.prospect.kind(part) == Kind::Input;
                    scene.regions.change(region).disconnect(cell, is_input);
                }
                Fact::Carries if self.mirror.tested[part.index()] => {
                    let turns = scene.regions[region].state.turns(cell, false);
                    self.offers.extend(turns.into_iter().map(|turn| (part, turn)));
                }
                _ => {}
            }
        }
        for (port, turn) in std::mem::take(&mut self.offers) {
            self.review_offer(scene, port, turn);
        }
    }

    /// Fails a waiting send if no step will take its value.
    fn review_offer(&mut self, scene: &mut Scene<'_>, port: PartId, turn: u64) {
        let Place { region, cell } = place(scene, port);
        if self.live.allows(scene, &self.mirror, (port, Fact::Recurs(Condition::Pending)))
            || !scene.regions[region].state.trade_offers(cell, turn)
        {
            return;
        }
        let is_first = scene.regions[region].state.first(cell).is_some_and(|it| it.turn() == turn);
        // If a guard panics, each send must still get its own value back.
        let ask = AssertUnwindSafe(|| self.live.carries(scene, &self.mirror, port, is_first));
        let is_carried = panic::catch_unwind(ask);
        scene.regions[region].state.trade_offers(cell, turn);
        if !is_carried.unwrap_or_else(|payload| panic::resume_unwind(payload)) {
            scene.regions.change(region).end(cell, turn, Status::Disconnected);
        }
    }
}
