//! Multiplies buffers into regions, and folds their internal steps into the steps before them.
//!
//! An internal step that has no guard and no rival is bound to fire once it is enabled. The parts
//! that such steps tie together form a *region*. Its product is built state by state and folded on
//! the way, so the states in between never exist: an alternator of k producers has k states and not
//! 2^(k-1). A region whose product would pass its budget stays cut at every buffer, as
//! [`compose`](crate::compose) left it. So does any buffer that has no step to fold, since its own
//! level says all that a product could.

mod queues;

use std::collections::BTreeSet;

use crate::algebra::{Budget, OverBudget};
use crate::compose::ComposedStep;
use crate::net::{Buffer, Call, Kind, PartId};
use crate::plan::Command;
use crate::verify::Connector;
use crate::verify::space::{Certainty, Model, Precision, Space};

/// The work that all regions may take together: some 40 ms in an unoptimised macro.
const WORK: Budget = Budget::new(800_000);

/// A connector's steps, over the states of its regions.
#[derive(Debug)]
pub struct Folded {
    /// The regions that are within their budget.
    pub regions: Vec<Region>,
    /// Numbered as the connector's steps.
    pub steps: Vec<FoldedStep>,
    /// Rows of `fifo1`s, each from its reading end. The first holds the values of all.
    pub queues: Vec<Vec<PartId>>,
}

/// Parts that share one state, which stands for all their levels.
#[derive(Debug)]
pub struct Region {
    /// Its parts.
    pub parts: BTreeSet<PartId>,
    /// How many states it has. State 0 is the start.
    pub states: usize,
}

/// What a step does, once regions stand for their parts.
#[derive(Debug)]
pub struct FoldedStep {
    /// Its own commands. Values need no moving within one of the [`queues`](Folded::queues).
    pub commands: Vec<Command>,
    /// The number of each region that it takes part in, with an edge from each state that allows it.
    pub edges: Vec<(usize, Vec<Edge>)>,
}

/// What follows a step in one state of a region.
#[derive(Debug)]
pub struct Edge {
    /// The state that it leaves.
    pub from: usize,
    /// The internal steps that fire right after it, in order.
    pub folded: Vec<usize>,
    /// The state that the last of them enters.
    pub to: usize,
}

impl FoldedStep {
    /// Whether it ever fires on its own, and not only as part of the steps before it.
    pub fn is_scheduled(&self) -> bool {
        self.edges.iter().all(|(_, edges)| !edges.is_empty())
    }
}

/// Whether a part has no more levels than a region can list.
fn is_finite(kind: Kind) -> bool {
    matches!(kind, Kind::Buffer(Buffer::Fifo1) | Kind::Seq | Kind::Function(Call::Update))
}

impl Connector<'_> {
    /// Folds what it can.
    pub fn fold(self) -> Folded {
        let cut =
            |step: &ComposedStep| FoldedStep { commands: step.commands.clone(), edges: Vec::new() };
        let steps = self.steps.iter().map(cut).collect();
        let mut folded = Folded { regions: Vec::new(), steps, queues: Vec::new() };
        // Ending looks at single parts, so it would undo the regions at once.
        if self.net.may_end_by_itself() {
            return folded;
        }
        let work = &mut { WORK };
        let model = Model::of_parts(self, Precision::Coarse, |part| is_finite(self.net.kind(part)));
        let is_bound = |&step: &usize| model.is_confluent(step, work) == Ok(true);
        let bound: Vec<usize> = (0..self.steps.len()).filter(is_bound).collect();
        for parts in tied_parts(&model, &bound) {
            let _stays_cut = self.add_region(parts, &bound, &mut folded, work);
        }
        folded
    }

    /// Builds the product of some parts, taking all that they do not decide to be possible.
    fn add_region(
        self,
        parts: BTreeSet<PartId>,
        bound: &[usize],
        folded: &mut Folded,
        work: &mut Budget,
    ) -> Result<(), OverBudget> {
        let is_user = |&step: &usize| {
            self.steps[step].choices.iter().any(|choice| parts.contains(&choice.part))
        };
        let users: Vec<usize> = (0..self.steps.len()).filter(is_user).collect();
        let mut steps: Vec<ComposedStep> =
            users.iter().map(|&step| self.steps[step].clone()).collect();
        let own = Connector { steps: &steps, ..self };
        let bound = users.iter().filter(|step| bound.contains(step)).map(|&step| &self.steps[step]);
        let queues = queues::find(own, bound);
        // An edge counts as one command. So code stays in proportion to the wiring.
        let mut size =
            Budget::new(64 + 2 * steps.iter().map(|step| step.commands.len()).sum::<usize>());
        for (step, &number) in steps.iter_mut().zip(&users) {
            step.commands = queues::rewrite(&queues, &folded.steps[number].commands);
        }

        work.spend(self.net.part_count())?;
        let own = Connector { steps: &steps, ..self };
        let model = Model::of_parts(own, Precision::Coarse, |part| parts.contains(&part));
        let mut space = Space::folding(&model, work)?;
        while let Some(state) = space.frontier() {
            space.expand(&model.enabled(&state, work)?, Certainty::Guarded, work)?;
            for edge in space.edges.last().into_iter().flatten() {
                let commands = edge.steps[1..].iter().map(|&step| steps[step].commands.len());
                size.spend(1 + commands.sum::<usize>())?;
            }
        }

        let mut edges: Vec<Vec<Edge>> = users.iter().map(|_| Vec::new()).collect();
        for (from, leaving) in space.edges.iter().enumerate() {
            for edge in leaving {
                let folded = edge.steps[1..].iter().map(|&step| users[step]).collect();
                edges[edge.steps[0]].push(Edge { from, folded, to: edge.target });
            }
        }
        for ((&number, step), edges) in users.iter().zip(&steps).zip(edges) {
            folded.steps[number].commands.clone_from(&step.commands);
            folded.steps[number].edges.push((folded.regions.len(), edges));
        }
        folded.regions.push(Region { states: space.edges.len(), parts });
        folded.queues.extend(queues);
        Ok(())
    }
}

/// The largest sets of parts that these steps connect.
fn tied_parts(model: &Model, steps: &[usize]) -> Vec<BTreeSet<PartId>> {
    let mut sets: Vec<BTreeSet<PartId>> = Vec::new();
    for &step in steps {
        let touches = model.rules[step].touches.iter();
        let own: BTreeSet<PartId> = touches.map(|touch| model.slots[touch.slot].part).collect();
        let joined = sets.extract_if(.., |set| !set.is_disjoint(&own)).flatten();
        let joined = joined.chain(own.iter().copied()).collect();
        sets.push(joined);
    }
    sets
}
