//! The scheduler. It has no thread: whoever calls a port takes the lock, posts an operation and
//! fires steps until none is enabled.
//!
//! There are two ways to find a step, [`composed`] and [`lazy`], and one of everything else.

#[cfg(feature = "remote")]
mod away;
mod composed;
mod ending;
mod lane;
mod lazy;
mod linger;
mod lock;
mod operations;
mod random;
mod registers;
mod state;
mod trial;
mod wait;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use reo_automata::net::{Kind, Net, PartId};

pub use composed::{Arbiter, Program, Steps};
pub(crate) use lane::{Lane, Pump, Refusal, Try};
pub use lazy::{Patches, Routine};
pub(crate) use linger::{SPINS, learn_from, linger};
pub(crate) use lock::{Connector, Locked};
pub(crate) use operations::{OpId, Status};
pub(crate) use state::Observer;
pub use state::State;
pub(crate) use wait::{News, Parker, Waiter};

use crate::values::Ticket;
use ending::Ending;
use lane::Route;
use lazy::Lazy;

/// What a finder must call after each step, if anything. It may change parts.
pub type Interlude<'a> = Option<&'a mut dyn FnMut(&mut State)>;

/// How much of a connector the macro has composed.
pub enum Composed {
    /// All its steps.
    Whole(Program),
    /// Those that do not depend on its size, if any.
    Partly(Patches),
}

enum Finder {
    Composed(&'static Program, Arbiter),
    Lazy(Box<Lazy>),
}

impl Finder {
    /// Fires steps until none is enabled.
    #[inline]
    fn run(&mut self, net: &Net, state: &mut State, interlude: Interlude<'_>) {
        match self {
            Self::Composed(program, arbiter) => (program.run)(state, arbiter, interlude),
            Self::Lazy(lazy) => lazy.run(net, state, interlude),
        }
    }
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

/// Everything behind a connector's lock.
#[repr(C)]
pub(crate) struct Engine {
    pub(crate) state: State,
    finder: Finder,
    pub(crate) phase: Phase,
    ending: Option<Box<Ending>>,
    pub(crate) net: Arc<Net>,
    open_outputs: usize,
}

impl Engine {
    /// Makes an engine that has yet to [`start`](Self::start).
    pub(crate) fn new(net: Net, mut state: State, composed: &'static Composed) -> Self {
        // With no operation yet, a step starts at an automaton, or at a buffer that was filled and so is dirty.
        for part in net.parts().filter(|&part| matches!(net.kind(part), Kind::Table(_))) {
            state.touch(part);
        }
        Self {
            finder: match composed {
                Composed::Whole(program) => {
                    program.fold(&mut state);
                    Finder::Composed(program, Arbiter::default())
                }
                Composed::Partly(patches) => Finder::Lazy(Box::new(Lazy::new(&net, patches))),
            },
            ending: net.may_end_by_itself().then(|| Box::new(Ending::new(&net, &mut state))),
            open_outputs: net.parts().filter(|&part| net.kind(part) == Kind::Output).count(),
            phase: Phase::Running,
            net: Arc::new(net),
            state,
        }
    }

    /// Fires the steps that need no port.
    pub(crate) fn start(&mut self) {
        self.guarded(Self::settle);
    }

    /// The lane at a port whose values are `T`s, if its wiring allows one.
    pub(crate) fn lane<T: Send + 'static>(&mut self, port: PartId) -> Option<Arc<dyn Pump>> {
        /// A lane keeps one value inline and moves values between its ends.
        const LARGEST_VALUE: usize = 1024;
        let route = Route::of(&self.net, port).filter(|_| size_of::<T>() <= LARGEST_VALUE)?;
        let State { slots, extras, .. } = &mut self.state;
        let buffer = &slots[route.buffer.index()];
        if extras[port.index()].lane.is_none() && buffer.level == 0 {
            let lane: Arc<dyn Pump> = Arc::new(Lane::<T>::new(route, buffer.capacity as usize));
            for end in [route.input, route.output] {
                slots[end.index()].has_lane = true;
                extras[end.index()].lane = Some(Arc::clone(&lane));
            }
        }
        extras[port.index()].lane.clone()
    }

    /// Makes every value and operation pass through the engine from now on.
    pub(crate) fn retire_lanes(&mut self) {
        self.net.ports().iter().flatten().for_each(|&port| self.state.retire_lane(port));
    }

    /// Gives each part its own state back, for whoever must look at single parts or steps. The
    /// macro's code for regions does not hold from then on.
    pub(crate) fn unfold(&mut self) {
        if matches!(self.finder, Finder::Composed(program, _) if program.regions > 0) {
            self.compose_at_run_time();
        }
    }

    /// Does without the macro's code from now on.
    pub(crate) fn compose_at_run_time(&mut self) {
        if let Finder::Composed(program, _) = self.finder {
            program.unfold(&mut self.state);
        }
        self.finder = Finder::Lazy(Box::new(Lazy::new(&self.net, &Patches::NONE)));
    }

    /// Posts a send of `value`, or a receive, and fires what it can.
    pub(crate) fn post(&mut self, port: PartId, value: Option<Ticket>) -> OpId {
        let id = self.state.operations.insert(value);
        let slot = &self.state.slots[port.index()];
        if slot.has_returns | slot.is_dead | slot.has_lane | self.ending.is_some() {
            self.post_with_care(port, id);
        } else {
            self.state.enqueue(port, id);
            self.guarded(Self::settle);
        }
        id
    }

    /// The same, where a port has values waiting or a lane, or the connector has begun to end.
    #[inline(never)]
    fn post_with_care(&mut self, port: PartId, id: OpId) {
        let state = &mut self.state;
        if let Some((turn, value)) = state.take_returned(port) {
            (state.operations[id].turn, state.operations[id].value) = (turn, Some(value));
            state.end(id, Status::Done);
        } else if state.slots[port.index()].is_dead {
            state.end(id, Status::Disconnected);
        } else {
            state.enqueue(port, id);
            if state.slots[port.index()].has_lane {
                state.pump(port);
            }
            self.guarded(|engine| {
                engine.settle();
                let Self { state, net, ending: Some(ending), .. } = engine else { return };
                ending.review_port(net, state, port);
                if state.operations[id].status == Status::Waiting {
                    // Nothing waits behind it, so its failure enables no step.
                    ending.review_send(net, state, port, id);
                }
            });
        }
    }

    /// Posts an operation that only waits for the port to disconnect.
    pub(crate) fn watch(&mut self, port: PartId) -> OpId {
        let state = &mut self.state;
        let id = state.operations.insert(None);
        if state.slots[port.index()].is_dead {
            state.end(id, Status::Disconnected);
        } else {
            state.operations.enqueue(&mut state.extras[port.index()].watchers, id);
            self.guarded(|Self { state, net, ending, .. }| {
                ending.iter_mut().for_each(|ending| ending.review_port(net, state, port));
            });
        }
        id
    }

    /// Ends a watch, and gives its waiter to be dropped with no lock held.
    pub(crate) fn unwatch(&mut self, port: PartId, id: OpId) -> Option<Waiter> {
        let State { operations, extras, .. } = &mut self.state;
        if operations[id].status == Status::Waiting {
            operations.dequeue(&mut extras[port.index()].watchers, id);
        }
        let waiter = operations[id].waiter.take();
        operations.remove(id);
        waiter
    }

    #[inline]
    pub(crate) fn status(&self, id: OpId) -> Status {
        self.state.operations[id].status
    }

    /// Says who to tell when an operation ends. The waiter that it had must be dropped with no lock held.
    #[inline]
    pub(crate) fn set_waiter(&mut self, id: OpId, waiter: Option<Waiter>) -> Option<Waiter> {
        std::mem::replace(&mut self.state.operations[id].waiter, waiter)
    }

    /// Takes an operation back, whether it has ended or not, and gives its status and the value that
    /// it has not sent, or has received. It must have no waiter.
    #[inline]
    pub(crate) fn collect(&mut self, port: PartId, id: OpId) -> (Status, Option<Ticket>) {
        match self.status(id) {
            Status::Done => (Status::Done, self.state.operations.remove(id)),
            status => self.collect_undone(port, id, status),
        }
    }

    #[inline(never)]
    fn collect_undone(
        &mut self,
        port: PartId,
        id: OpId,
        status: Status,
    ) -> (Status, Option<Ticket>) {
        if status == Status::Waiting {
            let was_first = self.state.slots[port.index()].queue.first() == Some(id);
            self.state.unqueue(port, id);
            // The next send may pass a guard that this one did not.
            if was_first && self.state.has(port.0) {
                self.guarded(Self::settle);
            }
        }
        let value = self.state.operations.remove(id);
        // A receive that failed may be in time for a value that was given back since.
        if status == Status::Disconnected
            && let Some((_, returned)) = self.state.take_returned(port)
        {
            return (Status::Done, Some(returned));
        }
        (status, value)
    }

    /// Takes back an operation whose result nobody wants. A value that it has received goes to the
    /// port's next receive.
    pub(crate) fn cancel(&mut self, port: PartId, id: OpId) {
        let (turn, value) = (self.state.operations[id].turn, self.state.operations[id].value);
        if self.status(id) == Status::Disconnected && value.is_none() {
            self.state.operations.remove(id);
            return;
        }
        let (status, Some(value)) = self.collect(port, id) else { return };
        let state = &mut self.state;
        if status != Status::Done || state.slots[port.index()].is_closed {
            state.discard(value);
        } else if state.has(port.0) {
            state.complete_first(port, turn, Some(value));
        } else {
            let returns = &mut state.extras[port.index()].returns;
            returns.insert(returns.partition_point(|&(other, _)| other < turn), (turn, value));
            state.slots[port.index()].has_returns = true;
            state.pump(port);
        }
    }

    /// Closes a port, if it is open.
    pub(crate) fn close(&mut self, port: PartId) {
        if self.state.slots[port.index()].is_closed {
            return;
        }

        self.state.retire_lane(port);
        let is_output = self.net.kind(port) == Kind::Output;
        self.open_outputs -= usize::from(is_output);
        if is_output && self.open_outputs == 0 {
            self.abandon();
        }
        if self.phase == Phase::Running {
            self.unfold();
            let Self { state, net, ending, .. } = self;
            let ending = ending.get_or_insert_with(|| Box::new(Ending::new(net, state)));
            if is_output {
                ending.watch_outputs(net);
            }
        }
        let state = &mut self.state;
        let slot = state.change(port);
        (slot.is_closed, slot.has_returns) = (true, false);
        state.disconnect(port);
        for (_, value) in std::mem::take(&mut state.extras[port.index()].returns) {
            state.discard(value);
        }
        self.guarded(Self::settle);
    }

    /// Stops the connector for good, unless it has stopped already.
    pub(crate) fn abandon(&mut self) {
        if self.phase == Phase::Running {
            self.stop(Phase::Abandoned);
        }
    }

    /// Fires steps until none is enabled, and fails what can no longer complete.
    #[inline]
    fn settle(&mut self) {
        if self.ending.is_none() && self.state.observer.is_none() {
            self.finder.run(&self.net, &mut self.state, None);
        } else {
            self.settle_under_watch();
        }
    }

    #[inline(never)]
    fn settle_under_watch(&mut self) {
        let Self { state, net, finder, ending, .. } = self;
        loop {
            let mut cut =
                |state: &mut State| ending.iter_mut().for_each(|ending| ending.cut(net, state));
            cut(state);
            let mut interlude = |state: &mut State| {
                state.observer.take_if(|observer| !observer.step());
                cut(state);
            };
            finder.run(net, state, Some(&mut interlude));
            if !ending.as_mut().is_some_and(|ending| ending.review(net, state)) {
                return;
            }
        }
    }

    /// Does work that may run users' code. A panic poisons the connector, and is resumed once the
    /// lock is released.
    #[inline]
    fn guarded(&mut self, work: impl FnOnce(&mut Self)) {
        if self.phase == Phase::Running
            && let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| work(self)))
        {
            self.state.recall();
            self.stop(Phase::Poisoned);
            self.state.panic = Some(payload);
        }
    }

    /// Disconnects every port, and drops all that the connector holds: it may include the ports of
    /// other connectors, whose users would otherwise wait for ever.
    #[cold]
    fn stop(&mut self, phase: Phase) {
        self.retire_lanes();
        let Self { state, net, .. } = self;
        (self.phase, self.ending, state.journal) = (phase, None, None);
        net.ports().iter().flatten().for_each(|&port| state.disconnect(port));
        let returned =
            state.extras.iter().flat_map(|extra| &extra.returns).map(|&(_, value)| value);
        let kept = state.operations.values().chain(returned).collect();
        state.values.discard_all_but(kept);
        state.junk.extend(state.extras.iter_mut().filter_map(|extra| extra.function.take()));
    }
}
