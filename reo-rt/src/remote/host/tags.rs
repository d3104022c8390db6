//! Keeps track of which values are clones of one, and of where that is.

use crossbeam_channel::Sender;
use reo_automata::net::PartId;
use std::sync::{Arc, Mutex, OnceLock};

use super::Notice;
use super::source::Source;
use crate::remote::wire::{ValueId, Verdict};
use crate::remote::{Error, lock};
use crate::value::{Cloners, Moving, Slot};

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

    /// What the value's own site has found that a `filter` or `route` says of it.
    pub fn verdict(&self, part: PartId) -> Option<u32> {
        self.verdicts.iter().find(|verdict| verdict.part == part.0).map(|verdict| verdict.choice)
    }

    /// Why the value could not be fetched, if that has been tried.
    pub fn failure(&self) -> Option<&Error> {
        self.source.as_ref()?.failure()
    }
}

/// Stands in a hosted connector for a value that has a tag. Steps move it like any other.
pub(super) struct Tagged {
    /// Empty while the value is at another site.
    pub value: Slot,
    pub tag: Arc<Tag>,
}

/// Stands for what a function would have made of a value that it could not get.
#[derive(Clone)]
pub(super) struct Lost(pub Error);

/// What has gone wrong with the values of a hosted connector.
#[derive(Default)]
pub(super) struct Trouble {
    /// Whether a site has failed to give a value that the connector's code needed.
    pub has_lost_site: bool,
    /// Why a guard, or code with a memory, has missed a value. No step from then on is sure to be right.
    pub breakdown: Option<Error>,
}

/// Takes the tag off the value of a slot. That leaves it empty if the value is at another site.
pub(super) fn untag(slot: &mut Slot) -> Option<Arc<Tag>> {
    let Tagged { mut value, tag } = slot.is::<Tagged>().then(|| slot.take().into_inner())?;
    value.move_to(slot);
    Some(tag)
}

pub(super) fn retag(slot: &mut Slot, tag: Option<Arc<Tag>>) {
    if let Some(tag) = tag {
        let value = slot.split_off();
        slot.put(Moving::new(Tagged { value, tag }));
    }
}

/// The tag of a value that is at another site.
pub(super) fn away(slot: &Slot) -> Option<&Arc<Tag>> {
    let tagged = slot.is::<Tagged>().then(|| slot.get::<Tagged>())?;
    tagged.value.is_empty().then_some(&tagged.tag)
}

/// Puts a value that has arrived in place of its name, or tells why there is none.
pub(super) fn fetch(slot: &mut Slot, trouble: &Mutex<Trouble>) -> Result<(), Error> {
    if slot.is::<Lost>() {
        return Err(slot.get::<Lost>().0.clone());
    }
    let Some(source) = away(slot).and_then(|tag| tag.source.as_ref()) else { return Ok(()) };
    let value = source.read();
    lock(trouble).has_lost_site |= matches!(value, Err(Error::ValueLost));
    let (mut value, tag) = (value?, untag(slot));
    value.move_to(slot);
    retag(slot, tag);
    Ok(())
}

/// Clones a value, or only its tag if it is at another site.
pub(super) fn copy(cloners: &Cloners, original: &mut Slot, copy: &mut Slot) {
    if original.is::<Lost>() {
        return copy.put(Moving::new(original.get::<Lost>().clone()));
    }
    let tag = untag(original).unwrap_or_default();
    if !original.is_empty() {
        cloners.copy(original, copy);
    }
    retag(original, Some(tag.clone()));
    retag(copy, Some(tag));
}
