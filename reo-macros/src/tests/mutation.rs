//! Breaks valid definitions token by token, as typing does.

use std::cmp::Ordering;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::{SEEDS, errors, expand, expand_by, tokens};
use crate::expand::expand_for_editor;

/// What a mutation may type, beside the seed's own tokens.
const WORDS: &str = "-> ; , : :: < > = .. ! # @ & | - _ 0 1 99999999999999999999 \"text\" 'a () [] {} \
    (a) [0] r#in self let for if else use pub input output connector automaton dataflow state on \
    closed cell when fby merge drain repeat router unzip party async after at now check true .";

/// `MUTATIONS=20000 cargo test -p reo-macros mutations -- --ignored` looks further.
fn mutations_per_seed() -> u64 {
    std::env::var("MUTATIONS").map_or(200, |count| count.parse().expect("MUTATIONS is a number"))
}

/// Every token and group, in the order written.
fn all_trees(tokens: TokenStream) -> Vec<TokenTree> {
    let nested = tokens.into_iter().flat_map(|tree| match &tree {
        TokenTree::Group(group) => [vec![tree.clone()], all_trees(group.stream())].concat(),
        _ => vec![tree],
    });
    nested.collect()
}

/// Replaces each tree, numbered as in [`all_trees`], by what `edit` gives for it.
fn rewrite(
    tokens: TokenStream,
    next: &mut usize,
    edit: &mut impl FnMut(usize, TokenTree) -> TokenStream,
) -> TokenStream {
    let edited = tokens.into_iter().map(|mut tree| {
        let at = *next;
        *next += 1;
        if let TokenTree::Group(group) = &mut tree {
            *group = Group::new(group.delimiter(), rewrite(group.stream(), next, edit));
        }
        edit(at, tree)
    });
    edited.collect()
}

/// The first `len` trees of a seed, and then `next`. An editor closes the brackets that are open.
fn truncated(seed: &str, len: usize, next: TokenStream) -> String {
    let mut keep = |at: usize, tree: TokenTree| match at.cmp(&len) {
        Ordering::Less => tree.into(),
        Ordering::Equal => next.clone(),
        Ordering::Greater => TokenStream::new(),
    };
    rewrite(tokens(seed), &mut 0, &mut keep).to_string()
}

/// The definitions that `text` declares with a keyword, a name and a body, whatever else is wrong.
fn declared(text: &str) -> Vec<String> {
    let trees: Vec<TokenTree> = tokens(text).into_iter().collect();
    let is_body = |tree: &TokenTree| matches!(tree, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    let is_keyword =
        |tree: &TokenTree| ["connector", "automaton", "dataflow"].contains(&&*tree.to_string());
    let definitions = trees.chunk_by(|_, next| !is_keyword(next));
    let with_body = definitions.filter(|trees| is_keyword(&trees[0]) && trees.iter().any(is_body));
    with_body.filter_map(|trees| Some(trees.get(1)?.to_string())).collect()
}

/// The structs in an expansion, which must be valid Rust.
fn structs(output: TokenStream) -> Vec<String> {
    let file: syn::File = syn::parse2(output).expect("the expansion parses");
    let names = file.items.into_iter().filter_map(|item| match item {
        syn::Item::Struct(item) => Some(item.ident.to_string()),
        _ => None,
    });
    names.collect()
}

/// Whatever is wrong between a definition's braces, its struct is there.
fn check(seed: &str, text: &str) {
    let outline = |text: &str| {
        let trees = tokens(text).into_iter().map(|tree| match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => "{}".to_owned(),
            other => other.to_string(),
        });
        trees.collect::<String>()
    };
    let emitted = expand(text, structs);
    if outline(seed).starts_with(&outline(text)) && !text.contains('@') {
        for name in declared(text) {
            assert!(emitted.contains(&name), "no struct `{name}` for:\n{text}");
        }
    }
}

#[test]
fn the_seeds_are_valid() {
    for seed in SEEDS {
        assert_eq!(expand(seed, errors), [""; 0], "{seed}");
    }
}

#[test]
fn every_truncation_gets_an_answer() {
    for seed in SEEDS {
        for len in 0..all_trees(tokens(seed)).len() {
            check(seed, &truncated(seed, len, TokenStream::new()));
        }
    }
}

#[test]
fn an_editor_gets_the_same_structs_and_errors_from_a_truncation() {
    let read = |output: TokenStream| (structs(output.clone()), errors(output));
    for seed in SEEDS {
        for len in (0..all_trees(tokens(seed)).len()).step_by(3) {
            let text = truncated(seed, len, TokenStream::new());
            assert_eq!(expand_by(expand_for_editor, &text, read), expand(&text, read), "{text}");
            // While completing it gets only the views, which must parse too.
            let text = truncated(seed, len, tokens("raCompletionMarker"));
            assert_eq!(expand_by(expand_for_editor, &text, read), Default::default(), "{text}");
        }
    }
}

#[test]
#[ignore = "slow, and so left to .ci/run"]
fn mutations_get_an_answer() {
    let words: Vec<TokenStream> = WORDS.split_whitespace().map(tokens).collect();
    for seed in SEEDS {
        let own = all_trees(tokens(seed));
        for number in 0..mutations_per_seed() {
            let mut random = fastrand::Rng::with_seed(number);
            let places: Vec<usize> = (0..=number % 3).map(|_| random.usize(..own.len())).collect();
            let mut mutate = |at, tree: TokenTree| {
                if !places.contains(&at) {
                    return tree.into();
                }
                let other = match random.bool() {
                    true => words[random.usize(..words.len())].clone(),
                    false => own[random.usize(..own.len())].clone().into(),
                };
                match random.u8(..4) {
                    0 => TokenStream::new(),
                    1 => quote::quote!(#other #tree),
                    _ => other,
                }
            };
            let text = rewrite(tokens(seed), &mut 0, &mut mutate).to_string();
            // Two slashes may have come together as a comment.
            if text.parse::<TokenStream>().is_ok() {
                check(seed, &text);
            }
        }
    }
}
