//! Lets a connector's functions and guards work on values that are elsewhere, or lost.

use reo_automata::net::{Call, Flow, Kind, Net, PartId};
use std::sync::Arc;

use super::source::Lost;
use crate::engine::Locked;
use crate::remote::Error;
use crate::values::{Function, Ticket, Values};

/// An outcome that no guard asks for.
const NO_MATCH: u32 = u32::MAX;

/// Prepares a connector for being hosted.
pub(super) fn install(engine: &mut Locked<'_>) {
    engine.retire_lanes();
    // The macro's code runs guards without first finding out whether their values are worth fetching.
    engine.compose_at_run_time();
    engine.state.values.tags.table();
    engine.state.values.allow_copies::<Lost>();
    let net = engine.net.clone();
    for part in net.parts() {
        let function = &mut engine.state.extras[part.index()].function;
        *function =
            function.take().map(|inner| Box::new(Hosted { inner, part, net: net.clone() }) as _);
    }
}

/// A part's function, which runs only on values that are here.
///
/// A value that is not to be had gives [`Lost`] results. These pass every `filter` and take the first
/// way of every `route`, so that a receive gets to tell of the loss.
struct Hosted {
    inner: Box<dyn Function>,
    part: PartId,
    net: Arc<Net>,
}

impl Hosted {
    fn has_memory(&self) -> bool {
        matches!(self.net.kind(self.part), Kind::Table(_) | Kind::Function(Call::Update))
    }

    fn fetch(&self, values: &mut Values, args: &[Ticket]) -> Result<(), Error> {
        let fetched = args.iter().try_for_each(|&arg| values.fetch(arg));
        if !self.has_memory() {
            return fetched;
        }
        let breakdown = &mut values.tags.table().breakdown;
        *breakdown = breakdown.take().or(fetched.err());
        breakdown.clone().map_or(Ok(()), Err)
    }
}

impl Function for Hosted {
    fn choose(&mut self, values: &mut Values, test: u32, closed: u64, args: &[Ticket]) -> u32 {
        let verdict = args.first().and_then(|&arg| values.tags.verdict(arg, self.part));
        if let Some(choice) = verdict.filter(|it| self.net.alternatives(self.part).contains(it)) {
            return choice;
        }
        match self.fetch(values, args) {
            Ok(()) => self.inner.choose(values, test, closed, args),
            Err(_) if self.has_memory() => NO_MATCH,
            Err(_) => 0,
        }
    }

    fn call(
        &mut self,
        values: &mut Values,
        alternative: u32,
        args: &[Ticket],
        results: &mut [Ticket],
    ) {
        let Err(cause) = self.fetch(values, args) else {
            return self.inner.call(values, alternative, args, results);
        };
        if !values.is_lending
            && let Flow::Call { args: inputs, borrows, .. } =
                self.net.transition(self.part, alternative).flow
        {
            let taken = inputs.iter().zip(args).filter(|&(input, _)| !borrows.contains(input));
            taken.for_each(|(_, &arg)| values.discard(arg));
        }
        results.fill_with(|| values.put(Lost(cause.clone())));
    }

    fn undo(&mut self, values: &mut Values, args: &[Ticket], results: &[Ticket]) -> bool {
        if !results.iter().any(|&result| values.is::<Lost>(result)) {
            return self.inner.undo(values, args, results);
        }
        results.iter().for_each(|&result| values.discard(result));
        true
    }
}
