//! The large values at one site: those that it holds for others, and a bounded cache of those that it has fetched.

use std::collections::{BTreeMap, HashMap};

use super::wire::{Payload, ValueId};

pub(super) struct Store {
    /// Never evicted: these count against the connector's buffers, as they would in one process.
    held: HashMap<ValueId, Payload>,
    cached: HashMap<ValueId, (Use, Payload)>,
    by_last_use: BTreeMap<Use, ValueId>,
    uses: Use,
    room: usize,
    capacity: usize,
}

type Use = u64;

impl Store {
    pub fn new(capacity: usize) -> Self {
        let (held, cached, by_last_use) = Default::default();
        Self { held, cached, by_last_use, uses: 0, room: capacity, capacity }
    }

    pub fn hold(&mut self, id: ValueId, payload: Payload) {
        self.evict(id);
        self.held.insert(id, payload);
    }

    /// Evicts the least recently used values to make room.
    pub fn cache(&mut self, id: ValueId, payload: Payload) {
        self.evict(id);
        if payload.len() > self.capacity {
            return;
        }
        while self.room < payload.len()
            && let Some((_, &oldest)) = self.by_last_use.first_key_value()
        {
            self.evict(oldest);
        }
        self.room -= payload.len();
        self.uses += 1;
        self.by_last_use.insert(self.uses, id);
        self.cached.insert(id, (self.uses, payload));
    }

    pub fn get(&mut self, id: ValueId) -> Option<Payload> {
        if let Some(payload) = self.held.get(&id) {
            return Some(payload.clone());
        }
        let payload = self.evict(id)?;
        self.cache(id, payload.clone());
        Some(payload)
    }

    pub fn forget(&mut self, id: ValueId) {
        self.held.remove(&id);
        self.evict(id);
    }

    fn evict(&mut self, id: ValueId) -> Option<Payload> {
        let (last_use, payload) = self.cached.remove(&id)?;
        self.by_last_use.remove(&last_use);
        self.room += payload.len();
        Some(payload)
    }
}

#[cfg(test)]
mod tests {
    use super::super::wire::SiteId;
    use super::*;

    fn id(serial: u64) -> ValueId {
        ValueId { origin: SiteId(1), serial }
    }

    #[test]
    fn the_cache_evicts_the_least_recently_used_and_never_what_is_held() {
        let ten = || Payload::from(vec![0; 10]);
        let mut store = Store::new(25);
        store.hold(id(0), ten());
        store.cache(id(1), ten());
        store.cache(id(2), ten());
        store.get(id(1));
        store.cache(id(3), ten());
        store.cache(id(4), vec![0; 26].into());
        assert_eq!(
            [0, 1, 2, 3, 4].map(|n| store.get(id(n)).is_some()),
            [true, true, false, true, false]
        );

        (0..5).for_each(|n| store.forget(id(n)));
        assert_eq!((store.room, store.held.len(), store.by_last_use.len()), (25, 0, 0));
    }
}
