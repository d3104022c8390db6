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

#[test]
fn what_rust_analyzer_is_tested_on_is_correct() {
    assert_clean("everything", "2024", "reo-rt");
}

#[test]
fn only_the_users_of_what_is_deprecated_are_warned() {
    let lines = (1_u64..).zip(include_str!("fixtures/deprecated.rs").lines());
    let expected: Vec<(u64, &str)> =
        lines.filter_map(|(at, line)| Some((at, line.split_once("// warns of ")?.1))).collect();
    let diagnostics =
        Crate { fixture: "deprecated", edition: "2024", dependency: "reo-rt" }.diagnostics("check");
    let mut found: Vec<(u64, &str)> = Vec::new();
    for warning in &diagnostics {
        assert_eq!(warning["code"]["code"], "deprecated", "{}", warning["rendered"]);
        let mut words = warning["message"].as_str().unwrap().split(' ');
        let name = words.find(|word| word.starts_with('`')).unwrap().trim_end_matches(':');
        found.push((warning["spans"][0]["line_start"].as_u64().unwrap(), name));
    }
    found.sort_unstable();
    assert_eq!(found, expected);
}
