//! A selection against a selection. No port closes before the end, since a close would make up for a
//! lost wake-up.

use reo_rt::select;

use super::*;

/// It takes three for two selections to miss each other at first, and then meet at two ports at once.
const PREEMPTIONS: usize = 4;

/// Which arm was chosen, and what it received.
fn receive_either(first: &Receiver<u32>, second: &Receiver<u32>) -> (usize, u32) {
    select! {
        recv(first) -> value => (0, value.unwrap()),
        recv(second) -> value => (1, value.unwrap()),
    }
}

/// Under loom the arms are offered as written, so each thread comes to the other's first port last.
#[test]
fn selections_on_both_ends_of_two_rendezvous_agree_on_one() {
    check_within(PREEMPTIONS, || {
        let (one, two) = (Wire::new(), Wire::new());
        let sender = thread::spawn(move || {
            let sent = select! {
                send(two.a, 2) -> result => result.map(|()| (1, 2)),
                send(one.a, 1) -> result => result.map(|()| (0, 1)),
            };
            (sent, one.a, two.a)
        });
        let received = receive_either(&one.b, &two.b);
        let (sent, _one, _two) = sender.join().unwrap();
        assert_eq!(sent, Ok(received));
        assert!(one.b.try_recv().is_err() && two.b.try_recv().is_err());
    });
}

#[test]
fn selections_on_one_rendezvous_meet_each_other_and_not_themselves() {
    check_within(PREEMPTIONS, || {
        let Wire { a, b } = Wire::new();
        let swap = |a: &Sender<u32>, b: &Receiver<u32>, own| {
            select! {
                send(a, own) -> result => result.map(|()| None).unwrap(),
                recv(b) -> value => Some(value.unwrap()),
            }
        };
        let ports = (a.clone(), b.clone());
        let other = thread::spawn(move || swap(&ports.0, &ports.1, 2));
        let received = (swap(&a, &b, 1), other.join().unwrap());
        assert!(matches!(received, (Some(2), None) | (None, Some(1))), "{received:?}");
    });
}

#[test]
fn a_selection_that_times_out_has_met_another_or_had_no_effect() {
    check_within(PREEMPTIONS, || {
        let (one, two) = (Wire::new(), Wire::new());
        let receiver = thread::spawn(move || (receive_either(&one.b, &two.b), one.b, two.b));
        let sent = select! {
            send(two.a, 2) -> result => result.map(|()| (1, 2)),
            send(one.a, 1) -> result => result.map(|()| (0, 1)),
            default(Duration::ZERO) => two.a.send(3).map(|()| (1, 3)),
        };
        assert_eq!(sent, Ok(receiver.join().unwrap().0));
    });
}

/// The winner sends the second value. One sender of both could contend for a lock with a thread that it
/// has unparked, and loom forgets an unpark when its thread blocks on a lock.
#[test]
fn selections_over_two_queues_take_one_value_each() {
    check(|| {
        let (one, two) = (Plain::new(1), Plain::new(1));
        let selectors = [(&one.b, &two.b), (&two.b, &one.b)].map(|(first, second)| {
            let (first, second, next) = (first.clone(), second.clone(), two.a.clone());
            thread::spawn(move || {
                let (_, value) = receive_either(&first, &second);
                if value == 1 {
                    next.try_send(2).unwrap();
                }
                value
            })
        });
        one.a.try_send(1).unwrap();
        assert_eq!(selectors.map(|selector| selector.join().unwrap()).iter().sum::<u32>(), 3);
    });
}

#[test]
fn selections_on_both_ends_of_two_queues_move_one_value_each() {
    check(|| {
        let (one, two) = (Plain::new(1), Plain::new(1));
        // The sender may come to wait at both, and later the receiver.
        fill(&one.a, 1);
        fill(&two.a, 1);
        let sender = thread::spawn(move || {
            let sent = select! {
                send(two.a, 2) -> result => result.map(|()| (1, 2)),
                send(one.a, 1) -> result => result.map(|()| (0, 1)),
            };
            (sent, one.a, two.a)
        });
        let mut received = [(); 3].map(|()| receive_either(&one.b, &two.b));
        let (sent, _one, _two) = sender.join().unwrap();
        received.sort_by_key(|&(queue, value)| (value, queue));
        assert_eq!(received, [(0, 0), (1, 0), sent.unwrap()]);
        assert!(one.b.try_recv().is_err() && two.b.try_recv().is_err());
    });
}
