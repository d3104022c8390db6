//! Automata, inside parties and beside them, while parties come and go.

use std::time::Duration;

use reo_rt::{Clock, JoinError, TryRecvError, reo};

use crate::support::{panic_of, pending, ready};

reo! {
    use reo_rt::connectors::Delay;

    /// Gives the sum of its input when that has ended.
    automaton Total {
        input item: u32;
        output sum: u32;
        cell total: u32 = 0;

        state Adding {
            on (item) { *total += item; }
            on (closed item, sum) => Done { sum = *total; }
        }
        state Done {}
    }

    /// Passes values to `first` until that is cut off, and then to `second`.
    automaton Fallback {
        input item: u32;
        output first: u32;
        output second: u32;

        state Usual {
            on (item, first) { first = item; }
            on (closed first) => Fallen;
        }
        state Fallen { on (item, second) { second = item; } }
    }

    connector Poll {
        output sum: u32;

        party voters: Voter { input vote: u32; vote -> Total() -> votes; }
        votes -> Total() -> fifo1() -> sum;
    }

    connector Shop {
        input item: u32;
        output unsold: u32;

        party buyers: Buyer { output buy: u32; }
        item -> Fallback() -> (offered, left);
        offered -> router() -> buyers.buy;
        left -> fifo1() -> unsold;
    }

    connector Forwarded {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            output missed: u32;
            let spare;
            publish -> Fallback() -> (hear, spare);
            spare -> fifo1() -> missed;
        }
    }

    connector Post {
        output out: u32;

        party writers: Writer(seconds: u64) {
            input say: u32;
            say -> Delay(Duration::from_secs(seconds), 4) -> out;
        }
    }

    connector Rude {
        output out: u32;

        party writers: Divider { input say: u32; say -> fifo_from(1, [0]) -> map(|n| 1 / n) -> all; }
        all -> fifo1() -> out;
    }
}

#[test]
fn an_input_ends_when_the_joiner_has_closed_and_the_last_party_has_had_its_say() {
    let Poll { sum, voters } = Poll::new();
    let last = voters.join().unwrap();
    for n in 1..=20 {
        voters.join().unwrap().vote.send_all([n, n]).unwrap();
    }
    last.vote.send(1).unwrap();
    assert_eq!(voters.len(), 1);
    voters.close();
    assert_eq!(sum.try_recv(), Err(TryRecvError::Empty));
    drop(last);
    assert_eq!((sum.try_recv(), sum.try_recv()), (Ok(421), Err(TryRecvError::Disconnected)));
}

#[test]
fn an_output_is_cut_off_when_the_joiner_has_closed_and_the_last_party_has_left() {
    let Shop { item, unsold, buyers } = Shop::new();
    drop(buyers.join());
    let (last, send) = (buyers.join().unwrap(), pending(item.send_async(1)));
    drop(buyers);
    assert_eq!(unsold.try_recv(), Err(TryRecvError::Empty));
    drop(last);
    assert_eq!((ready(send), unsold.try_recv()), (Ok(()), Ok(1)));
}

#[test]
fn arrows_stay_for_the_steps_that_follow_a_closed_output() {
    let Forwarded { publish, readers } = Forwarded::new();
    let Reader { hear, missed } = readers.join().unwrap();
    drop(hear);
    assert_eq!((publish.try_send(1), missed.try_recv()), (Ok(()), Ok(1)));
}

#[test]
fn a_party_that_has_left_is_freed_when_its_time_has_come_however_often_the_connector_moves() {
    let clock = Clock::manual();
    let Post { out, writers } = clock.enter(Post::new);
    for n in (1..=20).rev() {
        writers.join(n.into()).unwrap().say.send(n).unwrap();
    }
    writers.close();
    for n in 1..=20 {
        assert_eq!((out.try_recv(), writers.len()), (Err(TryRecvError::Empty), 21 - n as usize));
        clock.advance(Duration::from_secs(1));
        assert_eq!(out.try_recv(), Ok(n));
    }
    assert_eq!((out.try_recv(), writers.len()), (Err(TryRecvError::Disconnected), 0));
}

#[test]
fn a_function_that_panics_in_a_join_poisons_the_connector() {
    let Rude { out, writers } = Rude::new();
    let receive = pending(out.recv_async());
    assert!(panic_of(|| writers.join()).contains("divide by zero"));
    assert!(ready(receive).is_err() && out.is_poisoned());
    assert_eq!(writers.join().unwrap_err(), JoinError::Disconnected);
}
