//! Timed steps at a host.

use std::time::Duration;

use reo_rt::{Clock, TryRecvError, reo};

use crate::support::*;

reo! {
    #[reo(remote)]
    automaton Late {
        input tx: String;
        output rx: String;
        cell held: String = String::new();

        state Empty {
            on (tx) => Holding { *held = tx; }
        }
        state Holding {
            on (after Duration::from_secs(5), rx) => Empty { rx = std::mem::take(held); }
        }
    }
}

#[test]
fn a_timed_step_goes_by_the_clock_of_the_host() {
    let (clock, patience) = (Clock::manual(), Duration::from_secs(30));
    let host = host(clock.enter(Late::new));
    let site = attach(&host, Late::new());
    let (tx, rx) = (site.claim(|it| &it.tx).unwrap(), site.claim(|it| &it.rx).unwrap());
    tx.send_timeout(large('a'), patience).unwrap();
    clock.advance(Duration::from_secs(4));
    assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
    clock.advance(Duration::from_secs(1));
    assert_eq!(rx.recv_timeout(patience), Ok(large('a')));
}
