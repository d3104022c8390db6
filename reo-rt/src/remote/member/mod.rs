//! One site's side of the conversation with the host. The host's own process has one too.

mod attach;
mod port;
mod preview;
mod requests;

use crossbeam_channel::{Sender, unbounded};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Poll, Waker};
use std::thread;
use std::time::Instant;

use super::depot::Depot;
use super::network::Network;
use super::wire::{Answer, Delivery, Outcome, PortId, Request, RequestId, ToHost, ToMember};
use super::{Error, lock, spawn};
pub(super) use attach::attach;
pub(super) use port::{FarPort, Twin};
use requests::{Effect, Received, Reply, Requests, Waiter};

pub(super) struct Member {
    pub network: Arc<Network>,
    pub depot: Arc<Depot>,
    to_host: Box<dyn Fn(ToHost) + Send + Sync>,
    requests: Mutex<Requests>,
    /// The fault of the first value that a bridge, stream or iterator has gone past.
    skipped: OnceLock<Error>,
    has_lost_parties: AtomicBool,
    /// Waking may run or drop a task, and so wait for an answer. So the threads that handle messages leave it to another.
    wakers: Sender<Waker>,
}

impl Member {
    pub fn new(
        network: Arc<Network>,
        depot: Arc<Depot>,
        to_host: impl Fn(ToHost) + Send + Sync + 'static,
    ) -> Self {
        let (wakers, queue) = unbounded::<Waker>();
        let wake = |waker: Waker| drop(catch_unwind(AssertUnwindSafe(|| waker.wake())));
        spawn("reo-wake", move || queue.into_iter().for_each(wake));
        let (requests, skipped, has_lost_parties) = Default::default();
        Self {
            network,
            depot,
            to_host: Box::new(to_host),
            requests,
            skipped,
            has_lost_parties,
            wakers,
        }
    }

    fn requests(&self) -> MutexGuard<'_, Requests> {
        lock(&self.requests)
    }

    /// Every request that is started must be polled until it is ready, waited for, or abandoned.
    pub fn start(&self, request: Request) -> RequestId {
        let (id, answered) = self.requests().open(&request);
        if !answered {
            (self.to_host)(ToHost::Request(id, request));
        }
        id
    }

    /// A request that has failed before it could be made.
    pub fn refuse(&self, error: Error) -> RequestId {
        self.requests().open_refused(error)
    }

    fn poll(&self, id: RequestId, waker: &Waker) -> Poll<Reply> {
        let mut waiter = Some(Waiter::Task(waker.clone()));
        // The waker that this replaces is dropped after the lock is released.
        let reply = self.requests().take(id, &mut waiter);
        reply.map_or(Poll::Pending, Poll::Ready)
    }

    /// Past the deadline the request is withdrawn, and this waits for the host to say what came first.
    fn wait(&self, id: RequestId, mut deadline: Option<Instant>) -> Reply {
        loop {
            let mut waiter = Some(Waiter::Thread(thread::current()));
            let reply = self.requests().take(id, &mut waiter);
            if let Some(reply) = reply {
                return reply;
            }
            match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                None => thread::park(),
                Some(left) if !left.is_zero() => thread::park_timeout(left),
                Some(_) => {
                    deadline = None;
                    (self.to_host)(ToHost::Withdraw(id));
                }
            }
        }
    }

    pub fn call(&self, request: Request) -> Outcome {
        self.wait(self.start(request), None).outcome
    }

    /// Withdraws a request without waiting. What it has received goes to the port's next receive.
    fn abandon(&self, id: RequestId) {
        // The waker is dropped after the lock is released.
        drop(self.update(|requests| requests.abandon(id)));
    }

    fn give_back(&self, port: PortId, values: Received) {
        self.update(|requests| requests.give_back(port, values));
    }

    fn note_skipped(&self, fault: &Error) {
        self.skipped.get_or_init(|| fault.clone());
    }

    pub fn skipped(&self) -> Option<Error> {
        self.skipped.get().cloned()
    }

    pub fn has_lost_parties(&self) -> bool {
        self.has_lost_parties.load(Relaxed)
    }

    pub fn has_ended(&self) -> bool {
        self.requests().has_ended()
    }

    pub fn fault(&self) -> Option<Error> {
        self.requests().fault.clone()
    }

    /// Returns when the host has let this site go, or is lost.
    pub fn leave(&self) {
        let farewell = self.requests().open_farewell();
        (self.to_host)(ToHost::Leave);
        self.wait(farewell, None);
    }

    pub fn handle(self: &Arc<Self>, message: ToMember) {
        match message {
            ToMember::Answer(id, answer) => self.on_answer(id, answer),
            ToMember::PartiesLost => self.has_lost_parties.store(true, Relaxed),
            ToMember::Forget(value) => self.depot.forget(value),
            ToMember::Fault(fault) => self.requests().fault = Some(fault),
            ToMember::Goodbye { ended } => self.end(ended),
        }
    }

    fn on_answer(self: &Arc<Self>, id: RequestId, Answer { outcome, sent, received }: Answer) {
        let mut kept = Vec::new();
        self.update(|requests| {
            let first = requests.answer(id, outcome, sent, received.len());
            for (rank, (index, delivery)) in (first..).zip(received.into_iter().enumerate()) {
                match delivery {
                    Delivery::Inline(payload) => requests.deliver(id, rank, Ok(payload)),
                    Delivery::Failed(error) => requests.deliver(id, rank, Err(error)),
                    Delivery::Kept(value, holder) => kept.push((rank, index, value, holder)),
                }
            }
        });
        for (rank, index, value, holder) in kept {
            let member = self.clone();
            self.depot.obtain(value, holder, move |payload| {
                (member.to_host)(ToHost::Fetched(id, index));
                member.update(|it| it.deliver(id, rank, payload.ok_or(Error::ValueLost)));
            });
        }
    }

    /// Fails what is pending and all that follows: as an orderly end on the ports in `ended`, else with a cause.
    pub fn end(&self, ended: Vec<PortId>) {
        self.update(|requests| requests.end(ended));
    }

    fn update<R>(&self, change: impl FnOnce(&mut Requests) -> R) -> R {
        let mut requests = self.requests();
        let result = change(&mut requests);
        let effects = std::mem::take(&mut requests.effects);
        drop(requests);
        for effect in effects {
            match effect {
                Effect::Wake(Waiter::Thread(thread)) => thread.unpark(),
                Effect::Wake(Waiter::Task(waker)) => {
                    self.wakers
                        .send(waker)
                        .expect("the thread runs for as long as the member exists");
                }
                Effect::Withdraw(id) => (self.to_host)(ToHost::Withdraw(id)),
            }
        }
        result
    }
}
