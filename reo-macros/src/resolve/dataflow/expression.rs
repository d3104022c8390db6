//! Finds the streams, operators and calls in the right side of an equation. The rest stays Rust.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{ExprCall, Ident, Stmt, UnOp};

use super::callees::{Callees, PortClock, Signature};
use super::program::{self, Call, Kind, Memory, PortSampler, Sampler, StreamId, hole};
use crate::errors::{Errors, nearest_ident};
use crate::library::DefId;
use crate::syntax::dataflow::OPERATORS;
use crate::tokens::Extent;
use crate::tokens::free_names::{self, Usage, Visitor, plain_name, same, unwrapped};

type Expr = program::Expr<Memory>;

/// The names that an equation can use.
pub struct Scope<'a, 'l> {
    /// In the order of their ids.
    pub streams: &'a [Ident],
    pub parameters: &'a [Ident],
    pub callees: &'a mut Callees<'l>,
    pub errors: &'a mut Errors,
}

impl Scope<'_, '_> {
    pub fn stream(&self, name: &Ident) -> Option<StreamId> {
        self.streams.iter().position(|it| same(it, name)).map(StreamId)
    }

    pub fn expr(&mut self, expr: &syn::Expr) -> Expr {
        let (kind, operands, extent) = match unwrapped(expr) {
            syn::Expr::Tuple(tuple) => {
                let span = tuple.paren_token.span;
                (Kind::Tuple, tuple.elems.iter().collect(), Extent(span.open(), span.close()))
            }
            syn::Expr::If(it) if let Some(operands) = plain_if(it) => {
                (Kind::If, operands.to_vec(), Extent(it.if_token.span, it.cond.span()))
            }
            other => return self.rust(other.clone()),
        };
        Expr::new(kind, operands.into_iter().map(|it| self.expr(it)).collect(), extent)
    }

    fn rust(&mut self, mut code: syn::Expr) -> Expr {
        let is_operand = plain_name(&code).is_some()
            || matches!(&code, syn::Expr::Call(it) if self.is_operator(it));
        let mut extraction = Extraction { scope: self, operands: Vec::new() };
        free_names::visit_expr(&mut code, &mut extraction);
        let mut operands = extraction.operands;
        if is_operand && let Some(operand) = operands.pop() {
            return operand;
        }
        let code = code.into_token_stream();
        let extent = Extent::of(&code);
        Expr::new(Kind::Rust(code), operands, extent)
    }

    /// Whether it is `fby`, `when`, `merge` or the call of a definition.
    fn is_operator(&self, call: &ExprCall) -> bool {
        self.callee(call).is_some()
            || plain_name(&call.func).is_some_and(|name| {
                OPERATORS.iter().any(|(it, _)| name == it) && !self.parameters.contains(name)
            })
    }

    /// What `Name(inputs)` or `Name(parameters)(inputs)` calls, and with which parameters.
    fn callee<'c>(&self, call: &'c ExprCall) -> Option<(&'c syn::Path, DefId, Vec<&'c syn::Expr>)> {
        let (function, parameters) = match unwrapped(&call.func) {
            syn::Expr::Call(inner) => (unwrapped(&inner.func), inner.args.iter().collect()),
            other => (other, Vec::new()),
        };
        let syn::Expr::Path(syn::ExprPath { qself: None, path, .. }) = function else {
            return None;
        };
        Some((path, self.callees.find(path)?, parameters))
    }

    fn operator(&mut self, call: &ExprCall, extent: Extent) -> Option<Expr> {
        let arguments: Vec<_> = call.args.iter().collect();
        if let Some((path, callee, parameters)) = self.callee(call) {
            let name = &path.segments.last()?.ident;
            let kind = match self.callees.signature(callee, path) {
                Ok(signature) => self.call(name, signature, &parameters, &arguments, extent)?,
                Err(why) => return self.refuse(path, why),
            };
            let operands = arguments.iter().map(|it| self.expr(it)).collect();
            return Some(Expr::new(Kind::Memory(Memory::Call(Box::new(kind))), operands, extent));
        }
        let (kind, operands) = match (plain_name(&call.func)?.to_string().as_str(), &arguments[..])
        {
            ("fby", [_, _]) => (Kind::Memory(Memory::Fby), &arguments[..]),
            ("when", [_, clock]) => (Kind::When(self.sampler(clock)?), &arguments[..1]),
            ("merge", [clock, _, _]) => (Kind::Merge(self.sampler(clock)?), &arguments[1..]),
            ("fby", _) => return self.refuse(extent, "expected `fby(first, next)`"),
            ("when", _) => return self.refuse(extent, "expected `when(value, clock)`"),
            _ => return self.refuse(extent, "expected `merge(clock, when_true, when_false)`"),
        };
        Some(Expr::new(kind, operands.iter().map(|it| self.expr(it)).collect(), extent))
    }

    fn call(
        &mut self,
        name: &Ident,
        signature: Signature,
        parameters: &[&syn::Expr],
        inputs: &[&syn::Expr],
        extent: Extent,
    ) -> Option<Call> {
        if (parameters.len(), inputs.len()) != (signature.parameters, signature.inputs.len()) {
            let count = |n, noun| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
            let inputs = count(signature.inputs.len(), "input");
            let wanted = match signature.parameters {
                0 => format!("{inputs}: write `{name}(inputs)`"),
                n => format!(
                    "{} and {inputs}: write `{name}(parameters)(inputs)`",
                    count(n, "parameter")
                ),
            };
            return self.refuse(extent, format!("`{name}` takes {wanted}"));
        }
        let parameters: Vec<_> = parameters.iter().map(|it| self.expr(it)).collect();
        if let Some(stream) = parameters.iter().find(|it| !it.is_constant()) {
            return self.refuse(
                stream.extent,
                format!("a parameter of `{name}` is fixed at the start, so it cannot be a stream"),
            );
        }
        let parameters = parameters.into_iter().filter_map(Expr::without_memory).collect();
        let mut samplers = |clocks: &[PortClock]| -> Option<Vec<_>> {
            let sampler = |clock: &PortClock| match *clock {
                PortClock::Base => Some(None),
                PortClock::Output(n, is) => Some(Some(PortSampler::Output(n, is))),
                PortClock::Input(n, is) => {
                    let sampler = self.sampler(inputs[n])?;
                    Some(Some(PortSampler::Argument(if is { sampler } else { sampler.negated() })))
                }
                PortClock::Local(ref local) => {
                    let why = format!(
                        "a port of `{name}` is sampled by `{local}`, which its caller cannot \
                         see; make that an output"
                    );
                    self.refuse(name, why)
                }
            };
            clocks.iter().map(sampler).collect()
        };
        let (inputs, outputs) = (samplers(&signature.inputs)?, samplers(&signature.outputs)?);
        Some(Call { stepper: signature.stepper, parameters, inputs, outputs })
    }

    fn sampler(&mut self, clock: &syn::Expr) -> Option<Sampler> {
        match (unwrapped(clock), plain_name(clock)) {
            (_, Some(name)) => self.sampler_named(name, true),
            (syn::Expr::Unary(it), _) if matches!(it.op, UnOp::Not(_)) => {
                self.sampler(&it.expr).map(Sampler::negated)
            }
            _ => self.refuse(
                clock,
                "a clock is the name of a stream, as in `ck` or `!ck`; give \
                this one a name with `let`",
            ),
        }
    }

    pub fn sampler_named(&mut self, name: &Ident, is: bool) -> Option<Sampler> {
        if let Some(stream) = self.stream(name) {
            return Some(Sampler { stream, is, span: name.span() });
        }
        let hint = match nearest_ident(name, self.streams) {
            Some(meant) if !self.parameters.contains(name) => format!("did you mean `{meant}`?"),
            _ => "a clock must be a port or be declared with `let`".into(),
        };
        self.refuse(name, format!("there is no stream `{name}`; {hint}"))
    }

    fn refuse<T>(&mut self, at: impl ToTokens, message: impl Into<String>) -> Option<T> {
        self.errors.at(at, message.into());
        None
    }
}

/// The condition and branches of an `if` that binds no names and holds no statements.
fn plain_if(it: &syn::ExprIf) -> Option<[&syn::Expr; 3]> {
    fn only(block: &syn::Block) -> Option<&syn::Expr> {
        if let [Stmt::Expr(value, None)] = &block.stmts[..] { Some(value) } else { None }
    }
    fn binds(condition: &syn::Expr) -> bool {
        match condition {
            syn::Expr::Binary(chain) => binds(&chain.left) || binds(&chain.right),
            _ => matches!(condition, syn::Expr::Let(_)),
        }
    }
    let otherwise = match &*it.else_branch.as_ref()?.1 {
        syn::Expr::Block(block) => only(&block.block)?,
        else_if => else_if,
    };
    (!binds(&it.cond)).then_some([&it.cond, only(&it.then_branch)?, otherwise])
}

/// Takes the operands out of a piece of Rust, and leaves holes.
struct Extraction<'s, 'a, 'l> {
    scope: &'s mut Scope<'a, 'l>,
    operands: Vec<Expr>,
}

impl Extraction<'_, '_, '_> {
    fn hole_for(&mut self, operand: Expr, repeated: bool) -> Option<TokenStream> {
        let hole = hole(self.operands.len(), operand.extent.0);
        self.operands.push(Expr { repeated, ..operand });
        Some(hole.into_token_stream())
    }
}

impl Visitor for Extraction<'_, '_, '_> {
    fn name(&mut self, name: &Ident, usage: Usage) -> Option<TokenStream> {
        let kind = match self.scope.stream(name) {
            Some(stream) => Kind::Stream(stream, usage.access),
            None if self.scope.parameters.iter().any(|it| same(it, name)) => {
                Kind::Parameter(name.clone(), usage.access)
            }
            None => return None,
        };
        self.hole_for(Expr::leaf(kind, Extent(name.span(), name.span())), usage.repeated)
    }

    fn call(&mut self, call: &ExprCall, bound: &[Ident], repeated: bool) -> Option<TokenStream> {
        let is_bound = |name: &Ident| bound.iter().any(|it| same(it, name));
        if !self.scope.is_operator(call) || plain_name(&call.func).is_some_and(is_bound) {
            return None;
        }
        let mut captured = None;
        if !bound.is_empty() {
            free_names::visit_expr(&mut syn::Expr::Call(call.clone()), &mut |name: &Ident, _| {
                captured = captured.take().or_else(|| is_bound(name).then(|| name.clone()));
                None
            });
        }
        let extent =
            Extent(Extent::of(&call.func.to_token_stream()).0, call.paren_token.span.close());
        let operand = match captured {
            Some(name) => {
                let why = format!(
                    "`{name}` is a variable of this expression, but a stream operator needs \
                     streams; define it by an equation"
                );
                self.scope.refuse(&name, why)
            }
            None => self.scope.operator(call, extent),
        };
        self.hole_for(operand.unwrap_or(Expr::leaf(Kind::Tuple, extent)), repeated)
    }

    fn leave(&mut self, keyword: Span) -> Option<syn::Lifetime> {
        self.scope.refuse(Extent(keyword, keyword), "an equation cannot `return`")
    }
}
