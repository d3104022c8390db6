//! Tasks on tokio: quitting in a race with a step, and the cooperative budget.

use std::time::Duration;

use fastrand::Rng;
use futures::{StreamExt, future};
use reo_rt::TrySendError;
use tokio::runtime::Builder;
use tokio::sync::oneshot;
use tokio::task::yield_now;
use tokio::time::timeout;

use crate::shapes::*;

/// For each of some twenty cases.
const ROUNDS: u32 = 1000;

/// Runs all cases at once on two threads, so that their timers overlap.
fn race<C, F>(cases: impl Iterator<Item = C>, rounds: impl Fn(C, Rng) -> F)
where
    F: Future<Output = ()> + Send + 'static,
{
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap();
    let spawn = |(case, seed)| runtime.spawn(rounds(case, Rng::with_seed(seed)));
    let tasks: Vec<_> = cases.zip(0..).map(spawn).collect();
    let _watchdog = Watchdog::start();
    runtime.block_on(future::try_join_all(tasks)).unwrap();
}

async fn dawdle(rng: &mut Rng) {
    for _ in 0..rng.u32(..3) {
        yield_now().await;
    }
}

/// Spawns `work`, which quits by `select!`, `timeout` or `abort` in a race with `enable`.
async fn quit<T: Send + 'static>(
    rng: &mut Rng,
    work: impl Future<Output = T> + Send + 'static,
    enable: impl FnOnce(),
) -> Option<T> {
    let (way, (signal, signalled)) = (rng.u32(..3), oneshot::channel::<()>());
    let task = tokio::spawn(async move {
        match way {
            0 => tokio::select! { biased; _ = signalled => None, it = work => Some(it) },
            1 => timeout(Duration::ZERO, work).await.ok(),
            _ => Some(work.await),
        }
    });
    dawdle(rng).await;
    if way == 1 && rng.u32(..8) == 0 {
        // This ends on the same tick as the timeout, or on the next.
        tokio::time::sleep(Duration::ZERO).await;
    }
    enable();
    dawdle(rng).await;
    drop(signal);
    if way == 2 {
        task.abort();
    }
    task.await.unwrap_or_else(|error| error.is_cancelled().then_some(None).expect("it panicked"))
}

fn receive(rx: &Rx) -> impl Future<Output = u32> + use<> {
    let rx = rx.clone();
    async move { rx.recv().await.unwrap() }
}

#[test]
fn a_worker_that_quits_takes_no_queued_value_with_it() {
    race(buffers(1), |([tx, _], [rx, other], spare), mut rng| async move {
        let (_spare, mut quits) = (spare, 0);
        for job in 0..ROUNDS {
            let colleague = rng.bool().then(|| tokio::spawn(receive(&other)));
            let done = quit(&mut rng, receive(&rx), || tx.try_send(job).unwrap()).await;
            quits += u32::from(done.is_none());
            match (done, colleague) {
                (Some(done), None) => assert_eq!(done, job),
                (Some(done), Some(colleague)) => {
                    colleague.abort();
                    assert_eq!((done, colleague.await.ok()), (job, None));
                }
                (None, Some(colleague)) => assert_eq!(colleague.await.unwrap(), job),
                // A value that was stranded at the port would have left room.
                (None, None) => {
                    assert_eq!(tx.try_send(0), Err(TrySendError::Full(0)));
                    assert_eq!(other.try_recv(), Ok(job));
                }
            }
        }
        assert!(quits > 0);
    });
}

#[test]
fn a_worker_that_quits_behind_a_priority_leaves_both_queues_as_they_are() {
    race(both!(Ranked(1)), |(tx, [rx]), mut rng| async move {
        for _ in 0..2 * ROUNDS {
            let order = if rng.bool() { [0, 1] } else { [1, 0] };
            let fill = || order.into_iter().for_each(|i| tx[i].try_send(i as u32).unwrap());
            let done = quit(&mut rng, receive(&rx), fill).await;
            let left: Vec<_> = (0..2).filter(|&job| Some(job) != done).collect();
            assert_eq!((tx[0].len() + tx[1].len(), drain(&rx)), (left.len(), left));
        }
    });
}

#[test]
fn a_send_that_is_given_up_is_not_delivered_and_holds_no_room() {
    race(buffers(1), |([tx, other], [rx, _], spare), mut rng| async move {
        let _spare = spare;
        for value in 1..=ROUNDS {
            other.try_send(0).unwrap();
            let tx = tx.clone();
            let send = async move { tx.send(value).await.map(|()| value).unwrap() };
            let sent = quit(&mut rng, send, || assert_eq!(rx.try_recv(), Ok(0))).await;
            assert_eq!(drain(&rx), Vec::from_iter(sent));
        }
    });
}

#[test]
fn threads_tasks_and_streams_share_a_buffer() {
    race(buffers(2), |([tx, thread_tx], [rx, other], spare), _| async move {
        drop(spare);
        let (stream, thread_rx) = (other.clone(), other.into_sync());
        let thread_sends = tokio::task::spawn_blocking(|| thread_tx.into_sync().send_all(0..200));
        let sends = [200..400, 400..600].map(|values| {
            let tx = tx.clone();
            tokio::spawn(async move { tx.send_all(values).await })
        });
        drop(tx);
        let worker = |rx: Rx| async move {
            let mut values = Vec::new();
            while rx.recv_many(&mut values, 2).await.is_ok() {}
            values
        };
        let receives = [
            tokio::task::spawn_blocking(move || thread_rx.iter().collect()),
            tokio::spawn(stream.collect()),
            tokio::spawn(worker(rx.clone())),
            tokio::spawn(worker(rx)),
        ];
        let sent = future::try_join_all(sends.into_iter().chain([thread_sends])).await.unwrap();
        let mut values = future::try_join_all(receives).await.unwrap().concat();
        values.sort_unstable();
        assert_eq!((sent, values), (vec![Ok(()); 3], (0..600).collect()));
    });
}

/// Whether a loop of `step`, which is always ready, lets another task on its thread run.
fn yields(mut step: impl AsyncFnMut()) -> bool {
    Builder::new_current_thread().build().unwrap().block_on(async {
        let other = tokio::spawn(async {});
        for _ in 0..300 {
            step().await;
        }
        other.is_finished()
    })
}

#[test]
#[cfg_attr(not(feature = "tokio"), ignore = "needs the feature `tokio`")]
fn a_loop_on_a_port_that_is_always_ready_yields() {
    for ([tx], [mut rx]) in both!(Endless()).chain(both!(MapLast(999, |x| x))) {
        let mut values = Vec::new();
        assert!(yields(async || tx.send(1).await.unwrap()));
        assert!(yields(async || tx.send_all([2]).await.unwrap()));
        assert!(yields(async || tx.send_many(&mut vec![3]).await.unwrap()));
        assert!(yields(async || values.push(rx.recv().await.unwrap())));
        assert!(yields(async || values.push(rx.next().await.unwrap())));
        assert!(yields(async || assert_eq!(rx.recv_many(&mut values, 1).await, Ok(1))));
        assert_eq!(values, [[1; 300], [2; 300], [3; 300]].concat());
        tx.close();
        assert!(yields(async || assert!(rx.recv().await.is_err())));
        assert!(yields(async || assert!(tx.send(0).await.is_err())));
    }
}

#[test]
fn the_futures_of_handles_for_threads_never_yield() {
    for ([tx], [rx]) in both!(Endless()) {
        let (tx, rx) = (tx.into_sync(), rx.into_sync());
        assert!(!yields(async || tx.send_async(1).await.unwrap()));
        assert!(!yields(async || assert_eq!(rx.recv_async().await, Ok(1))));
    }
}

#[test]
#[cfg_attr(not(feature = "tokio"), ignore = "needs the feature `tokio`")]
fn a_future_that_is_out_of_budget_has_no_effect() {
    for ([tx], [rx]) in both!(Endless()) {
        let send = async {
            let refused = |value| {
                let mut send = tx.send(value);
                poll(&mut send).is_pending().then(|| (value, send.withdraw()))
            };
            let (count, unsent) = (0..9999).find_map(refused).expect("the budget is finite");
            assert_eq!((unsent, pending(rx.recv()).withdraw()), (Some(count), None));
            assert_eq!(drain(&rx), Vec::from_iter(0..count));
        };
        Builder::new_current_thread().build().unwrap().block_on(send);
    }
}

#[test]
fn waiting_spends_no_budget() {
    for ([_tx], [rx]) in both!(Endless()) {
        let has_budget = Builder::new_current_thread().build().unwrap().block_on(async {
            (0..300).for_each(|_| drop(pending(rx.recv())));
            tokio::task::coop::has_budget_remaining()
        });
        assert!(has_budget);
    }
}
