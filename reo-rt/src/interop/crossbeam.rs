//! Bridges between ports and crossbeam channels, one for each direction.

use std::fmt;
use std::ops::Deref;

use crossbeam_channel::Select;

use super::pump::{Pump, Shift};
use crate::{Receiver, Sender};

/// Sends what a crossbeam channel gives to a port, until it is dropped. See [`Sender::feed_from`].
#[must_use = "dropping a `Feed` stops it"]
pub struct Feed<T>(Pump<T>);

impl<T: Send + 'static> Sender<T> {
    /// Sends every value of a crossbeam channel to this port, on a thread that the [`Feed`] owns.
    ///
    /// The feed holds at most one value: it takes the next when a step has taken the last. When
    /// `source` is empty and disconnected, the port disconnects or a send fails, the thread drops
    /// this handle, `source` and the value that it holds, and ends. At a port of another process it
    /// goes on past a value that cannot travel, whose fault the port's `Site` then shows.
    ///
    /// # Panics
    ///
    /// The system cannot start a thread.
    pub fn feed_from(self, source: crossbeam_channel::Receiver<T>) -> Feed<T> {
        Feed(Pump::start(move |shift| feed(shift, &source, &self)))
    }
}

impl<T> Feed<T> {
    /// Ends the feed as dropping it does, but hands back the value that waits to be sent.
    ///
    /// # Panics
    ///
    /// Passes on a panic that the feed's thread met in one of the connector's functions.
    pub fn stop(self) -> Option<T> {
        self.0.stop()
    }
}

fn feed<T: Send + 'static>(
    shift: &Shift,
    source: &crossbeam_channel::Receiver<T>,
    port: &Sender<T>,
) -> Option<T> {
    let mut closed = port.closed();
    while !shift.is_over() && shift.poll(&mut closed).is_pending() {
        let value = crossbeam_channel::select_biased! {
            recv(shift.rings) -> _ => continue,
            recv(source) -> value => value.ok()?,
        };
        let mut send = port.send_async(value);
        match shift.wait(&mut send) {
            // A refused value is not kept for `stop`: it may hold a port that somebody waits on.
            Some(Err(_)) if !port.port.skip_failure() => return None,
            Some(_) => {}
            None => return send.withdraw(),
        }
    }
    None
}

/// A port as a [`crossbeam_channel::Receiver`], to which it dereferences. See
/// [`Receiver::into_crossbeam`].
#[must_use = "dropping a `CrossbeamReceiver` stops it"]
pub struct CrossbeamReceiver<T> {
    pump: Pump<T>,
    channel: crossbeam_channel::Receiver<T>,
}

impl<T: Send + 'static> Receiver<T> {
    /// Makes this port one that works in [`crossbeam_channel::select!`], with a thread that the
    /// result owns.
    ///
    /// The thread receives one value ahead, and holds no more than that. The channel disconnects
    /// after the port's last value. Dropping the result ends the thread, drops this handle and the
    /// value that it holds, and disconnects any clones of the channel.
    ///
    /// # Panics
    ///
    /// The system cannot start a thread.
    pub fn into_crossbeam(self) -> CrossbeamReceiver<T> {
        let (target, channel) = crossbeam_channel::bounded(0);
        CrossbeamReceiver { pump: Pump::start(move |shift| offer(shift, &self, &target)), channel }
    }
}

impl<T> CrossbeamReceiver<T> {
    /// Ends the bridge as dropping it does, but hands back the value that it received ahead.
    ///
    /// # Panics
    ///
    /// Passes on a panic that the bridge's thread met in one of the connector's functions.
    pub fn stop(self) -> Option<T> {
        self.pump.stop()
    }
}

fn offer<T: Send + 'static>(
    shift: &Shift,
    port: &Receiver<T>,
    target: &crossbeam_channel::Sender<T>,
) -> Option<T> {
    let mut select = Select::new();
    let (ring, _) = (select.recv(&shift.rings), select.send(target));
    loop {
        let mut receive = port.recv_async();
        let value = match shift.wait(&mut receive) {
            Some(Err(_)) if port.port.skip_failure() => continue,
            Some(result) => result.ok()?,
            None => return receive.withdraw(),
        };
        loop {
            if shift.is_over() {
                return Some(value);
            }
            let operation = select.select();
            if operation.index() != ring {
                break operation.send(target, value).ok()?;
            }
            operation.recv(&shift.rings).ok()?;
        }
    }
}

impl<T> Deref for CrossbeamReceiver<T> {
    type Target = crossbeam_channel::Receiver<T>;

    fn deref(&self) -> &Self::Target {
        &self.channel
    }
}

impl<T> fmt::Debug for Feed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for CrossbeamReceiver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrossbeamReceiver").finish_non_exhaustive()
    }
}
