//! Queues whose items come out later.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

crate::reo! {
    /// Hands out each item `delay` after it came, in order, with at most `capacity` under way.
    ///
    /// Items that are under way when `item` closes still come out at their time.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::Delay};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let Delay { item, out } = clock.enter(|| Delay::new(2 * second, 16));
    /// item.send('a')?;
    /// clock.advance(second);
    /// item.send('b')?;
    /// clock.advance(second);
    /// assert_eq!(out.try_iter().collect::<String>(), "a");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton Delay<T>(delay: Duration, capacity: usize) {
        /// The items.
        input item: T;
        /// The same items, later.
        output out: T;
        require capacity > 0, "a delay must have room for at least one item";
        cell held: VecDeque<(Option<Instant>, T)> = VecDeque::new();

        state Working {
            on (item, now t) if held.len() < capacity {
                held.push_back((t.checked_add(delay), item));
            }
            on (out, at held.front().and_then(|first| first.0)) {
                out = held.pop_front().expect("an item is due").1;
            }
            on (closed item) if held.is_empty() => Done;
            on (closed out) => Done;
        }
        state Done {}
    }

    /// Hands out each item after a delay of its own, as for retries with back-off.
    ///
    /// It holds at most `capacity` items. They come out in the order of their times, and those with
    /// equal times in order of arrival, also after `item` has closed. An item whose time never
    /// comes, as with `Duration::MAX`, is dropped at once.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::DelayQueue};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let DelayQueue { item, out } = clock.enter(|| DelayQueue::new(16));
    /// item.send(("third try", 4 * second))?;
    /// item.send(("first try", second))?;
    /// clock.advance(second);
    /// assert_eq!(out.try_iter().collect::<Vec<_>>(), ["first try"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton DelayQueue<T>(capacity: usize) {
        /// The items, each with how long it is to wait.
        input item: (T, Duration);
        /// The items whose time has come.
        output out: T;
        require capacity > 0, "a delay queue must have room for at least one item";
        cell held: BTreeMap<(Instant, u64), T> = BTreeMap::new();
        cell arrivals: u64 = 0;

        state Working {
            on (item, now t) if held.len() < capacity {
                let (value, delay) = item;
                *arrivals += 1;
                if let Some(due) = t.checked_add(delay) {
                    held.insert((due, *arrivals), value);
                }
            }
            on (out, at held.keys().next().map(|first| first.0)) {
                out = held.pop_first().expect("an item is due").1;
            }
            on (closed item) if held.is_empty() => Done;
            on (closed out) => Done;
        }
        state Done {}
    }
}
