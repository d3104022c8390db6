//! `send_many`, `send_all` and `recv_many`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

use reo_rt::{RecvError, SendError, TryRecvError, reo};

use crate::support::*;

reo! {
    connector Stages(first: fn(u32) -> u32, second: fn(u32) -> u32, last: fn(u32) -> u32) {
        input a: u32;
        output b: u32;

        a -> map(first) -> fifo(8) -> map(second) -> fifo(8) -> map(last) -> b;
    }
}

fn same(value: u32) -> u32 {
    value
}

fn fail_at_3(value: u32) -> u32 {
    assert!(value != 3, "it fails");
    value
}

#[test]
fn batches_of_any_size_arrive_whole_and_in_order() {
    let long = queues(64).map(|(a, b)| (a, b, 64));
    for (a, b, _) in channels().chain(long) {
        let sender = thread::spawn(move || {
            let mut values = 0..;
            for size in 0..40 {
                let mut batch: Vec<u32> = values.by_ref().take(size).collect();
                assert_eq!((a.send_many(&mut batch), batch), (Ok(()), vec![]));
                assert_eq!(a.send_all(values.by_ref().take(size)), Ok(()));
            }
            values.start
        });
        let mut received = Vec::new();
        for limit in (1..20).cycle() {
            let before = received.len();
            let Ok(count) = b.recv_many(&mut received, limit) else { break };
            assert!((1..=limit).contains(&count) && received.len() == before + count);
        }
        assert!(received.into_iter().eq(0..sender.join().unwrap()));
    }
}

#[test]
fn batches_that_share_ports_keep_their_own_order() {
    for (a, b) in queues(5) {
        let senders = [0, 1000].map(|start| {
            let a = a.clone();
            thread::spawn(move || a.send_many(&mut (start..start + 1000).collect()))
        });
        drop(a);
        let receivers = [b.clone(), b].map(|b| {
            thread::spawn(move || {
                let mut received: Vec<u32> = Vec::new();
                while b.recv_many(&mut received, 3).is_ok() {}
                received
            })
        });
        let shares = receivers.map(|receiver| receiver.join().unwrap());
        assert!(senders.into_iter().all(|sender| sender.join().unwrap().is_ok()));
        for share in &shares {
            assert!(share.iter().filter(|&&value| value < 1000).is_sorted());
            assert!(share.iter().filter(|&&value| value >= 1000).is_sorted());
        }
        let mut all = shares.concat();
        all.sort();
        assert!(all.into_iter().eq(0..2000));
    }
}

#[test]
fn recv_many_appends_up_to_its_limit_and_then_reports_the_end() {
    for (a, b) in queues(8) {
        a.send_all(0..5).unwrap();
        let mut values = vec![9];
        assert_eq!((b.recv_many(&mut values, 2), &values[..]), (Ok(2), &[9, 0, 1][..]));
        assert_eq!(b.recv_many(&mut values, usize::MAX), Ok(3));
        a.send(5).unwrap();
        drop(a);
        assert_eq!(b.recv_many(&mut values, 8), Ok(1));
        assert_eq!(b.recv_many(&mut values, 8), Err(RecvError));
        assert_eq!(values, [9, 0, 1, 2, 3, 4, 5]);
    }
}

#[test]
fn recv_many_waits_for_one_value_only() {
    for (a, b, _) in channels() {
        let receiver = thread::spawn(move || {
            let mut values = Vec::new();
            (b.recv_many(&mut values, 8), values)
        });
        pause();
        a.send(1).unwrap();
        assert_eq!(receiver.join().unwrap(), (Ok(1), vec![1]));
    }
}

#[test]
fn recv_many_takes_the_values_of_sends_that_wait() {
    for (a, b, places) in full_channels() {
        let sends = [places, places + 1].map(|value| pending(a.send_async(value)));
        let mut values = Vec::new();
        assert_eq!(b.recv_many(&mut values, 8), Ok(places as usize + 2));
        assert!(values.into_iter().eq(0..places + 2));
        assert_eq!(sends.map(ready), [Ok(()), Ok(())]);
    }
}

#[test]
fn recv_many_takes_values_from_further_upstream() {
    let _watchdog = Watchdog::start();
    let Stages { a, b } = Stages::new(same, same, same);
    a.send_many(&mut (0..16).collect()).unwrap();
    assert!(a.try_send(16).unwrap_err().is_full());
    let mut values = Vec::new();
    assert_eq!(b.recv_many(&mut values, 20), Ok(16));
    assert!(values.into_iter().eq(0..16));
}

#[test]
fn a_limit_of_zero_returns_at_once_and_takes_nothing() {
    for (a, b) in queues(1) {
        let mut values = Vec::new();
        assert_eq!(b.recv_many(&mut values, 0), Ok(0));
        a.send(1).unwrap();
        assert_eq!((b.recv_many(&mut values, 0), b.try_recv()), (Ok(0), Ok(1)));
        drop(a);
        assert_eq!((b.recv_many(&mut values, 0), values), (Ok(0), vec![]));
    }
}

#[test]
fn a_batch_does_not_overtake_operations_that_wait() {
    for (a, b) in queues(4) {
        let receive = pending(b.recv_async());
        a.send_many(&mut vec![0, 1, 2, 3, 4]).unwrap();
        let send = pending(a.send_async(5));
        thread::scope(|scope| {
            scope.spawn(|| a.send_many(&mut vec![6, 7]).unwrap());
            pause();
            assert!(b.iter().take(7).eq(1..8));
        });
        assert_eq!((ready(receive), ready(send)), (Ok(0), Ok(())));
    }
}

#[test]
fn a_send_to_nobody_keeps_all_its_values() {
    for (a, b, _) in channels() {
        drop(b);
        let (mut batch, mut values) = (vec![1, 2, 3], 1..4);
        assert_eq!((a.send_many(&mut batch), batch), (Err(SendError(())), vec![1, 2, 3]));
        assert_eq!((a.send_all(&mut values), values), (Err(SendError(1)), 2..4));
    }
}

#[test]
fn a_close_midway_leaves_just_the_unsent_values() {
    for (a, b, places) in channels() {
        let port = a.clone();
        let sender = thread::spawn(move || {
            let mut batch: Vec<u32> = (0..10).collect();
            (port.send_many(&mut batch), batch)
        });
        assert!(b.iter().take(3).eq(0..3));
        a.close();
        let (result, unsent) = sender.join().unwrap();
        assert!(result.is_err() && unsent.len() >= 7 - places as usize);
        assert!(b.iter().chain(unsent).eq(3..10));
    }
}

#[test]
fn send_all_stops_at_the_value_that_fails() {
    for (a, b) in queues(8) {
        let mut values = 0..8;
        let closing = values.by_ref().inspect(|&value| {
            if value == 3 {
                a.close();
            }
        });
        assert_eq!((a.send_all(closing), values), (Err(SendError(3)), 4..8));
        assert!(b.iter().eq(0..3));
    }
}

#[test]
fn a_value_that_is_routed_to_a_closed_port_stops_the_batch() {
    reo! {
        connector Parity {
            input a: usize;
            output even: usize;
            output odd: usize;

            a -> route(|n| n % 2) -> (x, y);
            x -> fifo(8) -> even;
            y -> fifo(8) -> odd;
        }
    }
    let (Parity { a, even, odd }, _watchdog) = (Parity::new(), Watchdog::start());
    drop(odd);
    let mut batch = vec![0, 2, 3, 4];
    assert_eq!((a.send_many(&mut batch), batch), (Err(SendError(())), vec![3, 4]));
    assert_eq!(a.send_all([6, 7, 8]), Err(SendError(7)));
    assert!(even.try_iter().eq([0, 2, 6]));
}

#[test]
fn send_all_holds_no_lock_and_no_value_while_it_pulls() {
    for (a, b) in queues(8) {
        let values = (0..5_u32).inspect(|value| {
            assert_eq!(b.try_recv().ok(), value.checked_sub(1));
            assert_eq!((a.try_send(9), b.try_recv()), (Ok(()), Ok(9)));
        });
        assert_eq!((a.send_all(values), b.try_recv()), (Ok(()), Ok(4)));
    }
}

#[test]
fn send_all_wakes_the_receiver_before_it_waits_for_the_next_value() {
    for (a, b, _) in channels() {
        let (feed, values) = mpsc::channel();
        let sender = thread::spawn(move || a.send_all(values));
        for value in 0..20 {
            feed.send(value).unwrap();
            assert_eq!(b.recv(), Ok(value));
        }
        drop(feed);
        assert_eq!(sender.join().unwrap(), Ok(()));
    }
}

#[test]
fn each_value_is_a_step_of_its_own() {
    reo! {
        connector Turns {
            input a: u32;
            input b: u32;
            output out: u32;

            (a, b) -> seq();
            (a, b) -> merge() -> fifo(8) -> out;
        }
    }
    let (Turns { a, b, out }, _watchdog) = (Turns::new(), Watchdog::start());
    thread::scope(|scope| {
        scope.spawn(|| a.send_many(&mut vec![0, 2, 4]).unwrap());
        b.send_all([1, 3, 5]).unwrap();
    });
    assert!(out.try_iter().eq(0..6));
}

#[test]
fn a_panic_in_the_iterator_does_not_poison() {
    for (a, b) in queues(8) {
        assert_eq!(panic_of(|| a.send_all((0..6).map(fail_at_3))), "it fails");
        assert!(!a.is_poisoned() && b.try_iter().eq(0..3));
        assert_eq!(b.try_recv(), Err(TryRecvError::Empty));
    }
}

#[test]
fn a_panic_in_a_map_leaves_the_values_behind_the_one_that_it_took() {
    let _watchdog = Watchdog::start();
    let (Stages { a, b }, mut batch) = (Stages::new(fail_at_3, same, same), Vec::from_iter(0..6));
    assert_eq!(panic_of(|| a.send_many(&mut batch)), "it fails");
    assert_eq!((batch, b.is_poisoned()), (vec![4, 5], true));

    let (Stages { a, b }, mut values) = (Stages::new(fail_at_3, same, same), 0..6);
    assert_eq!(panic_of(|| a.send_all(&mut values)), "it fails");
    assert_eq!((values, b.is_poisoned()), (4..6, true));
}

#[test]
fn a_panic_in_a_guard_leaves_its_value_too() {
    reo! {
        connector Guarded {
            input a: u32;
            output b: u32;

            a -> filter(|&value| fail_at_3(value) > 0) -> fifo(8) -> b;
        }
    }
    let (Guarded { a, b }, mut batch) = (Guarded::new(), Vec::from_iter(0..6));
    let _watchdog = Watchdog::start();
    assert_eq!(panic_of(|| a.send_many(&mut batch)), "it fails");
    assert_eq!((batch, b.is_poisoned()), (vec![3, 4, 5], true));
}

#[test]
fn a_panic_beyond_a_queue_leaves_what_the_queue_had_not_taken() {
    let _watchdog = Watchdog::start();
    let (Stages { a, b }, mut batch) = (Stages::new(same, fail_at_3, same), Vec::from_iter(0..20));
    assert_eq!(panic_of(|| a.send_many(&mut batch)), "it fails");
    // Up to 8 values may have been sent behind the one that failed.
    assert!((4..=12).contains(&batch[0]) && b.is_poisoned());
    assert_eq!(batch, Vec::from_iter(batch[0]..20));
}

#[test]
fn a_panic_at_a_rendezvous_leaves_the_rest_on_whichever_thread_it_is() {
    let fail: fn(u32) -> u32 = fail_at_3;
    for (a, b) in twins!(Apply(fail) => a, b) {
        let sender = thread::spawn(move || {
            let mut batch = Vec::from_iter(0..6);
            let result = catch_unwind(AssertUnwindSafe(|| a.send_many(&mut batch)));
            (result.ok(), batch)
        });
        // Whoever comes second to a step runs its function.
        let received = catch_unwind(|| b.iter().count());
        let (result, unsent) = sender.join().unwrap();
        assert_eq!(result, received.is_err().then_some(Err(SendError(()))));
        assert_eq!(unsent, [4, 5]);
    }
}

#[test]
fn a_panic_midway_drops_each_value_once() {
    reo! {
        connector Third {
            input a: OnDrop;
            output b: OnDrop;

            a -> scan(0, |count: &mut u32, value| {
                *count = fail_at_3(*count + 1);
                value
            }) -> fifo(8) -> b;
        }
    }
    let (Third { a, b }, drops, _watchdog) = (Third::new(), Count::default(), Watchdog::start());
    let mut batch: Vec<_> = (0..5).map(|_| drops.value()).collect();
    assert_eq!(panic_of(|| a.send_many(&mut batch)), "it fails");
    drop((a, b));
    assert_eq!((batch.len(), drops.get()), (2, 3));
    drop(batch);
    assert_eq!(drops.get(), 5);
}

#[test]
fn a_panic_in_recv_many_leaves_what_it_had_received() {
    let (Stages { a, b }, _watchdog) = (Stages::new(same, same, fail_at_3), Watchdog::start());
    a.send_all(0..6).unwrap();
    let mut values = Vec::new();
    assert_eq!(panic_of(|| b.recv_many(&mut values, 8)), "it fails");
    assert_eq!((b.recv_many(&mut values, 8), values), (Err(RecvError), vec![0, 1, 2]));
}
