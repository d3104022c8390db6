//! What must hold of every snapshot in `tests/ui`, so that renewing them cannot let a fault in.

use std::fs;
use std::path::PathBuf;

/// The snapshots in these folders show one mistake each.
const ONE_MISTAKE: [&str; 11] = [
    "bounds", "ends", "headers", "imports", "names", "options", "parties", "ports", "sizes",
    "syntax", "types",
];

/// The cases in those folders that show more errors. All but the first have as many mistakes.
const SEVERAL: [(&str, usize); 6] = [
    ("ill_formed_port", 3),
    ("check_values", 12),
    ("several_mistakes", 4),
    ("short_keywords", 2),
    ("timed_parts", 11),
    ("wrong_arrows", 2),
];

fn snapshots() -> Vec<(PathBuf, String)> {
    let list = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = list(PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui")));
    let files = folders.filter(|path| path.is_dir()).flat_map(list);
    let paths = files.filter(|path| path.extension().is_some_and(|end| end == "stderr"));
    let snapshots: Vec<_> =
        paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(snapshots.len() >= 50);
    snapshots
}

#[test]
fn one_mistake_gives_one_error() {
    for (path, text) in snapshots() {
        if ONE_MISTAKE.iter().any(|folder| path.parent().unwrap().ends_with(folder)) {
            let several = SEVERAL.iter().find(|(name, _)| path.file_stem().unwrap() == *name);
            let shown = text
                .lines()
                .filter(|line| line.starts_with("error") || line.starts_with("warning"));
            assert_eq!(shown.count(), several.map_or(1, |(_, count)| *count), "{path:?}");
        }
    }
}

#[test]
fn no_message_shows_a_hidden_name_or_blames_the_whole_macro() {
    for (path, text) in snapshots() {
        for line in text.lines() {
            let is_hidden = ["__reo", "__private"].iter().any(|name| line.contains(name));
            let is_whole_macro = line.contains("| / ") && line.contains("reo! {");
            assert!(!is_hidden && !is_whole_macro, "{path:?}: {line}");
        }
    }
}
