//! Time for automata. Each has a [`Timer`], a connector's timers share an [`Alarm`], and that is set on a
//! [`Clock`].

mod alarm;
mod clock;
mod timer;
#[cfg(feature = "tokio")]
mod tokio;

pub(crate) use alarm::Alarm;
pub use clock::Clock;
pub(crate) use clock::Sleeper;
pub(crate) use timer::Timer;
