//! The clock of a tokio runtime.

use std::time::Duration;

use reo_rt::Clock;
use tokio::time::{self, Instant};

use crate::support::*;
use reo_rt::connectors::{Delay, Ticker};

#[tokio::test(start_paused = true)]
async fn a_paused_runtime_skips_to_the_next_step() {
    let (_deadline, clock, start) = (Deadline::start(), Clock::tokio(), Instant::now());
    let Ticker { tick } = clock.enter(|| Ticker::new(AGES));
    for i in 1..4 {
        assert_eq!(tick.recv_async().await, Ok((start + i * AGES).into_std()));
        assert_eq!((Instant::now(), clock.now().into()), (start + i * AGES, start + i * AGES));
    }
}

#[tokio::test(start_paused = true)]
async fn a_connector_follows_advance_also_from_another_thread() {
    let _deadline = Deadline::start();
    let Delay { item, out } = Clock::tokio().enter(|| Delay::new(AGES, 1));
    time::advance(AGES).await;
    std::thread::spawn(move || feed(&item, [1])).join().unwrap();
    time::advance(AGES - NANO).await;
    assert!(is_empty(&out));
    time::advance(NANO).await;
    assert_eq!(taken(&out), [1]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_running_runtime_is_never_early() {
    let (_deadline, moment) = (Deadline::start(), Duration::from_millis(5));
    let Delay { item, out } = Clock::tokio().enter(|| Delay::new(moment, 1));
    feed(&item, [Instant::now()]);
    assert!(out.recv_async().await.unwrap().elapsed() >= moment);
}

#[tokio::test]
async fn the_clocks_task_ends_with_its_last_connector() {
    let tasks = || tokio::runtime::Handle::current().metrics().num_alive_tasks();
    let ticker = Clock::tokio().enter(|| Ticker::new(AGES));
    tokio::task::yield_now().await;
    assert_eq!(tasks(), 1);
    drop(ticker);
    tokio::task::yield_now().await;
    assert_eq!(tasks(), 0);
}
