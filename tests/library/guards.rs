//! `Acquirer` and `Guard`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use reo_rt::connectors::{Acquirer, DiningTable, Lock, Semaphore};
use reo_rt::{SendTimeoutError, TrySendError};

use crate::support::*;

/// Pairs of parties that exclude each other.
fn rivals() -> [(Acquirer, Acquirer); 4] {
    let first_two = |all: Vec<Acquirer>| (all[0].clone(), all[1].clone());
    let shared = |one: Acquirer| (one.clone(), one);
    [
        first_two(Lock::new(2).into_acquirers()),
        first_two(DiningTable::new(4).into_acquirers()),
        shared(Lock::new(1).into_acquirers().remove(0)),
        shared(Semaphore::new(1).into_acquirer()),
    ]
}

#[test]
fn a_guard_releases_on_drop_even_after_its_acquirer_is_gone() {
    for (first, second) in rivals() {
        let guard = first.try_acquire().unwrap();
        drop(first);
        let waiting = pending(Box::pin(second.acquire_async()));
        drop(guard);
        let _guard = done(waiting).unwrap();
        assert_eq!(second.try_acquire().err(), Some(TrySendError::Full(())));
    }
}

#[test]
fn a_holder_that_panics_releases() {
    for (first, second) in rivals() {
        let guard = first.try_acquire().unwrap();
        let holder = thread::spawn(move || {
            let _guard = guard;
            panic!("on purpose");
        });
        assert!(holder.join().is_err());
        assert!(second.try_acquire().is_ok());
    }
}

#[test]
fn an_acquire_that_times_out_holds_nothing() {
    for (first, second) in rivals() {
        let guard = first.acquire_timeout(Duration::MAX).unwrap();
        let timeout = Some(SendTimeoutError::Timeout(()));
        assert_eq!(second.acquire_timeout(Duration::from_millis(1)).err(), timeout);
        assert_eq!(second.acquire_deadline(Instant::now()).err(), timeout);
        drop(guard);
        assert!(first.try_acquire().is_ok());
    }
}

#[test]
fn an_acquire_cancelled_before_its_turn_releases_nothing() {
    for (first, second) in rivals() {
        let guard = first.try_acquire().unwrap();
        drop(second.acquire_async());
        drop(pending(Box::pin(second.acquire_async())));
        assert!(second.try_acquire().is_err());
        drop(guard);
        assert!(first.try_acquire().is_ok());
    }
}

#[test]
fn an_acquire_cancelled_after_its_turn_passes_it_on() {
    for (first, second) in rivals() {
        let guard = first.try_acquire().unwrap();
        let cancelled = pending(Box::pin(second.acquire_async()));
        drop(guard);
        let next = pending(Box::pin(first.acquire_async()));
        drop(cancelled);
        assert!(done(next).is_ok());
    }
}

#[test]
fn closing_the_acquiring_port_fails_waiters_and_leaves_guards_harmless() {
    let Semaphore { acquire, release } = Semaphore::new(1);
    let permits = Acquirer::new(acquire.clone(), release);
    let guard = permits.try_acquire().unwrap();
    let waiting = pending(Box::pin(permits.acquire_async()));
    acquire.close();
    assert!(done(waiting).is_err());
    drop(guard);
    assert_eq!(permits.try_acquire().err(), Some(TrySendError::Disconnected(())));
}

#[test]
fn threads_and_aborted_tasks_neither_exceed_nor_leak_permits() {
    with_deadline(|| {
        let permits = Semaphore::new(2).into_acquirer();
        let inside = Arc::new(AtomicUsize::new(0));
        let visit = move || {
            assert!(inside.fetch_add(1, SeqCst) < 2);
            thread::yield_now();
            inside.fetch_sub(1, SeqCst);
        };
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    for _ in 0..200 {
                        let _guard = permits.acquire().unwrap();
                        visit();
                    }
                });
            }
            let spawn = |_| {
                let (permits, visit) = (permits.clone(), visit.clone());
                runtime.spawn(async move {
                    let _guard = permits.acquire_async().await.unwrap();
                    tokio::task::yield_now().await;
                    visit();
                })
            };
            let tasks: Vec<_> = (0..400).map(spawn).collect();
            tasks.iter().step_by(2).for_each(|task| task.abort());
            for task in tasks {
                assert!(!runtime.block_on(task).is_err_and(|error| error.is_panic()));
            }
        });
        let guards = [(); 3].map(|()| permits.try_acquire());
        assert_eq!(guards.iter().flatten().count(), 2);
    });
}
