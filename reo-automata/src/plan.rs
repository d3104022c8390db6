//! Turns a step's data constraint into ordered commands.
//!
//! Wires are eliminated first: each value is followed back to the port, buffer or function that it
//! comes from. Then functions are put in order, and every taker but the last gets a copy. All that
//! can panic comes before anything is delivered.

use crate::net::{Call, Condition, End, Ends, Flow, Gate, Guard, Kind, Net, PartId, Source};
use crate::search::{Choice, Step};

/// Names a value within a plan. Commands that give values number them in order, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

/// One thing to do in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Command {
    /// Gives the value of the first send at a port.
    Offered(PartId),
    /// Gives the front value of a buffer, and leaves it there.
    Front(PartId),
    /// Takes the front value out of a buffer, and gives it.
    Pop(PartId),
    /// Gives `()`.
    Unit,
    /// Gives a clone.
    Copy(Register),
    /// Adds an argument for the next call, or for the guard's test.
    Argument(Register),
    /// Runs a part's function, and gives so many results.
    Call(Choice, u32),
    /// Completes the first send at a port.
    Accept(PartId),
    /// Completes the first receive at a port.
    Deliver(PartId, Register),
    /// Puts a value at the back of a buffer.
    Push(PartId, Register),
    /// Drops a value.
    Discard(Register),
    /// Puts a part in another state.
    Enter(PartId, u32),
}

#[derive(Clone, Copy, Debug)]
struct Value {
    part: PartId,
    source: Source,
    register: Register,
    /// The takers that have not been served yet.
    takers: u32,
    /// The functions that have yet to look at it.
    readers: u32,
    /// The latest stage among those.
    read_at: u32,
    /// Whether the step must still give the value away or drop it.
    is_owned: bool,
}

/// What the planner knows of one part of the step.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    /// Where its own values begin in `Planner::values`, once they are wanted.
    values: Option<u32>,
    /// For a part that passes one value on: which.
    passes: Option<u32>,
    /// For a function that is scheduled: it runs after all functions of lower stages.
    stage: Option<u32>,
}

/// Makes plans, reusing its memory from one to the next.
#[derive(Debug, Default)]
pub struct Planner {
    commands: Vec<Command>,
    registers: u32,
    values: Vec<Value>,
    entries: Vec<Entry>,
    /// The entries that are not blank.
    touched: Vec<usize>,
    /// The functions to run, each after those that make its arguments.
    calls: Vec<Choice>,
    stack: Vec<(PartId, bool)>,
    chain: Vec<usize>,
    sinks: Vec<Command>,
}

impl Planner {
    /// The commands that fire a whole step.
    pub fn step(&mut self, net: &Net, step: &Step) -> &[Command] {
        self.reset(step);
        let transitions =
            || step.choices().iter().map(|c| (c.part, net.transition(c.part, c.alternative)));
        for (part, transition) in transitions() {
            match transition.flow {
                Flow::Send => self.want(net, step, part),
                Flow::Call { call, .. } if call != Call::Signal => self.want(net, step, part),
                Flow::Cell { keeps: false } if !transition.outputs.is_empty() => {
                    self.want(net, step, part)
                }
                _ => {}
            }
            if matches!(transition.flow, Flow::Receive | Flow::Cell { .. }) {
                self.want_inputs(net, step, part, transition.inputs);
            }
        }
        self.compute(net, step, true);
        for (part, transition) in transitions() {
            if matches!(transition.flow, Flow::Receive | Flow::Cell { .. })
                && !transition.inputs.is_empty()
            {
                let value = self.value_at(net, step, End { part, index: 0 });
                let register = self.take(value, false);
                let sink =
                    if transition.flow == Flow::Receive { Command::Deliver } else { Command::Push };
                self.sinks.push(sink(part, register));
            }
            // An automaton whose body ran enters its state anew, since its guards may now differ.
            let stays = match (transition.flow, transition.needs) {
                (Flow::Call { .. }, Some(Condition::State(state))) => Some(state),
                _ => None,
            };
            self.sinks.extend(transition.enters.or(stays).map(|state| Command::Enter(part, state)));
        }
        for value in &self.values {
            if value.source == Source::Port {
                self.commands.push(Command::Accept(value.part));
            }
            if value.is_owned {
                self.commands.push(Command::Discard(value.register));
            }
        }
        self.commands.append(&mut self.sinks);
        &self.commands
    }

    /// The commands that give a guard its arguments. They change no port or buffer, and whoever runs
    /// them undoes their calls and drops their copies afterwards.
    pub fn guard(&mut self, net: &Net, step: &Step, part: PartId, guard: Guard) -> &[Command] {
        self.reset(step);
        self.want_inputs(net, step, part, guard.sees);
        self.compute(net, step, false);
        for index in guard.sees.iter() {
            let value = self.value_at(net, step, End { part, index });
            self.commands.push(Command::Argument(self.values[value as usize].register));
        }
        &self.commands
    }

    fn reset(&mut self, step: &Step) {
        self.commands.clear();
        self.registers = 0;
        self.values.clear();
        self.calls.clear();
        for place in self.touched.drain(..) {
            self.entries[place] = Entry::default();
        }
        if self.entries.len() < step.choices().len() {
            self.entries.resize(step.choices().len(), Entry::default());
        }
    }

    /// The value that arrives at an input. Values are made here, when first asked for.
    fn value_at(&mut self, net: &Net, step: &Step, mut input: End) -> u32 {
        let value = loop {
            let output = net.peer(input);
            let place = step.level(output.part) as usize - 1;
            if let Some(value) = self.entries[place].passes {
                break value;
            }
            let Choice { part, alternative } = step.choices()[place];
            match net.source(output, alternative) {
                Source::Input(index) => {
                    if net.transition(part, alternative).flow == Flow::Pass {
                        self.chain.push(place);
                    }
                    input = End { part, index };
                }
                Source::Result(nth) => break self.values_of(net, step, part) + nth,
                Source::Port | Source::Cell => break self.values_of(net, step, part),
            }
        };
        for &place in &self.chain {
            self.entries[place].passes = Some(value);
        }
        self.touched.append(&mut self.chain);
        value
    }

    /// The first of the values that a part brings into the step.
    fn values_of(&mut self, net: &Net, step: &Step, part: PartId) -> u32 {
        let place = step.level(part) as usize - 1;
        if let Some(first) = self.entries[place].values {
            return first;
        }
        let first = self.values.len() as u32;
        self.entries[place].values = Some(first);
        self.touched.push(place);
        let value = |source, is_owned| Value {
            part,
            source,
            register: Register(0),
            takers: 0,
            readers: 0,
            read_at: 0,
            is_owned,
        };
        match net.transition(part, step.choices()[place].alternative).flow {
            Flow::Call { results, .. } => {
                self.values.extend((0..results.len()).map(|n| value(Source::Result(n), true)))
            }
            Flow::Cell { keeps } => self.values.push(value(Source::Cell, !keeps)),
            _ => self.values.push(value(Source::Port, true)),
        }
        first
    }

    fn want_inputs(&mut self, net: &Net, step: &Step, part: PartId, inputs: Ends) {
        for index in inputs.iter() {
            let value = self.value_at(net, step, End { part, index }) as usize;
            self.values[value].takers += 1;
            self.want(net, step, self.values[value].part);
        }
    }

    /// Schedules a part's function, after those that it depends on.
    fn want(&mut self, net: &Net, step: &Step, part: PartId) {
        self.stack.push((part, false));
        while let Some((part, has_arguments)) = self.stack.pop() {
            self.values_of(net, step, part);
            let place = step.level(part) as usize - 1;
            let choice = step.choices()[place];
            let Some((args, borrows)) = arguments(net, choice) else { continue };
            if self.entries[place].stage.is_some() {
                continue;
            } else if has_arguments {
                self.entries[place].stage = Some(0);
                self.calls.push(choice);
            } else {
                self.stack.push((part, true));
            }
            for index in present(net, step, part, args) {
                let value = self.value_at(net, step, End { part, index });
                let value = &mut self.values[value as usize];
                match (has_arguments, borrows.contains(index)) {
                    (false, _) => self.stack.push((value.part, false)),
                    (true, true) => value.readers += 1,
                    (true, false) => value.takers += 1,
                }
            }
        }
    }

    /// Puts functions that only look at a value before those that take it, as far as their own
    /// arguments allow.
    fn order(&mut self, net: &Net, step: &Step) {
        if !self.stage(net, step, &[]) {
            let late = self.late_looks(net, step);
            self.values.iter_mut().for_each(|value| value.read_at = 0);
            self.stage(net, step, &late);
        }
        let stage = |part| self.entries[step.level(part) as usize - 1].stage;
        self.calls.sort_unstable_by_key(|call| (stage(call.part), call.part));
    }

    /// The inputs at which an automaton looks at a value whose taker it has to wait for. Just those values are copied.
    fn late_looks(&mut self, net: &Net, step: &Step) -> Vec<End> {
        // Each argument: its input, its value, and whether that is taken.
        let mut uses = Vec::new();
        for call @ Choice { part, .. } in self.calls.clone() {
            let Some((args, borrows)) = arguments(net, call) else { continue };
            for input in present(net, step, part, args).map(|index| End { part, index }) {
                uses.push((input, self.value_at(net, step, input), !borrows.contains(input.index)));
            }
        }
        let uses_of = |part| uses.iter().filter(move |(input, ..)| input.part == part);
        let is_late = |&&(End { part, .. }, seen, is_taken): &&(End, u32, bool)| {
            let (mut earlier, mut next) = (vec![part], 0);
            while let Some(&part) = earlier.get(next).filter(|_| !is_taken) {
                for &(_, value, takes) in uses_of(part) {
                    if takes && value == seen {
                        return true;
                    }
                    let readers = uses.iter().filter(|it| takes && it.1 == value && !it.2);
                    let maker = self.values[value as usize];
                    let maker = matches!(maker.source, Source::Result(_)).then_some(maker.part);
                    for part in readers.map(|(input, ..)| input.part).chain(maker) {
                        earlier.extend((!earlier.contains(&part)).then_some(part));
                    }
                }
                next += 1;
            }
            false
        };
        let of_several = uses.iter().filter(|(input, ..)| uses_of(input.part).count() > 1);
        of_several.filter(is_late).map(|&(input, ..)| input).collect()
    }

    /// Gives each function its stage, and tells whether all looks but the `late` ones can come first.
    fn stage(&mut self, net: &Net, step: &Step, late: &[End]) -> bool {
        let place = |part| step.level(part) as usize - 1;
        // Each pass moves one more taker behind its readers; no pass breaks the order of arguments.
        for _ in 0..=self.calls.len() {
            let mut is_stable = true;
            for at in 0..self.calls.len() {
                let part = self.calls[at].part;
                let Some((args, borrows)) = arguments(net, self.calls[at]) else { continue };
                let mut stage = 1;
                for index in present(net, step, part, args) {
                    let value = self.value_at(net, step, End { part, index });
                    let value = self.values[value as usize];
                    let made_at = self.entries[place(value.part)].stage.unwrap_or(0);
                    let read_at = if borrows.contains(index) { 0 } else { value.read_at };
                    stage = stage.max(1 + made_at.max(read_at));
                }
                self.entries[place(part)].stage = Some(stage);
                for index in borrows.iter().filter(|&index| !late.contains(&End { part, index })) {
                    let value = self.value_at(net, step, End { part, index });
                    let read_at = &mut self.values[value as usize].read_at;
                    is_stable &= stage <= *read_at;
                    *read_at = stage.max(*read_at);
                }
            }
            if is_stable {
                return true;
            }
        }
        false
    }

    /// Loads the values of ports and buffers, and runs the functions.
    fn compute(&mut self, net: &Net, step: &Step, is_firing: bool) {
        for at in 0..self.values.len() {
            let Value { part, source, is_owned, .. } = self.values[at];
            self.values[at].register = match source {
                Source::Port => self.give(Command::Offered(part)),
                Source::Cell if is_firing && is_owned => self.give(Command::Pop(part)),
                Source::Cell => self.give(Command::Front(part)),
                Source::Result(_) | Source::Input(_) => continue,
            };
            // A guard only borrows, so it need not copy even what a buffer keeps.
            self.values[at].is_owned |= !is_firing;
        }
        self.order(net, step);
        for at in 0..self.calls.len() {
            let choice = self.calls[at];
            let Flow::Call { call, args, borrows, results } =
                net.transition(choice.part, choice.alternative).flow
            else {
                continue;
            };
            if call == Call::Signal {
                self.commands.push(Command::Unit);
            } else {
                let first = self.sinks.len();
                for index in present(net, step, choice.part, args) {
                    let value = self.value_at(net, step, End { part: choice.part, index });
                    let register = if borrows.contains(index) {
                        self.values[value as usize].register
                    } else {
                        self.take(value, is_firing)
                    };
                    self.sinks.push(Command::Argument(register));
                }
                for index in borrows.iter() {
                    let value = self.value_at(net, step, End { part: choice.part, index });
                    self.values[value as usize].readers -= 1;
                }
                self.commands.extend(self.sinks.drain(first..));
                self.commands.push(Command::Call(choice, results.len()));
            }
            let first = self.values_of(net, step, choice.part);
            for value in &mut self.values[first as usize..][..results.len() as usize] {
                value.register = Register(self.registers);
                self.registers += 1;
            }
        }
    }

    /// Serves one taker: the last with the value itself, the others with a copy. A send whose value
    /// goes to a function `completes` first, as a panic there could not hand the value back.
    fn take(&mut self, value: u32, completes: bool) -> Register {
        let value = &mut self.values[value as usize];
        value.takers -= 1;
        let register = value.register;
        if value.takers > 0 || value.readers > 0 || !value.is_owned {
            return self.give(Command::Copy(register));
        }
        value.is_owned = false;
        if completes && value.source == Source::Port {
            self.sinks.push(Command::Accept(value.part));
            value.source = Source::Result(0);
        }
        register
    }

    fn give(&mut self, command: Command) -> Register {
        self.commands.push(command);
        self.registers += 1;
        Register(self.registers - 1)
    }
}

/// The inputs whose values a part's function needs, and those that it only looks at.
fn arguments(net: &Net, choice: Choice) -> Option<(Ends, Ends)> {
    match net.transition(choice.part, choice.alternative).flow {
        Flow::Call { call: Call::Signal, .. } => Some((Ends::NONE, Ends::NONE)),
        Flow::Call { args, borrows, .. } => Some((args, borrows)),
        _ => None,
    }
}

/// The arguments of a function, without those of parties that are not there.
fn present(net: &Net, step: &Step, part: PartId, args: Ends) -> impl Iterator<Item = u32> {
    let is_muster = net.kind(part) == Kind::Function(Call::Muster);
    let gate = move |index| step.alternative(net.peer(End { part, index }).part);
    args.iter().filter(move |&index| !is_muster || gate(index) == Some(Gate::Pass as u32))
}
