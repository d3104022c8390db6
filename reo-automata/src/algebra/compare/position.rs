//! Positions of the game, and the forgetting that keeps their number finite.

use std::collections::{BTreeMap, BTreeSet};

use crate::algebra::{Cell, Function, Guard, Numbering, Term, Var};

/// A function nested in itself more often than this is taken for a loop, such as a counter.
const MAX_NESTING: usize = 3;

/// A state of one automaton, and what those cells hold that may still be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Configuration {
    pub state: usize,
    pub memory: BTreeMap<Cell, Term>,
}

impl Configuration {
    /// The value of a term of a constraint. Inputs stand for themselves.
    pub fn evaluate(&self, term: &Term) -> Term {
        let stored = &mut |var| match var {
            Var::Cell(cell) => self.memory.get(&cell).cloned(),
            _ => None,
        };
        term.substitute(stored).reduce()
    }
}

/// Where both sides are, and how the guards that were tried on the way came out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub sides: [Configuration; 2],
    pub facts: Vec<Guard>,
}

impl Position {
    /// Changes every term.
    fn map(&self, mut change: impl FnMut(&Term) -> Term) -> Self {
        let sides = self.sides.each_ref().map(|side| Configuration {
            state: side.state,
            memory: side.memory.iter().map(|(cell, term)| (*cell, change(term))).collect(),
        });
        Self { sides, facts: self.facts.iter().map(|fact| fact.map(&mut change)).collect() }
    }

    /// The same position without its history, with variables numbered in order of appearance,
    /// and the term that each of them stands for.
    ///
    /// `f(x)` matters as such only while a side can compute it again, which takes `x` in a cell.
    /// Otherwise it is just some value, and a fact about `x` will never be asked for. So nothing
    /// is lost, except where `MAX_NESTING` cuts in; that can only make answers harder to find.
    pub fn canonical(mut self) -> (Self, Vec<Term>) {
        let mut held = BTreeSet::new();
        for term in self.sides.iter().flat_map(|side| side.memory.values()) {
            hold(term, &mut held);
        }
        self.facts.retain(|fact| computable(&fact.test, &held));
        let mut numbers = Numbering::new();
        for seed in held.iter().filter_map(|term| seed_of_loop(term, &held)) {
            numbers.number(seed.clone());
        }
        let mut canonical = self.map(|term| generalise(term, &held, &mut numbers));
        canonical.facts.sort();
        (canonical, numbers.into_items())
    }
}

fn hold(term: &Term, held: &mut BTreeSet<Term>) {
    held.insert(term.clone());
    if let Term::Apply { function: Function::Tuple, args, .. } = term {
        args.iter().for_each(|field| hold(field, held));
    }
}

/// Whether a later step could come by this term.
fn computable(term: &Term, held: &BTreeSet<Term>) -> bool {
    held.contains(term) || rebuildable(term, held)
}

fn rebuildable(term: &Term, held: &BTreeSet<Term>) -> bool {
    match term {
        // What a cell held before anything was stored in it.
        Term::Var(var) => matches!(var, Var::Cell(_)),
        Term::Apply { args, .. } => args.iter().all(|arg| computable(arg, held)),
    }
}

fn generalise(term: &Term, held: &BTreeSet<Term>, numbers: &mut Numbering<Term>) -> Term {
    match term {
        Term::Var(Var::Cell(_)) => term.clone(),
        Term::Apply { function, args, .. }
            if rebuildable(term, held) && numbers.find(term).is_none() =>
        {
            Term::apply(*function, args.iter().map(|arg| generalise(arg, held, numbers)))
        }
        _ => Term::Var(Var::Earlier(numbers.number(term.clone()))),
    }
}

/// If the term looks like a loop, the earliest of its rounds that is still held. Forgetting how
/// that came about ends the growth, and keeps the link to a side that lags behind.
fn seed_of_loop<'t>(term: &'t Term, held: &'t BTreeSet<Term>) -> Option<&'t Term> {
    let Term::Apply { function, .. } = term else { return None };
    if nesting(term, *function) <= MAX_NESTING {
        return None;
    }
    let rounds = held.iter().filter(|round| nesting(round, *function) > 0 && occurs(round, term));
    rounds.min_by_key(|round| round.size())
}

fn occurs(part: &Term, whole: &Term) -> bool {
    part == whole
        || matches!(whole, Term::Apply { args, .. } if args.iter().any(|arg| occurs(part, arg)))
}

/// How often `wanted` occurs on one path from the root of the term.
fn nesting(term: &Term, wanted: Function) -> usize {
    let Term::Apply { function, args, .. } = term else {
        return 0;
    };
    let inner = args.iter().map(|arg| nesting(arg, wanted)).max().unwrap_or(0);
    inner + usize::from(*function == wanted)
}
