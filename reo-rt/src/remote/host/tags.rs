//! Lets the connector work on values that are elsewhere, and keeps track of which tickets are clones of one value.

use crossbeam_channel::Sender;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::Notice;
use crate::engine::Locked;
use crate::remote::wire::{ValueId, Verdict};
use crate::values::{Function, Ticket, Values};

/// Stands in the connector for a value that has stayed at its site.
#[derive(Clone)]
pub(super) struct Elsewhere;

/// What all clones of one value share.
#[derive(Default)]
pub(super) struct Tag {
    name: OnceLock<Name>,
    verdicts: Vec<Verdict>,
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
    pub fn new(name: Name, verdicts: Vec<Verdict>) -> Self {
        Self { name: name.into(), verdicts }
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
struct Table(HashMap<Ticket, Arc<Tag>>);

impl Tags {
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

    pub(super) fn attach(&mut self, ticket: Ticket, tag: Option<Arc<Tag>>) {
        if let Some(tag) = tag.filter(|_| ticket != Ticket::NONE) {
            self.0.get_or_insert_default().0.insert(ticket, tag);
        }
    }

    pub(super) fn get(&self, ticket: Ticket) -> Option<&Arc<Tag>> {
        self.0.as_ref()?.0.get(&ticket)
    }
}

impl Table {
    #[cold]
    fn share(&mut self, original: Ticket, copy: Ticket) {
        let tag = self.0.entry(original).or_default().clone();
        self.0.insert(copy, tag);
    }

    #[cold]
    fn remove(&mut self, ticket: Ticket) {
        self.0.remove(&ticket);
    }
}

/// Prepares a connector for being hosted.
pub(super) fn install(engine: &mut Locked<'_>) {
    engine.retire_lanes();
    engine.state.values.tags.0.get_or_insert_default();
    engine.state.values.allow_copies::<Elsewhere>();
    for part in engine.net.parts() {
        let choices = engine.net.alternatives(part).end;
        let function = &mut engine.state.extras[part.index()].function;
        *function =
            function.take().map(|inner| Box::new(Previewed { inner, part: part.0, choices }) as _);
    }
}

/// A part's function, which answers for a value that is elsewhere with what that value's site has found.
///
/// A site sends the value along if any other code may need it. The search for a step can still show a stand-in to code
/// behind a filter that has rejected it. That step will not fire, so any answer will do.
struct Previewed {
    inner: Box<dyn Function>,
    part: u32,
    choices: u32,
}

fn stand_in(values: &Values, args: &[Ticket]) -> Option<Ticket> {
    args.iter().copied().find(|&ticket| values.is::<Elsewhere>(ticket))
}

impl Function for Previewed {
    fn choose(&mut self, values: &Values, test: u32, closed: u64, args: &[Ticket]) -> u32 {
        let Some(ticket) = stand_in(values, args) else {
            return self.inner.choose(values, test, closed, args);
        };
        let mut verdicts = values.tags.get(ticket).into_iter().flat_map(|tag| &tag.verdicts);
        verdicts
            .find(|verdict| verdict.part == self.part && verdict.choice < self.choices)
            .map_or(0, |verdict| verdict.choice)
    }

    fn call(
        &mut self,
        values: &mut Values,
        alternative: u32,
        args: &[Ticket],
        results: &mut [Ticket],
    ) {
        if values.is_lending && stand_in(values, args).is_some() {
            results.fill_with(|| values.put(Elsewhere));
        } else {
            self.inner.call(values, alternative, args, results);
        }
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        if stand_in(values, args).is_none() {
            return self.inner.undo(values, args, results);
        }
        results.iter().for_each(|&result| values.discard(result));
        true
    }
}
