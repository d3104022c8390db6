//! The methods that all four handles have.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Weak};

use super::{Diagnosis, Snapshot, Step, diagnosis, snapshot, trace};
use crate::port::{Handle, Port, Receiver, Sender};
use crate::task::{AsyncReceiver, AsyncSender};

macro_rules! questions {
    ($($handle:ident)*: $operation:literal, $which:literal) => {$(
        impl<T> $handle<T> {
            /// Closes the port, for all its handles. Operations that wait there fail.
            pub fn close(&self) {
                self.port.close();
            }

            /// Whether a panic in one of the connector's functions has disconnected all its ports.
            #[must_use]
            pub fn is_poisoned(&self) -> bool {
                self.port.is_poisoned()
            }

            #[doc = concat!("How many values are in the queue that all of this port's values ", $which, ".")]
            ///
            /// Without such a queue, this and the next three answer as for a rendezvous: it holds nothing,
            /// has no room, and is both empty and full.
            #[must_use]
            pub fn len(&self) -> usize {
                self.port.queue().0
            }

            /// Whether [that queue](Self::len) holds no value.
            #[must_use]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// Whether [that queue](Self::len) has no free place.
            #[must_use]
            pub fn is_full(&self) -> bool {
                let (len, capacity) = self.port.queue();
                Some(len) == capacity
            }

            /// How many places [that queue](Self::len) has in all; `None` if it is unbounded, as one of
            /// `u32::MAX` places or more counts.
            #[must_use]
            #[doc(alias = "max_capacity")]
            pub fn capacity(&self) -> Option<usize> {
                self.port.queue().1
            }

            #[doc = concat!("Whether a ", $operation, " would fail with `Disconnected`.")]
            /// For a receiver that is so only after the last value.
            ///
            /// A port that was claimed from another site does not ask its host, and may say `false` all the same.
            #[must_use]
            #[doc(alias = "is_closed")]
            pub fn is_disconnected(&self) -> bool {
                self.port.is_disconnected()
            }

            /// Whether both are handles on one port.
            #[must_use]
            #[doc(alias = "same_channel")]
            pub fn same_port(&self, other: &Self) -> bool {
                Arc::ptr_eq(&self.port.port, &other.port.port)
            }

            /// The state and the counts of the whole connector, at one moment. It prints as a table.
            #[must_use]
            pub fn snapshot(&self) -> Snapshot {
                snapshot::snapshot(&self.port)
            }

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
    )*};
}

questions!(Sender AsyncSender: "send", "pass next");
questions!(Receiver AsyncReceiver: "receive", "have passed last");

macro_rules! weak {
    ($($weak:ident of $handle:ident),*) => {$(
        #[doc = concat!("A [`", stringify!($handle), "`] that does not keep its port open.")]
        pub struct $weak<T>(Weak<Port>, PhantomData<fn(T) -> T>);

        impl<T> $handle<T> {
            /// Gives a handle that does not keep the port open.
            #[must_use]
            pub fn downgrade(&self) -> $weak<T> {
                $weak(self.port.downgrade(), PhantomData)
            }
        }

        impl<T> $weak<T> {
            /// Gives a handle that can send, or `None` once the port has closed.
            #[must_use]
            pub fn upgrade(&self) -> Option<$handle<T>> {
                Handle::upgrade(&self.0).map($handle::new)
            }
        }

        impl<T> Clone for $weak<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<T> fmt::Debug for $weak<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($weak)).finish_non_exhaustive()
            }
        }
    )*};
}

weak!(WeakSender of Sender, WeakAsyncSender of AsyncSender);
