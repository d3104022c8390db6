use std::time::{Duration, Instant};

reo_rt::reo! {
    automaton NoTarget(period: Duration) {
        input item: u8;
        state Waiting {
            on (item);
            on (after period) { println!("tick"); }
        }
    }

    automaton NoEffect(deadline: Instant) {
        input item: u8;
        state Waiting {
            on (item);
            on (at deadline);
        }
    }

    automaton ReadsAnInput {
        input wait: Duration;
        input due: Instant;
        state Waiting {
            on (wait, after *wait);
            on (due, at *due);
        }
    }

    automaton GuardReadsNow(deadline: Instant) {
        input item: u8;
        state Waiting {
            on (item, now time) if time < deadline;
        }
    }

    automaton BareWords {
        input item: u8;
        state Waiting {
            on (item, now);
            on (after) => Waiting;
        }
    }

    automaton GivesToClosed {
        input item: u8;
        output out: u8;
        state Passing {
            on (item, closed out) { out = item; }
        }
    }
}

fn main() {
    let _: Option<(Duration, Instant)> = None;
}
