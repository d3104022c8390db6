//! The statements of a dataflow, other than its ports.

use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, Pat, Token, Type};

use super::Clock;

syn::custom_keyword!(when);

/// The operators on streams, each with its number of arguments.
pub const OPERATORS: [(&str, usize); 3] = [("fby", 2), ("when", 2), ("merge", 3)];

/// `let t: Type when ck = value;`, of which all after the name is optional, or `target = value;`.
pub struct Statement {
    /// Whether it starts with `let`, and so declares the names in its target.
    pub declares: bool,
    pub target: Target,
    pub ty: Option<Type>,
    pub when: Option<Clock>,
    pub value: Option<Expr>,
}

pub enum Target {
    Name(Ident),
    Tuple(Vec<Target>),
    Ignored,
}

impl Parse for Statement {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let declares = input.parse::<Option<Token![let]>>()?.is_some();
        let target = Target::of(Pat::parse_single(input)?)?;
        let mut statement = Statement { declares, target, ty: None, when: None, value: None };
        if declares {
            if input.parse::<Option<Token![:]>>()?.is_some() {
                statement.ty = Some(input.parse()?);
            }
            if input.parse::<Option<when>>()?.is_some() {
                let is_negated = input.parse::<Option<Token![!]>>()?.is_some();
                statement.when = Some(Clock { name: input.parse()?, is_negated });
            }
        } else if !input.peek(Token![=]) {
            return Err(input.error(
                "expected `=`: a dataflow holds ports, `let`s and equations `stream = expression;`",
            ));
        }
        if let Some(equals) = input.parse::<Option<Token![=]>>()? {
            if input.peek(Token![let]) {
                return Err(syn::Error::new_spanned(equals, "expected an expression after `=`"));
            }
            statement.value = Some(input.parse()?);
            if let Ok(word) = input.fork().parse::<Ident>() {
                let call = if word == "fby" { "fby(first, next)" } else { "when(value, clock)" };
                if word == "fby" || word == "when" {
                    return Err(syn::Error::new(
                        word.span(),
                        format!("`{word}` is written as a call: `{call}`"),
                    ));
                }
            }
        }
        input.parse::<Token![;]>()?;
        Ok(statement)
    }
}

impl Target {
    fn of(pattern: Pat) -> syn::Result<Target> {
        match pattern {
            Pat::Ident(it)
                if it.by_ref.is_none() && it.mutability.is_none() && it.subpat.is_none() =>
            {
                Ok(Target::Name(it.ident))
            }
            Pat::Paren(it) => Target::of(*it.pat),
            Pat::Tuple(it) => {
                it.elems.into_iter().map(Target::of).collect::<Result<_, _>>().map(Target::Tuple)
            }
            Pat::Wild(_) => Ok(Target::Ignored),
            _ => Err(syn::Error::new_spanned(
                pattern,
                "expected the name of a stream, or a tuple of names",
            )),
        }
    }
}
