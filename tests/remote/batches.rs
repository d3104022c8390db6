//! Many values in one call, and handles for tasks.

use futures::FutureExt;
use futures::executor::block_on;
use reo_rt::remote::{Config, Error, MAX_VALUE, Site};
use reo_rt::{SendError, TryRecvError};
use std::thread;

use crate::process::HOUR;
use crate::relay::Relay;
use crate::support::*;

fn mixed(n: usize) -> String {
    format!("{n:05}").repeat(if n % 50 == 7 { 1000 } else { 1 })
}

#[test]
fn batches_keep_their_order_through_a_queue_and_a_rendezvous() {
    macro_rules! check {
        ($connector:ident, $count:expr) => {
            with_deadline(|| {
                let host = host($connector::<String>::new());
                let [writer, reader] = [(); 2].map(|()| attach(&host, $connector::new()));
                let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
                let sending = thread::spawn(move || {
                    let mut values = Vec::from_iter((0..$count).map(mixed));
                    (tx.send_many(&mut values), values.len())
                });
                let (mut values, mut random) = (Vec::new(), fastrand::Rng::with_seed(3));
                while let (limit, Ok(count)) = {
                    let limit = random.usize(1..20);
                    (limit, rx.recv_many(&mut values, limit))
                } {
                    assert!((1..=limit).contains(&count));
                }
                assert!(values.into_iter().eq((0..$count).map(mixed)));
                assert_eq!((sending.join().unwrap(), rx.fault()), ((Ok(()), 0), None));
            })
        };
    }
    // More than one message takes.
    check!(Queue, 4200);
    check!(Rendezvous, 60);
}

#[test]
fn a_batch_that_fails_leaves_exactly_what_was_not_sent() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        let mut values = vec![large('a'), "b".into(), "x".repeat(MAX_VALUE), "c".into()];
        assert_eq!(
            (tx.send_many(&mut values), tx.fault()),
            (Err(SendError(())), Some(Error::TooLarge))
        );
        assert!(values.iter().map(String::len).eq([MAX_VALUE, 1]));
        assert!(rx.try_iter().eq([large('a'), "b".into()]));

        let (tx, mut values) = (tx.into_async(), Vec::from_iter((0..12).map(mixed)));
        assert_eq!(tx.send_many(&mut values).now_or_never(), None);
        assert!(values.iter().cloned().eq((8..12).map(mixed)));
        assert!(rx.try_iter().eq((0..8).map(mixed)));

        drop(rx);
        assert_eq!((block_on(tx.send_many(&mut values)), values.len()), (Err(SendError(())), 4));
    });
}

#[test]
fn what_a_dropped_batch_had_received_comes_first_and_in_order() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) =
            (host.claim(|c| &c.tx).unwrap(), site.claim(|c| &c.rx).unwrap().into_async());
        for round in 0..20 {
            let sent = [large('a'), mixed(round), large('b'), mixed(round + 1)];
            tx.send_all(sent.clone()).unwrap();
            let mut values = Vec::new();
            let _ = rx.recv_many(&mut values, 3).now_or_never();
            values.extend(rx.recv().now_or_never().transpose().unwrap());
            while values.len() < sent.len() {
                values.push(block_on(rx.recv()).unwrap());
            }
            assert!(values == sent, "round {round}");
            assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        }
    });
}

/// Both leases are an hour, so a call that waited for the host would miss the test's deadline.
#[test]
fn handles_for_tasks_are_polled_cancelled_and_dropped_while_the_host_is_out_of_reach() {
    with_deadline(|| {
        let host = Site::host(&Config::loopback(0).lease(HOUR), NAME, Queue::<u8>::new()).unwrap();
        let relay = Relay::to(host.loopback_port().unwrap());
        let site =
            Site::attach(&Config::loopback(relay.port).lease(HOUR), NAME, Queue::new()).unwrap();
        let tx = site.claim(|c| &c.tx).unwrap().into_async();
        let rx = site.claim(|c| &c.rx).unwrap().into_async();
        relay.forget();
        assert_eq!(tx.closed().now_or_never(), None);
        assert_eq!(tx.send(1u8).now_or_never(), None);
        assert_eq!(rx.recv().now_or_never(), None);
        drop(tx);
        relay.cut();
        assert_eq!((block_on(rx.recv()), block_on(rx.recv()).is_err()), (Ok(1), true));
    });
}
