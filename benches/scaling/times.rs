//! How the time of an operation grows with the connector's size.

use std::hint::black_box;

use reo_rt::connectors::{EarlyAsyncMerger, LateAsyncMerger, LateAsyncRouter};
use reo_rt::{Receiver, Sender, reo};

use crate::stopwatch::{median, middle, seconds};
use crate::table::Table;

reo! {
    connector Router(n: usize) {
        input tail: usize;
        output heads[n]: usize;

        tail -> router() -> heads;
    }

    pub connector Lossy(n: usize) {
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
    series.map(|(_, _, mut times)| middle(&mut times[WARM_UP..]) / VALUES as f64)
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

pub fn table() -> Table {
    macro_rules! fanned {
        ($connector:expr) => {{
            let connector = $connector;
            branches(&connector.tail, &connector.heads)
        }};
    }
    let mut table = Table::new("times", &["Work", "Small", "Large", "Ratio"]);
    table.sized("`EarlyAsyncMerger::new`", [1000, 10_000], |sizes| sizes.map(building));
    let passes = [
        ("LateAsyncMerger", late_merger as fn(usize) -> Pass),
        ("EarlyAsyncMerger", early_merger),
        ("router()", router),
        ("LateAsyncRouter", late_router),
    ];
    for (name, build) in passes {
        for (order, how) in [(Order::InTurn, "in turn"), (Order::AtRandom, "at random")] {
            let title = format!("A value through `{name}`, ports {how}");
            table.sized(&title, [16, 4096], move |sizes| per_value(sizes, order, build));
        }
    }
    let sizes = [100, 1000];
    table.sized("A send to `lossy()` branches", sizes, |sizes| {
        sizes.map(|n| fanned!(Lossy::new(n)))
    });
    table.sized("A send to `lossy()` branches, of literal size", sizes, |_| {
        [fanned!(Lossy100::new()), fanned!(Lossy1000::new())]
    });
    table.sized("A send to `filter` branches", sizes, |sizes| {
        sizes.map(|n| fanned!(Filters::new(n)))
    });
    table.sized("A send to `filter` branches, of literal size", sizes, |_| {
        [fanned!(Filters100::new()), fanned!(Filters1000::new())]
    });
    let sizes = [1000, 10_000];
    table.sized("Closing each input of `EarlyAsyncMerger`", sizes, |sizes| {
        sizes.map(closing_inputs)
    });
    table.sized("Closing each output of `LateAsyncRouter`", sizes, |sizes| {
        sizes.map(closing_outputs)
    });
    table
}
