//! What timed steps cost.

use std::time::{Duration, Instant};
use std::{fs, thread};

use reo_harness::process_cpu;
use reo_rt::{Clock, reo};

use crate::allocator::usage;
use crate::stopwatch::{Round, median, middle, per_round, seconds};
use crate::table::Table;

reo! {
    /// Rings at the time that it was told last.
    automaton Bell {
        input set: Instant;
        output ring: ();
        cell due: Option<Instant> = None;

        state Set {
            on (set) { *due = Some(set); }
            on (at due, ring) { (*due, ring) = (None, ()); }
        }
    }
}

const HOUR: Duration = Duration::from_secs(3600);

pub fn table() -> Table {
    let mut table = Table::new("timers", &["Work", "Beside", "Timed", "Ratio"]);
    table.row("CPU time in a second, and threads, with 10,000 connectors that wait", idle);
    table.sized("Moving a timer to an earlier time, among others", [100, 100_000], |sizes| {
        per_round(sizes.map(moving))
    });
    table.row("Bytes left by a timer that is moved a million times", || {
        let mut round = moving(1);
        round(0);
        vec![
            String::new(),
            usage(|| (1..1_000_000).for_each(round)).kept.to_string(),
            String::new(),
        ]
    });
    table.pair("An item of a loop on `recv_deadline`, and of `TimedBatch(64, 5 ms)`", || {
        [median(by_hand), median(declared)]
    });
    table.pair("Lateness of `thread::sleep`, and of a step that wakes a thread", lateness);
    table
}

fn bells(clock: &Clock, n: usize) -> Vec<Bell> {
    let set = |i| {
        let bell = clock.enter(Bell::new);
        bell.set.send(clock.now() + HOUR + Duration::from_millis(i as u64)).unwrap();
        bell
    };
    (0..n).map(set).collect()
}

fn idle() -> Vec<String> {
    let cost = || {
        let start = process_cpu();
        thread::sleep(Duration::from_secs(1));
        format!(
            "{:.1?}, {}",
            process_cpu() - start,
            fs::read_dir("/proc/self/task").unwrap().count()
        )
    };
    let (before, _bells) = (cost(), bells(&Clock::system(), 10_000));
    vec![before, cost(), String::new()]
}

/// A later time would not reach the clock at all.
fn moving(others: usize) -> Round {
    let clock = Clock::manual();
    let (bells, start) = (bells(&clock, others), clock.now() + HOUR);
    Box::new(move |i| bells[0].set.send(start - Duration::from_nanos(i as u64)).unwrap())
}

const ITEMS: u64 = 1 << 18;
const BATCH: usize = 64;
const LINGER: Duration = Duration::from_millis(5);

/// The time of an item, when `take` gives the number of items in its next batch, or 0 at the end.
fn batching(send: impl Fn(u64) + Send, mut take: impl FnMut() -> usize) -> f64 {
    let all = || {
        thread::scope(|scope| {
            scope.spawn(move || (0..ITEMS).for_each(send));
            let sizes = std::iter::repeat_with(&mut take).take_while(|&size| size > 0);
            assert_eq!(sizes.sum::<usize>(), ITEMS as usize);
        });
    };
    seconds(all) / ITEMS as f64
}

fn by_hand() -> f64 {
    let (sender, receiver) = crossbeam_channel::bounded(4 * BATCH);
    let take = || {
        let Ok(first) = receiver.recv() else { return 0 };
        let (mut batch, deadline) = (Vec::with_capacity(BATCH), Instant::now() + LINGER);
        batch.push(first);
        batch.extend(std::iter::from_fn(|| receiver.recv_deadline(deadline).ok()).take(BATCH - 1));
        batch.len()
    };
    batching(move |item| sender.send(item).unwrap(), take)
}

reo! {
    use reo_rt::connectors::TimedBatch as Batching;

    connector Queued {
        input item: u64;
        output out: Vec<u64>;

        item -> Batching(BATCH, LINGER) -> fifo(4) -> out;
    }
}

fn declared() -> f64 {
    let Queued { item, out } = Queued::new();
    batching(move |value| item.send(value).unwrap(), || out.recv().map_or(0, |batch| batch.len()))
}

fn lateness() -> [f64; 2] {
    let (Bell { set, ring }, wait) = (Bell::new(), Duration::from_millis(2));
    let late = |wait_until: &dyn Fn(Instant)| {
        middle(&mut [(); 101].map(|()| {
            let due = Instant::now() + wait;
            wait_until(due);
            due.elapsed().as_secs_f64()
        }))
    };
    let step = |due| {
        set.send(due).unwrap();
        ring.recv().unwrap();
    };
    [late(&|due| thread::sleep(due - Instant::now())), late(&step)]
}
