//! Runs the regions of a connector. It has no thread: callers do its work.
//!
//! A region that is at rest is set [`apart`], under a lock of its own, where an operation fires its steps
//! and leaves. All else happens under the scheduler's lock, which first recalls each region that it
//! needs: waiting, steps that enable others elsewhere, second choices, ending and tracing.
//!
//! Locks are taken in this order: the scheduler's, one region's, and that of the functions.

mod apart;
mod chores;
mod habits;
mod operations;
mod parties;
mod presence;
mod settle;
mod timing;
mod vetting;

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use crossbeam_utils::CachePadded;
use reo_automata::code::{CellId, SlotId};
use reo_automata::net::{Kind, Net, PartId};
use reo_automata::partition::RegionId;

pub(crate) use apart::{Door, Threshold};
pub(crate) use operations::{Manner, Progress, Socket};
pub(crate) use parties::{Newcomer, Rebuff};
pub(crate) use presence::Closing;

use crate::ending::{Ending, Scene};
use crate::layout::Layout;
use crate::lazy::Lazy;
use crate::lock::{Guard, SpinLock};
use crate::party::Roster;
use crate::region::{Custodian, Reading, Region, Regions, Rights, Runner};
use crate::time::Alarm;
use apart::{Busy, Outpost};
use chores::Chores;
use presence::Presence;
use settle::Message;

/// A connector, as its ports share it.
pub(crate) struct Connector {
    runner: Runner,
    /// Only once it has timed steps.
    alarm: OnceLock<Arc<Alarm>>,
    scheduler: CachePadded<SpinLock<Scheduler>>,
}

/// Whether a connector still fires steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Running,
    /// All its outputs are closed, or its host has given it up.
    Abandoned,
    /// A user's function panicked.
    Poisoned,
}

/// Is told the ports of each step and whether it is timed, and says whether to go on.
pub(crate) type Tracer = Box<dyn FnMut(&Arc<Net>, Vec<PartId>, bool) -> bool + Send>;

/// Everything behind the scheduler's lock.
#[repr(C)]
pub(crate) struct Scheduler {
    /// How many operations wait at all ports together.
    waiters: u32,
    pub(crate) phase: Phase,
    /// A port has closed or a step may have ended something, and [`Ending`] has yet to hear of it.
    is_stale: bool,
    /// Whether a buffer may hold a value.
    is_used: bool,
    pub(crate) layout: Arc<Layout>,
    pub(crate) regions: Regions,
    outposts: Vec<Arc<CachePadded<Outpost>>>,
    /// How often the connector has moved to a new layout.
    moves: u32,
    /// How many callers have let go of the lock in the middle of their work, and how many wait to move once
    /// none has.
    away: u32,
    movers: u32,
    pub(crate) roster: Option<Box<Roster>>,
    messages: Vec<Message>,
    /// The regions that could fire a second choice.
    unsure: Vec<RegionId>,
    /// The regions that may be apart, or may have changed without [`Ending`] hearing of it.
    unheard: Vec<RegionId>,
    /// Those that are apart in the middle of a step, and how many such steps there have been.
    busy: Vec<Busy>,
    steps_apart: u32,
    ending: Option<Box<Ending>>,
    lazy: Option<Box<Lazy>>,
    pub(crate) tracers: Vec<Tracer>,
    pub(crate) custodian: Option<Box<dyn Custodian>>,
    /// An open joiner counts as one if its parties have any.
    open_outputs: usize,
}

impl Connector {
    /// Fires the steps that need no port. `is_filled` tells whether a buffer starts with a value.
    pub(crate) fn start(
        layout: Arc<Layout>,
        runner: Runner,
        (mut regions, roster): (Regions, Option<Box<Roster>>),
        alarm: OnceLock<Arc<Alarm>>,
        is_filled: bool,
    ) -> Arc<Self> {
        let mut is_restless = false;
        for id in (0..layout.regions.len() as u32).map(RegionId) {
            if !regions[id].is_idle() {
                regions.schedule(id);
                is_restless = true;
            }
        }
        let is_stale = layout.net.may_end_by_itself();
        let own = roster.as_ref().map_or(layout.net.part_count(), |it| it.core.part_count());
        let outputs =
            layout.net.parts().take(own).filter(|&it| layout.net.kind(it) == Kind::Output);
        let scheduler = Scheduler {
            waiters: 0,
            phase: Phase::Running,
            is_stale,
            is_used: is_filled || roster.is_some() || !layout.net.tables().is_empty(),
            open_outputs: outputs.count()
                + roster.as_ref().map_or(0, |it| it.core.joiners_with_outputs()),
            outposts: layout.regions.iter().map(|_| Outpost::new()).collect(),
            layout,
            regions,
            moves: 0,
            away: 0,
            movers: 0,
            roster,
            messages: Vec::new(),
            unsure: Vec::new(),
            unheard: Vec::new(),
            busy: Vec::new(),
            steps_apart: 0,
            ending: None,
            lazy: None,
            tracers: Vec::new(),
            custodian: None,
        };
        let connector =
            Arc::new(Self { scheduler: CachePadded::new(SpinLock::new(scheduler)), runner, alarm });
        if is_restless || is_stale {
            connector.lock().guarded(Locked::settle);
        }
        connector.connect_alarm();
        connector
    }

    #[inline]
    pub(crate) fn lock(&self) -> Locked<'_> {
        let (presence, scheduler) = (Some(self.step_in()), Some(self.scheduler.lock()));
        Locked { connector: self, scheduler, presence, may_yield: false, chores: Chores::default() }
    }
}

/// Holds the scheduler's lock. Dropping it releases the lock, then wakes waiters and drops discarded
/// values, and last resumes a panic that a user's code raised meanwhile.
pub(crate) struct Locked<'a> {
    connector: &'a Connector,
    scheduler: Option<Guard<'a, Scheduler>>,
    presence: Option<Presence>,
    /// Whether it may let go of the lock while a parallel function runs.
    may_yield: bool,
    chores: Chores,
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        self.scheduler = None;
        // Closes that were put off come last: they may panic, and the chores must be done.
        let closes = self.presence.take().and_then(Presence::end);
        if !self.chores.is_empty() {
            self.chores.run();
        }
        drop(closes);
    }
}

impl Deref for Locked<'_> {
    type Target = Scheduler;

    #[inline]
    fn deref(&self) -> &Scheduler {
        self.scheduler.as_ref().expect("the lock is held")
    }
}

impl DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Scheduler {
        self.scheduler.as_mut().expect("the lock is held")
    }
}

impl Scheduler {
    /// 0 until something has ended.
    #[inline]
    fn epoch(&self) -> u32 {
        self.ending.as_ref().map_or(0, |ending| ending.epoch)
    }

    /// Which steps a region at home may fire by itself.
    #[inline(always)]
    fn rights(&self) -> Rights {
        match self.tracers.is_empty() {
            true => Rights {
                epoch: self.epoch(),
                parallel: false,
                second_choices: self.outposts.len() == 1,
            },
            false => Rights::NONE,
        }
    }

    /// A region that is about to change by itself.
    #[inline(always)]
    fn release(&mut self, id: RegionId) -> &mut Region {
        let region = &mut self.regions[id];
        if !region.is_unheard {
            region.is_unheard = true;
            self.unheard.push(id);
        }
        region
    }

    fn scene(&mut self) -> (Scene<'_>, &mut Option<Box<Ending>>) {
        let Self { layout, regions, custodian, ending, roster, .. } = self;
        (
            Scene {
                layout,
                regions,
                custodian: custodian.as_deref(),
                roster: roster.as_deref_mut(),
            },
            ending,
        )
    }
}

impl Locked<'_> {
    /// Does work that may run users' code. A panic poisons the connector, and is resumed once the
    /// lock is released.
    #[inline]
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if self.phase == Phase::Running
            && let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(self)))
        {
            self.poison(payload);
        }
    }

    #[cold]
    fn poison(&mut self, panic: Box<dyn Any + Send>) {
        self.chores.resume(panic);
        self.stop(Phase::Poisoned);
    }

    /// From now on it may let go of the lock while a parallel function runs, unless somebody waits to move.
    #[inline(always)]
    fn allow_yielding(&mut self) {
        self.may_yield = self.layout.has_parallel_functions && self.movers == 0;
    }

    /// Lets go of the lock while it does something that takes long. The layout is the same afterwards.
    fn step_away<R>(&mut self, work: impl FnOnce() -> R) -> R {
        self.away += 1;
        self.scheduler = None;
        let result = work();
        self.scheduler = Some(self.connector.scheduler.lock());
        self.away -= 1;
        result
    }

    /// The scheduler and the chores, to be borrowed together.
    #[inline(always)]
    fn split(&mut self) -> (&mut Scheduler, &mut Chores) {
        (self.scheduler.as_mut().expect("the lock is held"), &mut self.chores)
    }

    /// Disconnects every port, and drops all that the connector holds: it may include the ports of
    /// other connectors, whose users would otherwise wait for ever.
    pub(crate) fn stop(&mut self, phase: Phase) {
        if self.phase != Phase::Running {
            return;
        }
        (self.phase, self.ending) = (phase, None);
        self.recall_all();
        let (Scheduler { layout, regions, .. }, chores) = self.split();
        for (id, blueprint) in (0..).map(RegionId).zip(&layout.regions) {
            let state = &mut regions[id].state;
            for (cell, purpose) in (0..).map(CellId).zip(&blueprint.cells) {
                match layout.net.kind(purpose.part) {
                    kind if kind.is_port() => state.disconnect(cell, kind == Kind::Input),
                    _ => state.dismantle(cell),
                }
            }
            let spare = blueprint.cells.len() as u32..state.values.slots.len() as u32;
            spare.for_each(|slot| state.values.discard(SlotId(slot)));
            chores.collect(state);
        }
    }

    /// Every part as it is now.
    pub(crate) fn read(&mut self) -> Vec<Reading> {
        self.fire_due();
        self.recall_all();
        self.guarded(Self::settle);
        let Scheduler { layout, regions, .. } = &mut **self;
        layout.net.parts().map(|part| regions.read(layout, part)).collect()
    }
}
