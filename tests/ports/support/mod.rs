//! Connectors in each of their forms, and the means to watch futures and values.

#[macro_use]
pub mod connectors;

use std::io::Write;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use std::{io, process, thread};

pub use connectors::{channels, full_channels, queues, rendezvous};

/// A timeout that is meant to run out.
pub const MOMENT: Duration = Duration::from_millis(2);
/// A timeout that is not.
pub const AGES: Duration = Duration::from_secs(3600);

/// Ends the test process unless it is dropped in time, so that a hang fails.
pub struct Watchdog {
    _leash: mpsc::Sender<()>,
}

impl Watchdog {
    pub fn start() -> Self {
        Self::named(thread::current().name().unwrap_or("a test").into())
    }

    pub fn named(name: String) -> Self {
        let (leash, dropped) = mpsc::channel();
        thread::spawn(move || {
            if dropped.recv_timeout(Duration::from_secs(60)) == Err(mpsc::RecvTimeoutError::Timeout)
            {
                // The harness would keep the output of `eprintln!` to itself.
                let _ = writeln!(io::stderr(), "{name} hangs");
                process::exit(1);
            }
        });
        Self { _leash: leash }
    }
}

/// Gives each case under a watchdog, and prints its name for a failure to show.
pub fn cases<C>(cases: impl IntoIterator<Item = (&'static str, C)>) -> impl Iterator<Item = C> {
    let watchdog = Watchdog::start();
    cases.into_iter().map(move |(name, case)| {
        let _ = &watchdog;
        println!("case: {name}");
        case
    })
}

/// Gives other threads time to block. No test's result depends on whether they have.
pub fn pause() {
    thread::sleep(Duration::from_millis(10));
}

/// The message that `work` must panic with.
#[track_caller]
pub fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).err().expect("it should panic");
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.unwrap_or_else(|| *payload.downcast().expect("the payload is a message"))
}

/// Polls a future once, with a waker that does nothing.
pub fn poll<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    Pin::new(future).poll(&mut Context::from_waker(Waker::noop()))
}

/// Polls a future once, which must leave it pending.
#[track_caller]
pub fn pending<F: Future + Unpin>(future: F) -> F {
    pending_with(future, Waker::noop())
}

/// Polls a future once with this waker, which must leave it pending.
#[track_caller]
pub fn pending_with<F: Future + Unpin>(mut future: F, waker: &Waker) -> F {
    assert!(Pin::new(&mut future).poll(&mut Context::from_waker(waker)).is_pending());
    future
}

/// The result of a future that must be ready.
#[track_caller]
pub fn ready<F: Future + Unpin>(mut future: F) -> F::Output {
    let Poll::Ready(output) = poll(&mut future) else { panic!("the future is pending") };
    output
}

/// A waker that runs a closure.
pub fn waker(wake: impl Fn() + Send + Sync + 'static) -> Waker {
    struct Closure<F>(F);
    impl<F: Fn()> Wake for Closure<F> {
        fn wake(self: Arc<Self>) {
            self.0();
        }
    }
    Arc::new(Closure(wake)).into()
}

/// Counts wakes or drops.
#[derive(Clone, Default)]
pub struct Count(Arc<AtomicUsize>);

impl Count {
    pub fn get(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }

    pub fn add(&self) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }

    /// A waker that counts here.
    pub fn waker(&self) -> Waker {
        let count = self.clone();
        waker(move || count.add())
    }

    /// A value whose drop counts here.
    pub fn value(&self) -> OnDrop {
        let count = self.clone();
        OnDrop::new(move || count.add())
    }
}

/// A value that runs a closure when it is dropped.
pub struct OnDrop(Option<Box<dyn FnOnce() + Send>>);

impl OnDrop {
    pub fn new(work: impl FnOnce() + Send + 'static) -> Self {
        Self(Some(Box::new(work)))
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.take().expect("a value is dropped once")();
    }
}
