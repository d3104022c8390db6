//! Sizes, indices and conditions, with arithmetic that reports instead of panicking.

use super::Mark;
use crate::{List, Text};

/// Names a Rust expression of a definition that the shape does not look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LeafId(pub u32);

/// An integer or truth value as the user wrote it.
#[derive(Clone, Debug)]
pub struct Size {
    /// How to compute it.
    pub expr: Expr,
    /// Its tokens.
    pub mark: Mark,
    /// Its text, for messages.
    pub text: Text,
}

/// Arithmetic on sizes. False is 0 and true is 1.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A literal.
    Number(u128),
    /// The variable of the enclosing loop at this depth, the outermost being 0.
    Round(u32),
    /// A parameter, a constant or any other Rust.
    Leaf(LeafId),
    /// An operator and its operands.
    Apply(Operator, List<Expr>),
}

/// The operators and methods of `usize` and `bool` that the macro can evaluate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named after its Rust operator or method")]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
    Not,
    If,
    Min,
    Max,
    Pow,
    DivCeil,
    SaturatingSub,
    IsMultipleOf,
    IsPowerOfTwo,
    NextPowerOfTwo,
}

impl Expr {
    /// Computes the value. `leaf` gives the leaves, and `fail` words what is wrong with the
    /// arithmetic.
    ///
    /// # Errors
    ///
    /// Those of `leaf`; or a result is not a `usize`.
    pub fn evaluate<E>(
        &self,
        rounds: &[usize],
        leaf: &mut dyn FnMut(LeafId) -> Result<i128, E>,
        fail: &dyn Fn(&str) -> E,
    ) -> Result<i128, E> {
        use Operator as O;
        let (operator, operands) = match self {
            Self::Number(number) => return i128::try_from(*number).map_err(|_| fail("overflows")),
            Self::Round(depth) => {
                return rounds
                    .get(*depth as usize)
                    .map(|&round| round as i128)
                    .ok_or_else(|| fail("needs a loop"));
            }
            Self::Leaf(id) => return leaf(*id),
            Self::Apply(operator, operands) => (*operator, operands),
        };
        let mut operand = |n: usize| operands[n].evaluate(rounds, leaf, fail);
        let a = operand(0)?;
        let b = match operator {
            O::If => return operand(if a == 0 { 2 } else { 1 }),
            O::And if a == 0 => return Ok(0),
            O::Or if a != 0 => return Ok(1),
            O::Not | O::IsPowerOfTwo | O::NextPowerOfTwo => 0,
            _ => operand(1)?,
        };
        if b == 0 && matches!(operator, O::Div | O::Rem | O::DivCeil) {
            return Err(fail("divides by zero"));
        }
        let exponent = u32::try_from(b).ok();
        let shift = exponent.filter(|&bits| bits < usize::BITS);
        let value = match operator {
            O::Add => a.checked_add(b),
            O::Sub => a.checked_sub(b),
            O::Mul => a.checked_mul(b),
            O::Div => a.checked_div(b),
            O::Rem => a.checked_rem(b),
            O::Shl => shift.and_then(|bits| a.checked_mul(1 << bits)),
            O::Shr => shift.map(|bits| a >> bits),
            O::BitAnd => Some(a & b),
            O::BitOr => Some(a | b),
            O::BitXor => Some(a ^ b),
            O::Eq => Some((a == b).into()),
            O::Ne => Some((a != b).into()),
            O::Lt => Some((a < b).into()),
            O::Le => Some((a <= b).into()),
            O::Gt => Some((a > b).into()),
            O::Ge => Some((a >= b).into()),
            O::And | O::Or | O::If => Some(b),
            O::Not => Some((a == 0).into()),
            O::Min => Some(a.min(b)),
            O::Max => Some(a.max(b)),
            O::Pow => exponent.and_then(|exponent| a.checked_pow(exponent)),
            O::DivCeil => a.checked_add(b - 1).and_then(|sum| sum.checked_div(b)),
            O::SaturatingSub => Some(a.saturating_sub(b).max(0)),
            O::IsMultipleOf => Some((a.checked_rem(b).unwrap_or(a) == 0).into()),
            O::IsPowerOfTwo => Some((a.count_ones() == 1).into()),
            O::NextPowerOfTwo => {
                a.unsigned_abs().checked_next_power_of_two().and_then(|p| p.try_into().ok())
            }
        };
        match value {
            Some(value) if value < 0 => Err(fail("goes below zero")),
            Some(value) if usize::try_from(value).is_ok() => Ok(value),
            _ => Err(fail("overflows")),
        }
    }
}
