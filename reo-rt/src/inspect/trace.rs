//! Reports each step on a channel.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use reo_automata::net::{Net, PartId};

use crate::engine::Observer;
use crate::port::Port;

/// A step that a connector has fired, from [`Sender::trace`](crate::Sender::trace).
///
/// It is shown as the set of its ports: `{a, b, out}`.
#[derive(Clone)]
pub struct Step {
    /// Names are made when they are asked for, and not under the connector's lock.
    net: Arc<Net>,
    ports: Vec<PartId>,
}

impl Step {
    /// The ports at which it completed an operation, in the order declared: `out`, `tails[2]`.
    /// A step that only moved values between buffers has none.
    #[must_use]
    pub fn ports(&self) -> Vec<String> {
        self.ports.iter().map(|&port| self.net.name(port)).collect()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.ports().join(", "))
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step").field("ports", &self.ports()).finish()
    }
}

pub(super) fn trace(port: &Port) -> Receiver<Step> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    #[cfg(feature = "remote")]
    if port.far.is_some() {
        return receiver;
    }
    let firing = Step { net: Arc::clone(&port.connector.net), ports: Vec::new() };
    let mut engine = port.connector.lock();
    engine.retire_lanes();
    engine.unfold();
    let earlier = engine.state.observer.take();
    engine.state.observer = Some(Box::new(Tracer { firing, sender, earlier }));
    receiver
}

struct Tracer {
    firing: Step,
    sender: Sender<Step>,
    /// A trace that was started before this one.
    earlier: Option<Box<dyn Observer>>,
}

impl Observer for Tracer {
    fn port(&mut self, port: PartId) {
        self.firing.ports.push(port);
        self.earlier.iter_mut().for_each(|earlier| earlier.port(port));
    }

    fn step(&mut self) -> bool {
        let mut ports = std::mem::take(&mut self.firing.ports);
        ports.sort_unstable();
        let is_read = self.sender.send(Step { net: Arc::clone(&self.firing.net), ports }).is_ok();
        self.earlier.take_if(|earlier| !earlier.step());
        is_read || self.earlier.is_some()
    }
}
