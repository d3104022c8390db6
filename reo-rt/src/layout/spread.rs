//! Finds the ops of a step that clone one value into many buffers.

use std::collections::HashSet;

use reo_automata::code::{CellId, Code, Op, Outline, SlotId};

/// The ops of a step, in another order that does the same.
#[derive(Debug)]
pub(crate) struct Spread {
    /// All else that can panic.
    pub(crate) before: Vec<Op>,
    /// Each of the buffers gets a clone of this value.
    pub(crate) from: SlotId,
    pub(crate) buffers: Vec<CellId>,
    /// The ops that do that, for a value that has no typed code.
    pub(crate) plainly: Vec<Op>,
    pub(crate) after: Vec<Op>,
}

impl Spread {
    pub(super) fn find(Code { ops, .. }: &Code) -> Option<Self> {
        if ops.len() <= Outline::MOST_OPS {
            return None;
        }
        // A plan makes the copies for buffers after its calls, and delivers nothing before its last copy.
        let last = ops.iter().rposition(|op| matches!(op, Op::Copy(..) | Op::Call(_)))?;
        let Op::Copy(from, _) = ops[last] else { return None };
        let (making, delivering) = ops.split_at(last + 1);
        let copy = |op: &Op| match *op {
            Op::Copy(original, copy) if original == from => Some(copy),
            _ => None,
        };
        let copies: HashSet<_> = making.iter().filter_map(copy).collect();
        let (pushes, after): (Vec<Op>, _) =
            delivering.iter().partition(|op| matches!(op, Op::Push(it, _) if copies.contains(it)));
        let (pushed, buffers): (HashSet<_>, Vec<_>) = pushes
            .iter()
            .filter_map(|&op| if let Op::Push(it, to) = op { Some((it, to)) } else { None })
            .unzip();
        let (mut plainly, before): (Vec<Op>, _) =
            making.iter().partition(|op| copy(op).is_some_and(|it| pushed.contains(&it)));
        plainly.extend(pushes);
        (buffers.len() > 1).then_some(Self { before, from, buffers, plainly, after })
    }
}
