//! Lets a connector's functions and guards work on values that are elsewhere, or lost.

use reo_automata::net::{Call, Flow, Net, PartId};
use std::sync::Arc;

use super::source::Lost;
use crate::engine::Locked;
use crate::remote::Error;
use crate::values::{Function, Ticket, Values};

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
/// A value that is not to be had gives [`Lost`] results. They go the way that the real ones would
/// have gone, to a receive that tells of the loss. Where that way, or some memory, depends on what the
/// value was, the connector breaks down.
struct Hosted {
    inner: Box<dyn Function>,
    part: PartId,
    net: Arc<Net>,
}

fn fetch(values: &mut Values, args: &[Ticket]) -> Result<(), Error> {
    args.iter().try_for_each(|&arg| values.fetch(arg))
}

fn break_down(values: &mut Values, cause: &Error) {
    values.tags.table().breakdown.get_or_insert_with(|| Error::Stopped(cause.to_string()));
}

impl Function for Hosted {
    fn choose(&mut self, values: &mut Values, test: u32, closed: u64, args: &[Ticket]) -> u32 {
        let verdict = args.first().and_then(|&arg| values.tags.verdict(arg, self.part));
        if let Some(choice) = verdict.filter(|it| self.net.alternatives(self.part).contains(it)) {
            return choice;
        }
        match fetch(values, args) {
            Ok(()) => self.inner.choose(values, test, closed, args),
            Err(cause) => {
                break_down(values, &cause);
                // No step fires any more, so any outcome will do.
                0
            }
        }
    }

    fn call(
        &mut self,
        values: &mut Values,
        alternative: u32,
        args: &[Ticket],
        results: &mut [Ticket],
    ) {
        let Err(cause) = fetch(values, args) else {
            return self.inner.call(values, alternative, args, results);
        };
        let flow = self.net.transition(self.part, alternative).flow;
        let Flow::Call { call, args: inputs, borrows, .. } = flow else {
            unreachable!("only a call runs a function")
        };
        if call == Call::Update {
            break_down(values, &cause);
        }
        if !values.is_lending {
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
