//! The values in `#[reo(check(...))]`.

use std::collections::BTreeSet;
use std::fmt;

use darling::FromMeta;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, Lit, Meta, MetaNameValue, RangeLimits, Result, Token};

use crate::tokens::{peel, spelling};

/// The most combinations of values that one definition is checked with.
pub const MAX_SETTINGS: usize = 256;

/// One `check` option. It has no sweeps if it is bare.
pub struct Check(pub Vec<Sweep>);

/// `n = 1..=4`
pub struct Sweep {
    pub name: Ident,
    pub written: Expr,
    /// At least one.
    pub values: BTreeSet<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(u64),
    Truth(bool),
}

impl From<Value> for i128 {
    fn from(value: Value) -> Self {
        match value {
            Value::Number(number) => number.into(),
            Value::Truth(truth) => truth.into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Truth(truth) => truth.fmt(f),
        }
    }
}

impl FromMeta for Check {
    fn from_meta(meta: &Meta) -> darling::Result<Self> {
        Ok(Self::parse(meta)?)
    }
}

impl Check {
    pub(super) const USAGE: &str = "check(n = 1..=4, window = 2)";

    pub(super) fn parse(meta: &Meta) -> Result<Self> {
        let malformed = || {
            Error::new_spanned(meta, format!("this option is written `check` or `{}`", Self::USAGE))
        };
        let pairs = match meta {
            Meta::Path(_) => Punctuated::new(),
            Meta::List(list) => list
                .parse_args_with(Punctuated::<MetaNameValue, Token![,]>::parse_terminated)
                .map_err(|_| malformed())?,
            Meta::NameValue(_) => return Err(malformed()),
        };
        let sweep = |MetaNameValue { path, value, .. }| {
            let name = path.get_ident().ok_or_else(malformed)?.clone();
            Ok(Sweep { name, values: values(&value)?, written: value })
        };
        pairs.into_iter().map(sweep).collect::<Result<_>>().map(Self)
    }
}

/// Those of a literal, a range or a list.
fn values(written: &Expr) -> Result<BTreeSet<Value>> {
    let refuse = |message: String| Err(Error::new_spanned(written, message));
    let values: BTreeSet<Value> = match peel(written) {
        Expr::Range(range) => {
            let Some(end) = &range.end else {
                return refuse("this range needs an end, as in `1..=4`".into());
            };
            let (start, end) = (range.start.as_deref().map_or(Ok(0), number)?, number(end)?);
            let is_closed = matches!(range.limits, RangeLimits::Closed(_));
            let numbers = (start..end).chain((is_closed && start <= end).then_some(end));
            numbers.take(MAX_SETTINGS + 1).map(Value::Number).collect()
        }
        Expr::Array(list) => list.elems.iter().map(literal).collect::<Result<_>>()?,
        _ => [literal(written)?].into(),
    };
    match values.len() {
        0 => refuse(format!("`{}` is empty, so nothing would be checked", spelling(written))),
        1..=MAX_SETTINGS => Ok(values),
        _ => refuse(format!(
            "too many values: `check` takes at most {MAX_SETTINGS} combinations; list a few, as in `[1, 2, 64]`"
        )),
    }
}

fn literal(expr: &Expr) -> Result<Value> {
    match peel(expr) {
        Expr::Lit(ExprLit { lit: Lit::Bool(truth), .. }) => Ok(Value::Truth(truth.value)),
        _ => number(expr).map(Value::Number),
    }
}

fn number(expr: &Expr) -> Result<u64> {
    match peel(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(int), .. }) if let Ok(number) = int.base10_parse() => {
            Ok(number)
        }
        _ => Err(Error::new_spanned(
            expr,
            "`check` takes literals from 0 up, as in `2`, `1..=4` or `[1, 2, 8]`, and `true` or `false`",
        )),
    }
}
