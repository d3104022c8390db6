//! Regions that run under locks of their own.
//!
//! A region is set apart while it is at rest: nobody waits in it, it has no step without a port, and no
//! neighbour watches its rings. So a step there enables no other, anywhere. Whoever is about to wait for
//! a ring first recalls the region at its other end, and then looks again. That is why no wake-up is
//! lost, although a step that fires apart has no fence and looks for no waiter.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use reo_automata::partition::RegionId;

use super::chores::Chores;
use super::operations::{Manner, Progress, Socket};
use super::{Connector, Locked, Phase};
use crate::lock::{Guard, SpinLock};
use crate::region::{Entry, Region};
use crate::sync::atomic::{AtomicBool, Ordering::Relaxed};
use crate::value::Hand;
use crate::wait::Status;

/// So many operations in a row must need nobody else before their region is set apart. One that is
/// recalled after every few would only be moved to and fro.
const STREAK: u8 = if cfg!(loom) { 1 } else { 3 };

/// Where a region is while it is apart.
#[repr(C)]
pub(super) struct Outpost {
    /// Whether operations may enter. It is only a hint to those that do not hold the lock.
    is_open: AtomicBool,
    region: SpinLock<Option<Box<Region>>>,
}

type Held<'a> = Guard<'a, Option<Box<Region>>>;

impl Outpost {
    pub(super) fn new() -> Self {
        Self { is_open: AtomicBool::new(false), region: SpinLock::new(None) }
    }
}

impl Connector {
    /// Does an operation in a region that is apart, or gives `None` if it takes the scheduler.
    #[inline(always)]
    pub(super) fn perform_apart(
        &self,
        socket: Socket,
        hand: &mut impl Hand,
        manner: Manner,
    ) -> Option<Progress> {
        let (outpost, port) = (&self.outposts[socket.place.region.index()], socket.place.cell);
        if !outpost.is_open.load(Relaxed) {
            return None;
        }
        let mut held = outpost.region.lock();
        let region = held.as_deref_mut().filter(|_| outpost.is_open.load(Relaxed))?;
        let mut is_done = false;
        let entry = panic::catch_unwind(AssertUnwindSafe(|| {
            loop {
                let entry = region.enter(&self.runner, port, hand);
                let Entry::Open(step) = entry else { return entry };
                if !region.is_harmless(step, region.epoch) {
                    region.leave(port, hand);
                    return Entry::Unknown;
                }
                region.fire(&self.runner, step);
                region.leave(port, hand);
                is_done = true;
                if !hand.has_more() {
                    return entry;
                }
            }
        }));
        let progress = match entry {
            Ok(_) if is_done => Some(Progress::Ended(Status::Done)),
            Ok(entry) => self.refusal(region, socket, entry, manner, region.epoch),
            Err(payload) => return Some(self.poison(held, socket, hand, payload)),
        };
        if region.state.has_chores() {
            finish(held);
        }
        progress
    }

    #[cold]
    fn poison(
        &self,
        mut held: Held<'_>,
        socket: Socket,
        hand: &mut dyn Hand,
        payload: Box<dyn Any + Send>,
    ) -> Progress {
        self.outposts[socket.place.region.index()].is_open.store(false, Relaxed);
        held.iter_mut().for_each(|region| region.is_broken = true);
        drop(held);
        let mut locked = self.lock();
        locked.chores.panic = Some(payload);
        locked.stop(Phase::Poisoned);
        locked.regions[socket.place.region].leave(socket.place.cell, hand);
        Progress::Ended(Status::Disconnected)
    }
}

#[inline(never)]
fn finish(mut held: Held<'_>) {
    let mut chores = Chores::default();
    held.iter_mut().for_each(|region| chores.collect(&mut region.state));
    drop(held);
    chores.run();
}

impl<'a> Locked<'a> {
    /// Notes that an operation has needed nobody else, and sets its region apart if that will pay.
    #[inline]
    pub(super) fn reward(&mut self, id: RegionId) {
        let is_calm = self.phase == Phase::Running && self.tracers.is_empty() && !self.is_stale;
        let epoch = self.epoch();
        let Some(region) = self.regions.home(id).as_mut().filter(|it| it.is_at_rest()) else {
            return;
        };
        region.streak = region.streak.saturating_add(1);
        if region.streak >= STREAK && is_calm {
            region.epoch = epoch;
            let _held = self.set_apart(id);
            self.connector.outposts[id.index()].is_open.store(true, Relaxed);
        }
    }

    fn set_apart(&mut self, id: RegionId) -> Held<'a> {
        if !std::mem::replace(&mut self.regions[id].has_been_apart, true) {
            self.apart.push(id);
        }
        let mut held = self.connector.outposts[id.index()].region.lock();
        *held = self.regions.home(id).take();
        held
    }

    /// Fires a step with only its region locked. Anything may have changed when this returns.
    pub(super) fn fire_apart(&mut self, id: RegionId, fire: impl FnOnce(&mut Region)) {
        let mut held = self.set_apart(id);
        self.busy.push(id);
        self.scheduler = None;
        let region = held.as_mut().expect("it has just been set apart");
        let result = panic::catch_unwind(AssertUnwindSafe(|| fire(region)));
        region.is_broken = result.is_err();
        drop(held);
        self.scheduler = Some(self.connector.scheduler.lock());
        self.recall(id);
        result.unwrap_or_else(|payload| panic::resume_unwind(payload));
    }

    /// Makes sure that a region is not apart. The connector is poisoned if that was broken.
    #[inline]
    pub(crate) fn recall(&mut self, id: RegionId) {
        if self.regions.home(id).is_none() {
            self.bring_home(id);
        }
    }

    #[inline(never)]
    fn bring_home(&mut self, id: RegionId) {
        let outpost = &self.connector.outposts[id.index()];
        outpost.is_open.store(false, Relaxed);
        let mut region = outpost.region.lock().take().expect("the region is apart");
        region.streak = 0;
        let is_broken = region.is_broken;
        *self.regions.home(id) = Some(region);
        self.busy.retain(|&other| other != id);
        self.regions.change(id);
        self.spread(id);
        if is_broken {
            self.stop(Phase::Poisoned);
        }
    }

    /// If a region is running a function, waits for that without holding up the others, and says so.
    /// Then anything may have changed.
    #[inline]
    pub(super) fn yields_to(&mut self, id: RegionId) -> bool {
        if !self.may_yield || self.regions.home(id).is_some() {
            return false;
        }
        let outpost = &self.connector.outposts[id.index()];
        outpost.is_open.store(false, Relaxed);
        let is_running = outpost.region.try_lock().is_none();
        if is_running {
            self.scheduler = None;
            drop(outpost.region.lock());
            self.scheduler = Some(self.connector.scheduler.lock());
        }
        is_running
    }

    /// Makes sure that no region is apart. That takes time only for those that have been.
    pub(crate) fn recall_all(&mut self) {
        self.may_yield = false;
        while let Some(id) = self.apart.pop() {
            self.recall(id);
            self.regions[id].has_been_apart = false;
        }
    }
}
