//! What a port can be asked. No answer has any effect.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::task::Waker;

use super::{Handle, Port, Request};

impl Port {
    /// How many values the port's queue holds, and how many it can; `None` if there is no limit.
    pub(crate) fn queue(&self) -> (usize, Option<usize>) {
        let queue = self.far.is_none().then(|| self.connector.measure(self.socket)).flatten();
        let (len, places) = queue.unwrap_or((0, 0));
        (len, (places < u32::MAX).then_some(places as usize))
    }

    pub(crate) fn is_disconnected(&self) -> bool {
        if self.far.is_some() {
            let mut request = Request::new();
            let is_known = request.poll_closed(self, Waker::noop()).is_ready();
            request.cancel(self);
            return is_known || self.is_closed.load(Relaxed);
        }
        self.connector.lock().is_disconnected(self.socket)
    }
}

impl Handle<true> {
    pub(crate) fn downgrade(&self) -> Weak<Port> {
        Arc::downgrade(&self.port)
    }

    /// A handle, unless the port has closed.
    pub(crate) fn upgrade(weak: &Weak<Port>) -> Option<Self> {
        weak.upgrade().filter(|port| !port.is_closed.load(Relaxed)).map(Self::from)
    }
}
