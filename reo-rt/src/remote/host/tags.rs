//! Keeps track of which tickets are clones of one value, and of where that value is.

use crossbeam_channel::Sender;
use reo_automata::net::PartId;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::Notice;
use super::source::Source;
use crate::remote::Error;
use crate::remote::wire::{ValueId, Verdict};
use crate::values::Ticket;

/// What all clones of one value share.
#[derive(Default)]
pub(super) struct Tag {
    name: OnceLock<Name>,
    verdicts: Vec<Verdict>,
    /// For a value that has stayed at its site.
    pub source: Option<Source>,
}

/// Tells the host when the last clone has left the connector.
pub(super) struct Name(ValueId, Sender<Notice>);

impl Name {
    pub fn new(value: ValueId, notify: Sender<Notice>) -> Self {
        Self(value, notify)
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        let _ = self.1.send(Notice::Dropped(self.0));
    }
}

impl Tag {
    pub fn new(name: Name, verdicts: Vec<Verdict>, source: Source) -> Self {
        Self { name: name.into(), verdicts, source: Some(source) }
    }

    pub fn name(&self) -> Option<ValueId> {
        self.name.get().map(|name| name.0)
    }

    pub fn christen(&self, name: Name) {
        self.name.get_or_init(|| name);
    }
}

/// The tags of a connector's tickets. There is no table unless the connector is hosted.
#[derive(Default)]
pub(crate) struct Tags(Option<Box<Table>>);

#[derive(Default)]
pub(super) struct Table {
    tags: HashMap<Ticket, Arc<Tag>>,
    /// Whether a site has failed to give a value that the connector's code needed.
    pub has_lost_site: bool,
    /// Why a guard, or code with a memory, has missed a value. No step from then on is sure to be right.
    pub breakdown: Option<Error>,
}

impl Tags {
    #[inline]
    pub(crate) fn is_hosted(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn has_broken_down(&self) -> bool {
        self.0.as_ref().is_some_and(|table| table.breakdown.is_some())
    }

    #[inline]
    pub(crate) fn copied(&mut self, original: Ticket, copy: Ticket) {
        if let Some(table) = &mut self.0 {
            table.share(original, copy);
        }
    }

    #[inline]
    pub(crate) fn removed(&mut self, ticket: Ticket) {
        if let Some(table) = &mut self.0 {
            table.remove(ticket);
        }
    }

    /// What the value's own site has found that a `filter` or `route` says of it.
    pub(crate) fn verdict(&self, ticket: Ticket, part: PartId) -> Option<u32> {
        let mut verdicts = self.get(ticket)?.verdicts.iter();
        verdicts.find(|verdict| verdict.part == part.0).map(|verdict| verdict.choice)
    }

    /// Why a value could not be fetched, if that has been tried.
    pub(crate) fn failure(&self, ticket: Ticket) -> Option<&Error> {
        self.get(ticket)?.source.as_ref()?.failure()
    }

    /// Makes the table, if there is none yet.
    pub(super) fn table(&mut self) -> &mut Table {
        self.0.get_or_insert_default()
    }

    pub(super) fn attach(&mut self, ticket: Ticket, tag: Tag) {
        if ticket != Ticket::NONE {
            self.table().tags.insert(ticket, Arc::new(tag));
        }
    }

    pub(super) fn get(&self, ticket: Ticket) -> Option<&Arc<Tag>> {
        self.0.as_ref()?.tags.get(&ticket)
    }
}

impl Table {
    #[cold]
    fn share(&mut self, original: Ticket, copy: Ticket) {
        let tag = self.tags.entry(original).or_default().clone();
        self.tags.insert(copy, tag);
    }

    #[cold]
    fn remove(&mut self, ticket: Ticket) {
        self.tags.remove(&ticket);
    }
}
