use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use reo_rt::connectors::TimedBatch;

use crate::{AGE, Commit, Log, MOST};

pub fn start(mut log: Log) -> Commit {
    let TimedBatch { item, out } = TimedBatch::new(MOST, AGE);
    thread::spawn(move || {
        for batch in out {
            let (records, writers): (_, Vec<SyncSender<_>>) = batch.into_iter().unzip();
            let len = log.flush(records);
            writers.iter().for_each(|writer| _ = writer.send(len));
        }
    });
    Box::new(move |record| {
        let (writer, flushed) = sync_channel(1);
        item.send((record, writer)).ok().and_then(|()| flushed.recv().ok())
    })
}
