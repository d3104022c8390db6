//! The seam behind which `remote` takes over a port whose connector runs at another site.

use std::any::Any;
use std::sync::Arc;
use std::task::{Poll, Waker};

use super::Patience;
use crate::value::Slot;
use crate::wait::Status;

/// Each operation gets the value to send, if any, and gives one that was received or not sent.
pub(crate) trait Far: Any + Send + Sync {
    fn perform(&self, value: Slot, patience: Patience) -> (Status, Slot);

    fn start(self: Arc<Self>, value: Slot) -> Box<dyn Errand>;

    /// Starts an operation that only waits for the port to disconnect.
    fn observe(self: Arc<Self>) -> Box<dyn Errand>;

    fn close(&self);

    fn is_poisoned(&self) -> bool;
}

/// An operation that the host has been asked for.
pub(crate) trait Errand: Send + Sync {
    fn poll(&mut self, waker: &Waker) -> Poll<(Status, Slot)>;

    fn withdraw(self: Box<Self>) -> Slot;

    fn cancel(self: Box<Self>);
}
