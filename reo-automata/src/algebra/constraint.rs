//! Data constraints, kept in solved form.

use std::collections::BTreeMap;

use super::{Budget, Cell, OverBudget, Port, Term, Var};

/// A condition on data: `test` has one of `outcomes` results, and it must be `outcome`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guard {
    /// What is computed.
    pub test: Term,
    /// How many results it can have: two for a predicate, more for a choice of route.
    pub outcomes: usize,
    /// The result that lets the transition fire. For a predicate, 1 is true.
    pub outcome: usize,
}

impl Guard {
    /// The predicate `test` must give `holds`.
    pub fn predicate(test: Term, holds: bool) -> Self {
        Self { test, outcomes: 2, outcome: holds.into() }
    }

    /// Whether both ask the same question, whatever answers they want.
    pub(super) fn same_test(&self, other: &Self) -> bool {
        self.outcomes == other.outcomes && self.test == other.test
    }

    pub(super) fn map(&self, change: impl FnOnce(&Term) -> Term) -> Self {
        Self { test: change(&self.test), ..*self }
    }
}

/// Why no data satisfy a constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsatisfiable {
    /// Two guards want different results of one test.
    Contradiction,
    /// The value at this port would cause itself.
    Cycle(Port),
}

/// A conjunction of guards and of equations `target = term`; a disjunction is several transitions.
///
/// No term mentions a port that the constraint defines, and both lists are sorted and free of
/// repeats, so constraints that differ only in the way that they were put together are equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Constraint {
    guards: Vec<Guard>,
    equations: Vec<(Var, Term)>,
}

impl Constraint {
    /// Solves equations that come in any order. Each target has at most one.
    pub fn new(
        guards: impl IntoIterator<Item = Guard>,
        equations: impl IntoIterator<Item = (Var, Term)>,
    ) -> Result<Self, Unsatisfiable> {
        let equations: BTreeMap<Var, Term> = equations.into_iter().collect();
        let solved = solve(&equations)?;
        let resolve = |term: &Term| term.substitute(&mut |var| solved.get(&var).cloned());
        Self::normalise(
            guards.into_iter().map(|guard| guard.map(resolve)).collect(),
            equations.iter().map(|(target, term)| (*target, resolve(term))).collect(),
        )
    }

    fn normalise(
        mut guards: Vec<Guard>,
        mut equations: Vec<(Var, Term)>,
    ) -> Result<Self, Unsatisfiable> {
        guards.retain(|guard| guard.outcomes > 1);
        guards.sort();
        guards.dedup();
        if guards.windows(2).any(|pair| pair[0].same_test(&pair[1])) {
            return Err(Unsatisfiable::Contradiction);
        }
        equations.retain(|(target, term)| *term != Term::Var(*target));
        equations.sort_by_key(|(target, _)| *target);
        Ok(Self { guards, equations })
    }

    /// What must hold of the inputs and cells.
    pub fn guards(&self) -> &[Guard] {
        &self.guards
    }

    /// What the ports that are not inputs carry, then what cells become.
    pub fn equations(&self) -> &[(Var, Term)] {
        &self.equations
    }

    /// The term that defines `target`.
    pub fn value(&self, target: Var) -> Option<&Term> {
        let index = self.equations.binary_search_by_key(&target, |(var, _)| *var).ok()?;
        Some(&self.equations[index].1)
    }

    /// Pays for having built the constraint.
    pub(crate) fn charge(&self, budget: &mut Budget) -> Result<(), OverBudget> {
        budget.spend(1)?;
        self.terms().try_for_each(|term| term.charge(budget))
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        let tests = self.guards.iter().map(|guard| &guard.test);
        tests.chain(self.equations.iter().map(|(_, term)| term))
    }

    /// The cells that the step changes, with their new values.
    pub(super) fn stores(&self) -> impl Iterator<Item = (Cell, &Term)> {
        self.equations.iter().filter_map(|(target, term)| match target {
            Var::Cell(cell) => Some((*cell, term)),
            _ => None,
        })
    }

    /// All the constraints in one step.
    pub fn all<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Result<Self, Unsatisfiable> {
        Self::new(
            parts.clone().flat_map(|part| part.guards.iter().cloned()),
            parts.flat_map(|part| part.equations.iter().cloned()),
        )
    }

    /// The effect of this step and then `next`, which sees the cells as this one leaves them.
    /// The two have no port in common.
    pub fn then(&self, next: &Self) -> Result<Self, Unsatisfiable> {
        let mut taken = 0;
        for term in self.terms() {
            term.for_each_var(&mut |var| {
                if let Var::Hidden(_, nth) = var {
                    taken = taken.max(nth + 1);
                }
            });
        }
        let later = |term: &Term| {
            term.substitute(&mut |var| match var {
                Var::Cell(_) => self.value(var).cloned(),
                Var::Hidden(port, nth) => Some(Term::Var(Var::Hidden(port, taken + nth))),
                _ => None,
            })
        };
        let guards = next.guards.iter().map(|guard| guard.map(later));
        let kept = self.equations.iter().filter(|(target, _)| next.value(*target).is_none());
        let equations = next.equations.iter().map(|(target, term)| (*target, later(term)));
        Self::normalise(
            guards.chain(self.guards.iter().cloned()).collect(),
            equations.chain(kept.cloned()).collect(),
        )
    }

    /// Quantifies the `hidden` ports away. Those that have an equation leave no trace.
    pub fn hide(&self, hidden: impl Fn(Port) -> bool) -> Self {
        let quantify = |term: &Term| {
            term.substitute(&mut |var| match var {
                Var::Port(port) if hidden(port) => Some(Term::Var(Var::Hidden(port, 0))),
                _ => None,
            })
        };
        let mut guards: Vec<Guard> = self.guards.iter().map(|guard| guard.map(quantify)).collect();
        guards.sort();
        let equations = (self.equations.iter())
            .filter(|(target, _)| !matches!(target, Var::Port(port) if hidden(*port)))
            .map(|(target, term)| (*target, quantify(term)))
            .collect();
        Self { guards, equations }
    }
}

/// The value of each defined port in terms of undefined ports and of cells.
/// It keeps its own stack, since a chain of channels may be thousands long.
fn solve(equations: &BTreeMap<Var, Term>) -> Result<BTreeMap<Var, Term>, Unsatisfiable> {
    let mut solved = BTreeMap::new();
    for target in equations.keys() {
        let &Var::Port(root) = target else { continue };
        let mut stack = vec![root];
        while let Some(&port) = stack.last() {
            let term = &equations[&Var::Port(port)];
            let depth = stack.len();
            term.for_each_var(&mut |var| match var {
                Var::Port(needed)
                    if stack.len() == depth
                        && !solved.contains_key(&var)
                        && equations.contains_key(&var) =>
                {
                    stack.push(needed);
                }
                _ => {}
            });
            if stack.len() == depth {
                let value = term.substitute(&mut |var| solved.get(&var).cloned());
                solved.insert(Var::Port(port), value);
                stack.pop();
            } else if stack.len() > equations.len() {
                // A path longer than there are equations has entered a cycle.
                return Err(Unsatisfiable::Cycle(stack[depth]));
            }
        }
    }
    Ok(solved)
}
