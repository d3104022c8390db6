//! Aggregation.

use super::{Automaton, Budget, Constraint, Numbering, OverBudget, Transition};

impl Automaton {
    /// Aggregation: each chain of internal transitions and the observable one after it become one
    /// transition, in which values pass through the cells in the order of the chain.
    ///
    /// An internal cycle that keeps changing a cell has endless chains, and uses up the budget.
    pub fn aggregate(&self, budget: &mut Budget) -> Result<Self, OverBudget> {
        let states = (0..self.states.len()).map(|state| self.observable_from(state, budget));
        Ok(self.with_states(states.collect::<Result<_, _>>()?))
    }

    fn observable_from(
        &self,
        source: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Transition>, OverBudget> {
        let mut observable = Vec::new();
        let mut chains = Numbering::starting_at((source, Constraint::default()));
        let mut next = 0;
        while let Some((state, chain)) = chains.get(next).cloned() {
            next += 1;
            for Transition { ports, constraint, target } in &self.states[state] {
                let Ok(constraint) = chain.then(constraint) else {
                    continue;
                };
                constraint.charge(budget)?;
                if ports.is_empty() {
                    chains.number((*target, constraint));
                } else {
                    observable.push(Transition {
                        ports: ports.clone(),
                        constraint,
                        target: *target,
                    });
                }
            }
        }
        Ok(observable)
    }
}
