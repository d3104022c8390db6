//! A flattened definition, as `verify` wants to see it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;

use reo_automata::compose::{Budget, ComposedStep};
use reo_automata::net::{InstanceId, PartId};
use reo_automata::shape::LeafId;
use reo_automata::verify::{Arguments, Capacity, Code, Connector};
use syn::Type;

use super::code::Coder;
use crate::flatten::{Flat, Flattened};
use crate::library::{DefId, Library};
use crate::resolve::automaton::Automaton;
use crate::syntax::Port;

pub struct Subject<'a> {
    pub library: &'a Library<Flattened>,
    pub id: DefId,
    pub flat: &'a Flat,
    steps: Option<Cow<'a, [ComposedStep]>>,
    /// A comparison asks for each function in every state.
    functions: Vec<OnceCell<Code>>,
    /// The ports that carry `()`.
    pub(super) units: BTreeSet<PartId>,
}

impl<'a> Subject<'a> {
    pub fn new(library: &'a Library<Flattened>, id: DefId, flat: &'a Flat) -> Self {
        let mut subject = Self {
            library,
            id,
            flat,
            steps: flat.steps.as_deref().map(Cow::from),
            functions: vec![OnceCell::new(); flat.net.part_count()],
            units: BTreeSet::new(),
        };
        subject.units = subject
            .ports()
            .filter(|(port, _)| is_unit(&port.ty))
            .flat_map(|(_, parts)| parts)
            .copied()
            .collect();
        subject
    }

    /// If the definition has too many steps to become code, lists them within `budget`.
    pub fn listed_within(self, budget: Budget) -> Self {
        let steps = self.steps.or_else(|| self.flat.compose(self.library, budget).map(Cow::from));
        Self { steps, ..self }
    }

    /// `None` if it has too many steps.
    pub fn connector(&self) -> Option<Connector<'_>> {
        Some(Connector { net: &self.flat.net, steps: self.steps.as_ref()?, arguments: self })
    }

    /// Each declaration of ports, with its parts.
    pub(super) fn ports(&self) -> impl Iterator<Item = (&'a Port, &'a Vec<PartId>)> + use<'a> {
        let blocks = self
            .library
            .party_owner(self.id)
            .map_or(&[][..], |id| &self.library[id].syntax.parties);
        let own = &self.library[self.id].ports;
        let declared: usize = blocks.iter().map(|block| block.ports.len()).sum();
        let attendance =
            (self.flat.net.ports().len() - own.len()).checked_div(declared).unwrap_or(0);
        let others = blocks
            .iter()
            .flat_map(move |block| std::iter::repeat_n(&block.ports, attendance).flatten());
        own.iter().chain(others).zip(self.flat.net.ports())
    }

    /// The automaton that a part is.
    pub(super) fn automaton(&self, part: PartId) -> Option<&'a Automaton> {
        let instance = self.flat.net.origin(part).instance;
        self.library[self.flat.definitions[instance.0 as usize]].automaton()
    }

    fn coder(&self) -> Coder<'a> {
        Coder { library: self.library, flat: self.flat }
    }
}

fn is_unit(ty: &Type) -> bool {
    match ty {
        Type::Tuple(tuple) => tuple.elems.is_empty(),
        Type::Group(group) => is_unit(&group.elem),
        Type::Paren(paren) => is_unit(&paren.elem),
        _ => false,
    }
}

impl Arguments for Subject<'_> {
    fn capacity(&self, buffer: PartId) -> Capacity {
        match self.flat.arguments[buffer.index()].capacity {
            Some(usize::MAX) => Capacity::Unbounded,
            Some(places) => Capacity::Of(places),
            None => Capacity::Unknown,
        }
    }

    fn held(&self, buffer: PartId) -> Option<usize> {
        self.flat.arguments[buffer.index()].level
    }

    fn value(&self, part: PartId, nth: usize) -> Code {
        self.coder().value(part, nth)
    }

    fn function(&self, part: PartId) -> Code {
        self.functions[part.index()].get_or_init(|| self.coder().function(part)).clone()
    }

    fn is_unit(&self, port: PartId) -> bool {
        self.units.contains(&port)
    }

    fn rounds(&self, part: PartId) -> &[usize] {
        self.flat.arguments.get(part.index()).map_or(&[], |known| &known.rounds)
    }

    fn rounds_of_use(&self, instance: InstanceId) -> &[usize] {
        &self.flat.uses[instance.0 as usize].rounds
    }

    fn leaf(&self, instance: InstanceId, leaf: LeafId) -> Option<i128> {
        let at = instance.0 as usize;
        let param = self.library[self.flat.definitions[at]].tables.leaves[leaf.0 as usize].param?;
        *self.flat.uses[at].params.get(param)?
    }

    fn awaited(&self, automaton: PartId, row: u32) -> &[String] {
        let row = self.automaton(automaton).and_then(|it| it.awaited.get(row as usize));
        row.map_or(&[], Vec::as_slice)
    }

    fn is_total(&self, automaton: PartId, test: u32) -> bool {
        self.automaton(automaton)
            .is_some_and(|it| it.tests.get(test as usize).is_some_and(|test| it.is_total(test)))
    }
}
