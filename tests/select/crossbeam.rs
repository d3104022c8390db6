//! What the docs of crossbeam-channel promise of a channel, beyond the tests of ports.

use std::iter::FusedIterator;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::thread;
use std::time::Instant;

use fastrand::Rng;
use reo_rt::*;

use crate::support::*;
use crate::wired::*;

#[test]
fn every_call_that_does_not_block_answers_as_a_crossbeam_channel_does() {
    macro_rules! call {
        ($tx:ident, $rx:ident, $choice:expr) => {
            match ($choice, &$tx, &$rx) {
                (n @ 0..20, Some(tx), _) => {
                    format!("{:?}", tx.try_send(n).map_err(|it| (it.is_full(), it.into_inner())))
                }
                (n @ 20..30, Some(tx), _) => format!(
                    "{:?}",
                    tx.send_deadline(n, Instant::now()).map_err(|it| it.is_timeout())
                ),
                (30..45, _, Some(rx)) => format!("{:?}", rx.try_recv()),
                (45..55, _, Some(rx)) => format!("{:?}", rx.recv_deadline(Instant::now())),
                (55..58, _, Some(rx)) => format!("{:?}", Vec::from_iter(rx.try_iter())),
                // Without a receiver, what crossbeam-channel holds depends on its flavour.
                (58..75, Some(tx), Some(_)) => {
                    format!("{:?}", (tx.len(), tx.is_empty(), tx.is_full(), tx.capacity()))
                }
                (75..98, _, Some(rx)) => {
                    format!("{:?}", (rx.len(), rx.is_empty(), rx.is_full(), rx.capacity()))
                }
                (98, ..) => $tx.take().is_some().to_string(),
                (99, ..) => $rx.take().is_some().to_string(),
                _ => String::new(),
            }
        };
    }
    for seed in 0..12 {
        let bounded =
            channels().map(|(tx, rx, n)| ((tx, rx), crossbeam_channel::bounded(n as usize)));
        let unbounded = wired!(a => b { a -> unbounded() -> b; })
            .map(|ours| (ours, crossbeam_channel::unbounded()));
        for (ours, theirs) in bounded.chain(unbounded) {
            let (mut tx, mut rx, mut their_tx, mut their_rx) =
                (Some(ours.0), Some(ours.1), Some(theirs.0), Some(theirs.1));
            let mut random = Rng::with_seed(seed);
            for choice in (0..150).map(|_| random.u32(..100)) {
                assert_eq!(
                    call!(tx, rx, choice),
                    call!(their_tx, their_rx, choice),
                    "seed {seed}, call {choice}"
                );
            }
        }
    }
}

#[test]
fn a_timed_call_that_waits_is_woken_by_a_partner_or_by_the_end() {
    for (tx, rx, places) in full_channels() {
        thread::scope(|scope| {
            let served =
                blocked(scope, (&tx, 1), || tx.send_deadline(places, Instant::now() + AGES));
            assert_eq!((rx.recv(), served.join().unwrap()), (Ok(0), Ok(())));
            let failed = blocked(scope, (&tx, 1), || tx.send_timeout(9, AGES));
            drop(rx);
            assert_eq!(failed.join().unwrap(), Err(SendTimeoutError::Disconnected(9)));
        });
    }
    for (tx, rx, _) in channels() {
        thread::scope(|scope| {
            let receive = || rx.recv_deadline(Instant::now() + AGES);
            let served = blocked(scope, (&tx, 1), receive);
            assert_eq!((tx.send(1), served.join().unwrap()), (Ok(()), Ok(1)));
            let failed = blocked(scope, (&tx, 1), receive);
            drop(tx);
            assert_eq!(failed.join().unwrap(), Err(RecvTimeoutError::Disconnected));
        });
    }
}

#[test]
fn clones_share_one_stream_and_the_last_one_ends_it() {
    for (tx, rx) in queues(2) {
        let (other_tx, other_rx) = (tx.clone(), rx.clone());
        tx.send(1).and(other_tx.send(2)).unwrap();
        assert_eq!([other_rx.recv(), rx.recv()], [Ok(1), Ok(2)]);
        drop((tx, rx));
        assert_eq!((other_rx.try_recv(), other_tx.send(3)), (Err(TryRecvError::Empty), Ok(())));
        drop(other_tx);
        assert!(other_rx.into_iter().eq([3]));
    }
}

#[test]
fn a_blocking_iterator_ends_for_good_and_a_trying_one_goes_on() {
    fn ended(mut values: impl FusedIterator<Item = u32> + std::fmt::Debug) -> bool {
        values.next().is_none() && values.next().is_none()
    }
    for (tx, rx) in queues(1) {
        let mut trying = rx.try_iter();
        assert_eq!((trying.next(), tx.send(1), trying.next()), (None, Ok(()), Some(1)));
        assert!(format!("{trying:?}").starts_with("TryIter"));
        drop(tx);
        assert!(ended(rx.iter()) && ended(rx.into_iter()));
    }
}

#[test]
fn handles_are_unwind_safe_and_a_select_can_be_sent_and_printed() {
    fn is_unwind_safe(_: &(impl UnwindSafe + RefUnwindSafe)) {}
    fn printed(value: impl Send + std::fmt::Debug) -> String {
        format!("{value:?}")
    }
    let (tx, rx) = queue::<std::cell::Cell<u8>>(1);
    is_unwind_safe(&(tx.clone().into_async(), rx.clone().into_async(), &tx, &rx));
    let mut select = Select::new();
    select.send(&tx, 1.into());
    assert!(printed(select.select()).starts_with("SelectedOperation"));
    assert!(printed(select).starts_with("Select"));
}
