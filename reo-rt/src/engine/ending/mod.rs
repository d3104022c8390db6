//! What follows when ports close and automata reach final states.
//!
//! Operations that can no longer complete fail, queues that lead nowhere are cut off, and automata
//! learn which of their inputs have ended. None of this exists until the first port closes, unless
//! an automaton can bring an end about by itself.

mod facts;
mod outlook;

use reo_automata::net::{Condition, Kind, Net, PartId};

use super::operations::OpId;
use super::state::State;
use facts::Fact;
use outlook::{Closed, Outlook};

pub(crate) struct Ending {
    live: Outlook,
    /// Only once an output has closed.
    cuts: Option<Cuts>,
    /// Whether a send's fate can depend on its value.
    has_guards: bool,
}

struct Cuts {
    without_outputs: Outlook,
    with_all_ports: Outlook,
}

impl Ending {
    pub(crate) fn new(net: &Net, state: &mut State) -> Self {
        state.journal = Some(Vec::new());
        let mut live = Outlook::new(net, Closed::All);
        for part in net.parts() {
            match net.kind(part) {
                Kind::Input | Kind::Output => live.doubt((part, Fact::Fires)),
                Kind::Table(table) => {
                    let asked = net.table(table).rows.iter().fold(0, |mask, row| mask | row.closed);
                    let inputs = (0..net.part(part).inputs).filter(|input| asked >> input & 1 == 1);
                    inputs.for_each(|input| live.doubt((part, Fact::Arrives(input))));
                }
                _ => {}
            }
            if net.kind(part) == Kind::Input {
                live.doubt((part, Fact::Carries));
            }
        }
        let has_guards =
            net.parts().any(|part| matches!(net.kind(part), Kind::Filter | Kind::Route));
        Self { live, cuts: None, has_guards }
    }

    /// Begins to look for ends that are cut off, when the first output closes.
    pub(crate) fn watch_outputs(&mut self, net: &Net) {
        self.cuts.get_or_insert_with(|| {
            let mut without_outputs = Outlook::new(net, Closed::Outputs);
            let observed = net.observed_buffers();
            for part in net.parts() {
                let may_be_cut = match net.kind(part) {
                    Kind::Buffer(buffer) => buffer.blocks() && observed[part.index()],
                    kind => kind == Kind::Detachable,
                };
                if may_be_cut {
                    without_outputs.doubt((part, Fact::Leaves));
                }
            }
            Cuts { without_outputs, with_all_ports: Outlook::new(net, Closed::None) }
        });
    }

    /// Takes in the latest changes, and acts on every end that they cut off.
    #[inline(never)]
    pub(crate) fn cut(&mut self, net: &Net, state: &mut State) {
        loop {
            while let Some((part, before)) = state.journal.as_mut().and_then(Vec::pop) {
                let cuts = self
                    .cuts
                    .iter_mut()
                    .flat_map(|cuts| [&mut cuts.without_outputs, &mut cuts.with_all_ports]);
                for outlook in cuts.chain([&mut self.live]) {
                    outlook.observe(net, part, &before, &state.slots[part.index()]);
                }
            }
            let Some(Cuts { without_outputs, with_all_ports }) = &mut self.cuts else { return };
            while with_all_ports.next_doubt().is_some() {}
            let Some(claim @ (part, _)) = without_outputs.next_doubt() else { return };
            if without_outputs.allows(net, state, claim, None)
                || !with_all_ports.allows(net, state, claim, None)
            {
                continue;
            }
            state.touch(part);
            if net.kind(part) == Kind::Detachable {
                state.enter(part.0, 1);
                continue;
            }
            while state.slots[part.index()].satisfies(Condition::HasValue) {
                let value = state.pop(part.0);
                state.discard(value);
            }
            state.change(part).capacity = 0;
        }
    }

    /// Fails the waiting operations that can no longer complete, and tells automata which inputs
    /// have ended. No step may be enabled. Returns whether one may be now.
    #[inline(never)]
    pub(crate) fn review(&mut self, net: &Net, state: &mut State) -> bool {
        let mut has_changed = false;
        while let Some(claim @ (part, fact)) = self.live.next_doubt() {
            match fact {
                Fact::Arrives(input) if !self.live.allows(net, state, claim, None) => {
                    state.extras[part.index()].ended |= 1 << input;
                    state.touch(part);
                    has_changed = true;
                }
                Fact::Fires => self.review_port(net, state, part),
                Fact::Carries => {
                    let mut next = state.slots[part.index()].queue.first();
                    while let Some(id) = next {
                        next = state.operations.next(id);
                        has_changed |= self.review_send(net, state, part, id);
                    }
                }
                _ => {}
            }
        }
        has_changed
    }

    /// Disconnects a port that somebody waits on, if no step will use it again.
    #[inline(never)]
    pub(crate) fn review_port(&mut self, net: &Net, state: &mut State, port: PartId) {
        let is_awaited = state.has(port.0) || state.extras[port.index()].watchers.first().is_some();
        if is_awaited && !self.live.allows(net, state, (port, Fact::Fires), None) {
            state.disconnect(port);
        }
    }

    /// Fails a waiting send if no step will take its value, and tells whether it did.
    #[inline(never)]
    pub(crate) fn review_send(
        &mut self,
        net: &Net,
        state: &mut State,
        port: PartId,
        id: OpId,
    ) -> bool {
        let offer = state.operations[id].value.filter(|_| self.has_guards);
        let is_stuck =
            offer.is_some() && !self.live.allows(net, state, (port, Fact::Carries), offer);
        if is_stuck {
            state.refuse(port, id);
        }
        is_stuck
    }
}
