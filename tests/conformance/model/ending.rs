//! Ending: which ends are cut off, which arrows and parties go, and when an operation must and may fail with `Disconnected`.
//!
//! Any party may yet leave, so a step of the future may go without it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::data::Data;
use super::net::{Net, State};
use super::part::{Kind, Memory};
use super::party::Admission;
use super::step::Step;
use super::{Set, has, members, set_of};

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
    fn new(net: &Net, memories: &[Memory], barred: Set) -> Prospect {
        let states = memories.iter().map(|memory| vec![memory.clone()]).collect();
        let mut prospect = Prospect { states, wires: 0 };
        let mut growing = true;
        while std::mem::take(&mut growing) {
            for step in &net.steps {
                if step.wires & barred == 0 && prospect.allows(net, step, None) {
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
    prospects: HashMap<Question, Rc<Prospect>>,
}

/// The place that is looked at alone, if any; the memory of each part; and the wires that never fire.
type Question = (Option<usize>, Vec<Memory>, Set);

impl<'a> Ending<'a> {
    pub fn new(net: &'a Net) -> Self {
        let sensitive = (0..net.parts.len()).filter(|&part| match net.parts[part].kind {
            Kind::Fifo1 | Kind::Queue(_) => net.is_looked_at(part),
            Kind::Detachable => true,
            _ => false,
        });
        Ending { net, sensitive: sensitive.collect(), disconnected: 0, prospects: HashMap::new() }
    }

    fn answer(&mut self, (place, memories, barred): Question) -> Rc<Prospect> {
        let net = place.map_or(self.net, |place| &self.net.places[place].alone);
        // Only the head of a queue is at hand, and only a guard cares what it is.
        let known = usize::from(net.parts.iter().any(|part| part.kind.is_guard()));
        let memories = memories.iter().map(|memory| memory.blurred(known)).collect();
        let entry = self.prospects.entry((place, memories, barred));
        Rc::clone(entry.or_insert_with_key(|(_, all, _)| Rc::new(Prospect::new(net, all, barred))))
    }

    fn prospect(&mut self, state: &State, closed: Set, barred: Set) -> Rc<Prospect> {
        let mut memories = state.memories.clone();
        // Once an output is closed, a later state may cut a `detachable()` off.
        if closed & (self.net.outputs | self.net.joiners) != 0 {
            self.net.detach(&mut memories);
        }
        self.answer((None, memories, barred))
    }

    /// Does all that follows at once from what is closed.
    pub fn conclude(&mut self, state: &mut State, closed: Set) {
        while self.cut_off(state, closed) || self.let_leave(state, closed) {}
    }

    /// Marks the parts whose output closed outputs, or parties that have left for good, leave no way
    /// to fire, and empties them. Tells whether there were any.
    fn cut_off(&mut self, state: &mut State, closed: Set) -> bool {
        let net = self.net;
        let barred = net.barred(state, closed & (net.outputs | net.joiners));
        let mut lost = self.sensitive.clone();
        lost.retain(|&part| !state[part].cut_off);
        if barred == 0 || lost.is_empty() {
            return false;
        }
        let left = self.prospect(state, closed, barred).wires;
        lost.retain(|&part| !has(left, net.parts[part].outs[0]));
        // An end that could not fire anyway is not cut off. Nor is one whose own party's arrow has gone.
        lost.retain(|&part| {
            let place = net.parts[part].place.filter(|place| state.present.contains(place));
            let gone = place.map_or(0, |place| net.places[place].arrows & state.absent);
            let uncut = state.memories.iter().map(|it| Memory { cut_off: false, ..it.clone() });
            has(self.answer((None, uncut.collect(), gone)).wires, net.parts[part].outs[0])
        });
        for &part in &lost {
            state.memories[part] = Memory { cut_off: true, ..Memory::default() };
        }
        !lost.is_empty()
    }

    /// Takes away the arrows of parties that their own closed ports leave no way to fire, and frees
    /// those that are done. Tells whether anything changed.
    fn let_leave(&mut self, state: &mut State, closed: Set) -> bool {
        let (net, before) = (self.net, state.absent);
        for number in state.present.clone() {
            let place = &net.places[number];
            let ports = set_of(place.ports.clone());
            if ports & closed == 0 {
                continue;
            }
            let memories = place.alone.parts.iter().enumerate();
            let memories = memories
                .map(|(at, part)| part.place.map_or_else(Memory::default, |_| state[at].clone()));
            let barred = net.barred(state, closed & ports) & place.wires;
            let left = self.answer((Some(number), memories.collect(), barred)).wires;
            let goes =
                |&arrow: &usize| !has(left, arrow) || place.leads_to_closed_outputs(arrow, closed);
            state.absent |= set_of(members(place.arrows).filter(goes));
            if ports & !closed == 0 && place.arrows & !state.absent == 0 {
                net.free(state, number);
            }
        }
        state.absent != before
    }

    /// The state and the closed ports after a party has asked for a vacant place. `None` if that
    /// cannot be its answer.
    pub fn join(
        &mut self,
        (state, closed): (&State, Set),
        place: usize,
        answer: Admission,
    ) -> Option<(State, Set)> {
        let (ports, joiner) = (&self.net.places[place].ports, self.net.places[place].joiner);
        if has(closed, joiner) || answer == Admission::Closed {
            return (has(closed, joiner) && answer == Admission::Closed)
                .then(|| (state.clone(), closed));
        }
        let (mut joined, others) = (state.clone(), !set_of(ports.clone()));
        self.disconnected &= others;
        self.net.admit(&mut joined, place);
        self.conclude(&mut joined, closed & others);
        let mut fails = |test: fn(&mut Self, &State, Set, usize, &Data) -> bool| {
            ports.clone().all(|port| test(self, &joined, closed & others, port, &Data::Unknown))
        };
        match answer {
            Admission::Joined => (!fails(Self::must_fail)).then_some((joined, closed & others)),
            _ => fails(Self::may_fail).then(|| (state.clone(), closed)),
        }
    }

    /// What a joiner's `len()` says.
    pub fn parties(&self, state: &State, closed: Set, joiner: usize) -> usize {
        let own = state.present.iter().filter(|&&place| self.net.places[place].joiner == joiner);
        if self.is_abandoned(closed) { 0 } else { own.count() }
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
        let barred = self.net.barred(state, self.shut(closed));
        let prospect = self.prospect(state, closed, barred);
        let mut steps =
            self.net.steps.iter().filter(|step| has(step.ports, port) && step.wires & barred == 0);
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
            let barred = net.barred(&state, shut);
            let open = net.steps.iter().filter(|step| step.wires & barred == 0);
            for step in open.filter(|step| step.is_admitted(net, &state)) {
                let own =
                    |part: usize| if part == port { data.clone() } else { state[part].head() };
                if has(step.ports, port) && step.is_passable(net, own) {
                    return false;
                }
                if step.is_passable(net, |part| state[part].head()) {
                    let mut next = step.foresee(net, &state);
                    self.conclude(&mut next, closed);
                    if seen.insert(next.clone()) {
                        queue.push(next);
                    }
                }
            }
        }
        true
    }
}
