//! When an arm is ready: disconnection, `default`, timeouts, and arms that are none.

use std::thread;
use std::time::{Duration, Instant};

use reo_rt::*;

use crate::support::*;
use crate::wired::*;

#[test]
fn a_disconnected_port_is_ready_with_its_error_after_its_last_value() {
    let (_open, idle) = queue::<()>(1);
    for (tx, rx, places) in full_channels() {
        drop(tx);
        for expected in (0..places).map(Ok).chain([Err(RecvError); 2]) {
            select! { recv(idle) -> _ => panic!(), recv(rx) -> got => assert_eq!(got, expected) }
        }
        select! { recv(rx) -> got => assert_eq!(got, Err(RecvError)), default => panic!() }
        select! { recv(rx) -> got => assert_eq!(got, Err(RecvError)), default(AGES) => panic!() }
    }
    for (tx, rx, _) in channels() {
        drop(rx);
        select! {
            recv(idle) -> _ => panic!(),
            send(tx, 1) -> sent => assert_eq!(sent, Err(SendError(1))),
        }
        select! { send(tx, 2) -> sent => assert_eq!(sent, Err(SendError(2))), default => panic!() }
    }
}

#[test]
fn a_close_at_either_end_wakes_a_select() {
    let (_open, idle) = queue::<()>(1);
    for is_own in [false, true] {
        for (tx, rx, _) in channels::<u32>() {
            thread::scope(|scope| {
                let party = blocked(
                    scope,
                    (&tx, 1),
                    || select! { recv(idle) -> _ => panic!(), recv(rx) -> got => got },
                );
                if is_own {
                    rx.close()
                } else {
                    tx.close()
                }
                assert_eq!(party.join().unwrap(), Err(RecvError));
            });
        }
        for (tx, rx, _) in full_channels() {
            thread::scope(|scope| {
                let party = blocked(
                    scope,
                    (&tx, 1),
                    || select! { recv(idle) -> _ => panic!(), send(tx, 7) -> sent => sent },
                );
                if is_own {
                    tx.close()
                } else {
                    rx.close()
                }
                assert_eq!(party.join().unwrap(), Err(SendError(7)));
            });
        }
    }
}

#[test]
fn a_close_that_races_with_a_value_on_another_arm_loses_no_value() {
    for (tx, rx, _) in channels() {
        for value in 0..60 {
            let (quit, quitted) = queue::<()>(1);
            thread::scope(|scope| {
                scope.spawn(|| {
                    drop(quit);
                    tx.send(value).unwrap();
                });
                let got = select! { recv(quitted) -> _ => rx.recv(), recv(rx) -> got => got };
                assert_eq!(got, Ok(value));
            });
        }
    }
}

#[test]
fn with_a_default_the_arms_are_try_operations() {
    for (tx, rx, places) in full_channels() {
        select! { send(tx, 9) -> _ => panic!(), default => {} }
        let send = pending(tx.send_async(places));
        for value in 0..=places {
            select! { recv(rx) -> got => assert_eq!(got, Ok(value)), default => panic!() }
        }
        select! { recv(rx) -> _ => panic!(), default => assert_eq!(ready(send), Ok(())) }
        let receive = pending(rx.recv_async());
        select! { send(tx, 7) -> _ => assert_eq!(ready(receive), Ok(7)), default => panic!() }
    }
}

#[test]
fn a_default_never_runs_while_some_arm_is_ready_throughout() {
    for ((a, b), (c, d)) in queues(2).zip(queues(2)) {
        let ((go, gone), (done, finished)) = (queue(1), queue(1));
        thread::scope(|scope| {
            // It fills one queue before it empties the other.
            scope.spawn(|| {
                for () in gone {
                    c.send(()).unwrap();
                    _ = b.try_recv();
                    done.send(()).unwrap();
                }
            });
            let defaults = (0..500).filter(|_| {
                a.send(()).and(go.send(())).unwrap();
                let is_default =
                    select! { recv(b) -> _ => false, recv(d) -> _ => false, default => true };
                finished.recv().unwrap();
                _ = d.try_recv();
                is_default
            });
            let defaults = defaults.count();
            go.close();
            assert_eq!(defaults, 0);
        });
    }
}

#[test]
fn a_timeout_is_never_early_and_has_no_effect() {
    for ((tx, rx, places), (other, idle, _)) in full_channels().zip(channels()) {
        let start = Instant::now();
        select! { send(tx, 9) -> _ => panic!(), recv(idle) -> _ => panic!(), default(MOMENT) => {} }
        assert!(start.elapsed() >= MOMENT && rx.try_iter().eq(0..places));
        assert_eq!(other.try_send(1).is_ok(), idle.try_recv() == Ok(1));
    }
}

#[test]
fn the_shortest_timeout_tries_once_and_the_longest_waits() {
    for (tx, rx, _) in channels() {
        select! { recv(rx) -> _ => panic!(), default(Duration::ZERO) => {} }
        thread::scope(|scope| {
            let party = blocked(
                scope,
                (&tx, 1),
                || select! { recv(rx) -> got => got, default(Duration::MAX) => panic!() },
            );
            party.thread().unpark();
            pause();
            select! { send(tx, 1) -> sent => sent.unwrap(), default(Duration::ZERO) => panic!() }
            assert_eq!(party.join().unwrap(), Ok(1));
        });
    }
}

#[test]
fn an_option_is_no_arm_while_it_is_none() {
    let (mut ports, mut all) = ([Some(holding([1, 2])), None, Some(holding([3]))], Vec::new());
    loop {
        select_biased! {
            send(None::<Sender<u32>>, 0) -> _ => panic!(),
            recv(ports[0]) -> got => got.map_or_else(|_| ports[0] = None, |value| all.push(value)),
            recv(ports[1]) -> _ => panic!(),
            recv(ports[2].as_ref()) -> got => match got {
                Ok(value) => all.push(value),
                Err(RecvError) => ports[2] = None,
            }
            default(MOMENT) => break,
        }
    }
    assert_eq!(all, [1, 2, 3]);
    let _watchdog = Watchdog::start();
    assert!(panic_of(|| select! { recv(ports[0]) -> _ => {} }).contains("no arm"));
}

#[test]
fn a_function_can_take_any_kind_of_port() {
    fn next(port: impl RecvPort<Value = u32>) -> Option<u32> {
        select! { recv(port) -> got => got.ok(), default => None }
    }
    let rx = holding([1, 2]);
    let all = [next(None::<Receiver<u32>>), next(&rx), next(Some(rx.into_async()))];
    assert_eq!(all, [None, Some(1), Some(2)]);
}

#[test]
fn handles_for_tasks_are_ports_too_and_a_select_wakes_their_futures() {
    for (tx, rx, _) in channels() {
        let (tx, rx, wakes) = (tx.into_async(), rx.into_async(), Count::default());
        let receive = pending_with(rx.recv(), &wakes.waker());
        select! { send(tx, 1) -> sent => sent.unwrap() }
        assert_eq!((wakes.get(), ready(receive)), (1, Ok(1)));
        let mut send = tx.send(2);
        _ = poll(&mut send);
        select! { recv(rx) -> got => assert_eq!(got, Ok(2)) }
    }
}
