//! The open file, as an editor has it. Places in it are byte offsets, as it is all ASCII.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use serde_json::{Value, json};

use crate::server::{Server, root, uri};

const SAVED: &str = include_str!("../editor/fixtures/everything.rs");

pub struct Buffer {
    server: Server,
    uri: String,
    version: u32,
    pub text: String,
}

/// Takes turns with the other tests. The text is as it was saved.
pub fn open() -> MutexGuard<'static, Buffer> {
    static BUFFER: OnceLock<Option<Mutex<Buffer>>> = OnceLock::new();
    let buffer = BUFFER.get_or_init(|| std::panic::catch_unwind(Buffer::new).ok().map(Mutex::new));
    let buffer = buffer.as_ref().expect("rust-analyzer has started").lock();
    let mut buffer = buffer.unwrap_or_else(PoisonError::into_inner);
    buffer.set(SAVED.into());
    buffer
}

/// Fails with all the complaints, since one run of the server takes long.
#[track_caller]
pub fn assert_none(complaints: Vec<String>) {
    let lines: Vec<_> = complaints.iter().map(|it| it.replace('\n', " ")).collect();
    assert!(lines.is_empty(), "\n{}", lines.join("\n"));
}

impl Buffer {
    fn new() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lsp");
        let source = folder.join("everything.rs");
        fs::create_dir_all(folder).unwrap();
        fs::write(&source, SAVED).unwrap();
        let (mut server, uri) = (Server::start(&source), uri(&source));
        let document = json!({ "uri": uri, "languageId": "rust", "version": 0, "text": SAVED });
        server.notify("textDocument/didOpen", json!({ "textDocument": document }));
        Self { server, uri, version: 0, text: SAVED.into() }
    }

    pub fn set(&mut self, text: String) {
        (self.version, self.text) = (self.version + 1, text);
        let document = json!({ "uri": self.uri, "version": self.version });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": self.text }] });
        self.server.notify("textDocument/didChange", change);
    }

    /// Types `new` over the one `old` of the saved text. Gives the place of a `$` in it, the cursor.
    pub fn edit(&mut self, old: &str, new: &str) -> usize {
        assert_eq!(SAVED.matches(old).count(), 1, "`{old}`");
        let text = SAVED.replace(old, new);
        self.set(text.replace('$', ""));
        text.find('$').unwrap_or(0)
    }

    pub fn append(&mut self, more: &str) {
        self.set(format!("{}{more}\n", self.text));
    }

    /// The place of the `$` in a piece of the text.
    pub fn find(&self, piece: &str) -> usize {
        let start = self.text.find(&piece.replace('$', ""));
        start.unwrap_or_else(|| panic!("no `{piece}`")) + piece.find('$').unwrap()
    }

    /// Where a word stands, outside comments.
    pub fn places_of(&self, word: &str) -> Vec<usize> {
        let is_letter =
            |at: usize| self.text[at..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let places = self.text.match_indices(word).map(|(at, _)| at);
        let words = places.filter(|&at| !is_letter(at - 1) && !is_letter(at + word.len()));
        words.filter(|&at| !self.line(at).starts_with("//")).collect()
    }

    fn line(&self, at: usize) -> &str {
        self.text.lines().nth(self.text[..at].matches('\n').count()).unwrap().trim()
    }

    /// A place, for a message.
    pub fn show(&self, at: usize) -> String {
        let (before, after) = self.text.split_at(at);
        format!(
            "`{}${}`",
            before.rsplit('\n').next().unwrap().trim_start(),
            after.lines().next().unwrap()
        )
    }

    fn offset(&self, line: u64, column: u64) -> usize {
        let lines = self.text.split_inclusive('\n').take(line as usize);
        lines.map(str::len).sum::<usize>() + column as usize
    }

    fn range(&self, range: &Value) -> Range<usize> {
        let [start, end] = ["start", "end"].map(|end| {
            let [line, column] = ["line", "character"].map(|it| range[end][it].as_u64().unwrap());
            self.offset(line, column)
        });
        start..end
    }

    fn ask(&mut self, method: &str, at: usize, mut params: Value) -> Result<Value, String> {
        let before = &self.text[..at];
        let column = before.rsplit('\n').next().unwrap().len();
        params["textDocument"] = json!({ "uri": self.uri });
        params["position"] = json!({ "line": before.matches('\n').count(), "character": column });
        self.server.request(&format!("textDocument/{method}"), params)
    }

    /// What each diagnostic underlines, and its message.
    pub fn diagnostics(&mut self) -> Vec<(Range<usize>, String)> {
        let report = self.ask("diagnostic", 0, json!({})).unwrap();
        let items = report["items"].as_array().unwrap().iter();
        items.map(|it| (self.range(&it["range"]), text(&it["message"]))).collect()
    }

    pub fn hover(&mut self, at: usize) -> String {
        text(&self.ask("hover", at, json!({})).unwrap()["contents"]["value"])
    }

    /// The start of each location, or the path of its file within the repository if that is another.
    fn locations(&self, found: &Value) -> Vec<Result<usize, String>> {
        let locations = list(found).iter().map(|it| match text(&it["uri"]) {
            own if own == self.uri => Ok(self.range(&it["range"]).start),
            other => Err(other.replace(&uri(root()), "")),
        });
        locations.collect()
    }

    pub fn definitions(&mut self, at: usize) -> Vec<Result<usize, String>> {
        let found = self.ask("definition", at, json!({})).unwrap();
        self.locations(&found)
    }

    pub fn references(&mut self, at: usize) -> Vec<usize> {
        let found =
            self.ask("references", at, json!({ "context": { "includeDeclaration": true } }));
        let mut places: Vec<_> = self.locations(&found.unwrap()).into_iter().flatten().collect();
        places.sort_unstable();
        places
    }

    /// The text as it would be after a rename.
    pub fn renamed(&mut self, at: usize, name: &str) -> Result<String, String> {
        self.ask("prepareRename", at, json!({}))?;
        let edit = self.ask("rename", at, json!({ "newName": name }))?;
        let edits = list(&edit["documentChanges"]).iter().flat_map(|file| list(&file["edits"]));
        let mut edits: Vec<_> =
            edits.map(|it| (self.range(&it["range"]), text(&it["newText"]))).collect();
        edits.sort_by_key(|(range, _)| range.start);
        let mut renamed = self.text.clone();
        edits.into_iter().rev().for_each(|(range, new)| renamed.replace_range(range, &new));
        Ok(renamed)
    }

    pub fn completions(&mut self, at: usize) -> Vec<String> {
        let found = self.ask("completion", at, json!({})).unwrap();
        let labels = list(&found["items"]).iter().map(|item| text(&item["label"]));
        labels.map(|label| label.split(['(', ' ', '<']).next().unwrap().into()).collect()
    }

    /// The signature, and the number of the parameter that the cursor is in.
    pub fn signature(&mut self, at: usize) -> (String, Option<u64>) {
        let help = self.ask("signatureHelp", at, json!({})).unwrap();
        (text(&help["signatures"][0]["label"]), help["activeParameter"].as_u64())
    }

    /// The start and the type of each semantic token.
    pub fn highlights(&mut self) -> Vec<(usize, String)> {
        let tokens = self.ask("semanticTokens/full", 0, json!({})).unwrap();
        let numbers: Vec<u64> = list(&tokens["data"]).iter().filter_map(Value::as_u64).collect();
        let (mut line, mut column) = (0, 0);
        let tokens = numbers.chunks(5).map(|token| {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            (self.offset(line, column), text(&self.server.token_types[token[3] as usize]))
        });
        tokens.collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
