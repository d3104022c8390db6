//! Models of waiting, waking, cancelling and closing. loom runs the real code, through its public
//! API, under every schedule with a bounded number of preemptions, and fails on a deadlock or leak.
//!
//! ```sh
//! RUSTFLAGS="--cfg loom" cargo test -p reo-rt --test loom --target-dir target/loom
//! ```

#![cfg(loom)]

mod parties;
mod selections;
mod tasks;

use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Waker};
use std::time::Duration;

use loom::future::block_on;
use loom::thread;
use reo_rt::{Receiver, RecvError, SendError, Sender, reo};

reo! {
    connector Wire<T> {
        input a: T;
        output b: T;

        a -> b;
    }

    connector Plain<T>(n: usize) {
        input a: T;
        output b: T;

        a -> fifo(n) -> b;
    }

    #[reo(lazy)]
    connector Scheduled<T> {
        input a: T;
        output b: T;

        a -> map(|value| value) -> fifo1() -> b;
    }

    connector Unbounded {
        input a: u32;
        output b: u32;

        a -> unbounded() -> b;
    }

    /// Its function belongs to no port: whoever enables its step runs it.
    connector Stages(function: fn(u32) -> u32) {
        input a: u32;
        output b: u32;

        a -> fifo1() -> map(function) -> fifo1() -> b;
    }

    #[reo(parallel)]
    connector ParallelStages {
        input a: u32;
        output b: u32;

        a -> map(|value| value) -> fifo1() -> map(|value| value) -> fifo1() -> b;
    }

    connector Fork {
        input a: u32;
        output b: u32;
        output c: u32;

        a -> fifo1() -> b;
        a -> fifo1() -> c;
    }

    connector Join<T> {
        input a: T;
        input b: T;
        output out: T;

        a -> fifo(2) -> out;
        b -> fifo(2) -> out;
    }

    connector Barrier {
        input a: ();
        input b: ();

        (a, b) -> sync_drain();
    }
}

fn check(model: impl Fn() + Send + Sync + 'static) {
    check_within(2, model);
}

/// `LOOM_MAX_PREEMPTIONS` asks for a deeper search.
fn check_within(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(preemptions);
    // loom's first thread has too small a stack to build a connector in an unoptimised build.
    let model = Arc::new(model);
    builder.check(move || {
        let model = model.clone();
        thread::Builder::new().stack_size(1 << 16).spawn(move || model()).unwrap().join().unwrap();
    });
}

/// Checks a model on each kind of channel, and tells it the number of places.
fn check_channels<T: Send + 'static>(model: fn(Sender<T>, Receiver<T>, u32)) {
    println!("a -> b");
    check(move || {
        let Wire { a, b } = Wire::new();
        model(a, b, 0);
    });
    for places in [1, 2] {
        println!("a -> fifo({places}) -> b");
        check(move || {
            let Plain { a, b } = Plain::new(places as usize);
            model(a, b, places);
        });
    }
    println!("lazy");
    check(move || {
        let Scheduled { a, b } = Scheduled::new();
        model(a, b, 1);
    });
}

/// Counts its drop.
struct Counted(Arc<AtomicUsize>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

fn fill(tx: &Sender<u32>, places: u32) {
    (0..places).for_each(|value| tx.try_send(value).unwrap());
}

/// Polls a future once, and gives its result if it has one.
fn poll<F: Future + Unpin>(future: &mut F) -> Option<F::Output> {
    match Pin::new(future).poll(&mut Context::from_waker(Waker::noop())) {
        std::task::Poll::Ready(output) => Some(output),
        std::task::Poll::Pending => None,
    }
}

#[test]
fn threads_wake_each_other() {
    check_channels(|tx, rx, places| {
        let sender = thread::spawn(move || (0..=places).try_for_each(|value| tx.send(value)));
        assert!(rx.iter().eq(0..=places));
        assert_eq!(sender.join().unwrap(), Ok(()));
    });
}

#[test]
fn tasks_wake_each_other() {
    check_channels(|tx, rx, places| {
        fill(&tx, places);
        let sender = thread::spawn(move || block_on(tx.send_async(places)));
        assert!(std::iter::from_fn(|| block_on(rx.recv_async()).ok()).eq(0..=places));
        assert_eq!(sender.join().unwrap(), Ok(()));
    });
}

#[test]
fn two_senders_share_a_port() {
    check_channels(|tx, rx, _| {
        let senders = [1, 2].map(|value| {
            let tx = tx.clone();
            thread::spawn(move || tx.send(value).unwrap())
        });
        assert_eq!(rx.recv().unwrap() + rx.recv().unwrap(), 3);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    });
}

#[test]
fn two_receivers_share_one_value_and_the_end() {
    check_channels(|tx, rx, _| {
        let receivers = [rx.clone(), rx].map(|rx| thread::spawn(move || rx.recv().unwrap_or(0)));
        tx.send(7).unwrap();
        tx.close();
        assert_eq!(receivers.map(|receiver| receiver.join().unwrap()).iter().sum::<u32>(), 7);
    });
}

#[test]
fn a_cancelled_receive_passes_its_value_on() {
    check_channels(|tx, rx, _| {
        let mut first = rx.recv_async();
        assert_eq!(poll(&mut first), None);
        let (other, port) = (rx.clone(), tx.clone());
        let second = thread::spawn(move || other.recv());
        let sender = thread::spawn(move || port.send(1));
        drop(first);
        assert_eq!((second.join().unwrap(), sender.join().unwrap()), (Ok(1), Ok(())));
    });
}

#[test]
fn a_withdrawn_send_is_handed_back_or_received() {
    check_channels(|tx, rx, places| {
        fill(&tx, places);
        let mut send = tx.send_async(places);
        assert_eq!(poll(&mut send), None);
        let receiver = thread::spawn(move || rx.iter().collect::<Vec<_>>());
        let unsent = send.withdraw();
        drop(tx);
        assert!(receiver.join().unwrap().into_iter().chain(unsent).eq(0..=places));
    });
}

#[test]
fn a_send_that_times_out_is_handed_back_or_received() {
    check_channels(|tx, rx, places| {
        fill(&tx, places);
        let receiver = thread::spawn(move || rx.iter().collect::<Vec<_>>());
        let unsent = tx.send_timeout(places, Duration::ZERO).err().map(|error| error.into_inner());
        drop(tx);
        assert!(receiver.join().unwrap().into_iter().chain(unsent).eq(0..=places));
    });
}

#[test]
fn a_timeout_that_races_with_its_step_leaves_the_port_sound() {
    check_channels(|tx, rx, places| {
        fill(&tx, places);
        let receiver = thread::spawn(move || (rx.try_recv().ok(), rx));
        let unsent = tx.send_timeout(places, Duration::ZERO).err().map(|error| error.into_inner());
        let (first, rx) = receiver.join().unwrap();
        assert!(first.into_iter().chain(rx.try_iter()).chain(unsent).eq(0..=places));
        // Operations that are under way at once must still get a record each.
        let mut receives = [(); 3].map(|()| rx.recv_async());
        assert!(receives.iter_mut().all(|receive| poll(receive).is_none()));
        fill(&tx, 3);
        assert_eq!(receives.map(|receive| receive.withdraw()), [Some(0), Some(1), Some(2)]);
    });
}

/// The thread that times out can be told, and begin its next wait, before the first wake reaches it.
#[test]
fn a_late_wake_does_not_spoil_the_next_wait() {
    check_channels(|tx, rx, _| {
        let senders = [(tx.clone(), 1), (tx, 2)]
            .map(|(tx, value)| thread::spawn(move || tx.send(value).unwrap()));
        assert_eq!(rx.recv_timeout(Duration::ZERO).into_iter().chain(&rx).sum::<u32>(), 3);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    });
}

/// A receiver that finds many values takes them without asking the sender again.
#[test]
fn receivers_share_a_batch_in_order() {
    check(|| {
        let Plain { a, b } = Plain::new(6);
        fill(&a, 6);
        let take = |b: Receiver<u32>| thread::spawn(move || [b.try_recv(), b.try_recv()]);
        let receivers = [take(b.clone()), take(b.clone())];
        a.send(6).unwrap();
        let seen = receivers.map(|receiver| receiver.join().unwrap().map(Result::unwrap));
        assert!(seen.iter().all(|values| values.is_sorted()));
        let mut all = seen.concat();
        all.sort();
        assert!(all.into_iter().chain(b.try_iter()).eq(0..7));
    });
}

#[test]
fn a_batch_counts_towards_the_capacity_and_outlasts_the_sender() {
    check(|| {
        let Plain { a, b } = Plain::new(6);
        fill(&a, 6);
        let receiver = thread::spawn(move || ([b.recv(), b.recv()], b));
        let sent = (6..10).take_while(|&value| a.try_send(value).is_ok()).count() as u32;
        drop(a);
        let (first, b) = receiver.join().unwrap();
        assert!(sent <= 2 && first == [Ok(0), Ok(1)] && b.iter().eq(2..6 + sent));
    });
}

#[test]
fn a_receive_that_times_out_takes_nothing() {
    check_channels(|tx, rx, _| {
        let sender = thread::spawn(move || tx.send(1));
        assert!(rx.recv_timeout(Duration::ZERO).into_iter().chain(&rx).eq([1]));
        assert_eq!(sender.join().unwrap(), Ok(()));
    });
}

#[test]
fn a_send_that_races_with_close_is_refused_or_received() {
    check_channels(|tx, rx, _| {
        let port = tx.clone();
        let sender = thread::spawn(move || port.send(1).err().map(|SendError(value)| value));
        tx.close();
        let received = rx.recv().ok();
        assert!(sender.join().unwrap().into_iter().chain(received).eq([1]));
        assert_eq!(rx.recv(), Err(RecvError));
    });
}

#[test]
fn a_receiver_that_leaves_strands_no_sender_and_no_value() {
    check_channels(|tx, rx, places| {
        let drops = Arc::new(AtomicUsize::new(0));
        let leaver = thread::spawn(move || drop(rx));
        let sent = (0..=places).filter(|_| tx.send(Counted(drops.clone())).is_ok()).count();
        leaver.join().unwrap();
        assert!(sent <= places as usize);
        assert_eq!(drops.load(Relaxed), places as usize + 1);
    });
}

#[test]
fn closed_is_woken() {
    check_channels(|tx, rx, _| {
        let leaver = thread::spawn(move || drop(rx));
        block_on(tx.closed());
        assert!(tx.try_send(1).unwrap_err().is_disconnected());
        leaver.join().unwrap();
    });
}

#[test]
fn both_or_neither_pass_a_barrier() {
    check(|| {
        let Barrier { a, b } = Barrier::new();
        let other = thread::spawn(move || b.send(()).is_ok());
        let has_passed = a.send_timeout((), Duration::ZERO).is_ok();
        drop(a);
        assert_eq!(other.join().unwrap(), has_passed);
    });
}

/// Under loom, a ring's first block has one place.
#[test]
fn a_queue_grows_while_it_is_read() {
    check(|| {
        let Unbounded { a, b } = Unbounded::new();
        fill(&a, 2);
        assert_eq!(b.try_recv(), Ok(0));
        let sender = thread::spawn(move || ((2..4).try_for_each(|value| a.try_send(value)), a));
        assert_eq!([(); 3].map(|()| b.recv()), [1, 2, 3].map(Ok));
        assert_eq!(sender.join().unwrap().0, Ok(()));
    });
}

/// No port closes before the end, since a close would make up for a lost wake-up.
fn wake_the_reader(tx: Sender<u32>, rx: Receiver<u32>) {
    let sender = thread::spawn(move || (tx.try_send(1), tx));
    assert_eq!(rx.recv(), Ok(1));
    assert_eq!(sender.join().unwrap().0, Ok(()));
}

/// As [`wake_the_reader`], for a sender that waits for room.
fn wake_the_writer(tx: Sender<u32>, rx: Receiver<u32>, places: u32) {
    fill(&tx, places);
    let receiver = thread::spawn(move || (rx.try_recv(), rx));
    assert_eq!(tx.send(places), Ok(()));
    let (first, rx) = receiver.join().unwrap();
    assert!(first.into_iter().chain(rx.try_iter()).eq(0..=places));
}

#[test]
fn a_sleeper_is_woken_across_a_queue() {
    for places in [1, 2] {
        check(move || {
            let Plain { a, b } = Plain::new(places as usize);
            wake_the_reader(a, b);
        });
        check(move || {
            let Plain { a, b } = Plain::new(places as usize);
            wake_the_writer(a, b, places);
        });
    }
}

#[test]
fn a_sleeper_is_woken_across_two_queues() {
    check(|| {
        let Stages { a, b } = Stages::new(|value| value);
        wake_the_reader(a, b);
    });
    check(|| {
        let Stages { a, b } = Stages::new(|value| value);
        wake_the_writer(a, b, 2);
    });
}

#[test]
fn a_sleeper_is_woken_across_parallel_functions() {
    check(|| {
        let ParallelStages { a, b } = ParallelStages::new();
        wake_the_reader(a, b);
    });
    check(|| {
        let ParallelStages { a, b } = ParallelStages::new();
        wake_the_writer(a, b, 2);
    });
}

#[test]
fn no_value_is_left_between_two_queues() {
    check(|| {
        let Stages { a, b } = Stages::new(|value| value);
        fill(&a, 1);
        // Each call makes half of what the step in the middle needs.
        let sender = thread::spawn(move || (a.try_send(1), a));
        assert_eq!((b.try_recv(), b.recv()), (Ok(0), Ok(1)));
        assert_eq!(sender.join().unwrap().0, Ok(()));
    });
}

#[test]
fn whoever_knows_of_half_a_step_finds_the_other_half() {
    for is_swapped in [false, true] {
        check(move || {
            let Fork { a, b, c } = Fork::new();
            let (first, second) = if is_swapped { (c, b) } else { (b, c) };
            let sender = thread::spawn(move || (a.try_send(1), a));
            let witness = thread::spawn(move || (first.try_recv(), first));
            let (seen, _first) = witness.join().unwrap();
            assert!(seen.is_err() || second.try_recv() == Ok(1));
            assert_eq!(sender.join().unwrap().0, Ok(()));
        });
    }
}

#[test]
fn closing_the_last_output_stops_every_input_at_once_and_strands_no_value() {
    check(|| {
        let (Join { a, b, out }, drops) = (Join::new(), Arc::new(AtomicUsize::new(0)));
        let send = |port: &Sender<Counted>| port.try_send(Counted(drops.clone())).is_ok();
        let leaver = thread::spawn(move || drop(out));
        let sent = [&a, &b, &a].map(send);
        assert!(sent.is_sorted_by(|earlier, later| earlier >= later), "{sent:?}");
        leaver.join().unwrap();
        assert_eq!(drops.load(Relaxed), 3);
        assert!(!send(&a) && !send(&b));
    });
}

#[test]
fn closing_the_last_output_releases_a_sender_two_queues_away() {
    check(|| {
        let Stages { a, b } = Stages::new(|value| value);
        fill(&a, 2);
        let leaver = thread::spawn(move || drop(b));
        assert_eq!(a.send(2), Err(SendError(2)));
        leaver.join().unwrap();
    });
}

#[test]
fn a_panic_releases_a_receiver_behind_the_queue() {
    check(|| {
        // Unlike `panic!`, this prints nothing.
        let Stages { a, b } = Stages::new(|_| panic::resume_unwind(Box::new(())));
        let sender = thread::spawn(move || {
            (panic::catch_unwind(AssertUnwindSafe(|| a.send(1))).is_err(), a)
        });
        // Either call may be the one that runs the function.
        let received = panic::catch_unwind(AssertUnwindSafe(|| b.recv())).ok();
        assert!(b.is_poisoned());
        let (has_unwound, a) = sender.join().unwrap();
        assert_eq!(received, has_unwound.then_some(Err(RecvError)));
        assert_eq!(a.send(2), Err(SendError(2)));
    });
}
