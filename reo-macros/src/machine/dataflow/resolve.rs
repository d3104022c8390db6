//! From statements to a [`Program`]: declares the streams, and gives each exactly one equation.

use syn::{Ident, Type};

use super::callees::Callees;
use super::expression::Scope;
use super::program::{Clock, Equation, Expr, Extent, Kind, Pattern, Program, Stream, StreamId};
use super::syntax::{Statement, Target};
use crate::errors::Errors;
use crate::machine::Header;
use crate::machine::free_names::same;
use crate::machine::nearest;
use crate::syntax::Clock as Sampling;

pub fn resolve(
    header: &Header,
    statements: &[Statement],
    callees: &mut Callees,
    errors: &mut Errors,
) -> Program {
    let earlier = errors.count();
    let mut declarations =
        Declarations { header, program: Program::default(), samplings: Vec::new(), errors };
    for (ports, is_input) in [(&header.inputs, true), (&header.outputs, false)] {
        for port in ports {
            let stream = declarations.stream(&port.name, Some(&port.ty), port.clock.as_ref());
            let Program { streams, inputs, outputs, .. } = &mut declarations.program;
            streams[stream.0].clock = Some(Clock::Base);
            if is_input { inputs } else { outputs }.push(stream);
        }
    }
    for statement in statements.iter().filter(|statement| statement.declares) {
        declarations.locals(&statement.target, statement.ty.as_ref(), statement.when.as_ref());
    }
    let Declarations { mut program, samplings, errors, .. } = declarations;
    if errors.count() > earlier {
        return program;
    }

    let names: Vec<_> = program.streams.iter().filter_map(|stream| stream.name.clone()).collect();
    let mut scope = Scope { streams: &names, parameters: &header.parameters, callees, errors };
    for (stream, sampling) in samplings {
        program.streams[stream.0].clock =
            scope.sampler_named(&sampling.name, !sampling.is_negated).map(Clock::On);
    }

    let mut defined = vec![false; names.len()];
    for &input in &program.inputs {
        let span = names[input.0].span();
        let value = Expr::leaf(Kind::Input(input), Extent(span, span));
        program.equations.push(Equation {
            target: Pattern::Stream(input, span),
            value,
            clock: Clock::Base,
        });
        defined[input.0] = true;
    }
    for statement in statements {
        if let Some(value) = &statement.value {
            let target = pattern(&statement.target, &program.inputs, &mut defined, &mut scope);
            program.equations.push(Equation {
                target,
                value: scope.expr(value),
                clock: Clock::Base,
            });
        }
    }
    for (name, _) in names.iter().zip(defined).filter(|(_, defined)| !defined) {
        errors.at(
            name,
            format!("the stream `{name}` is never defined; add an equation `{name} = ...;`"),
        );
    }
    program
}

struct Declarations<'a> {
    header: &'a Header<'a>,
    program: Program,
    /// A `when` may name a stream that is declared after it.
    samplings: Vec<(StreamId, &'a Sampling)>,
    errors: &'a mut Errors,
}

impl<'a> Declarations<'a> {
    fn stream(&mut self, name: &Ident, ty: Option<&Type>, when: Option<&'a Sampling>) -> StreamId {
        if self.program.streams.iter().flat_map(|stream| &stream.name).any(|it| same(it, name)) {
            self.errors.at(name, format!("the stream `{name}` is declared twice"));
        } else if self.header.parameters.iter().any(|it| same(it, name)) {
            self.errors.at(name, format!("`{name}` is already the name of a parameter"));
        }
        let stream = self.program.add_stream(Stream {
            name: Some(name.clone()),
            ty: ty.cloned(),
            clock: None,
        });
        self.samplings.extend(when.map(|when| (stream, when)));
        stream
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
            match nearest(name, undefined.map(|(name, _)| name)) {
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
