//! Ports on tokio's two runtimes and on the executors of the `futures` crate.

use std::thread;

use futures::executor::{LocalPool, block_on};
use futures::task::LocalSpawnExt;
use reo_rt::{Receiver, SendError, Sender, TrySendError};
use tokio::runtime::Builder;
use tokio::task::yield_now;
use tokio::time::timeout;

use crate::support::*;

fn on_tokio(test: impl AsyncFn()) {
    Builder::new_current_thread().enable_time().build().unwrap().block_on(test());
    Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap().block_on(test());
}

async fn produce(tx: Sender<u32>, count: u32) {
    for value in 0..count {
        tx.send_async(value).await.unwrap();
    }
}

async fn consume(rx: Receiver<u32>) -> Vec<u32> {
    let mut values = Vec::new();
    while let Ok(value) = rx.recv_async().await {
        values.push(value);
    }
    values
}

#[test]
fn tasks_and_threads_share_a_connector() {
    on_tokio(async || {
        for (tx, rx, _) in channels() {
            let (thread_tx, thread_rx) = (tx.clone(), rx.clone());
            thread::spawn(move || (100..200).try_for_each(|value| thread_tx.send(value)));
            let thread = thread::spawn(move || thread_rx.iter().collect::<Vec<_>>());
            tokio::spawn(produce(tx, 100));
            let mut values = tokio::spawn(consume(rx)).await.unwrap();
            values.extend(thread.join().unwrap());
            values.sort();
            assert!(values.into_iter().eq(0..200));
        }
    });
}

#[test]
fn select_loses_and_reorders_nothing() {
    on_tokio(async || {
        for ((left_tx, left, _), (right_tx, right, _)) in channels().zip(channels()) {
            tokio::spawn(produce(left_tx, 100));
            tokio::spawn(produce(right_tx, 100));
            let mut seen = [Vec::new(), Vec::new()];
            loop {
                tokio::select! {
                    Ok(value) = left.recv_async() => seen[0].push(value),
                    Ok(value) = right.recv_async() => seen[1].push(value),
                    else => break,
                }
            }
            assert!(seen.into_iter().all(|values| values.into_iter().eq(0..100)));
        }
    });
}

#[test]
fn a_send_that_loses_a_select_is_sent_exactly_once_with_withdraw() {
    on_tokio(async || {
        for (tx, rx, _) in channels() {
            let consumer = tokio::spawn(consume(rx));
            for value in 0..100 {
                let mut unsent = Some(value);
                while let Some(value) = unsent {
                    let mut send = tx.send_async(value);
                    unsent = tokio::select! {
                        result = &mut send => result.err().map(|_| panic!("disconnected")),
                        () = yield_now() => send.withdraw(),
                    };
                }
            }
            drop(tx);
            assert!(consumer.await.unwrap().into_iter().eq(0..100));
        }
    });
}

#[test]
fn a_timeout_withdraws_its_operation() {
    on_tokio(async || {
        for (tx, rx, places) in full_channels() {
            assert!(timeout(MOMENT, tx.send_async(9)).await.is_err());
            assert!(rx.try_iter().eq(0..places));
            assert!(timeout(MOMENT, rx.recv_async()).await.is_err());
            tokio::spawn(produce(tx, 1));
            assert_eq!(timeout(AGES, rx.recv_async()).await, Ok(Ok(0)));
        }
    });
}

#[test]
fn an_aborted_task_loses_no_value() {
    on_tokio(async || {
        for (tx, rx, _) in channels() {
            let (port, (arrived, has_arrived)) = (rx.clone(), tokio::sync::oneshot::channel());
            let task = tokio::spawn(async move {
                let _receive = pending(port.recv_async());
                arrived.send(()).unwrap();
                std::future::pending::<()>().await;
            });
            has_arrived.await.unwrap();
            tx.try_send(1).unwrap();
            task.abort();
            assert_eq!(rx.recv_async().await, Ok(1));
        }
    });
}

#[test]
fn an_aborted_task_leaves_a_barrier() {
    on_tokio(async || {
        for (a, b, c) in twins!(Barrier() => a, b, c) {
            let port = a.clone();
            let task = tokio::spawn(async move { port.send_async(0).await });
            tokio::time::sleep(MOMENT).await;
            task.abort();
            assert!(task.await.unwrap_err().is_cancelled());
            let waiting = pending(b.send_async(1));
            assert_eq!(c.try_send(2), Err(TrySendError::Full(2)));
            tokio::spawn(async move { drop(a) });
            b.closed().await;
            assert_eq!(waiting.await, Err(SendError(1)));
        }
    });
}

#[test]
fn ports_work_on_a_local_pool() {
    for (tx, rx, _) in channels() {
        let mut pool = LocalPool::new();
        pool.spawner().spawn_local(produce(tx, 100)).unwrap();
        assert!(pool.run_until(consume(rx)).into_iter().eq(0..100));
    }
}

#[test]
fn one_thread_takes_part_thrice_in_a_step_by_joining_futures() {
    for (a, b, c) in twins!(Barrier() => a, b, c) {
        let all = futures::future::join3(a.send_async(1), b.send_async(2), c.send_async(3));
        assert_eq!(block_on(all), (Ok(()), Ok(()), Ok(())));
    }
}
