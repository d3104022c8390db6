//! The system's clock. These tests wait, but none depends on how soon a thread runs.

use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::*;
use reo_rt::connectors::{Delay, Timeout};

const MOMENT: Duration = Duration::from_millis(5);

reo_rt::reo! {
    /// Runs `work` a moment after `light`, with nobody calling.
    automaton Fuse(work: impl Fn()) {
        input light: ();
        output done: ();

        state Unlit {
            on (light) => Burning;
        }
        state Burning {
            on (after MOMENT) => Burnt { work(); }
        }
        state Burnt {
            on (done) { done = (); }
        }
    }
}

#[test]
fn a_step_is_never_early_and_not_held_up_by_a_later_one() {
    let _deadline = Deadline::start();
    let (slow, Delay { item, out }) = (Delay::new(AGES, 1), Delay::new(MOMENT, 1));
    feed(&slow.item, [()]);
    for _ in 0..3 {
        feed(&item, [Instant::now()]);
        assert!(out.recv().unwrap().elapsed() >= MOMENT);
    }
}

#[test]
fn a_panic_on_the_clocks_thread_poisons_only_its_connector() {
    let _deadline = Deadline::start();
    let (tell, told) = mpsc::channel();
    let [bad, good] = [true, false].map(|panics| {
        let tell = tell.clone();
        Fuse::new(move || {
            tell.send(thread::current().id()).unwrap();
            assert!(!panics, "a bad fuse");
        })
    });
    feed(&bad.light, [()]);
    let first = told.recv().unwrap();
    assert!(bad.done.recv().is_err() && bad.done.is_poisoned());
    feed(&good.light, [()]);
    assert_eq!(told.recv(), Ok(first), "one thread serves all");
    assert_eq!(good.done.recv(), Ok(()));
}

#[test]
fn an_operation_first_fires_what_is_due() {
    let _deadline = Deadline::start();
    // With the clock's thread held in a body, only the operation can notice the time.
    let ((tell, told), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = Mutex::new(released);
    let fuse = Fuse::new(move || {
        tell.send(()).unwrap();
        _ = released.lock().unwrap().recv();
    });
    feed(&fuse.light, [()]);
    told.recv().unwrap();

    let Timeout { item, out, expired } = Timeout::new(MOMENT);
    feed(&item, [1]);
    thread::sleep(MOMENT);
    let seen = (taken(&out), taken(&expired));
    drop(release);
    assert_eq!(seen, (vec![], vec![1]));
}
