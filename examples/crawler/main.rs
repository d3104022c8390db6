//! Crawls a site that it makes itself. The links that are found feed back, each page is visited once and at a
//! limited rate, and it ends when no work is left.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod declared;
mod plain;

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

const FETCHERS: usize = 8;
/// One fetch may start in each. After a late one, the next may follow sooner.
const INTERVAL: Duration = Duration::from_micros(500);

/// Fetches the page at an address, and gives its links.
type Fetch<'a> = &'a (dyn Fn(String) -> Vec<String> + Sync);

fn main() {
    compare!(test(declared::crawl), test(plain::crawl));
}

const PAGES: usize = 200;

/// Links lead on, back, and to the page itself.
fn page(address: &str) -> String {
    let own: usize = address.trim_start_matches('/').parse().unwrap();
    let links = [2 * own + 1, 2 * own + 2, own / 3, own].into_iter().filter(|&it| it < PAGES);
    links.map(|it| format!(r#"<a href="/{it}">page {it}</a>"#)).collect()
}

fn test(crawl: fn(String, Fetch)) -> Duration {
    let visited = Mutex::new(Vec::new());
    let fetch = |address: String| {
        thread::sleep(2 * INTERVAL);
        let links = page(&address).split('"').skip(1).step_by(2).map(String::from).collect();
        visited.lock().unwrap().push(address);
        links
    };
    let ((), time) = support::timed(|| crawl("/0".into(), &fetch));
    let (mut visited, mut all) =
        (visited.into_inner().unwrap(), Vec::from_iter((0..PAGES).map(|it| format!("/{it}"))));
    visited.sort();
    all.sort();
    assert!(visited == all && time >= INTERVAL * (PAGES as u32 - 1));
    time
}
