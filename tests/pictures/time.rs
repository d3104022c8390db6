//! Times and closes on the steps of `AUTOMATON_DOT`.

use std::time::{Duration, Instant};

fn pause(_: &str) -> Duration {
    Duration::ZERO
}

reo_rt::reo! {
    automaton Timed(due: Instant) {
        input a: u8;
        output b: u8;

        state Empty {
            on (a) => Waiting;
            on (closed a) => Done;
            on (closed b) => Done;
        }
        state Waiting { on (after pause("\\N &lt;")) => Full; }
        state Full { on (b, at due) => Empty { b = 0; } }
        state Done {}
    }

    connector User(due: Instant) {
        input from: u8;
        output to: u8;

        from -> Timed(due) -> to;
    }
}

#[track_caller]
fn shows(picture: &str, label: &str) {
    assert!(picture.contains(&format!("[label=\"{label}")), "{picture}");
}

#[test]
fn a_step_shows_its_time_as_escaped_text() {
    shows(Timed::AUTOMATON_DOT, "{b, at due}");
    shows(Timed::AUTOMATON_DOT, r#"{after pause(\"\\\\N &amp;lt;\")}"#);
    shows(User::AUTOMATON_DOT, "{to, at due}");
}

#[test]
fn a_step_shows_the_closes_that_it_needs() {
    shows(Timed::AUTOMATON_DOT, "{closed a}");
    shows(Timed::AUTOMATON_DOT, "{closed b}");
    shows(Timed::AUTOMATON_DOT, "m1: Done");
}

#[test]
fn what_is_drawn_can_be_built() {
    let User { from, to: _unread } = User::new(Instant::now());
    assert!(from.try_send(1).is_ok());
}
