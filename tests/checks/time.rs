//! Timed automata that the checks accept, and that cause no warning.

#![deny(warnings, clippy::pedantic)]

use std::time::{Duration, Instant};

use reo_rt::{Clock, reo};

const SECOND: Duration = Duration::from_secs(1);

reo! {
    /// `b` is not dead, and `Waiting` is no deadlock.
    #[reo(refines = Prompt)]
    automaton Slow(pause: Duration) {
        input a: ();
        output b: ();
        require !pause.is_zero(), "`pause` must not be zero";

        state Empty { on (a) => Waiting; }
        state Waiting { on (after pause) => Full; }
        state Full { on (b) => Empty { b = (); } }
    }

    connector Prompt {
        input a: ();
        output b: ();

        a -> fifo1() -> b;
    }

    connector Second = Slow(SECOND);

    #[reo(equivalent = Second, refines = Second)]
    connector Wrapped {
        input a: ();
        output b: ();

        a -> Slow(SECOND) -> b;
    }

    /// Its cycles have no port, but each waits.
    automaton Seconds {
        output count: u32;
        cell seconds: u32 = 0;
        cell due: Option<Instant> = None;

        state Counting {
            on (after SECOND, now time) => Counting { *seconds += 1; *due = Some(time); }
            on (at due) { *due = None; }
            on (count) { count = *seconds; }
        }
    }

    /// `spare` fires only once `main` is cut off, which may happen.
    automaton Fallback {
        input item: u8;
        output main: u8;
        output spare: u8;

        state First {
            on (item, main) { main = item; }
            on (closed main) => Second;
        }
        state Second { on (item, spare) { spare = item; } }
    }
}

#[test]
fn a_timed_step_may_yet_fire() {
    let clock = Clock::manual();
    let Wrapped { a, b } = clock.enter(Wrapped::new);
    a.try_send(()).unwrap();
    assert!(b.try_recv().is_err());
    clock.advance(SECOND);
    assert_eq!(b.try_recv(), Ok(()));
}

#[test]
fn a_cycle_through_a_timed_step_is_not_endless() {
    let clock = Clock::manual();
    let Seconds { count } = clock.enter(Seconds::new);
    clock.advance(3 * SECOND);
    assert_eq!(count.try_recv(), Ok(3));
}

#[test]
fn a_port_behind_a_closed_output_is_not_dead() {
    let Fallback { item, main, spare } = Fallback::new();
    drop(main);
    std::thread::spawn(move || item.send(1));
    assert_eq!(spare.recv_timeout(20 * SECOND), Ok(1));
}
