//! An editor underlines the primary span of each diagnostic in `cargo check`'s JSON.

use serde_json::Value;

use crate::scratch::Crate;

/// The line that a diagnostic is on, and the text that it underlines.
fn underlined(diagnostic: &Value) -> (usize, String) {
    let spans = diagnostic["spans"].as_array().unwrap();
    let span = spans.iter().find(|span| span["is_primary"] == true).unwrap();
    assert!(span["file_name"].as_str().unwrap().ends_with("mistakes.rs"), "{diagnostic:#}");
    let number = |key: &str| usize::try_from(span[key].as_u64().unwrap()).unwrap();
    (number("line_start"), SOURCE[number("byte_start")..number("byte_end")].to_owned())
}

const SOURCE: &str = include_str!("fixtures/mistakes.rs");

#[test]
fn each_mistake_is_underlined_once_and_nothing_else_is() {
    let lines = (1..).zip(SOURCE.lines());
    let marks = lines
        .filter_map(|(line, text)| Some((line, text.split_once("//~ ")?.1.split_once(" | ")?)));
    let (places, messages): (Vec<_>, Vec<_>) =
        marks.map(|(line, (tokens, message))| ((line, tokens.to_owned()), message)).unzip();

    let mistakes = Crate { fixture: "mistakes", edition: "2024", dependency: "reo-rt" };
    let mut diagnostics = mistakes.diagnostics("check");
    diagnostics.sort_by_key(underlined);
    let rendered: String =
        diagnostics.iter().filter_map(|found| found["rendered"].as_str()).collect();
    assert_eq!(diagnostics.iter().map(underlined).collect::<Vec<_>>(), places, "{rendered}");
    for (diagnostic, wanted) in diagnostics.iter().zip(messages) {
        let message = diagnostic["message"].as_str().unwrap();
        assert!(message.contains(wanted), "`{wanted}` is not in: {message}");
    }
    assert!(
        !rendered.contains("__reo") && !rendered.contains("__private"),
        "a hidden name shows:\n{rendered}"
    );
}
