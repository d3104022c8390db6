use std::iter::{from_fn, once};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;
use std::time::Instant;

use crate::{AGE, Commit, Log, MOST};

pub fn start(mut log: Log) -> Commit {
    let (item, out) = crossbeam_channel::bounded(MOST);
    thread::spawn(move || {
        for first in &out {
            let due = Instant::now() + AGE;
            let batch = once(first).chain(from_fn(|| out.recv_deadline(due).ok())).take(MOST);
            let (records, writers): (_, Vec<SyncSender<_>>) = batch.unzip();
            let len = log.flush(records);
            writers.iter().for_each(|writer| _ = writer.send(len));
        }
    });
    Box::new(move |record| {
        let (writer, flushed) = sync_channel(1);
        item.send((record, writer)).ok().and_then(|()| flushed.recv().ok())
    })
}
