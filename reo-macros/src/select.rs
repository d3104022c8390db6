//! The `select!` and `select_biased!` of `reo-rt`, which pass on their crate and their order.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, Pat, Result, Token, braced, parenthesized, token};

use crate::errors::nearest;

/// Each kind of operation: its name, how many arguments it takes, the method for its result, and its form.
const OPERATIONS: [(&str, usize, &str, &str); 3] = [
    ("recv", 1, "received", "`recv(port) -> result => …`"),
    ("send", 2, "sent", "`send(port, value) -> result => …`"),
    ("send_from", 2, "sent_from", "`send_from(port, &mut option) -> result => …`"),
];
const DEFAULT: &str = "`default => …` or `default(timeout) => …`";

struct Operation {
    name: Ident,
    result_method: &'static str,
    arguments: Vec<Expr>,
    result: Pat,
    body: TokenStream,
}

struct Fallback {
    timeout: Option<Expr>,
    body: TokenStream,
}

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let whole = |input: ParseStream| {
        let (runtime, order, content): (TokenTree, Ident, _);
        (runtime, order) = (input.parse()?, input.parse()?);
        braced!(content in input);
        let (operations, fallback) = arms(&content)?;
        Ok(emit(&runtime, &order, &operations, fallback.as_ref()))
    };
    whole.parse2(input).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!({ #error })
    })
}

fn arms(input: ParseStream) -> Result<(Vec<Operation>, Option<Fallback>)> {
    let (mut operations, mut fallback) = (Vec::new(), None);
    let forms = || format!("{}, {DEFAULT}", OPERATIONS.map(|(.., form)| form).join(", "));
    if input.is_empty() {
        return Err(Error::new(Span::call_site(), format!("expected an arm: {}", forms())));
    }
    while !input.is_empty() {
        let name = Ident::parse_any(input)
            .map_err(|_| input.error(format!("expected an arm: {}", forms())))?;
        if let Some(&kind) = OPERATIONS.iter().find(|(own, ..)| name == own) {
            operations.push(operation(input, name, kind)?);
        } else if name == "default" && fallback.is_some() {
            let message = format!("there can be only one `default` arm: {DEFAULT}");
            return Err(Error::new_spanned(name, message));
        } else if name == "default" {
            let timeout = input.peek(token::Paren).then(|| arguments(input, DEFAULT));
            let timeout = timeout.transpose()?.unwrap_or_default();
            if let Some(extra) = timeout.get(1) {
                return Err(Error::new_spanned(
                    extra,
                    format!("too many arguments; write {DEFAULT}"),
                ));
            }
            fallback = Some(Fallback {
                timeout: timeout.into_iter().next(),
                body: body(input, &name, DEFAULT)?,
            });
        } else {
            // Before anything else it is no misspelling: `res = rx.recv()` is tokio's way.
            let near = nearest(&name.to_string(), ["recv", "send", "send_from", "default"])
                .filter(|_| input.peek(token::Paren) || input.peek(Token![=>]));
            let form = |near| OPERATIONS.iter().find(|it| it.0 == near).map_or(DEFAULT, |it| it.3);
            let message = match near.map(form) {
                Some(form) => format!("unknown arm `{name}`; did you mean {form}?"),
                None => format!("expected an arm: {}", forms()),
            };
            return Err(Error::new_spanned(name, message));
        }
    }
    Ok((operations, fallback))
}

fn arguments(input: ParseStream, form: &str) -> Result<Vec<Expr>> {
    let content;
    parenthesized!(content in input);
    match Punctuated::<Expr, Token![,]>::parse_terminated(&content) {
        Ok(arguments) => Ok(arguments.into_iter().collect()),
        Err(error) => Err(Error::new(error.span(), format!("{error}; write {form}"))),
    }
}

/// An error at what comes next, or at the arm's name if nothing does.
fn mistake(input: ParseStream, name: &Ident, what: &str, form: &str) -> Error {
    let span = if input.is_empty() { name.span() } else { input.span() };
    Error::new(span, format!("{what}; write {form}"))
}

fn operation(
    input: ParseStream,
    name: Ident,
    (_, count, result_method, form): (&str, usize, &'static str, &str),
) -> Result<Operation> {
    if !input.peek(token::Paren) {
        return Err(mistake(input, &name, "expected `(`", form));
    }
    let (span, arguments) = (input.span(), arguments(input, form)?);
    if arguments.len() != count {
        let which = if arguments.len() < count { "few" } else { "many" };
        return Err(Error::new(span, format!("too {which} arguments; write {form}")));
    }
    if input.parse::<Option<Token![->]>>()?.is_none() {
        return Err(mistake(input, &name, "expected `->` and a name for the result", form));
    }
    let unnamed = mistake(input, &name, "expected a name for the result, or `_`", form);
    let result = match Pat::parse_multi_with_leading_vert(input).map_err(|_| unnamed)? {
        // crossbeam-channel needs these around `a | b`, and here they would be called unused.
        Pat::Paren(parenthesized) => *parenthesized.pat,
        result => result,
    };
    // rustc would say so in terms of the expansion.
    if matches!(result, Pat::TupleStruct(_) | Pat::Lit(_)) {
        let message = format!("an arm takes any result; write {form}, and `match` in its body");
        return Err(Error::new_spanned(result, message));
    }
    let body = body(input, &name, form)?;
    Ok(Operation { name, result_method, arguments, result, body })
}

/// `=> body,`, where a block needs no comma. Gives what can stand in the arm of a `match`.
fn body(input: ParseStream, name: &Ident, form: &str) -> Result<TokenStream> {
    if input.peek(Token![if]) {
        let advice = "an `Option` of the port, which is no arm while it is `None`";
        return Err(mistake(input, name, "an arm cannot have a condition", advice));
    } else if input.parse::<Option<Token![=>]>>()?.is_none() {
        return Err(mistake(input, name, "expected `=>`", form));
    } else if input.is_empty() || input.peek(Token![,]) {
        return Err(mistake(input, name, "expected an expression after `=>`", form));
    }
    // crossbeam-channel takes `{ 1 } + 2`, where a `match` would end the arm after the block.
    let (as_in_match, body) = (input.fork(), input.parse::<Expr>()?);
    _ = Expr::parse_with_earlier_boundary_rule(&as_in_match);
    let needs_parentheses =
        as_in_match.cursor() != input.cursor() || matches!(body, Expr::Group(_));
    let is_block = matches!(
        body,
        Expr::Block(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::Loop(_)
            | Expr::While(_)
            | Expr::ForLoop(_)
            | Expr::Unsafe(_)
    );
    if input.parse::<Option<Token![,]>>()?.is_none()
        && !input.is_empty()
        && (!is_block || input.peek(Token![;]))
    {
        return Err(input.error(format!("expected `,` between arms; write {form}, and then `,`")));
    }
    Ok(if needs_parentheses { quote!((#body)) } else { body.into_token_stream() })
}

/// The arms end before any body runs, so that a body may move or replace their ports.
fn emit(
    runtime: &TokenTree,
    order: &Ident,
    operations: &[Operation],
    fallback: Option<&Fallback>,
) -> TokenStream {
    let hidden = quote!(#runtime::__private::select);
    let own = |prefix: &str| -> Vec<Ident> {
        (0..operations.len())
            .map(|at| format_ident!("{prefix}{at}", span = Span::mixed_site()))
            .collect()
    };
    let (arms, variants, numbers) = (own("arm"), own("Arm"), 0..operations.len());
    let starts = operations.iter().map(|Operation { name, arguments, .. }| {
        let (port, rest) = (&arguments[0], &arguments[1..]);
        // Errors point at the port only if the call has its hygiene; and with ours, lints keep quiet.
        let at = |span| Span::call_site().located_at(span);
        let last = port.to_token_stream().into_iter().last().map_or(port.span(), |it| it.span());
        let follow = quote_spanned!(at(last)=> .follow().follow().follow().0);
        let port = quote_spanned!(at(port.span())=> __ReoPointer(&(#port)) #follow);
        let name = Ident::new(&name.to_string(), at(name.span()));
        quote_spanned!(name.span()=> __ReoArm::#name(#port #(, #rest)*))
    });
    let inferred = operations.iter().map(|_| quote!(_));
    let methods = operations.iter().map(|it| Ident::new(it.result_method, Span::call_site()));
    let (results, bodies) =
        (operations.iter().map(|it| &it.result), operations.iter().map(|it| &it.body));
    let wait = match fallback.map(|it| &it.timeout) {
        None => quote!(Wait),
        Some(None) => quote!(Now),
        Some(Some(timeout)) => quote!(After(#timeout)),
    };
    let default = fallback.map_or(quote!(::core::unreachable!()), |it| it.body.clone());
    let (chosen, choice) =
        (Ident::new("chosen", Span::mixed_site()), Ident::new("__ReoChoice", Span::mixed_site()));
    let option = quote!(::core::option::Option);
    // A port may be behind any `Deref`, such as a lock's guard. An inherent method goes before a trait's,
    // so `follow` dereferences what it can, and leaves the rest for `PortArm` to accept or explain.
    quote!({
        use #hidden::PortArm as __ReoArm;
        struct __ReoPointer<'a, P: ?::core::marker::Sized>(&'a P);
        impl<'a, P: ::core::ops::Deref + ?::core::marker::Sized> __ReoPointer<'a, P> {
            fn follow(self) -> __ReoPointer<'a, P::Target> { __ReoPointer(&**self.0) }
        }
        trait __ReoTarget: ::core::marker::Sized { fn follow(self) -> Self { self } }
        impl<P: ?::core::marker::Sized> __ReoTarget for __ReoPointer<'_, P> {}
        enum #choice<#(#variants),*> { #(#variants(#variants)),* }
        let #chosen: #option<#choice<#(#inferred),*>> = match (#(#starts,)*) {
            (#(mut #arms,)*) => {
                match #hidden::select([#(&mut #arms),*], #hidden::Order::#order, #hidden::Fallback::#wait) {
                    #(#option::Some(#numbers) => #option::Some(#choice::#variants(#arms.#methods())),)*
                    _ => #option::None,
                }
            }
        };
        match #chosen {
            #(#option::Some(#choice::#variants(#results)) => #bodies,)*
            #option::None => #default,
        }
    })
}
