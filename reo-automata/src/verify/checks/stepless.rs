//! Explains why an end fires in no step at all.
//!
//! Since every attempt to build such a step fails, one attempt is enough: it takes the choices
//! that are forced before any that are free, and reports what it runs into.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::Cause;
use crate::net::{End, Ends, Flow, Net, PartId, Source};

pub(super) fn why_stepless(net: &Net, end: End) -> Cause {
    let mut attempt = Attempt { net, firing: BTreeMap::new(), chosen: BTreeMap::new() };
    let mut due = vec![end];
    let mut free = Vec::new();
    loop {
        while let Some(end) = due.pop() {
            if !attempt.firing.entry(end.part).or_default().insert(end.index) {
                continue;
            }
            due.push(net.peer(end));
            let mut candidates = attempt.candidates(end);
            match (candidates.next(), candidates.next()) {
                (None, _) => {
                    return Cause::Exclusion(
                        end.part,
                        attempt.firing[&end.part].iter().copied().collect(),
                    );
                }
                (Some(only), None) => {
                    drop(candidates);
                    attempt.choose(end.part, only, &mut due);
                }
                _ => free.push(end),
            }
        }
        let Some(end) = free.pop() else { break };
        let first = attempt.candidates(end).next();
        if let Some(first) = first {
            attempt.choose(end.part, first, &mut due);
        }
    }
    attempt.cycle().map_or_else(|| attempt.contradiction(), Cause::Loop)
}

struct Attempt<'a> {
    net: &'a Net,
    /// The ends that must fire.
    firing: BTreeMap<PartId, BTreeSet<u32>>,
    chosen: BTreeMap<PartId, u32>,
}

impl Attempt<'_> {
    /// The alternatives of the end's part that fire all that must fire.
    fn candidates(&self, end: End) -> impl Iterator<Item = u32> {
        self.net.alternatives_at(end).filter(move |&alternative| {
            let transition = self.net.transition(end.part, alternative);
            self.firing[&end.part].iter().all(|&index| transition.fires(index))
        })
    }

    fn choose(&mut self, part: PartId, alternative: u32, due: &mut Vec<End>) {
        if self.chosen.insert(part, alternative) != Some(alternative) {
            let transition = self.net.transition(part, alternative);
            due.extend(
                transition
                    .inputs
                    .iter()
                    .chain(transition.outputs.iter())
                    .map(|index| End { part, index }),
            );
        }
    }

    /// The inputs that the value at `input` is made from.
    fn upstream(&self, input: End) -> impl Iterator<Item = End> + use<> {
        let output = self.net.peer(input);
        let alternative = self.chosen[&output.part];
        let inputs = match (
            self.net.source(output, alternative),
            self.net.transition(output.part, alternative).flow,
        ) {
            (Source::Input(index), _) => Ends::one(index),
            (Source::Result(_), Flow::Call { args, .. }) => args,
            _ => Ends::NONE,
        };
        inputs.iter().map(move |index| End { part: output.part, index })
    }

    /// The parts on a loop of values, in the direction of flow.
    fn cycle(&self) -> Option<Vec<PartId>> {
        let inputs = self.firing.iter().flat_map(|(&part, ends)| {
            ends.range(..self.net.part(part).inputs).map(move |&index| End { part, index })
        });
        // For each input met, its place on the path, until all that is upstream of it is done.
        let mut places = BTreeMap::new();
        for root in inputs {
            let mut path = vec![(root, self.upstream(root))];
            places.insert(root, Some(0));
            while let Some((input, sources)) = path.last_mut() {
                let Some(source) = sources.next() else {
                    places.insert(*input, None);
                    path.pop();
                    continue;
                };
                if let Some(&Some(start)) = places.get(&source) {
                    return Some(path[start..].iter().rev().map(|(input, _)| input.part).collect());
                } else if let Entry::Vacant(place) = places.entry(source) {
                    place.insert(Some(path.len()));
                    path.push((source, self.upstream(source)));
                }
            }
        }
        None
    }

    /// With the wiring in order, only guards are left to blame.
    fn contradiction(&self) -> Cause {
        let guarded = self
            .chosen
            .iter()
            .filter(|&(&part, &chosen)| self.net.transition(part, chosen).guard.is_some());
        let parts: Vec<PartId> = guarded.map(|(&part, _)| part).collect();
        if parts.len() > 1 { Cause::Contradiction(parts) } else { Cause::Missing }
    }
}
