//! Which handles `async` gives, how they convert, and their traits.

use std::cell::Cell;
use std::fmt::Debug;
use std::marker::PhantomPinned;

use futures::future::FusedFuture;
use reo_rt::{AsyncReceiver, AsyncSender, Receiver, Sender, WeakAsyncSender, reo};

use crate::shapes::*;

mod library {
    reo_rt::reo! {
        pub connector Plain<T>(n: usize) { input a: T; output b: T; a -> fifo(n) -> b; }
        pub connector Half { input a: u32; async output b: u32; a -> fifo1() -> b; }
        pub async connector Whole<T>(n: usize) { input a: T; output b: T; a -> fifo(n) -> b; }

        pub async automaton Double {
            input a: u32;
            output b: u32;
            state Going { on (a, b) { b = 2 * a; } }
        }

        pub async dataflow Sum { input a: u32; output b: u32; b = a + fby(0, b); }
    }
}

/// What a handle for tasks receives when another sends 3.
fn through(tx: Tx, rx: Rx) -> u32 {
    let receive = waiting(rx.recv());
    ready(tx.send(3)).unwrap();
    receive.finish().unwrap()
}

/// Asserts that the ports `a` and `b` have these types, and what [`through`] gives.
macro_rules! check {
    ($connector:expr, $a:ty, $b:ty, $value:expr) => {
        let connector = $connector;
        let (a, b): ($a, $b) = (connector.a, connector.b);
        assert_eq!(through(a.into_task(), b.into_task()), $value);
    };
}

trait IntoTask<H> {
    fn into_task(self) -> H;
}

macro_rules! into_task {
    ($($from:ty => $to:ty: $how:expr;)*) => {$(
        impl IntoTask<$to> for $from {
            fn into_task(self) -> $to {
                $how(self)
            }
        }
    )*};
}

into_task! {
    Sender<u32> => Tx: Sender::into_async;
    Receiver<u32> => Rx: Receiver::into_async;
    Tx => Tx: std::convert::identity;
    Rx => Rx: std::convert::identity;
}

#[test]
fn async_before_a_port_changes_that_port_alone() {
    reo! {
        connector Link { async input a: u32; output b: u32; a -> b; }
        #[reo(lazy)]
        connector Lazy { input a: u32; async output b: u32; a -> b; }
        automaton Next {
            async input a: u32;
            output b: u32;
            state Going { on (a, b) { b = a + 1; } }
        }
        dataflow Square { input a: u32; async output b: u32; b = a * a; }
    }
    check!(Link::new(), Tx, Receiver<u32>, 3);
    check!(Lazy::new(), Sender<u32>, Rx, 3);
    check!(Next::new(), Tx, Receiver<u32>, 4);
    check!(Square::new(), Sender<u32>, Rx, 9);
}

#[test]
fn async_before_a_definition_changes_all_its_ports() {
    check!(library::Whole::new(1), Tx, Rx, 3);
    check!(library::Double::new(), Tx, Rx, 6);
    check!(library::Sum::new(), Tx, Rx, 3);
    assert_eq!(library::Sum::stepper().step(4), 4);
}

#[test]
fn arrays_of_ports_may_be_async() {
    reo! {
        connector Fan(n: usize) {
            async input a[2]: u32;
            async output b[n]: u32;
            a -> fifo1() -> router() -> b;
        }
    }
    let Fan { a: [_, a], mut b } = Fan::new(3);
    assert_eq!(through(a, b.remove(2)), 3);
}

#[test]
fn an_alias_may_be_async_and_keeps_what_its_target_says() {
    reo! {
        use library::{Half, Plain, Sum, Whole};

        connector Near { input a: u32; async output b: u32; a -> b; }
        connector SameNear = Near();
        async connector AllNear = Near();
        async connector Made<T> = Plain<T>(2);
        async connector Filled = Half();
        connector StillHalf = Half();
        connector StillWhole = Whole<u32>(2);
        connector StillMade = Made<u32>();
        connector StillSum = Sum();
    }
    check!(SameNear::new(), Sender<u32>, Rx, 3);
    check!(AllNear::new(), Tx, Rx, 3);
    check!(Near::new(), Sender<u32>, Rx, 3);
    check!(Made::new(), Tx, Rx, 3);
    check!(Filled::new(), Tx, Rx, 3);
    check!(StillHalf::new(), Sender<u32>, Rx, 3);
    check!(StillWhole::new(), Tx, Rx, 3);
    check!(StillMade::new(), Tx, Rx, 3);
    check!(StillSum::new(), Tx, Rx, 3);
    check!(library::Plain::new(1), Sender<u32>, Receiver<u32>, 3);
}

#[test]
fn a_stock_connector_has_an_async_alias() {
    reo! {
        use reo_rt::connectors::Broadcast;

        async connector News(n: usize) = Broadcast<u32>(n, 4);
    }
    let News { item: tx, outs: mut rx } = News::new(2);
    assert_eq!((through(tx, rx.remove(0)), drain(&rx[0])), (3, vec![3]));
}

#[test]
fn async_means_nothing_in_a_part() {
    reo! {
        use library::{Double, Half, Plain, Sum, Whole};

        async connector Near { input a: u32; output b: u32; a -> b; }
        connector Outer {
            input a: u32;
            output b: u32;
            a -> Near() -> Whole(1) -> Double() -> Sum() -> Half() -> b;
        }
        async connector Tasks { input a: u32; output b: u32; a -> Plain(1) -> b; }
    }
    check!(Outer::new(), Sender<u32>, Receiver<u32>, 6);
    check!(Tasks::new(), Tx, Rx, 3);
    let Outer { a, b } = Outer::new();
    let receive = pending(b.recv_async());
    assert_eq!((a.try_send(1), receive.withdraw()), (Ok(()), Some(2)));
}

#[test]
fn a_conversion_keeps_the_port_open_and_the_last_handle_of_either_kind_closes_it() {
    for ([tx], [rx]) in both!(Queue(2)) {
        let (tx, rx) = (tx.into_sync().into_async(), rx.into_sync().into_async());
        let (sender, receiver) = (tx.clone().into_sync(), rx.clone().into_sync());
        assert_eq!(through(tx, rx), 3);
        assert_eq!((sender.send(1), receiver.recv()), (Ok(()), Ok(1)));
        drop(sender.into_async());
        assert!(receiver.recv().is_err());
    }
}

#[test]
fn handles_and_futures_ask_only_that_values_be_send() {
    type Awkward = (Cell<u8>, PhantomPinned);
    fn handle<H: Clone + Send + Sync + Unpin + Debug>() {}
    fn is_fused<F: FusedFuture + Send + Unpin + Debug>(mut future: F) -> bool {
        !future.is_terminated() && poll(&mut future).is_ready() && future.is_terminated()
    }
    handle::<(AsyncSender<Awkward>, AsyncReceiver<Awkward>, WeakAsyncSender<Awkward>)>();
    let library::Whole { a: tx, b: rx } = library::Whole::<Awkward>::new(9);
    for _ in ["open", "closed"] {
        assert!(is_fused(tx.send(Awkward::default())));
        assert!(is_fused(tx.send_all([Awkward::default()])));
        assert!(is_fused(tx.send_many(&mut vec![Awkward::default()])));
        assert!(is_fused(rx.recv()) && is_fused(rx.recv_many(&mut Vec::new(), 9)));
        tx.close();
    }
    assert!(is_fused(tx.closed()));
}

#[test]
fn a_future_that_waits_is_not_terminated() {
    for ([tx], [rx]) in both!(Wire()) {
        assert!(!pending(tx.send(1)).is_terminated() && !pending(rx.recv()).is_terminated());
        assert!(
            !pending(tx.send_all([1])).is_terminated() && !pending(tx.closed()).is_terminated()
        );
        assert!(!pending(tx.send_many(&mut vec![1])).is_terminated());
        assert!(!pending(rx.recv_many(&mut vec![], 1)).is_terminated());
    }
}
