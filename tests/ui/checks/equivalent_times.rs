use std::time::Duration;

reo_rt::reo! {
    automaton Slow(pause: Duration) {
        input a: ();
        output b: ();
        state Empty { on (a) => Waiting; }
        state Waiting { on (after pause) => Full; }
        state Full { on (b) => Empty { b = (); } }
    }

    #[reo(refines = Slow)]
    connector Prompt {
        input a: ();
        output b: ();
        a -> fifo1() -> b;
    }

    #[reo(equivalent = Prompt)]
    connector Second = Slow(Duration::from_secs(1));

    #[reo(equivalent = Second)]
    connector Minute = Slow(Duration::from_secs(60));
}

fn main() {}
