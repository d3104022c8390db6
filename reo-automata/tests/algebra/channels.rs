//! The paper's channels and nodes, over numbered ports.

use reo_automata::algebra::{
    Automaton, Cell, Constraint, Function, Guard, Port, Term, Transition, Var,
};

pub fn at(port: usize) -> Term {
    Port(port).into()
}

pub fn call<const N: usize>(function: usize, args: [Term; N]) -> Term {
    Term::apply(Function::Opaque(function), args)
}

pub fn gives(port: usize, term: Term) -> (Var, Term) {
    (Var::Port(Port(port)), term)
}

pub fn stores(cell: usize, term: Term) -> (Var, Term) {
    (Var::Cell(Cell(cell)), term)
}

pub fn step(
    ports: &[usize],
    guards: &[Guard],
    equations: &[(Var, Term)],
    target: usize,
) -> Transition {
    let constraint = Constraint::new(guards.to_vec(), equations.to_vec()).unwrap();
    Transition { ports: ports.iter().copied().map(Port).collect(), constraint, target }
}

pub fn automaton(inputs: &[usize], outputs: &[usize], states: Vec<Vec<Transition>>) -> Automaton {
    let [inputs, outputs] =
        [inputs, outputs].map(|ports| ports.iter().copied().map(Port).collect());
    Automaton { inputs, outputs, states, ..Automaton::default() }
}

/// Takes from one input and gives to all outputs.
pub fn node(inputs: &[usize], outputs: &[usize]) -> Automaton {
    let from = |&input: &usize| {
        let copies: Vec<_> = outputs.iter().map(|&output| gives(output, at(input))).collect();
        step(&[&[input], outputs].concat(), &[], &copies, 0)
    };
    automaton(inputs, outputs, vec![inputs.iter().map(from).collect()])
}

pub fn sync(a: usize, b: usize) -> Automaton {
    node(&[a], &[b])
}

pub fn sync_drain(a: usize, b: usize) -> Automaton {
    automaton(&[a, b], &[], vec![vec![step(&[a, b], &[], &[], 0)]])
}

pub fn lossy(a: usize, b: usize) -> Automaton {
    let steps = vec![step(&[a, b], &[], &[gives(b, at(a))], 0), step(&[a], &[], &[], 0)];
    automaton(&[a], &[b], vec![steps])
}

pub fn map(a: usize, function: usize, b: usize) -> Automaton {
    automaton(&[a], &[b], vec![vec![step(&[a, b], &[], &[gives(b, call(function, [at(a)]))], 0)]])
}

pub fn filter(a: usize, predicate: usize, b: usize) -> Automaton {
    let guard = |holds| [Guard::predicate(call(predicate, [at(a)]), holds)];
    let pass = step(&[a, b], &guard(true), &[gives(b, at(a))], 0);
    automaton(&[a], &[b], vec![vec![pass, step(&[a], &guard(false), &[], 0)]])
}

/// Its cell has the number of its input.
pub fn fifo1(a: usize, b: usize) -> Automaton {
    let write = step(&[a], &[], &[stores(a, at(a))], 1);
    let read = step(&[b], &[], &[gives(b, Cell(a).into())], 0);
    automaton(&[a], &[b], vec![vec![write], vec![read]])
}

pub fn fifo1_full(a: usize, constant: usize, b: usize) -> Automaton {
    let write = step(&[a], &[], &[stores(a, at(a))], 0);
    let read = step(&[b], &[], &[gives(b, Cell(a).into())], 1);
    let memory = [(Cell(a), call(constant, []))].into();
    Automaton { memory, ..automaton(&[a], &[b], vec![vec![read], vec![write]]) }
}

/// Gives `function(previous result, input)`.
pub fn scan(a: usize, constant: usize, function: usize, b: usize) -> Automaton {
    let result = call(function, [Cell(a).into(), at(a)]);
    let only = step(&[a, b], &[], &[stores(a, result.clone()), gives(b, result)], 0);
    Automaton {
        memory: [(Cell(a), call(constant, []))].into(),
        ..automaton(&[a], &[b], vec![vec![only]])
    }
}
