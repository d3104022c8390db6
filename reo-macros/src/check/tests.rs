//! What is checked and what the docs say of it. The wording of errors is in `tests/ui/checks`.

use syn::{Attribute, Expr, Item, Lit, Meta};

/// The first line of each error, and the docs of the last definition.
fn expand(source: &str) -> (Vec<String>, String) {
    let output = crate::expand::expand(source.parse().unwrap());
    let errors = crate::tests::errors(output.clone());
    let file: syn::File = syn::parse2(output).unwrap();
    let doc = |attr: &Attribute| match &attr.meta {
        Meta::NameValue(syn::MetaNameValue {
            value: Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }),
            ..
        }) => Some(text.value()),
        _ => None,
    };
    let docs = file.items.iter().rev().filter_map(|item| match item {
        Item::Struct(item) => Some(item.attrs.iter().filter_map(doc).collect::<String>()),
        _ => None,
    });
    let docs = docs.into_iter().find(|docs| docs.to_lowercase().contains("checked"));
    (
        errors.iter().flat_map(|error| error.lines().next()).map(String::from).collect(),
        docs.unwrap_or_default(),
    )
}

#[track_caller]
fn passes(source: &str, note: &str) {
    let (errors, docs) = expand(source);
    assert_eq!(errors, [""; 0]);
    assert!(docs.contains(note), "{docs}");
}

#[track_caller]
fn fails(source: &str, error: &str) {
    assert_eq!(expand(source).0, [error]);
}

const IN_FULL: &str = "Checked in full for dead ports, deadlock and endless internal steps.";

/// Whether two wirings from `a` to `z` are found equivalent. Both may use a part `P(k, f)`.
fn equivalent(own: &str, other: &str) -> bool {
    let ports = "input a: u8; output z: u8;";
    let (errors, _) = expand(&format!(
        "connector P(k: u8, f: impl Fn(u8) -> u8) {{ {ports} a -> filter(move |x| *x > k) -> map(f) -> z; }}
         connector B {{ {ports} {other} }}
         #[reo(equivalent = B)] connector A {{ {ports} {own} }}"
    ));
    assert!(errors.iter().all(|error| error == "`A` is not equivalent to `B`"), "{errors:?}");
    errors.is_empty()
}

#[test]
fn the_docs_say_how_far_the_checks_went() {
    let queue = |capacity| {
        format!(
            "connector A(n: usize) {{ input a: u8; output z: u8; a -> fifo({capacity}) -> z; }}"
        )
    };
    passes(&queue("1_000_000"), IN_FULL);
    passes(&queue("n"), "Checked for deadlock only in part: the size or contents of a `fifo()`");
    passes(
        "connector A(n: usize) { input a[n]: u8; a -> async_drain(); }",
        "its sizes are known only at run time",
    );
    passes(
        "connector A { input a: u8; output z[64]: u8; for i in 0..64 { a -> lossy() -> z[i]; } }",
        "too many different steps",
    );
    passes(
        "connector A { input a: u8; output z: u8; a -> fifo(1_000_000) -> z; a -> router() -> (x, y); (x, y, z) -> seq(); }",
        "Checked for deadlock only in the first ",
    );
}

#[test]
fn steps_that_are_too_many_for_code_are_still_checked() {
    let lossy = "for i in 0..8 { a -> lossy() -> z[i]; }";
    fails(
        &format!(
            "connector A {{ input a: u8; input b: u8; output z[8]: u8; {lossy} b -> router() -> (x, y); (x, y) -> sync_drain(); }}"
        ),
        "port `b` of `A` can never fire",
    );
}

const ONCE: &str = "connector Once { input a: u8; output z: u8; a -> fifo1_full(1) -> z; a -> router() -> (x, y); (x, y) -> sync_drain(); }";

#[test]
fn each_allow_turns_off_its_own_check() {
    fails(&format!("#[reo(allow(deadlock))] {ONCE}"), "port `a` of `Once` can never fire");
    fails(&format!("#[reo(allow(dead_port))] {ONCE}"), "`Once` can deadlock");
    for options in ["allow(deadlock, dead_port)", "allow(dead_port), allow(deadlock),"] {
        passes(&format!("#[reo({options})] {ONCE}"), "Not checked for deadlock, which it allows.");
    }
    passes(
        &format!("#[reo(allow(deadlock, dead_port))] {ONCE} connector A = Once();"),
        "which it allows",
    );
    fails(&format!("#[reo(lazy)] {ONCE}"), "port `a` of `Once` can never fire");
}

#[test]
fn a_private_part_is_checked_only_within_its_users() {
    let user = "connector A { input b: u8; output z: u8; b -> z; repeat(0) -> Once() -> z; }";
    passes(&format!("{ONCE} {user}"), IN_FULL);
    passes(&format!("{user} pub(self) {ONCE}"), "only within its users");
    fails(&format!("pub {ONCE} {user}"), "port `a` of `Once` can never fire");
    fails(&format!("{ONCE} connector A = Once();"), "port `a` of `A` can never fire");
}

#[test]
fn a_queue_is_counted_down_to_its_deadlock() {
    fails(
        "connector A { input a: u8; output z: u8; a -> router() -> (x, y); x -> fifo(20) -> z; y -> drain();
            z -> signal() -> fifo_from(100, [(); 100]) -> credit; (a, credit) -> sync_drain(); }",
        "`A` can deadlock",
    );
}

#[test]
fn a_queue_is_counted_to_see_whether_a_port_ever_fires() {
    let ninth_of = |tokens: usize| {
        format!(
            "#[reo(allow(deadlock))] connector A {{ input a: (); input b: (); let turn[9];
                b -> fifo_from(20, [(); {tokens}]) -> token -> router() -> turn -> seq();
                (a, token) -> sync_drain(); (b, turn[8]) -> sync_drain(); }}"
        )
    };
    fails(&ninth_of(8), "port `b` of `A` can never fire");
    passes(&ninth_of(9), "Checked in full for dead ports");
}

#[test]
fn a_value_that_is_built_up_over_a_long_run_can_be_reported() {
    fails(
        "connector A { input a: u8; output z: u8; a -> scan(0, f) -> fifo(2000) -> z; a -> router() -> (x, y); (x, y, z) -> seq(); }",
        "`A` can deadlock",
    );
}

#[test]
fn final_states_guards_and_closed_ports_are_no_deadlock() {
    let automaton = |states: &str| format!("automaton A {{ input a: u8; input b: u8; {states} }}");
    passes(&automaton("state S { on (a) => T; on (b); } state T {}"), IN_FULL);
    passes(&automaton("state S { on (a) => T; on (b); } state T { on (closed a) => S; }"), IN_FULL);
    let tied = |first| {
        let states = format!("state S {{ on (a) {first} => T; }} state T {{ on (a, b) => S; }}");
        format!(
            "{} #[reo(allow(dead_port))] connector C {{ input c: u8; c -> router() -> (x, y); (x, y) -> A(); }}",
            automaton(&states)
        )
    };
    fails(&tied(""), "`C` can deadlock");
    passes(&tied("if *a > 0"), "Checked in full");
}

#[test]
fn functions_are_equal_if_written_alike_and_bound_alike() {
    assert!(equivalent(
        "a -> map(|x| x+1) -> fifo1() -> z;",
        "a -> fifo1() -> map((|x|  x + 1)) -> z;"
    ));
    assert!(!equivalent("a -> map(|x| x + 1) -> z;", "a -> map(|x| x + 2) -> z;"));
    assert!(!equivalent("a -> map(f) -> map(g) -> z;", "a -> map(g) -> map(f) -> z;"));
    assert!(equivalent("a -> fifo1_full(7) -> z;", "a -> fifo_from(1, vec![7]) -> z;"));
    assert!(!equivalent("a -> fifo_from(2, [7, 8]) -> z;", "a -> fifo_from(2, [8, 7]) -> z;"));
    assert!(equivalent("a -> fifo1() -> fifo(2) -> z;", "a -> fifo(3) -> z;"));
    assert!(equivalent(
        "(a, a) -> zip() -> fifo1() -> unzip() -> (z, y); y -> drain();",
        "a -> fifo1() -> z;"
    ));
    assert!(!equivalent("a -> overwrite(1) -> z;", "a -> variable() -> z;"));
}

#[test]
fn a_parameter_stands_for_its_argument() {
    assert!(equivalent("a -> P(1, g) -> z;", "for i in 1..2 { a -> P(i, g) -> z; }"));
    assert!(!equivalent("a -> P(1, g) -> z;", "a -> P(2, g) -> z;"));
    assert!(!equivalent("a -> P(1, g) -> z;", "a -> P(1, h) -> z;"));
}

#[test]
fn an_automaton_that_always_has_a_step_can_follow_a_drain() {
    let source = |last| {
        format!(
            "automaton B {{ input a: u8; state S {{ on (a) if *a > 0; on (a) {last}; }} }}
         #[reo(refines = B)] connector A {{ input a: u8; a -> drain(); }}"
        )
    };
    passes(&source(""), "It refines `B`.");
    fails(&source("if *a == 0"), "`A` does not refine `B`");
}

#[test]
fn values_of_unit_ports_are_all_alike() {
    let source = |ty| {
        format!(
        "connector B<T> {{ input a: T; output z: T; a -> fifo1() -> z; }}
         #[reo(equivalent = B)] connector A {{ input a: {ty}; output z: {ty}; a -> signal() -> fifo1() -> map(make) -> z; }}"
    )
    };
    passes(&source("()"), "It is equivalent to `B`.");
    fails(&source("u8"), "`A` is not equivalent to `B`");
}

/// `b` never fires if `n` is 2.
const PAIR: &str = "connector Pair(n: usize, capacity: usize) {
    input a[n]: u8; input b: u8; output z[n]: u8;
    for i in 0..n { a[i] -> fifo(capacity) -> z[i]; }
    b -> router() -> (x, y); x -> drain(); y -> drain();
    if n == 2 { (x, y) -> sync_drain(); }
}";

#[test]
fn each_named_value_is_checked_and_the_error_names_the_first_that_fails() {
    passes(PAIR, "`#[reo(check(n = 1..=4))]`");
    passes(&format!("#[reo(check)] {PAIR}"), "`#[reo(check(n = 1..=4))]`");
    for options in [
        "check(n = 1..=3, capacity = 1..3)",
        "check(capacity = [2, 1, 2,], r#n = (1..4_usize),)",
        "check(capacity = 1..=2), check, check(n = 1..=3), check()",
    ] {
        fails(
            &format!("#[reo({options})] {PAIR}"),
            "port `b` of `Pair` can never fire when `n = 2` and `capacity = 1`",
        );
    }
    let note = format!("For `n = [1, 3]` and `capacity = 1..=2`: {IN_FULL}");
    passes(&format!("#[reo(check(n = [3, 1], capacity = 1..=2))] {PAIR}"), &note);
    passes(&format!("#[reo(check(n = 3))] {PAIR}"), "Checked for dead ports only in part");
    passes(&format!("#[reo(check(n = 2), allow(dead_port))] {PAIR}"), "which it allows");
}

#[test]
fn the_docs_tell_the_values_apart_that_were_checked_less() {
    let source = "#[reo(check(n = [1, 2, 64]))] connector A(n: usize) {
        input a: u8; output z[n]: u8; for i in 0..n { a -> lossy() -> z[i]; } }";
    passes(source, &format!("For `n = 1..=2`: {IN_FULL} For `n = 64`: Not checked"));
}

#[test]
fn values_reach_aliases_constants_and_conditions() {
    let dead = "port `b` of `A` can never fire when";
    let alias = format!("{PAIR} #[reo(check(k = 0..3))] connector A(k: usize) = Pair(k + 1, 4);");
    fails(&alias, &format!("{dead} `k = 1`"));
    let ports = "input b: u8; b -> router() -> (x, y); x -> drain(); y -> drain();";
    let tie = "{ (x, y) -> sync_drain(); }";
    fails(
        &format!(
            "#[reo(check(N = 1..=3))] connector A<const N: usize> {{ {ports} if N > 2 {tie} }}"
        ),
        &format!("{dead} `N = 3`"),
    );
    fails(
        &format!(
            "#[reo(check(on = [true, false]))] connector A(on: bool) {{ {ports} if on {tie} }}"
        ),
        &format!("{dead} `on = true`"),
    );
}

#[test]
fn a_private_part_that_asks_for_it_is_checked_by_itself_and_reported_once() {
    for size in [2, 3] {
        fails(
            &format!("#[reo(check(n = 1..=3))] {PAIR} connector A = Pair({size}, 1);"),
            "port `b` of `Pair` can never fire when `n = 2`",
        );
    }
}

#[test]
fn definitions_that_use_each_other_do_not_hide_each_other() {
    let half = |own: &str, other: &str| {
        format!(
            "#[reo(check(n = 1))] connector {own}(n: usize) {{ input b: u8;
                if n == 0 {{ b -> router() -> (x, y); (x, y) -> sync_drain(); }} else {{ b -> {other}(n - 1); }} }}"
        )
    };
    assert_eq!(expand(&(half("A", "B") + &half("B", "A"))).0.len(), 2);
}

#[test]
fn values_reach_parties_and_their_own_parameters() {
    let hub = "connector Hub(capacity: usize) { input a: u8;
        party ps: P(n: usize) { output z[n]: u8; let x; let y; a -> fifo(capacity) -> z;
            z[0] -> router() -> (x, y); x -> drain(); y -> drain(); if n == 2 { (x, y) -> sync_drain(); } } }";
    let allow = "allow(deadlock)";
    passes(
        &format!("#[reo(check(n = [1, 3], capacity = 2))] {hub}"),
        &format!("For `capacity = 2` and `n = [1, 3]`: With one party of each kind: {IN_FULL}"),
    );
    let dead = |name| {
        format!(
            "ports `ps[0].z[..]` of `{name}` can never fire with one party of each kind when `n = 2`"
        )
    };
    fails(&format!("#[reo(check(n = 1..=3), {allow})] {hub}"), &dead("Hub"));
    fails(&format!("{hub} #[reo(check(n = 1..=3), {allow})] connector A = Hub(2);"), &dead("A"));
    fails(
        &format!("#[reo(check(capacity = 1))] {hub}"),
        "cannot check `Hub`: its wiring depends on `n`; add values for it to `check`, as in `n = 1..=4`",
    );
}

#[test]
fn a_comparison_is_made_with_each_value() {
    let source = |values| {
        format!(
            "connector B(n: usize) {{ input a: u8; output z: u8; a -> fifo(n.min(3)) -> z; }}
             #[reo(check(n = {values}), equivalent = B)] connector A(n: usize) {{ input a: u8; output z: u8;
                a -> x[0]; for i in 0..n {{ x[i] -> fifo1() -> x[i + 1]; }} x[n] -> z; }}"
        )
    };
    passes(&source("1..=3"), "It is equivalent to `B`.");
    fails(&source("1..=4"), "`A` is not equivalent to `B` when `n = 4`");
}

#[test]
fn the_parts_of_all_values_count_towards_one_limit() {
    fails(
        "#[reo(check(n = 5000..5256))] connector A(n: usize) { input a[n]: u8; a -> sync_drain(); }",
        "too large to check: with these values the connectors have over 100000 parts in all",
    );
}

#[test]
fn on_request_a_port_that_is_always_passed_over_is_dead() {
    let source = |option: &str, first: &str, rest: &str| {
        format!(
            "{option} connector A(n: usize) {{ input a: u8; input b: u8; output z: u8; a -> drain();
                {first} -> first; (first, b) -> priority() {rest} -> z; }}"
        )
    };
    let (check, dead) = ("#[reo(check)]", "port `b` of `A` can never fire");
    passes(&source("", "repeat(0)", ""), IN_FULL);
    for (first, rest) in [
        ("repeat(0)", ""),
        ("repeat(0)", "-> fifo(n)"),
        ("repeat(0)", "-> fifo(100)"),
        ("z -> fifo_from(1, [0])", ""),
    ] {
        fails(&source(check, first, rest), dead);
    }
    fails(&format!("{} connector B = A(1);", source("#[reo(check)] pub", "repeat(0)", "")), dead);
    for (first, rest) in [
        // A port may be idle, a guard may fail, and a buffer may be empty.
        ("a", ""),
        ("repeat(0) -> filter(f)", ""),
        ("a -> variable()", ""),
        ("repeat(0) -> fifo1()", ""),
        ("a -> fifo_from(100, [0; 50])", ""),
        ("a -> fifo(n)", ""),
    ] {
        passes(&source(check, first, rest), "Checked");
    }
}

#[test]
fn a_port_behind_a_step_that_is_passed_over_is_dead_too() {
    fails(
        "#[reo(check)] connector A { output y: u8; output z: u8;
            repeat(0) -> first; repeat(1) -> second -> fifo1() -> y; (first, second) -> priority() -> z; }",
        "port `y` of `A` can never fire",
    );
}

#[test]
fn a_port_is_not_dead_for_a_party_that_may_leave_or_a_preference_that_takes_turns() {
    passes(
        "#[reo(check)] connector A { input b: u8; output z: u8; (ps.offer, b) -> priority() -> z;
            party ps: P { input a: u8; let offer; a -> drain(); repeat(0) -> offer; } }",
        IN_FULL,
    );
    passes(
        "#[reo(check)] connector A { input b: u8; output z: u8; repeat(0) -> first;
            (first, b) -> priority() -> z; (b, first) -> priority() -> drain(); }",
        IN_FULL,
    );
}
