use std::io::{self, Write};
use std::thread;

use crossbeam_channel::{Sender, bounded};

use crate::{Blocks, Pack, WINDOW, WORKERS};

pub fn gzip(mut blocks: Blocks, pack: Pack, file: &mut dyn Write) -> io::Result<()> {
    // Each block has a channel for its result, and those queue in order.
    let ((item, jobs), (order, out)) = (bounded::<(_, Sender<_>)>(WINDOW), bounded(WINDOW));
    thread::scope(|scope| {
        scope.spawn(move || {
            (&mut blocks).try_for_each(|block| {
                let (done, result) = bounded(1);
                order.send(result).ok().and_then(|()| item.send((block, done)).ok())
            })
        });
        for jobs in vec![jobs; WORKERS] {
            scope.spawn(move || jobs.iter().try_for_each(|(block, done)| done.send(pack(block))));
        }
        out.into_iter().try_for_each(|result| file.write_all(&result.recv().unwrap()?))
    })
}
