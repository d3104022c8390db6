//! Input that is very deep or very large is refused, and all that is not refused fits the stack.

use super::{errors, expand, tokens};
use crate::syntax::check_limits;

/// Ways to nest: what repeats before, the core, and what repeats after.
type Nesting = (&'static str, &'static str, &'static str);

const EXPRESSIONS: &[Nesting] = &[
    ("(", "1", ")"),
    ("{", "1", "}"),
    ("[", "1", "]"),
    ("f(", "1", ")"),
    ("-", "1", ""),
    ("&", "1", ""),
    ("..", "1", ""),
    ("x = ", "1", ""),
    ("1 + ", "1", ""),
    ("1 << ", "1", ""),
    ("|a, b| ", "1", ""),
    ("|| ", "1", ""),
    ("return ", "1", ""),
    ("if ", "x", " {}"),
    ("if x { 1 } else ", "{ 2 }", ""),
    ("match ", "x", " {}"),
    ("", "x", ".min(1)"),
    ("", "x", "[0]"),
    ("", "x", "?"),
    ("", "x", " as usize"),
];

const TYPES: &[Nesting] = &[
    ("Vec<", "u8", ">"),
    ("Result<u8, ", "u8", ">"),
    ("(", "u8", ",)"),
    ("&'static ", "u8", ""),
    ("*const ", "u8", ""),
    ("*mut ", "u8", ""),
    ("&", "u8", ""),
    ("fn() -> ", "u8", ""),
    ("<", "u8", " as A>::B"),
];

const STATEMENTS: &[Nesting] =
    &[("for i in 0..1 {", "a -> b;", "}"), ("if false {} else ", "{ a -> b; }", "")];

fn connector(statements: &str) -> String {
    format!("connector C {{ input a: u8; output b: u8; {statements} }}")
}

/// Finds the greatest depth that is not refused, and expands that too.
fn probe(nestings: &[Nesting], program: fn(&str) -> String) {
    for (before, core, after) in nestings {
        let nested = |depth: usize| program(&(before.repeat(depth) + core + &after.repeat(depth)));
        let is_too_deep = |error: &String| error.contains("nested too deeply");
        let is_refused = |depth| check_limits(&tokens(&nested(depth))).is_err();
        let deepest = (1..1000).collect::<Vec<_>>().partition_point(|&depth| !is_refused(depth));
        assert!(deepest >= 25, "`{before}{core}{after}` is refused at {deepest}");
        assert!(!expand(&nested(deepest), errors).iter().any(is_too_deep));
        assert!(expand(&nested(5000), errors).iter().any(is_too_deep), "{before}{core}{after}");
    }
}

#[test]
fn deep_sizes_are_refused() {
    probe(EXPRESSIONS, |size| connector(&format!("a -> x[{size}] -> b;")));
}

#[test]
fn deep_equations_are_refused() {
    probe(EXPRESSIONS, |value| format!("dataflow D {{ input x: u8; output y: u8; y = {value}; }}"));
}

#[test]
fn deep_types_are_refused() {
    probe(TYPES, |ty| format!("connector C {{ input a: {ty}; a -> drain(); }}"));
}

#[test]
fn deep_statements_are_refused() {
    probe(STATEMENTS, connector);
}

#[test]
fn what_is_only_long_is_not_deep() {
    let programs = [
        connector(&format!("a -> {}b;", "fifo1() -> ".repeat(1000))),
        connector(&format!("a -> b; {}", "if true {} ".repeat(1000))),
        connector(&format!("a -> fifo_from(1000, [{}]) -> b;", "1 << 2, ".repeat(1000))),
        connector(&format!("a -> map(|x| match x {{ {} }}) -> b;", "1 | 2 => { 3 } ".repeat(1000))),
        connector(&format!("a -> map(|x| f({})) -> b;", "|y| y + x, ".repeat(1000))),
        "/// A line.\n".repeat(1000) + &connector("a -> b;"),
        (0..200).map(|i| format!("connector C{i} = C();")).collect::<String>()
            + &connector("a -> b;"),
    ];
    for program in programs {
        assert_eq!(expand(&program, errors), [""; 0], "{program:.200}");
    }
}

#[test]
fn listing_the_steps_of_many_guards_is_given_up() {
    // Twins agree, so nearly all their combinations are left out, and count towards no number of steps.
    for test in ["filter(p)", "filter(|v| v % i == 0)", "map_ref(f) -> filter(p)"] {
        let program = connector(&format!("for i in 0..3000 {{ a -> {test} -> fifo1() -> b; }}"));
        assert!(expand(&program, |output| output.to_string().contains("too many different steps")));
    }
}

#[test]
fn types_that_multiply_in_a_recursion_are_not_followed_for_long() {
    let uses = ["(T, T)", "Vec<T>", "Box<T>", "Option<T>", "[T; 2]", "(T, u8)"];
    let uses = uses.map(|ty| format!("a -> map(grow) -> Tree<{ty}>(n - 1);")).concat();
    let others = (0..8).map(|n| format!("connector Other{n} {{ input a: u8; a -> drain(); }}"));
    let text = format!(
        "connector Tree<T>(n: usize) {{ input a: T; if n == 0 {{ a -> drain(); }} else {{ {uses} }} }} {}",
        String::from_iter(others)
    );
    assert_eq!(expand(&text, errors), [""; 0]);
}

#[test]
fn too_many_tokens_are_refused() {
    let errors = expand(&connector(&"a -> b;".repeat(50_000)), errors);
    assert_eq!(errors, ["a `reo!` may have 200000 tokens; split this one"]);
}

#[test]
fn a_flood_of_mistakes_is_cut_short() {
    for mistake in ["a -> node#;", "a -> part#() -> b;", "# -> b;"] {
        let statements: String = (0..3000).map(|i| mistake.replace('#', &i.to_string())).collect();
        assert_eq!(expand(&connector(&statements), errors).len(), 100, "{mistake}");
    }
}
