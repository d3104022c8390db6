//! Lets a connector's functions and guards work on values that are elsewhere, or lost.

use reo_automata::net::{Call, Flow, Net, PartId};
use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::tags::{self, Lost, Tag, Trouble, retag, untag};
use crate::layout::Layout;
use crate::region::{Agenda, Body, Finder, Regions};
use crate::remote::{Error, lock};
use crate::time::Timer;
use crate::value::{Function, SlotId, Values};

/// Prepares parts for being hosted, or tells those that are of their new layout.
pub(super) fn adopt(
    layout: &Layout,
    regions: &mut Regions,
    parts: Range<u32>,
    trouble: &Arc<Mutex<Trouble>>,
) {
    for part in parts.map(PartId) {
        for place in layout.places(part) {
            let region = &mut regions[place.region];
            // A list would run guards without first finding out whether their values are worth fetching.
            if region.state.values.copier.replace(tags::copy).is_none() {
                region.finder =
                    Finder::Lazy(Agenda::new(&layout.regions[place.region.index()], None));
            }
            let body = &mut regions.cell(place).body;
            if let Body::Function(function, _) = body
                && let Some(hosted) = (&mut **function as &mut dyn Any).downcast_mut::<Hosted>()
            {
                (hosted.part, hosted.net) = (part, layout.net.clone());
                continue;
            }
            *body = match std::mem::take(body) {
                Body::Function(inner, ended) => {
                    let (net, trouble) = (layout.net.clone(), trouble.clone());
                    Body::Function(
                        Box::new(Hosted { inner, part, net, trouble, lent: Vec::new() }),
                        ended,
                    )
                }
                other => other,
            };
        }
    }
}

/// A part's function, which runs only on values that are here, and sees no tags.
///
/// A value that is not to be had gives [`Lost`] results. They go the way that the real ones would
/// have gone, to a receive that tells of the loss. Where that way, or some memory, depends on what the
/// value was, the connector breaks down.
struct Hosted {
    inner: Box<dyn Function>,
    part: PartId,
    net: Arc<Net>,
    trouble: Arc<Mutex<Trouble>>,
    /// The tags of the arguments that it has taken for a guard, and will give back.
    lent: Vec<(SlotId, Arc<Tag>)>,
}

impl Hosted {
    fn fetch(&self, values: &mut Values, args: &[SlotId]) -> Result<(), Error> {
        args.iter().try_for_each(|&arg| tags::fetch(&mut values[arg], &self.trouble))
    }

    fn break_down(&self, cause: &Error) {
        lock(&self.trouble).breakdown.get_or_insert_with(|| Error::Stopped(cause.to_string()));
    }

    /// Runs the real function on its arguments without their tags.
    fn untagged<R>(
        &mut self,
        values: &mut Values,
        args: &[SlotId],
        run: impl FnOnce(&mut dyn Function, &mut Values) -> R,
    ) -> R {
        let tags: Vec<_> =
            args.iter().filter_map(|&it| Some((it, untag(&mut values[it])?))).collect();
        let result = run(&mut *self.inner, values);
        for (arg, tag) in tags {
            if !values[arg].is_empty() {
                retag(&mut values[arg], Some(tag));
            } else if values.is_lending {
                self.lent.push((arg, tag));
            }
        }
        result
    }
}

impl Function for Hosted {
    fn choose(&mut self, values: &mut Values, test: u32, closed: u64, args: &[SlotId]) -> u32 {
        let verdict = args.first().and_then(|&arg| tags::away(&values[arg])?.verdict(self.part));
        if let Some(choice) = verdict.filter(|it| self.net.alternatives(self.part).contains(it)) {
            return choice;
        }
        if let Err(cause) = self.fetch(values, args) {
            self.break_down(&cause);
            // No step fires any more, so any outcome will do.
            return 0;
        }
        self.untagged(values, args, |inner, values| inner.choose(values, test, closed, args))
    }

    fn call(&mut self, values: &mut Values, alternative: u32, args: &[SlotId], results: &[SlotId]) {
        let Err(cause) = self.fetch(values, args) else {
            return self
                .untagged(values, args, |it, values| it.call(values, alternative, args, results));
        };
        let flow = self.net.transition(self.part, alternative).flow;
        let Flow::Call { call, args: inputs, borrows, .. } = flow else {
            unreachable!("only a call runs a function")
        };
        if call == Call::Update {
            self.break_down(&cause);
        }
        if !values.is_lending {
            let taken = inputs.iter().zip(args).filter(|&(input, _)| !borrows.contains(input));
            taken.for_each(|(_, &arg)| values.discard(arg));
        }
        results.iter().for_each(|&result| values.put(result, Lost(cause.clone())));
    }

    fn timer(&mut self) -> Option<&mut Timer> {
        self.inner.timer()
    }

    fn undo(&mut self, values: &mut Values, args: &[SlotId], results: &[SlotId]) -> bool {
        if results.iter().any(|&result| values[result].is::<Lost>()) {
            results.iter().for_each(|&result| values.discard(result));
            return true;
        }
        results.iter().for_each(|&result| drop(untag(&mut values[result])));
        let is_undone = self.inner.undo(values, args, results);
        if is_undone {
            self.lent.drain(..).for_each(|(arg, tag)| retag(&mut values[arg], Some(tag)));
        }
        is_undone
    }
}
