//! Guards end operations that can never complete, and no others.

use crate::support::*;
use reo_rt::{Clock, Receiver, RecvError, SendError, reo};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_secs(1);

/// Runs `end`, which must disconnect `port`: once unwatched, and once while a thread waits there.
#[track_caller]
fn ends<T: Send + 'static, F: FnOnce()>(prepare: impl Fn() -> (Receiver<T>, F)) {
    for is_watched in [false, true] {
        let (port, end) = prepare();
        assert!(is_empty(&port));
        let clone = port.clone();
        let waiting = is_watched.then(|| Call::blocked(move || clone.recv().is_err()));
        end();
        assert!(waiting.is_none_or(Call::result));
        assert!(has_ended(&port));
    }
}

macro_rules! tests { ($(#[$option:meta])?) => {

reo! {
    use reo_rt::connectors::Batch;

    $(#[$option])?
    automaton Stack(max: usize) {
        input push: u32;
        output pop: u32;
        cell held: Vec<u32> = Vec::new();
        state Open {
            on (push) if held.len() < max { held.push(push); }
            on (pop) if !held.is_empty() { pop = held.pop().unwrap(); }
        }
    }

    $(#[$option])?
    connector Stacks {
        input push: u32;
        output pop: u32;
        push -> fifo(2) -> Stack(1) -> Stack(1) -> map(|n| n + 1) -> pop;
    }

    /// Counts each number down, round a loop.
    $(#[$option])?
    connector Countdown {
        input start: u32;
        output seen: u32;
        start -> next;
        next -> Stack(4) -> popped -> seen;
        popped -> fifo1() -> filter(|n: &u32| *n > 0) -> map(|n| n - 1) -> Stack(4) -> next;
    }

    $(#[$option])?
    automaton Steer {
        input n: u32;
        output even: u32;
        output odd: u32;
        state Open {
            on (n, even) if *n % 2 == 0 { even = n; }
            on (n, odd) if *n % 2 == 1 { odd = n; }
        }
    }

    $(#[$option])?
    connector QueuedSteer {
        input n: u32;
        output even: u32;
        output odd: u32;
        n -> fifo(4) -> Steer() -> (even, odd);
    }

    /// Steers by a cell, so that the second value is stuck once `second` has closed.
    $(#[$option])?
    automaton Deal {
        input n: u32;
        output first: u32;
        output second: u32;
        cell flip: bool = false;
        state Open {
            on (n, first) if !*flip { *flip = true; first = n; }
            on (n, second) if *flip { *flip = false; second = n; }
        }
    }

    $(#[$option])?
    dataflow Split {
        input n: u32;
        output all: u32;
        output odd: u32 when is_odd;
        output is_odd: bool;
        is_odd = n % 2 == 1;
        all = n;
        odd = when(n, is_odd);
    }

    $(#[$option])?
    connector Splitting {
        input n: u32;
        output all: u32;
        output odd: u32;
        n -> Split() -> (kept, odd, flag);
        kept -> fifo(8) -> all;
        flag -> drain();
    }

    $(#[$option])?
    dataflow Hold {
        input fresh: bool;
        input x: u32 when fresh;
        output held: u32;
        held = merge(fresh, x, when(fby(7, held), !fresh));
    }

    /// Its clock comes from its memory, and is true at the third step.
    $(#[$option])?
    dataflow Third {
        input x: u32 when due;
        output due: bool;
        output last: u32;
        let n: u32;
        n = fby(0, n + 1);
        due = n == 2;
        last = merge(due, x, when(0, !due));
    }

    $(#[$option])?
    connector Thirds {
        input x: u32;
        output due: bool;
        x -> Third() -> (due, last);
        last -> drain();
    }

    $(#[$option])?
    connector Branches {
        input item: u32;
        output batches: Vec<u32>;
        output copies: u32;
        item -> detachable() -> Batch(2) -> batches;
        item -> fifo(16) -> copies;
    }

    $(#[$option])?
    automaton Spill {
        input n: u32;
        output main: u32;
        output spare: u32;
        state Open {
            on (n, main) { main = n; }
            on (closed main, n, spare) { spare = n; }
        }
    }

    $(#[$option])?
    connector QueuedSpill {
        input n: u32;
        output main: u32;
        output spare: u32;
        n -> Spill() -> (first, second);
        first -> fifo(2) -> main;
        second -> fifo(2) -> spare;
    }

    $(#[$option])?
    automaton Gate {
        input n: u32;
        input open: bool;
        output out: u32;
        cell is_open: bool = false;
        state Only {
            on (open) { *is_open = open; }
            on (n, out) if *is_open { out = n; }
        }
    }

    $(#[$option])?
    automaton Ripen {
        input n: u32;
        output out: u32;
        cell held: u32 = 0;
        cell due: Option<Instant> = None;
        cell is_ripe: bool = false;
        state Only {
            on (n, now t) if due.is_none() && !*is_ripe { (*held, *due) = (n, Some(t + TICK)); }
            on (at *due) { (*due, *is_ripe) = (None, true); }
            on (out) if *is_ripe { *is_ripe = false; out = *held; }
        }
    }

    $(#[$option])?
    connector Batches {
        input item: u32;
        output out: Vec<Vec<u32>>;
        item -> fifo(8) -> Batch(2) -> Batch(2) -> out;
    }
}

#[test]
fn a_stack_ends_when_it_is_empty_and_its_input_has_closed() {
    let Stack { push, pop } = Stack::new(4);
    feed(&push, [1, 2]);
    drop(push);
    assert_eq!((pop.try_recv(), pop.try_recv()), (Ok(2), Ok(1)));
    assert!(has_ended(&pop));
    ends(|| {
        let Stack { push, pop } = Stack::new(4);
        (pop, || drop(push))
    });
}

#[test]
fn a_stack_serves_one_of_two_receives_and_ends_the_other() {
    let Stack { push, pop } = Stack::new(4);
    let (first, clone) = (ask(&pop), pop.clone());
    let second = Call::blocked(move || clone.recv());
    feed(&push, [1]);
    drop(push);
    assert_eq!((first.outcome(), second.result()), (Some(1), Err(RecvError)));
}

#[test]
fn stacks_in_a_row_give_all_they_hold_and_then_end() {
    let Stacks { push, pop } = Stacks::new();
    feed(&push, 0..4);
    drop(push);
    assert_eq!(Call::start(move || pop.iter().collect::<Vec<_>>()).result(), [1, 2, 3, 4]);
    ends(|| {
        let Stacks { push, pop } = Stacks::new();
        (pop, || drop(push))
    });
}

#[test]
fn a_loop_ends_when_it_has_run_dry() {
    let Countdown { start, seen } = Countdown::new();
    feed(&start, [3]);
    drop(start);
    assert_eq!(Call::start(move || seen.iter().collect::<Vec<_>>()).result(), [3, 2, 1, 0]);
    ends(|| {
        let Countdown { start, seen } = Countdown::new();
        feed(&start, [1]);
        assert_eq!(seen.try_iter().collect::<Vec<_>>(), [1, 0]);
        (seen, || drop(start))
    });
}

#[test]
fn a_send_that_a_guard_steers_to_a_closed_output_fails_alone() {
    for is_watched in [false, true] {
        let Steer { n, even, odd } = Steer::new();
        let clone = n.clone();
        let waiting = is_watched.then(|| Call::blocked(move || clone.send(1)));
        drop(odd);
        assert!(waiting.is_none_or(|call| call.result() == Err(SendError(1))));
        assert!(is_refused(&n, 3) && is_full(&n, 2) && is_empty(&even));
        assert_eq!(exchange(&n, 4, &even), Some(4));
    }
}

#[test]
fn a_value_that_is_steered_to_a_closed_output_stops_its_queue() {
    ends(|| {
        let QueuedSteer { n, even, odd } = QueuedSteer::new();
        feed(&n, [0, 1, 2]);
        assert_eq!(even.try_recv(), Ok(0));
        (even, move || {
            drop(odd);
            assert!(is_refused(&n, 4));
        })
    });
}

#[test]
fn a_cell_that_steers_to_a_closed_output_ends_every_port() {
    let Deal { n, first, second } = Deal::new();
    drop(second);
    assert_eq!(exchange(&n, 1, &first), Some(1));
    assert!(has_ended(&first) && is_refused(&n, 2));
}

#[test]
fn a_send_that_a_dataflow_samples_for_a_closed_output_fails_alone() {
    for is_watched in [false, true] {
        let Splitting { n, all, odd } = Splitting::new();
        let clone = n.clone();
        let waiting = is_watched.then(|| Call::blocked(move || clone.send(1)));
        drop(odd);
        assert!(waiting.is_none_or(|call| call.result() == Err(SendError(1))));
        assert!(is_refused(&n, 3));
        feed(&n, [4]);
        assert_eq!(all.try_iter().collect::<Vec<_>>(), [4]);
    }
}

#[test]
fn a_true_clock_fails_alone_once_the_sampled_input_has_closed() {
    for is_watched in [false, true] {
        let Hold { fresh, x, held } = Hold::new();
        let clone = fresh.clone();
        let waiting = is_watched.then(|| Call::blocked(move || clone.send(true)));
        drop(x);
        assert!(waiting.is_none_or(|call| call.result() == Err(SendError(true))));
        assert!(is_refused(&fresh, true) && is_empty(&held));
        assert_eq!(exchange(&fresh, false, &held), Some(7));
    }
}

#[test]
fn a_dataflow_ends_when_its_own_clock_asks_for_a_closed_input() {
    let Thirds { x, due } = Thirds::new();
    drop(x);
    assert_eq!((due.try_recv(), due.try_recv()), (Ok(false), Ok(false)));
    assert!(has_ended(&due));
    ends(|| {
        let Thirds { x, due } = Thirds::new();
        assert_eq!(due.try_iter().count(), 2);
        (due, || drop(x))
    });
}

#[test]
fn a_batch_whose_reader_has_left_does_not_block_other_branches() {
    for (before, is_watched) in [(0, false), (1, false), (2, false), (2, true)] {
        let Branches { item, batches, copies } = Branches::new();
        feed(&item, 0..before);
        let clone = item.clone();
        let waiting = is_watched.then(|| Call::blocked(move || clone.send(2)));
        drop(batches);
        assert!(waiting.is_none_or(|call| call.result().is_ok()));
        feed(&item, before + u32::from(is_watched)..8);
        assert!(copies.try_iter().eq(0..8));
    }
}

#[test]
fn closed_holds_for_an_output_that_has_closed() {
    let Spill { n, main, spare } = Spill::new();
    assert_eq!(exchange(&n, 1, &spare), None);
    let (_offered, clone) = (offer(&n, 2), spare.clone());
    let waiting = Call::blocked(move || clone.recv());
    drop(main);
    assert_eq!(waiting.result(), Ok(2));
    assert_eq!(exchange(&n, 3, &spare), Some(3));
}

#[test]
fn closed_holds_for_an_output_that_is_cut_off_behind_a_queue() {
    let QueuedSpill { n, main, spare } = QueuedSpill::new();
    feed(&n, [1, 2]);
    assert!(is_full(&n, 3) && is_empty(&spare));
    drop(main);
    feed(&n, [4]);
    drop(n);
    assert_eq!(spare.try_recv(), Ok(4));
    assert!(has_ended(&spare));
}

#[test]
fn a_guard_ends_nothing_while_an_open_port_can_change_its_cells() {
    let Gate { n, open, out } = Gate::new();
    let _offered = offer(&n, 1);
    feed(&open, [false]);
    assert!(is_empty(&out));
    feed(&open, [true]);
    drop(open);
    assert_eq!(out.try_recv(), Ok(1));
    ends(|| {
        let Gate { n, open, out } = Gate::new();
        (out, move || {
            drop(open);
            assert!(is_refused(&n, 1));
        })
    });
}

#[test]
fn a_guard_ends_nothing_while_a_timed_step_can_change_its_cells() {
    let clock = Clock::manual();
    let Ripen { n, out } = clock.enter(Ripen::new);
    feed(&n, [1]);
    drop(n);
    assert!(is_empty(&out));
    let clone = out.clone();
    let waiting = Call::blocked(move || clone.iter().collect::<Vec<_>>());
    clock.advance(TICK);
    assert_eq!(waiting.result(), [1]);
    ends(|| {
        let Ripen { n, out } = clock.enter(Ripen::new);
        (out, || drop(n))
    });
}

#[test]
fn a_guard_ends_nothing_while_a_closed_step_is_yet_to_fire() {
    for (count, is_watched) in (0..8).flat_map(|count| [(count, false), (count, true)]) {
        let Batches { item, out } = Batches::new();
        let read = move || out.iter().collect::<Vec<_>>();
        let finish = || {
            feed(&item, 0..count);
            item.close();
        };
        let call = if is_watched {
            let call = Call::blocked(read);
            finish();
            call
        } else {
            finish();
            Call::start(read)
        };
        let items: Vec<_> = (0..count).collect();
        let pairs: Vec<_> = items.chunks(2).collect();
        assert_eq!(call.result(), pairs.chunks(2).collect::<Vec<_>>());
    }
}

}}
listed_and_lazy!(tests);
