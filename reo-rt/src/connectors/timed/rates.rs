//! Things that happen once in each period.

use std::time::{Duration, Instant};

crate::reo! {
    /// Ticks once in each `period`, from one period after it was built.
    ///
    /// A tick waits for its reader. Those that fall due meanwhile are skipped, so there is no burst
    /// to catch up, and later ticks keep to the original schedule.
    ///
    /// With a period of zero a tick is always ready, as with `repeat`: do not wire that to a part
    /// that never waits.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::Ticker};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let start = clock.now();
    /// let Ticker { tick } = clock.enter(|| Ticker::new(2 * second));
    /// clock.advance(7 * second);
    /// assert_eq!(tick.try_iter().collect::<Vec<_>>(), [start + 2 * second]);
    /// clock.advance(second);
    /// assert_eq!(tick.try_recv(), Ok(start + 8 * second));
    /// ```
    #[reo(parallel)]
    pub automaton Ticker(period: Duration) {
        /// The time at which each tick fell due.
        output tick: Instant;
        cell next: Option<Instant> = None;

        state Starting {
            on (now t) => Ticking { *next = t.checked_add(period); }
        }
        state Ticking {
            on (tick, at *next, now t) {
                let due = next.expect("a tick is due");
                *next = catch_up(due, t, period).1;
                tick = due;
            }
        }
    }

    /// Passes one item for each `interval`, and saves up for `burst` items at once.
    ///
    /// It is a [`TokenBucket`](crate::connectors::TokenBucket) that needs no ticks: it starts full
    /// and holds no item. An interval of zero sets no limit. With `Duration::MAX`, only the first
    /// burst passes. A `burst` of 1 keeps any two items a whole interval apart, so each late wake-up
    /// lowers the rate; with 2, the next item makes up for it, as with a ticker.
    ///
    /// ```
    /// use std::time::Duration;
    /// use reo_rt::{Clock, connectors::RateLimit};
    ///
    /// let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    /// let RateLimit { item, out } = clock.enter(|| RateLimit::new(second, 2));
    /// std::thread::spawn(move || (0..).try_for_each(|i| item.send(i)));
    /// assert_eq!([out.recv()?, out.recv()?], [0, 1]);
    /// assert!(out.try_recv().is_err());
    /// clock.advance(second);
    /// assert_eq!(out.recv()?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton RateLimit<T>(interval: Duration, burst: usize) {
        /// The items.
        input item: T;
        /// The items that passed.
        output out: T;
        require burst > 0, "a rate limit must have room for a burst of at least one item";
        cell bucket: Bucket = Bucket { tokens: burst, refill: None };

        state Working {
            on (item, out, now t) if bucket.tokens > 0 {
                bucket.spend(t, interval, burst);
                out = item;
            }
            on (item, out, at bucket.refill, now t) {
                bucket.spend(t, interval, burst);
                out = item;
            }
        }
    }
}

/// Tokens are counted only when one is spent, so that filling up takes no steps.
struct Bucket {
    tokens: usize,
    /// When the first token that is not yet counted comes.
    refill: Option<Instant>,
}

impl Bucket {
    fn spend(&mut self, now: Instant, interval: Duration, burst: usize) {
        if let Some(due) = self.refill.filter(|&due| due <= now) {
            let (gained, next) = catch_up(due, now, interval);
            (self.tokens, self.refill) = (self.tokens.saturating_add(gained).min(burst), next);
        }
        if self.tokens == burst {
            // Time that is spent full earns nothing.
            self.refill = now.checked_add(interval);
        }
        self.tokens -= 1;
    }
}

/// Of the times `due`, `due + period` and so on: how many have come by `now`, and the next.
fn catch_up(due: Instant, now: Instant, period: Duration) -> (usize, Option<Instant>) {
    if period.is_zero() {
        return (usize::MAX, Some(now));
    }
    let (late, period) = (now.saturating_duration_since(due).as_nanos(), period.as_nanos());
    let count = usize::try_from(late / period + 1).unwrap_or(usize::MAX);
    (count, now.checked_add(Duration::from_nanos_u128(period - late % period)))
}
