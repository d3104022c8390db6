//! `len` and its kin, `is_disconnected`, `same_port` and weak senders.

use std::thread;

use reo_rt::*;

use crate::support::*;
use crate::wired::*;

/// `(len, capacity)`, on which both kinds of handle, `is_empty` and `is_full` must agree.
macro_rules! level {
    ($port:expr) => {{
        let (port, task) = (&$port, $port.clone().into_async());
        let (len, capacity) = (port.len(), port.capacity());
        assert_eq!((task.len(), task.capacity()), (len, capacity));
        assert_eq!([port.is_empty(), task.is_empty()], [len == 0; 2]);
        assert_eq!([port.is_full(), task.is_full()], [Some(len) == capacity; 2]);
        (len, capacity)
    }};
}

/// The levels at `a` and `b` of a wiring, once it has been offered 1, 2 and 3.
macro_rules! levels {
    ($($a:ident $b:ident { $($wiring:tt)* } => $at_a:expr, $at_b:expr;)*) => {$(
        for (a, b) in wired!($a => $b { $($wiring)* }) {
            (1..=3).for_each(|value| _ = a.try_send(value));
            assert_eq!((level!(a), level!(b)), ($at_a, $at_b), stringify!($($wiring)*));
        }
    )*};
}

const NO_QUEUE: (usize, Option<usize>) = (0, Some(0));

#[test]
fn a_port_speaks_of_the_queue_that_all_its_values_pass() {
    levels! {
        a b { a -> b; } => NO_QUEUE, NO_QUEUE;
        a b { a -> fifo1() -> b; } => (1, Some(1)), (1, Some(1));
        a b { a -> unbounded() -> b; } => (3, None), (3, None);
        a b { a -> overwrite(2) -> b; } => (2, Some(2)), (2, Some(2));
        a b { a -> fifo_from(9, [7, 8]) -> b; } => (5, Some(9)), (5, Some(9));
        a b { a -> variable() -> b; } => NO_QUEUE, NO_QUEUE;
        a b { a -> fifo(4) -> fifo(2) -> b; } => (1, Some(4)), (2, Some(2));
        a b { a -> fifo1() -> fifo1() -> fifo1() -> fifo1() -> b; } => (0, Some(1)), (1, Some(1));
        a b { a -> map(|n| n) -> fifo(4) -> map(|n| n) -> b; } => (3, Some(4)), (3, Some(4));
        a b { a -> filter(|&n| n != 2) -> fifo(4) -> b; } => NO_QUEUE, (2, Some(4));
        a b { a -> fifo(4) -> filter(|&n| n != 1) -> b; } => (2, Some(4)), (2, Some(4));
        a b { a -> lossy() -> fifo(2) -> b; } => NO_QUEUE, (2, Some(2));
        a b { a -> fifo(4) -> b; a -> drain(); } => (3, Some(4)), (3, Some(4));
    }
}

#[test]
fn ports_share_a_queue_or_have_none_of_their_own() {
    for (a, b, c, d) in wired!(a, b => c, d { (a, b) -> merge() -> fifo(4) -> router() -> (c, d); })
    {
        a.send(1).and(b.send(2)).unwrap();
        assert_eq!([level!(a), level!(b), level!(c), level!(d)], [(2, Some(4)); 4]);
    }
    for (a, b, c) in wired!(a, b => c { a -> fifo(2) -> c; b -> fifo(3) -> c; }) {
        a.send(1).unwrap();
        assert_eq!([level!(a), level!(b), level!(c)], [(1, Some(2)), (0, Some(3)), NO_QUEUE]);
    }
    for (a, b, c) in wired!(a => b, c { a -> fifo(2) -> b; a -> fifo(3) -> c; }) {
        a.send(1).unwrap();
        assert_eq!([level!(a), level!(b), level!(c)], [NO_QUEUE, (1, Some(2)), (1, Some(3))]);
    }
    for (jobs, first, second) in twins!(Workers() => jobs, first, second) {
        jobs.send_all(0..4).unwrap();
        assert_eq!(
            [level!(jobs), level!(first), level!(second)],
            [NO_QUEUE, (2, Some(2)), (2, Some(2))]
        );
    }
}

#[test]
fn operations_that_wait_are_not_in_the_queue() {
    for (tx, rx, places) in full_channels() {
        let (send, full) = (pending(tx.send_async(9)), (places as usize, Some(places as usize)));
        assert_eq!((level!(tx), level!(rx), send.withdraw()), (full, full, Some(9)));
    }
}

#[test]
fn the_length_is_exact_in_every_lap_and_after_batches() {
    for (tx, rx) in queues(100) {
        let (mut random, mut len) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..60 {
            let more = random.usize(..=100 - len);
            tx.send_many(&mut vec![0; more]).unwrap();
            len += more;
            len -= rx.try_iter().take(random.usize(..=len)).count();
            assert_eq!([level!(tx), level!(rx)], [(len, Some(100)); 2]);
        }
    }
}

#[test]
fn in_a_steady_flow_each_end_can_rely_on_its_answer() {
    for (tx, rx) in queues(64).chain(queues(1)) {
        let places = tx.capacity().unwrap();
        thread::scope(|scope| {
            scope.spawn(move || {
                for value in 0..2000 {
                    // Only this thread takes room away.
                    let has_room = value % 7 == 0 && !tx.is_full();
                    assert!(if has_room {
                        tx.try_send(value).is_ok()
                    } else {
                        tx.send(value).is_ok()
                    });
                }
            });
            let (rx, mut next) = (rx, 0);
            while !rx.is_disconnected() {
                let len = rx.len();
                assert!(len <= places && rx.try_iter().take(len).eq(next..next + len));
                next += len + rx.iter().take(5).count();
            }
            assert_eq!(next, 2000);
        });
    }
}

#[test]
fn a_queue_outlasts_its_sender_but_not_its_receiver() {
    for (tx, rx) in queues(3) {
        tx.send_all([1, 2]).unwrap();
        tx.close();
        for len in [2, 1, 0] {
            assert_eq!([level!(tx), level!(rx)], [(len, Some(3)); 2]);
            assert_eq!((tx.is_disconnected(), rx.is_disconnected()), (true, len == 0));
            assert_eq!(rx.try_recv().is_ok(), len > 0);
        }
        assert_eq!([level!(tx), level!(rx)], [(0, Some(3)); 2]);
    }
    for (tx, rx) in queues(3) {
        tx.send_all([1, 2]).unwrap();
        rx.close();
        assert_eq!([level!(tx), level!(rx)], [(0, Some(3)); 2]);
    }
}

#[test]
fn a_value_that_was_given_back_is_still_to_be_received() {
    for (tx, rx) in queues(2) {
        let receive = pending(rx.recv_async());
        tx.send(1).unwrap();
        drop((receive, tx));
        assert_eq!((rx.is_disconnected(), rx.recv(), rx.is_disconnected()), (false, Ok(1), true));
    }
}

#[test]
fn is_disconnected_follows_the_wiring() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let (a, send) = (a.into_async(), pending(b.send_async(1)));
        assert!(!a.is_disconnected() && !b.is_disconnected());
        drop(c);
        assert!(a.is_disconnected() && b.is_disconnected() && ready(send).is_err());
    }
    for (jobs, first, second) in twins!(Workers() => jobs, first, second) {
        let second = second.into_async();
        jobs.send_all([1, 2, 3]).unwrap();
        first.close();
        assert_eq!(
            [jobs.is_disconnected(), first.is_disconnected(), second.is_disconnected()],
            [false, true, false]
        );
        drop(second);
        assert!(jobs.is_disconnected());
    }
    for (a, b) in wired!(a => b { a -> fifo(2) -> filter(|_| panic!("guard fails")) -> b; }) {
        panic_of(|| a.send(1));
        assert!(a.is_disconnected() && b.is_disconnected());
        assert_eq!(level!(b), (0, Some(2)));
    }
}

#[test]
fn a_question_is_no_operation() {
    for (a, b) in wired!(a => b { a -> lossy() -> b; }) {
        let before = a.snapshot();
        assert!(!a.is_disconnected() && !b.is_disconnected() && level!(a) == level!(b));
        assert_eq!(a.snapshot(), before);
        assert_eq!((a.send(1), b.try_recv()), (Ok(()), Err(TryRecvError::Empty)));
    }
    for (tx, rx) in rendezvous() {
        let wakes = Count::default();
        let send = pending_with(tx.send_async(1), &wakes.waker());
        assert!(!rx.is_disconnected() && rx.is_empty() && waiting(rx.snapshot()) == 1);
        assert_eq!((wakes.get(), send.withdraw()), (0, Some(1)));
    }
}

#[test]
fn same_port_tells_clones_from_other_ports() {
    for (a, b, c, d) in wired!(a, b => c, d { (a, b) -> merge() -> router() -> (c, d); }) {
        assert!(a.same_port(&a.clone()) && !a.same_port(&b) && !a.same_port(&queue(1).0));
        assert!(c.same_port(&c.clone().into_async().into_sync()) && !c.same_port(&d));
        let ([a, b], [c, d]) = ([a, b].map(Sender::into_async), [c, d].map(Receiver::into_async));
        a.close();
        assert!(
            a.same_port(&a.clone())
                && !a.same_port(&b)
                && c.same_port(&c.clone())
                && !c.same_port(&d)
        );
    }
}

#[test]
fn a_weak_sender_keeps_no_port_open_but_its_upgrade_does() {
    fn shared<W: Clone + Send + Sync + std::fmt::Debug>(weak: &W) -> W {
        weak.clone()
    }
    for (tx, rx) in queues(2) {
        let (weak, for_tasks) =
            (shared(&tx.downgrade()), shared(&tx.clone().into_async().downgrade()));
        assert!(weak.upgrade().unwrap().same_port(&tx));
        let strong: AsyncSender<u32> = for_tasks.upgrade().unwrap();
        drop(tx);
        assert_eq!(
            (ready(strong.send(1)), rx.recv(), rx.is_disconnected()),
            (Ok(()), Ok(1), false)
        );
        drop(strong);
        assert!(rx.recv().is_err() && weak.upgrade().is_none() && for_tasks.upgrade().is_none());
    }
    for (tx, _rx) in rendezvous::<u32>() {
        tx.close();
        assert!(
            tx.downgrade().upgrade().is_none() && tx.into_async().downgrade().upgrade().is_none()
        );
    }
}

#[test]
fn an_upgrade_that_races_with_the_last_drop_can_send_or_is_none() {
    for (tx, rx) in (0..20).flat_map(|_| queues(4)) {
        let weak = tx.downgrade();
        let racer = thread::spawn(move || {
            (0..50).map_while(|n| weak.upgrade().map(|tx| tx.send(n).unwrap())).count()
        });
        assert_eq!(rx.recv(), Ok(0));
        drop(tx);
        assert_eq!(1 + rx.iter().count(), racer.join().unwrap());
    }
}
