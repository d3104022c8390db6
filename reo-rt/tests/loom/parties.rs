//! A join, a leave or a move to a new layout against an operation. The first join of a block makes its
//! connector move, and so does the closing of a joiner.

use reo_rt::connectors::{LossyTopic, Topic};

use super::*;

reo! {
    #[reo(parallel)]
    connector Visited {
        input a: u32;
        output b: u32;

        party visitors: Visitor { input bye: (); bye -> drain(); }
        a -> map(|value| value) -> fifo1() -> map(|value| value) -> fifo1() -> b;
    }
}

#[test]
fn a_newcomer_hears_an_unbroken_run() {
    check(|| {
        let Topic { publish, subscribers } = Topic::new(2);
        let first = subscribers.join().unwrap().hear;
        let publisher = thread::spawn(move || {
            (0..2).for_each(|value| publish.send(value).unwrap());
            publish
        });
        let second = subscribers.join().unwrap().hear;
        drop(publisher.join().unwrap());
        assert_eq!(Vec::from_iter(first), [0, 1]);
        assert!([0, 1].ends_with(&Vec::from_iter(second)));
    });
}

#[test]
fn a_subscriber_that_leaves_wakes_the_publisher() {
    check(|| {
        let Topic { publish, subscribers } = Topic::new(1);
        let slow = subscribers.join().unwrap();
        publish.send(0).unwrap();
        let publisher = thread::spawn(move || publish.send(1));
        drop(slow);
        assert_eq!(publisher.join().unwrap(), Ok(()));
    });
}

#[test]
fn nobody_takes_a_value_that_another_has_seen_overwritten() {
    for is_swapped in [false, true] {
        check(move || {
            let LossyTopic { publish, subscribers } = LossyTopic::new(1);
            let mut both = [(); 2].map(|()| subscribers.join().unwrap().hear);
            if is_swapped {
                both.reverse();
            }
            // A receive sets each subscriber's region apart.
            publish.try_send(0).unwrap();
            assert!(both.iter().all(|hear| hear.try_recv() == Ok(0)));
            publish.try_send(1).unwrap();
            let publisher = thread::spawn(move || (publish.try_send(2), publish));
            let seen = both.each_ref().map(|hear| hear.try_recv().unwrap());
            assert!(seen.is_sorted(), "{seen:?}");
            let (sent, _publish) = publisher.join().unwrap();
            assert_eq!(sent, Ok(()));
            assert_eq!(both.map(|it| it.try_recv().ok()), seen.map(|it| (it == 1).then_some(2)));
        });
    }
}

#[test]
fn a_move_loses_no_value_and_no_wake_up() {
    check(|| {
        let Visited { a, b, visitors } = Visited::new();
        let sender = thread::spawn(move || {
            (0..3).for_each(|value| a.send(value).unwrap());
            a
        });
        drop(visitors);
        (0..3).for_each(|value| assert_eq!(b.recv(), Ok(value)));
        sender.join().unwrap();
    });
}
