//! Cuts a net at its queues into *regions*, which can fire their steps independently.
//!
//! No step needs both ends of a queue, unless the queue lies on a loop. So the net may be cut at any
//! other `fifo1`, `fifo` or `unbounded`, and it is, unless that would only cost time.
//!
//! A write to a full `overwrite` does need both ends. So the net is cut there only before the port of a
//! party, of which there may be thousands that would otherwise share one lock.

use crate::net::{Buffer, End, Kind, Net, PartId};

/// Names a region. Values pass from one region only to later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(pub u32);

impl RegionId {
    /// The region's place in tables that have an entry for every region.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which part is in which region.
#[derive(Debug)]
pub struct Partition {
    /// How many regions there are.
    pub count: usize,
    /// For each part, its region. That of a buffer is the one that reads it.
    regions: Vec<RegionId>,
}

/// Disjoint sets of parts, each named by one of them.
struct Groups {
    parents: Vec<u32>,
    has_port: Vec<bool>,
    has_parallel: Vec<bool>,
}

impl Groups {
    fn find(&mut self, part: PartId) -> usize {
        let mut at = part.index();
        while self.parents[at] as usize != at {
            self.parents[at] = self.parents[self.parents[at] as usize];
            at = self.parents[at] as usize;
        }
        at
    }

    fn join(&mut self, (first, second): (PartId, PartId)) {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[second] = first as u32;
        self.has_port[first] |= self.has_port[second];
        self.has_parallel[first] |= self.has_parallel[second];
    }

    /// The groups that no loop of `queues` leads to, each after those that lead to it.
    fn peel(&mut self, queues: impl Iterator<Item = (PartId, PartId)>) -> Vec<usize> {
        let edges = queues.map(|(from, to)| (self.find(from), self.find(to)));
        let mut edges: Vec<_> = edges.filter(|(from, to)| from != to).collect();
        edges.sort_unstable();
        let mut entering = vec![0_u32; self.parents.len()];
        edges.iter().for_each(|&(_, to)| entering[to] += 1);
        let is_source = |&at: &usize| self.parents[at] as usize == at && entering[at] == 0;
        let mut order: Vec<usize> = (0..entering.len()).filter(is_source).collect();
        let mut done = 0;
        while let Some(&group) = order.get(done) {
            done += 1;
            let leaving = &edges[edges.partition_point(|&(from, _)| from < group)..];
            for &(_, to) in leaving.iter().take_while(|&&(from, _)| from == group) {
                entering[to] -= 1;
                if entering[to] == 0 {
                    order.push(to);
                }
            }
        }
        order
    }
}

impl Partition {
    /// `is_parallel` tells the functions that have been promised a core of their own.
    pub fn new(net: &Net, is_parallel: impl Fn(PartId) -> bool) -> Self {
        let mut groups = Groups {
            parents: (0..net.part_count() as u32).collect(),
            has_port: net.parts().map(|part| net.kind(part).is_port()).collect(),
            has_parallel: net.parts().map(is_parallel).collect(),
        };
        // Each queue, after the part that writes it.
        let mut queues = Vec::new();
        for part in net.parts() {
            for index in 0..net.part(part).inputs {
                let wire = (net.peer(End { part, index }).part, part);
                match net.kind(part) {
                    Kind::Buffer(buffer) if buffer.blocks() => queues.push(wire),
                    _ => groups.join(wire),
                }
            }
        }

        // Where no caller can enter, the writer of a queue has to run the steps that read it.
        let is_passive = |&(_, queue): &(PartId, PartId)| {
            let reader = groups.find(queue);
            !groups.has_port[reader] && !groups.has_parallel[reader]
        };
        for (writer, queue) in Vec::from_iter(queues.iter().copied().filter(is_passive)) {
            let ends = [writer, queue].map(|end| groups.find(end));
            if !ends.iter().all(|&end| groups.has_parallel[end]) {
                groups.join((writer, queue));
            }
        }

        let mut is_between_loops = vec![true; net.part_count()];
        let before = groups.peel(queues.iter().copied());
        let behind = groups.peel(queues.iter().map(|&(writer, queue)| (queue, writer)));
        before.iter().chain(&behind).for_each(|&group| is_between_loops[group] = false);
        for &(writer, queue) in &queues {
            if is_between_loops[groups.find(writer)] && is_between_loops[groups.find(queue)] {
                groups.join((writer, queue));
            }
        }

        let order = groups.peel(queues.into_iter());
        let mut numbers = vec![RegionId(0); net.part_count()];
        (0..).zip(&order).for_each(|(number, &group)| numbers[group] = RegionId(number));
        let regions = net.parts().map(|part| numbers[groups.find(part)]).collect();
        let mut partition = Self { count: order.len(), regions };
        // While a parallel function runs, a reader could see that a value has gone and the next not yet come.
        let is_serial = Vec::from_iter(order.iter().map(|&group| !groups.has_parallel[group]));
        partition.split_off_listeners(net, &is_serial);
        partition
    }

    /// Gives a region of its own to each party's port that reads an `overwrite`, in the regions that `may_split`.
    fn split_off_listeners(&mut self, net: &Net, may_split: &[bool]) {
        let is_listener = |&it: &PartId| net.kind(it) == Kind::Output && net.seat_of(it).is_some();
        for port in net.parts().filter(is_listener) {
            let source = net.peer(End { part: port, index: 0 }).part;
            if net.kind(source) == Kind::Buffer(Buffer::Overwrite)
                && may_split[self.region(port).index()]
            {
                for part in [source, port] {
                    self.regions[part.index()] = RegionId(self.count as u32);
                }
                self.count += 1;
            }
        }
    }

    /// The region of a part; for a buffer, the one that reads it.
    #[inline]
    pub fn region(&self, part: PartId) -> RegionId {
        self.regions[part.index()]
    }

    /// The region that writes a buffer, if that is another than reads it.
    pub fn far_writer(&self, net: &Net, part: PartId) -> Option<RegionId> {
        let may_be_cut = matches!(net.kind(part), Kind::Buffer(buffer) if !buffer.keeps());
        let writer = may_be_cut.then(|| self.region(net.peer(End { part, index: 0 }).part));
        writer.filter(|&writer| writer != self.region(part))
    }
}
