//! Producers and consumers that pick each operation at random.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use reo_rt::{AsyncReceiver, AsyncSender, Receiver, RecvError, Sender};
use tokio::time::timeout;

use super::ledger::{Fate, Id, Item, Ledger};
use super::selections::Rival;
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
    Select,
}

pub struct Party {
    pub host: Host,
    rng: Rng,
    rival: Arc<Rival>,
    /// No step at its port needs another operation.
    is_buffered: bool,
    /// How many of four futures come from the handle for tasks.
    task_futures: u8,
}

impl Party {
    pub fn new(rng: &mut Rng, rival: &Arc<Rival>, is_buffered: bool) -> Self {
        let host = if rng.bool() { Host::Thread } else { Host::Task };
        // Parties that keep to one kind of future also meet without the other kind.
        let task_futures = [0, 2, 4, 4][rng.usize(..4)];
        Self { host, rng: rng.fork(), rival: rival.clone(), is_buffered, task_futures }
    }

    /// Another that lives on the same host.
    pub fn fork(&mut self) -> Self {
        Self { rng: self.rng.fork(), rival: self.rival.clone(), ..*self }
    }

    /// Whether to use the handle for tasks, and whether cancelling its future must have no effect.
    fn pick_handle(&mut self) -> (bool, bool) {
        let is_for_tasks = self.rng.u8(..4) < self.task_futures;
        (is_for_tasks, is_for_tasks && self.is_buffered)
    }

    fn pick(&mut self, may_cancel: bool) -> Operation {
        let patience = Duration::from_micros(self.rng.u64(..40));
        match (self.rng.u8(..12), self.host) {
            (0 | 1, _) => Operation::Try,
            (2, _) => Operation::Withdraw,
            (3, _) if may_cancel => Operation::Cancel,
            (4, Host::Task) if may_cancel => Operation::Expire(patience),
            (4 | 5, Host::Thread) => Operation::Timed(patience),
            (7 | 8, Host::Thread) => Operation::Select,
            (9.., Host::Thread) => Operation::Block,
            _ => Operation::Await,
        }
    }

    /// Polls a future once and, if it is pending, may let others run before it is given up.
    async fn dally<F: Future + Unpin>(&mut self, future: &mut F) -> Poll<F::Output> {
        let result = poll(future);
        if result.is_pending() && self.rng.bool() {
            self.give_way().await;
        }
        result
    }

    /// Lets other threads or tasks run.
    pub async fn give_way(&self) {
        match self.host {
            Host::Thread => thread::yield_now(),
            Host::Task => tokio::task::yield_now().await,
        }
    }

    /// Offers each value of the ledger once, until the port disconnects.
    pub async fn produce(
        mut self,
        port: Sender<Item>,
        producer: usize,
        ledger: Ledger,
    ) -> Vec<Fate> {
        let (mut fates, mut closed) = (Vec::new(), self.rng.bool().then(|| port.closed()));
        let for_tasks = port.clone().into_async();
        for item in ledger.items(producer) {
            let id = item.id;
            let (fate, is_disconnected) = match self.send(&port, &for_tasks, item).await {
                Sending::Done => (Fate::Sent, false),
                Sending::Dropped => (Fate::HandedBack, false),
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

    /// Offers copies of a value until one is sent, or may have been. Tells which; `None` if the port disconnects.
    pub async fn give(&mut self, port: &Sender<Item>, item: &Item) -> Option<bool> {
        let for_tasks = port.clone().into_async();
        loop {
            match self.send(port, &for_tasks, item.clone()).await {
                Sending::Done => return Some(true),
                Sending::Unknown => return Some(false),
                Sending::Back(_, true) => return None,
                Sending::Dropped | Sending::Back(_, false) => {}
            }
        }
    }

    /// Tries until it has a value; `None` if the port disconnects.
    pub async fn take(&mut self, port: &Receiver<Item>) -> Option<Item> {
        let mut for_tasks = port.clone().into_async();
        loop {
            if let Some(item) = self.receive(port, &mut for_tasks, true).await.ok()? {
                return Some(item);
            }
        }
    }

    async fn send(
        &mut self,
        port: &Sender<Item>,
        for_tasks: &AsyncSender<Item>,
        item: Item,
    ) -> Sending {
        let ended = |result: Result<(), reo_rt::SendError<Item>>| {
            result.map_or_else(|error| Sending::Back(error.0, true), |()| Sending::Done)
        };
        let (is_for_tasks, is_shy) = self.pick_handle();
        let start = |item| if is_for_tasks { for_tasks.send(item) } else { port.send_async(item) };
        let cancelled = if is_shy { Sending::Dropped } else { Sending::Unknown };
        match self.pick(true) {
            Operation::Select => {
                self.rival.send(&mut self.rng, port, item).map_or(Sending::Dropped, ended)
            }
            Operation::Block => ended(port.send(item)),
            Operation::Await => ended(start(item).await),
            Operation::Try => match port.try_send(item) {
                Err(error) if error.is_full() => Sending::Back(error.into_inner(), false),
                result => ended(result.map_err(|error| reo_rt::SendError(error.into_inner()))),
            },
            Operation::Timed(patience) => match port.send_timeout(item, patience) {
                Err(error) if error.is_timeout() => Sending::Back(error.into_inner(), false),
                result => ended(result.map_err(|error| reo_rt::SendError(error.into_inner()))),
            },
            Operation::Expire(patience) => {
                timeout(patience, start(item)).await.map_or(cancelled, ended)
            }
            operation @ (Operation::Withdraw | Operation::Cancel) => {
                let mut send = start(item);
                match (self.dally(&mut send).await, operation) {
                    (Poll::Ready(result), _) => ended(result),
                    (Poll::Pending, Operation::Cancel) => cancelled,
                    _ => {
                        let unsent = send.withdraw();
                        assert!(!is_shy || unsent.is_some(), "a value was sent between two polls");
                        unsent.map_or(Sending::Done, |item| Sending::Back(item, false))
                    }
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
        may_give_back: bool,
    ) -> (Vec<Id>, usize) {
        let (mut values, mut operations) = (Vec::new(), 0);
        let mut for_tasks = port.clone().into_async();
        while Some(operations) != limit {
            operations += 1;
            let Ok(item) = self.receive(&port, &mut for_tasks, may_give_back).await else { break };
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
        for_tasks: &mut AsyncReceiver<Item>,
        may_give_back: bool,
    ) -> Result<Option<Item>, RecvError> {
        let (is_for_tasks, is_shy) = self.pick_handle();
        let start = || if is_for_tasks { for_tasks.recv() } else { port.recv_async() };
        // A shy future has taken nothing, so cancelling it leaves the order as it is.
        match self.pick(may_give_back || is_shy) {
            Operation::Select => self.rival.receive(&mut self.rng, port, may_give_back).transpose(),
            Operation::Await if is_for_tasks && self.rng.u8(..4) == 0 => {
                poll_fn(|cx| for_tasks.poll_recv(cx)).await.map(Some)
            }
            Operation::Block => port.recv().map(Some),
            Operation::Await => start().await.map(Some),
            Operation::Try => match port.try_recv() {
                Err(error) if error.is_disconnected() => Err(RecvError),
                result => Ok(result.ok()),
            },
            Operation::Timed(patience) => match port.recv_timeout(patience) {
                Err(error) if error.is_disconnected() => Err(RecvError),
                result => Ok(result.ok()),
            },
            Operation::Expire(patience) => timeout(patience, start()).await.ok().transpose(),
            operation @ (Operation::Withdraw | Operation::Cancel) => {
                let mut receive = start();
                match (self.dally(&mut receive).await, operation) {
                    (Poll::Ready(result), _) => result.map(Some),
                    (Poll::Pending, Operation::Cancel) => Ok(None),
                    _ => {
                        let item = receive.withdraw();
                        assert!(
                            !is_shy || may_give_back || item.is_none(),
                            "a value was taken between two polls"
                        );
                        Ok(item)
                    }
                }
            }
        }
    }
}

/// How a send ended.
enum Sending {
    Done,
    Unknown,
    /// The operation dropped its value, and must have had no effect.
    Dropped,
    /// The value came back, and whether that was because the port is disconnected.
    Back(Item, bool),
}
