//! Many values in one call. Each is a step of its own, but they share the taking of a lock.

use std::collections::VecDeque;
use std::mem;

use crossbeam_channel::{RecvError, SendError};

use super::{Handle, Patience, Receiver, Sender};
use crate::scheduler::{Manner, Progress};
use crate::value::Carrier;
use crate::wait::Status;

/// After so many values, others get a chance at the lock.
const RUN: usize = 128;

/// The values that have yet to be sent. They go back to their vector when this is dropped.
pub(crate) struct Outbox<'a, T> {
    pub(crate) values: VecDeque<T>,
    home: &'a mut Vec<T>,
}

impl<'a, T> Outbox<'a, T> {
    pub(crate) fn new(home: &'a mut Vec<T>) -> Self {
        Self { values: mem::take(home).into(), home }
    }
}

impl<T> Drop for Outbox<'_, T> {
    fn drop(&mut self) {
        *self.home = mem::take(&mut self.values).into();
    }
}

impl<T: Send + 'static> Carrier for Outbox<'_, T> {
    type Value = T;

    #[inline]
    fn unload(&mut self) -> Option<T> {
        self.values.pop_front()
    }

    #[inline]
    fn load(&mut self, value: T) {
        self.values.push_front(value);
    }

    #[inline]
    fn has_more(&self) -> bool {
        !self.values.len().is_multiple_of(RUN)
    }

    fn operations(&self) -> usize {
        self.values.len()
    }
}

pub(crate) struct Inbox<'a, T> {
    values: &'a mut Vec<T>,
    limit: usize,
    pub(crate) room: usize,
}

impl<'a, T: Send + 'static> Inbox<'a, T> {
    pub(crate) fn new(values: &'a mut Vec<T>, limit: usize) -> Self {
        Self { values, limit, room: limit }
    }

    pub(crate) fn count(&self) -> usize {
        self.limit - self.room
    }

    /// Receives what needs no wait. A far port has done that with its first receive.
    #[inline]
    pub(crate) fn top_up(&mut self, port: &Handle<false>) {
        let more = |inbox: &mut Self| {
            let progress = port.start(inbox, Manner::Glance, &mut None);
            matches!(progress, Some(Progress::Ended(Status::Done)))
        };
        while self.room > 0 && more(self) {}
    }
}

impl<T: Send + 'static> Carrier for Inbox<'_, T> {
    type Value = T;

    #[inline]
    fn unload(&mut self) -> Option<T> {
        None
    }

    #[inline]
    fn load(&mut self, value: T) {
        self.values.push(value);
        self.room -= 1;
    }

    #[inline]
    fn has_more(&self) -> bool {
        !self.room.is_multiple_of(RUN)
    }

    fn operations(&self) -> usize {
        self.room
    }
}

impl<T: Send + 'static> Sender<T> {
    /// Sends all values of a vector, from the front, and blocks until steps have taken them.
    ///
    /// This is faster than a [`send`](Self::send) for each. Each value is still a step of its own, so
    /// those of other senders may come in between. The vector keeps its memory.
    ///
    /// ```
    /// # reo_rt::reo! { connector Queue { input tx: u8; output rx: u8; tx -> fifo(8) -> rx; } }
    /// let Queue { tx, rx } = Queue::new();
    /// let mut values = vec![1, 2, 3];
    /// tx.send_many(&mut values)?;
    /// assert_eq!(rx.recv_many(&mut values, 2), Ok(2));
    /// assert_eq!(values, [1, 2]);
    /// # Ok::<(), reo_rt::SendError<()>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A send can never complete. Its value and all after it are left in `values`, as they are after a
    /// panic.
    pub fn send_many(&self, values: &mut Vec<T>) -> Result<(), SendError<()>> {
        let mut outbox = Outbox::new(values);
        while !outbox.values.is_empty() {
            if self.port.perform_for(&mut outbox, Patience::Forever) != Status::Done {
                return Err(SendError(()));
            }
        }
        Ok(())
    }

    /// Sends the values of an iterator in order, and blocks for each until a step takes it.
    ///
    /// Each value is sent before the next is asked for, and the iterator may use the connector.
    ///
    /// # Errors
    ///
    /// A send can never complete. The error holds its value, and no further one has been asked for.
    pub fn send_all(&self, values: impl IntoIterator<Item = T>) -> Result<(), SendError<T>> {
        values.into_iter().try_for_each(|value| self.send(value))
    }
}

impl<T: Send + 'static> Receiver<T> {
    /// Blocks until a step gives a value, then appends it and up to `limit` in all that can be had at
    /// once. Returns how many it has appended, which is 0 only for a `limit` of 0.
    ///
    /// This is faster than a [`recv`](Self::recv) for each. Each value is still a step of its own.
    ///
    /// # Errors
    ///
    /// No value can ever arrive, because ports have closed or the connector is poisoned.
    pub fn recv_many(&self, values: &mut Vec<T>, limit: usize) -> Result<usize, RecvError> {
        let (port, mut inbox) = (&self.port, Inbox::new(values, limit));
        if limit > 0 && port.perform_for(&mut inbox, Patience::Forever) != Status::Done {
            return Err(RecvError);
        }
        inbox.top_up(port);
        Ok(inbox.count())
    }
}
