//! Expansions are clean under the strictest lints, in both editions.

use crate::scratch::Crate;

fn assert_clean(fixture: &'static str, edition: &'static str, dependency: &'static str) {
    let diagnostics = Crate { fixture, edition, dependency }.diagnostics("clippy");
    let rendered: String =
        diagnostics.iter().filter_map(|found| found["rendered"].as_str()).collect();
    assert!(diagnostics.is_empty(), "{rendered}");
}

#[test]
fn edition_2021() {
    assert_clean("strict", "2021", "reo-rt");
}

#[test]
fn edition_2024() {
    assert_clean("strict", "2024", "reo-rt");
}

#[test]
fn with_the_dependency_renamed() {
    assert_clean("renamed", "2024", "wires");
}
