//! Orders statements so that the type of each value is known before the code that uses it.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;

use super::view::Witness;

/// The user's code in one statement, or in a block of them.
#[derive(Default)]
pub(super) struct Code {
    pub(super) tokens: TokenStream,
    /// The nodes or streams without a declared type that it takes values from, and gives values to.
    pub(super) reads: BTreeSet<Witness>,
    pub(super) writes: BTreeSet<Witness>,
}

/// Joins statements, each after those that it reads from. A cycle starts at its first as written.
pub(super) fn in_flow_order(mut waiting: Vec<Code>) -> Code {
    let mut all = Code::default();
    while !waiting.is_empty() {
        let unwritten: BTreeSet<_> = waiting.iter().flat_map(|it| &it.writes).collect();
        let is_ready = |code: &Code| {
            let mut needs = code.reads.difference(&code.writes);
            needs.all(|it| all.writes.contains(it) || !unwritten.contains(it))
        };
        let next = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
        all.tokens.extend(next.tokens);
        all.reads.extend(next.reads);
        all.writes.extend(next.writes);
    }
    all
}
