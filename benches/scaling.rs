//! How the cost of a connector grows with its size. `docs/sizes.md` has the method and the figures.

#[path = "../tests/language/allocator.rs"]
mod allocator;

use std::hint::black_box;
use std::time::Instant;

use reo_rt::connectors::{EarlyAsyncMerger, LateAsyncMerger, LateAsyncRouter};
use reo_rt::{Receiver, Sender, reo};

reo! {
    connector Router(n: usize) {
        input tail: usize;
        output heads[n]: usize;

        tail -> router() -> heads;
    }

    connector Lossy(n: usize) {
        input tail: usize;
        output heads[n]: usize;

        for i in 0..n {
            tail -> lossy() -> fifo1() -> heads[i];
        }
    }

    connector Filters(n: usize) {
        input tail: usize;
        output heads[n]: usize;

        for i in 0..n {
            tail -> filter(|value| (value + i) % 2 == 0) -> fifo1() -> heads[i];
        }
    }

    connector Lossy100 = Lossy(100);
    connector Lossy1000 = Lossy(1000);
    connector Filters100 = Filters(100);
    connector Filters1000 = Filters(1000);
}

/// Values through a merger or router in one sample.
const VALUES: usize = 50_000;

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median of five samples, after one to warm up.
fn median(mut sample: impl FnMut() -> f64) -> f64 {
    let mut samples = [(); 6].map(|()| sample());
    samples[1..].sort_by(f64::total_cmp);
    samples[3]
}

/// Passes a value by way of the port with this number.
type Pass = Box<dyn FnMut(usize, usize)>;

/// The order in which ports are used.
#[derive(Clone, Copy)]
enum Order {
    InTurn,
    AtRandom,
}

/// The time of one value at each size. The sizes take samples in turn.
fn per_value(sizes: [usize; 2], order: Order, build: fn(usize) -> Pass) -> [f64; 2] {
    const SAMPLES: usize = 21;
    const WARM_UP: usize = 2;
    let mut random = fastrand::Rng::with_seed(1);
    let mut pick = |value: usize, n: usize| match order {
        Order::InTurn => value % n,
        Order::AtRandom => random.usize(..n),
    };
    let mut series = sizes.map(|n| (n, build(n), Vec::new()));
    for _ in 0..WARM_UP + SAMPLES {
        for (n, pass, times) in &mut series {
            times.push(seconds(|| (0..VALUES).for_each(|value| pass(value, pick(value, *n)))));
        }
    }
    series.map(|(_, _, mut times)| {
        times[WARM_UP..].sort_by(f64::total_cmp);
        times[WARM_UP + SAMPLES / 2] / VALUES as f64
    })
}

fn merger(tails: Vec<Sender<usize>>, head: Receiver<usize>) -> Pass {
    Box::new(move |value, port| {
        tails[port].try_send(value).unwrap();
        assert_eq!(head.try_recv(), Ok(value));
    })
}

fn late_merger(n: usize) -> Pass {
    let LateAsyncMerger { tails, head } = LateAsyncMerger::new(n);
    merger(tails, head)
}

fn early_merger(n: usize) -> Pass {
    let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::new(n);
    merger(tails, head)
}

/// One consumer waits, and the router must find it.
fn router(n: usize) -> Pass {
    use futures::FutureExt;

    let Router { tail, heads } = Router::new(n);
    Box::new(move |value, port| {
        let mut recv = heads[port].recv_async();
        assert_eq!((&mut recv).now_or_never(), None);
        tail.try_send(value).unwrap();
        assert_eq!(recv.withdraw(), Some(value));
    })
}

/// All buffers are full but one, and the router must find it.
fn late_router(n: usize) -> Pass {
    let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(n);
    (0..n).for_each(|value| tail.try_send(value).unwrap());
    Box::new(move |value, port| {
        heads[port].try_recv().unwrap();
        tail.try_send(value).unwrap();
    })
}

/// The time of a send that half of the branches pass on, and half drop.
fn branches(tail: &Sender<usize>, heads: &[Receiver<usize>]) -> f64 {
    let rounds = 20_000 / heads.len();
    let round = |value: usize| {
        let time = seconds(|| tail.try_send(value).unwrap());
        heads[value % 2..].iter().step_by(2).for_each(|head| _ = head.try_recv().unwrap());
        time
    };
    median(|| (0..rounds).map(round).sum()) / rounds as f64
}

fn building(n: usize) -> f64 {
    median(|| {
        let mut kept = None;
        let time = seconds(|| kept = Some(EarlyAsyncMerger::<usize>::new(n)));
        black_box(kept);
        time
    })
}

/// Producers leave one by one. After each, the consumer asks whether any are left.
fn closing_inputs(n: usize) -> f64 {
    median(|| {
        let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::<usize>::new(n);
        seconds(|| {
            for (left, tail) in (0..n).rev().zip(tails) {
                drop(tail);
                assert_eq!(head.try_recv().unwrap_err().is_disconnected(), left == 0);
            }
        })
    })
}

/// Consumers leave one by one. After each, the producer sends.
fn closing_outputs(n: usize) -> f64 {
    median(|| {
        let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(n);
        seconds(|| {
            for (left, head) in (0..n).rev().zip(heads) {
                drop(head);
                assert_eq!(tail.try_send(0).is_err_and(|error| error.is_disconnected()), left == 0);
            }
        })
    })
}

fn times() {
    let row = |what: &str, sizes: [usize; 2], [small, large]: [f64; 2]| {
        let time = |seconds: f64| format!("{:.1?}", std::time::Duration::from_secs_f64(seconds));
        let (ratio, small, large) = (large / small, time(small), time(large));
        println!("| {what} | {small} at {} | {large} at {} | {ratio:.1}× |", sizes[0], sizes[1]);
    };
    let sized = |what, sizes: [usize; 2], time: fn(usize) -> f64| row(what, sizes, sizes.map(time));
    let passed = |what: &str, build: fn(usize) -> Pass| {
        for (order, how) in [(Order::InTurn, "in turn"), (Order::AtRandom, "at random")] {
            row(&format!("{what}, ports {how}"), [16, 4096], per_value([16, 4096], order, build));
        }
    };
    macro_rules! fanned {
        ($connector:expr) => {{
            let connector = $connector;
            branches(&connector.tail, &connector.heads)
        }};
    }
    println!("| Work | Small | Large | Ratio |\n|---|---|---|---|");
    sized("`EarlyAsyncMerger::new`", [1000, 10_000], building);
    passed("A value through `LateAsyncMerger`", late_merger);
    passed("A value through `EarlyAsyncMerger`", early_merger);
    passed("A value through `router()`", router);
    passed("A value through `LateAsyncRouter`", late_router);
    let sizes = [100, 1000];
    sized("A send to `lossy()` branches", sizes, |n| fanned!(Lossy::new(n)));
    row("The same, of literal size", sizes, [fanned!(Lossy100::new()), fanned!(Lossy1000::new())]);
    sized("A send to `filter` branches", sizes, |n| fanned!(Filters::new(n)));
    let literal = [fanned!(Filters100::new()), fanned!(Filters1000::new())];
    row("The same, of literal size", sizes, literal);
    sized("Closing each input of `EarlyAsyncMerger`", [1000, 10_000], closing_inputs);
    sized("Closing each output of `LateAsyncRouter`", [1000, 10_000], closing_outputs);
}

/// Walks at random among the 2^64 ways in which 64 buffers can be full.
fn memory() {
    let Lossy { tail, heads } = Lossy::new(64);
    let mut random = fastrand::Rng::with_seed(1);
    let (mut steps, mut held) = (0, 0);
    println!("\n| Steps | Most bytes held, beyond what `new` took | Allocations |\n|---|---|---|");
    for goal in [100_000, 1_000_000, 10_000_000] {
        let used = allocator::usage(|| {
            while steps < goal {
                tail.try_send(steps).unwrap();
                steps +=
                    1 + (0..32).filter(|_| heads[random.usize(..64)].try_recv().is_ok()).count();
            }
        });
        println!("| up to {goal} | {} | {} |", held + used.peak, used.allocations);
        held += used.kept;
    }
}

fn main() {
    let only = std::env::args().skip(1).find(|arg| !arg.starts_with('-'));
    for (name, table) in [("times", times as fn()), ("memory", memory)] {
        if only.as_ref().is_none_or(|only| only == name) {
            table();
        }
    }
}
