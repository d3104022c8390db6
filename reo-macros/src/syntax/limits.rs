//! Refuses input that is too large, or so deeply nested that parsing it would overflow the stack.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::{Error, Result};

use crate::tokens::{is_block, is_punct};

/// How many tokens one `reo!` may have, with the definitions that it imports.
const MAX_TOKENS: usize = 200_000;

/// How deep a syntax tree may be, with an operator as 1.
const MAX_DEPTH: usize = 512;

/// The depth of a bracket or a keyword, for which syn needs several times the stack.
const LEVEL: usize = 8;

/// The keywords that can nest without brackets.
const NESTING: &[&str] = &[
    "become", "box", "break", "const", "dyn", "fn", "for", "impl", "let", "match", "return",
    "while", "yield",
];

pub fn check(tokens: &TokenStream) -> Result<()> {
    let mut work = vec![(tokens.clone(), 0)];
    let mut count = 0;
    while let Some((tokens, base)) = work.pop() {
        let mut gauge = Gauge::default();
        for tree in tokens {
            count += 1;
            gauge.pass(&tree);
            if count > MAX_TOKENS {
                let message = format!("a `reo!` may have {MAX_TOKENS} tokens; split this one");
                return Err(Error::new(tree.span(), message));
            } else if base + gauge.depth > MAX_DEPTH {
                let message =
                    "this is nested too deeply for `reo!`; move it into a function or a type alias";
                return Err(Error::new(tree.span(), message));
            } else if let TokenTree::Group(group) = &tree {
                work.push((group.stream(), base + gauge.depth + LEVEL));
            }
        }
    }
    Ok(())
}

/// Estimates how deep the syntax tree is at each token between two brackets, without parsing.
#[derive(Default)]
struct Gauge {
    depth: usize,
    /// The depth at each open `<` and `|`: a comma goes back no further.
    lists: Vec<(char, usize)>,
    /// The depth at the last function type or closure: an arrow goes back no further.
    signature: usize,
    last: Option<TokenTree>,
}

impl Gauge {
    fn pass(&mut self, tree: &TokenTree) {
        let last = self.last.take();
        let follows = |char| {
            matches!(&last, Some(TokenTree::Punct(punct))
                if punct.as_char() == char && punct.spacing() == Spacing::Joint)
        };
        let starts_anew = last.as_ref().is_some_and(is_block)
            && match tree {
                TokenTree::Ident(ident) => ident != "else" && ident != "as" && ident != "in",
                other => is_punct(other, '#'),
            };
        if starts_anew || is_punct(tree, ';') || is_punct(tree, '>') && follows('=') {
            *self = Self::default();
        }
        match tree {
            TokenTree::Punct(punct) => match punct.as_char() {
                ',' => self.go_back(0),
                '>' if follows('-') => self.go_back(self.signature),
                // `1 << 2` and `x <= 2` open no list.
                '<' if matches!(last, Some(TokenTree::Literal(_))) => self.depth += 1,
                '<' if follows('<') && self.lists.is_empty() => self.depth += 1,
                '=' if follows('<') => drop(self.close('<')),
                '<' => self.open('<', LEVEL),
                '>' => self.depth += usize::from(!self.close('<')),
                '|' if self.close('|') => self.signature = self.depth,
                '|' => self.open('|', LEVEL / 2),
                '#' | ';' => {}
                // A reference may be a type, which takes more stack than an expression.
                '&' => self.depth += 3,
                _ => self.depth += 1,
            },
            TokenTree::Ident(ident) => {
                let word = ident.to_string();
                if NESTING.contains(&&*word) {
                    self.depth += LEVEL;
                    self.signature = self.depth;
                } else if word == "if"
                    && !matches!(&last, Some(TokenTree::Ident(word)) if word == "else")
                {
                    self.depth += LEVEL;
                } else if word == "mut" {
                    self.depth += 3;
                } else if word == "as" {
                    self.depth += 1;
                }
            }
            TokenTree::Group(group) => {
                let is_attribute = group.delimiter() == Delimiter::Bracket
                    && last.as_ref().is_some_and(|last| is_punct(last, '#'));
                self.depth += usize::from(!is_attribute);
            }
            TokenTree::Literal(_) => {}
        }
        self.last = Some(tree.clone());
    }

    fn open(&mut self, list: char, cost: usize) {
        self.depth += cost;
        self.lists.push((list, self.depth));
    }

    fn close(&mut self, list: char) -> bool {
        self.lists.pop_if(|(open, _)| *open == list).is_some()
    }

    fn go_back(&mut self, floor: usize) {
        self.depth = self.lists.last().map_or(0, |&(_, depth)| depth).max(floor);
        self.signature = self.signature.min(self.depth);
    }
}
