//! Finds the queue that a port's `len` and `capacity` speak of.

use super::{Call, End, Kind, Net, PartId};

impl Net {
    /// The queue that all values of an input pass next, or that all of an output have passed last.
    pub fn queue_at(&self, port: PartId) -> Option<PartId> {
        let is_input = self.kind(port) == Kind::Input;
        let (mut work, mut queue) = (vec![self.peer(End { part: port, index: 0 }).part], None);
        // A loop without a buffer would otherwise be followed for ever.
        for _ in 0..self.end_count() {
            let Some(id) = work.pop() else { return queue };
            let part = self.part(id);
            let onward = if is_input { part.output_ends() } else { 0..part.inputs };
            let passes_all = match part.kind {
                Kind::Buffer(buffer) if !buffer.keeps() => {
                    // With two, neither is *the* queue.
                    queue.replace(id).is_none().then_some(())?;
                    false
                }
                Kind::Node | Kind::Priority => is_input || onward.len() == 1,
                Kind::Function(Call::Signal) => false,
                Kind::Function(_)
                | Kind::Router
                | Kind::Route
                | Kind::Detachable
                | Kind::Gate(_) => onward.len() == 1,
                Kind::Filter | Kind::Lossy => !is_input,
                _ => false,
            };
            work.extend(
                onward.filter(|_| passes_all).map(|index| self.peer(End { part: id, index }).part),
            );
        }
        None
    }
}
