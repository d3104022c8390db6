//! Runs steps on symbolic values.

use std::collections::{BTreeMap, VecDeque};

use super::Vocabulary;
use crate::algebra::{Cell, Guard, Term, Var};
use crate::compose::ComposedStep;
use crate::net::{self, Buffer, Call, Flow, Kind, PartId};
use crate::plan::Command;
use crate::search::Choice;
use crate::verify::{Capacity, Code, Connector};

/// What the parts hold during one or more steps, in terms of what their cells held before.
pub(super) struct Store<'a> {
    connector: Connector<'a>,
    /// How many values each buffer held before.
    level: &'a dyn Fn(PartId) -> usize,
    /// The cells of the parts used so far: a buffer's values, oldest first, or a function's memory.
    contents: BTreeMap<PartId, VecDeque<Term>>,
    /// The guards that the steps have passed.
    pub guards: Vec<Guard>,
    /// What they gave to outputs.
    pub delivered: Vec<(PartId, Term)>,
}

impl Connector<'_> {
    /// The cell at a place of a part.
    pub(super) fn cell(self, part: PartId, place: usize) -> Cell {
        Cell(place * self.net.part_count() + part.index())
    }

    /// The part and place of a cell.
    pub(super) fn place(self, Cell(cell): Cell) -> (PartId, usize) {
        (PartId((cell % self.net.part_count()) as u32), cell / self.net.part_count())
    }

    /// How many of a part's cells are in use, if it is a buffer with `level` values or no buffer.
    fn cells_in_use(self, part: PartId, level: impl FnOnce() -> usize) -> usize {
        match self.net.kind(part) {
            Kind::Buffer(_) => level(),
            Kind::Function(Call::Update) | Kind::Table(_) => 1,
            _ => 0,
        }
    }

    /// The cells of a part that start with a value.
    pub(super) fn initial_cells(self, part: PartId) -> impl Iterator<Item = Cell> {
        let count = self.cells_in_use(part, || self.arguments.held(part).unwrap_or(0));
        (0..count).map(move |place| self.cell(part, place))
    }

    /// What one of those cells starts with.
    pub(super) fn initial_value(self, cell: Cell, vocabulary: &mut Vocabulary) -> Term {
        let (part, place) = self.place(cell);
        match self.net.kind(part) {
            Kind::Table(_) => vocabulary.call(&self.arguments.function(part), ".cells", 0, &[]),
            _ => vocabulary.call(&self.arguments.value(part, place), "", 0, &[]),
        }
    }
}

impl<'a> Store<'a> {
    pub fn new(connector: Connector<'a>, level: &'a dyn Fn(PartId) -> usize) -> Self {
        Self {
            connector,
            level,
            contents: BTreeMap::new(),
            guards: Vec::new(),
            delivered: Vec::new(),
        }
    }

    pub fn contents(&mut self, part: PartId) -> &mut VecDeque<Term> {
        self.contents.entry(part).or_insert_with(|| {
            let count = self.connector.cells_in_use(part, || (self.level)(part));
            (0..count).map(|place| self.connector.cell(part, place).into()).collect()
        })
    }

    /// Reads a buffer, which has a value.
    pub fn read(&mut self, buffer: PartId, keeps: bool) -> Term {
        let values = self.contents(buffer);
        let front = if keeps { values.front().cloned() } else { values.pop_front() };
        front.expect("a step reads only what is there")
    }

    pub fn write(&mut self, buffer: PartId, value: Term) {
        let places = match self.connector.net.kind(buffer) {
            Kind::Buffer(Buffer::Variable) => Capacity::Of(1),
            Kind::Buffer(Buffer::Overwrite) => self.connector.arguments.capacity(buffer),
            _ => Capacity::Unbounded,
        };
        let values = self.contents(buffer);
        if places == Capacity::Of(values.len()) {
            values.pop_front();
        }
        values.push_back(value);
    }

    /// Runs a part's function, and returns its results.
    pub fn call(
        &mut self,
        Choice { part, alternative }: Choice,
        args: &[Term],
        vocabulary: &mut Vocabulary,
    ) -> Vec<Term> {
        let Connector { net, arguments, .. } = self.connector;
        let Flow::Call { call, results, .. } = net.transition(part, alternative).flow else {
            return Vec::new();
        };
        let code = if call == Call::Signal { Code::Zip } else { arguments.function(part) };
        let args: Vec<Term> = match call {
            Call::Signal => Vec::new(),
            _ => self.contents(part).iter().chain(args).cloned().collect(),
        };
        let member = |name: &str| match net.kind(part) {
            Kind::Table(_) => format!(".step{}.{name}", alternative + 1),
            _ if name == "cells" => ".state".into(),
            _ => String::new(),
        };
        if call == Call::Update {
            self.contents(part)[0] = vocabulary.call(&code, &member("cells"), 0, &args);
        }
        let result = |nth| vocabulary.call(&code, &member(&format!("output{nth}")), nth, &args);
        (0..results.len() as usize).map(result).collect()
    }

    /// Notes that a part's guard passes on these arguments.
    pub fn test(
        &mut self,
        part: PartId,
        guard: net::Guard,
        args: &[Term],
        vocabulary: &mut Vocabulary,
    ) {
        let Connector { net, arguments, .. } = self.connector;
        let args: Vec<Term> = self.contents(part).iter().chain(args).cloned().collect();
        let outcome = guard.outcome as usize;
        let (member, outcomes, outcome) = match net.kind(part) {
            Kind::Filter => (String::new(), 2, 1 - outcome),
            Kind::Table(table) => {
                let guards = net.table(table).rows.iter().filter_map(|row| row.guard);
                let last = guards
                    .filter(|other| other.test == guard.test)
                    .map(|other| other.outcome)
                    .max();
                // One more outcome stands for the case that no row applies.
                let none = usize::from(!arguments.is_total(part, guard.test));
                (
                    format!(".guard{}", guard.test + 1),
                    last.map_or(0, |last| last as usize + 1 + none),
                    outcome,
                )
            }
            _ => (String::new(), net.part(part).outputs as usize, outcome),
        };
        let test = vocabulary.call(&arguments.function(part), &member, 0, &args);
        vocabulary.note_test(&test, net.kind(part));
        self.guards.push(Guard { test, outcomes, outcome });
    }

    /// Runs a step's guards and commands. `offered` is the value at each input.
    pub fn fire(
        &mut self,
        step: &ComposedStep,
        offered: &dyn Fn(PartId) -> Term,
        vocabulary: &mut Vocabulary,
    ) {
        for test in &step.tests {
            let args = self.run(&test.commands, offered, vocabulary);
            self.test(test.part, test.guard, &args, vocabulary);
        }
        self.run(&step.commands, offered, vocabulary);
    }

    /// Returns the arguments that no call has taken.
    fn run(
        &mut self,
        commands: &[Command],
        offered: &dyn Fn(PartId) -> Term,
        vocabulary: &mut Vocabulary,
    ) -> Vec<Term> {
        let mut registers: Vec<Term> = Vec::new();
        let mut args = Vec::new();
        for command in commands {
            match *command {
                Command::Offered(port) => registers.push(offered(port)),
                Command::Front(buffer) => registers.push(self.read(buffer, true)),
                Command::Pop(buffer) => registers.push(self.read(buffer, false)),
                Command::Unit => registers.push(Term::unit()),
                Command::Copy(from) => registers.push(registers[from.0 as usize].clone()),
                Command::Argument(from) => args.push(registers[from.0 as usize].clone()),
                Command::Call(choice, _) => {
                    registers.extend(self.call(choice, &std::mem::take(&mut args), vocabulary))
                }
                Command::Deliver(port, from) => {
                    self.delivered.push((port, registers[from.0 as usize].clone()))
                }
                Command::Push(buffer, from) => {
                    self.write(buffer, registers[from.0 as usize].clone())
                }
                Command::Accept(_) | Command::Discard(_) | Command::Enter(..) => {}
            }
        }
        args
    }

    /// What the cells of the parts used so far now hold.
    pub fn stores(&self) -> impl Iterator<Item = (Var, Term)> {
        self.contents.iter().flat_map(move |(&part, values)| {
            let places = values.iter().enumerate();
            places.map(move |(place, value)| {
                (Var::Cell(self.connector.cell(part, place)), value.clone())
            })
        })
    }
}
