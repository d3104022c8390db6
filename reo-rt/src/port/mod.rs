//! The handles that users hold, and the one path by which all their operations reach the connector.

mod far;
mod future;
mod many;
mod receiver;
mod request;
mod sender;

use std::fmt;
use std::time::{Duration, Instant};

use reo_automata::net::PartId;

#[cfg(feature = "remote")]
pub(crate) use far::Errand;
pub(crate) use far::Far;
pub use future::{ClosedFuture, RecvFuture, SendFuture};
pub use receiver::{IntoIter, Iter, Receiver, TryIter};
pub(crate) use request::Request;
pub use sender::Sender;

use crate::region::Ticket;
use crate::scheduler::{Connector, Manner, Phase, Progress, Socket};
use crate::sync::Arc;
use crate::value::{Hand, Slot};
use crate::wait::{SPINS, Status, linger};

/// How long an operation may wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    None,
    Until(Instant),
    Forever,
}

impl Patience {
    fn deadline(self) -> Option<Instant> {
        if let Self::Until(deadline) = self { Some(deadline) } else { None }
    }

    fn lasting(timeout: Duration) -> Self {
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
    pub(crate) far: Option<std::sync::Arc<dyn Far>>,
}

impl Port {
    pub(crate) fn part(&self) -> PartId {
        self.connector.layout.purpose(self.socket.place).part
    }

    /// Sends `value`, or receives, and blocks the thread meanwhile.
    #[inline(always)]
    fn perform<T: Send + 'static>(&self, mut value: Option<T>, patience: Patience) -> Outcome<T> {
        (self.perform_for(&mut value, patience), value)
    }

    #[inline(always)]
    fn perform_for(&self, hand: &mut impl Hand, patience: Patience) -> Status {
        if let Some(far) = &self.far {
            return perform_far(&**far, hand, patience);
        }
        let manner = if patience == Patience::None { Manner::Try } else { Manner::Linger };
        match self.connector.perform(self.socket, hand, manner) {
            Progress::Ended(status) => status,
            Progress::Lingers(places) => self.retry(hand, places, patience.deadline()),
            Progress::Waits(ticket) => self.wait(ticket, hand, patience.deadline(), false),
        }
    }

    /// Tries again for a while, since waiting for a ring makes its other end take the scheduler's lock.
    #[inline(never)]
    fn retry(&self, hand: &mut impl Hand, places: u32, deadline: Option<Instant>) -> Status {
        let (mut progress, mut manner) = (Progress::Lingers(places), Manner::Linger);
        let mut has_moved = |manner| {
            progress = self.connector.perform(self.socket, hand, manner);
            !matches!(progress, Progress::Lingers(_))
        };
        // In a long queue, looking seldom lets the other side build up a batch undisturbed.
        if !linger((places / 8).clamp(1, SPINS), deadline, || has_moved(manner)) {
            manner = Manner::Wait;
            has_moved(manner);
        }
        match progress {
            Progress::Ended(status) => status,
            Progress::Waits(ticket) => self.wait(ticket, hand, deadline, manner == Manner::Wait),
            Progress::Lingers(_) => unreachable!("it was told to wait"),
        }
    }

    #[inline(never)]
    fn wait(
        &self,
        ticket: Ticket,
        hand: &mut dyn Hand,
        deadline: Option<Instant>,
        has_lingered: bool,
    ) -> Status {
        if has_lingered || !linger(1, deadline, || ticket.operation.status() != Status::Waiting) {
            ticket.operation.sleep(deadline);
        }
        self.connector.collect(self.socket, ticket, hand)
    }

    pub(crate) fn close(&self) {
        match &self.far {
            Some(far) => far.close(),
            None => self.connector.lock().close(self.socket),
        }
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        match &self.far {
            Some(far) => far.is_poisoned(),
            None => self.connector.lock().phase == Phase::Poisoned,
        }
    }

    fn describe(&self, kind: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A port may be printed by a function of its own connector, so this takes no lock.
        let name = self.connector.layout.net.name(self.part());
        f.debug_struct(kind).field("port", &name).finish_non_exhaustive()
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.close();
    }
}

#[inline(never)]
fn perform_far(far: &dyn Far, hand: &mut dyn Hand, patience: Patience) -> Status {
    let mut value = Slot::empty();
    hand.give(&mut value);
    let (status, mut value) = far.perform(value, patience);
    if !value.is_empty() {
        hand.receive(&mut value);
    }
    status
}
