//! Moves large values from the site that holds them to a site that reads them, once.

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use super::link::{Handler, Link, LinkId, Stake};
use super::network::Network;
use super::store::Store;
use super::wire::{Address, Message, Payload, SiteId, ValueId};
use super::{lock, spawn};

/// So often a route between two members is looked at: closed if it was not used, and tried anew if there was none.
const ROUTE_TIME: Duration = Duration::from_secs(10);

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
    arriving: HashMap<ValueId, Arrival>,
    /// The links between the host and its members.
    neighbours: HashMap<SiteId, Arc<Link>>,
    /// From this member to others.
    routes: HashMap<SiteId, Route>,
}

struct Arrival {
    holder: Address,
    /// Where it has been asked for, if it has.
    link: Option<LinkId>,
    waiters: Vec<Waiter>,
}

struct Route {
    way: Way,
    is_used: bool,
    /// Dropping it ends the route's thread.
    _keeper: Sender<()>,
}

enum Way {
    Unknown,
    Direct(Arc<Link>),
    ThroughHost,
}

impl Depot {
    pub fn new(network: &Arc<Network>, host: SiteId) -> Arc<Self> {
        let (arriving, neighbours, routes) = Default::default();
        let store = Store::new(network.config.cache);
        let state = State { store, last_serial: 0, arriving, neighbours, routes };
        Arc::new(Self { network: network.clone(), host, state: Mutex::new(state) })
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

    pub fn add_neighbour(&self, link: &Arc<Link>) {
        lock(&self.state).neighbours.insert(link.peer, link.clone());
    }

    /// A handler that sees to values itself, and leaves other messages, and the end of a link, to `rest`.
    pub fn handler(
        self: &Arc<Self>,
        rest: impl Fn(&Arc<Link>, Option<Message>) + Send + Sync + 'static,
    ) -> Handler {
        let depot = self.clone();
        Arc::new(move |link, message| match message {
            Some(Message::Fetch(id, holder)) => depot.serve(link, id, holder),
            Some(Message::Value(id, payload)) => depot.arrive(id, payload),
            Some(_) => rest(link, message),
            None => {
                // First, so that whoever misses a value can be told of the lost site.
                rest(link, None);
                depot.lose(link);
            }
        })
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
            (Entry::Occupied(arrival), _) => arrival.into_mut().waiters.push(Box::new(then)),
            (Entry::Vacant(arrival), Some(holder)) if here.is_none() => {
                arrival.insert(Arrival { holder, link: None, waiters: vec![Box::new(then)] });
                self.ask(state, vec![id]);
            }
            _ => {
                drop(state);
                then(here);
            }
        }
    }

    /// Asks for each value by the best way that is left.
    fn ask(self: &Arc<Self>, mut state: MutexGuard<'_, State>, mut wanted: Vec<ValueId>) {
        // In the order in which they were made, which is mostly that in which they are read.
        wanted.sort_unstable_by_key(|id| id.serial);
        wanted.retain(|&id| !self.ask_for(&mut state, id));
        drop(state);
        wanted.into_iter().for_each(|lost| self.arrive(lost, None));
    }

    /// Tells whether the value may yet come.
    fn ask_for(self: &Arc<Self>, state: &mut State, id: ValueId) -> bool {
        let State { arriving, neighbours, routes, .. } = state;
        let arrival = arriving.get_mut(&id).expect("it is wanted");
        let holder = arrival.holder;
        let mut send = |link: &Arc<Link>| {
            arrival.link = Some(link.id);
            link.send(Message::Fetch(id, holder))
        };
        if [holder.site, self.network.address.site].contains(&self.host) {
            return neighbours.get(&holder.site).is_some_and(send);
        }
        let Some(host) = neighbours.get(&self.host) else { return false };
        let route = routes.entry(holder.site).or_insert_with(|| {
            let (depot, (_keeper, dropped)) = (self.clone(), bounded(0));
            spawn("reo-route", move || depot.keep_route(holder, &dropped));
            Route { way: Way::Unknown, is_used: false, _keeper }
        });
        route.is_used |= matches!(route.way, Way::Direct(_));
        match &route.way {
            Way::Unknown => true,
            Way::Direct(link) if send(link) => true,
            _ => send(host),
        }
    }

    fn arrive(&self, id: ValueId, payload: Option<Payload>) {
        let mut state = lock(&self.state);
        let Some(arrival) = state.arriving.remove(&id) else { return };
        if let Some(payload) = &payload {
            state.store.cache(id, payload.clone());
        }
        drop(state);
        arrival.waiters.into_iter().for_each(|waiter| waiter(payload.clone()));
    }

    fn serve(self: &Arc<Self>, link: &Arc<Link>, id: ValueId, holder: Address) {
        let (me, link) = (self.network.address.site, link.clone());
        let relay = (me == self.host && holder.site != me).then_some(holder);
        self.obtain(id, relay, move |payload| _ = link.send(Message::Value(id, payload)));
    }

    /// Takes in that a link has ended.
    pub fn lose(self: &Arc<Self>, link: &Link) {
        let mut state = lock(&self.state);
        state.neighbours.retain(|_, neighbour| neighbour.id != link.id);
        if let Some(Route { way, .. }) = state.routes.get_mut(&link.peer)
            && matches!(way, Way::Direct(direct) if direct.id == link.id)
        {
            *way = Way::ThroughHost;
        }
        let asked = state.arriving.iter().filter(|(_, it)| it.link == Some(link.id));
        let asked = asked.map(|(&id, _)| id).collect();
        self.ask(state, asked);
    }

    /// Ends all routes, and gives up the values that are on their way.
    pub fn close(self: &Arc<Self>) {
        let mut state = lock(&self.state);
        state.neighbours.clear();
        state.routes.clear();
        let wanted = state.arriving.keys().copied().collect();
        self.ask(state, wanted);
    }

    /// Connecting takes time, so each route has a thread, and a holder that hangs delays only its own values.
    fn keep_route(self: &Arc<Self>, holder: Address, dropped: &Receiver<()>) {
        let direct = holder.loopback.and_then(|port| self.network.open_direct(port));
        let network = direct.as_ref().unwrap_or(&self.network);
        let connect = || network.connect(holder.site, Stake::Shortcut, self.handler(|_, _| {}));
        let link = network.reaches(holder.site).then(connect);

        let mut state = lock(&self.state);
        if let Some(route) = state.routes.get_mut(&holder.site) {
            route.way = link.clone().map_or(Way::ThroughHost, Way::Direct);
        }
        let unasked = state.arriving.iter().filter(|(_, it)| it.link.is_none());
        let unasked = unasked.map(|(&id, _)| id).collect();
        self.ask(state, unasked);

        while dropped.recv_timeout(ROUTE_TIME) == Err(RecvTimeoutError::Timeout) {
            let State { arriving, routes, .. } = &mut *lock(&self.state);
            let is_busy = |link: &Arc<Link>| arriving.values().any(|it| it.link == Some(link.id));
            if let Entry::Occupied(mut route) = routes.entry(holder.site)
                && !std::mem::take(&mut route.get_mut().is_used)
                && !link.as_ref().is_some_and(is_busy)
            {
                route.remove();
            }
        }
        link.inspect(|link| link.close());
        direct.inspect(|network| network.close());
    }
}
