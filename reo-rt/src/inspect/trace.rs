//! Reports each step on a channel.

use std::fmt;
use std::sync::Arc;

use crossbeam_channel::Receiver;
use reo_automata::net::{Net, PartId};

use crate::port::Port;

/// A step that a connector has fired, from [`Sender::trace`](crate::Sender::trace).
///
/// It is shown as the set of its ports: `{a, b, out}`, or `{out} on time` if it waited for a time.
#[derive(Clone)]
pub struct Step {
    /// Names are made when they are asked for, and not under the connector's lock.
    net: Arc<Net>,
    ports: Vec<PartId>,
    is_timed: bool,
}

impl Step {
    /// The ports at which it completed an operation, in the order declared: `out`, `tails[2]`,
    /// `readers[0].hear`.
    /// A step that only moved values between buffers has none.
    #[must_use]
    pub fn ports(&self) -> Vec<String> {
        self.ports.iter().map(|&port| self.net.name(port)).collect()
    }

    /// Whether an automaton took part in it by a step with `after` or `at`.
    #[must_use]
    pub fn is_timed(&self) -> bool {
        self.is_timed
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}{}", self.ports().join(", "), if self.is_timed { " on time" } else { "" })
    }
}

impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Step").field("ports", &self.ports()).finish()
    }
}

pub(super) fn trace(port: &Port) -> Receiver<Step> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    if port.far.is_none() {
        let mut locked = port.connector.lock();
        locked.recall_all();
        locked.tracers.push(Box::new(move |net, mut ports, is_timed| {
            ports.sort_unstable();
            sender.send(Step { net: net.clone(), ports, is_timed }).is_ok()
        }));
    }
    receiver
}
