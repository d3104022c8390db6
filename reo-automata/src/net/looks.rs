//! Where a value may have to be copied for its only taker.
//!
//! What looks at a value runs before what takes it. An automaton cannot, if it is that taker, or needs what the taker
//! makes. Nor can it if it takes a value that another automaton looks at, and that one has to wait for the taker.

use std::collections::{BTreeMap, BTreeSet};

use super::{Call, End, Ends, Flow, Kind, Net, PartId, Source};

/// One input that an automaton's guard or body looks at, in one of its transitions.
struct Look {
    input: End,
    is_in_body: bool,
    /// The outputs by which the value may come: the last, and those of the nodes on its way.
    way: Vec<End>,
    /// The outputs whose values are taken by that body, or to make the arguments.
    taken: BTreeSet<End>,
}

impl Look {
    /// Whether its value may be one of those that leave these outputs.
    fn is_among(&self, outputs: &BTreeSet<End>) -> bool {
        let forks = |own: &End| {
            let all = outputs.range(End { index: 0, ..*own }..=End { index: u32::MAX, ..*own });
            all.into_iter().any(|other| other != own)
        };
        outputs.contains(&self.way[0]) || self.way[1..].iter().any(forks)
    }
}

impl Net {
    /// Where a value may have to be copied, for the parts that are `present`: at the input of a node, or of an
    /// automaton that looks at it too late.
    pub fn copies(&self, present: impl Fn(PartId) -> bool) -> Vec<End> {
        let nodes = self.copying_nodes(&present).into_iter().map(|part| End { part, index: 0 });
        nodes.chain(self.late_looks(&present)).collect()
    }

    fn late_looks(&self, present: impl Fn(PartId) -> bool) -> BTreeSet<End> {
        let automata = self.parts().filter(|&it| matches!(self.kind(it), Kind::Table(_)));
        let looks: Vec<Look> =
            automata.filter(|&it| present(it)).flat_map(|part| self.looks(part)).collect();
        let mut by_part: BTreeMap<PartId, Vec<usize>> = BTreeMap::new();
        for (at, look) in looks.iter().enumerate().filter(|(_, look)| look.is_in_body) {
            look.way.iter().for_each(|output| by_part.entry(output.part).or_default().push(at));
        }
        let is_late = |look: &&Look| {
            // Each that is reached runs before it.
            let (mut work, mut reached) = (vec![*look], BTreeSet::new());
            while let Some(Look { taken, .. }) = work.pop() {
                if look.is_among(taken) {
                    return true;
                }
                let near = taken.iter().filter_map(|output| by_part.get(&output.part)).flatten();
                for &at in near.filter(|_| look.is_in_body) {
                    let other = &looks[at];
                    let is_earlier = other.input.part != look.input.part && other.is_among(taken);
                    work.extend((is_earlier && reached.insert(at)).then_some(other));
                }
            }
            false
        };
        looks.iter().filter(is_late).map(|look| look.input).collect()
    }

    /// With a single argument, an automaton is never too late.
    fn looks(&self, part: PartId) -> Vec<Look> {
        let mut looks = Vec::new();
        for alternative in self.alternatives(part) {
            let transition = self.transition(part, alternative);
            let guard = transition.guard.map(|guard| (guard.sees, guard.sees, false));
            let body = match transition.flow {
                Flow::Call { args, borrows, .. } => Some((args, borrows, true)),
                _ => None,
            };
            for (args, seen, is_in_body) in guard.into_iter().chain(body) {
                for index in seen.iter().filter(|_| args.len() > 1) {
                    let input = End { part, index };
                    let (way, taken) = (self.way(input), self.taken_for(part, args, seen));
                    looks.push(Look { input, is_in_body, way, taken });
                }
            }
        }
        looks
    }

    fn way(&self, input: End) -> Vec<End> {
        let outputs = self.upstream(vec![(input, false)], false).into_iter().map(|(it, _)| it);
        let of_nodes = outputs.filter(|output| self.kind(output.part) == Kind::Node);
        [self.peer(input)].into_iter().chain(of_nodes).collect()
    }

    fn taken_for(&self, part: PartId, args: Ends, borrows: Ends) -> BTreeSet<End> {
        let outputs = self.upstream(arguments(part, args, borrows).collect(), true).into_iter();
        outputs.filter_map(|(output, is_taken)| is_taken.then_some(output)).collect()
    }

    /// The outputs by which values come to these inputs within a step, and also `through_functions` the arguments
    /// of what makes them. Each has whether its value is taken.
    fn upstream(
        &self,
        mut work: Vec<(End, bool)>,
        through_functions: bool,
    ) -> BTreeSet<(End, bool)> {
        let mut outputs = BTreeSet::new();
        while let Some((input, is_taken)) = work.pop() {
            let output @ End { part, .. } = self.peer(input);
            let is_new = outputs.insert((output, is_taken));
            for alternative in self.alternatives(part).take_while(|_| is_new) {
                let transition = self.transition(part, alternative);
                if !transition.fires(output.index) {
                    continue;
                }
                match (self.source(output, alternative), transition.flow) {
                    (Source::Input(index), _) => work.push((End { part, index }, is_taken)),
                    (Source::Result(_), Flow::Call { call, args, borrows, .. })
                        if through_functions && call != Call::Signal =>
                    {
                        work.extend(arguments(part, args, borrows));
                    }
                    _ => {}
                }
            }
        }
        outputs
    }
}

/// The inputs of a function, each with whether it takes the value.
fn arguments(part: PartId, args: Ends, borrows: Ends) -> impl Iterator<Item = (End, bool)> {
    args.iter().map(move |index| (End { part, index }, !borrows.contains(index)))
}
