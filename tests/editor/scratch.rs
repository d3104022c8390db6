//! Checks a fixture as a crate of its own, and reads what `--message-format=json` says of it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A library crate whose source is a file in `tests/editor/fixtures`.
pub struct Crate {
    pub fixture: &'static str,
    pub edition: &'static str,
    /// What it calls `reo-rt`.
    pub dependency: &'static str,
}

impl Crate {
    /// Runs `cargo check` or `cargo clippy`, and gives rustc's diagnostics on this crate.
    pub fn diagnostics(&self, command: &str) -> Vec<Value> {
        let Self { fixture, edition, dependency } = self;
        let (name, scratch) =
            (format!("{fixture}_{edition}"), Path::new(env!("CARGO_TARGET_TMPDIR")));
        let (root, folder) = (Path::new(ROOT), scratch.join("editor").join(&name));
        let (source, runtime) =
            (root.join(format!("tests/editor/fixtures/{fixture}.rs")), root.join("reo-rt"));
        // With the workspace's profile, lock file and target folder, most of what it needs is built.
        let manifest = format!(
            "[workspace]\n\
             [package]\nname = {name:?}\nedition = {edition:?}\n\
             [lib]\npath = {source:?}\n\
             [dependencies]\n{dependency} = {{ package = \"reo-rt\", path = {runtime:?} }}\n\
             [profile.dev]\ndebug = \"line-tables-only\"\n\
             [profile.dev.package.\"*\"]\ndebug = false\n"
        );
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let output = Command::new(env!("CARGO"))
            .args([command, "--offline", "--message-format=json", "--target-dir"])
            .arg(scratch.parent().unwrap())
            .current_dir(folder)
            .output()
            .unwrap();
        let lines = String::from_utf8(output.stdout).unwrap();
        let lines = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let own: Vec<Value> = lines.filter(|line| line["target"]["name"] == *name).collect();
        assert!(
            !own.is_empty(),
            "cargo did not reach it:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let messages = own.into_iter().map(|mut line| line["message"].take());
        messages
            .filter(|message| message["spans"].as_array().is_some_and(|spans| !spans.is_empty()))
            .collect()
    }
}
