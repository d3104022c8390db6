//! Declares the streams, and gives each exactly one equation.

use syn::{Ident, Type};

use super::callees::Callees;
use super::expression::Scope;
use super::program::{Clock, Expr, Memory, Pattern, Stream, StreamId, Streams};
use crate::errors::{Errors, nearest_ident};
use crate::resolve::Header;
use crate::syntax::Clock as Sampling;
use crate::syntax::dataflow::{Statement, Target};
use crate::tokens::free_names::same;

/// A dataflow as it is written, with its names resolved.
pub struct Written {
    /// With the clocks that they declare.
    pub streams: Streams<Option<Clock>>,
    /// One defines each stream but the inputs.
    pub equations: Vec<(Pattern, Expr<Memory>)>,
}

/// Gives nothing after a mistake in a declaration.
pub fn declare(
    header: &Header,
    statements: &[Statement],
    callees: &mut Callees,
    errors: &mut Errors,
) -> Option<Written> {
    let earlier = errors.count();
    let mut declarations = Declarations { header, streams: Vec::new(), errors };
    let [inputs, outputs]: [Vec<StreamId>; 2] = [&header.inputs, &header.outputs].map(|ports| {
        let ports = ports.iter();
        ports.map(|it| declarations.stream(&it.name, Some(&it.ty), it.clock.as_ref())).collect()
    });
    for statement in statements.iter().filter(|statement| statement.declares) {
        declarations.locals(&statement.target, statement.ty.as_ref(), statement.when.as_ref());
    }
    let Declarations { streams: declared, errors, .. } = declarations;
    if errors.count() > earlier {
        return None;
    }

    // A `when` may name a stream that is declared after it.
    let names: Vec<_> = declared.iter().map(|(name, ..)| name.clone()).collect();
    let mut scope = Scope { streams: &names, parameters: &header.parameters, callees, errors };
    let all = declared.into_iter().enumerate().map(|(at, (name, ty, when))| {
        let clock = match when {
            Some(when) => scope.sampler_named(&when.name, !when.is_negated).map(Clock::On),
            None => (at < inputs.len() + outputs.len()).then_some(Clock::Base),
        };
        Stream { name: Some(name), ty, clock }
    });
    let all = all.collect();

    let mut defined: Vec<_> = (0..names.len()).map(|at| at < inputs.len()).collect();
    let equations = statements.iter().filter_map(|statement| {
        let value = statement.value.as_ref()?;
        Some((pattern(&statement.target, &inputs, &mut defined, &mut scope), scope.expr(value)))
    });
    let equations = equations.collect();
    for (name, _) in names.iter().zip(defined).filter(|(_, defined)| !defined) {
        errors.at(
            name,
            format!("the stream `{name}` is never defined; add an equation `{name} = ...;`"),
        );
    }
    Some(Written { streams: Streams { all, inputs, outputs }, equations })
}

struct Declarations<'a> {
    header: &'a Header<'a>,
    streams: Vec<(Ident, Option<Type>, Option<&'a Sampling>)>,
    errors: &'a mut Errors,
}

impl<'a> Declarations<'a> {
    fn stream(&mut self, name: &Ident, ty: Option<&Type>, when: Option<&'a Sampling>) -> StreamId {
        if self.streams.iter().any(|(it, ..)| same(it, name)) {
            self.errors.at(name, format!("the stream `{name}` is declared twice"));
        } else if self.header.parameters.iter().any(|it| same(it, name)) {
            self.errors.at(name, format!("`{name}` is already the name of a parameter"));
        }
        self.streams.push((name.clone(), ty.cloned(), when));
        StreamId(self.streams.len() - 1)
    }

    fn locals(&mut self, target: &Target, ty: Option<&Type>, when: Option<&'a Sampling>) {
        match (target, ty) {
            (Target::Name(name), _) => _ = self.stream(name, ty, when),
            (Target::Tuple(parts), Some(Type::Tuple(types)))
                if parts.len() == types.elems.len() =>
            {
                for (part, ty) in parts.iter().zip(&types.elems) {
                    self.locals(part, Some(ty), when);
                }
            }
            (Target::Tuple(parts), None) => {
                parts.iter().for_each(|part| self.locals(part, None, when))
            }
            (Target::Tuple(parts), Some(ty)) => {
                self.errors.at(
                    ty,
                    format!("expected a tuple of {} types, one for each stream", parts.len()),
                );
            }
            (Target::Ignored, _) => {}
        }
    }
}

fn pattern(
    target: &Target,
    inputs: &[StreamId],
    defined: &mut [bool],
    scope: &mut Scope,
) -> Pattern {
    let name = match target {
        Target::Name(name) => name,
        Target::Tuple(parts) => {
            return Pattern::Tuple(
                parts.iter().map(|it| pattern(it, inputs, defined, scope)).collect(),
            );
        }
        Target::Ignored => return Pattern::Ignored,
    };
    let message = match scope.stream(name) {
        Some(stream) if inputs.contains(&stream) => {
            format!("`{name}` is an input, so no equation can define it")
        }
        Some(stream) if defined[stream.0] => format!("the stream `{name}` is defined twice"),
        Some(stream) => {
            defined[stream.0] = true;
            return Pattern::Stream(stream, name.span());
        }
        None => {
            let undefined = scope.streams.iter().zip(&*defined).filter(|(_, defined)| !**defined);
            match nearest_ident(name, undefined.map(|(name, _)| name)) {
                Some(meant) => {
                    // One slip, one error: the stream that was meant counts as defined.
                    scope.stream(meant).into_iter().for_each(|stream| defined[stream.0] = true);
                    format!("there is no stream `{name}`; did you mean `{meant}`?")
                }
                None => format!("there is no stream `{name}`; declare it with `let {name}: Type;`"),
            }
        }
    };
    scope.errors.at(name, message);
    Pattern::Ignored
}
