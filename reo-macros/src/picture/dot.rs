//! Writes pictures in Graphviz's DOT language.

use std::collections::BTreeSet;

use reo_automata::verify::{Connector, Diagram, describe};

use super::circuit::{Circuit, Symbol, Vertex};
use super::{Figure, clip};

/// Graphviz refuses very long strings, and nobody reads them.
const MAX_LINE: usize = 160;
const MAX_LINES: usize = 40;

/// A whole graph, with a caption that says what it is.
pub fn graph<T>(
    title: &str,
    kind: &str,
    figure: &Figure<T>,
    statements: impl Fn(&T) -> String,
) -> String {
    let caption = quoted([format!("The {kind} of {title}{}", figure.remark())]);
    let statements = figure.content.as_ref().map(statements).unwrap_or_default();
    format!(
        "digraph {} {{
  graph [rankdir=LR, fontname=Helvetica, fontsize=12, pad=0.2, label={caption}]
  node [fontname=Helvetica, fontsize=11]
  edge [fontname=Helvetica, fontsize=10, arrowsize=0.7]
{statements}}}
",
        quoted([title])
    )
}

/// Labels go inside the shapes: Graphviz lets arrows run through those outside.
pub fn circuit(circuit: &Circuit) -> String {
    let mut text = String::from("  node [width=0.15, height=0.15, margin=0.04]\n");
    for (index, Vertex { symbol, label }) in circuit.vertices.iter().enumerate() {
        let (look, mark) = match symbol {
            Symbol::Port(_) => ("shape=ellipse, style=filled, fillcolor=white", ""),
            Symbol::Node => ("shape=ellipse, style=filled, fillcolor=gray70", ""),
            Symbol::Router => ("shape=circle, margin=0", "×"),
            Symbol::Buffer { is_full } => {
                ("shape=box, width=0.45", if *is_full { "•" } else { "" })
            }
            Symbol::Lossy => ("shape=point, width=0.01", ""),
            Symbol::Drain { is_sync: true } => ("shape=box, width=0.02, height=0.02", ""),
            Symbol::Drain { is_sync: false } => ("shape=box, width=0.2, height=0.05", ""),
            Symbol::Filter => ("shape=hexagon", ""),
            Symbol::Transform => ("shape=cds, height=0.4, margin=0.1", ""),
            Symbol::Component => ("shape=box, style=rounded, height=0.4", ""),
        };
        let label = quoted([mark, label].into_iter().filter(|line| !line.is_empty()));
        text += &format!("  v{index} [{look}, label={label}]\n");
    }
    let mut drains = BTreeSet::new();
    for edge in &circuit.edges {
        let mut look = Vec::new();
        if let Symbol::Drain { .. } = circuit.vertices[edge.to].symbol {
            look.push(format!("headport={}", if drains.insert(edge.to) { 'n' } else { 's' }));
        }
        look.extend(circuit.is_dashed(edge).then(|| "style=dashed".to_string()));
        look.extend((!circuit.has_head(edge)).then(|| "arrowhead=none".to_string()));
        for (attribute, name) in ["taillabel", "headlabel"].iter().zip(&edge.ends) {
            look.extend((!name.is_empty()).then(|| format!("{attribute}={}", quoted([name]))));
        }
        let look = if look.is_empty() { String::new() } else { format!(" [{}]", look.join(", ")) };
        text += &format!("  v{} -> v{}{look}\n", edge.from, edge.to);
    }
    text
}

pub fn automaton(connector: Connector, diagram: &Diagram) -> String {
    let mut text = String::from("  node [shape=ellipse, width=0.4, height=0.4]\n");
    text += "  start [shape=none, label=\"\", width=0]\n  start -> s0\n";
    for (index, levels) in diagram.states.iter().enumerate() {
        text += &format!("  s{index} [label={}]\n", quoted(levels));
    }
    for arc in &diagram.arcs {
        let ports = format!("{{{}}}", arc.ports.join(", "));
        let guards = arc.guards.iter().map(|guard| format!("if {guard}"));
        let lines = [ports].into_iter().chain(guards).chain(arc.equations.iter().cloned());
        text += &format!("  s{} -> s{} [label={}]\n", arc.from, arc.to, quoted(lines));
    }
    if !diagram.cells.is_empty() {
        let entry = |(part, name): &(_, String)| {
            format!("{name}: {}", describe(connector, *part).replace('`', ""))
        };
        let legend = quoted(diagram.cells.iter().map(entry));
        text += &format!("  {{ rank=sink; legend [shape=note, label={legend}] }}\n");
    }
    text
}

/// A string that shows these lines as they are.
fn quoted(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    // In a label, Graphviz reads `\N` as the node's name and `&lt;` as an entity.
    let escape = |line: &str| {
        clip(line, MAX_LINE).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    let mut lines = lines.into_iter();
    let mut shown: Vec<String> =
        lines.by_ref().take(MAX_LINES).map(|line| escape(line.as_ref())).collect();
    shown.extend(lines.next().map(|_| "…".into()));
    format!("\"{}\"", shown.join("\\n"))
}
