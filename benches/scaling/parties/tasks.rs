//! Many tasks on tokio: a broadcast to them, and their sends into one queue, beside the channels that do the same.

use futures::future::join_all;
use reo_rt::connectors::{LossyTopic, Topic};
use reo_rt::{Receiver, Sender, reo};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{broadcast, mpsc};

use crate::stopwatch::{in_turns, seconds};
use crate::table::Table;

const CAPACITY: usize = 256;

/// Gives the time of a message, for so many tasks and so many messages.
type Contender = fn(&Runtime, usize, usize) -> f64;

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
    let mut row = |title: String, pair: [Contender; 2], tasks, messages| {
        table.pair(&title, move || {
            let runtime = Builder::new_multi_thread().worker_threads(2).build().unwrap();
            in_turns(|at| pair[at](&runtime, tasks, messages))
        });
    };
    for (tasks, messages) in [(8, 1 << 15), (1000, 1 << 12)] {
        let pairs: [(&str, [Contender; 2]); 3] = [
            ("tokio's `broadcast` and by `LossyTopic`", [on_tokio, on_lossy_topic]),
            ("tokio's `broadcast` and by `Topic`", [on_tokio, on_topic]),
            ("async-broadcast and by `Topic`", [on_async_broadcast, on_topic]),
        ];
        for (names, pair) in pairs {
            row(format!("A message to {tasks} tasks, by {names}"), pair, tasks, messages);
        }
    }
    for tasks in [100, 1000] {
        let ours: [(&str, Contender); 2] =
            [("clones of a port", from_clones), ("a port each", from_parties)];
        for (name, ours) in ours {
            let title = format!("A message from {tasks} tasks, by tokio's `mpsc` and by {name}");
            row(title, [from_mpsc, ours], tasks, 16_000);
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

macro_rules! sum {
    ($reader:ident, $messages:expr) => {
        async move {
            let mut sum = 0;
            for _ in 0..$messages {
                sum += $reader.recv().await.unwrap();
            }
            (sum, $reader)
        }
    };
}

/// It never makes a sender wait, so it gets room for all messages.
fn on_tokio(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let sender = broadcast::Sender::new(messages);
    let readers = Vec::from_iter((0..tasks).map(|_| sender.subscribe()));
    let publisher = async move { (0..messages).for_each(|n| _ = sender.send(n).unwrap()) };
    race(runtime, messages, readers.into_iter().map(|mut it| sum!(it, messages)), publisher)
}

fn on_async_broadcast(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let (sender, reader) = async_broadcast::broadcast(CAPACITY);
    let publisher = async move {
        for n in 0..messages {
            sender.broadcast_direct(n).await.unwrap();
        }
    };
    race(
        runtime,
        messages,
        vec![reader; tasks].into_iter().map(|mut it| sum!(it, messages)),
        publisher,
    )
}

fn on_topic(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let Topic { publish, subscribers } = Topic::new(CAPACITY);
    on_ports(runtime, messages, publish, (0..tasks).map(|_| subscribers.join().unwrap().hear))
}

/// It has room for all messages, as tokio's has.
fn on_lossy_topic(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let LossyTopic { publish, subscribers } = LossyTopic::new(messages);
    on_ports(runtime, messages, publish, (0..tasks).map(|_| subscribers.join().unwrap().hear))
}

fn on_ports(
    runtime: &Runtime,
    messages: usize,
    publish: Sender<usize>,
    readers: impl Iterator<Item = Receiver<usize>>,
) -> f64 {
    let readers = readers.map(Receiver::into_async);
    let publisher = async move {
        let publish = publish.into_async();
        for n in 0..messages {
            publish.send(n).await.unwrap();
        }
    };
    race(runtime, messages, readers.map(|it| sum!(it, messages)), publisher)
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
        race($runtime, messages, [sum!($reader, messages)].into_iter(), write)
    }};
}

fn from_mpsc(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let (write, mut read) = mpsc::channel(CAPACITY);
    funnel!(runtime, messages, vec![write; tasks], read)
}

fn from_clones(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let Funnel { read, writers } = Funnel::new();
    funnel!(runtime, messages, vec![writers.join().unwrap().write; tasks], read)
}

fn from_parties(runtime: &Runtime, tasks: usize, messages: usize) -> f64 {
    let Funnel { read, writers } = Funnel::new();
    funnel!(runtime, messages, (0..tasks).map(|_| writers.join().unwrap().write), read)
}
