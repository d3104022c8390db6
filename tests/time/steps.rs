//! `after`, `at` and `now`, in automata that are used alone.

use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::{Duration, Instant};

use crate::support::*;

type Log = Arc<Mutex<Vec<(char, Instant)>>>;

listed_and_lazy! {
    imports {}
    definitions {
        { automaton Egg(time: Duration) {
            input stay: ();
            input restart: ();
            output done: Instant;
            state Boiling {
                on (stay);
                on (restart) => Boiling;
                on (after time, done, now t) => Eaten { done = t; }
            }
            state Eaten {}
        } }
        { automaton Bell {
            input set: Option<Instant>;
            output ring: ();
            cell time: Option<Instant> = None;
            state Waiting {
                on (set) { *time = set; }
                on (ring, at time) { *time = None; ring = (); }
            }
        } }
        { automaton Gate(opens: Instant) {
            input ask: u32;
            output answer: &'static str;
            cell last: &'static str = "";
            state Working {
                on (ask, at opens) if *ask > 0 { *last = "open"; }
                on (ask) { *last = "shut"; }
                on (answer) { answer = *last; }
            }
        } }
        // Each wait is twice the one before.
        { automaton Pulse(name: char, first: Duration, log: Log) {
            input poke: ();
            cell wait: Duration = first;
            state Beating {
                on (poke);
                on (after *wait, now t) => Beating {
                    assert!(name != '!', "a bad pulse");
                    log.lock().unwrap().push((name, t));
                    *wait *= 2;
                }
            }
        } }
        { automaton Names(wait: Duration) {
            input after: u32;
            input at: u32;
            input require: u32;
            output now: u32;
            require !wait.is_zero(), "no wait";
            cell sum: u32 = 0;
            state Adding {
                on (after) { *sum += after; }
                on (at) { *sum += at; }
                on (require) { *sum += require; }
                on (now, after wait) { now = *sum; }
            }
        } }
    }

    #[test]
    fn after_is_never_early_and_now_is_the_time_of_the_step() {
        manually(|clock| {
            clock.advance(AGES);
            let egg = Egg::new(secs(3));
            clock.advance(secs(3) - NANO);
            assert!(is_empty(&egg.done));
            clock.advance(secs(5));
            assert_eq!(taken(&egg.done), [clock.now()]);
            assert!(has_ended(&egg.done));
        });
    }

    #[test]
    fn only_an_arrow_starts_after_anew() {
        manually(|clock| {
            let (stays, restarts) = (Egg::new(secs(3)), Egg::new(secs(3)));
            clock.advance(secs(2));
            feed(&stays.stay, [()]);
            feed(&restarts.restart, [()]);
            clock.advance(secs(1));
            assert!(stays.done.try_recv().is_ok() && is_empty(&restarts.done));
            clock.advance(secs(2));
            assert!(restarts.done.try_recv().is_ok());
        });
    }

    #[test]
    fn a_waiting_operation_completes_at_its_own_time() {
        manually(|clock| {
            let (start, Egg { done, .. }) = (clock.now(), Egg::new(secs(3)));
            let mut receive = done.recv_async();
            assert!(poll(&mut receive).is_pending());
            clock.advance(AGES);
            assert_eq!(poll(&mut receive), Poll::Ready(Ok(start + secs(3))));
        });
    }

    #[test]
    fn at_follows_its_cell() {
        manually(|clock| {
            let (start, Bell { set, ring }) = (clock.now(), Bell::new());
            feed(&set, [Some(start + secs(1)), Some(start + secs(9))]);
            clock.advance(secs(2));
            assert!(is_empty(&ring), "it was put off");
            feed(&set, [Some(start + secs(3))]);
            clock.advance(secs(1));
            assert_eq!(taken(&ring), [()], "it was brought forward");
            feed(&set, [Some(start)]);
            assert_eq!(taken(&ring), [()], "it lies in the past");
            feed(&set, [Some(start + secs(4)), None]);
            clock.advance(AGES);
            assert!(is_empty(&ring), "it was called off");
        });
    }

    #[test]
    fn a_timed_step_may_yet_fire_unless_its_time_is_none_for_good() {
        manually(|clock| {
            let Bell { set, ring } = Bell::new();
            feed(&set, [Some(clock.now() + AGES)]);
            drop(set);
            assert!(is_empty(&ring));
            clock.advance(AGES);
            assert_eq!(taken(&ring), [()]);
            assert!(has_ended(&ring));
        });
    }

    #[test]
    fn a_time_counts_as_part_of_the_guard() {
        manually(|clock| {
            let Gate { ask, answer } = Gate::new(clock.now() + secs(1));
            for (wait, question, expected) in [(0, 1, "shut"), (1, 1, "open"), (0, 0, "shut")] {
                clock.advance(secs(wait));
                feed(&ask, [question]);
                assert_eq!(answer.try_recv(), Ok(expected));
            }
        });
    }

    #[test]
    fn advance_fires_in_order_and_each_at_its_own_time() {
        manually(|clock| {
            let (start, log) = (clock.now(), Log::default());
            let _b = Pulse::new('b', secs(2), log.clone());
            let _a = Pulse::new('a', secs(1), log.clone());
            clock.advance(secs(14));
            let expected = [('a', 1), ('b', 2), ('a', 3), ('b', 6), ('a', 7), ('b', 14)];
            assert_eq!(*log.lock().unwrap(), expected.map(|(name, t)| (name, start + secs(t))));
        });
    }

    #[test]
    fn advance_fires_the_rest_before_it_passes_a_panic_on() {
        manually(|clock| {
            let (start, log) = (clock.now(), Log::default());
            let bad = Pulse::new('!', secs(1), log.clone());
            let good = Pulse::new('a', secs(2), log.clone());
            assert_eq!(panic_of(|| clock.advance(secs(3))), "a bad pulse");
            assert_eq!(*log.lock().unwrap(), [('a', start + secs(2))]);
            assert_eq!(clock.now(), start + secs(3));
            assert!(bad.poke.is_poisoned() && refuses(&bad.poke, ()) && !good.poke.is_poisoned());
            clock.advance(secs(3));
            assert_eq!(log.lock().unwrap().len(), 2);
        });
    }

    #[test]
    fn no_timer_keeps_a_connector_alive() {
        manually(|clock| {
            let log = Log::default();
            drop(Pulse::new('a', secs(1), log.clone()));
            assert_eq!(Arc::strong_count(&log), 1);
            clock.advance(AGES);
            assert_eq!(*log.lock().unwrap(), []);
        });
    }

    #[test]
    fn a_name_with_nothing_after_it_is_a_port() {
        manually(|clock| {
            let Names { after, at, require, now } = Names::new(secs(1));
            feed(&after, [1]);
            feed(&at, [20]);
            feed(&require, [300]);
            assert!(is_empty(&now));
            clock.advance(secs(1));
            assert_eq!(now.try_recv(), Ok(321));
        });
    }
}
