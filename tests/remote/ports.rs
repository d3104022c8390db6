//! Claimed ports behave as local ones do.

use futures::executor::block_on;
use futures::future::join;
use futures::{FutureExt, StreamExt, stream};
use reo_rt::remote::{Error, MAX_VALUE};
use reo_rt::{
    RecvError, RecvTimeoutError, SendError, SendTimeoutError, TryRecvError, TrySendError, reo,
};
use std::thread;
use std::time::Duration;

use crate::support::*;

reo! {
    #[reo(remote)]
    connector Alternator {
        input a: u32;
        input b: u32;
        output out: u32;

        (a, b) -> sync_drain();
        a -> out;
        b -> fifo1() -> out;
    }

    #[reo(remote)]
    connector Divide {
        input tx: u32;
        output rx: u32;

        tx -> map(|n: u32| 100 / n) -> fifo1() -> rx;
    }
}

#[test]
fn a_step_of_three_sites_is_atomic() {
    with_deadline(|| {
        let host = host(Alternator::new());
        let [first, second, third] = [(); 3].map(|()| attach(&host, Alternator::new()));
        let (a, b) = (first.claim(|c| &c.a).unwrap(), second.claim(|c| &c.b).unwrap());
        let out = third.claim(|c| &c.out).unwrap();

        let mut waiting = out.recv_async();
        assert_eq!((&mut waiting).now_or_never(), None);
        assert_eq!(
            a.send_timeout(99, Duration::from_millis(20)),
            Err(SendTimeoutError::Timeout(99))
        );
        assert_eq!(b.try_send(99), Err(TrySendError::Full(99)));
        assert_eq!(waiting.withdraw(), None);

        thread::spawn(move || (0..3).try_for_each(|i| a.send(i)));
        thread::spawn(move || (10..13).try_for_each(|i| b.send(i)));
        assert_eq!(out.iter().collect::<Vec<_>>(), [0, 10, 1, 11, 2, 12]);
        assert_eq!(out.fault(), None);
    });
}

#[test]
fn a_time_out_that_races_with_its_step_has_all_the_effect_or_none() {
    with_deadline(|| {
        let host = host(Rendezvous::<(u32, String)>::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Rendezvous::new()));
        let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
        let receiving = thread::spawn(move || {
            let (mut random, mut received) = (fastrand::Rng::with_seed(1), Vec::new());
            loop {
                thread::sleep(Duration::from_micros(random.u64(..1500)));
                match rx.recv_timeout(Duration::from_micros(random.u64(..500))) {
                    Ok((n, _)) => received.push(n),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return (received, rx.fault()),
                }
            }
        });

        let (mut random, mut sent, mut timed_out) = (fastrand::Rng::with_seed(2), Vec::new(), 0);
        for n in 0.. {
            let padding = "x".repeat(if random.bool() { 0 } else { 2000 });
            match tx.send_timeout((n, padding), Duration::from_micros(random.u64(..500))) {
                Ok(()) => sent.push(n),
                Err(error) => timed_out += usize::from(error.is_timeout()),
            }
            if sent.len().min(timed_out) == 100 {
                break;
            }
        }
        drop(tx);
        assert_eq!(receiving.join().unwrap(), (sent, None));
    });
}

#[test]
fn try_operations_see_the_connector_as_it_is() {
    with_deadline(|| {
        let host = host(Queue::<u8>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        assert_eq!((0..20).find(|&n| tx.try_send(n).is_err()), Some(8));
        let twin = tx.clone();
        drop(tx);
        assert_eq!(rx.try_iter().count(), 8);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        drop(twin);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Disconnected));
    });
}

#[test]
fn closing_fails_the_operations_that_wait() {
    with_deadline(|| {
        let host = host(Rendezvous::<u8>::new());
        let site = attach(&host, Rendezvous::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        let mut sending = tx.send_async(7);
        assert_eq!((&mut sending).now_or_never(), None);
        tx.close();
        assert_eq!(block_on(sending), Err(SendError(7)));
        assert_eq!((rx.recv(), rx.fault(), tx.fault()), (Err(RecvError), None, None));
    });
}

#[test]
fn a_sender_hears_that_its_reader_has_gone() {
    with_deadline(|| {
        let host = host(Queue::<()>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        assert_eq!(tx.closed().now_or_never(), None);
        let mut closed = tx.closed();
        assert_eq!(((&mut closed).now_or_never(), tx.send(()), rx.recv()), (None, Ok(()), Ok(())));
        assert_eq!((&mut closed).now_or_never(), None);
        drop(rx);
        block_on(closed);
        assert_eq!((tx.send(()), tx.fault()), (Err(SendError(())), None));
    });
}

#[test]
fn an_automaton_is_fed_by_a_sink_and_read_as_a_stream() {
    reo! {
        #[reo(remote)]
        automaton Total {
            input text: String;
            output total: usize;
            cell sum: usize = 0;

            state Adding {
                on (text) if !text.is_empty() { *sum += text.len(); }
                on (closed text, total) => Done { total = *sum; }
            }
            state Done {}
        }
    }
    with_deadline(|| {
        let host = host(Total::new());
        let site = attach(&host, Total::new());
        let (text, total) = (site.claim(|c| &c.text).unwrap(), site.claim(|c| &c.total).unwrap());
        let feeding = stream::iter([large('a'), "b".into()]).map(Ok).forward(text.into_sink());
        let (fed, totals) = block_on(join(feeding, total.into_stream().collect::<Vec<_>>()));
        assert!(fed.is_ok());
        assert_eq!(totals, [LARGE + 1]);
    });
}

#[test]
fn futures_are_withdrawn_or_keep_their_value() {
    with_deadline(|| {
        let host = host(Rendezvous::<String>::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Rendezvous::new()));
        let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
        for value in ["small".to_owned(), large('a')] {
            assert!(
                block_on(join(tx.send_async(value.clone()), rx.recv_async()))
                    == (Ok(()), Ok(value.clone()))
            );

            let mut sending = tx.send_async(value.clone());
            assert!((&mut sending).now_or_never().is_none());
            assert!(sending.withdraw() == Some(value.clone()));
            assert!(tx.send_async(value.clone()).now_or_never().is_none());
            assert!(rx.try_recv() == Err(TryRecvError::Empty));

            // A dropped receive leaves its value to the one that waits, and then to the one that comes.
            let [mut first, mut second] = [rx.recv_async(), rx.recv_async()];
            assert!(
                (&mut first).now_or_never().is_none() && (&mut second).now_or_never().is_none()
            );
            tx.send(value.clone()).unwrap();
            drop(first);
            drop(second);
            assert!(rx.try_recv() == Ok(value.clone()));

            let [mut first, mut second] = [rx.recv_async(), rx.recv_async()];
            assert!(
                (&mut first).now_or_never().is_none() && (&mut second).now_or_never().is_none()
            );
            tx.send(value.clone()).unwrap();
            drop(first);
            assert!(block_on(second) == Ok(value));
            assert!(rx.try_recv() == Err(TryRecvError::Empty));
        }
    });
}

#[test]
fn sites_work_inside_a_single_threaded_runtime() {
    with_deadline(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let received = runtime.block_on(async {
            let host = host(Queue::<String>::new());
            let site = attach(&host, Queue::new());
            let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
            tx.send_async(large('a')).await.unwrap();
            drop(site);
            [rx.recv_async().await, rx.recv_async().await]
        });
        assert!(received == [Ok(large('a')), Err(RecvError)]);
    });
}

#[test]
fn a_panic_at_the_host_poisons_every_site() {
    with_deadline(|| {
        let host = host(Divide::new());
        let [writer, reader] = [(); 2].map(|()| attach(&host, Divide::new()));
        let (tx, rx) = (writer.claim(|c| &c.tx).unwrap(), reader.claim(|c| &c.rx).unwrap());
        assert_eq!((tx.send(4), rx.recv(), rx.is_poisoned()), (Ok(()), Ok(25), false));
        assert_eq!((tx.send(0), rx.recv()), (Err(SendError(0)), Err(RecvError)));
        assert!(tx.is_poisoned() && rx.is_poisoned());
        assert_eq!(rx.fault(), Some(Error::Poisoned));
    });
}

#[test]
fn a_value_past_the_limit_fails_alone() {
    with_deadline(|| {
        let host = host(Queue::<String>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        let SendError(mut value) = tx.send("x".repeat(MAX_VALUE)).unwrap_err();
        assert_eq!(
            (value.len(), tx.fault(), site.traffic().sent),
            (MAX_VALUE, Some(Error::TooLarge), 0)
        );

        // The length takes four bytes.
        value.truncate(MAX_VALUE - 4);
        assert!(tx.send(value).is_ok());
        assert_eq!(rx.recv().map(|value| value.len()), Ok(MAX_VALUE - 4));
    });
}
