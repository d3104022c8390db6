//! Keeps the meaning of a `macro_rules!` fragment.
//!
//! An `$e:expr` comes in an invisible group, which rustc ignores once a macro has handled it. So
//! with `1 + 2` for `$e`, `x * $e` would be `x * 1 + 2`. An `$s:stmt` comes in one too, where syn
//! sees only an expression, and it may lack its `;`.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, MacroDelimiter, Token};

use crate::tokens::free_names::located;
use crate::tokens::{is_block, is_punct};

/// The same tokens, with each fragment in a form that keeps its meaning.
pub(super) fn normalise(tokens: TokenStream) -> TokenStream {
    let tokens = spell_out_statements(&tokens, Delimiter::None).unwrap_or(tokens);
    parenthesize(&tokens).unwrap_or(tokens)
}

/// Makes those groups visible that could run into their neighbours. `None` if there are none.
fn parenthesize(tokens: &TokenStream) -> Option<TokenStream> {
    let mut trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let mut has_changed = false;
    for at in 0..trees.len() {
        let (before, [TokenTree::Group(group), after @ ..]) = trees.split_at_mut(at) else {
            continue;
        };
        let is_loose = group.delimiter() == Delimiter::None && is_operation(group.stream());
        let within = parenthesize(&group.stream());
        // A new group has one span for both its brackets, so the others are left alone.
        if is_loose || within.is_some() {
            let delimiter = if is_loose { Delimiter::Parenthesis } else { group.delimiter() };
            let mut new = Group::new(delimiter, within.unwrap_or_else(|| group.stream()));
            // rustc would call the user's parentheses around a whole pattern unused.
            let is_ours = is_loose && is_whole_pattern(before, after);
            new.set_span(if is_ours { located(group.span()) } else { group.span() });
            (*group, has_changed) = (new, true);
        }
    }
    has_changed.then(|| trees.into_iter().collect())
}

/// Whether what stands between these tokens is the pattern of a `let`, a `for` or an arm.
fn is_whole_pattern(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let is_word = |tree: &TokenTree, word| matches!(tree, TokenTree::Ident(it) if it == word);
    match (before.last(), after) {
        (Some(last), _) if is_word(last, "let") || is_word(last, "for") => true,
        (Some(last), _) if !is_punct(last, ',') && !is_block(last) => false,
        (_, [next, rest, ..]) => is_word(next, "if") || is_punct(next, '=') && is_punct(rest, '>'),
        _ => false,
    }
}

fn is_operation(fragment: TokenStream) -> bool {
    matches!(
        syn::parse2(fragment),
        Ok(Expr::Binary(_)
            | Expr::Cast(_)
            | Expr::Closure(_)
            | Expr::Range(_)
            | Expr::Reference(_)
            | Expr::Struct(_)
            | Expr::Unary(_))
    )
}

/// Writes each fragment that is a statement of a block as one would by hand. `None` if there is none.
fn spell_out_statements(tokens: &TokenStream, delimiter: Delimiter) -> Option<TokenStream> {
    let trees: Vec<TokenTree> = tokens.clone().into_iter().collect();
    // Braces with a `=>` hold the arms of a `match`, or steps.
    let is_arrow = |pair: &[TokenTree]| is_punct(&pair[0], '=') && is_punct(&pair[1], '>');
    let has_statements = delimiter == Delimiter::Brace && !trees.windows(2).any(is_arrow);
    let (mut written, mut has_changed) = (Vec::new(), false);
    let mut rest = trees.into_iter().peekable();
    while let Some(mut tree) = rest.next() {
        // A macro's arguments are for it to read.
        if let TokenTree::Group(group) = &mut tree
            && !ends_with_macro(&written)
            && let Some(within) = spell_out_statements(&group.stream(), group.delimiter())
        {
            let mut new = Group::new(group.delimiter(), within);
            new.set_span(group.span());
            (*group, has_changed) = (new, true);
        }
        let fragment = contents(&tree).filter(|_| has_statements && ends_statement(&written));
        let Some((fragment, kind)) = fragment.and_then(|it| Some((it.clone(), Kind::of(it)?)))
        else {
            written.push(tree);
            continue;
        };
        let is_followed = rest.peek().is_some_and(starts_statement);
        let mut end = Punct::new(';', Spacing::Alone);
        end.set_span(tree.span());
        match kind {
            Kind::Let | Kind::Assignment => {
                written.extend(fragment);
                written.pop_if(|last| is_punct(last, ';'));
                written.push(rest.next_if(|next| is_punct(next, ';')).unwrap_or(end.into()));
            }
            Kind::Braced if is_followed => written.extend(fragment),
            Kind::Path if is_followed && !rest.peek().is_some_and(is_block) => {
                written.extend([tree, end.into()])
            }
            Kind::Expression if is_followed => written.extend([tree, end.into()]),
            Kind::Braced | Kind::Path | Kind::Expression => {
                written.push(tree);
                continue;
            }
        }
        has_changed = true;
    }
    has_changed.then(|| written.into_iter().collect())
}

/// What a fragment at the start of a statement is, unless syn reads it well as it stands.
#[derive(Clone, Copy)]
enum Kind {
    Let,
    Assignment,
    /// An `if`, a loop or the like, which needs no `;`.
    Braced,
    Path,
    Expression,
}

impl Kind {
    fn of(fragment: TokenStream) -> Option<Self> {
        let is_let = |input: ParseStream| {
            input.call(Attribute::parse_outer)?;
            input.parse::<Token![let]>()?;
            input.parse::<TokenStream>()
        };
        if is_let.parse2(fragment.clone()).is_ok() {
            return Some(Self::Let);
        }
        Some(match syn::parse2(fragment).ok()? {
            Expr::Assign(_) => Self::Assignment,
            Expr::Path(_) => Self::Path,
            Expr::Block(_)
            | Expr::ForLoop(_)
            | Expr::If(_)
            | Expr::Loop(_)
            | Expr::Match(_)
            | Expr::While(_) => Self::Braced,
            Expr::Macro(it) if matches!(it.mac.delimiter, MacroDelimiter::Brace(_)) => Self::Braced,
            _ => Self::Expression,
        })
    }
}

/// The tokens of a fragment, however many macros have passed it on.
fn contents(tree: &TokenTree) -> Option<TokenStream> {
    let TokenTree::Group(group) = tree else { return None };
    let tokens = (group.delimiter() == Delimiter::None).then(|| group.stream())?;
    let mut trees = tokens.clone().into_iter();
    let inner = trees.next().filter(|_| trees.next().is_none());
    Some(inner.as_ref().and_then(contents).unwrap_or(tokens))
}

/// Whether a statement may start after these tokens.
fn ends_statement(written: &[TokenTree]) -> bool {
    let is_end = |tree: &TokenTree| is_punct(tree, ';') || is_block(tree);
    let last = |tree: &TokenTree| contents(tree)?.into_iter().last();
    written.last().is_none_or(|tree| is_end(tree) || last(tree).is_some_and(|it| is_end(&it)))
}

/// Whether a token cannot go on with the expression before it.
fn starts_statement(tree: &TokenTree) -> bool {
    match tree {
        TokenTree::Ident(word) => word != "as" && word != "else",
        TokenTree::Group(group) => matches!(group.delimiter(), Delimiter::Brace | Delimiter::None),
        TokenTree::Literal(_) => true,
        TokenTree::Punct(mark) => matches!(mark.as_char(), '#' | '\''),
    }
}

/// Whether these tokens end in `name!`, where the `!` is no negation.
fn ends_with_macro(written: &[TokenTree]) -> bool {
    matches!(written, [.., name @ TokenTree::Ident(_), bang]
        if is_punct(bang, '!') && syn::parse2::<syn::Ident>(name.clone().into()).is_ok())
}
