//! What a port can be asked. No answer has any effect.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::task::Waker;

use super::{Handle, Port, Request};
use crate::wait::Status;

impl Port {
    /// How many values the port's queue holds, and how many it can; `None` if there is no limit.
    pub(crate) fn queue(&self) -> (usize, Option<usize>) {
        let layout = &self.connector.layout;
        let queue = layout.net.queue_at(self.part()).filter(|_| self.far.is_none());
        let Some(cell) = queue.and_then(|queue| layout.cell(self.socket.place.region, queue))
        else {
            return (0, Some(0));
        };
        let (len, places) = self.connector.measure(self.socket.place.region, cell);
        (len, (places < u32::MAX).then_some(places as usize))
    }

    pub(crate) fn is_disconnected(&self) -> bool {
        if self.far.is_some() {
            let mut request = Request::new();
            let is_known = request.poll_closed(self, Waker::noop()).is_ready();
            request.cancel(self);
            return is_known || self.is_closed.load(Relaxed);
        }
        let (mut locked, place) = (self.connector.lock(), self.socket.place);
        // Whether a port is disconnected is worked out only when somebody waits there.
        let observer = locked.observe(self.socket);
        locked.withdraw(self.socket, &observer) == Status::Disconnected
            && !locked.regions[place.region].state.has_returns(place.cell)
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
