//! The ports that users hold, and the one path by which all their operations reach the engine.

mod future;
mod receiver;
mod sender;

use std::any::Any;
use std::fmt;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use reo_automata::net::PartId;

pub use future::{ClosedFuture, RecvFuture, SendFuture};
pub use receiver::{IntoIter, Iter, Receiver, TryIter};
pub use sender::Sender;

use crate::engine::{
    Connector, Lane, Locked, News, OpId, Parker, Phase, Pump, Refusal, SPINS, Status, Try, Waiter,
    learn_from, linger,
};
use crate::sync::Arc;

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
    pub(crate) id: PartId,
    pub(crate) lane: Option<std::sync::Arc<dyn Pump>>,
    /// Takes all operations, if the port was claimed from a host.
    #[cfg(feature = "remote")]
    pub(crate) far: Option<Box<crate::remote::FarPort>>,
}

impl Port {
    pub(crate) fn new<T: Send + 'static>(connector: Arc<Connector>, id: PartId) -> Self {
        let lane = connector.lock().lane::<T>(id);
        Self {
            connector,
            id,
            lane,
            #[cfg(feature = "remote")]
            far: None,
        }
    }

    /// Sends `value`, or receives, and blocks the thread meanwhile.
    #[inline(always)]
    pub(crate) fn perform<T: Send + 'static>(
        &self,
        lane: Option<&Lane<T>>,
        mut value: Option<T>,
        patience: Patience,
    ) -> Outcome<T> {
        #[cfg(feature = "remote")]
        if let Some(far) = &self.far {
            return far.perform(value, patience);
        }
        let Some(lane) = lane else { return self.schedule(value, patience) };
        match lane.pass(&mut value, if patience == Patience::None { Try::Only } else { Try::First })
        {
            Ok(()) => (Status::Done, value),
            Err(Refusal::NotNow) if patience == Patience::None => (Status::Waiting, value),
            Err(Refusal::NotNow) => self.retry(lane, value, patience),
            Err(Refusal::Shut) => self.schedule(value, patience),
        }
    }

    fn typed_lane<T: Send + 'static>(&self) -> Option<std::sync::Arc<Lane<T>>> {
        (self.lane.clone()? as std::sync::Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    #[inline]
    fn lane<T: 'static>(&self) -> Option<&Lane<T>> {
        (self.lane.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Tries a lane for a while, since waiting in the engine shuts it for the other side too.
    #[inline(never)]
    fn retry<T: Send + 'static>(
        &self,
        lane: &Lane<T>,
        mut value: Option<T>,
        patience: Patience,
    ) -> Outcome<T> {
        // In a long queue, looking seldom lets the other side build up a batch undisturbed.
        let stride = (lane.capacity() / 8).clamp(1, SPINS as usize) as u32;
        let mut result = Err(Refusal::NotNow);
        linger(stride, patience.deadline(), || {
            result = lane.pass(&mut value, Try::Again);
            result != Err(Refusal::NotNow)
        });
        if result.is_ok() { (Status::Done, value) } else { self.schedule(value, patience) }
    }

    #[inline(never)]
    fn schedule<T: Send + 'static>(&self, value: Option<T>, patience: Patience) -> Outcome<T> {
        let mut engine = self.connector.lock();
        let id = self.post(&mut engine, value);
        if engine.status(id) == Status::Waiting && patience != Patience::None {
            let Some(again) = self.block(engine, id, patience.deadline()) else {
                return (Status::Done, None);
            };
            engine = again;
        }
        let outcome = self.collect(&mut engine, id);
        drop(engine);
        outcome
    }

    #[inline]
    fn post<T: Send + 'static>(&self, engine: &mut Locked<'_>, value: Option<T>) -> OpId {
        let ticket = value.map(|value| engine.state.values.put(value));
        engine.post(self.id, ticket)
    }

    #[inline]
    fn collect<T: 'static>(&self, engine: &mut Locked<'_>, id: OpId) -> Outcome<T> {
        let (status, ticket) = engine.collect(self.id, id);
        (status, ticket.map(|ticket| engine.state.values.take(ticket)))
    }

    /// Waits for an operation, and takes the lock again; unless it was a send that is done.
    fn block<'a>(
        &'a self,
        mut engine: Locked<'a>,
        id: OpId,
        deadline: Option<Instant>,
    ) -> Option<Locked<'a>> {
        /// Cancels the operation if a `Drop` or waker panics as the lock is released.
        struct Unwinding<'a>(&'a Port, OpId, &'a Parker);
        impl Drop for Unwinding<'_> {
            fn drop(&mut self) {
                let mut engine = self.0.connector.lock();
                if self.2.news() != Some(News::Sent) {
                    engine.set_waiter(self.1, None);
                    engine.cancel(self.0.id, self.1);
                }
            }
        }

        let parker = Parker::take();
        engine.set_waiter(id, Some(parker.waiter()));
        let unwinding = Unwinding(self, id, &parker);
        drop(engine);
        std::mem::forget(unwinding);
        if !linger(1, deadline, || parker.news().is_some()) {
            learn_from(|| parker.sleep(deadline));
        }
        // News is told under the lock, so the second look settles a race with the deadline.
        let is_unsent = || parker.news() != Some(News::Sent);
        let mut engine = is_unsent().then(|| self.connector.lock()).filter(|_| is_unsent());
        if let Some(engine) = &mut engine {
            engine.set_waiter(id, None);
        }
        parker.put_back();
        engine
    }

    #[inline(never)]
    fn cancel(&self, id: OpId) {
        let mut engine = self.connector.lock();
        let _waiter = engine.set_waiter(id, None);
        engine.cancel(self.id, id);
        drop(engine);
    }

    pub(crate) fn close(&self) {
        #[cfg(feature = "remote")]
        if let Some(far) = &self.far {
            return far.close();
        }
        self.connector.lock().close(self.id);
    }

    pub(crate) fn is_poisoned(&self) -> bool {
        #[cfg(feature = "remote")]
        if let Some(far) = &self.far {
            return far.is_poisoned();
        }
        self.connector.lock().phase == Phase::Poisoned
    }

    fn describe(&self, kind: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A port may be printed by a function of its own connector, so this takes no lock.
        f.debug_struct(kind)
            .field("port", &self.connector.net.name(self.id))
            .finish_non_exhaustive()
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.close();
    }
}

/// An operation that a task waits for. Its owner must cancel it if it has not ended.
pub(crate) struct Request {
    id: Option<OpId>,
    #[cfg(feature = "remote")]
    far: crate::remote::FarRequest,
}

impl Request {
    pub(crate) const fn new() -> Self {
        Self {
            id: None,
            #[cfg(feature = "remote")]
            far: crate::remote::FarRequest::new(),
        }
    }

    /// Posts a send of `value`, or a receive, unless one is under way; and looks how far it is.
    #[inline]
    pub(crate) fn poll<T: Send + 'static>(
        &mut self,
        port: &Port,
        value: &mut Option<T>,
        waker: &Waker,
    ) -> Poll<Outcome<T>> {
        #[cfg(feature = "remote")]
        if let Some(far) = &port.far {
            return far.poll(&mut self.far, value, waker);
        }
        if self.id.is_none() && port.lane().is_some_and(|lane| lane.pass(value, Try::Only).is_ok())
        {
            return Poll::Ready((Status::Done, value.take()));
        }
        let mut engine = port.connector.lock();
        let id = *self.id.get_or_insert_with(|| port.post(&mut engine, value.take()));
        if engine.status(id) == Status::Waiting {
            let _former = engine.set_waiter(id, Some(Waiter::Task(waker.clone())));
            drop(engine);
            return Poll::Pending;
        }
        self.id = None;
        let outcome = port.collect(&mut engine, id);
        drop(engine);
        Poll::Ready(outcome)
    }

    /// Takes the operation back, with the value that it has not sent, or has received.
    pub(crate) fn withdraw<T: 'static>(&mut self, port: &Port) -> Option<T> {
        #[cfg(feature = "remote")]
        if let Some(far) = &port.far {
            return far.withdraw(&mut self.far);
        }
        let id = self.id.take()?;
        let mut engine = port.connector.lock();
        let _waiter = engine.set_waiter(id, None);
        let (_, value) = port.collect(&mut engine, id);
        drop(engine);
        value
    }

    /// Takes the operation back. An unsent value is dropped, and a received one goes to the next receive.
    #[inline]
    pub(crate) fn cancel(&mut self, port: &Port) {
        #[cfg(feature = "remote")]
        if let Some(far) = &port.far {
            return far.cancel(&mut self.far);
        }
        if let Some(id) = self.id.take() {
            port.cancel(id);
        }
    }
}
