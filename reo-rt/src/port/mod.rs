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
use reo_automata::net::PartId;

#[cfg(feature = "remote")]
pub(crate) use far::Errand;
pub(crate) use far::Far;
pub use future::{ClosedFuture, RecvFuture, SendFuture};
pub(crate) use many::{Inbox, Outbox};
pub use receiver::{IntoIter, Iter, Receiver, TryIter};
pub(crate) use request::Request;
pub use sender::Sender;

use crate::scheduler::{Connector, Door, Manner, Phase, Progress, Socket, Threshold};
use crate::value::{Carrier, Hand, Slot};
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

/// One port of a connector. It closes when it is dropped.
pub(crate) struct Port {
    pub(crate) connector: Arc<Connector>,
    pub(crate) socket: Socket,
    /// Takes all operations, if the port was claimed from a host.
    pub(crate) far: Option<Arc<dyn Far>>,
    is_closed: AtomicBool,
}

impl Port {
    pub(crate) fn new(
        connector: Arc<Connector>,
        socket: Socket,
        far: Option<Arc<dyn Far>>,
    ) -> Self {
        Self { connector, socket, far, is_closed: AtomicBool::new(false) }
    }

    pub(crate) fn part(&self) -> PartId {
        self.connector.layout.purpose(self.socket.place).part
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
        let mut value = Slot::empty();
        hand.give(&mut value);
        let (status, mut value) =
            self.far.as_ref().expect("the port is far").perform(value, patience);
        if !value.is_empty() {
            hand.receive(&mut value);
        }
        status
    }

    pub(crate) fn close(&self) {
        self.is_closed.store(true, Relaxed);
        match &self.far {
            Some(far) => far.close(),
            None => self.connector.close(self.socket),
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
        let name = self.connector.layout.net.name(self.part());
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
        let door = if port.far.is_some() { Door::shut() } else { port.connector.door(port.socket) };
        Self { port, door }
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
        match self.door.enter(threshold, (connector, socket), carrier, manner) {
            None if self.port.far.is_none() => {
                Some(connector.schedule(socket, carrier, manner, waiting))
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
