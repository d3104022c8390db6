//! What a diagnosis and a trace say of timed steps.

use std::time::Duration;

use reo_rt::{Clock, reo};

reo! {
    automaton Kettle {
        input water: ();
        output tea: ();
        output never: ();

        state Cold {
            on (water) => Heating;
            on (after Duration::MAX, never) { never = (); }
        }
        state Heating {
            on (after Duration::from_secs(60)) => Brewing;
        }
        state Brewing {
            on (after Duration::from_secs(180), tea) => Cold { tea = (); }
        }
    }
}

#[test]
fn a_diagnosis_says_how_long_a_port_still_has_to_wait() {
    let clock = Clock::manual();
    let Kettle { water, tea, never } = clock.enter(Kettle::new);
    let says = |text: &str| assert_eq!(tea.diagnose().to_string(), text);
    assert_eq!(never.diagnose().to_string(), "is in no step that can still fire");
    water.try_send(()).unwrap();
    clock.advance(Duration::from_secs(45));
    let kettle = "`water -> Kettle() -> (tea, never)`";
    says(&format!(
        "waits for another state of {kettle} and 15s to pass at {kettle} and the guard of {kettle}"
    ));
    clock.advance(Duration::from_secs(25));
    says(&format!("waits for 170s to pass at {kettle}"));
}

#[test]
fn a_trace_tells_the_steps_that_waited_for_a_time() {
    let clock = Clock::manual();
    let Kettle { water, tea, never: _never } = clock.enter(Kettle::new);
    let trace = tea.trace();
    water.try_send(()).unwrap();
    clock.advance(Duration::from_secs(240));
    tea.try_recv().unwrap();
    let steps: Vec<_> = trace.try_iter().map(|step| step.to_string()).collect();
    assert_eq!(steps, ["{water}", "{} on time", "{tea} on time"]);
}
