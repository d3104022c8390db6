//! The connectors that the table measures.

use reo_rt::{Receiver, Sender, reo};

reo! {
    pub connector Arrow {
        input a: u64;
        output b: u64;

        a -> b;
    }

    pub connector Fifo1 {
        input a: u64;
        output b: u64;

        a -> fifo1() -> b;
    }

    pub connector Fifo(capacity: usize) {
        input a: u64;
        output b: u64;

        a -> fifo(capacity) -> b;
    }

    pub connector Arrows(n: usize) {
        input a: u64;
        output b: u64;

        a -> x[1];
        for i in 2..n {
            x[i - 1] -> x[i];
        }
        x[n - 1] -> b;
    }

    pub connector HundredArrows = Arrows(100);

    pub connector HundredArrowsToFifo1 {
        input a: u64;
        output b: u64;

        a -> Arrows(100) -> fifo1() -> b;
    }

    pub connector Barrier(n: usize) {
        input arrive[n]: ();

        arrive -> sync_drain();
    }

    pub connector Barrier2 = Barrier(2);
    pub connector Barrier4 = Barrier(4);
    pub connector Barrier8 = Barrier(8);

    pub connector Alternator(n: usize) {
        input tails[n]: u64;
        output head: u64;

        for i in 0..n {
            tails[i] -> x[i];
        }
        for i in 1..n {
            (tails[i - 1], tails[i]) -> sync_drain();
            x[i] -> fifo1() -> x[i - 1];
        }
        x[0] -> head;
    }

    pub connector Alternator2 = Alternator(2);
    pub connector Alternator4 = Alternator(4);
    pub connector Alternator8 = Alternator(8);

    pub connector OrderedMerge(n: usize) {
        input tails[n]: u64;
        output head: u64;
        let x[n]: u64;

        for i in 0..n {
            tails[i] -> fifo1() -> x[i];
        }
        x -> seq();
        x -> head;
    }

    pub connector OrderedMerge2 = OrderedMerge(2);
    pub connector OrderedMerge4 = OrderedMerge(4);
    pub connector OrderedMerge8 = OrderedMerge(8);

    pub connector Broadcast(n: usize) {
        input tail: u64;
        output heads[n]: u64;

        for i in 0..n {
            tail -> fifo1() -> heads[i];
        }
    }

    pub connector Broadcast2 = Broadcast(2);
    pub connector Broadcast4 = Broadcast(4);
    pub connector Broadcast8 = Broadcast(8);

    pub connector Lock(n: usize) {
        input acquire[n]: ();
        input release[n]: ();

        back -> fifo1_full(()) -> free;
        (want, free) -> sync_drain();
        for i in 0..n {
            acquire[i] -> want;
            acquire[i] -> fifo1() -> held[i];
            (held[i], release[i]) -> sync_drain();
            release[i] -> back;
        }
    }

    pub connector Lock2 = Lock(2);
    pub connector Lock4 = Lock(4);
    pub connector Lock8 = Lock(8);

    /// A barrier, and a sum of one part from each worker that goes back to them all.
    pub connector Team(n: usize) {
        input arrive[n]: ();
        input parts[n]: f64;
        output sums[n]: f64;

        arrive -> sync_drain();
        parts -> gather() -> map(|all: Vec<f64>| all.iter().sum::<f64>()) -> sum;
        for i in 0..n {
            sum -> fifo1() -> sums[i];
        }
    }

    /// The queues between the stages of a pipeline.
    pub connector Pipeline(links: usize, depth: usize) {
        input tails[links]: u64;
        output heads[links]: u64;

        for i in 0..links {
            tails[i] -> fifo(depth) -> heads[i];
        }
    }
}

/// A number of parties, and when the connector learns of it.
#[derive(Clone, Copy)]
pub enum Size {
    Known(usize),
    AtRunTime(usize),
}

impl Size {
    pub fn n(self) -> usize {
        let (Self::Known(n) | Self::AtRunTime(n)) = self;
        n
    }
}

/// Builds the member of a family that has `$size`, and gives `$ports` of it.
macro_rules! sized {
    ($size:expr, $any:ident, $two:ident, $four:ident, $eight:ident, |$it:ident| $ports:expr) => {
        sized!(@match $size, $it, $ports,
            Size::AtRunTime(n) => $any::new(n),
            Size::Known(2) => $two::new(),
            Size::Known(4) => $four::new(),
            Size::Known(8) => $eight::new())
    };
    (@match $size:expr, $it:ident, $ports:expr, $($case:pat => $new:expr),*) => {
        match $size {
            $($case => {
                let $it = $new;
                $ports
            })*
            Size::Known(n) => panic!("no connector of known size {n}"),
        }
    };
}

/// A known size gives an array, and any other a `Vec`.
fn all<P>(ports: impl Into<Vec<P>>) -> Vec<P> {
    ports.into()
}

pub type FanIn = (Vec<Sender<u64>>, Receiver<u64>);

pub fn queue(capacity: usize) -> (Sender<u64>, Receiver<u64>) {
    match capacity {
        0 => {
            let Arrow { a, b } = Arrow::new();
            (a, b)
        }
        1 => {
            let Fifo1 { a, b } = Fifo1::new();
            (a, b)
        }
        _ => {
            let Fifo { a, b } = Fifo::new(capacity);
            (a, b)
        }
    }
}

pub fn barrier(size: Size) -> Vec<Sender<()>> {
    sized!(size, Barrier, Barrier2, Barrier4, Barrier8, |it| all(it.arrive))
}

pub fn alternator(size: Size) -> FanIn {
    sized!(size, Alternator, Alternator2, Alternator4, Alternator8, |it| (all(it.tails), it.head))
}

pub fn ordered_merge(size: Size) -> FanIn {
    sized!(size, OrderedMerge, OrderedMerge2, OrderedMerge4, OrderedMerge8, |it| (
        all(it.tails),
        it.head
    ))
}

pub fn broadcast(size: Size) -> (Sender<u64>, Vec<Receiver<u64>>) {
    sized!(size, Broadcast, Broadcast2, Broadcast4, Broadcast8, |it| (it.tail, all(it.heads)))
}

/// Each party's ports to acquire and to release.
pub fn lock(size: Size) -> Vec<(Sender<()>, Sender<()>)> {
    sized!(size, Lock, Lock2, Lock4, Lock8, |it| std::iter::zip(it.acquire, it.release).collect())
}
