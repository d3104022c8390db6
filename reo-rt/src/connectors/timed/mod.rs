//! Stock parts that go by a [`Clock`](crate::Clock).
//!
//! A time that is too far to represent is `None`, which an `at` takes as never.

mod delays;
mod rates;
mod waits;

pub use delays::{Delay, DelayQueue};
pub use rates::{RateLimit, Ticker};
pub use waits::{Debounce, TimedBatch, Timeout, Watchdog};
