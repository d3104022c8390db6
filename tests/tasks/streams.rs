//! A receiver as a `Stream`, which may stop being polled without being dropped.

use std::task::Poll;

use futures::executor::block_on;
use futures::stream::FusedStream;
use futures::{StreamExt, future};

use crate::shapes::*;

#[test]
fn a_stream_gives_every_value_and_then_stays_ended() {
    for ([tx, other], [mut rx, _], spare) in buffers(2) {
        drop((other, spare));
        assert!(!rx.is_terminated());
        let send = async move { tx.send_all(0..50).await };
        let (sent, values) = block_on(future::join(send, (&mut rx).collect::<Vec<_>>()));
        assert_eq!((sent, values), (Ok(()), (0..50).collect()));
        assert!(rx.is_terminated() && ready(rx.next()).is_none());
    }
}

#[test]
fn streams_are_all_woken_and_so_is_a_future() {
    for ([tx, _], rx, _spare) in buffers(1) {
        let mut streams = [0, 1, 0, 1].map(|i| rx[i].clone());
        let mut tasks = streams.each_mut().map(|stream| waiting(stream.next()));
        let receive = waiting(rx[0].recv());
        for value in 0..4 {
            tx.try_send(value).unwrap();
            assert!(tasks.iter().all(Task::is_woken) && receive.is_woken());
            assert_eq!(rx[1].try_recv(), Ok(value));
            assert!(tasks.iter_mut().all(|task| task.poll().is_pending()));
        }
    }
}

#[test]
fn the_stream_of_a_busy_worker_holds_no_value() {
    for ([tx, _], [mut busy, mut idle], _spare) in buffers(1) {
        drop(pending(busy.next()));
        for value in 0..200 {
            let next = waiting(idle.next());
            tx.try_send(value).unwrap();
            assert_eq!(next.finish(), Some(value));
        }
    }
}

#[test]
fn a_stream_is_never_owed_a_turn() {
    for ([tx, _], [mut stream, rival], _spare) in buffers(1) {
        let mut next = waiting(stream.next());
        for value in 0..300 {
            tx.try_send(value).unwrap();
            assert!(next.is_woken());
            assert_eq!((rival.try_recv(), next.poll()), (Ok(value), Poll::Pending));
        }
    }
}

#[test]
fn a_value_that_a_rendezvous_gave_a_stream_goes_to_the_next_receive() {
    for ([tx], [rx]) in both!(Wire()) {
        let given = |value| {
            let mut stream = rx.clone();
            drop(pending(stream.next()));
            tx.try_send(value).unwrap();
            stream
        };
        assert_eq!(ready(given(1).next()), Some(1));
        assert_eq!(ready(given(2).recv()), Ok(2));
        assert_eq!(given(3).try_recv(), Ok(3));
        assert_eq!(given(4).into_sync().try_recv(), Ok(4));
        drop(given(5));
        assert_eq!(drain(&rx), [5]);
    }
}
