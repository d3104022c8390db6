//! Each module imports only those that `lib.rs` lists before it.

use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

use super::tokens;

/// The modules of the crate that some code names. It stands `depth` modules below the root.
fn imports(code: TokenStream, depth: usize, found: &mut Vec<String>) {
    let trees: Vec<TokenTree> = code.into_iter().collect();
    let is =
        |at: usize, word: &str| matches!(trees.get(at), Some(TokenTree::Ident(it)) if it == word);
    for (at, tree) in trees.iter().enumerate() {
        if let TokenTree::Group(group) = tree {
            // Tests may run the whole macro.
            if !(at >= 2 && is(at - 2, "mod") && is(at - 1, "tests")) {
                imports(group.stream(), depth, found);
            }
            continue;
        }
        // A step of a path is a word and two colons.
        let steps = match () {
            () if is(at, "crate") => 1,
            () if (0..depth).all(|step| is(at + 3 * step, "super")) => depth,
            () => continue,
        };
        match trees.get(at + 3 * steps - 1..) {
            Some([TokenTree::Punct(colon), rest @ ..]) if colon.as_char() == ':' => match rest {
                [TokenTree::Group(list), ..] => {
                    let list = list.stream().to_string();
                    let firsts = list
                        .split(',')
                        .filter_map(|item| item.split([' ', ':']).find(|it| !it.is_empty()));
                    found.extend(firsts.map(String::from));
                }
                _ => found.extend(rest.first().map(TokenTree::to_string)),
            },
            _ => {}
        }
    }
}

/// The same for the module whose file or folder is at `path`.
fn imports_of(path: &Path, depth: usize, found: &mut Vec<String>) {
    if !path.is_dir() {
        let code = fs::read_to_string(path.with_extension("rs")).expect("a module has a file");
        return imports(tokens(&code), depth, found);
    }
    for entry in fs::read_dir(path).expect("the folder can be read") {
        let path = entry.expect("the folder can be read").path();
        if !path.ends_with("tests.rs") {
            imports_of(&path, depth + usize::from(!path.ends_with("mod.rs")), found);
        }
    }
}

#[test]
fn no_module_imports_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lines = include_str!("../lib.rs").lines();
    let modules: Vec<&str> =
        lines.filter_map(|it| it.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.contains(&"emit"), "{modules:?}");
    for (at, module) in modules.iter().enumerate().filter(|(_, module)| **module != "tests") {
        let mut found = Vec::new();
        imports_of(&source.join(module), 1, &mut found);
        let later = modules[at + 1..].iter().find(|later| found.iter().any(|it| it == *later));
        assert_eq!(later, None, "`{module}` imports a module that comes after it");
    }
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::a::X; use crate::{b, c::Y}; fn f() { super::super::d::g(); super::e(); }
        mod tests { use crate::z; }";
    let mut found = Vec::new();
    imports(tokens(code), 2, &mut found);
    assert_eq!(found, ["a", "b", "c", "d"]);
}
