//! Which clock a connector gets, and what a manual one does.

use std::thread;
use std::time::Duration;

use reo_rt::{Clock, Receiver, RecvTimeoutError};

use crate::support::*;
use reo_rt::connectors::Ticker;

fn ticks() -> Receiver<std::time::Instant> {
    Ticker::new(AGES).tick
}

#[test]
fn a_manual_clock_moves_only_on_advance() {
    let clock = Clock::manual();
    let start = clock.now();
    clock.advance(Duration::ZERO);
    assert_eq!(clock.now(), start);
    clock.clone().advance(NANO);
    assert_eq!(clock.now(), start + NANO);
    (0..3).for_each(|_| clock.advance(Duration::MAX));
    assert!(clock.now() > start + AGES);
}

#[test]
fn only_a_manual_clock_can_be_advanced() {
    assert!(panic_of(|| Clock::system().advance(NANO)).contains("Clock::manual()"));
}

#[test]
fn enter_nests() {
    let (outer, inner) = (Clock::manual(), Clock::manual());
    let (first, second, third) = outer.enter(|| (ticks(), inner.enter(ticks), ticks()));
    let outside = ticks();
    let ticked = || [&first, &second, &third, &outside].map(|port| port.try_recv().is_ok());
    inner.advance(AGES);
    assert_eq!(ticked(), [false, true, false, false]);
    outer.advance(AGES);
    assert_eq!(ticked(), [true, false, true, false]);
}

#[test]
fn enter_unwinds() {
    manually(|outer| {
        assert_eq!(panic_of(|| Clock::manual().enter(|| panic!("no luck"))), "no luck");
        let port = ticks();
        outer.advance(AGES);
        assert_eq!(taken(&port), [outer.now()]);
    });
}

#[test]
fn enter_holds_for_its_own_thread_only() {
    manually(|clock| {
        let port = thread::spawn(ticks).join().unwrap();
        clock.advance(2 * AGES);
        assert!(is_empty(&port));
    });
}

#[test]
fn advance_wakes_a_blocked_thread() {
    manually(|clock| {
        let port = ticks();
        let reader = thread::spawn(move || port.recv());
        clock.advance(AGES);
        assert_eq!(reader.join().unwrap(), Ok(clock.now()));
    });
}

#[test]
fn the_timeouts_of_port_calls_stay_in_real_time() {
    manually(|_| {
        let timeout = Duration::from_micros(100);
        assert_eq!(ticks().recv_timeout(timeout), Err(RecvTimeoutError::Timeout));
    });
}
