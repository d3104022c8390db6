//! Names in the arguments of macros, format strings included.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprLit, Ident, Lit, LitStr, Macro, Pat, Token};

use super::{Access, Walk, located, plain_name, same};

impl Walk<'_> {
    /// Visits the arguments of a macro. Gives `let`s for names that cannot be replaced in place.
    pub(super) fn arguments(&mut self, mac: &mut Macro) -> TokenStream {
        let mut bindings = TokenStream::new();
        let name = mac.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name == "stringify" || name == "cfg" {
            // Their arguments are not evaluated.
        } else if name == "matches"
            && let Ok((mut value, mut pattern)) = matches_arguments.parse2(mac.tokens.clone())
        {
            self.place(&mut value, Access::Look);
            self.scoped(|walk| walk.visit_pat_mut(&mut pattern));
            mac.tokens = quote!(#value, #pattern);
        } else if let Ok(mut arguments) = expression_arguments.parse2(mac.tokens.clone()) {
            let mut labels = Vec::new();
            for (argument, _) in &mut arguments {
                match argument {
                    Expr::Assign(labelled) if plain_name(&labelled.left).is_some() => {
                        labels.extend(plain_name(&labelled.left).cloned());
                        self.visit_expr_mut(&mut labelled.right);
                    }
                    _ => self.visit_expr_mut(argument),
                }
            }
            for (argument, _) in arguments.iter_mut().filter(|_| name != "vec") {
                if let Expr::Lit(ExprLit { lit: Lit::Str(format), .. }) = argument {
                    bindings.extend(self.format_string(format, &labels));
                }
            }
            mac.tokens = arguments.iter().map(|(argument, end)| quote!(#argument #end)).collect();
        } else {
            let mut names = Vec::new();
            names_in(mac.tokens.clone(), &mut names);
            for (index, name) in names.iter().enumerate() {
                if !names[..index].contains(name)
                    && let Some(value) = self.report(name, Access::Unknown)
                    && !self.visitor.gives_places()
                {
                    bindings.extend(quote!(let #name = #value; let _ = &#name;));
                }
            }
        }
        bindings
    }

    /// Binds what a format string captures, if any of it is replaced. The string and the bindings
    /// get the macro's hygiene, so that they hide nothing from the other arguments.
    fn format_string(&mut self, format: &mut LitStr, labels: &[Ident]) -> Option<TokenStream> {
        let mut names = captures(&format.value(), format.span());
        names.retain(|name| !labels.iter().any(|label| same(label, name)));
        if self.visitor.gives_places() {
            names.iter().for_each(|name| _ = self.report(name, Access::Unknown));
            return None;
        }
        let values: Vec<_> = names.iter().map(|name| self.report(name, Access::Look)).collect();
        values.iter().flatten().next()?;
        format.set_span(located(format.span()));
        let bindings = names.into_iter().zip(values).map(|(mut name, value)| {
            let value = value.unwrap_or_else(|| name.to_token_stream());
            name.set_span(format.span());
            quote!(let #name = &#value;)
        });
        Some(bindings.collect())
    }
}

/// The arguments of `vec!`, `format!`, `assert!` and their like, each with the mark after it.
fn expression_arguments(input: ParseStream) -> syn::Result<Vec<(Expr, Option<TokenTree>)>> {
    let mut arguments = Vec::new();
    while !input.is_empty() {
        let argument = input.parse()?;
        if !(input.is_empty() || input.peek(Token![,]) || input.peek(Token![;])) {
            return Err(input.error("not a list of expressions"));
        }
        arguments.push((argument, input.parse()?));
    }
    Ok(arguments)
}

fn matches_arguments(input: ParseStream) -> syn::Result<(Expr, Pat)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
    if let Some(if_token) = input.parse()? {
        let (pat, guard) = (Box::new(pattern), input.parse()?);
        pattern = Pat::Guard(syn::PatGuard { attrs: Vec::new(), pat, if_token, guard });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pattern))
}

/// Lists what may be variables among a macro's tokens, and what its format strings capture.
fn names_in(tokens: TokenStream, names: &mut Vec<Ident>) {
    let mut dots = 0;
    for token in tokens {
        match &token {
            TokenTree::Group(group) => names_in(group.stream(), names),
            TokenTree::Ident(name) if dots != 1 => names.push(name.clone()),
            TokenTree::Literal(literal) => {
                if let Ok(text) = syn::parse2::<LitStr>(literal.to_token_stream()) {
                    names.extend(captures(&text.value(), literal.span()));
                }
            }
            _ => {}
        }
        let is_dot = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '.');
        dots = if is_dot { dots + 1 } else { 0 };
    }
}

/// The `x` and `width` of `"{x:>width$}"`.
fn captures(format: &str, span: Span) -> Vec<Ident> {
    let format = format.replace("{{", "");
    let fields = format.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut names = Vec::new();
    for field in fields {
        let (argument, options) = field.split_once(':').unwrap_or((field, ""));
        let counts = options.split_inclusive('$').filter_map(|option| {
            let word =
                option.strip_suffix('$')?.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            Some(word?.trim_start_matches('0'))
        });
        for name in std::iter::once(argument.trim_end()).chain(counts) {
            // Checked first, since the compiler's lexer reports errors of its own.
            if name.chars().all(|c| c.is_alphanumeric() || c == '_')
                && name.starts_with(|c: char| !c.is_numeric())
                && let Ok(mut name) = syn::parse_str::<Ident>(name)
            {
                name.set_span(span);
                names.push(name);
            }
        }
    }
    names
}
