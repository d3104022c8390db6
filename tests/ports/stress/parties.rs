//! Producers and consumers that pick each operation at random.

use std::task::Poll;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use reo_rt::{Receiver, RecvError, Sender};
use tokio::time::timeout;

use super::ledger::{Fate, Id, Item, Ledger};
use crate::support::poll;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Thread,
    Task,
}

#[derive(Clone, Copy)]
enum Operation {
    Block,
    Await,
    Try,
    Timed(Duration),
    /// A timeout of tokio's, which drops the future.
    Expire(Duration),
    Withdraw,
    Cancel,
}

pub struct Party {
    pub host: Host,
    rng: Rng,
}

impl Party {
    pub fn new(rng: &mut Rng) -> Self {
        Self { host: if rng.bool() { Host::Thread } else { Host::Task }, rng: rng.fork() }
    }

    fn pick(&mut self, may_cancel: bool) -> Operation {
        let patience = Duration::from_micros(self.rng.u64(..40));
        match (self.rng.u8(..12), self.host) {
            (0 | 1, _) => Operation::Try,
            (2, _) => Operation::Withdraw,
            (3, _) if may_cancel => Operation::Cancel,
            (4, Host::Task) if may_cancel => Operation::Expire(patience),
            (4 | 5, Host::Thread) => Operation::Timed(patience),
            (7.., Host::Thread) => Operation::Block,
            _ => Operation::Await,
        }
    }

    /// Polls a future once and, if it is pending, may let others run before it is given up.
    async fn dally<F: Future + Unpin>(&mut self, future: &mut F) -> Poll<F::Output> {
        let result = poll(future);
        match (result.is_pending() && self.rng.bool(), self.host) {
            (true, Host::Thread) => thread::yield_now(),
            (true, Host::Task) => tokio::task::yield_now().await,
            (false, _) => {}
        }
        result
    }

    /// Offers each value of the ledger once, until the port disconnects.
    pub async fn produce(
        mut self,
        port: Sender<Item>,
        producer: usize,
        ledger: Ledger,
    ) -> Vec<Fate> {
        let (mut fates, mut closed) = (Vec::new(), self.rng.bool().then(|| port.closed()));
        for item in ledger.items(producer) {
            let id = item.id;
            let (fate, is_disconnected) = match self.send(&port, item).await {
                Sending::Done => (Fate::Sent, false),
                Sending::Unknown => (Fate::Cancelled, false),
                Sending::Back(item, is_disconnected) => {
                    assert_eq!(item.id, id, "another value was handed back");
                    (Fate::HandedBack, is_disconnected)
                }
            };
            fates.push(fate);
            if is_disconnected {
                break;
            }
            if closed.as_mut().is_some_and(|closed| poll(closed).is_ready()) {
                let late = ledger.items(producer).next().expect("the ledger is not empty");
                assert!(port.try_send(late).is_err_and(|error| error.is_disconnected()));
                break;
            }
        }
        if self.rng.u8(..4) == 0 {
            port.close();
        }
        fates
    }

    async fn send(&mut self, port: &Sender<Item>, item: Item) -> Sending {
        let ended = |result: Result<(), reo_rt::SendError<Item>>| {
            result.map_or_else(|error| Sending::Back(error.0, true), |()| Sending::Done)
        };
        match self.pick(true) {
            Operation::Block => ended(port.send(item)),
            Operation::Await => ended(port.send_async(item).await),
            Operation::Try => match port.try_send(item) {
                Err(error) if error.is_full() => Sending::Back(error.into_inner(), false),
                result => ended(result.map_err(|error| reo_rt::SendError(error.into_inner()))),
            },
            Operation::Timed(patience) => match port.send_timeout(item, patience) {
                Err(error) if error.is_timeout() => Sending::Back(error.into_inner(), false),
                result => ended(result.map_err(|error| reo_rt::SendError(error.into_inner()))),
            },
            Operation::Expire(patience) => {
                timeout(patience, port.send_async(item)).await.map_or(Sending::Unknown, ended)
            }
            operation @ (Operation::Withdraw | Operation::Cancel) => {
                let mut send = port.send_async(item);
                match (self.dally(&mut send).await, operation) {
                    (Poll::Ready(result), _) => ended(result),
                    (Poll::Pending, Operation::Cancel) => Sending::Unknown,
                    _ => send.withdraw().map_or(Sending::Done, |item| Sending::Back(item, false)),
                }
            }
        }
    }

    /// Receives until the port disconnects, or for `limit` operations. Gives what arrived, and the
    /// number of operations.
    pub async fn consume(
        mut self,
        port: Receiver<Item>,
        limit: Option<usize>,
        may_cancel: bool,
    ) -> (Vec<Id>, usize) {
        let (mut values, mut operations) = (Vec::new(), 0);
        while Some(operations) != limit {
            operations += 1;
            let Ok(item) = self.receive(&port, may_cancel).await else { break };
            values.extend(item.map(|item| item.id));
        }
        if limit.is_some() && self.rng.bool() {
            port.close();
        }
        (values, operations)
    }

    async fn receive(
        &mut self,
        port: &Receiver<Item>,
        may_cancel: bool,
    ) -> Result<Option<Item>, RecvError> {
        match self.pick(may_cancel) {
            Operation::Block => port.recv().map(Some),
            Operation::Await => port.recv_async().await.map(Some),
            Operation::Try => match port.try_recv() {
                Err(error) if error.is_disconnected() => Err(RecvError),
                result => Ok(result.ok()),
            },
            Operation::Timed(patience) => match port.recv_timeout(patience) {
                Err(error) if error.is_disconnected() => Err(RecvError),
                result => Ok(result.ok()),
            },
            Operation::Expire(patience) => {
                timeout(patience, port.recv_async()).await.ok().transpose()
            }
            operation @ (Operation::Withdraw | Operation::Cancel) => {
                let mut receive = port.recv_async();
                match (self.dally(&mut receive).await, operation) {
                    (Poll::Ready(result), _) => result.map(Some),
                    (Poll::Pending, Operation::Cancel) => Ok(None),
                    _ => Ok(receive.withdraw()),
                }
            }
        }
    }
}

/// How a send ended.
enum Sending {
    Done,
    Unknown,
    /// The value came back, and whether that was because the port is disconnected.
    Back(Item, bool),
}
