//! Users' code as text.

use proc_macro2::{Delimiter, Spacing, TokenTree};
use quote::ToTokens;

use super::name;

/// Code as text, spaced much as rustfmt would, however its tokens reached the macro.
pub fn spelling(code: impl ToTokens) -> String {
    let mut text = String::new();
    // Whether the last token could end an operand, and whether the next one is written against it.
    let (mut follows_operand, mut is_glued, mut in_parameters) = (false, true, false);
    // Whether an infix operator such as `>=` goes on in the next token.
    let mut in_operator = false;
    for tree in code.into_token_stream() {
        let (word, hugs_left, hugs_right, is_operand) = match &tree {
            TokenTree::Group(group) => {
                let inner = spelling(group.stream());
                match group.delimiter() {
                    Delimiter::Brace => (format!("{{ {inner} }}"), false, false, true),
                    Delimiter::Bracket => (format!("[{inner}]"), follows_operand, false, true),
                    Delimiter::None if group.stream().into_iter().count() == 1 => {
                        (inner, false, false, true)
                    }
                    _ => (format!("({inner})"), follows_operand, false, true),
                }
            }
            TokenTree::Punct(punct) => {
                let (char, is_joint) = (punct.as_char(), punct.spacing() == Spacing::Joint);
                let closes = char == '|' && in_parameters;
                let is_prefix = !follows_operand && !closes && !in_operator && !",;".contains(char);
                in_operator = is_joint && !is_prefix && !closes;
                in_parameters = !closes && (in_parameters || char == '|' && is_prefix);
                let is_path = char == '.' || char == ':' && text.ends_with(':');
                (
                    char.to_string(),
                    closes || ".,;:?".contains(char),
                    is_joint || is_path || is_prefix,
                    char == '?',
                )
            }
            TokenTree::Ident(ident) => (name(ident), false, false, ident != "move"),
            TokenTree::Literal(literal) => (literal.to_string(), false, false, true),
        };
        if !is_glued && !hugs_left {
            text.push(' ');
        }
        text += &word;
        (follows_operand, is_glued) = (is_operand, hugs_right);
    }
    text
}

/// The same for a type, in which `<` and `>` are brackets.
pub fn type_spelling(ty: &syn::Type) -> String {
    spelling(ty).replace(" < ", "<").replace(" >", ">")
}

#[test]
fn common_code_is_spelt_as_written() {
    for code in [
        "|n| n * 2",
        "move |a, b: &u8| -a + *b >= 1 || !f(a)?",
        "u8::reverse_bits",
        "|&worker| !*worker && -*b < 0",
        "|| x.y[0].z()",
        "|x| { x == 1 }",
    ] {
        assert_eq!(spelling(syn::parse_str::<syn::Expr>(code).unwrap()), code);
    }
}

#[test]
fn common_types_are_spelt_as_written() {
    for ty in ["Vec<T>", "::std::sync::Arc<Option<(T, u8)>>", "Map<Vec<K>, [V; 2]>", "&'static T"] {
        assert_eq!(type_spelling(&syn::parse_str(ty).unwrap()), ty);
    }
}
