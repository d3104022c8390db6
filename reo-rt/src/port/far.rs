//! The seam behind which `remote` takes over a port whose connector runs at another site.

use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, Waker};

use super::Patience;
use crate::value::Hand;
use crate::wait::{Habit, Status};

/// One call may do several of a hand's [operations](Hand::operations), since each call costs a round trip.
pub(crate) trait Far: Any + Send + Sync {
    fn perform(&self, hand: &mut dyn Hand, patience: Patience) -> Status;

    fn start(self: Arc<Self>, hand: &mut dyn Hand, habit: Habit) -> Box<dyn Errand>;

    /// Starts an operation that only waits for the port to disconnect.
    fn observe(self: Arc<Self>) -> Box<dyn Errand>;

    /// See [`Port::skip_failure`](super::Port::skip_failure).
    fn skip_failure(&self) -> bool;

    /// Takes in that the port has a handle for tasks.
    fn serve_tasks(&self);

    fn close(&self);

    fn is_poisoned(&self) -> bool;
}

/// An operation that the host has been asked for. The hand gets what was received, or was not sent.
pub(crate) trait Errand: Send + Sync {
    fn poll(&mut self, hand: &mut dyn Hand, waker: &Waker) -> Poll<Status>;

    fn withdraw(self: Box<Self>, hand: &mut dyn Hand);

    fn cancel(self: Box<Self>);
}
