//! A naive interpreter of automata that are joined by queues.

use super::skeletons::{Table, VALUES};
use std::collections::HashSet;

const CAPACITIES: [usize; 2] = [2, 1];
/// No `after` waits longer, so greater ages need not be told apart.
const OLD: u8 = 3;

/// What a guard reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    Cell,
    Value,
    Both,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    Closed(usize),
    After,
    At,
}

/// What a body does to the time that `at` reads.
#[derive(Clone, Copy)]
pub enum Time {
    Keep,
    Set,
    Clear,
}

#[derive(Clone, Copy)]
pub struct Row {
    pub from: u8,
    pub to: Option<u8>,
    pub input: Option<usize>,
    pub output: Option<usize>,
    pub reads: Reads,
    pub when: When,
    pub time: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Port(usize),
    Queue(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Port {
    #[default]
    Idle,
    /// With the value of a send, or 0.
    Waiting(u8),
    /// With the value of a receive, or 0.
    Done(u8),
    Closed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Machine {
    state: u8,
    cell: u8,
    age: u8,
    due_in: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Queue {
    values: [u8; 2],
    len: usize,
    is_cut_off: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct World {
    machines: [Machine; 2],
    queues: [Queue; 2],
    pub ports: [Port; 6],
}

impl World {
    pub fn tick(mut self) -> Self {
        for machine in &mut self.machines {
            machine.age = OLD.min(machine.age + 1);
            machine.due_in = machine.due_in.map(|ticks| ticks.saturating_sub(1));
        }
        self
    }

    fn is_closed(&self, link: Link) -> bool {
        matches!(link, Link::Port(port) if self.ports[port] == Port::Closed)
    }
}

/// A row of one automaton, with its ends resolved.
#[derive(Clone, Copy)]
struct Step {
    machine: usize,
    index: usize,
    row: Row,
    input: Option<Link>,
    output: Option<Link>,
    closed: Option<Link>,
}

pub struct Model {
    steps: Vec<Step>,
    tables: [Table; 2],
}

impl Model {
    pub fn new(machines: &[(&[Row], [Link; 4])], tables: [Table; 2]) -> Self {
        let mut steps = Vec::new();
        for (machine, (rows, links)) in machines.iter().enumerate() {
            for (index, &row) in rows.iter().enumerate() {
                let [input, output] = [row.input, row.output].map(|end| end.map(|end| links[end]));
                let closed = if let When::Closed(end) = row.when { Some(links[end]) } else { None };
                steps.push(Step { machine, index, row, input, output, closed });
            }
        }
        Model { steps, tables }
    }

    fn guard(&self, world: &World, step: &Step, value: u8) -> bool {
        let cell =
            if step.row.reads == Reads::Value { 0 } else { world.machines[step.machine].cell };
        let value = if step.row.reads == Reads::Cell { 0 } else { value };
        self.tables[step.machine].holds(step.index, cell, value)
    }

    /// Whether a step's guard and conditions hold. `is_late` overrides the clock.
    fn holds(&self, world: &World, step: &Step, value: u8, is_late: Option<bool>) -> bool {
        let Machine { state, cell, age, due_in } = world.machines[step.machine];
        state == step.row.from
            && self.guard(world, step, value)
            && match step.row.when {
                When::Always => true,
                When::Closed(_) => step.closed.is_some_and(|link| world.is_closed(link)),
                When::After => {
                    is_late.unwrap_or(age >= self.tables[step.machine].ticks(step.index, cell))
                }
                When::At => due_in.is_some_and(|ticks| is_late.unwrap_or(ticks == 0)),
            }
    }

    /// The steps that are tried before this one.
    fn rivals(&self, step: &Step) -> impl Iterator<Item = &Step> {
        let key = |step: &Step| (step.machine, step.row.from, step.input, step.output);
        self.steps.iter().filter(move |it| it.index < step.index && key(it) == key(step))
    }

    /// Fires a step if its guards and queues allow, and gives its output. The caller sees to the ports.
    fn fire(
        &self,
        mut world: World,
        step: &Step,
        offer: u8,
        any_time: bool,
    ) -> Option<(World, u8)> {
        let mut value = if step.input.is_some() { offer } else { 0 };
        if let Some(Link::Queue(queue)) = step.input {
            let queue = &mut world.queues[queue];
            queue.len = queue.len.checked_sub(1)?;
            (value, queue.values) = (queue.values[0], [queue.values[1], 0]);
        }
        if !self.holds(&world, step, value, any_time.then_some(true))
            || self.rivals(step).any(|it| self.holds(&world, it, value, any_time.then_some(false)))
        {
            return None;
        }
        let (machine, table) = (&mut world.machines[step.machine], &self.tables[step.machine]);
        match step.row.time {
            Time::Keep => {}
            Time::Set if any_time => machine.due_in = Some(0),
            Time::Set => machine.due_in = Some(table.ticks(step.index, machine.cell)),
            Time::Clear => machine.due_in = None,
        }
        let output = table.run(step.index, &mut machine.cell, value);
        if let Some(state) = step.row.to {
            (machine.state, machine.age) = (state, 0);
        }
        if let Some(Link::Queue(index)) = step.output {
            let queue = &mut world.queues[index];
            if queue.is_cut_off || queue.len == CAPACITIES[index] {
                return None;
            }
            queue.values[queue.len] = output;
            queue.len += 1;
        }
        Some((world, output))
    }

    /// Fires a step with the operations that wait.
    fn fire_now(&self, world: World, step: &Step) -> Option<World> {
        let waiting = |link| match link {
            Some(Link::Port(port)) => match world.ports[port] {
                Port::Waiting(value) => Some(value),
                _ => None,
            },
            _ => Some(0),
        };
        waiting(step.output)?;
        let (mut next, output) = self.fire(world, step, waiting(step.input)?, false)?;
        for (link, value) in [(step.input, 0), (step.output, output)] {
            if let Some(Link::Port(port)) = link {
                next.ports[port] = Port::Done(value);
            }
        }
        Some(next)
    }

    /// Every world in which these can come to rest. After a close, a queue that will never be read may be
    /// cut off at any moment.
    pub fn settle(&self, worlds: impl IntoIterator<Item = World>) -> Vec<World> {
        let mut work: Vec<_> = worlds.into_iter().collect();
        let (mut seen, mut rest) = (HashSet::new(), Vec::new());
        while let Some(world) = work.pop() {
            if !seen.insert(world) {
                continue;
            }
            let before = work.len();
            work.extend(self.steps.iter().filter_map(|step| self.fire_now(world, step)));
            if work.len() == before {
                rest.push(world);
            }
            // `closed` may also hold for an open port at which no send can complete.
            for step in self.steps.iter().filter(|_| world.ports.contains(&Port::Closed)) {
                let Some(Link::Port(port)) = step.closed else { continue };
                let mut closed = world;
                closed.ports[port] = Port::Closed;
                if let Some(mut next) = self.fire_now(closed, step)
                    && !self.can_reach(world, None, |it| it.input == step.closed)
                {
                    next.ports[port] = world.ports[port];
                    work.push(next);
                }
            }
            for queue in 0..CAPACITIES.len() {
                let link = Link::Queue(queue);
                if !world.queues[queue].is_cut_off
                    && self.steps.iter().any(|step| step.output == Some(link))
                    && world.ports.contains(&Port::Closed)
                    && !self.can_reach(world, None, |step| step.input == Some(link))
                {
                    let mut next = world;
                    next.queues[queue] = Queue { is_cut_off: true, ..Queue::default() };
                    work.push(next);
                }
            }
        }
        rest
    }

    /// The earliest time to fail: whether any calls, closes and delays could complete the operation at a port.
    pub fn can_complete(&self, world: World, port: usize, offer: u8) -> bool {
        let link = Some(Link::Port(port));
        self.can_reach(world, Some((port, offer)), |step| step.input == link || step.output == link)
    }

    fn can_reach(
        &self,
        mut start: World,
        own: Option<(usize, u8)>,
        goal: impl Fn(&Step) -> bool,
    ) -> bool {
        start.ports = start.ports.map(|port| if port == Port::Closed { port } else { Port::Idle });
        let (mut seen, mut work) = (HashSet::from([start]), vec![start]);
        while let Some(world) = work.pop() {
            for step in
                self.steps.iter().filter(|it| it.row.from == world.machines[it.machine].state)
            {
                let mut world = world;
                if let Some(Link::Port(port)) = step.closed {
                    world.ports[port] = Port::Closed;
                }
                if [step.input, step.output].into_iter().flatten().any(|link| world.is_closed(link))
                    || own.is_some_and(|(port, _)| world.ports[port] == Port::Closed)
                {
                    continue;
                }
                let offers = match (step.input, own) {
                    (Some(Link::Port(port)), Some((own, offer))) if port == own => offer..offer + 1,
                    (Some(Link::Port(_)), _) => 0..VALUES,
                    _ => 0..1,
                };
                for (next, _) in offers.filter_map(|offer| self.fire(world, step, offer, true)) {
                    if goal(step) {
                        return true;
                    } else if seen.insert(next) {
                        work.push(next);
                    }
                }
            }
        }
        false
    }

    /// The latest time to fail: whether the test that the manual describes finds a step for a port.
    pub fn may_complete(&self, world: &World, port: usize, offer: u8) -> bool {
        // An automaton's guards are run only once it has lost a step.
        let mut strict = [false; 2];
        let found = loop {
            let found = self.possible(world, strict);
            let is_lost = |step: &&Step| !found.iter().any(|it| std::ptr::eq(*it, *step));
            match self.steps.iter().filter(is_lost).find(|step| !strict[step.machine]) {
                Some(step) => strict[step.machine] = true,
                None => break found,
            }
        };
        let link = Some(Link::Port(port));
        found.iter().any(|step| {
            step.output == link
                || step.input == link
                    && (!strict[step.machine] || self.is_passable(world, &found, step, Some(offer)))
        })
    }

    /// Takes all open ports as ready, and keeps adding the steps that those found so far make possible.
    fn possible(&self, world: &World, strict: [bool; 2]) -> Vec<&Step> {
        let mut found: Vec<&Step> = Vec::new();
        loop {
            let is_possible = |step: &&Step| {
                let mut value = None;
                let can_take = match step.input {
                    Some(Link::Queue(queue)) => {
                        let Queue { values, len, .. } = world.queues[queue];
                        let is_read = found.iter().any(|it| it.input == step.input);
                        value = (len > 0 && !is_read).then_some(values[0]);
                        len > 0 || found.iter().any(|it| it.output == step.input)
                    }
                    link => !link.is_some_and(|link| world.is_closed(link)),
                };
                let can_give = match step.output {
                    Some(Link::Queue(queue)) => {
                        let Queue { len, is_cut_off, .. } = world.queues[queue];
                        let is_read = found.iter().any(|it| it.input == step.output);
                        !is_cut_off && (len < CAPACITIES[queue] || is_read)
                    }
                    link => !link.is_some_and(|link| world.is_closed(link)),
                };
                let leads_here =
                    |it: &&Step| it.machine == step.machine && it.row.to == Some(step.row.from);
                can_take
                    && can_give
                    && (world.machines[step.machine].state == step.row.from
                        || found.iter().any(leads_here))
                    && (!strict[step.machine] || self.is_passable(world, &found, step, value))
                    && !found.iter().any(|it| std::ptr::eq(*it, *step))
            };
            match self.steps.iter().find(is_possible) {
                Some(step) => found.push(step),
                None => return found,
            }
        }
    }

    /// Runs the guards of the present state, in order, as far as what they read is at hand.
    fn is_passable(&self, world: &World, found: &[&Step], step: &Step, value: Option<u8>) -> bool {
        let machine = world.machines[step.machine];
        let has_moved = found.iter().any(|it| it.machine == step.machine);
        let outcome = |step: &Step| {
            let value = if step.row.reads == Reads::Cell { Some(0) } else { value };
            value
                .filter(|_| !has_moved || step.row.reads == Reads::Value)
                .map(|it| self.guard(world, step, it))
        };
        let is_never = step.row.when == When::At && machine.due_in.is_none() && !has_moved;
        let is_first = |it: &Step| it.row.when == When::Always && outcome(it) == Some(true);
        machine.state != step.row.from
            || !is_never
                && outcome(step) != Some(false)
                && (has_moved || !self.rivals(step).any(is_first))
    }
}
