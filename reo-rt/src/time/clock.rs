//! The clocks that timed steps go by.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::lock::lock;

/// Who sets an alarm on a clock.
pub(crate) trait Sleeper: Send + Sync {
    /// The time that it was set for has come.
    fn ring(&self, time: Instant);
}

/// What the timed steps of automata go by.
///
/// A connector keeps the clock that was [entered](Self::enter) when it was built, and else has the system's.
/// The timeouts of port calls are always in real time.
///
/// ```
/// use std::time::Duration;
/// use reo_rt::{Clock, reo};
///
/// reo! {
///     automaton Egg {
///         output done: ();
///
///         state Boiling {
///             on (after Duration::from_secs(300), done) => Eaten { done = (); }
///         }
///         state Eaten {}
///     }
/// }
///
/// let clock = Clock::manual();
/// let Egg { done } = clock.enter(Egg::new);
/// clock.advance(Duration::from_secs(299));
/// assert!(done.try_recv().is_err());
/// clock.advance(Duration::from_secs(1));
/// assert_eq!(done.try_recv(), Ok(()));
/// ```
#[derive(Clone)]
pub struct Clock(pub(super) Arc<Works>);

pub(super) struct Works {
    source: Source,
    alarms: Mutex<Alarms>,
}

pub(super) enum Source {
    System,
    Manual(Mutex<Instant>),
    #[cfg(feature = "tokio")]
    Tokio(tokio::runtime::Handle),
}

#[derive(Default)]
struct Alarms {
    /// By time, and by a number that tells their owners apart.
    all: BTreeMap<(Instant, u64), Weak<dyn Sleeper>>,
    /// Whoever waits for the earliest.
    driver: Option<Waker>,
}

thread_local!(static ENTERED: RefCell<Option<Clock>> = const { RefCell::new(None) });

/// Nothing that these locks guard is ever left half changed.
impl Clock {
    pub(super) fn new(source: Source) -> Self {
        Self(Arc::new(Works { source, alarms: Mutex::default() }))
    }

    /// Real time. One thread serves all its connectors, from when the first has something to wait for.
    #[must_use]
    pub fn system() -> Self {
        static SYSTEM: LazyLock<Clock> = LazyLock::new(|| Clock::new(Source::System));
        SYSTEM.clone()
    }

    /// A new clock for tests, which moves only on [`advance`](Self::advance).
    #[must_use]
    pub fn manual() -> Self {
        Self::new(Source::Manual(Instant::now().into()))
    }

    pub(crate) fn entered() -> Self {
        ENTERED.try_with(|it| it.borrow().clone()).ok().flatten().unwrap_or_else(Self::system)
    }

    /// Runs `build`, and gives this clock to the connectors that it makes on this thread.
    pub fn enter<R>(&self, build: impl FnOnce() -> R) -> R {
        struct Restore(Option<Clock>);
        impl Drop for Restore {
            fn drop(&mut self) {
                ENTERED.set(self.0.take());
            }
        }
        let _restore = Restore(ENTERED.replace(Some(self.clone())));
        build()
    }

    /// Its present time.
    #[must_use]
    #[inline]
    pub fn now(&self) -> Instant {
        match &self.0.source {
            Source::System => Instant::now(),
            Source::Manual(now) => *lock(now),
            #[cfg(feature = "tokio")]
            Source::Tokio(runtime) => super::tokio::now(runtime),
        }
    }

    /// Moves a manual clock on. Before it returns, it fires the steps that fall due: in order, and each
    /// at its own time. It stops short of a time that is too far to represent.
    ///
    /// # Panics
    ///
    /// If the clock is not manual. If a step panics, it fires the others and then passes that on.
    #[track_caller]
    pub fn advance(&self, by: Duration) {
        let Source::Manual(now) = &self.0.source else {
            panic!("only a clock from `Clock::manual()` can be advanced")
        };
        let (start, mut first_panic) = (*lock(now), None);
        let mut spans = std::iter::successors(Some(by), |&span| Some(span / 2));
        let end = spans.find_map(|span| start.checked_add(span)).unwrap_or(start);
        let move_to = |time: Instant| {
            let mut now = lock(now);
            *now = time.max(*now);
        };
        while let Ok((time, sleeper)) = self.0.take_due(end, None) {
            move_to(time);
            first_panic = first_panic.or(ring(time, &sleeper).err());
        }
        move_to(end);
        if let Some(payload) = first_panic {
            panic::resume_unwind(payload);
        }
    }

    /// Moves the alarm with this number.
    pub(super) fn set(
        &self,
        number: u64,
        from: Option<Instant>,
        to: Option<(Instant, Weak<dyn Sleeper>)>,
    ) {
        let mut alarms = lock(&self.0.alarms);
        from.and_then(|time| alarms.all.remove(&(time, number)));
        let Some((time, sleeper)) = to else { return };
        let is_earliest = alarms.all.first_key_value().is_none_or(|(first, _)| time < first.0);
        alarms.all.insert((time, number), sleeper);
        if let (Source::System, None) = (&self.0.source, &alarms.driver) {
            alarms.driver = Some(self.start_thread());
        }
        let driver = alarms.driver.clone().filter(|_| is_earliest);
        drop(alarms);
        driver.into_iter().for_each(Waker::wake);
    }

    fn start_thread(&self) -> Waker {
        struct Unpark(thread::Thread);
        impl Wake for Unpark {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }
        let works = self.0.clone();
        let drive = move || {
            loop {
                match works.take_due(Instant::now(), None) {
                    // A panic has poisoned its connector, and the hook has reported it.
                    Ok((time, sleeper)) => drop(ring(time, &sleeper)),
                    Err(Some(next)) => {
                        thread::park_timeout(next.saturating_duration_since(Instant::now()))
                    }
                    Err(None) => thread::park(),
                }
            }
        };
        let driver = thread::Builder::new().name("reo-clock".to_owned()).spawn(drive);
        Arc::new(Unpark(driver.expect("cannot start the clock's thread").thread().clone())).into()
    }
}

impl Works {
    /// Takes an alarm that is due by then; or else tells when the next is, and leaves a `driver` to be
    /// woken for any that is earlier.
    pub(super) fn take_due(
        &self,
        by: Instant,
        driver: Option<&Waker>,
    ) -> Result<(Instant, Weak<dyn Sleeper>), Option<Instant>> {
        let mut alarms = lock(&self.alarms);
        if let Some(driver) = driver {
            alarms.driver = Some(driver.clone());
        }
        let first = alarms.all.first_entry().ok_or(None)?;
        let (time, _) = *first.key();
        if time <= by { Ok((time, first.remove())) } else { Err(Some(time)) }
    }
}

/// A driver that finds its clock gone ends.
impl Drop for Works {
    fn drop(&mut self) {
        lock(&self.alarms).driver.take().into_iter().for_each(Waker::wake);
    }
}

pub(super) fn ring(time: Instant, sleeper: &Weak<dyn Sleeper>) -> thread::Result<()> {
    panic::catch_unwind(AssertUnwindSafe(|| {
        sleeper.upgrade().into_iter().for_each(|it| it.ring(time))
    }))
}

impl Default for Clock {
    fn default() -> Self {
        Self::system()
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.source {
            Source::System => "Clock::system()",
            Source::Manual(_) => "Clock::manual()",
            #[cfg(feature = "tokio")]
            Source::Tokio(_) => "Clock::tokio()",
        })
    }
}

impl panic::UnwindSafe for Clock {}
impl panic::RefUnwindSafe for Clock {}
