//! The peers' channels, barriers and fair locks, as ports.

use std::sync::{Arc, mpsc};

use crate::ports::{Duplex, Exclude, Meet, Put, Take};

/// A kind of bounded channel.
pub trait Channel: Copy + 'static {
    type Tail: Put;
    type Head: Take;

    /// A channel for one producer and one consumer.
    fn bounded(self, capacity: usize) -> (Self::Tail, Self::Head);
}

/// A library of channels.
pub trait Library: Channel {
    /// Whether a capacity of 0 gives a rendezvous.
    const HAS_RENDEZVOUS: bool;

    /// A channel for `n` producers.
    fn shared(self, capacity: usize, n: usize) -> (Vec<impl Put>, impl Take);
}

macro_rules! ports {
    (put $tail:ty $(, $wait:tt)?) => {
        impl Put for $tail {
            #[inline]
            async fn put(&mut self, value: u64) {
                self.send(value)$(.$wait)?.unwrap();
            }
        }
    };
    (take $head:ty $(, $wait:tt)?) => {
        impl Take for $head {
            #[inline]
            async fn take(&mut self) -> u64 {
                self.recv()$(.$wait)?.unwrap()
            }
        }
    };
}

macro_rules! library {
    ($name:ident: $tail:ty, $head:ty, one: $one:expr, many: $many:expr, rendezvous: $zero:expr) => {
        #[derive(Clone, Copy)]
        pub struct $name;

        impl Channel for $name {
            type Tail = $tail;
            type Head = $head;

            fn bounded(self, capacity: usize) -> ($tail, $head) {
                $one(capacity)
            }
        }

        impl Library for $name {
            const HAS_RENDEZVOUS: bool = $zero;

            fn shared(self, capacity: usize, n: usize) -> (Vec<impl Put>, impl Take) {
                let (tail, head) = $many(capacity);
                (vec![tail; n], head)
            }
        }
    };
    ($name:ident: $tail:ty, $head:ty, $new:expr, rendezvous: $zero:expr $(, $wait:tt)?) => {
        library!($name: $tail, $head, one: $new, many: $new, rendezvous: $zero);
        ports!(put $tail $(, $wait)?);
        ports!(take $head $(, $wait)?);
    };
}

library!(Crossbeam: crossbeam_channel::Sender<u64>, crossbeam_channel::Receiver<u64>,
    crossbeam_channel::bounded, rendezvous: true);
library!(Std: mpsc::SyncSender<u64>, mpsc::Receiver<u64>, mpsc::sync_channel, rendezvous: true);
library!(Kanal: kanal::Sender<u64>, kanal::Receiver<u64>, kanal::bounded, rendezvous: true);
library!(Flume: flume::Sender<u64>, flume::Receiver<u64>, flume::bounded, rendezvous: true);
library!(Tokio: tokio::sync::mpsc::Sender<u64>, tokio::sync::mpsc::Receiver<u64>,
    tokio::sync::mpsc::channel, rendezvous: false, await);
library!(KanalAsync: kanal::AsyncSender<u64>, kanal::AsyncReceiver<u64>,
    kanal::bounded_async, rendezvous: true, await);

// Crossfire has a faster flavour for a single producer.
type Spsc = crossfire::spsc::Array<u64>;
type Mpsc = crossfire::mpsc::Array<u64>;

library!(Crossfire: crossfire::Tx<Spsc>, crossfire::Rx<Spsc>,
    one: crossfire::spsc::bounded_blocking, many: crossfire::mpsc::bounded_blocking,
    rendezvous: false);
ports!(put crossfire::Tx<Spsc>);
ports!(put crossfire::MTx<Mpsc>);
ports!(take crossfire::Rx<Spsc>);
ports!(take crossfire::Rx<Mpsc>);

library!(CrossfireAsync: crossfire::AsyncTx<Spsc>, crossfire::AsyncRx<Spsc>,
    one: crossfire::spsc::bounded_async, many: crossfire::mpsc::bounded_async,
    rendezvous: false);
ports!(put crossfire::AsyncTx<Spsc>, await);
ports!(put crossfire::MAsyncTx<Mpsc>, await);
ports!(take crossfire::AsyncRx<Spsc>, await);
ports!(take crossfire::AsyncRx<Mpsc>, await);

/// Flume has the same types for threads and for tasks.
#[derive(Clone)]
pub struct Awaited<P>(P);

impl Put for Awaited<flume::Sender<u64>> {
    async fn put(&mut self, value: u64) {
        self.0.send_async(value).await.unwrap();
    }
}

impl Take for Awaited<flume::Receiver<u64>> {
    async fn take(&mut self) -> u64 {
        self.0.recv_async().await.unwrap()
    }
}

fn flume_async(capacity: usize) -> (Awaited<flume::Sender<u64>>, Awaited<flume::Receiver<u64>>) {
    let (tail, head) = flume::bounded(capacity);
    (Awaited(tail), Awaited(head))
}

library!(FlumeAsync: Awaited<flume::Sender<u64>>, Awaited<flume::Receiver<u64>>,
    one: flume_async, many: flume_async, rendezvous: true);

type Mpmc = crossfire::mpmc::Array<u64>;
type SharedTokio = Arc<tokio::sync::Mutex<tokio::sync::mpsc::Receiver<u64>>>;

ports!(put crossfire::MAsyncTx<Mpmc>, await);
ports!(take crossfire::MAsyncRx<Mpmc>, await);

/// tokio's channel has one receiver, which workers share by a lock.
impl Take for SharedTokio {
    async fn take(&mut self) -> u64 {
        self.lock().await.recv().await.unwrap()
    }
}

/// A library whose receiving end tasks can share.
pub trait Sharing: Library {
    fn jobs(self, capacity: usize) -> (impl Put, impl Take + Clone);

    /// The ports of a pool of `n` workers.
    fn pool(self, capacity: usize, n: usize) -> (impl Put, Vec<impl Take + Put>, impl Take) {
        let ((tail, jobs), (results, head)) = (self.jobs(capacity), self.shared(capacity, n));
        (tail, results.into_iter().map(|result| Duplex(result, jobs.clone())).collect(), head)
    }
}

macro_rules! sharing {
    ($($name:ident: $new:expr;)*) => {$(
        impl Sharing for $name {
            fn jobs(self, capacity: usize) -> (impl Put, impl Take + Clone) {
                $new(capacity)
            }
        }
    )*};
}

fn shared_tokio(capacity: usize) -> (tokio::sync::mpsc::Sender<u64>, SharedTokio) {
    let (tail, head) = tokio::sync::mpsc::channel(capacity);
    (tail, Arc::new(head.into()))
}

sharing! {
    Tokio: shared_tokio;
    KanalAsync: kanal::bounded_async::<u64>;
    FlumeAsync: flume_async;
    CrossfireAsync: crossfire::mpmc::bounded_async::<u64>;
}

impl Meet for Arc<std::sync::Barrier> {
    async fn meet(&mut self) {
        self.wait();
    }
}

impl Meet for Arc<tokio::sync::Barrier> {
    async fn meet(&mut self) {
        self.wait().await;
    }
}

impl Exclude for Arc<parking_lot::FairMutex<()>> {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        let _held = self.lock();
        section();
    }
}

impl Exclude for Arc<tokio::sync::Mutex<()>> {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        let _held = self.lock().await;
        section();
    }
}

/// A token in a channel. With kanal that is a fair lock, as it hands a value straight to the
/// receiver that has waited longest; the other channels let a newcomer take it.
impl Exclude for (kanal::Sender<u64>, kanal::Receiver<u64>) {
    async fn exclusively(&mut self, section: impl FnOnce() + Send) {
        let token = Take::take(&mut self.1).await;
        section();
        self.0.put(token).await;
    }
}
