//! What `join` makes, and when it fails.

use std::time::Duration;

use reo_rt::connectors::Topic;
use reo_rt::{Clock, JoinError, Joiner, TryRecvError, reo};

use crate::support::{Count, OnDrop, Watchdog, panic_of, pending_with, waker};

reo! {
    use reo_rt::connectors::Delay;

    connector Channels(n: usize) {
        input publish[n]: u32;

        party readers: Reader(channel: usize, places: usize, token: OnDrop) {
            output hear: u32;
            publish[channel] -> filter(|_| { let _ = &token; true }) -> fifo(places) -> hear;
        }
    }

    connector Greeted {
        output out: u32;

        party writers: Greeter {
            input say: u32;
            say -> fifo_from(2, [7]) -> out;
        }
    }

    connector Rooms {
        party guests: Guest(room: usize) {
            input say: u32;
            output hear: u32;
            say -> rooms[room] -> overwrite(4) -> hear;
        }
    }

    connector Tickets {
        input go: ();

        party takers: Taker(first: u32) {
            output ticket: u32;
            go -> scan(first, |next, ()| { *next += 1; *next }) -> fifo_from(4, [first]) -> ticket;
        }
    }

    connector Echo {
        input say: u32;

        party listeners: Listener(delay: Duration) {
            output hear: u32;
            say -> Delay(delay, 4) -> hear;
        }
    }

    connector Nosy {
        input a: Joiner<Guest2>;
        output b: bool;

        party guests: Guest2 { input bye: (); bye -> drain(); }
        a -> map(|joiner| joiner.join().is_ok()) -> fifo1() -> b;
    }
}

#[test]
fn a_join_that_fails_has_had_no_effect() {
    let (Channels { publish, readers }, drops) = (Channels::new(2), Count::default());
    let Reader { hear } = readers.join(1, 1, drops.value()).unwrap();
    publish[1].send(5).unwrap();
    let before = hear.snapshot();
    let message =
        |channel, places| readers.join(channel, places, drops.value()).unwrap_err().to_string();
    assert_eq!(
        message(2, 1),
        "cannot join: `publish[2]` is out of range: `publish` has 2 elements"
    );
    assert!(message(0, 0).contains("a buffer needs a capacity of at least 1"));
    publish[0].close();
    assert_eq!(message(0, 1), "cannot join: all ports of the party would be disconnected");
    readers.close();
    assert_eq!(message(1, 1), "cannot join: the joiner is closed");
    assert_eq!((hear.snapshot(), readers.len(), drops.get()), (before, 1, 4));
    assert_eq!(hear.recv(), Ok(5));
}

#[test]
fn nobody_joins_a_topic_whose_publisher_has_left() {
    let Topic { publish, subscribers } = Topic::<u8>::new(1);
    drop(publish);
    assert_eq!(subscribers.join().unwrap_err(), JoinError::Disconnected);
}

#[test]
fn a_parameter_may_pick_a_shared_node() {
    let Rooms { guests } = Rooms::new();
    let [a, b, c] = [3, 700, 3].map(|room| guests.join(room).unwrap());
    a.say.send(1).unwrap();
    b.say.send(2).unwrap();
    assert_eq!([a, b, c].map(|it| Vec::from_iter(it.hear.try_iter())), [[1], [2], [1]]);
}

#[test]
fn each_party_has_fresh_buffers_and_cells() {
    let Tickets { go, takers } = Tickets::new();
    let first = takers.join(10).unwrap();
    go.send(()).unwrap();
    let second = takers.join(20).unwrap();
    go.send(()).unwrap();
    drop(go);
    assert_eq!(
        [first, second].map(|it| Vec::from_iter(it.ticket)),
        [vec![10, 11, 12], vec![20, 21]]
    );
    // What it starts with can still arrive.
    assert_eq!(Vec::from_iter(takers.join(30).unwrap().ticket), [30]);
}

#[test]
fn parties_have_timers_of_their_own_on_the_clock_of_their_connector() {
    let (clock, second) = (Clock::manual(), Duration::from_secs(1));
    let Echo { say, listeners } = clock.enter(Echo::new);
    let all: Vec<_> = (1..=20)
        .map(|n| (listeners.join(n * second).unwrap(), say.try_send(n)).0)
        .take(3)
        .collect();
    // These make it move while its timers run.
    (0..50).for_each(|_| drop(listeners.join(second).unwrap()));
    for (n, Listener { hear }) in (1..).zip(&all) {
        assert_eq!(hear.try_recv(), Err(TryRecvError::Empty));
        clock.advance(second);
        assert_eq!(Vec::from_iter(hear.try_iter()), Vec::from_iter(n..=3));
    }
}

#[test]
fn a_function_that_joins_its_own_connector_panics() {
    let (_watchdog, Nosy { a, b: _b, guests }) = (Watchdog::start(), Nosy::new());
    assert!(panic_of(|| a.send(guests)).contains("that same connector"));
}

#[test]
fn a_party_leaves_again_if_a_waker_panics_in_its_join() {
    let Greeted { out, writers } = Greeted::new();
    let _receive = pending_with(out.recv_async(), &waker(|| panic!("rudely woken")));
    assert_eq!(panic_of(|| writers.join()), "rudely woken");
    assert_eq!((writers.len(), out.is_poisoned()), (0, false));
}
