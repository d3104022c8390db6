//! Fires steps, in one region after the other, until none is enabled.

use reo_automata::code::CellId;
use reo_automata::partition::RegionId;
use reo_automata::search::Choice;

use super::apart::Busy;
use super::vetting::Detours;
use super::{Locked, Phase, Scheduler};
use crate::ending::{Ending, Harm};
use crate::layout::{Place, Program, StepId};
use crate::lazy::{Found, Lazy, Scope};
use crate::region::{Course, Finder, Next, Region};
use crate::value::Hand;

/// What one end of a ring has to tell the other. Each names the end that it is for.
#[derive(Clone, Copy)]
pub(super) enum Message {
    /// The other end waits for this one to move.
    Watch(Place),
    /// The other end knows that now, but had moved before.
    Watching(Place),
    /// The other end has moved.
    Moved(Place),
}

/// A step that is enabled.
pub(super) enum Chosen {
    Listed(StepId),
    Found(Box<Found>),
}

impl Chosen {
    /// At least those of its parts that have a state or a preference.
    fn choices<'a>(&'a self, finder: &'a Finder) -> &'a [Choice] {
        match (self, finder) {
            (Self::Found(found), _) => &found.choices,
            (&Self::Listed(id), Finder::Listed(listed)) => &listed.listing.step(id).choices,
            (Self::Listed(_), Finder::Lazy(_)) => unreachable!("the region is listed"),
        }
    }

    #[inline]
    fn program<'a>(&'a self, finder: &'a Finder) -> &'a Program {
        match (self, finder) {
            (Self::Found(found), _) => &found.program,
            (&Self::Listed(id), Finder::Listed(listed)) => &listed.listing.step(id).program,
            (Self::Listed(_), Finder::Lazy(_)) => unreachable!("the region is listed"),
        }
    }
}

impl Locked<'_> {
    /// Fires steps until none is enabled, and fails what can no longer complete.
    #[inline]
    pub(super) fn settle(&mut self) {
        while self.phase == Phase::Running {
            if self.is_stale {
                self.catch_up();
            } else if let Some(&message) = self.messages.last() {
                self.deliver(message);
            } else if let Some(id) = self.regions.next_due() {
                while self.yields_to(id) {}
                self.run(id, false);
            } else if self.unsure.is_empty()
                && !self.ending.as_ref().is_some_and(|it| it.needs_review())
            {
                return;
            } else {
                self.decide();
            }
        }
    }

    /// The same, and waits for the steps that other callers are in the middle of. Whatever is refused
    /// after this, no step that anybody has seen could have made it succeed.
    pub(super) fn settle_fully(&mut self) {
        self.may_yield = false;
        while let Some(&Busy { region, .. }) = self.busy.last() {
            self.recall(region);
        }
        self.settle();
    }

    /// Fires what a custodian has put off, in the regions that it has marked as changed. If the may-fire analysis
    /// `has_presumed` the outcome of a guard that can now be run, it starts afresh.
    #[cfg(feature = "remote")]
    pub(crate) fn stir(&mut self, has_presumed: bool) {
        if has_presumed && self.ending.take().is_some() {
            self.is_stale = true;
        }
        self.guarded(Self::settle);
    }

    /// Does what must wait until no other step is enabled or under way.
    #[inline(never)]
    fn decide(&mut self) {
        self.may_yield = false;
        if let Some(&Busy { region, .. }) = self.busy.last() {
            self.recall(region);
        } else if let Some(&last) = self.unsure.iter().max() {
            // What the reader of a queue does may spare its writer a second choice.
            self.unsure.retain(|&other| other != last);
            self.run(last, true);
        } else if self.unheard.is_empty() {
            if let (mut scene, Some(ending)) = self.scene() {
                ending.review(&mut scene);
            }
        } else {
            self.recall_all();
        }
    }

    #[inline(never)]
    fn catch_up(&mut self) {
        self.recall_all();
        self.is_stale = false;
        let is_running = self.phase == Phase::Running;
        let (mut scene, ending) = self.scene();
        if is_running {
            ending
                .get_or_insert_with(|| Box::new(Ending::new(&mut scene)))
                .cut(&mut scene, Harm::Perhaps);
        }
    }

    #[inline(always)]
    fn deliver(&mut self, message: Message) {
        let (Message::Watch(place) | Message::Watching(place) | Message::Moved(place)) = message;
        if self.yields_to(place.region) {
            return;
        }
        self.messages.pop();
        self.recall(place.region);
        let Place { region: id, cell } = place;
        let Scheduler { layout, regions, messages, lazy, moves, .. } = &mut **self;
        let far = layout.purpose(place).far.expect("it is an end of a ring");
        let region = &mut regions[id];
        match message {
            Message::Watch(_) => {
                let was_watched =
                    std::mem::replace(&mut region.state.cells[cell.index()].is_watched, true);
                region.watched += u32::from(!was_watched);
                // Its own end tells as much, and this saves the message in the usual case.
                let now = region.state.refresh(cell);
                if now.level != if far.region < id { now.capacity } else { 0 } {
                    messages.push(Message::Watching(far));
                }
                return;
            }
            Message::Watching(_) => {}
            Message::Moved(_) => {
                let was = std::mem::take(&mut region.state.cells[cell.index()].is_watching);
                region.state.watching -= u32::from(was);
            }
        }
        region.state.refresh(cell);
        match &mut regions.schedule(id).finder {
            Finder::Listed(listed) => listed.reconsider(cell),
            // This is no change of its own, which it would have to tell a watcher of.
            Finder::Lazy(agenda) => {
                let lazy = lazy.get_or_insert_with(|| Box::new(Lazy::new(&layout.net, *moves)));
                lazy.notice(agenda, cell, layout.purpose(place).part);
            }
        }
    }

    /// Passes on the changes in a region that cannot wait.
    #[inline(always)]
    pub(super) fn spread(&mut self, id: RegionId) {
        let (scheduler, chores) = self.split();
        let region = scheduler.release(id);
        chores.collect(&mut region.state);
        let is_urgent = region.is_disturbed
            || region.watched > 0
            || !matches!(&region.finder, Finder::Listed(listed) if !listed.is_long());
        while let Some(cell) = scheduler.regions[id].state.new_watches.pop() {
            let far = scheduler.layout.purpose(Place { region: id, cell }).far;
            scheduler.messages.extend(far.map(Message::Watch));
        }
        if is_urgent {
            self.hear(id);
        }
    }

    /// Tells all whom it concerns of every change in a region.
    #[inline(never)]
    pub(super) fn hear(&mut self, id: RegionId) {
        let (Scheduler { layout, regions, messages, ending, lazy, waiters, moves, .. }, chores) =
            self.split();
        let Region { state, finder, watched, reported, is_disturbed, .. } = &mut regions[id];
        let purposes = &layout.regions[id.index()].cells;
        while let Some(cell) = state.next_changed() {
            match finder {
                Finder::Listed(listed) if !*is_disturbed && !listed.is_long() => {}
                Finder::Listed(listed) => listed.notice(state, cell),
                Finder::Lazy(agenda) => {
                    let lazy = lazy.get_or_insert_with(|| Box::new(Lazy::new(&layout.net, *moves)));
                    lazy.notice(agenda, cell, purposes[cell.index()].part);
                }
            }
            if state.cells[cell.index()].is_watched {
                (state.cells[cell.index()].is_watched, *watched) = (false, *watched - 1);
                messages.extend(purposes[cell.index()].far.map(Message::Moved));
            }
            if let Some(ending) = ending {
                ending.notice(purposes[cell.index()].part);
            }
        }
        let now = state.waiting + state.observers;
        (*waiters, *is_disturbed) = (*waiters + now - std::mem::replace(reported, now), false);
        chores.collect(state);
    }

    /// Fires the steps of one region. If the caller `is_sure`, the first may be a second choice.
    #[inline(never)]
    pub(super) fn run(&mut self, id: RegionId, mut is_sure: bool) {
        let connector = self.connector;
        self.recall(id);
        let (mut detours, mut has_vetted) = (Detours::default(), false);
        loop {
            self.spread(id);
            if self.phase != Phase::Running {
                return;
            } else if self.is_stale {
                // What has been cut off must not fire once more.
                self.regions.schedule(id);
                break;
            }
            let is_fussy = self.regions[id].state.is_fussy() || !detours.is_empty();
            let rights = self.rights();
            if !is_sure && !is_fussy && self.regions[id].proceed(&connector.runner, rights) {
                break;
            }
            // That may have fired steps, and one that goes on apart must leave nothing untold.
            self.spread(id);
            is_sure &= self.messages.is_empty();
            match self.next(id, is_sure || self.outposts.len() == 1) {
                Next::Fire(step) => {
                    has_vetted |= is_fussy;
                    if !is_fussy || self.vet(id, &step, &mut detours) {
                        // Whoever came in meanwhile must not find operations passed over.
                        self.may_yield &= detours.is_empty();
                        self.fire(id, &step, None);
                        is_sure = false;
                        if has_vetted {
                            detours.end(&mut self.regions[id]);
                        }
                    }
                    if let (Chosen::Found(found), Some(lazy)) = (step, &mut self.lazy) {
                        lazy.spare = Some(found);
                    }
                }
                Next::Nothing if is_fussy && detours.try_others(&mut self.regions[id]) => {}
                Next::Nothing => break,
                Next::Unsure => break self.unsure.push(id),
            }
        }
        if !detours.is_empty() {
            detours.end(&mut self.regions[id]);
        }
        self.spread(id);
    }

    #[inline]
    fn next(&mut self, id: RegionId, is_sure: bool) -> Next<Chosen> {
        let runner = &self.connector.runner;
        let Region { state, finder, .. } = &mut self.regions[id];
        match finder {
            Finder::Listed(listed) => listed.next(state, runner, is_sure).map(Chosen::Listed),
            Finder::Lazy(_) => self.search(id, is_sure),
        }
    }

    #[inline(never)]
    fn search(&mut self, id: RegionId, is_sure: bool) -> Next<Chosen> {
        let Scheduler { layout, regions, lazy, custodian, is_stale, ending, moves, .. } =
            &mut **self;
        let Region { state, finder: Finder::Lazy(agenda), .. } = &mut regions[id] else {
            unreachable!("the region is lazy")
        };
        if agenda.until_listed == Some(0) {
            regions[id].relist(layout, id);
            regions.change(id);
            return Next::Nothing;
        }
        let (lazy, custodian) = (
            lazy.get_or_insert_with(|| Box::new(Lazy::new(&layout.net, *moves))),
            custodian.as_deref(),
        );
        let scope = &mut Scope { layout, region: id, state, custodian };
        let next = lazy.next(scope, agenda, is_sure);
        if let (Next::Fire(found), Some(custodian)) = (&next, custodian) {
            match found.course(scope, custodian) {
                Course::Fire if !custodian.holds_back(layout, regions, &found.choices) => {}
                Course::Fire | Course::Skip => {
                    *is_stale |= ending.is_some();
                    regions.change(id);
                    return Next::Nothing;
                }
                Course::Stop => return Next::Nothing,
            }
        }
        next.map(Chosen::Found)
    }

    /// Fires a step. The `caller` is an operation that has only [entered](Region::enter) its port.
    #[inline]
    pub(super) fn fire(
        &mut self,
        id: RegionId,
        step: &Chosen,
        caller: Option<(CellId, &mut dyn Hand)>,
    ) {
        if !step.program(&self.regions[id].finder).overwrites.is_empty() {
            self.make_room(id, step);
        }
        let runner = &self.connector.runner;
        let fire = |region: &mut Region| {
            let port = caller.as_ref().map(|&(port, _)| port);
            match (step, &mut region.finder) {
                (Chosen::Found(found), _) => region.state.fire(&found.program, runner, port),
                (Chosen::Listed(id), Finder::Listed(it)) => {
                    it.fire(&mut region.state, runner, *id, port)
                }
                (Chosen::Listed(_), Finder::Lazy(_)) => unreachable!("the region is listed"),
            }
            caller.into_iter().for_each(|(port, hand)| region.leave(port, hand));
        };
        let epoch = self.epoch();
        let is_harmless = match (step, &self.regions[id].finder) {
            (Chosen::Listed(step), Finder::Listed(listed)) => {
                listed.turns.is_harmless(*step, epoch)
            }
            _ => epoch == 0,
        };
        if self.may_yield
            && self.tracers.is_empty()
            && step.program(&self.regions[id].finder).is_parallel
        {
            if !self.fire_apart(id, is_harmless, fire) {
                return;
            } else if self.epoch() != epoch || self.is_stale {
                self.is_stale = true;
                return;
            }
        } else {
            fire(&mut self.regions[id]);
            if !self.tracers.is_empty() {
                self.trace(id, step);
            }
        }
        if !is_harmless {
            self.assess(id, step);
        }
    }

    /// Drops the oldest value of each full ring that a step is about to write. Their readers stay at home until
    /// it has fired, so none can take a value that another has already seen overwritten.
    #[inline(never)]
    fn make_room(&mut self, id: RegionId, step: &Chosen) {
        let Scheduler { layout, regions, .. } = &mut **self;
        let Region { state, finder, streak, .. } = &mut regions[id];
        let (rings, purposes) =
            (&step.program(finder).overwrites, &layout.regions[id.index()].cells);
        let mut readers = Vec::new();
        for &ring in rings {
            if state.is_full(ring) {
                readers.reserve(rings.len() - readers.len());
                readers.extend(purposes[ring.index()].far);
                state.cells[ring.index()].level -= 1;
                *streak = 0;
            }
        }
        for Place { region, cell } in readers {
            self.recall(region);
            let (scheduler, chores) = self.split();
            let reader = scheduler.release(region);
            reader.state.evict(cell);
            chores.collect(&mut reader.state);
            if !reader.is_idle() {
                // A receive may be waiting for the dropped value to come from its site.
                scheduler.regions.change(region);
            }
        }
    }

    #[cold]
    fn trace(&mut self, region: RegionId, step: &Chosen) {
        let Scheduler { layout, regions, tracers, .. } = &mut **self;
        let ports = step.program(&regions[region].finder).code.ports.iter();
        let ports: Vec<_> =
            ports.map(|&cell| layout.purpose(Place { region, cell }).part).collect();
        let is_timed =
            |it: &Choice| layout.net.row(it.part, it.alternative).is_some_and(|row| row.is_timed);
        let is_timed = step.choices(&regions[region].finder).iter().any(is_timed);
        tracers.retain_mut(|tracer| tracer(&layout.net, ports.clone(), is_timed));
    }

    /// Finds out whether a step that has just fired may have ended anything.
    #[inline(never)]
    fn assess(&mut self, region: RegionId, step: &Chosen) {
        let Scheduler { regions, ending: Some(ending), .. } = &mut **self else { return };
        if matches!(step, &Chosen::Listed(id) if ending.acquits(regions, region, id)) {
            return;
        }
        self.recall_all();
        let (mut scene, Some(ending)) = self.scene() else { return };
        let harm = match step {
            Chosen::Listed(id) => ending.assess_listed(&mut scene, region, *id),
            Chosen::Found(found) => ending.assess_found(&mut scene, region, &found.choices),
        };
        let epoch = ending.epoch;
        match (harm, step, &mut self.regions[region].finder) {
            (Harm::Never, Chosen::Listed(id), Finder::Listed(it)) => it.turns.acquit(*id, epoch),
            (Harm::NotWhileStocked(queue), Chosen::Listed(id), Finder::Listed(it)) => {
                it.turns.acquit_while_stocked(*id, epoch, queue)
            }
            (Harm::Perhaps, ..) => {
                self.release(region);
                self.is_stale = true;
            }
            _ => {}
        }
    }
}
