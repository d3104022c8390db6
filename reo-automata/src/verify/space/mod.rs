//! The states of a connector, explored breadth first. Every port counts as ready.

mod gauge;
mod model;
mod preference;
mod reduction;

use std::collections::VecDeque;
use std::rc::Rc;

pub(crate) use gauge::{Certainty, Change, Gauge, Precision};
pub(crate) use model::{Model, Touch};

use crate::algebra::{Budget, Numbering, OverBudget};

/// The level of each of a [`Model`]'s slots.
pub(crate) type State = Rc<[u32]>;

/// The price of storing an edge and looking its target up, if testing one step costs 1.
const EDGE_COST: usize = 40;

/// A step, and the internal steps that were folded into it.
pub(crate) struct Edge {
    pub steps: Vec<usize>,
    pub certainty: Certainty,
    pub target: usize,
}

/// The states met so far. State 0 is the start.
pub(crate) struct Space<'m> {
    model: &'m Model<'m>,
    states: Numbering<State>,
    /// The edges that leave each state that has been expanded.
    pub edges: Vec<Vec<Edge>>,
    /// For each step, whether it is folded into the one before.
    folded: Vec<bool>,
}

impl<'m> Space<'m> {
    /// A space that leaves out the states in which an internal step is bound to come next.
    pub fn folding(model: &'m Model<'m>, budget: &mut Budget) -> Result<Self, OverBudget> {
        let folded = (0..model.rules.len()).map(|step| model.is_confluent(step, budget));
        Ok(Self { folded: folded.collect::<Result<_, _>>()?, ..Self::full(model) })
    }

    /// A space with every reachable state.
    pub fn full(model: &'m Model<'m>) -> Self {
        let states = Numbering::starting_at(model.start().into());
        Self { model, states, edges: Vec::new(), folded: vec![false; model.rules.len()] }
    }

    pub fn state(&self, number: usize) -> &State {
        self.states.get(number).expect("edges lead to states that have been met")
    }

    /// The first state that has not been expanded.
    pub fn frontier(&self) -> Option<State> {
        self.states.get(self.edges.len()).cloned()
    }

    /// Expands the frontier state by these steps, which it enables, leaving out edges that are
    /// less certain than `least`.
    pub fn expand(
        &mut self,
        steps: &[usize],
        least: Certainty,
        budget: &mut Budget,
    ) -> Result<(), OverBudget> {
        let source = self.state(self.edges.len()).clone();
        let mut edges = Vec::new();
        for &step in steps {
            let certainty = self.model.certainty(step, &source, budget)?;
            if certainty < least {
                continue;
            }
            for (mut levels, exactness) in self.model.successors(step, &source, budget)? {
                if exactness >= least {
                    budget.spend(EDGE_COST + levels.len())?;
                    let steps = self.fold(&[step], &mut levels, budget)?;
                    let target = self.states.number(levels.into());
                    edges.push(Edge { steps, certainty: certainty.min(exactness), target });
                }
            }
        }
        self.edges.push(edges);
        Ok(())
    }

    /// Gives the state expanded last one more edge, made of steps that can fire there in a row.
    pub fn add_sequence(&mut self, steps: &[usize], budget: &mut Budget) -> Result<(), OverBudget> {
        let source = self.edges.len() - 1;
        let mut levels = self.state(source).to_vec();
        budget.spend(EDGE_COST + levels.len())?;
        if steps.iter().all(|&step| self.model.fire_exactly(step, &mut levels)) {
            let steps = self.fold(steps, &mut levels, budget)?;
            let target = self.states.number(levels.into());
            self.edges[source].push(Edge { steps, certainty: Certainty::Guarded, target });
        }
        Ok(())
    }

    /// Expands every state by every step.
    pub fn explore(&mut self, budget: &mut Budget) -> Result<(), OverBudget> {
        while let Some(state) = self.frontier() {
            self.expand(&self.model.enabled(&state, budget)?, Certainty::Guarded, budget)?;
        }
        Ok(())
    }

    /// Fires the folded steps that follow `first`, and returns all of them in order.
    fn fold(
        &mut self,
        first: &[usize],
        levels: &mut Vec<u32>,
        budget: &mut Budget,
    ) -> Result<Vec<usize>, OverBudget> {
        let model = self.model;
        let mut steps = first.to_vec();
        // Only the start can have a folded step pending, and only a neighbour can enable one.
        let mut candidates: Vec<usize> = match self.edges.is_empty() {
            true => (0..self.folded.len()).filter(|&step| self.folded[step]).collect(),
            false => first.iter().flat_map(|&step| model.internal_neighbours(step)).collect(),
        };
        let unfolded = levels.clone();
        let mut checkpoint = levels.clone();
        while let Some(step) = candidates.pop() {
            budget.spend(2)?;
            if !self.folded[step] || !model.allows(step, levels) {
                continue;
            }
            budget.spend(EDGE_COST / 2)?;
            if !model.fire_exactly(step, levels) {
                continue;
            }
            // Brent's test for a cycle. Steps that never end stay in the space, to be reported.
            if *levels == checkpoint {
                self.folded.fill(false);
                *levels = unfolded;
                return Ok(first.to_vec());
            }
            steps.push(step);
            if steps.len().is_power_of_two() {
                checkpoint.clone_from(levels);
            }
            candidates.extend(model.internal_neighbours(step));
        }
        Ok(steps)
    }

    /// A shortest path of sure edges from the start to a `goal`: that state, and the steps.
    pub fn sure_run(&self, goal: impl Fn(usize) -> bool) -> Option<(usize, Vec<usize>)> {
        let mut parents: Vec<Option<(usize, &Edge)>> = vec![None; self.states.len()];
        let mut open = VecDeque::from([0]);
        while let Some(state) = open.pop_front() {
            if goal(state) {
                let back: Vec<_> =
                    std::iter::successors(parents[state], |(from, _)| parents[*from]).collect();
                return Some((
                    state,
                    back.iter().rev().flat_map(|(_, edge)| &edge.steps).copied().collect(),
                ));
            }
            for edge in self.edges.get(state).into_iter().flatten() {
                if edge.certainty == Certainty::Sure
                    && edge.target != 0
                    && parents[edge.target].is_none()
                {
                    parents[edge.target] = Some((state, edge));
                    open.push_back(edge.target);
                }
            }
        }
        None
    }
}
