//! Flattens a definition of unknown size for a few made-up sizes.
//!
//! Its code is compiled once for all sizes, so the macro must decide now which types are `Clone`.
//! Whether `x[0]` and `x[i]` are ever one node depends on the loops and conditions around them, and
//! running those answers that for any arithmetic. An index that the macro cannot evaluate is taken
//! to be the same in every round, which errs on the side of asking for `Clone`.

use std::collections::BTreeSet;

use quote::ToTokens;
use reo_automata::net::Net;
use reo_automata::shape::Mark;

use super::Flat;
use super::evaluate::Evaluation;
use crate::library::{DefId, Library};
use crate::resolve::{Leaf, LeafKind};
use crate::tokens::spelling;
use crate::typing::Typed;

/// A sample is given up past this many parts.
const MAX_PARTS: usize = 2_000;

/// Values for all that is unknown, and what has been seen with them so far.
#[derive(Default)]
pub(super) struct Sample {
    /// The value of the first unknown.
    base: usize,
    /// How much each further unknown differs from the one before. At 0 all are equal, so arrays match.
    stride: usize,
    /// The text of each unknown. Equal text means an equal value.
    unknowns: Vec<String>,
    /// A branch to take whatever its condition says.
    forced: Option<(Mark, bool)>,
    taken: BTreeSet<(Mark, bool)>,
    /// For a [`specimen`]: the text and value of each unknown.
    shown: Option<Vec<(String, usize)>>,
}

impl Sample {
    pub(super) fn value(&mut self, leaf: &Leaf, recursions: usize) -> usize {
        let text = leaf.expr.to_token_stream().to_string();
        let nth = self.unknowns.iter().position(|known| *known == text).unwrap_or_else(|| {
            self.unknowns.push(text);
            self.unknowns.len() - 1
        });
        // Shrinking lets a recursion end whose argument the macro cannot compute.
        let value =
            if self.stride == 0 { self.base } else { 1 + (self.base + nth * self.stride) % 5 }
                .saturating_sub(recursions);
        let value = if leaf.kind == LeafKind::Truth { value % 2 } else { value };
        if let Some(shown) = self.shown.as_mut().filter(|shown| shown.len() == nth) {
            shown.push((spelling(&leaf.expr), value));
        }
        value
    }

    pub(super) fn is_specimen(&self) -> bool {
        self.shown.is_some()
    }

    pub(super) fn branch(&mut self, condition: Mark, value: bool) -> bool {
        let value = self
            .forced
            .filter(|(forced, _)| *forced == condition)
            .map_or(value, |(_, value)| value);
        self.taken.insert((condition, value));
        value
    }
}

/// Calls `visit` with each sample's net, and the definitions of its instances.
pub(super) fn each(library: &Library<Typed>, id: DefId, mut visit: impl FnMut(&Net, &[DefId])) {
    let mut run = |sample: &mut Sample| {
        let mut evaluation = Evaluation::new(library, MAX_PARTS, Some(sample));
        if evaluation.run(id).is_ok() {
            visit(&evaluation.builder.finish(), &evaluation.definitions);
        }
    };
    let mut sample = Sample::default();
    // Wiring often changes just past a number that the definition mentions.
    let thresholds =
        library[id].tables.numbers.iter().filter(|&&number| number <= 256).map(|number| number + 2);
    for base in (1..=4).chain(thresholds).collect::<BTreeSet<usize>>() {
        sample.base = base;
        run(&mut sample);
    }
    if sample.unknowns.len() > 1 {
        for (base, stride) in [(0, 1), (1, 2), (3, 3), (2, 4)] {
            (sample.base, sample.stride) = (base, stride);
            run(&mut sample);
        }
    }
    // A branch that no sample took is forced, unless its condition involves nothing unknown.
    (sample.base, sample.stride) = (3, 0);
    let untaken = sample
        .taken
        .iter()
        .map(|&(condition, value)| (condition, !value))
        .filter(|branch| !sample.taken.contains(branch));
    for branch in untaken
        .filter(|(condition, _)| library[id].tables.open_conditions.contains(condition))
        .collect::<Vec<_>>()
    {
        sample.forced = Some(branch);
        run(&mut sample);
    }
}

/// A net to draw, in which every unknown size is `size`; and the text and value of each of those.
pub fn specimen(
    library: &Library<Typed>,
    id: DefId,
    size: usize,
) -> Option<(Flat, Vec<(String, usize)>)> {
    let mut sample = Sample { base: size, shown: Some(Vec::new()), ..Sample::default() };
    let mut evaluation = Evaluation::new(library, MAX_PARTS, Some(&mut sample));
    evaluation.run(id).ok()?;
    let Evaluation { builder, definitions, uses, arguments, faults, .. } = evaluation;
    if !faults.is_empty() || builder.dangling().next().is_some() {
        return None;
    }
    let flat = Flat { net: builder.finish(), definitions, uses, arguments, steps: None };
    Some((flat, sample.shown?))
}
