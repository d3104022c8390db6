//! Exactly one arm has an effect, whatever the others held and whatever goes wrong.

use std::thread;
use std::time::Duration;

use fastrand::Rng;
use reo_rt::*;

use crate::support::*;
use crate::wired::*;

#[test]
fn under_contention_each_value_arrives_once_and_in_order() {
    const EACH: u32 = 600;
    for shift in [0, 1, 2, 7] {
        let mut forms = Vec::from_iter(channels::<u32>().map(|(tx, rx, _)| (tx, rx)));
        forms.rotate_left(shift);
        let (txs, rxs): (Vec<_>, Vec<_>) = forms.into_iter().step_by(4).unzip();
        let _watchdog = Watchdog::start();
        let produce = |id: u32, txs: Vec<Sender<u32>>| {
            let mut random = Rng::with_seed(id.into());
            for value in id * EACH..(id + 1) * EACH {
                while select! {
                    send(txs[0], value) -> sent => sent.is_err(),
                    send(txs[1], value) -> sent => sent.is_err(),
                    send_from(txs[2], &mut Some(value)) -> sent => sent.is_err(),
                    default(Duration::from_micros(random.u64(..100))) => true,
                } {}
            }
        };
        let consume = |seed| {
            let (mut random, mut open) =
                (Rng::with_seed(seed), Vec::from_iter(rxs.iter().map(Some)));
            let mut seen = [const { Vec::new() }; 3];
            while open.iter().any(Option::is_some) {
                let (at, got) = select! {
                    recv(open[0]) -> got => (0, got),
                    recv(open[1]) -> got => (1, got),
                    recv(open[2]) -> got => (2, got),
                    default(Duration::from_micros(random.u64(..100))) => continue,
                };
                got.map_or_else(|_| open[at] = None, |value| seen[at].push(value));
            }
            for (id, values) in (0..2).flat_map(|id| seen.iter().map(move |values| (id, values))) {
                assert!(values.iter().filter(|&value| value / EACH == id).is_sorted());
            }
            seen.concat()
        };
        let mut all = thread::scope(|scope| {
            for (id, txs) in (0..).zip([txs.clone(), txs]) {
                scope.spawn(move || produce(id, txs));
            }
            [2, 3]
                .map(|seed| scope.spawn(move || consume(seed)))
                .map(|it| it.join().unwrap())
                .concat()
        });
        all.sort_unstable();
        assert!(all.into_iter().eq(0..2 * EACH));
    }
}

#[test]
fn of_two_values_that_arrive_for_a_waiting_select_one_stays() {
    for (a, b, c, d) in wired!(a, b => c, d { a -> fifo(2) -> c; b -> fifo1() -> d; }) {
        for _ in 0..50 {
            thread::scope(|scope| {
                let both = blocked(
                    scope,
                    (&a, 2),
                    || select! { recv(c) -> got => got, recv(d) -> got => got },
                );
                a.send(1).and(b.send(2)).unwrap();
                let taken = both.join().unwrap().unwrap();
                assert!(c.try_iter().chain(d.try_iter()).eq([3 - taken]));
            });
        }
    }
}

#[test]
fn of_two_arms_that_one_step_enables_one_fires() {
    for (a, b, c) in wired!(a => b, c { a -> fifo1() -> b; a -> fifo(2) -> c; }) {
        thread::scope(|scope| {
            let both = blocked(
                scope,
                (&a, 2),
                || select! { recv(b) -> got => got, recv(c) -> got => got },
            );
            a.send(1).unwrap();
            assert_eq!((both.join().unwrap(), b.len() + c.len()), (Ok(1), 1));
        });
    }
}

#[test]
fn two_arms_on_one_port_do_one_operation() {
    for (tx, rx) in queues(4) {
        select! { send(tx, 1) -> _ => {} send(tx, 1) -> _ => {} }
        assert!(rx.try_iter().eq([1]));
        thread::scope(|scope| {
            let both = blocked(
                scope,
                (&tx, 2),
                || select! { recv(rx) -> got => got, recv(rx) -> got => got },
            );
            tx.send_many(&mut vec![2, 3]).unwrap();
            assert_eq!((both.join().unwrap(), rx.try_recv()), (Ok(2), Ok(3)));
        });
    }
}

#[test]
fn a_send_that_loses_is_dropped_once_before_the_body_and_holds_no_room() {
    for (tx, rx, places) in channels() {
        let (drops, (call, called)) = (Count::default(), queue(1));
        (0..places).for_each(|_| tx.send(OnDrop::new(|| ())).unwrap());
        let lose = || {
            select! {
                send(tx, drops.value()) -> _ => panic!(),
                recv(called) -> _ => drops.get(),
            }
        };
        call.send(()).unwrap();
        assert_eq!(lose(), 1);
        thread::scope(|scope| {
            let loser = blocked(scope, (&tx, 1), lose);
            call.send(()).unwrap();
            assert_eq!(loser.join().unwrap(), 2);
        });
        assert_eq!((rx.try_iter().count() as u32, drops.get()), (places, 2));
    }
}

#[test]
fn a_value_that_loses_may_use_its_connector_as_it_is_dropped() {
    for (tx, rx) in rendezvous() {
        let value = OnDrop::new(move || drop(rx));
        select! {
            send(tx, value) -> _ => panic!(),
            default(MOMENT) => assert!(tx.is_disconnected()),
        }
    }
}

#[test]
fn send_from_leaves_its_value_unless_it_is_sent() {
    for (tx, rx, places) in full_channels() {
        let (mut next, other) = (Some(7), holding([0]));
        select! { send_from(tx, &mut next) -> _ => panic!(), default => assert_eq!(next, Some(7)) }
        select! {
            send_from(tx, &mut next) -> _ => panic!(),
            default(MOMENT) => assert_eq!(next, Some(7)),
        }
        select! {
            send_from(tx, &mut next) -> _ => panic!(),
            recv(other) -> _ => assert_eq!(next, Some(7)),
        }
        thread::scope(|scope| {
            blocked(
                scope,
                (&tx, 1),
                || select! { send_from(tx, &mut next) -> sent => sent.unwrap() },
            );
            assert!(rx.iter().take(places as usize + 1).eq((0..places).chain([7])));
        });
        drop(rx);
        // Empty, it is no arm, so not even its error is ready.
        select! { send_from(tx, &mut next) -> _ => panic!(), default(MOMENT) => next = Some(8) }
        select! {
            send_from(tx, &mut next) -> sent => assert_eq!(sent, Err(SendError(()))),
        }
        assert_eq!(next, Some(8));
    }
}

#[test]
fn a_guard_sees_the_value_of_an_arm() {
    for (a, b, c) in wired!(a => b, c { a -> route(|&n| n as usize) -> (b, c); }) {
        let receive = pending(c.recv_async());
        select_biased! { send(a, 2) -> _ => panic!(), send(a, 3) -> sent => sent.unwrap() }
        assert_eq!(ready(receive), Ok(3));
        drop(b);
        select_biased! {
            send(a, 5) -> _ => panic!(),
            send(a, 4) -> sent => assert_eq!(sent, Err(SendError(4))),
        }
    }
}

#[test]
fn an_arm_that_a_guard_holds_up_does_not_hide_another_on_its_port() {
    for (a, b, c) in wired!(a => b, c { a -> route(|&n| n as usize) -> (b, c); }) {
        thread::scope(|scope| {
            let both = blocked(
                scope,
                (&a, 2),
                || select_biased! { send(a, 2) -> _ => 2, send(a, 3) -> _ => 3 },
            );
            let got = c.try_recv().or_else(|_| b.try_recv());
            assert_eq!((got, both.join().unwrap()), (Ok(3), 3));
        });
    }
}

#[test]
fn a_function_runs_only_for_the_arm_that_is_chosen() {
    for (a, b, c, d) in wired!(a, b => c, d {
        a -> scan(0, |runs, _| { *runs += 1; *runs }) -> c;
        b -> fifo1() -> d;
    }) {
        select! { send(a, 0) -> _ => panic!(), recv(c) -> _ => panic!(), default(MOMENT) => {} }
        let send = pending(a.send_async(0));
        b.send(9).unwrap();
        select_biased! { recv(d) -> got => assert_eq!(got, Ok(9)), recv(c) -> _ => panic!() }
        assert_eq!((select! { recv(c) -> got => got }, ready(send)), (Ok(1), Ok(())));
    }
}

const FAIL: fn(u32) -> u32 = |_| panic!("map fails");

#[test]
fn a_panic_in_its_step_unwinds_a_select_and_leaves_its_other_ports_alone() {
    for ((a, b), (tx, rx)) in twins!(Apply(FAIL) => a, b).zip(rendezvous()) {
        let (receive, mut kept) = (pending(b.recv_async()), Some(2));
        let select =
            || select_biased! { send_from(tx, &mut kept) -> _ => {} send(a, 1) -> _ => {} };
        assert_eq!(panic_of(select), "map fails");
        assert_eq!((ready(receive), a.is_poisoned()), (Err(RecvError), true));
        assert_eq!(
            (kept, rx.try_recv(), tx.is_poisoned()),
            (Some(2), Err(TryRecvError::Empty), false)
        );
    }
}

#[test]
fn a_panic_on_another_thread_ends_a_waiting_select() {
    for (a, b, _idle, starved) in twins!(Apply(FAIL) => a, b, idle, starved) {
        thread::scope(|scope| {
            let party = blocked(scope, (&a, 1), || select! { recv(b) -> got => got });
            let bystander = blocked(scope, (&a, 2), || select! { recv(starved) -> got => got });
            assert_eq!(panic_of(|| a.send(1)), "map fails");
            assert_eq!([party, bystander].map(|it| it.join().unwrap()), [Err(RecvError); 2]);
        });
    }
}

#[test]
fn a_panic_in_a_guard_leaves_no_arm_behind() {
    let guarded = wired!(a => b { a -> filter(|_| panic!("guard fails")) -> b; });
    for ((a, b), (tx, rx)) in guarded.zip(rendezvous()) {
        let mut kept = Some(2);
        let select = || {
            select_biased! {
                send_from(tx, &mut kept) -> _ => {}
                recv(b) -> _ => {}
                send(a, 1) -> _ => {}
            }
        };
        assert_eq!(panic_of(select), "guard fails");
        assert_eq!(
            (kept, rx.try_recv(), waiting(tx.snapshot())),
            (Some(2), Err(TryRecvError::Empty), 0)
        );
    }
}

#[test]
fn a_panic_in_an_argument_has_no_effect_and_one_in_a_body_poisons_nothing() {
    for (tx, rx) in queues(2) {
        let argument = || select_biased! { send(tx, 1) -> _ => {} send(tx, FAIL(2)) -> _ => {} };
        assert_eq!((panic_of(argument), rx.len()), ("map fails".into(), 0));
        assert_eq!(panic_of(|| select! { send(tx, 3) -> _ => FAIL(0) }), "map fails");
        assert_eq!((rx.try_recv(), rx.is_poisoned()), (Ok(3), false));
    }
}
