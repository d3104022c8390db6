//! Shows a circuit on its rustdoc page.

mod canvas;
mod paint;
mod place;
mod scene;
#[cfg(test)]
mod tests;

use super::Figure;
use super::circuit::Circuit;
use canvas::escape;

/// More would not fit a page, and would be slow to lay out.
const MAX_SYMBOLS: usize = 64;

/// A caption and a picture, as Markdown.
pub fn paragraphs(title: &str, figure: &Figure<Circuit>) -> Vec<String> {
    let content = figure.content.as_ref().map_err(String::clone).and_then(|circuit| match circuit
        .vertices
        .len()
    {
        0 => Err("it is empty".into()),
        1..=MAX_SYMBOLS => paint::paint(circuit, &format!("The circuit of {title}"))
            .ok_or_else(|| "it could not be laid out".into()),
        symbols => Err(format!("it has {symbols} symbols, and the limit is {MAX_SYMBOLS}")),
    });
    let figure = Figure { sample: figure.sample.clone(), content };
    let caption = format!("Its circuit{}", escape(&figure.remark()));
    match figure.content {
        Ok(svg) => vec![caption + ":", format!(r#"<div style="overflow-x:auto">{svg}</div>"#)],
        Err(_) => vec![caption + "."],
    }
}
