//! What an expansion looks like, and how it grows.

use proc_macro2::{TokenStream, TokenTree};

use super::{errors, expand};

const FAMILIES: &str = include_str!("../../../benches/families.reo");

/// One family, and an alias that gives it a known size.
fn sized(family: &str, n: usize) -> String {
    let definition = FAMILIES
        .split_inclusive("\n}\n")
        .find(|text| text.contains(&format!("connector {family}")));
    let generics = if family.ends_with('<') { "<u8>" } else { "" };
    let name = family.trim_end_matches(['<', '(']);
    format!("{} pub connector Sized = {name}{generics}({n});", definition.expect("it is a family"))
}

/// The name of each family, with the `<` or `(` after it.
fn families() -> Vec<&'static str> {
    let headers = FAMILIES.lines().filter_map(|line| line.strip_prefix("pub connector "));
    let names: Vec<&str> =
        headers.filter_map(|header| header.split_inclusive(['<', '(']).next()).collect();
    assert_eq!(names.len(), 9);
    names
}

fn size(tokens: TokenStream) -> usize {
    let sizes = tokens.into_iter().map(|tree| match tree {
        TokenTree::Group(group) => 1 + size(group.stream()),
        _ => 1,
    });
    sizes.sum()
}

/// `TRYBUILD=overwrite` renews the snapshot, as it does those of the compile errors.
#[test]
#[cfg_attr(feature = "diagram", ignore = "the snapshot has no picture")]
fn a_small_expansion_reads_as_in_its_snapshot() {
    let source =
        "pub connector Doubler { input a: u8; output b: u8; a -> map(|x| 2 * x) -> fifo1() -> b; }";
    let text =
        expand(source, |output| prettyplease::unparse(&syn::parse2(output).expect("it parses")));
    // The hashes may change with the toolchain.
    let is_hash =
        |word: &str| word.len() >= 16 && word.starts_with(|c: char| c.is_ascii_hexdigit());
    let words = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric());
    let text: String = words
        .map(|word| {
            match word.split_at(word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric()).len()) {
                (word, rest) if is_hash(word) && word.contains(char::is_numeric) => {
                    format!("HASH{rest}")
                }
                _ => word.to_owned(),
            }
        })
        .collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/doubler.expanded");
    if std::env::var("TRYBUILD").is_ok_and(|mode| mode == "overwrite") {
        std::fs::write(path, &text).expect("the snapshot can be written");
    }
    let snapshot = std::fs::read_to_string(path).expect("there is a snapshot");
    assert!(
        text == snapshot,
        "the expansion is now as follows; TRYBUILD=overwrite accepts it\n{text}"
    );
}

#[test]
fn an_expansion_is_the_same_every_time() {
    // Each runs on a thread of its own, so with other keys for any hash map.
    let programs = families().into_iter().map(|family| sized(family, 3));
    for program in programs.chain(super::SEEDS.map(String::from)) {
        let [first, second] = [(); 2].map(|()| expand(&program, |output| output.to_string()));
        assert!(first == second, "{program}");
    }
}

#[test]
fn the_families_expand_in_proportion_to_their_size() {
    for family in families() {
        let [small, medium, large] = [16, 32, 64].map(|n| {
            let (size, errors) =
                expand(&sized(family, n), |output| (size(output.clone()), errors(output)));
            assert_eq!(errors, [""; 0], "{family}{n})");
            size
        });
        // Twice the step in n gives twice the growth if it is linear, and four times if quadratic.
        let (first, second) = (medium.saturating_sub(small), large.saturating_sub(medium));
        assert!(second <= first * 9 / 4, "{family}: {small}, {medium}, {large} tokens");
    }
}

/// How often the routines of a definition call one of its functions, or use one of its buffers.
fn typed_ops(source: &str) -> [usize; 4] {
    let text = expand(source, |output| output.to_string());
    ["pick", "apply", "push", "pop"].map(|op| text.matches(&format!(". {op} (")).count())
}

#[test]
fn the_body_of_a_loop_is_compiled_once_for_all_sizes() {
    let wired =
        |body: &str| format!("connector C(n: usize) {{ input a[n]: u8; output b[n]: u8; {body} }}");
    let stages = "for i in 0..n { a[i] -> filter(p) -> map(f) -> fifo1() -> b[i]; }";
    assert_eq!(typed_ops(&wired(stages)), [1; 4]);
    assert_eq!(typed_ops(&format!("#[reo(lazy)] {}", wired(stages))), [0; 4]);
}

#[test]
fn the_statements_of_a_machine_that_is_configured_out_are_not_read() {
    let source = "@ false (unix) #[cfg(unix)] automaton A { input a: u8; not a statement; }";
    assert_eq!(expand(source, errors), [""; 0]);
    assert_eq!(expand(&source.replace("false", "true"), errors).len(), 1);
}
