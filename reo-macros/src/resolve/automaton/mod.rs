//! Turns the steps of an `automaton` into the rows of a table.

mod bindings;
mod cells;
mod steps;

use reo_automata::net::{Row, RowGuard, Table};
use syn::{Ident, Type};

pub use steps::{Step, body_label};

use super::Header;
use crate::errors::Errors;
use crate::syntax::automaton::{Cell, Requirement, Statement};
use crate::tokens::free_names::{self, same};
use crate::tokens::spelling;

pub struct Automaton {
    pub requirements: Vec<Requirement>,
    pub cells: Vec<Cell>,
    /// The names of its states.
    pub states: Vec<Ident>,
    /// One for each row.
    pub steps: Vec<Step>,
    pub tests: Vec<Test>,
    /// For each row, what it lists that does not fire: `closed a`, `after d`.
    pub awaited: Vec<Vec<String>>,
    /// The types of the parameters that it clones.
    pub cloned: Vec<Type>,
}

impl Automaton {
    /// Whether a test always picks a row, as one of its steps has no condition.
    pub fn is_total(&self, test: &Test) -> bool {
        let mut steps = test.steps.iter().map(|&step| &self.steps[step]);
        steps.any(|step| step.is_unconditional() && step.closed == 0)
    }
}

pub(super) fn resolve(
    header: &Header,
    statements: &[Statement],
    errors: &mut Errors,
) -> Option<(Table, Automaton)> {
    let (mut cells, mut requirements, mut states) = (Vec::new(), Vec::new(), Vec::new());
    for statement in statements {
        match statement {
            Statement::Cell(cell) => cells.push(&**cell),
            Statement::Requirement(it) => requirements.push(Requirement::clone(it)),
            Statement::State(state) => states.push(state),
        }
    }
    let earlier = errors.count();
    let mut steps = steps::steps(header, &cells, &states, errors);
    if errors.count() > earlier {
        return None;
    }

    if is_timed(&steps) {
        // The code of each step tells the timer of it.
        steps
            .iter_mut()
            .for_each(|step| _ = step.body.get_or_insert_with(|| syn::parse_quote!({})));
    }

    let tests = tests(&steps);
    let mut rows: Vec<_> = steps.iter().map(row).collect();
    for (test, Test { steps: members, sees }) in (0..).zip(&tests) {
        // A step is chosen only if those before it are not.
        let mut has_memory = false;
        for (outcome, &step) in (0..).zip(members) {
            has_memory |= remembers(&steps[step], &cells);
            rows[step].guard = Some(RowGuard { test, outcome, sees: *sees, has_memory });
        }
    }
    let names = states.iter().map(|state| crate::tokens::name(&state.name).into()).collect();
    let table = Table { states: states.len() as u32, names, rows: rows.into() };
    let (cells, cloned) = cells::cells(header, &cells, &steps);
    let states = states.iter().map(|state| state.name.clone()).collect();
    let awaited = steps.iter().map(|step| awaited(header, step)).collect();
    Some((table, Automaton { requirements, cells, states, steps, tests, awaited, cloned }))
}

fn awaited(header: &Header, step: &Step) -> Vec<String> {
    let ends = (0..u64::BITS).zip(header.inputs.iter().chain(header.outputs.iter()));
    let closed = ends
        .filter(|(end, _)| step.closed >> end & 1 == 1)
        .map(|(_, port)| format!("closed {}", crate::tokens::name(&port.name)));
    let times = step.times.iter().map(|time| format!("{} {}", time.keyword, spelling(&time.value)));
    closed.chain(times).collect()
}

pub fn is_timed(steps: &[Step]) -> bool {
    steps.iter().any(|step| !step.times.is_empty() || step.now.is_some())
}

/// Whether a step's guard may give another answer for the same inputs.
fn remembers(step: &Step, cells: &[&Cell]) -> bool {
    let mut remembers = !step.times.is_empty();
    if let Some(mut guard) = step.guard.clone() {
        free_names::visit_expr(&mut guard, &mut |name: &Ident, _| {
            remembers |= cells.iter().any(|cell| same(&cell.name, name));
            None
        });
    }
    remembers
}

/// Picks the first that matches among the steps of one state that fire the same ports.
pub struct Test {
    pub steps: Vec<usize>,
    /// The inputs that any of their guards names.
    pub sees: u64,
}

fn tests(steps: &[Step]) -> Vec<Test> {
    let ports = |step: &Step| (step.from, step.inputs, step.outputs);
    let mut tests: Vec<Test> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        match tests.iter_mut().find(|test| ports(&steps[test.steps[0]]) == ports(step)) {
            Some(test) => {
                test.steps.push(index);
                test.sees |= step.sees;
            }
            None => tests.push(Test { steps: vec![index], sees: step.sees }),
        }
    }
    tests.retain(|test| test.steps.len() > 1 || !steps[test.steps[0]].is_unconditional());
    tests
}

fn row(step: &Step) -> Row {
    Row {
        from: step.from as u32,
        to: step.to as u32,
        inputs: step.inputs,
        outputs: step.outputs,
        closed: step.closed,
        is_timed: !step.times.is_empty(),
        guard: None,
        passes: step.passes.iter().map(|pass| (pass.output as u32, pass.input as u32)).collect(),
        takes: step.takes,
        looks: step.looks,
        body: step.body.is_some(),
    }
}
