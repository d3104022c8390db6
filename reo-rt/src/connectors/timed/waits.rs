//! Parts that wait for something, but only so long.

use std::mem::take;
use std::time::Duration;

crate::reo! {
    /// Hands out a batch when it has `max` items, or `linger` after its first item.
    ///
    /// No batch is empty. One that is due goes on filling until it is read. What is left when
    /// `item` closes is due at once.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::TimedBatch};
    ///
    /// let (clock, linger) = (Clock::manual(), Duration::from_millis(5));
    /// let TimedBatch { item, out } = clock.enter(|| TimedBatch::new(100, linger));
    /// item.send('a')?;
    /// item.send('b')?;
    /// assert!(out.try_recv().is_err());
    /// clock.advance(linger);
    /// assert_eq!(out.try_recv()?, ['a', 'b']);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton TimedBatch<T>(max: usize, linger: Duration) {
        /// The items.
        input item: T;
        /// The batches, with their items in order of arrival.
        output out: Vec<T>;
        require max > 0, "a batch must have room for at least one item";
        cell batch: Vec<T> = Vec::new();

        state Empty {
            on (item) => Filling { batch.push(item); }
            on (closed item) => Done;
            on (closed out) => Done;
        }
        state Filling {
            on (item) if batch.len() < max { batch.push(item); }
            on () if batch.len() == max => Due;
            on (after linger) => Due;
            on (closed item) => Due;
            on (closed out) => Done;
        }
        state Due {
            on (item) if batch.len() < max { batch.push(item); }
            on (out) => Empty { out = take(batch); }
            on (closed out) => Done;
        }
        state Done {}
    }

    /// Hands out the latest item once no other has come for `quiet`.
    ///
    /// A send never waits: it replaces an item that has not been read, and starts the wait anew.
    /// When `item` closes, the last item is due at once.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::Debounce};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let Debounce { item, out } = clock.enter(|| Debounce::new(2 * second));
    /// for typed in ["r", "re", "reo"] {
    ///     item.send(typed)?;
    ///     clock.advance(second);
    ///     assert!(out.try_recv().is_err());
    /// }
    /// clock.advance(second);
    /// assert_eq!(out.try_recv()?, "reo");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton Debounce<T>(quiet: Duration) {
        /// The items. Never waits.
        input item: T;
        /// The last item of each burst.
        output out: T;
        cell held: Option<T> = None;

        state Empty {
            on (item) => Holding { *held = Some(item); }
            on (closed item) => Done;
            on (closed out) => Done;
        }
        state Holding {
            on (item) => Holding { *held = Some(item); }
            on (out, after quiet) => Empty { out = hand_out(held); }
            on (out, closed item) => Done { out = hand_out(held); }
            on (closed out) => Done;
        }
        state Done {}
    }

    /// Offers each item at `out` for `limit`, and from then on at `expired`.
    ///
    /// It holds one item, whose time counts from when it was accepted. With a limit of zero, or
    /// once `out` is cut off, items expire at once. Once `expired` is cut off, those that expire
    /// are dropped. It ends when both are cut off, or `item` has closed and the last has left.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::Timeout};
    ///
    /// let (clock, limit) = (Clock::manual(), Duration::from_secs(1));
    /// let Timeout { item, out, expired } = clock.enter(|| Timeout::new(limit));
    /// item.send("fresh")?;
    /// assert_eq!(out.try_recv()?, "fresh");
    /// item.send("stale")?;
    /// clock.advance(limit);
    /// assert!(out.try_recv().is_err());
    /// assert_eq!(expired.try_recv()?, "stale");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton Timeout<T>(limit: Duration) {
        /// The items.
        input item: T;
        /// The items that are taken in time.
        output out: T;
        /// The others.
        output expired: T;
        cell held: Option<T> = None;

        state Empty {
            on (item) if limit.is_zero() => Late { *held = Some(item); }
            on (item) => Offering { *held = Some(item); }
            on (closed item) => Done;
            on (closed out, closed expired) => Done;
        }
        state Offering {
            on (out) => Empty { out = hand_out(held); }
            on (after limit) => Late;
            on (closed out) => Late;
        }
        state Late {
            on (expired) => Empty { expired = hand_out(held); }
            on (closed expired) => Empty { *held = None; }
        }
        state Done {}
    }

    /// Raises an alarm when `beat` has been silent for `limit`. The start counts as a beat.
    ///
    /// Each silence raises one alarm, which stays until it is read; alarms do not pile up. Closing
    /// `beat` is not a silence: `alarm` ends, after any that was already raised.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::Watchdog};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let Watchdog { beat, alarm } = clock.enter(|| Watchdog::new(3 * second));
    /// clock.advance(2 * second);
    /// beat.send(())?;
    /// clock.advance(2 * second);
    /// assert!(alarm.try_recv().is_err());
    /// clock.advance(second);
    /// assert_eq!(alarm.try_recv(), Ok(()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton Watchdog<T>(limit: Duration) {
        /// Signs of life, which are dropped without a copy. Never waits.
        input beat: T;
        /// The alarms.
        output alarm: ();
        cell raised: bool = false;

        state Watching {
            on (beat) => Watching;
            on (alarm) if *raised { *raised = false; alarm = (); }
            on (after limit) => Silent { *raised = true; }
            on (closed beat) => Silent;
            on (closed alarm) => Done;
        }
        state Silent {
            on (beat) => Watching;
            on (alarm) if *raised { *raised = false; alarm = (); }
            on (closed beat) if !*raised => Done;
            on (closed alarm) => Done;
        }
        state Done {}
    }
}

fn hand_out<T>(held: &mut Option<T>) -> T {
    held.take().expect("this state holds an item")
}
