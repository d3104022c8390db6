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

    pub connector Lock4 = Lock(4);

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

    /// The queues between the stages of a wavefront.
    pub connector Links(links: usize, depth: usize) {
        input tails[links]: u64;
        output heads[links]: u64;

        for i in 0..links {
            tails[i] -> fifo(depth) -> heads[i];
        }
    }
}

/// Gives `$ports` of the member of a family for `$n` parties. The macro knows the sizes 2, 4 and 8;
/// any other is chosen at run time.
macro_rules! sized {
    ($n:expr, $any:ident, $two:ident, $four:ident, $eight:ident, |$it:ident| $ports:expr) => {
        sized!(@match $n, $it, $ports,
            2 => $two::new(), 4 => $four::new(), 8 => $eight::new(), n => $any::new(n))
    };
    (@match $n:expr, $it:ident, $ports:expr, $($case:pat => $new:expr),*) => {
        match $n {
            $($case => {
                let $it = $new;
                $ports
            })*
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

pub fn barrier(n: usize) -> Vec<Sender<()>> {
    sized!(n, Barrier, Barrier2, Barrier4, Barrier8, |it| all(it.arrive))
}

pub fn alternator(n: usize) -> FanIn {
    sized!(n, Alternator, Alternator2, Alternator4, Alternator8, |it| (all(it.tails), it.head))
}

/// Each party's ports to acquire and to release.
pub fn lock(n: usize) -> Vec<(Sender<()>, Sender<()>)> {
    assert_eq!(n, 4, "the table has one size of lock");
    let Lock4 { acquire, release } = Lock4::new();
    std::iter::zip(acquire, release).collect()
}
