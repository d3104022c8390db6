use std::thread;

use crate::{FETCHERS, Fetch, INTERVAL};

reo_rt::reo! {
    use reo_rt::connectors::{RateLimit, Worklist};

    connector Frontier(start: String) {
        input links: Vec<String>;
        output next: String;

        links -> Worklist(vec![start]) -> RateLimit(INTERVAL, 2) -> next;
    }
}

pub fn crawl(start: String, fetch: Fetch) {
    let Frontier { links, next } = Frontier::new(start);
    let fetcher = || links.send_all(next.iter().map(fetch));
    thread::scope(|scope| (0..FETCHERS).for_each(|_| _ = scope.spawn(fetcher)));
}
