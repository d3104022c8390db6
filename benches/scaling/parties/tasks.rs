//! Many tasks on tokio: a broadcast to them, and their sends into one queue, beside the channels that do the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::future::join_all;
use reo_rt::connectors::{LossyTopic, Topic};
use reo_rt::{Receiver, Sender, reo};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Notify, broadcast, mpsc};

use crate::stopwatch::{in_turns, seconds};
use crate::table::Table;

const CAPACITY: usize = 256;

/// Gives the time of a message.
type Contender = fn(&Runtime, Load) -> f64;

#[derive(Clone, Copy)]
struct Load {
    tasks: usize,
    messages: usize,
    /// After so many messages, a publisher waits until all have heard them.
    burst: usize,
}

/// Counts the readers that have heard a burst, and tells the publisher when that is all of them.
#[derive(Default)]
struct Pace {
    heard: AtomicUsize,
    by_all: Notify,
}

reo! {
    connector Funnel {
        async output read: usize;

        party writers: Writer {
            async input write: usize;
        }
        writers.write -> merge() -> fifo(CAPACITY) -> read;
    }
}

pub fn rows(table: &mut Table) {
    let mut row = |title: String, pair: [Contender; 2], load| {
        table.pair(&title, move || {
            let runtime = Builder::new_multi_thread().worker_threads(2).build().unwrap();
            in_turns(|at| pair[at](&runtime, load))
        });
    };
    for (tasks, messages) in [(8, 1 << 15), (1000, 1 << 12)] {
        let pairs: [(&str, [Contender; 2]); 3] = [
            ("tokio's `broadcast` and by `LossyTopic`", [on_tokio, on_lossy_topic]),
            ("tokio's `broadcast` and by `Topic`", [on_tokio, on_topic]),
            ("async-broadcast and by `Topic`", [on_async_broadcast, on_topic]),
        ];
        for (names, pair) in pairs {
            let load = Load { tasks, messages, burst: messages };
            row(format!("A burst to {tasks} tasks, by {names}"), pair, load);
        }
        for (names, pair) in pairs {
            let load = Load { tasks, messages: messages / 32, burst: 1 };
            row(format!("A message to {tasks} waiting tasks, by {names}"), pair, load);
        }
    }
    for tasks in [100, 1000] {
        let ours: [(&str, Contender); 2] =
            [("clones of a port", from_clones), ("a port each", from_parties)];
        for (name, ours) in ours {
            let title = format!("A message from {tasks} tasks, by tokio's `mpsc` and by {name}");
            row(title, [from_mpsc, ours], Load { tasks, messages: 16_000, burst: 16_000 });
        }
    }
}

/// The time of a message, from the first send to the last receive. Each reader gives the sum of what it heard,
/// and its end of the channel: leaving is timed elsewhere.
fn race<End: Send + 'static>(
    runtime: &Runtime,
    messages: usize,
    readers: impl Iterator<Item = impl Future<Output = (usize, End)> + Send + 'static>,
    publisher: impl Future<Output = ()> + Send + 'static,
) -> f64 {
    let readers = Vec::from_iter(readers.map(|reader| runtime.spawn(reader)));
    let all = async {
        runtime.spawn(publisher).await.unwrap();
        join_all(readers).await
    };
    let mut ends = Vec::new();
    let time = seconds(|| ends = runtime.block_on(all));
    assert!(ends.into_iter().all(|it| it.unwrap().0 == messages * (messages - 1) / 2));
    time / messages as f64
}

/// The time of a message, from the one who sends it to all `readers`.
macro_rules! publish {
    ($runtime:expr, $load:expr, $readers:expr, |$n:ident| $send:expr) => {{
        let (Load { tasks, messages, burst }, pace) = ($load, Arc::new(Pace::default()));
        let readers = Vec::from_iter($readers.map(|mut reader| {
            let (mut sum, pace) = (0, pace.clone());
            async move {
                let end = &mut reader;
                for _ in 0..messages / burst {
                    for _ in 0..burst {
                        sum += end.recv().await.unwrap();
                    }
                    if (pace.heard.fetch_add(1, Relaxed) + 1) % tasks == 0 {
                        pace.by_all.notify_one();
                    }
                }
                (sum, reader)
            }
        }));
        let publisher = async move {
            for $n in 0..messages {
                $send;
                if ($n + 1) % burst == 0 {
                    pace.by_all.notified().await;
                }
            }
        };
        race($runtime, messages, readers.into_iter(), publisher)
    }};
}

/// It never makes a sender wait, so it gets room for a whole burst.
fn on_tokio(runtime: &Runtime, load: Load) -> f64 {
    let sender = broadcast::Sender::new(load.burst.max(CAPACITY));
    let readers = (0..load.tasks).map(|_| sender.subscribe());
    publish!(runtime, load, readers, |n| sender.send(n).unwrap())
}

fn on_async_broadcast(runtime: &Runtime, load: Load) -> f64 {
    let (sender, reader) = async_broadcast::broadcast(CAPACITY);
    let readers = vec![reader; load.tasks].into_iter();
    publish!(runtime, load, readers, |n| sender.broadcast_direct(n).await.unwrap())
}

fn on_topic(runtime: &Runtime, load: Load) -> f64 {
    let Topic { publish, subscribers } = Topic::new(CAPACITY);
    on_ports(runtime, load, publish, (0..load.tasks).map(|_| subscribers.join().unwrap().hear))
}

/// It has as much room as tokio's.
fn on_lossy_topic(runtime: &Runtime, load: Load) -> f64 {
    let LossyTopic { publish, subscribers } = LossyTopic::new(load.burst.max(CAPACITY));
    on_ports(runtime, load, publish, (0..load.tasks).map(|_| subscribers.join().unwrap().hear))
}

fn on_ports(
    runtime: &Runtime,
    load: Load,
    publish: Sender<usize>,
    readers: impl Iterator<Item = Receiver<usize>>,
) -> f64 {
    let (publish, readers) = (publish.into_async(), readers.map(Receiver::into_async));
    publish!(runtime, load, readers, |n| publish.send(n).await.unwrap())
}

/// The time of a message, while each writer sends its share as fast as it can.
macro_rules! funnel {
    ($runtime:expr, $messages:expr, $writers:expr, $reader:ident) => {{
        let (messages, writers) = ($messages, Vec::from_iter($writers));
        let tasks = writers.len();
        let write = async move {
            let tasks = writers.into_iter().enumerate().map(|(first, writer)| {
                tokio::spawn(async move {
                    for n in (first..messages).step_by(tasks) {
                        writer.send(n).await.unwrap();
                    }
                    writer
                })
            });
            // A party that leaves would be timed too.
            std::mem::forget(join_all(tasks).await);
        };
        let read = async move {
            let mut sum = 0;
            for _ in 0..messages {
                sum += $reader.recv().await.unwrap();
            }
            (sum, $reader)
        };
        race($runtime, messages, [read].into_iter(), write)
    }};
}

fn from_mpsc(runtime: &Runtime, Load { tasks, messages, .. }: Load) -> f64 {
    let (write, mut read) = mpsc::channel(CAPACITY);
    funnel!(runtime, messages, vec![write; tasks], read)
}

fn from_clones(runtime: &Runtime, Load { tasks, messages, .. }: Load) -> f64 {
    let Funnel { read, writers } = Funnel::new();
    funnel!(runtime, messages, vec![writers.join().unwrap().write; tasks], read)
}

fn from_parties(runtime: &Runtime, Load { tasks, messages, .. }: Load) -> f64 {
    let Funnel { read, writers } = Funnel::new();
    funnel!(runtime, messages, (0..tasks).map(|_| writers.join().unwrap().write), read)
}
