//! Ending: which ends are cut off, and when an operation must and may fail with `Disconnected`.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::data::Data;
use super::net::{Net, State};
use super::part::{Kind, Memory};
use super::step::Step;
use super::{Set, has};

/// What the future may hold, judged part by part.
struct Prospect {
    /// For each part, its present state and those that possible steps give it.
    states: Vec<Vec<Memory>>,
    /// The wires of the possible steps.
    wires: Set,
}

impl Prospect {
    /// Takes all open ports as ready, starts each part in its present state, and keeps adding the
    /// states that possible steps give it.
    fn new(net: &Net, state: &State, shut: Set) -> Prospect {
        let states = state.iter().map(|memory| vec![memory.clone()]).collect();
        let mut prospect = Prospect { states, wires: 0 };
        let mut growing = true;
        while std::mem::take(&mut growing) {
            for step in &net.steps {
                if step.ports & shut == 0 && prospect.allows(net, step, None) {
                    growing |= prospect.add(net, step);
                }
            }
        }
        prospect
    }

    fn admitting(&self, net: &Net, step: &Step, part: usize) -> impl Iterator<Item = &Memory> {
        self.states[part].iter().filter(move |memory| net.parts[part].admits(memory, step.wires))
    }

    /// Guards count as passable, except on a value that is `sent`, or that a part is sure to give.
    fn allows(&self, net: &Net, step: &Step, sent: Option<(usize, &Data)>) -> bool {
        let at_hand = |part| match sent {
            Some((port, data)) if port == part => data.clone(),
            _ => {
                let heads = self.admitting(net, step, part).map(Memory::head);
                heads.reduce(|a, b| if a == b { a } else { Data::Unknown }).unwrap()
            }
        };
        step.parts.iter().all(|&part| self.admitting(net, step, part).next().is_some())
            && step.is_passable(net, at_hand)
    }

    /// Returns whether any state was new.
    fn add(&mut self, net: &Net, step: &Step) -> bool {
        self.wires |= step.wires;
        let mut grew = false;
        for &part in &step.parts {
            let next = self
                .admitting(net, step, part)
                .map(|memory| net.parts[part].foresee(memory, step.wires));
            for memory in next.collect::<Vec<_>>() {
                if !self.states[part].contains(&memory) {
                    self.states[part].push(memory);
                    grew = true;
                }
            }
        }
        grew
    }
}

pub struct Ending<'a> {
    net: &'a Net,
    /// The parts that behave differently once their output is cut off.
    sensitive: Vec<usize>,
    /// The ports that have told their user that no step is left for them.
    disconnected: Set,
    prospects: HashMap<(State, Set), Rc<Prospect>>,
}

impl<'a> Ending<'a> {
    pub fn new(net: &'a Net) -> Self {
        let sensitive = (0..net.parts.len()).filter(|&part| match net.parts[part].kind {
            Kind::Fifo1 | Kind::Queue(_) => net.is_looked_at(part),
            Kind::Detachable => true,
            _ => false,
        });
        Ending { net, sensitive: sensitive.collect(), disconnected: 0, prospects: HashMap::new() }
    }

    /// The ports in `shut` take no part; those in `closed` are among them.
    fn prospect(&mut self, state: &State, closed: Set, shut: Set) -> Rc<Prospect> {
        // Only the head of a queue is at hand, and only a guard cares what it is.
        let known = usize::from(self.net.parts.iter().any(|part| part.kind.is_guard()));
        let mut state: State = state.iter().map(|memory| memory.blurred(known)).collect();
        // Once an output is closed, a later state may cut a `detachable()` off.
        if closed & self.net.outputs != 0 {
            self.net.detach(&mut state);
        }
        let entry = self.prospects.entry((state, shut));
        Rc::clone(
            entry.or_insert_with_key(|(state, _)| Rc::new(Prospect::new(self.net, state, shut))),
        )
    }

    /// Marks the parts whose output closed outputs leave no way to fire, and empties them.
    pub fn cut_off(&mut self, state: &mut State, closed: Set) {
        let closed = closed & self.net.outputs;
        if closed == 0 || self.sensitive.iter().all(|&part| state[part].cut_off) {
            return;
        }
        // An end that could not fire anyway is not cut off.
        let uncut = state.iter().map(|memory| Memory { cut_off: false, ..memory.clone() });
        let otherwise = self.prospect(&uncut.collect(), 0, 0).wires;
        let mut spreading = true;
        while std::mem::take(&mut spreading) {
            let lost = otherwise & !self.prospect(state, closed, closed).wires;
            for &part in &self.sensitive {
                if !state[part].cut_off && has(lost, self.net.parts[part].outs[0]) {
                    state[part].cut_off = true;
                    state[part].held.clear();
                    spreading = true;
                }
            }
        }
    }

    /// Whether it has outputs and all are closed. That overrides the other rules: nothing fires.
    pub fn is_abandoned(&self, closed: Set) -> bool {
        self.net.outputs != 0 && self.net.outputs & !closed == 0
    }

    /// The ports at which every operation fails, whatever the state.
    pub fn shut(&self, closed: Set) -> Set {
        let unheard = if self.is_abandoned(closed) { self.net.inputs } else { 0 };
        closed | unheard | self.disconnected
    }

    /// A port that failed for want of any step stays disconnected, as a channel would, even if a
    /// later closing sets a `detachable()` free.
    pub fn note_failure(&mut self, states: &HashSet<State>, closed: Set, port: usize) {
        if states.iter().all(|state| self.may_fail(state, closed, port, &Data::Unknown)) {
            self.disconnected |= 1 << port;
        }
    }

    /// Whether an operation at `port`, which sends `data` if that is known, has to fail by now.
    pub fn must_fail(&mut self, state: &State, closed: Set, port: usize, data: &Data) -> bool {
        if closed == 0 || has(self.shut(closed), port) {
            return closed != 0;
        }
        let shut = self.shut(closed);
        let prospect = self.prospect(state, closed, shut);
        let mut steps =
            self.net.steps.iter().filter(|step| has(step.ports, port) && step.ports & shut == 0);
        !steps.any(|step| prospect.allows(self.net, step, Some((port, data))))
    }

    /// Whether no run from `state` completes the operation, so that it is not too early to fail.
    pub fn may_fail(&mut self, state: &State, closed: Set, port: usize, data: &Data) -> bool {
        if closed == 0 || self.must_fail(state, closed, port, data) {
            return closed != 0;
        }
        let (net, shut) = (self.net, self.shut(closed));
        let mut seen = HashSet::from([state.clone()]);
        let mut queue = vec![state.clone()];
        while let Some(state) = queue.pop() {
            let open = net.steps.iter().filter(|step| step.ports & shut == 0);
            for step in open.filter(|step| step.is_admitted(net, &state)) {
                let own =
                    |part: usize| if part == port { data.clone() } else { state[part].head() };
                if has(step.ports, port) && step.is_passable(net, own) {
                    return false;
                }
                if step.is_passable(net, |part| state[part].head()) {
                    let mut next = step.foresee(net, &state);
                    self.cut_off(&mut next, closed);
                    if seen.insert(next.clone()) {
                        queue.push(next);
                    }
                }
            }
        }
        true
    }
}
