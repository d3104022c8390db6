use std::io::{self, Write};
use std::{iter::zip, thread};

use reo_rt::connectors::OrderedMap;

use crate::{Blocks, Pack, WINDOW, WORKERS};

pub fn gzip(blocks: Blocks, pack: Pack, file: &mut dyn Write) -> io::Result<()> {
    let OrderedMap { item, jobs, results, out } = OrderedMap::new(WORKERS, WINDOW);
    thread::scope(|scope| {
        scope.spawn(move || item.send_all(blocks));
        for (jobs, results) in zip(jobs, results) {
            scope.spawn(move || results.send_all(jobs.iter().map(pack)));
        }
        // An error drops `out`, which ends the reader and the workers.
        out.into_iter().try_for_each(|packed| file.write_all(&packed?))
    })
}
