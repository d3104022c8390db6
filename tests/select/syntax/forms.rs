//! Ways to write a `select!`. They also run on crossbeam-channel, to show that it agrees.

use std::cell::RefCell;
use std::num::ParseIntError;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use super::{Receiver, RecvError, SendError, Sender, queue, select, select_biased};
use crate::support::{MOMENT, Watchdog};

/// A closed queue with this value.
fn once<T: Send + 'static>(value: T) -> Receiver<T> {
    let (tx, rx) = queue(1);
    assert!(tx.send(value).is_ok());
    rx
}

#[test]
#[rustfmt::skip]
fn commas_are_optional_after_blocks_and_at_the_end() {
    let (tx, rx) = queue(8);
    let results = [
        select! { recv(rx,) -> _ => 0, default(MOMENT,) => 1, },
        select! { recv(rx) -> _ => { 0 } default() => { 2 } },
        select! { default => { 3 }, recv(rx) -> _ => { 0 }, },
        select! { default => 4 },
        select!(default(MOMENT) => 5),
        select![send(tx, 6,) -> _ => { rx.len() } + 5, default => 0],
        select! { recv(rx) -> got => if got == Ok(6) { 6 } else { 0 } + 1, default => 0 },
        select! { default => match rx.len() { 0 => 7_usize, _ => 0 }.saturating_add(1) },
    ];
    assert_eq!(results, [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn a_result_is_any_pattern_that_always_matches() {
    let (tx, rx) = queue::<u8>(8);
    select! { send(tx, 1) -> sent => { let _: Result<(), SendError<u8>> = sent; } }
    select! { send(tx, 2) -> _unused => {} }
    select! { send(tx, 3) -> _ => () }
    select! { recv(rx) -> mut got => { got = got.map(|n| n + 1); assert_eq!(got, Ok(2)); } }
    select! { recv(rx) -> (Ok(_) | Err(RecvError)) => {} }
    select! { recv(rx) -> rx => assert_eq!(rx, Ok(3)) }
}

#[test]
fn a_port_is_anything_that_dereferences_to_one() {
    struct Inbox(Receiver<u8>);
    impl Deref for Inbox {
        type Target = Receiver<u8>;
        fn deref(&self) -> &Receiver<u8> {
            &self.0
        }
    }
    static SHARED: LazyLock<(Sender<u8>, Receiver<u8>)> = LazyLock::new(|| queue(1));
    static OUTBOX: LazyLock<Sender<u8>> = LazyLock::new(|| SHARED.0.clone());

    let (mut own, locked, cell) = (once(2), Mutex::new(once(5)), RefCell::new(Inbox(once(6))));
    select! { send(OUTBOX, 8) -> sent => sent.unwrap() }
    let results = [
        select! { recv(&&&&&once(1)) -> got => got },
        select! { recv(&mut own) -> got => got },
        select! { recv(Box::new(Rc::new(Arc::new(once(3))))) -> got => got },
        select! { recv(Inbox(once(4))) -> got => got },
        select! { recv(locked.lock().unwrap()) -> got => got },
        select! { recv(&cell.borrow()) -> got => got },
        select! { recv(if own.is_empty() { once(7) } else { once(0) }) -> got => got },
        select! { recv(SHARED.1) -> got => got },
    ];
    assert_eq!(results, [1, 2, 3, 4, 5, 6, 7, 8].map(Ok));
}

#[test]
fn types_are_inferred_and_values_coerced() {
    let ((tx, rx), (thunks, boxed)) = (queue(1), queue::<Box<dyn Fn() -> u8 + Send>>(1));
    select! { recv(rx) -> _ => panic!(), default => {} }
    select! { send(tx, "7".parse().unwrap()) -> sent => sent.unwrap() }
    let value: u8 = select! { recv(rx) -> got => got.unwrap() };
    select! { send(thunks, Box::new(move || value)) -> sent => assert!(sent.is_ok()) }
    let text: &str =
        select! { recv(boxed) -> got => &got.unwrap()().to_string().leak()[..], default => "" };
    assert_eq!(text, "7");
}

#[test]
fn each_argument_is_evaluated_once() {
    let ((tx, rx), mut log) = (queue(1), Vec::new());
    select! {
        recv({ log.push("recv"); &rx }) -> _ => panic!(),
        send({ log.push("send"); &tx }, { log.push("value"); 1 }) -> _ => log.push("body"),
        default({ log.push("timeout"); Duration::MAX }) => panic!(),
    }
    log.sort_unstable();
    assert_eq!(log, ["body", "recv", "send", "timeout", "value"]);
}

#[test]
fn a_body_may_leave_its_loop_or_function() {
    fn sum(rx: &Receiver<&'static str>) -> Result<u32, ParseIntError> {
        let mut sum = 0;
        'all: loop {
            sum += loop {
                select! {
                    recv(rx) -> word => match word {
                        Ok("skip") => continue 'all,
                        Ok("stop") => return Ok(0),
                        Ok("") => {}
                        Ok(word) => break word.parse::<u32>()?,
                        Err(RecvError) => break 'all,
                    },
                    default => break 'all,
                }
            };
        }
        Ok(sum)
    }
    let (_watchdog, (tx, rx)) = (Watchdog::start(), queue(8));
    for (words, expected) in [("1,skip,,2", Some(3)), ("1,stop", Some(0)), ("x", None)] {
        words.split(',').for_each(|word| tx.send(word).unwrap());
        assert_eq!(sum(&rx).ok(), expected);
    }
}

#[test]
fn bodies_may_all_diverge_or_await_in_a_future_that_is_send() {
    fn first(rx: &Receiver<u8>) -> u8 {
        let Ok(value) = rx.try_recv() else {
            select! { recv(rx) -> _ => return 0, default => panic!() }
        };
        value
    }
    fn run(future: impl Future<Output = u8> + Send) -> u8 {
        futures::executor::block_on(future)
    }
    let rx = once(first(&once(1)));
    let future = async {
        select! { recv(rx) -> got => std::future::ready(got.unwrap()).await }
    };
    assert_eq!(run(future), 1);
}

#[test]
fn a_body_may_move_or_replace_its_ports() {
    struct Link(Receiver<Link>);
    let (mut rx, (tx, idle)) = (once(Link(once(Link(queue(1).1)))), queue::<u8>(1));
    let mut links = 0;
    loop {
        select! {
            recv(idle) -> _ => panic!(),
            recv(rx) -> next => if let Ok(Link(next)) = next { rx = next } else { break },
        }
        links += 1;
    }
    let owned = String::from("moved by one of the bodies");
    let (_tx, _idle, owned) = select! {
        recv(idle) -> _ => (tx, idle, owned),
        send(tx, 1) -> _ => (tx, idle, owned),
    };
    assert_eq!((links, owned.is_empty()), (2, false));
}

#[test]
fn selects_nest_in_bodies_and_in_arguments() {
    let (_watchdog, (tx, rx)) = (Watchdog::start(), queue(1));
    let (one, other) = (once(1), once(once(10)));
    let sum = select! {
        send(tx, select! { recv(one) -> got => got.unwrap() }) -> _ => select_biased! {
            recv(rx) -> first => select! {
                recv(select! { recv(other) -> got => got.unwrap() }) -> second => {
                    first.unwrap() + second.unwrap()
                }
            },
            default => 0,
        }
    };
    assert_eq!(sum, 11);
}

#[test]
fn it_works_in_macros_and_generic_functions_and_hides_no_name() {
    macro_rules! first {
        ($($port:expr),* => $result:pat => $body:expr) => {
            select_biased! { $(recv($port) -> $result => $body,)* }
        };
    }
    fn either<T: Send + 'static>(one: &Receiver<T>, other: &Receiver<T>) -> Option<T> {
        first!(one, other => got => got.ok())
    }
    struct Arm0(u8);
    let (arm0, chosen, (_open, idle)) = (once(1), Arm0(2), queue(1));
    assert_eq!(first!(idle, arm0 => got => { got.unwrap() } + chosen.0), 3);
    assert_eq!(either(&idle, &once(4)), Some(4));
}
