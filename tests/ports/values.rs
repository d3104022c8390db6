//! Values and capacities at the extremes.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use crate::support::*;

#[test]
fn a_value_that_is_not_sync_is_never_cloned_by_two_threads_at_once() {
    struct Counter {
        clones: Cell<u32>,
        is_in_use: Arc<AtomicBool>,
    }
    impl Clone for Counter {
        fn clone(&self) -> Self {
            assert!(!self.is_in_use.swap(true, SeqCst), "two threads share a `Cell`");
            let clones = self.clones.get() + 1;
            thread::sleep(MOMENT / 20);
            self.clones.set(clones);
            self.is_in_use.store(false, SeqCst);
            Self { clones: Cell::new(clones), is_in_use: Arc::default() }
        }
    }

    for (a, b) in twins!(Latest() => a, b) {
        a.send(Counter { clones: Cell::new(0), is_in_use: Arc::default() }).unwrap();
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| b.iter().take(25).count());
            }
        });
        assert_eq!(b.recv().unwrap().clones.get(), 101);
    }
}

#[test]
fn the_largest_capacities_cost_nothing_until_they_are_used() {
    for capacity in [usize::MAX, usize::MAX / 2, u32::MAX as usize, 1 << 31] {
        for (tx, rx) in queues(capacity) {
            (0..1500).for_each(|value| tx.try_send([value; 64]).unwrap());
            assert!(rx.try_iter().map(|values| values[63]).eq(0..1500));
        }
    }
}

#[test]
fn a_queue_holds_exactly_its_capacity_in_every_lap() {
    for capacity in [1, 2, 3, 7, 64, 100] {
        for (tx, rx) in queues(capacity) {
            for _ in 0..3 {
                assert_eq!((0..).take_while(|&value| tx.try_send(value).is_ok()).count(), capacity);
                assert!(rx.try_iter().eq(0..capacity));
            }
        }
    }
}

#[test]
fn zero_sized_values_are_dropped_exactly_once() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    struct Nothing;
    impl Drop for Nothing {
        fn drop(&mut self) {
            DROPS.fetch_add(1, SeqCst);
        }
    }

    for (tx, rx) in queues(3) {
        (0..3).for_each(|_| tx.send(Nothing).unwrap());
        assert_eq!(DROPS.load(SeqCst), 0);
        assert!(tx.try_send(Nothing).is_err());
        drop(pending(tx.send_async(Nothing)));
        assert!(rx.recv().is_ok());
        assert_eq!(DROPS.load(SeqCst), 3);
        drop(rx);
        assert_eq!(DROPS.load(SeqCst), 5);
        drop(tx);
        assert_eq!(DROPS.swap(0, SeqCst), 5);
    }
}

#[test]
fn values_of_one_mebibyte_arrive_whole() {
    const SIZE: usize = 1 << 20;
    let test = || {
        // Room for 2^16 of them would be 64 GiB.
        for (tx, rx) in rendezvous::<[u8; SIZE]>().chain(queues(1 << 16)) {
            let receive = pending(rx.recv_async());
            assert!(tx.send([7; SIZE]).is_ok());
            assert!(ready(receive).is_ok_and(|value| value == [7; SIZE]));
        }
    };
    // An unoptimised build copies a value to the stack each time that it is moved.
    thread::Builder::new().stack_size(64 * SIZE).spawn(test).unwrap().join().unwrap();
}
