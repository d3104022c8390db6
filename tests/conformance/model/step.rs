//! Steps: the sets of wires that can fire together, what flows on them and what that costs.

use std::collections::BTreeSet;

use super::data::Data;
use super::net::{Net, State};
use super::part::{Kind, Part};
use super::{Set, has, set_of};
use crate::values::Work;

pub struct Step {
    pub wires: Set,
    pub ports: Set,
    pub parts: Vec<usize>,
    /// The arrows of parties that it goes without, and that therefore must not be there.
    skips: Set,
    /// Each wire after those that its value depends on.
    flow: Vec<usize>,
}

impl Step {
    /// Every connected set of wires on which all parts agree, but for those that never fire.
    pub fn all(net: &Net) -> Vec<Step> {
        let mut found = BTreeSet::new();
        let moves: Vec<_> = net.parts.iter().map(|part| (part.ends(), part.moves())).collect();
        for &wire in net.parts.iter().flat_map(|part| &part.ins) {
            grow(&moves, 1 << wire, set_of(0..wire), &mut found);
        }
        found.into_iter().filter_map(|wires| Step::new(net, wires)).collect()
    }

    /// `None` if a value would cause itself, or if no operation completes and nothing changes.
    fn new(net: &Net, wires: Set) -> Option<Step> {
        let parts: Vec<_> =
            (0..net.parts.len()).filter(|&part| net.parts[part].ends() & wires != 0).collect();
        let matters = parts.iter().map(|&part| &net.parts[part]).any(|part| match part.kind {
            Kind::Variable => part.entry(wires).is_some(),
            Kind::Input | Kind::Output | Kind::Scan | Kind::Seq => true,
            _ => part.kind.is_buffer(),
        });
        let mut flow = Vec::new();
        let mut waiting = wires;
        while waiting != 0 {
            let wire = (0..net.source.len()).find(|&wire| {
                let source = &net.parts[net.source[wire]];
                has(waiting, wire) && (source.kind.is_buffer() || source.entry(waiting).is_none())
            })?;
            flow.push(wire);
            waiting &= !(1 << wire);
        }
        let ports = set_of(parts.iter().copied()) & (net.inputs | net.outputs);
        let skips = parts.iter().fold(0, |all, &part| all | net.parts[part].mustered()) & !wires;
        matters.then_some(Step { wires, ports, parts, skips, flow })
    }

    pub fn is_guarded(&self, net: &Net) -> bool {
        self.parts.iter().any(|&part| net.parts[part].kind.is_guard())
    }

    /// Whether it has just the parties that are there, and each part allows it.
    pub fn is_possible(&self, net: &Net, state: &State) -> bool {
        self.wires & state.absent == 0
            && self.skips & !state.absent == 0
            && self.is_admitted(net, state)
    }

    pub fn is_admitted(&self, net: &Net, state: &State) -> bool {
        self.parts.iter().all(|&part| net.parts[part].admits(&state[part], self.wires))
    }

    /// The value on each wire, given what each input and each part with memory has in `store`.
    /// `None` if a guard fails.
    pub fn values(
        &self,
        net: &Net,
        present: &[usize],
        store: impl Fn(usize) -> Data,
    ) -> Option<Vec<Data>> {
        let mut values = vec![Data::Unknown; net.source.len()];
        for &wire in &self.flow {
            let source = net.source[wire];
            let rank = |wire| net.rank(wire, present);
            values[wire] =
                net.parts[source].gives(wire, self.wires, || store(source), rank, &values);
        }
        let passes = self.parts.iter().all(|&part| net.parts[part].passes(self.wires, &values));
        passes.then_some(values)
    }

    /// Whether its guards can pass, whoever will be present.
    pub fn is_passable(&self, net: &Net, store: impl Fn(usize) -> Data) -> bool {
        !self.is_guarded(net) || self.values(net, &[], store).is_some()
    }

    pub fn fire(&self, net: &Net, state: &State, values: &[Data]) -> State {
        let mut next = state.clone();
        for &part in &self.parts {
            next.memories[part] =
                net.parts[part].after(&state[part], self.wires, |wire| values[wire].clone());
        }
        next
    }

    /// As [`Step::fire`], with every new value unknown.
    pub fn foresee(&self, net: &Net, state: &State) -> State {
        let mut next = state.clone();
        for &part in &self.parts {
            next.memories[part] = net.parts[part].foresee(&state[part], self.wires);
        }
        next
    }

    /// How much a part dislikes this step, if it has preferences and takes part.
    fn reluctance(&self, net: &Net, part: &Part, present: &[usize]) -> Option<(usize, usize)> {
        match part.kind {
            Kind::Priority => net.rank(part.ins[part.entry(self.wires)?], present),
            Kind::Lossy => Some((part.entry(self.wires)?, part.exit(self.wires).is_none().into())),
            _ => None,
        }
    }

    /// Whether some `lossy()` or `priority()` of both steps prefers this one, and none the other.
    fn beats(&self, other: &Step, net: &Net, present: &[usize]) -> bool {
        let ranks = || {
            self.parts.iter().map(|&part| &net.parts[part]).filter_map(|part| {
                self.reluctance(net, part, present).zip(other.reluctance(net, part, present))
            })
        };
        ranks().any(|(own, others)| own < others) && ranks().all(|(own, others)| own <= others)
    }

    /// A value with k takers is cloned k − 1 times; a part that keeps it counts as one of them.
    pub fn work(&self, net: &Net, values: &[Data]) -> Work {
        let mut work = Work::default();
        for &wire in &self.flow {
            let source = &net.parts[net.source[wire]].kind;
            if !source.forwards() {
                let takers = self.takers(net, wire, &|_| true) + usize::from(source.keeps());
                work.clones += takers.saturating_sub(1) * values[wire].cost_of_clone();
                work.calls += usize::from(source.runs_once());
            }
        }
        work
    }

    /// Whether a guard looks at something that is built from one value twice, as behind
    /// `(a, a) -> zip()`. Trying that guard takes a clone, whether or not the step then fires.
    pub fn tries_with_copies(&self, net: &Net) -> bool {
        self.flow.iter().any(|&wire| self.takers(net, wire, &|part| net.feeds_a_guard(part)) > 1)
    }

    fn takers(&self, net: &Net, wire: usize, counts: &dyn Fn(usize) -> bool) -> usize {
        let sink = &net.parts[net.sink[wire]];
        if !has(self.wires, wire) {
            0
        } else if sink.kind.forwards() {
            sink.outs.iter().map(|&out| self.takers(net, out, counts)).sum()
        } else {
            usize::from(sink.kind.takes() && counts(net.sink[wire]))
        }
    }
}

/// The steps that no other beats. Preferences never block, so where steps beat each other in a
/// circle, any of them may fire.
pub fn preferred<'a, T>(
    net: &Net,
    present: &[usize],
    steps: Vec<(&'a Step, T)>,
) -> Vec<(&'a Step, T)> {
    let all = || 0..steps.len();
    let mut above: Vec<Set> = all()
        .map(|low| set_of(all().filter(|&high| steps[high].0.beats(steps[low].0, net, present))))
        .collect();
    for middle in all() {
        for low in all() {
            if has(above[low], middle) {
                above[low] |= above[middle];
            }
        }
    }
    let top = set_of(
        all().filter(|&low| all().all(|high| !has(above[low], high) || has(above[high], low))),
    );
    let numbered = steps.into_iter().enumerate();
    numbered.filter_map(|(index, step)| has(top, index).then_some(step)).collect()
}

/// Finds every way to decide the other ends of the parts that the `firing` wires touch. Each part is
/// given by its ends and its moves.
fn grow(parts: &[(Set, Vec<Set>)], firing: Set, silent: Set, found: &mut BTreeSet<Set>) {
    let unsettled = parts.iter().find(|(ends, moves)| {
        ends & firing != 0 && (ends & !(firing | silent) != 0 || !moves.contains(&(ends & firing)))
    });
    let Some((ends, moves)) = unsettled else {
        found.insert(firing);
        return;
    };
    for &chosen in moves {
        let rest = ends & !chosen;
        if chosen & silent == 0 && rest & firing == 0 {
            grow(parts, firing | chosen, silent | rest, found);
        }
    }
}
