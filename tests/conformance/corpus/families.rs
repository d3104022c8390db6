//! The nine families of Jongmans, Kappé and Arbab, "Constraint automata with memory cells and their
//! composition". The compiler gets them with loops and arrays; the model gets them written out.

use std::ops::Range;

use reo_rt::reo;

use super::{Case, Composition};
use crate::model::Verdict;
use crate::ports::Ports;
use crate::values::{Value, value};

/// Defines the families, and for each of the given sizes an alias of either kind.
macro_rules! families {
    ($($flat:ident: $family:ident($($input:ident)* => $($output:ident)*) [$($n:tt $known:ident $lazy:ident),*];)* { $($definitions:tt)* }) => {
        reo! {
            $($definitions)*
            $($(
                pub connector $known = $family($n);
                #[reo(lazy)]
                pub connector $lazy = $family($n);
            )*)*
        }

        pub fn cases() -> Vec<Case> {
            let mut cases = Vec::new();
            $(sizes!(cases, $flat, $family, [$($input)* => $($output)*], $($n $known $lazy)*);)*
            cases
        }
    };
}

macro_rules! sizes {
    ($cases:ident, $flat:ident, $family:ident, $ports:tt, $($n:tt $known:ident $lazy:ident)*) => {$(
        $cases.push(Case::new(stringify!($known), $flat($n).each_ref().map(String::as_str), &[], &[
            (Composition::Macro, || arrays!($known::new(), $ports)),
            (Composition::Lazy, || arrays!($lazy::new(), $ports)),
            (Composition::RunTimeSize, || arrays!($family::new($n), $ports)),
        ]));
    )*};
}

macro_rules! arrays {
    ($connector:expr, [$($input:ident)* => $($output:ident)*]) => {{
        let connector = $connector;
        Ports::new(
            [$(Vec::from(connector.$input)),*].concat(),
            <[Vec<_>]>::concat(&[$(Vec::from(connector.$output)),*]),
        )
    }};
}

families! {
    alternator: Alternator(tails => heads) [2 Alternator2 LazyAlternator2, 4 Alternator4 LazyAlternator4];
    early_merger: EarlyMerger(tails => heads) [3 EarlyMerger3 LazyEarlyMerger3];
    barrier_merger: BarrierMerger(tails => heads) [2 BarrierMerger2 LazyBarrierMerger2, 3 BarrierMerger3 LazyBarrierMerger3];
    out_sequencer: OutSequencer(tails => heads) [2 OutSequencer2 LazyOutSequencer2, 3 OutSequencer3 LazyOutSequencer3];
    early_replicator: EarlyReplicator(tails => heads) [3 EarlyReplicator3 LazyEarlyReplicator3];
    late_merger: LateMerger(tails => heads) [3 LateMerger3 LazyLateMerger3];
    late_replicator: LateReplicator(tails => heads) [3 LateReplicator3 LazyLateReplicator3];
    late_router: LateRouter(tails => heads) [3 LateRouter3 LazyLateRouter3];
    lock: Lock(acquire release =>) [2 Lock2 LazyLock2, 3 Lock3 LazyLock3];
    {
        pub connector Alternator(n: usize) {
            input tails[n]: Value;
            output heads[1]: Value;
            for i in 0..n {
                tails[i] -> x[i];
            }
            for i in 1..n {
                (tails[i - 1], tails[i]) -> sync_drain();
                x[i] -> fifo1() -> x[i - 1];
            }
            x[0] -> heads[0];
        }

        pub connector EarlyMerger(n: usize) {
            input tails[n]: Value;
            output heads[1]: Value;
            for i in 0..n {
                tails[i] -> fifo1() -> heads[0];
            }
        }

        pub connector BarrierMerger(n: usize) {
            input tails[n]: Value;
            output heads[1]: Value;
            for i in 0..n {
                tails[i] -> fifo1() -> heads[0];
                tails[i] -> signal() -> fifo1() -> sent[i];
            }
            for i in 1..n {
                (sent[i - 1], sent[i]) -> sync_drain();
            }
        }

        pub connector OutSequencer(n: usize) {
            input tails[1]: Value;
            output heads[n]: Value;
            let turn[n]: Value;
            tails[0] -> fifo1() -> router() -> heads;
            turn[n - 1] -> fifo1_full(value(0)) -> turn[0];
            for i in 1..n {
                turn[i - 1] -> fifo1() -> turn[i];
            }
            for i in 0..n {
                (turn[i], heads[i]) -> sync_drain();
            }
        }

        pub connector EarlyReplicator(n: usize) {
            input tails[1]: Value;
            output heads[n]: Value;
            tails[0] -> fifo1() -> x -> heads;
        }

        pub connector LateMerger(n: usize) {
            input tails[n]: Value;
            output heads[1]: Value;
            tails -> x -> fifo1() -> heads[0];
        }

        pub connector LateReplicator(n: usize) {
            input tails[1]: Value;
            output heads[n]: Value;
            for i in 0..n {
                tails[0] -> fifo1() -> heads[i];
            }
        }

        pub connector LateRouter(n: usize) {
            input tails[1]: Value;
            output heads[n]: Value;
            let x[n]: Value;
            tails[0] -> router() -> x;
            for i in 0..n {
                x[i] -> fifo1() -> heads[i];
            }
        }

        pub connector Lock(n: usize) {
            input acquire[n]: Value;
            input release[n]: Value;
            back -> fifo1_full(value(0)) -> free;
            (want, free) -> sync_drain();
            for i in 0..n {
                acquire[i] -> want;
                acquire[i] -> fifo1() -> held[i];
                (held[i], release[i]) -> sync_drain();
                release[i] -> back;
            }
        }
    }
}

/// Inputs, outputs and wiring.
type Flat = [String; 3];

/// Repeats `text` with `#` standing for each number, and `@` for the one before.
fn each(numbers: Range<usize>, text: &str) -> String {
    let with =
        |i: usize| text.replace('#', &i.to_string()).replace('@', &i.saturating_sub(1).to_string());
    numbers.map(with).collect()
}

fn flat(inputs: usize, outputs: usize, wiring: String) -> Flat {
    [each(0..inputs, "t# "), each(0..outputs, "h# "), wiring]
}

fn alternator(n: usize) -> Flat {
    let chain = each(1..n, "(t@, t#) -> sync_drain(); x# -> fifo1() -> x@;");
    flat(n, 1, each(0..n, "t# -> x#;") + &chain + "x0 -> h0;")
}

fn early_merger(n: usize) -> Flat {
    flat(n, 1, each(0..n, "t# -> fifo1() -> h0;"))
}

fn barrier_merger(n: usize) -> Flat {
    let buffers = each(0..n, "t# -> fifo1() -> h0; t# -> signal() -> fifo1() -> sent#;");
    flat(n, 1, buffers + &each(1..n, "(sent@, sent#) -> sync_drain();"))
}

fn out_sequencer(n: usize) -> Flat {
    let router = format!("t0 -> fifo1() -> router() -> (h0{});", each(1..n, ", h#"));
    let ring =
        format!("turn0{} -> fifo1_full(value(0)) -> turn0;", each(1..n, " -> fifo1() -> turn#"));
    flat(1, n, router + &ring + &each(0..n, "(turn#, h#) -> sync_drain();"))
}

fn early_replicator(n: usize) -> Flat {
    flat(1, n, each(0..n, "x -> h#;") + "t0 -> fifo1() -> x;")
}

fn late_merger(n: usize) -> Flat {
    flat(n, 1, each(0..n, "t# -> x;") + "x -> fifo1() -> h0;")
}

fn late_replicator(n: usize) -> Flat {
    flat(1, n, each(0..n, "t0 -> fifo1() -> h#;"))
}

fn late_router(n: usize) -> Flat {
    let router = format!("t0 -> router() -> (x0{});", each(1..n, ", x#"));
    flat(1, n, router + &each(0..n, "x# -> fifo1() -> h#;"))
}

fn lock(n: usize) -> Flat {
    let users =
        each(0..n, "a# -> want; a# -> fifo1() -> held#; (held#, r#) -> sync_drain(); r# -> back;");
    let token = "back -> fifo1_full(value(0)) -> free; (want, free) -> sync_drain();";
    [each(0..n, "a# ") + &each(0..n, "r# "), String::new(), users + token]
}

/// A check of the model itself.
#[test]
fn the_model_finds_the_known_numbers_of_states() {
    for n in 2..=4 {
        let families = [
            (alternator(n), 1 << (n - 1)),
            (early_merger(n), 1 << n),
            (barrier_merger(n), 1 << (2 * n)),
            (out_sequencer(n), 2 * n),
            (early_replicator(n), 2),
            (late_merger(n), 2),
            (late_replicator(n), 1 << n),
            (late_router(n), 1 << n),
            (lock(n), n + 1),
        ];
        for (flat, states) in families {
            let case = Case::new("", flat.each_ref().map(String::as_str), &[], &[]);
            assert_eq!(Verdict::of(&case.net()).states, states, "{}", case.wiring);
        }
    }
}
