//! The ports and parameters of an automaton or a dataflow.

use proc_macro2::Ident;
use reo_automata::shape::Direction;
use syn::Type;

use crate::declare::Declared;
use crate::errors::Errors;
use crate::syntax::Port;
use crate::tokens::free_names::same;
use crate::tokens::has_impl_trait;

/// A set of inputs, or of outputs, is a `u64`.
const MAX_PORTS: usize = u64::BITS as usize;

pub struct Header<'a> {
    pub definition: &'a Declared,
    pub name: &'a Ident,
    pub parameters: Vec<Ident>,
    pub inputs: Vec<&'a Port>,
    pub outputs: Vec<&'a Port>,
}

impl<'a> Header<'a> {
    /// Gives nothing if there is a mistake, reported here or elsewhere, which would cause others.
    pub(super) fn new(definition: &'a Declared, errors: &mut Errors) -> Option<Self> {
        let (header, earlier) = (Header::unchecked(definition), errors.count());
        for (ports, side) in [(&header.inputs, "inputs"), (&header.outputs, "outputs")] {
            if let Some(extra) = ports.get(MAX_PORTS) {
                errors.at(
                    &extra.name,
                    format!("`{}` can have at most {MAX_PORTS} {side}", header.name),
                );
            }
        }
        let mut has_twins = false;
        for (index, Port { name, len, .. }) in definition.ports.iter().enumerate() {
            if let Some(len) = len {
                errors.at(
                    len,
                    "only a `connector` can have port arrays; put `merge()`, \
                    `gather()` or `route(f)` around this part",
                );
            } else if header.parameters.iter().any(|it| same(it, name)) {
                errors.at(name, format!("`{name}` is already the name of a parameter"));
            }
            has_twins |= definition.ports[..index].iter().any(|it| same(&it.name, name));
        }
        (definition.syntax.is_whole && !has_twins && errors.count() == earlier).then_some(header)
    }

    pub fn unchecked(definition: &'a Declared) -> Self {
        let (inputs, outputs) =
            definition.ports.iter().partition(|it| it.direction == Direction::Input);
        Header {
            definition,
            name: &definition.syntax.name,
            parameters: definition.syntax.params.iter().map(|it| it.name.clone()).collect(),
            inputs,
            outputs,
        }
    }

    pub fn ports(&self) -> impl Iterator<Item = &'a Port> {
        self.inputs.iter().chain(&self.outputs).copied()
    }

    /// The side of a port, and its number there.
    pub fn port(&self, name: &Ident) -> Option<(Direction, usize)> {
        let find = |ports: &[&Port]| ports.iter().position(|port| same(&port.name, name));
        let input = find(&self.inputs).map(|port| (Direction::Input, port));
        input.or_else(|| Some((Direction::Output, find(&self.outputs)?)))
    }

    /// The type of a parameter, if it can be given a bound.
    pub fn parameter_type(&self, name: &Ident) -> Option<&'a Type> {
        let parameter = self.definition.syntax.params.iter().find(|it| same(&it.name, name))?;
        Some(&parameter.ty).filter(|ty| !has_impl_trait(ty) && !matches!(ty, Type::Reference(_)))
    }
}
