//! The SVG goes only into docs, where no compiled test can see it.

use std::path::Path;

use syn::{Expr, ExprLit, Item, Lit};

/// The docs of the first struct.
fn docs(source: &str) -> Vec<String> {
    let file: syn::File = syn::parse2(crate::expand::expand(source.parse().unwrap())).unwrap();
    let attrs = file.items.into_iter().find_map(|item| match item {
        Item::Struct(item) => Some(item.attrs),
        _ => None,
    });
    let text = |attr: syn::Attribute| match &attr.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    attrs.unwrap().into_iter().filter_map(text).collect()
}

fn svg(source: &str) -> String {
    let docs = docs(source);
    let picture = docs.iter().find_map(|text| text.find("<svg").zip(text.strip_suffix("</div>")));
    let (start, text) = picture.unwrap_or_else(|| panic!("no picture of {source}: {docs:?}"));
    text[start..].to_string()
}

/// Compares a picture in the manual with what is drawn today.
fn assert_current(file: &str, source: &str) {
    // An image cannot take its colours from the page, so it brings its own background.
    let style = r#" style="color:#111;background:#fff;"#;
    let image = svg(source).replacen(r#" style=""#, style, 1).replace("><", ">\n<") + "\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(file);
    if std::env::var_os("REDRAW").is_some() {
        std::fs::write(&path, &image).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == image, "docs/{file} is out of date; run this test with REDRAW=1");
}

#[test]
fn the_picture_in_the_readme_is_current() {
    let source = "connector Alternator<T> {
        input a: T; input b: T; output out: T;
        (a, b) -> sync_drain();
        a -> out;
        b -> fifo1() -> out;
    }";
    assert_current("alternator.svg", source);
}

#[test]
fn the_picture_of_the_notation_is_current() {
    let source = "#[reo(allow(deadlock))] connector Notation {
        input a: u8; input b: u8; input c: u8;
        output even: u8; output latest: u8; output first: u8; output second: u8;
        a -> x -> filter(is_even) -> map(half) -> even;
        x -> lossy() -> fifo1_full(0) -> latest;
        (b, c) -> async_drain();
        (b, c) -> priority() -> fifo(8) -> router() -> (first, second);
    }";
    assert_current("notation.svg", source);
}

#[test]
fn code_stays_text_in_the_picture_and_in_its_caption() {
    let source = r#"connector C {
        input a[len("[x] *y* <b>")]: u8; output b: u8;
        a -> filter(f("</svg><script>&lt;`

")) -> b;
    }"#;
    let (docs, svg) = (docs(source), svg(source));
    let caption =
        "Its circuit, for the sample len(&#34;&#91;x&#93; &#42;y&#42; &#60;b&#62;&#34;) = 3:";
    assert!(docs.iter().any(|text| text == caption), "{docs:?}");
    assert!(
        svg.contains("&#60;&#47;svg&#62;&#60;script&#62;&#38;lt&#59;&#96;&#92;n&#92;n"),
        "{svg}"
    );
    assert!(!svg.contains('\n') && !svg.contains("<script"), "{svg}");
}

#[test]
fn a_large_circuit_says_why_it_is_left_out() {
    let docs = docs(
        "connector C {
            input a[30]: u8; output b[30]: u8;
            for i in 0..30 { a[i] -> fifo1() -> b[i]; }
        }",
    );
    assert!(docs.iter().any(|text| text.contains("it has 90 symbols, and the limit is 64")));
    assert!(!docs.concat().contains("<svg"));
}

#[test]
fn any_tangle_of_channels_is_laid_out() {
    const PARTS: [&str; 6] =
        ["", "fifo1() ->", "lossy() ->", "signal() ->", "fifo(2) -> lossy() ->", "priority() ->"];
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..40 {
        let mut body = String::from("a -> x[0] -> x[1] -> x[2] -> x[3] -> b;");
        for _ in 0..random.usize(1..7) {
            let (from, to) = (random.usize(..4), random.usize(..4));
            body += &match PARTS.get(random.usize(..8)) {
                Some(part) => format!("x[{from}] -> {part} x[{to}];"),
                None => format!("(x[{from}], x[{to}]) -> sync_drain();"),
            };
        }
        // A size that is a parameter keeps the checks out of it.
        let source = format!("connector C(n: usize) {{ input a[n]: (); output b: (); {body} }}");
        let picture = svg(&source);
        assert!(!picture.contains("NaN") && !picture.contains("inf"), "{source}: {picture}");
        assert_eq!(
            picture.matches("<rect").count(),
            body.matches("fifo").count() + body.matches("priority").count()
        );
    }
}
