//! Regions that run under locks of their own.
//!
//! A region is set apart while it is at rest: nobody waits in it, and neither it nor a neighbour watches
//! a ring between them. So a step there enables none in another region. Whoever is about to wait for
//! a ring first recalls the region at its other end, and then looks again. That is why no wake-up is
//! lost, although a step that fires apart has no fence and looks for no waiter.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use crossbeam_utils::CachePadded;
use reo_automata::code::CellId;
use reo_automata::partition::RegionId;

use super::chores::Chores;
use super::operations::{Manner, Progress, Socket};
use super::presence::is_inside_any;
use super::{Connector, Locked, Phase};
use crate::lock::{Guard, SpinLock};
use crate::region::{Entry, Region, Rights, Shortcut};
use crate::sync::atomic::{AtomicBool, Ordering::Relaxed};
use crate::value::{Carrier, Hand};
use crate::wait::Status;

/// So many operations in a row must need nobody else before their region is set apart. One that is
/// recalled after every few would only be moved to and fro.
const STREAK: u8 = if cfg!(loom) { 1 } else { 3 };
/// The same for a connector's only region, which gains less by being apart.
const LONE_STREAK: u8 = if cfg!(loom) { 1 } else { 16 };

/// Where a region is while it is apart.
#[repr(C)]
pub(crate) struct Outpost {
    /// Whether operations may enter. It is only a hint to those that do not hold the lock.
    is_open: AtomicBool,
    quarters: SpinLock<Quarters>,
}

#[derive(Default)]
#[repr(C)]
struct Quarters {
    shortcut: Shortcut,
    region: Option<Box<Region>>,
}

type Held<'a> = Guard<'a, Quarters>;

/// The lock of a region that is apart, for an operation that could not take the [`Shortcut`].
pub(crate) struct Threshold<'a>(Option<Held<'a>>);

/// What a handle keeps of its port, to take the [`Shortcut`] at once.
#[derive(Clone)]
pub(crate) struct Door {
    outpost: Arc<CachePadded<Outpost>>,
    port: CellId,
}

impl Outpost {
    pub(super) fn new() -> Arc<CachePadded<Self>> {
        let quarters = SpinLock::new(Quarters::default());
        Arc::new(Self { is_open: AtomicBool::new(false), quarters }.into())
    }
}

impl Door {
    /// Does an operation by the shortcut if it can, with as many values as `carrier` has and the ring
    /// allows. Otherwise it tells how far it has got.
    #[inline(always)]
    pub(crate) fn hurry<const IS_INPUT: bool>(
        &self,
        carrier: &mut impl Carrier,
    ) -> Result<(), Threshold<'_>> {
        if !self.outpost.is_open.load(Relaxed) || is_inside_any() {
            return Err(Threshold(None));
        }
        let mut held = self.outpost.quarters.lock();
        let Quarters { shortcut, region } = &mut *held;
        let is_done = (shortcut.serves(self.port) || shortcut.turn_to(self.port, region))
            && if IS_INPUT { shortcut.send(carrier) } else { shortcut.receive(carrier) };
        if is_done { Ok(()) } else { Err(Threshold(Some(held))) }
    }

    /// Goes on with such an operation if its region is apart, and gives `None` if it takes the scheduler.
    #[inline(always)]
    pub(crate) fn enter(
        &self,
        Threshold(held): Threshold<'_>,
        (connector, socket): (&Connector, &Socket),
        carrier: &mut impl Carrier,
        manner: Manner,
    ) -> Option<Progress> {
        let held = held?;
        if !held.shortcut.serves(self.port) {
            let is_open = self.outpost.is_open.load(Relaxed);
            is_open.then(|| connector.enter_apart(held, socket, carrier, manner))?
        } else if let Manner::Linger(_) = manner {
            Some(Progress::Lingers(held.shortcut.capacity))
        } else {
            connector.refusal(held.region.as_ref()?, socket, Entry::Blocked, manner)
        }
    }

    /// One that never opens.
    pub(crate) fn shut() -> Self {
        Self { outpost: Outpost::new(), port: CellId(0) }
    }
}

impl Connector {
    pub(crate) fn door(&self, Socket { place, .. }: Socket) -> Door {
        Door { outpost: self.outposts[place.region.index()].clone(), port: place.cell }
    }

    /// How many values a buffer holds, and how many places it was given. Its region stays where it is.
    pub(crate) fn measure(&self, id: RegionId, buffer: CellId) -> (usize, u32) {
        // A function of this connector must not get as far as a lock.
        drop(self.step_in().end());
        if self.is_due() {
            self.lock().fire_due();
        }
        let measure = |region: &mut Region| {
            let cell = region.state.refresh(buffer);
            (cell.level as usize, cell.places)
        };
        loop {
            let mut held = self.outposts[id.index()].quarters.lock();
            if let Quarters { shortcut, region: Some(region) } = &mut *held {
                let (len, places) = measure(region);
                return (shortcut.len(buffer).unwrap_or(len), places);
            }
            drop(held);
            if let Some(region) = self.lock().regions.home(id) {
                return measure(region);
            }
        }
    }

    #[inline(never)]
    fn enter_apart(
        &self,
        mut held: Held<'_>,
        socket: &Socket,
        carrier: &mut impl Carrier,
        manner: Manner,
    ) -> Option<Progress> {
        if self.is_due() {
            return None;
        }
        let Quarters { shortcut, region } = &mut *held;
        let (region, port) = (region.as_deref_mut()?, socket.place.cell);
        shortcut.close(region);
        let second_choices = self.outposts.len() == 1;
        let rights = Rights { epoch: region.epoch, parallel: true, second_choices };
        let (mut is_done, mut is_settled, presence) = (false, true, self.step_in());
        let entry = panic::catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || loop {
                let entry = region.enter(&self.runner, (port, carrier), rights, |_| false);
                if entry != Entry::Passed {
                    return entry;
                }
                is_done = true;
                is_settled = region.follow(&self.runner, rights) && region.state.watching == 0;
                if !is_settled || !carrier.has_more() {
                    return entry;
                }
            },
        ));
        let closes = presence.end();
        let entry = match entry {
            Ok(entry) => entry,
            Err(payload) => return Some(self.poison(held, socket, carrier, payload, is_done)),
        };
        if let Entry::Open(_) | Entry::Blocked = entry {
            region.leave(port, carrier);
        }
        let progress = if !is_settled {
            return Some(self.hand_over(held, socket.place.region));
        } else if is_done {
            // Nobody would look at the time there.
            if self.alarm.is_none() {
                shortcut.open(region, port);
            }
            Some(Progress::Ended(Status::Done))
        } else {
            self.refusal(region, socket, entry, manner)
        };
        if region.state.has_chores() {
            finish(held);
        } else {
            drop(held);
        }
        // Dropping the `Option` would be a call each time.
        if let Some(closes) = closes {
            drop(closes);
        }
        progress
    }

    /// Ends an operation whose step has left work for the scheduler. No other may enter before that is done.
    #[inline(never)]
    fn hand_over(&self, held: Held<'_>, region: RegionId) -> Progress {
        self.outposts[region.index()].is_open.store(false, Relaxed);
        drop(held);
        let mut locked = self.lock();
        locked.may_yield = self.layout.has_parallel_functions;
        while locked.yields_to(region) {}
        locked.recall(region);
        locked.guarded(Locked::settle);
        Progress::Ended(Status::Done)
    }

    #[cold]
    fn poison(
        &self,
        mut held: Held<'_>,
        socket: &Socket,
        hand: &mut dyn Hand,
        payload: Box<dyn Any + Send>,
        is_done: bool,
    ) -> Progress {
        self.outposts[socket.place.region.index()].is_open.store(false, Relaxed);
        held.region.iter_mut().for_each(|region| region.is_broken = true);
        drop(held);
        let mut locked = self.lock();
        locked.poison(payload);
        locked.regions[socket.place.region].leave(socket.place.cell, hand);
        Progress::Ended(if is_done { Status::Done } else { Status::Disconnected })
    }
}

#[inline(never)]
fn finish(mut held: Held<'_>) {
    let mut chores = Chores::default();
    held.region.iter_mut().for_each(|region| chores.collect(&mut region.state));
    drop(held);
    chores.run();
}

impl<'a> Locked<'a> {
    /// Notes that an operation has needed nobody else, and sets its region apart if that will pay.
    #[inline(always)]
    pub(super) fn reward(&mut self, id: RegionId) {
        let streak = if self.connector.outposts.len() > 1 { STREAK } else { LONE_STREAK };
        if let Some(region) = self.regions.home(id).as_mut().filter(|it| it.is_at_rest()) {
            region.streak = region.streak.saturating_add(1);
            if region.streak >= streak {
                self.open_apart(id);
            }
        }
    }

    #[inline(never)]
    fn open_apart(&mut self, id: RegionId) {
        if self.phase == Phase::Running && self.tracers.is_empty() && !self.is_stale {
            self.regions[id].epoch = self.epoch();
            let _held = self.set_apart(id);
            self.connector.outposts[id.index()].is_open.store(true, Relaxed);
        }
    }

    fn set_apart(&mut self, id: RegionId) -> Held<'a> {
        self.release(id);
        let mut held = self.connector.outposts[id.index()].quarters.lock();
        held.region = self.regions.home(id).take();
        held
    }

    /// Fires a step with only its region locked. Anything may have changed when this returns.
    pub(super) fn fire_apart(&mut self, id: RegionId, fire: impl FnOnce(&mut Region)) {
        let mut held = self.set_apart(id);
        self.busy.push(id);
        self.scheduler = None;
        let region = held.region.as_mut().expect("it has just been set apart");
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
        let Quarters { mut shortcut, region } = std::mem::take(&mut *outpost.quarters.lock());
        let mut region = region.expect("the region is apart");
        shortcut.close(&mut region);
        region.streak = 0;
        let is_broken = region.is_broken;
        *self.regions.home(id) = Some(region);
        self.busy.retain(|&other| other != id);
        self.regions.schedule(id);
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
        let is_running = outpost.quarters.try_lock().is_none();
        if is_running {
            self.scheduler = None;
            drop(outpost.quarters.lock());
            self.scheduler = Some(self.connector.scheduler.lock());
        }
        is_running
    }

    /// Makes sure that no region is apart, and that all changes have been heard of. That takes time only
    /// for the regions that have been used.
    pub(crate) fn recall_all(&mut self) {
        self.may_yield = false;
        while let Some(id) = self.unheard.pop() {
            self.recall(id);
            self.hear(id);
            self.regions[id].is_unheard = false;
        }
    }
}
