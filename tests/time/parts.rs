//! Timed automata as parts of connectors.

use std::time::{Duration, Instant};

use crate::support::*;

mod elsewhere {
    use std::time::{Duration, Instant};

    reo_rt::reo! {
        /// Holds a list of times for a while, and adds the time at which it lets go.
        pub automaton Stamp(hold: Duration) {
            input a: Vec<Instant>;
            output b: Vec<Instant>;
            cell held: Vec<Instant> = Vec::new();

            state Empty {
                on (a) => Full { *held = a; }
            }
            state Full {
                on (b, after hold, now t) => Empty {
                    held.push(t);
                    b = std::mem::take(held);
                }
            }
        }
    }
}

listed_and_lazy! {
    imports {
        use super::elsewhere::Stamp;
        use reo_rt::connectors::{Delay, DelayQueue, Ticker, TimedBatch};
    }
    definitions {
        { connector Pair {
            input a: Vec<Instant>;
            output b: Vec<Instant>;
            a -> Stamp(secs(1)) -> Stamp(secs(2)) -> fifo1() -> b;
        } }
        { connector Chain(n: usize) {
            input a: Vec<Instant>;
            output b: Vec<Instant>;
            a -> link[0];
            for i in 0..n {
                link[i] -> Stamp(secs(1)) -> fifo1() -> link[i + 1];
            }
            link[n] -> b;
        } }
        { connector Pipeline {
            input item: u32;
            output out: Vec<u32>;
            item -> Delay(secs(1), 9) -> TimedBatch(9, secs(2)) -> out;
        } }
        { connector Latest(period: Duration) {
            output out: Instant;
            Ticker(period) -> overwrite(2) -> out;
        } }
        { automaton Quitter {
            input a: u32;
            output b: ();
            state Working {
                on (a);
                on (b) { b = (); }
                on (closed b) => Done;
            }
            state Done {}
        } }
        { connector Branch {
            input item: u32;
            output out: ();
            output other: u32;
            item -> fifo1() -> other;
            item -> detachable() -> Quitter() -> out;
        } }
        { connector Backoff {
            input item: u64;
            output out: u64;
            item -> tried;
            tried -> map(|tries| (tries + 1, secs(1 << tries))) -> DelayQueue(4) -> fifo1() -> due;
            due -> route(|&tries| usize::from(tries == 3)) -> (tried, out);
        } }
    }

    #[test]
    fn one_advance_takes_a_value_through_several_parts() {
        manually(|clock| {
            let (start, Pair { a, b }) = (clock.now(), Pair::new());
            feed(&a, [vec![]]);
            drop(a);
            assert!(is_empty(&b));
            clock.advance(AGES);
            assert_eq!(taken(&b), [[start + secs(1), start + secs(3)]]);
            assert!(has_ended(&b));
        });
    }

    #[test]
    fn each_part_has_its_own_timer_at_run_time_sizes() {
        for n in [1, 2, 20] {
            manually(|clock| {
                let (start, Chain { a, b }) = (clock.now(), Chain::new(n));
                for _ in 0..2 {
                    feed(&a, [vec![]]);
                    clock.advance(secs(1));
                }
                clock.advance(secs(n as u64 - 1));
                let times = |first| (first..).take(n).map(|t| start + secs(t)).collect::<Vec<_>>();
                assert_eq!(taken(&b), [times(1), times(2)]);
            });
        }
    }

    #[test]
    fn the_end_reaches_a_part_only_after_what_is_delayed() {
        manually(|clock| {
            let Pipeline { item, out } = Pipeline::new();
            feed(&item, [1, 2]);
            drop(item);
            assert!(is_empty(&out));
            clock.advance(secs(1));
            assert_eq!(taken(&out), [[1, 2]]);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn a_cycle_through_a_timed_step_runs_with_nobody_calling() {
        manually(|clock| {
            let (start, Latest { out }) = (clock.now(), Latest::new(secs(1)));
            clock.advance(secs(100));
            assert_eq!(taken(&out), [start + secs(99), start + secs(100)]);
        });
    }

    #[test]
    fn an_automaton_that_ends_for_a_closed_output_is_cut_off() {
        manually(|_| {
            let Branch { item, out, other } = Branch::new();
            drop(out);
            feed(&item, [1]);
            assert_eq!(taken(&other), [1]);
        });
    }

    #[test]
    fn a_loop_of_retries_ends_when_it_has_run_dry() {
        manually(|clock| {
            let Backoff { item, out } = Backoff::new();
            feed(&item, [0]);
            drop(item);
            clock.advance(secs(7) - NANO);
            assert!(is_empty(&out));
            clock.advance(NANO);
            assert_eq!(taken(&out), [3]);
            assert!(has_ended(&out));
        });
    }
}
