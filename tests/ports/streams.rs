//! Ports as a `Stream` and a `Sink`.

use futures::executor::block_on;
use futures::stream::{self, FusedStream};
use futures::{SinkExt, StreamExt, future};
use reo_rt::{SendError, TryRecvError};

use crate::support::*;

#[test]
fn a_stream_is_forwarded_through_a_connector() {
    for (tx, rx, _) in channels() {
        let (mut sink, mut stream) = (tx.into_sink(), rx.into_stream());
        // `forward` closes the sink, and nothing else here ends the stream.
        let forward = stream::iter(0..100).map(Ok).forward(&mut sink);
        let (sent, values) = block_on(future::join(forward, (&mut stream).collect::<Vec<_>>()));
        assert_eq!((sent, values), (Ok(()), (0..100).collect()));
        assert!(stream.is_terminated() && ready(stream.next()).is_none());
    }
}

#[test]
fn a_stream_keeps_its_receive_until_it_is_withdrawn_or_dropped() {
    for (tx, rx, _) in channels() {
        let mut stream = rx.clone().into_stream();
        let cancel_and_send = |value, stream: &mut reo_rt::RecvStream<u32>| {
            drop(pending(stream.next()));
            tx.try_send(value).unwrap();
        };
        cancel_and_send(1, &mut stream);
        assert_eq!(ready(stream.next()), Some(1));
        cancel_and_send(2, &mut stream);
        assert_eq!((stream.withdraw(), stream.withdraw()), (Some(2), None));
        cancel_and_send(3, &mut stream);
        drop(stream);
        assert_eq!(rx.try_recv(), Ok(3));
    }
}

#[test]
fn a_sink_holds_one_value_and_sends_it_without_a_flush() {
    for (tx, rx, places) in full_channels() {
        let (mut sink, wakes) = (tx.into_sink(), Count::default());
        assert_eq!(ready(sink.feed(places)), Ok(()));
        drop(pending_with(sink.feed(9), &wakes.waker()));
        assert!(rx.try_iter().eq(0..=places));
        assert_eq!((wakes.get(), ready(sink.flush())), (1, Ok(())));
    }
}

#[test]
fn a_sink_withdraws_its_send_when_asked_or_dropped() {
    for (tx, rx, places) in full_channels() {
        let mut sink = tx.clone().into_sink();
        drop(pending(sink.send(8)));
        assert_eq!(sink.withdraw(), Some(8));
        drop(pending(sink.send(9)));
        drop(sink);
        assert!(rx.try_iter().eq(0..places));
    }
}

#[test]
fn a_sink_hands_back_what_it_cannot_send() {
    for (tx, rx, _) in full_channels() {
        let mut sink = tx.into_sink();
        assert_eq!(ready(sink.feed(8)), Ok(()));
        drop(rx);
        assert_eq!(ready(sink.flush()), Err(SendError(8)));
        assert_eq!(ready(sink.send(9)), Err(SendError(9)));
    }
}

#[test]
fn closing_a_sink_flushes_it_and_leaves_other_clones_open() {
    for (tx, rx, places) in full_channels() {
        let mut sink = tx.clone().into_sink();
        assert_eq!(ready(sink.feed(places)), Ok(()));
        drop(pending(sink.close()));
        assert!(rx.try_iter().eq(0..=places));
        assert_eq!((ready(sink.close()), ready(sink.send(9))), (Ok(()), Err(SendError(9))));
        assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
        drop(tx);
        assert_eq!(rx.try_recv(), Err(TryRecvError::Disconnected));
    }
}

#[test]
fn a_sink_goes_on_after_a_waker_panicked_in_it() {
    for (tx, rx, _) in channels() {
        let mut sink = tx.into_sink();
        let first = pending_with(rx.recv_async(), &waker(|| panic!("wake fails")));
        let second = pending(rx.recv_async());
        assert_eq!(panic_of(|| ready(sink.send(1))), "wake fails");
        assert_eq!(ready(sink.send(2)), Ok(()));
        assert_eq!((ready(first), ready(second)), (Ok(1), Ok(2)));
    }
}
