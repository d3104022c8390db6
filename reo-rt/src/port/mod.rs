//! The handles that users hold, and the one path by which all their operations reach the connector.

mod far;
mod future;
mod many;
mod questions;
mod receiver;
mod request;
mod sender;

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crossbeam_channel::{TryRecvError, TrySendError};
use reo_automata::Shared;
use reo_automata::net::{Kind, Origin, PartId, Role};
use reo_automata::shape::Shape;

#[cfg(feature = "remote")]
pub(crate) use far::Errand;
pub(crate) use far::Far;
pub use future::{ClosedFuture, RecvFuture, SendFuture};
pub(crate) use many::{Inbox, Outbox};
pub use receiver::{IntoIter, Iter, Receiver, TryIter};
pub(crate) use request::Request;
pub use sender::Sender;

use crate::layout::Layout;
use crate::scheduler::{
    Closing, Connector, Door, Locked, Manner, Phase, Progress, Socket, Threshold,
};
use crate::value::{Carrier, Hand};
use crate::wait::{Habit, Operation, Status, linger, spin, stride, wait_for_any};

/// How long an operation may wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    None,
    Until(Instant),
    Forever,
}

impl Patience {
    pub(crate) fn deadline(self) -> Option<Instant> {
        if let Self::Until(deadline) = self { Some(deadline) } else { None }
    }

    pub(crate) fn lasting(timeout: Duration) -> Self {
        Instant::now().checked_add(timeout).map_or(Self::Forever, Self::Until)
    }
}

/// How an operation ended, `Waiting` if it was withdrawn; and the value that it did not send, or
/// received.
pub(crate) type Outcome<T> = (Status, Option<T>);

/// A port's definition, its role there, and the number of its party.
pub(crate) type Name = (Shared<Shape>, Role, Option<u64>);

/// One port of a connector. It closes when it is dropped.
pub(crate) struct Port {
    pub(crate) connector: Arc<Connector>,
    pub(crate) socket: Socket,
    /// Takes all operations, if the port was claimed from a host.
    pub(crate) far: Option<Arc<dyn Far>>,
    door: Door,
    pub(crate) name: Name,
    is_closed: AtomicBool,
}

impl Port {
    pub(crate) fn new(connector: &Arc<Connector>, locked: &Locked<'_>, part: PartId) -> Self {
        let layout = &*locked.layout;
        let place = layout.place(part).expect("a port has a cell");
        let key = locked.roster.as_ref().and_then(|roster| roster.key(layout, part));
        let Origin { instance, role } = layout.net.origin(part);
        Self {
            connector: connector.clone(),
            socket: Socket { place, is_input: layout.net.kind(part) == Kind::Input, key },
            far: None,
            door: locked.door(place),
            name: (layout.net.instance(instance).shape.clone(), role, layout.net.sitter(part)),
            is_closed: false.into(),
        }
    }

    /// A port whose operations all go to another site, so that it has no place in `connector`.
    #[cfg(feature = "remote")]
    pub(crate) fn far(
        connector: Arc<Connector>,
        is_input: bool,
        name: Name,
        far: Arc<dyn Far>,
    ) -> Self {
        use reo_automata::{code::CellId, partition::RegionId};
        let place = crate::layout::Place { region: RegionId(0), cell: CellId(0) };
        let socket = Socket { place, is_input, key: None };
        Self {
            connector,
            socket,
            far: Some(far),
            door: Door::shut(),
            name,
            is_closed: false.into(),
        }
    }

    /// The connector's layout and the port's part in it; `None` if its party has been freed.
    pub(crate) fn whereabouts(&self, locked: &Locked<'_>) -> Option<(Arc<Layout>, PartId)> {
        Some((locked.layout.clone(), locked.layout.purpose(locked.locate(self.socket)?.place).part))
    }

    #[inline(never)]
    fn wait(
        &self,
        operation: Option<Operation>,
        hand: &mut dyn Hand,
        deadline: Option<Instant>,
        has_lingered: bool,
    ) -> Status {
        let operation = operation.expect("it waits");
        wait_for_any(std::slice::from_ref(&operation), deadline, has_lingered);
        self.connector.collect(self.socket, operation, hand)
    }

    #[inline(never)]
    fn perform_far(&self, hand: &mut dyn Hand, patience: Patience) -> Status {
        self.far.as_ref().expect("the port is far").perform(hand, patience)
    }

    /// For a handle that hides its port, after an operation has failed: shows the fault of a lost value at the
    /// port's site, and tells whether later values may still pass. In one process, a port that fails has ended.
    #[cold]
    pub(crate) fn skip_failure(&self) -> bool {
        self.far.as_ref().is_some_and(|far| far.skip_failure())
    }

    pub(crate) fn close(&self) {
        self.is_closed.store(true, Relaxed);
        match &self.far {
            Some(far) => far.close(),
            None => self.connector.close(Closing::Port(self.socket)),
        }
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        match &self.far {
            Some(far) => far.is_poisoned(),
            None => self.connector.lock().phase == Phase::Poisoned,
        }
    }

    pub(crate) fn describe(&self, kind: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A port may be printed by a function of its own connector, so this takes no lock.
        let name = self.name.1.name_in_party(&self.name.0, self.name.2);
        f.debug_struct(kind).field("port", &name).finish_non_exhaustive()
    }
}

/// What a sender or a receiver is, apart from its type.
#[derive(Clone)]
pub(crate) struct Handle<const IS_INPUT: bool> {
    pub(crate) port: Arc<Port>,
    door: Door,
}

impl<const IS_INPUT: bool> From<Arc<Port>> for Handle<IS_INPUT> {
    fn from(port: Arc<Port>) -> Self {
        Self { door: port.door.clone(), port }
    }
}

impl<const IS_INPUT: bool> Handle<IS_INPUT> {
    pub(crate) fn for_tasks(self) -> Self {
        self.far.as_ref().inspect(|far| far.serve_tasks());
        self
    }
}

impl Handle<true> {
    #[inline]
    pub(crate) fn try_send<T: Send + 'static>(&self, value: T) -> Result<(), TrySendError<T>> {
        match self.perform(Some(value), Patience::None) {
            (_, None) => Ok(()),
            (Status::Waiting, Some(value)) => Err(TrySendError::Full(value)),
            (_, Some(value)) => Err(TrySendError::Disconnected(value)),
        }
    }
}

impl Handle<false> {
    #[inline]
    pub(crate) fn try_recv<T: Send + 'static>(&self) -> Result<T, TryRecvError> {
        match self.perform(None, Patience::None) {
            (_, Some(value)) => Ok(value),
            (Status::Waiting, None) => Err(TryRecvError::Empty),
            (_, None) => Err(TryRecvError::Disconnected),
        }
    }
}

impl<const IS_INPUT: bool> Handle<IS_INPUT> {
    /// Starts a send of what `carrier` gives, or a receive. If it waits, it is left in `waiting`. Gives
    /// `None` for a port that is far.
    #[inline(always)]
    pub(crate) fn start(
        &self,
        carrier: &mut impl Carrier,
        manner: Manner,
        waiting: &mut Option<Operation>,
    ) -> Option<Progress> {
        match self.door.hurry::<IS_INPUT>(carrier) {
            Ok(()) => Some(Progress::Ended(Status::Done)),
            Err(threshold) => self.go_on(threshold, carrier, manner, waiting),
        }
    }

    #[inline(always)]
    fn go_on(
        &self,
        threshold: Threshold<'_>,
        carrier: &mut impl Carrier,
        manner: Manner,
        waiting: &mut Option<Operation>,
    ) -> Option<Progress> {
        let Port { connector, socket, .. } = &*self.port;
        match self.door.enter(threshold, connector, carrier, manner) {
            None if self.port.far.is_none() => {
                Some(connector.schedule((socket, &self.door), carrier, manner, waiting))
            }
            progress => progress,
        }
    }

    /// Sends `value`, or receives, and blocks the thread meanwhile.
    #[inline(always)]
    fn perform<T: Send + 'static>(&self, mut value: Option<T>, patience: Patience) -> Outcome<T> {
        (self.perform_for(&mut value, patience), value)
    }

    #[inline(always)]
    fn perform_for(&self, carrier: &mut impl Carrier, patience: Patience) -> Status {
        let Err(threshold) = self.door.hurry::<IS_INPUT>(carrier) else { return Status::Done };
        let manner =
            if patience == Patience::None { Manner::Try } else { Manner::Linger(Habit::Eager) };
        let mut waiting = None;
        match self.go_on(threshold, carrier, manner, &mut waiting) {
            Some(Progress::Ended(status)) => status,
            Some(Progress::Lingers(places)) => self.retry(carrier, places, patience.deadline()),
            Some(Progress::Waits) => self.port.wait(waiting, carrier, patience.deadline(), false),
            None => self.port.perform_far(carrier, patience),
        }
    }

    /// Tries again for as long as `linger` does, since waiting for a ring makes its other end take the
    /// scheduler's lock. Gives the status if it has ended, and else whether it lingered in vain.
    #[inline(always)]
    fn try_again(
        &self,
        (carrier, habit): (&mut impl Carrier, Habit),
        waiting: &mut Option<Operation>,
        linger: impl FnOnce(&mut dyn FnMut() -> bool) -> bool,
    ) -> Result<Status, bool> {
        let mut progress = None;
        let mut has_moved = |manner| {
            progress = self.start(carrier, manner, waiting);
            !matches!(progress, Some(Progress::Lingers(_)))
        };
        let is_tired = !linger(&mut || has_moved(Manner::Linger(habit)));
        if is_tired {
            has_moved(Manner::Wait(habit));
        }
        if let Some(Progress::Ended(status)) = progress { Ok(status) } else { Err(is_tired) }
    }

    #[inline(never)]
    fn retry(&self, carrier: &mut impl Carrier, places: u32, deadline: Option<Instant>) -> Status {
        let mut waiting = None;
        self.try_again((carrier, Habit::Eager), &mut waiting, |it| {
            linger(stride(places), deadline, it)
        })
        .unwrap_or_else(|is_tired| self.port.wait(waiting, carrier, deadline, is_tired))
    }

    /// The same for a task, which must not give its thread away. Gives `None` if it is left in `waiting`.
    #[inline(never)]
    fn retry_briefly(
        &self,
        (carrier, habit): (&mut impl Carrier, Habit),
        places: u32,
        waiting: &mut Option<Operation>,
    ) -> Option<Status> {
        self.try_again((carrier, habit), waiting, |mut it| spin(stride(places), &mut it)).ok()
    }
}

impl<const IS_INPUT: bool> Deref for Handle<IS_INPUT> {
    type Target = Port;

    #[inline]
    fn deref(&self) -> &Port {
        &self.port
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.close();
    }
}
