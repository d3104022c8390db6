//! Where values can go, judged from the wiring alone.

use super::{Buffer, Call, End, Ends, Flow, Kind, Net, PartId, Source};

/// What happens to a value that enters a part.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// It may leave unchanged by this output.
    Passed(u32),
    /// It may be given away: to a port, a buffer or a function that takes it.
    Taken,
    /// A guard may look at it.
    Tested,
    /// A function may look at it.
    Inspected,
}

impl Net {
    /// Calls `visit` with every use that a part may make of each input. One part costs time in
    /// proportion to its ends, except that passing through a node is left to the caller.
    fn uses(&self, part: PartId, mut visit: impl FnMut(u32, Use)) {
        if matches!(self.kind(part), Kind::Node | Kind::Priority) {
            return;
        }
        for alternative in self.alternatives(part) {
            let transition = self.transition(part, alternative);
            for index in transition.outputs.iter() {
                if let Source::Input(input) = self.source(End { part, index }, alternative) {
                    visit(input, Use::Passed(index));
                }
            }
            for input in transition.guard.iter().flat_map(|guard| guard.sees.iter()) {
                visit(input, Use::Tested);
            }
            let (inputs, borrows) = match transition.flow {
                Flow::Receive | Flow::Cell { .. } => (transition.inputs, Ends::NONE),
                Flow::Call { call, args, borrows, .. } if call != Call::Signal => (args, borrows),
                _ => continue,
            };
            for input in inputs.iter() {
                visit(input, if borrows.contains(input) { Use::Inspected } else { Use::Taken });
            }
        }
    }

    /// For each output end, whether its value may come to a use that `counts`, which is told the
    /// using part. A value also gets past the parts that are `transparent`. The answer is that part.
    fn destinations(
        &self,
        counts: impl Fn(PartId, Use) -> bool,
        transparent: impl Fn(Kind) -> bool,
    ) -> Vec<Option<PartId>> {
        let mut reached = vec![None; self.end_count()];
        let mut passes = Vec::new();
        let mut work = Vec::new();
        for part in self.parts() {
            self.uses(part, |index, usage| match usage {
                Use::Passed(output) => passes.push((End { part, index: output }, index)),
                _ if counts(part, usage) => work.push((End { part, index }, part)),
                _ => {}
            });
        }
        passes.sort_unstable();
        let mut crossed = vec![false; self.part_count()];
        while let Some((input, user)) = work.pop() {
            let output = self.peer(input);
            let slot = &mut reached[self.end_index(output)];
            if slot.is_some() {
                continue;
            }
            *slot = Some(user);
            let End { part, .. } = output;
            let kind = self.kind(part);
            if matches!(kind, Kind::Node | Kind::Priority) || transparent(kind) {
                if !std::mem::replace(&mut crossed[part.index()], true) {
                    work.extend(
                        (0..self.part(part).inputs).map(|index| (End { part, index }, user)),
                    );
                }
            } else {
                let first = passes.partition_point(|(end, _)| *end < output);
                let feeding = passes[first..].iter().take_while(|(end, _)| *end == output);
                work.extend(feeding.map(|&(_, index)| (End { part, index }, user)));
            }
        }
        reached
    }

    fn outputs(&self, part: PartId) -> impl Iterator<Item = End> + use<> {
        self.part(part).output_ends().map(move |index| End { part, index })
    }

    /// The nodes that may give one value to two takers, and so need it to be `Clone`. Only the takers that
    /// are `present` count.
    pub fn copying_nodes(&self, present: impl Fn(PartId) -> bool) -> Vec<PartId> {
        let taken =
            self.destinations(|part, usage| usage == Use::Taken && present(part), |_| false);
        let takers = |part| self.outputs(part).filter(|&end| taken[self.end_index(end)].is_some());
        self.parts()
            .filter(|&part| self.kind(part) == Kind::Node && takers(part).count() > 1)
            .collect()
    }

    /// For each part, whether it is a buffer whose values somebody may look at, then or later.
    pub fn observed_buffers(&self) -> Vec<bool> {
        let is_buffer = |kind| matches!(kind, Kind::Buffer(_));
        let seen = self.destinations(|part, _| !is_buffer(self.kind(part)), is_buffer);
        let is_seen = |part| self.outputs(part).any(|end| seen[self.end_index(end)].is_some());
        self.parts().map(|part| is_buffer(self.kind(part)) && is_seen(part)).collect()
    }

    /// For each output end, a part whose guard may look at its value in the same step.
    fn testers(&self) -> Vec<Option<PartId>> {
        let is_pure =
            |kind| matches!(kind, Kind::Function(Call::Inspect | Call::Rearrange | Call::Muster));
        self.destinations(|_, usage| usage == Use::Tested, is_pure)
    }

    /// For each part, whether a guard may look at the values that leave it.
    pub fn tested_parts(&self) -> Vec<bool> {
        let testers = self.testers();
        let is_tested = |part| self.outputs(part).any(|end| testers[self.end_index(end)].is_some());
        self.parts().map(is_tested).collect()
    }

    /// Pairs of a function that runs only when its step fires, and a part whose guard would need
    /// its result before that.
    pub fn premature_guards(&self) -> Vec<(PartId, PartId)> {
        let has_guard =
            |part| matches!(self.kind(part), Kind::Filter | Kind::Route | Kind::Table(_));
        if !self.parts().any(has_guard) {
            return Vec::new();
        }
        let tested = self.testers();
        let mut pairs = Vec::new();
        for part in
            self.parts().filter(|&p| matches!(self.kind(p), Kind::Function(_) | Kind::Table(_)))
        {
            for alternative in self.alternatives(part) {
                if let Flow::Call { call: Call::Consume | Call::Update, results, .. } =
                    self.transition(part, alternative).flow
                {
                    let guards = results
                        .iter()
                        .filter_map(|index| tested[self.end_index(End { part, index })]);
                    pairs.extend(guards.map(|guard| (part, guard)));
                }
            }
        }
        pairs
    }

    /// The parts, each after those that give it values in the same step. It lacks those that lie on
    /// or behind a loop which passes no buffer.
    pub fn upstream_first(&self) -> Vec<PartId> {
        let is_buffer = |part| matches!(self.kind(part), Kind::Buffer(_));
        let mut waiting: Vec<u32> = self
            .parts()
            .map(|part| if is_buffer(part) { 0 } else { self.part(part).inputs })
            .collect();
        let mut order: Vec<PartId> =
            self.parts().filter(|part| waiting[part.index()] == 0).collect();
        let mut done = 0;
        while let Some(&part) = order.get(done) {
            done += 1;
            for next in self.outputs(part).map(|end| self.peer(end).part).filter(|&p| !is_buffer(p))
            {
                waiting[next.index()] -= 1;
                if waiting[next.index()] == 0 {
                    order.push(next);
                }
            }
        }
        order
    }

    /// For each part, the number of its *cluster*: the parts that it is wired to without passing a
    /// buffer. A buffer is counted in the cluster that reads it.
    pub fn clusters(&self) -> Vec<u32> {
        const UNSEEN: u32 = u32::MAX;
        let mut clusters = vec![UNSEEN; self.part_count()];
        let is_write = |end: End| {
            matches!(self.kind(end.part), Kind::Buffer(_)) && end.index < self.part(end.part).inputs
        };
        let mut work = Vec::new();
        for first in self.parts() {
            work.push(first);
            while let Some(part) = work.pop() {
                if clusters[part.index()] != UNSEEN {
                    continue;
                }
                clusters[part.index()] = first.0;
                let ends = (0..self.part(part).output_ends().end).map(|index| End { part, index });
                let wires = ends.filter(|&end| !is_write(end) && !is_write(self.peer(end)));
                work.extend(wires.map(|end| self.peer(end).part));
            }
        }
        clusters
    }

    /// For each part, whether it is a buffer that must be able to read and write in one step.
    ///
    /// Elsewhere the read can go first in a step of its own, to the same effect. That fails where the
    /// read waits for the write, which takes a loop through the clusters; and where the writer's cluster
    /// would sooner drop or pass over a value than wait for room.
    pub fn joint_buffers(&self) -> Vec<bool> {
        let is_joinable = |part| {
            matches!(self.kind(part), Kind::Buffer(_))
                && self.alternatives(part).contains(&Buffer::BOTH)
        };
        let buffers: Vec<PartId> = self.parts().filter(|&part| is_joinable(part)).collect();
        let mut joint = vec![false; self.part_count()];
        if buffers.is_empty() {
            return joint;
        }
        let clusters = self.clusters();
        let writer = |part| {
            let peer = self.peer(End { part, index: 0 }).part;
            clusters[peer.index()] as usize
        };
        let mut onward = vec![Vec::new(); self.part_count()];
        let mut entering = vec![0; self.part_count()];
        for &buffer in &buffers {
            onward[writer(buffer)].push(clusters[buffer.index()] as usize);
            entering[clusters[buffer.index()] as usize] += 1;
        }
        // Peels off the clusters that no loop leads to, and nothing else that is counted as entering.
        let peel = |mut entering: Vec<u32>| {
            let mut free = Vec::from_iter((0..entering.len()).filter(|&it| entering[it] == 0));
            while let Some(cluster) = free.pop() {
                for &next in &onward[cluster] {
                    entering[next] -= 1;
                    if entering[next] == 0 {
                        free.push(next);
                    }
                }
            }
            entering
        };
        let blocks = |part| matches!(self.kind(part), Kind::Buffer(buffer) if buffer.blocks());
        let by_loops = buffers.iter().any(|&it| !blocks(it)).then(|| peel(entering.clone()));
        for part in self.parts().filter(|&part| self.kind(part).has_preference()) {
            entering[clusters[part.index()] as usize] += 1;
        }
        let by_either = peel(entering);
        for buffer in buffers {
            let reached = by_loops.as_ref().filter(|_| !blocks(buffer)).unwrap_or(&by_either);
            joint[buffer.index()] = reached[writer(buffer)] > 0;
        }
        joint
    }
}
