//! Panics in a connector's functions, in a value's `Clone` or `Drop`, and in a waker.

use std::thread;

use reo_rt::{RecvError, SendError, TryRecvError};

use crate::support::*;

fn bomb(drops: &Count) -> OnDrop {
    let counted = drops.value();
    OnDrop::new(move || {
        drop(counted);
        panic!("drop fails")
    })
}

#[test]
fn a_panic_in_a_function_unwinds_its_caller_and_disconnects_every_port() {
    let fail: fn(u32) -> u32 = |_| panic!("map fails");
    for (a, b, idle, starved) in twins!(Apply(fail) => a, b, idle, starved) {
        let wakes = Count::default();
        let receive = pending_with(b.recv_async(), &wakes.waker());
        let closed = pending_with(idle.closed(), &wakes.waker());
        let bystander = thread::spawn(move || (starved.recv(), starved.is_poisoned()));
        pause();
        assert_eq!(panic_of(|| a.send(1)), "map fails");
        assert_eq!(bystander.join().unwrap(), (Err(RecvError), true));
        assert_eq!((wakes.get(), ready(receive), ready(closed)), (2, Err(RecvError), ()));
        assert_eq!((idle.send(2), a.is_poisoned()), (Err(SendError(2)), true));
    }
}

#[test]
fn a_panic_in_a_function_hands_back_the_values_that_it_did_not_take() {
    let fail: fn(u32) -> u32 = |_| panic!("map fails");
    for (a, b) in twins!(Apply(fail) => a, b) {
        let [taken, behind] = [1, 2].map(|value| pending(a.send_async(value)));
        assert_eq!(panic_of(|| poll(&mut b.recv_async())), "map fails");
        assert_eq!((ready(taken), ready(behind)), (Ok(()), Err(SendError(2))));
    }
}

#[test]
fn a_panic_in_a_folded_step_poisons_and_drops_what_the_buffers_hold() {
    reo_rt::reo! {
        connector Stages {
            input a: OnDrop;
            output b: ();

            a -> fifo1() -> fifo1() -> map(|_| panic!("map fails")) -> fifo1_full(()) -> b;
        }
    }
    let (Stages { a, b }, drops) = (Stages::new(), Count::default());
    assert!(a.try_send(drops.value()).and(a.try_send(drops.value())).is_ok());
    assert_eq!(panic_of(|| b.try_recv()), "map fails");
    assert_eq!((drops.get(), a.is_poisoned(), b.recv()), (2, true, Err(RecvError)));
}

#[test]
fn a_panic_in_a_function_disconnects_a_plain_queue_beside_it() {
    for (a, b, c, _d) in twins!(Beside(|_| panic!("map fails")) => a, b, c, d) {
        a.send(1).unwrap();
        assert_eq!(panic_of(|| c.send(0)), "map fails");
        assert_eq!((a.send(2), b.recv()), (Err(SendError(2)), Err(RecvError)));
    }
}

#[test]
fn a_panic_in_clone_poisons_and_drops_the_value_once() {
    struct Fragile(bool, OnDrop);
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            panic!("clone fails")
        }
    }

    let mark: fn(Fragile) -> Fragile = |value| Fragile(true, value.1);
    for (a, b, c) in twins!(Tee(mark) => a, b, c) {
        let drops = Count::default();
        let send = pending(a.send_async(Fragile(false, drops.value())));
        let receive = pending(b.recv_async());
        assert_eq!(panic_of(|| c.recv()), "clone fails");
        assert!(ready(receive).is_err() && b.is_poisoned());
        assert!(!ready(send).is_err_and(|SendError(value)| value.0), "not the value that was sent");
        assert_eq!(drops.get(), 1);
    }
}

#[test]
fn a_poisoned_connector_drops_what_it_holds() {
    #[derive(Debug)]
    struct Fragile(#[expect(dead_code, reason = "it is only dropped")] reo_rt::Sender<u32>);
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            panic!("clone fails")
        }
    }

    for (a, b) in twins!(Latest() => a, b) {
        let (reply, answer) = queues(1).next().unwrap();
        a.send(Fragile(reply)).unwrap();
        assert_eq!(panic_of(|| b.recv()), "clone fails");
        assert_eq!(answer.try_recv(), Err(TryRecvError::Disconnected));
    }
}

#[test]
fn panics_in_drop_spare_no_value_and_no_waiter() {
    for (tx, rx) in queues(3) {
        let (drops, wakes) = (Count::default(), Count::default());
        for value in [bomb(&drops), drops.value(), bomb(&drops)] {
            tx.send(value).unwrap();
        }
        let send = pending_with(tx.send_async(drops.value()), &wakes.waker());
        assert_eq!(panic_of(|| drop(rx)), "drop fails");
        assert_eq!((drops.get(), wakes.get()), (3, 1));
        assert!(ready(send).is_err());
    }
}

#[test]
fn a_panic_in_drop_leaves_the_connector_running() {
    for (a, b) in twins!(Ring() => a, b) {
        let drops = Count::default();
        a.send(bomb(&drops)).unwrap();
        assert_eq!(panic_of(|| a.send(drops.value())), "drop fails");
        assert!(!a.is_poisoned());
        assert_eq!((b.try_iter().count(), drops.get()), (1, 2));
    }
}

#[test]
fn a_panic_in_drop_does_not_abort_a_thread_that_is_unwinding() {
    for (tx, rx) in queues(1) {
        let drops = Count::default();
        tx.send(bomb(&drops)).unwrap();
        let server = || {
            let _port = rx;
            panic!("the server fails")
        };
        assert_eq!((panic_of(server).as_str(), drops.get()), ("the server fails", 1));
    }
}

#[test]
fn a_panic_in_a_waker_spares_no_other_waiter() {
    for (tx, rx, _) in channels::<u32>() {
        let wakes = Count::default();
        let wakers = [waker(|| panic!("wake fails")), wakes.waker()];
        let receives: Vec<_> =
            (0..20).map(|at| pending_with(rx.recv_async(), &wakers[at % 2])).collect();
        assert_eq!(panic_of(|| drop(tx)), "wake fails");
        assert_eq!(wakes.get(), 10);
        assert!(receives.into_iter().all(|receive| ready(receive).is_err()));
    }
}

#[test]
fn a_send_future_that_panicked_refuses_another_poll() {
    for (tx, rx, _) in channels() {
        let receive = pending_with(rx.recv_async(), &waker(|| panic!("wake fails")));
        let mut send = tx.send_async(1);
        assert_eq!(panic_of(|| poll(&mut send)), "wake fails");
        assert!(panic_of(|| poll(&mut send)).contains("polled after"));
        assert_eq!(ready(receive), Ok(1));
    }
}

#[test]
fn a_wide_broadcast_whose_clone_panics_reaches_nobody_and_drops_its_clones_with_no_lock_held() {
    /// Its fourth clone fails. Dropping a clone takes the connector's lock.
    struct Fragile {
        port: reo_rt::WeakSender<Self>,
        clones: Count,
        drops: Count,
        _ask: Option<OnDrop>,
    }
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            let Self { port, clones, drops, .. } = self;
            assert!(clones.get() < 3, "clone fails");
            clones.add();
            let (own, counted) = (port.clone(), drops.value());
            let ask = move || drop((own.upgrade().map(|it| it.is_poisoned()), counted));
            Self {
                port: port.clone(),
                clones: clones.clone(),
                drops: drops.clone(),
                _ask: Some(OnDrop::new(ask)),
            }
        }
    }
    reo_rt::reo! {
        connector Wide { input a: Fragile; output b[8]: Fragile; for i in 0..8 { a -> fifo(2) -> b[i]; } }
    }
    let (_watchdog, Wide { a, b }, drops) = (Watchdog::start(), Wide::new(), Count::default());
    let value =
        Fragile { port: a.downgrade(), clones: Count::default(), drops: drops.clone(), _ask: None };
    assert_eq!(panic_of(|| a.send(value).is_ok()), "clone fails");
    assert_eq!(drops.get(), 3);
    assert!(b.iter().all(|it| it.is_poisoned() && it.recv().is_err()));
}
