use std::collections::HashSet;
use std::thread;

use crossbeam_channel::{tick, unbounded};

use crate::{FETCHERS, Fetch, INTERVAL};

pub fn crawl(start: String, fetch: Fetch) {
    let ((item, next), (links, found), turns) = (unbounded(), unbounded(), tick(INTERVAL));
    let fetcher = || next.iter().zip(&turns).try_for_each(|(it, _)| links.send(fetch(it)));
    links.send(vec![start]).unwrap();
    thread::scope(|scope| {
        (0..FETCHERS).for_each(|_| _ = scope.spawn(fetcher));
        // Dropping `item` ends the fetchers.
        let (item, mut seen, mut awaited) = (item, HashSet::new(), 1);
        while awaited > 0 {
            let new = found.recv().unwrap().into_iter().filter(|it| seen.insert(it.clone()));
            awaited = awaited + new.filter_map(|it| item.send(it).ok()).count() - 1;
        }
    });
}
