//! The host's record of which site holds each large value, and of who still needs it.

use std::collections::{HashMap, HashSet};

use crate::remote::wire::{RequestId, SiteId, ValueId};

#[derive(Default)]
pub(super) struct Ledger {
    values: HashMap<ValueId, Record>,
    /// The value of each transfer, with its holder and its reader.
    transfers: HashMap<Transfer, (ValueId, [SiteId; 2])>,
    /// How many transfers each site takes part in.
    busy: HashMap<SiteId, usize>,
    forgotten: Vec<(SiteId, ValueId)>,
}

#[derive(Default)]
struct Record {
    /// The connector's tickets, which count as one, and the transfers.
    uses: usize,
    in_connector: bool,
    /// Readers are sent to the last.
    holders: Vec<SiteId>,
    /// Every site that may have a copy.
    copies: HashSet<SiteId>,
}

/// A reason why a value is being fetched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Transfer {
    /// For this place in the answer to a request.
    Delivery(SiteId, RequestId, usize),
    /// The host takes over a value from a site that is leaving.
    Handover(ValueId),
}

impl Ledger {
    /// Notes that `holder` has a value which is in the connector.
    pub fn enter(&mut self, value: ValueId, holder: SiteId) {
        let record = self.values.entry(value).or_insert_with(|| Record {
            uses: 1,
            in_connector: true,
            ..Record::default()
        });
        record.holders.push(holder);
        record.copies.insert(holder);
    }

    pub fn contains(&self, value: ValueId) -> bool {
        self.values.contains_key(&value)
    }

    /// The connector has dropped its last ticket for `value`.
    pub fn exit(&mut self, value: ValueId) {
        if let Some(record) = self.values.get_mut(&value) {
            record.in_connector = false;
        }
        self.release(value);
    }

    /// Keeps `value` until the transfer has finished, and tells where `reader` gets it.
    pub fn start(&mut self, transfer: Transfer, value: ValueId, reader: SiteId) -> Option<SiteId> {
        self.finish(transfer);
        let record = self.values.get_mut(&value)?;
        record.uses += 1;
        record.copies.insert(reader);
        let holder = record.holders.last().copied();
        let sites = [holder.unwrap_or(reader), reader];
        self.transfers.insert(transfer, (value, sites));
        for site in sites {
            *self.busy.entry(site).or_default() += 1;
        }
        holder
    }

    pub fn finish(&mut self, transfer: Transfer) {
        let Some((value, sites)) = self.transfers.remove(&transfer) else { return };
        for site in sites {
            self.busy.entry(site).and_modify(|count| *count -= 1);
        }
        self.release(value);
    }

    /// The values in the connector that only `site` holds.
    pub fn owed_by(&self, site: SiteId) -> Vec<ValueId> {
        let owed = self
            .values
            .iter()
            .filter(|(_, record)| record.in_connector && record.holders == [site]);
        owed.map(|(&value, _)| value).collect()
    }

    pub fn is_busy(&self, site: SiteId) -> bool {
        self.busy.get(&site).is_some_and(|&count| count > 0)
    }

    pub fn has_transfers(&self) -> bool {
        !self.transfers.is_empty()
    }

    pub fn remove_site(&mut self, site: SiteId) {
        let deliveries = self
            .transfers
            .keys()
            .filter(|t| matches!(t, Transfer::Delivery(to, ..) if *to == site));
        for transfer in deliveries.copied().collect::<Vec<_>>() {
            self.finish(transfer);
        }
        self.busy.remove(&site);
        for record in self.values.values_mut() {
            record.holders.retain(|&holder| holder != site);
        }
    }

    /// The copies that nobody will ask for again, each once.
    pub fn take_forgotten(&mut self) -> Vec<(SiteId, ValueId)> {
        std::mem::take(&mut self.forgotten)
    }

    fn release(&mut self, value: ValueId) {
        let Some(record) = self.values.get_mut(&value) else { return };
        record.uses -= 1;
        if record.uses == 0 {
            self.forgotten.extend(record.copies.iter().map(|&site| (site, value)));
            self.values.remove(&value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOST: SiteId = SiteId(0);
    const MAKER: SiteId = SiteId(1);
    const READER: SiteId = SiteId(2);
    const VALUE: ValueId = ValueId { origin: MAKER, serial: 1 };
    const DELIVERY: Transfer = Transfer::Delivery(READER, RequestId(1), 0);

    #[test]
    fn a_value_is_forgotten_after_its_last_ticket_and_its_last_transfer() {
        let endings: [fn(&mut Ledger); 2] =
            [|ledger| ledger.finish(DELIVERY), |ledger| ledger.remove_site(READER)];
        for end in endings {
            let mut ledger = Ledger::default();
            ledger.enter(VALUE, MAKER);
            assert_eq!(ledger.start(DELIVERY, VALUE, READER), Some(MAKER));
            ledger.exit(VALUE);
            assert!(ledger.take_forgotten().is_empty() && ledger.is_busy(MAKER));
            assert!(
                ledger.owed_by(MAKER).is_empty(),
                "its reader is fetching it, so the host need not"
            );

            end(&mut ledger);
            assert_eq!(
                HashSet::from_iter(ledger.take_forgotten()),
                HashSet::from([(MAKER, VALUE), (READER, VALUE)])
            );
            assert!(!ledger.is_busy(MAKER) && !ledger.contains(VALUE) && !ledger.has_transfers());
        }
    }

    #[test]
    fn a_value_outlives_its_maker_only_if_it_was_handed_over() {
        for holder in [None, Some(HOST)] {
            let mut ledger = Ledger::default();
            ledger.enter(VALUE, MAKER);
            assert_eq!(ledger.owed_by(MAKER), [VALUE]);
            holder.into_iter().for_each(|holder| ledger.enter(VALUE, holder));
            ledger.remove_site(MAKER);
            assert_eq!(ledger.start(DELIVERY, VALUE, READER), holder);
        }
    }
}
