//! Reads the arithmetic in sizes, indices and conditions. What it cannot read becomes a leaf.

use proc_macro2::Ident;
use quote::ToTokens;
use reo_automata::shape::{self, LeafId, Operator, PartyId, Rounds, Size};
use syn::{BinOp, Expr, Lit, RangeLimits, Stmt, UnOp};

use super::{Leaf, LeafKind, Tables};
use crate::syntax::Param;
use crate::tokens::{as_ident, name, peel};

/// Reads expressions at one place in a definition.
pub(super) struct Reader<'a> {
    /// Those of the definition, and then those of the party.
    pub(super) params: Vec<&'a Param>,
    pub(super) party: Option<PartyId>,
    pub(super) loops: &'a [Ident],
    pub(super) tables: &'a mut Tables,
    pub(super) is_emitted: bool,
}

fn apply(operator: Operator, operands: impl IntoIterator<Item = shape::Expr>) -> shape::Expr {
    shape::Expr::Apply(operator, operands.into_iter().collect())
}

/// The operator and operands of an expression that gives a number.
fn arithmetic(expr: &Expr) -> Option<(Operator, Vec<&Expr>)> {
    match peel(expr) {
        Expr::Binary(binary) => {
            let operator = match binary.op {
                BinOp::Add(_) => Operator::Add,
                BinOp::Sub(_) => Operator::Sub,
                BinOp::Mul(_) => Operator::Mul,
                BinOp::Div(_) => Operator::Div,
                BinOp::Rem(_) => Operator::Rem,
                BinOp::Shl(_) => Operator::Shl,
                BinOp::Shr(_) => Operator::Shr,
                BinOp::BitAnd(_) => Operator::BitAnd,
                BinOp::BitOr(_) => Operator::BitOr,
                BinOp::BitXor(_) => Operator::BitXor,
                _ => return None,
            };
            Some((operator, vec![&binary.left, &binary.right]))
        }
        _ => method(
            expr,
            &[
                ("min", 1, Operator::Min),
                ("max", 1, Operator::Max),
                ("pow", 1, Operator::Pow),
                ("div_ceil", 1, Operator::DivCeil),
                ("saturating_sub", 1, Operator::SaturatingSub),
                ("next_power_of_two", 0, Operator::NextPowerOfTwo),
            ],
        ),
    }
}

/// The operator and operands of an expression that gives a truth value about numbers.
fn comparison(expr: &Expr) -> Option<(Operator, Vec<&Expr>)> {
    match peel(expr) {
        Expr::Binary(binary) => {
            let operator = match binary.op {
                BinOp::Eq(_) => Operator::Eq,
                BinOp::Ne(_) => Operator::Ne,
                BinOp::Lt(_) => Operator::Lt,
                BinOp::Le(_) => Operator::Le,
                BinOp::Gt(_) => Operator::Gt,
                BinOp::Ge(_) => Operator::Ge,
                _ => return None,
            };
            Some((operator, vec![&binary.left, &binary.right]))
        }
        _ => method(
            expr,
            &[
                ("is_multiple_of", 1, Operator::IsMultipleOf),
                ("is_power_of_two", 0, Operator::IsPowerOfTwo),
            ],
        ),
    }
}

fn method<'a>(
    expr: &'a Expr,
    known: &[(&str, usize, Operator)],
) -> Option<(Operator, Vec<&'a Expr>)> {
    let Expr::MethodCall(call) = peel(expr) else { return None };
    let &(.., operator) =
        known.iter().find(|(name, args, _)| call.method == name && call.args.len() == *args)?;
    Some((operator, std::iter::once(&*call.receiver).chain(&call.args).collect()))
}

/// Whether `new` can try an argument as a size without running any of the user's code twice.
pub(super) fn is_plain_arithmetic(expr: &Expr) -> bool {
    let is_plain = |operand: &&Expr| {
        matches!(peel(operand), Expr::Lit(_) | Expr::Path(_)) || is_plain_arithmetic(operand)
    };
    arithmetic(expr).is_some_and(|(_, operands)| operands.iter().all(is_plain))
}

pub(super) fn is_one_of(ty: &syn::Type, names: &[&str]) -> bool {
    names.contains(&&*ty.to_token_stream().to_string())
}

pub(super) const UNSIGNED: &[&str] = &["usize", "u8", "u16", "u32", "u64"];
const SIGNED: &[&str] = &["isize", "i8", "i16", "i32", "i64", "i128"];

impl Reader<'_> {
    pub(super) fn size(&mut self, expr: &Expr) -> Size {
        let value = self.number(expr);
        self.marked(value, expr)
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Size {
        let leaves = self.tables.leaves.len();
        let value = self.truth(expr);
        let condition = self.marked(value, expr);
        if self.tables.leaves.len() > leaves {
            self.tables.open_conditions.push(condition.mark);
        }
        condition
    }

    /// A part's argument, which may be of any type. Only integers and truth values can be evaluated.
    pub(super) fn argument(&mut self, expr: &Expr) -> shape::Expr {
        let is_truth = comparison(expr).is_some()
            || match peel(expr) {
                Expr::Lit(lit) => matches!(lit.lit, Lit::Bool(_)),
                Expr::Binary(binary) => matches!(binary.op, BinOp::And(_) | BinOp::Or(_)),
                _ => false,
            };
        if is_truth { self.truth(expr) } else { self.number(expr) }
    }

    /// The bounds of a range, the second one excluded. A missing start is 0, and `len` stands in for a
    /// missing end.
    pub(super) fn range(
        &mut self,
        range: &syn::ExprRange,
        len: Option<&Size>,
    ) -> Option<(Size, Size)> {
        let from = match &range.start {
            Some(start) => self.size(start),
            None => self.marked(shape::Expr::Number(0), range),
        };
        let mut to = range.end.as_ref().map(|end| self.size(end)).or_else(|| len.cloned())?;
        if matches!(range.limits, RangeLimits::Closed(_)) {
            to.expr = apply(Operator::Add, [to.expr, shape::Expr::Number(1)]);
        }
        Some((from, to))
    }

    pub(super) fn rounds(&mut self, expr: &Expr) -> Rounds {
        match peel(expr) {
            Expr::Range(range) if let Some((from, to)) = self.range(range, None) => {
                Rounds::Range(from, to)
            }
            Expr::MethodCall(call) if call.method == "rev" && call.args.is_empty() => {
                Rounds::Reversed(vec![self.rounds(&call.receiver)].into())
            }
            Expr::MethodCall(call) if call.method == "step_by" && call.args.len() == 1 => {
                Rounds::StepBy(vec![self.rounds(&call.receiver)].into(), self.size(&call.args[0]))
            }
            _ => Rounds::Leaf(self.leaf(expr, LeafKind::Items), self.tables.mark(expr)),
        }
    }

    pub(super) fn number(&mut self, expr: &Expr) -> shape::Expr {
        if let Some((operator, operands)) = arithmetic(expr) {
            return apply(operator, operands.into_iter().map(|operand| self.number(operand)));
        }
        match peel(expr) {
            Expr::Lit(lit)
                if let Lit::Int(int) = &lit.lit
                    && let Ok(number) = int.base10_parse() =>
            {
                self.tables
                    .numbers
                    .extend(usize::try_from(number).ok().filter(|_| self.is_emitted));
                shape::Expr::Number(number)
            }
            Expr::Cast(cast) if is_one_of(&cast.ty, &["usize"]) && self.is_unsigned(&cast.expr) => {
                self.number(&cast.expr)
            }
            Expr::If(choice)
                if let ([Stmt::Expr(then, None)], Some((_, otherwise))) =
                    (&choice.then_branch.stmts[..], &choice.else_branch) =>
            {
                apply(
                    Operator::If,
                    [self.truth(&choice.cond), self.number(then), self.number(otherwise)],
                )
            }
            _ => match self.round(expr) {
                Some(depth) => shape::Expr::Round(depth as u32),
                None => shape::Expr::Leaf(self.leaf(expr, LeafKind::Number)),
            },
        }
    }

    pub(super) fn truth(&mut self, expr: &Expr) -> shape::Expr {
        // Anything else may compare floats, strings or numbers below zero.
        if let Some((operator, operands)) = comparison(expr)
            && operands.iter().any(|operand| self.is_unsigned(operand))
            && !operands.iter().any(|operand| self.is_signed(operand))
        {
            return apply(operator, operands.into_iter().map(|operand| self.number(operand)));
        }
        match peel(expr) {
            Expr::Lit(lit) if let Lit::Bool(value) = &lit.lit => {
                shape::Expr::Number(value.value.into())
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                apply(Operator::Not, [self.truth(&unary.expr)])
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                let operator =
                    if matches!(binary.op, BinOp::And(_)) { Operator::And } else { Operator::Or };
                apply(operator, [self.truth(&binary.left), self.truth(&binary.right)])
            }
            _ => shape::Expr::Leaf(self.leaf(expr, LeafKind::Truth)),
        }
    }

    fn is_unsigned(&self, expr: &Expr) -> bool {
        match arithmetic(expr) {
            Some((_, operands)) => operands.iter().all(|operand| self.is_unsigned(operand)),
            None => {
                matches!(peel(expr), Expr::Lit(lit) if matches!(lit.lit, Lit::Int(_)))
                    || self.round(expr).is_some()
                    || self
                        .param(expr)
                        .is_some_and(|param| is_one_of(&self.params[param].ty, UNSIGNED))
            }
        }
    }

    fn is_signed(&self, expr: &Expr) -> bool {
        match (arithmetic(expr), peel(expr)) {
            (Some((_, operands)), _) => operands.iter().any(|operand| self.is_signed(operand)),
            (_, Expr::Cast(cast)) => is_one_of(&cast.ty, SIGNED),
            _ => self.param(expr).is_some_and(|param| is_one_of(&self.params[param].ty, SIGNED)),
        }
    }

    fn round(&self, expr: &Expr) -> Option<usize> {
        let wanted = name(as_ident(expr)?);
        self.loops.iter().rposition(|variable| name(variable) == wanted)
    }

    fn param(&self, expr: &Expr) -> Option<usize> {
        let wanted = name(as_ident(expr).filter(|_| self.round(expr).is_none())?);
        self.params.iter().position(|param| name(&param.name) == wanted)
    }

    fn leaf(&mut self, expr: &Expr, kind: LeafKind) -> LeafId {
        let (param, loops) = (self.param(expr), self.loops.to_vec());
        self.tables.leaves.push(Leaf {
            expr: peel(expr).clone(),
            kind,
            param,
            loops,
            party: self.party,
            is_emitted: self.is_emitted,
        });
        LeafId(self.tables.leaves.len() as u32 - 1)
    }

    fn marked(&mut self, value: shape::Expr, tokens: impl ToTokens) -> Size {
        let text = tokens.to_token_stream().to_string().into();
        Size { expr: value, mark: self.tables.mark(tokens), text }
    }
}
