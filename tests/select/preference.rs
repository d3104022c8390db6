//! Which arm is chosen: by chance, by its place, or by a `lossy()` or `priority()`.

use std::thread;

use reo_rt::*;

use crate::support::*;
use crate::wired::*;

#[test]
fn each_ready_arm_gets_its_share_whatever_stands_between_them() {
    for (tx, rx) in queues(4096) {
        let ((_open, idle), closed, mut hits) = (queue::<()>(1), holding([]), [0; 3]);
        tx.send_all(0..2000).unwrap();
        for _ in 0..1500 {
            select! {
                recv(rx) -> _ => hits[0] += 1,
                recv(idle) -> _ => panic!(),
                recv(idle) -> _ => panic!(),
                send(tx, 0) -> _ => hits[1] += 1,
                recv(closed) -> _ => hits[2] += 1,
            }
        }
        assert!(hits.iter().all(|hits| (380..620).contains(hits)), "{hits:?}");
    }
}

#[test]
fn threads_that_select_once_do_not_all_choose_alike() {
    let (one, other) = (holding([]), holding([]));
    let choose = || select! { recv(one) -> _ => 0, recv(other) -> _ => 1 };
    let seconds: u32 =
        (0..64).map(|_| thread::scope(|scope| scope.spawn(choose).join().unwrap())).sum();
    assert!((1..64).contains(&seconds), "{seconds}");
}

#[test]
fn a_biased_select_takes_the_first_arm_that_is_ready() {
    for ((a, b), (c, d)) in queues(8).zip(rendezvous()) {
        a.send_all(0..4).unwrap();
        let _sends = [4, 5].map(|value| pending(c.send_async(value)));
        let last = holding(6..9);
        let next = || {
            select_biased! {
                default => panic!(),
                recv(b) -> got => got,
                recv(d) -> got => got,
                recv(last) -> got => got,
            }
        };
        assert!(std::iter::from_fn(|| next().ok()).eq(0..9));
        // An error is as good as a value.
        a.send(0).unwrap();
        select_biased! { recv(last) -> got => assert!(got.is_err()), recv(b) -> _ => panic!() }
    }
}

#[test]
fn a_lossy_passes_its_value_to_a_select_only_while_that_waits() {
    for (a, b) in wired!(a => b { a -> lossy() -> b; }) {
        let (call, called) = queue(1);
        let party = || select! { recv(b) -> got => got.ok(), recv(called) -> _ => None };
        thread::scope(|scope| {
            let served = blocked(scope, (&a, 1), party);
            select! { send(a, 1) -> sent => sent.unwrap() }
            assert_eq!((served.join().unwrap(), dropped(a.snapshot())), (Some(1), 0));
            let gone = blocked(scope, (&a, 1), party);
            call.send(()).unwrap();
            assert_eq!(gone.join().unwrap(), None);
        });
        // Its own receive is no taker.
        select_biased! { recv(b) -> _ => panic!(), send(a, 2) -> sent => sent.unwrap() }
        assert_eq!(dropped(a.snapshot()), 1);
    }
}

#[test]
fn a_lossy_counts_each_value_that_a_racing_select_does_not_get() {
    for ((a, b), (tx, rx)) in wired!(a => b { a -> lossy() -> b; }).zip(rendezvous()) {
        let mut received = 0;
        thread::scope(|scope| {
            scope.spawn(move || tx.send_all(0..300));
            let flood = scope.spawn(|| (0..).take_while(|&value| a.send(value).is_ok()).count());
            while select! { recv(b) -> _ => { received += 1; true } recv(rx) -> got => got.is_ok() }
            {
            }
            a.close();
            assert_eq!(flood.join().unwrap() as u64, received + dropped(a.snapshot()));
        });
    }
}

#[test]
fn a_priority_prefers_an_arm_as_it_does_any_operation() {
    for (high, low, out) in wired!(high, low => out { (high, low) -> priority() -> out; }) {
        thread::scope(|scope| {
            let lesser = pending(low.send_async(2));
            blocked(scope, (&high, 2), || select! { send(high, 1) -> sent => sent.unwrap() });
            assert_eq!([(); 2].map(|()| select! { recv(out) -> got => got }), [Ok(1), Ok(2)]);
            assert_eq!(ready(lesser), Ok(()));
        });
        thread::scope(|scope| {
            let both = blocked(
                scope,
                (&high, 2),
                || select_biased! { send(low, 2) -> _ => 2, send(high, 1) -> _ => 1 },
            );
            assert_eq!((out.recv(), both.join().unwrap()), (Ok(1), 1));
        });
    }
}

#[test]
fn a_priority_does_not_wait_for_a_step_that_needs_two_arms_of_one_select() {
    for (high, low, out) in wired!(high, low => out { (high, low) -> priority() -> out; }) {
        thread::scope(|scope| {
            let both = blocked(
                scope,
                (&high, 2),
                || select! { send(high, 1) -> _ => None, recv(out) -> got => got.ok() },
            );
            assert_eq!((low.try_send(2), both.join().unwrap()), (Ok(()), Some(2)));
        });
    }
}
