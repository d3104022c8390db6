use std::time::{Duration, Instant};

reo_rt::reo! {
    automaton Number {
        input item: u8;
        state Waiting { on (item, after 5); }
    }

    automaton AfterAnInstant(deadline: Instant) {
        input item: u8;
        state Waiting { on (item, after deadline); }
    }

    automaton AtADuration(linger: Duration) {
        input item: u8;
        state Waiting { on (item, at linger); }
    }
}

fn main() {}
