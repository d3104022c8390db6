//! Moves large values from the site that holds them to a site that reads them, once.

use crossbeam_channel::{Receiver, Sender, unbounded};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use zenoh::qos::{CongestionControl, Priority};
use zenoh::query::{ConsolidationMode, Query};
use zenoh::{Session, Wait};

use super::network::Network;
use super::store::Store;
use super::wire::{self, Address, Fetch, Payload, SiteId, ValueId};
use super::{Error, lock, spawn};

/// How long one value may take on top of the lease. A dead holder is noticed by its lease, long before.
const TRANSFER_TIME: Duration = Duration::from_secs(120);

/// A fetcher with nothing to do for this long ends, and closes its connection.
const IDLE_TIME: Duration = Duration::from_secs(10);

/// Gets the value, or `None` if it is lost.
type Waiter = Box<dyn FnOnce(Option<Payload>) + Send>;

pub(super) struct Depot {
    network: Arc<Network>,
    host: SiteId,
    state: Mutex<State>,
}

struct State {
    store: Store,
    last_serial: u64,
    /// Those who wait for each value that is on its way.
    arriving: HashMap<ValueId, Vec<Waiter>>,
    /// A thread for each holder, so that one which hangs delays only its own values.
    fetchers: HashMap<Address, Sender<ValueId>>,
}

impl Depot {
    /// Starts to serve this site's values, until its session is closed.
    pub fn open(network: &Arc<Network>, host: SiteId) -> Result<Arc<Self>, Error> {
        let state = State {
            store: Store::new(network.config.cache),
            last_serial: 0,
            arriving: HashMap::new(),
            fetchers: HashMap::new(),
        };
        let depot = Arc::new(Self { network: network.clone(), host, state: Mutex::new(state) });
        let (queries, queue) = unbounded();
        let queryable =
            network.session().declare_queryable(network.value_key(network.address.site));
        queryable
            .callback(move |query| drop(queries.send(query)))
            .background()
            .wait()
            .map_err(Error::network)?;
        // A large reply waits for the connection, which Zenoh's own threads must not do.
        let server = depot.clone();
        spawn("reo-serve", move || queue.into_iter().for_each(|query| server.serve(query)));
        Ok(depot)
    }

    /// Keeps a value made at this site until it is forgotten.
    pub fn hold_new(&self, payload: Payload) -> ValueId {
        let mut state = lock(&self.state);
        state.last_serial += 1;
        let id = ValueId { origin: self.network.address.site, serial: state.last_serial };
        state.store.hold(id, payload);
        id
    }

    pub fn hold(&self, id: ValueId, payload: Payload) {
        lock(&self.state).store.hold(id, payload);
    }

    pub fn forget(&self, id: ValueId) {
        lock(&self.state).store.forget(id);
    }

    /// Calls `then` with the value: at once if it is here, else from another thread when it has arrived.
    pub fn obtain(
        self: &Arc<Self>,
        id: ValueId,
        holder: Option<Address>,
        then: impl FnOnce(Option<Payload>) + Send + 'static,
    ) {
        let mut state = lock(&self.state);
        let here = state.store.get(id);
        match (state.arriving.entry(id), holder) {
            (Entry::Occupied(waiters), _) => waiters.into_mut().push(Box::new(then)),
            (Entry::Vacant(waiters), Some(holder)) if here.is_none() => {
                waiters.insert(vec![Box::new(then)]);
                let fetcher = state.fetchers.entry(holder).or_insert_with(|| {
                    let (depot, (fetcher, wanted)) = (self.clone(), unbounded());
                    spawn("reo-fetch", move || depot.fetch_from(holder, &wanted));
                    fetcher
                });
                fetcher.send(id).expect("a fetcher runs for as long as it is listed");
            }
            _ => {
                drop(state);
                then(here);
            }
        }
    }

    /// Lets the fetchers end.
    pub fn close(&self) {
        lock(&self.state).fetchers.clear();
    }

    fn fetch_from(&self, holder: Address, wanted: &Receiver<ValueId>) {
        let neighbour = [holder.site, self.network.address.site].contains(&self.host);
        let mut direct = holder
            .loopback
            .filter(|_| !neighbour)
            .and_then(|port| self.network.config.open_direct(port));
        while let Some(value) = self.next_wanted(holder, wanted) {
            let fetch = Fetch { holder, value };
            let mut payload =
                self.query(direct.as_ref().unwrap_or(self.network.session()), holder.site, &fetch);
            if payload.is_none() && !neighbour {
                // Or else Zenoh would go on trying to connect to a port that the holder has given up.
                direct = None;
                // The network may have no route between two members, but each has one to the host.
                payload = self.query(self.network.session(), self.host, &fetch);
            }
            let mut state = lock(&self.state);
            if let Some(payload) = &payload {
                state.store.cache(value, payload.clone());
            }
            let waiters = state.arriving.remove(&value).unwrap_or_default();
            drop(state);
            waiters.into_iter().for_each(|waiter| waiter(payload.clone()));
        }
    }

    fn next_wanted(&self, holder: Address, wanted: &Receiver<ValueId>) -> Option<ValueId> {
        wanted.recv_timeout(IDLE_TIME).ok().or_else(|| {
            // Under the lock, so that nothing is asked of a fetcher which has decided to end.
            let mut state = lock(&self.state);
            let late = wanted.try_recv().ok();
            if late.is_none() {
                state.fetchers.remove(&holder);
            }
            late
        })
    }

    fn query(&self, session: &Session, site: SiteId, fetch: &Fetch) -> Option<Payload> {
        let replies = session
            .get(self.network.value_key(site))
            .payload(wire::frame(fetch))
            .consolidation(ConsolidationMode::None)
            .congestion_control(CongestionControl::Block)
            // The reply inherits this, so operations overtake large values.
            .priority(Priority::DataLow)
            .express(true)
            .timeout(self.network.config.lease + TRANSFER_TIME)
            .wait();
        let reply = replies.ok()?.recv().ok()?;
        let payload = wire::unframe(&reply.result().ok()?.payload().to_bytes());
        self.network.received.count(payload.as_ref());
        payload
    }

    /// A query that is dropped without a reply tells its sender that the value is not to be had.
    fn serve(self: &Arc<Self>, query: Query) {
        let Some(Fetch { holder, value }) =
            query.payload().and_then(|frame| wire::unframe(&frame.to_bytes()))
        else {
            return;
        };
        let me = self.network.address.site;
        let relay = (me == self.host && holder.site != me).then_some(holder);
        let network = self.network.clone();
        self.obtain(value, relay, move |payload| {
            if let Some(payload) = payload {
                network.sent.count(Some(&payload));
                // A reader that has gone needs no reply.
                let _ = query.reply(query.key_expr(), wire::frame(&payload)).express(true).wait();
            }
        });
    }
}
