//! The transitions that can still be in a step, judged wire by wire.
//!
//! Once no transition of a part fires one of its ends, none at the other end of the wire can fire
//! either. Following that up takes time in proportion to the net, in all. It spares each later search
//! a walk through a wide step, only to fail at its far end.

use super::step::Choice;
use crate::net::{End, Kind, Net, PartId};

/// Keeps track of the transitions that have been ruled out for good.
#[derive(Debug)]
pub struct Pruning {
    /// Where each part's alternatives begin in the next two.
    firsts: Vec<u32>,
    /// Each part's alternatives, with those that are left first.
    order: Vec<u32>,
    /// Where each alternative is among those of its part.
    places: Vec<u32>,
    left: Vec<u32>,
    work: Vec<Choice>,
    /// The parts whose neighbours learn that one of their ends is dead.
    spreads: fn(Kind) -> bool,
}

impl Pruning {
    /// Starts with nothing ruled out.
    pub fn new(net: &Net, spreads: fn(Kind) -> bool) -> Self {
        let (mut firsts, mut order) = (Vec::with_capacity(net.part_count()), Vec::new());
        for part in net.parts() {
            firsts.push(order.len() as u32);
            order.extend(net.alternatives(part));
        }
        let left = net.parts().map(|part| net.alternatives(part).end).collect();
        Self { firsts, places: order.clone(), order, left, work: Vec::new(), spreads }
    }

    /// Whether a transition has not been ruled out.
    #[inline]
    pub fn allows(&self, Choice { part, alternative }: Choice) -> bool {
        self.places[(self.firsts[part.index()] + alternative) as usize] < self.left[part.index()]
    }

    /// The alternatives of a part that have not been ruled out, in no particular order.
    #[inline]
    pub fn left(&self, part: PartId) -> &[u32] {
        &self.order[self.firsts[part.index()] as usize..][..self.left[part.index()] as usize]
    }

    /// Rules out one transition.
    pub fn strike(&mut self, net: &Net, choice: Choice) {
        self.work.push(choice);
        self.spread(net);
    }

    /// Rules out every transition of a part.
    pub fn strike_part(&mut self, net: &Net, part: PartId) {
        self.work.extend(net.alternatives(part).map(|alternative| Choice { part, alternative }));
        self.spread(net);
    }

    /// Rules out every transition in which an end fires.
    pub fn strike_end(&mut self, net: &Net, end: End) {
        self.queue(net, end);
        self.spread(net);
    }

    fn queue(&mut self, net: &Net, end @ End { part, index }: End) {
        let (first, range) = (self.firsts[part.index()] as usize, net.alternatives_at(end));
        let left = &self.order[first..][..self.left[part.index()] as usize];
        let suspects = if range.len() == 1 { &[range.start] } else { left };
        let firing = suspects.iter().filter(|&&it| net.transition(part, it).fires(index));
        self.work.extend(firing.map(|&alternative| Choice { part, alternative }));
    }

    fn spread(&mut self, net: &Net) {
        while let Some(choice @ Choice { part, alternative }) = self.work.pop() {
            if !self.allows(choice) {
                continue;
            }
            self.remove(choice);
            if !(self.spreads)(net.kind(part)) {
                continue;
            }
            let transition = net.transition(part, alternative);
            // All that are left fire these too, and there may be many of both.
            let is_shared = matches!(net.kind(part), Kind::Node | Kind::Priority)
                && self.left[part.index()] > 0;
            let outputs = transition.outputs.iter().take_while(|_| !is_shared);
            for index in transition.inputs.iter().chain(outputs) {
                let end = End { part, index };
                let fires = |&other: &u32| net.transition(part, other).fires(index);
                if net.alternatives_at(end).len() == 1 || !self.left(part).iter().any(fires) {
                    self.queue(net, net.peer(end));
                }
            }
        }
    }

    fn remove(&mut self, Choice { part, alternative }: Choice) {
        let first = self.firsts[part.index()] as usize;
        self.left[part.index()] -= 1;
        let (place, last) = (self.places[first + alternative as usize], self.left[part.index()]);
        let moved = self.order[first + last as usize];
        self.order.swap(first + place as usize, first + last as usize);
        self.places.swap(first + alternative as usize, first + moved as usize);
    }
}
