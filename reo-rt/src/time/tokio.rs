//! The clock of a tokio runtime.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::task::{Poll, ready};
use std::time::Instant;

use tokio::runtime::Handle;
use tokio::time::{self, sleep_until};

use super::clock::{Clock, Source, Works, ring};

impl Clock {
    /// The time of the current tokio runtime, paused or not. A task on that runtime fires the steps that
    /// fall due, for as long as the clock or one of its connectors lives.
    ///
    /// # Panics
    ///
    /// Outside a runtime, or in one whose timers are not enabled.
    #[must_use]
    #[track_caller]
    pub fn tokio() -> Self {
        let (runtime, sleep) = (Handle::current(), sleep_until(time::Instant::now()));
        let clock = Self::new(Source::Tokio(runtime.clone()));
        runtime.spawn(drive(Arc::downgrade(&clock.0), sleep));
        clock
    }
}

pub(super) fn now(runtime: &Handle) -> Instant {
    // Only a thread that is in the runtime sees that its time is paused.
    let _inside = runtime.enter();
    time::Instant::now().into_std()
}

async fn drive(works: Weak<Works>, sleep: time::Sleep) {
    let mut sleep = pin!(sleep);
    poll_fn(|cx| {
        while let Some(works) = works.upgrade() {
            match works.take_due(time::Instant::now().into_std(), Some(cx.waker())) {
                // A panic has poisoned its connector, and the hook has reported it.
                Ok((time, sleeper)) => drop(ring(time, &sleeper)),
                Err(Some(next)) => {
                    sleep.as_mut().reset(next.into());
                    ready!(sleep.as_mut().poll(cx));
                }
                Err(None) => return Poll::Pending,
            }
        }
        Poll::Ready(())
    })
    .await;
}
