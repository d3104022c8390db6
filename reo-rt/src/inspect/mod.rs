//! Looks into a running connector: what a port waits for, and which steps fire.

mod diagnosis;
mod trace;
mod ways;

pub use diagnosis::{Diagnosis, Obstacle};
pub use trace::Step;

use crate::{Receiver, Sender};

macro_rules! inspection {
    ($handle:ident, $operation:literal) => {
        impl<T> $handle<T> {
            #[doc = concat!("Says what a ", $operation, " at this port waits for, or would wait for.")]
            ///
            /// The answer is for one moment, and is meant for people. To ask about a thread that is
            /// blocked, keep a clone of its port.
            #[must_use]
            pub fn diagnose(&self) -> Diagnosis {
                diagnosis::diagnose(&self.port)
            }

            /// Gives every step that the whole connector fires from now on, in order.
            ///
            /// The channel is unbounded, so read it or drop it; dropping it ends the trace. It
            /// disconnects when all ports are dropped, or at once if the connector runs in another
            /// process.
            #[must_use]
            pub fn trace(&self) -> crossbeam_channel::Receiver<Step> {
                trace::trace(&self.port)
            }
        }
    };
}

inspection!(Sender, "send");
inspection!(Receiver, "receive");
