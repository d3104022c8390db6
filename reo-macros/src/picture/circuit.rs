//! A net in Reo's notation, before anything has a place on the page.

use std::collections::BTreeSet;

use reo_automata::net::{Buffer, Call, End, InstanceId, Kind, Origin, PartId, Role};
use reo_automata::shape::Direction;

use super::short;
use crate::flatten::Flat;
use crate::import::Target;
use crate::library::Library;
use crate::primitives::Argument;
use crate::tokens::spelling;
use crate::typing::Typed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A white node.
    Port(Direction),
    /// A shaded node.
    Node,
    /// A crossed node.
    Router,
    /// A box on an arrow, with a dot if it starts with a value.
    Buffer { is_full: bool },
    /// A dashed arrow.
    Lossy,
    /// A zigzag on an arrow.
    Filter,
    /// A triangle on an arrow.
    Transform,
    /// Two arrows that face each other, with a bar between them if they fire apart.
    Drain { is_sync: bool },
    /// Any other part: a rounded box with its name inside.
    Component,
}

impl Symbol {
    /// Whether it sits on an arrow from one node to another.
    pub fn is_channel(self) -> bool {
        matches!(self, Self::Buffer { .. } | Self::Lossy | Self::Filter | Self::Transform)
    }
}

pub struct Vertex {
    pub symbol: Symbol,
    /// Not escaped. Empty where the symbol says it all.
    pub label: String,
}

/// Joins two vertices, given by their indices.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// What the first and the second call their ends, where it matters which end this is.
    pub ends: [String; 2],
}

/// No edge joins a vertex to itself, and only components are joined twice.
#[derive(Default)]
pub struct Circuit {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
}

impl Circuit {
    pub fn new(library: &Library<Typed>, flat: &Flat) -> Self {
        let net = &flat.net;
        let mut circuit = Self::default();
        let mut vertex_of = vec![None; net.part_count()];
        for &port in net.ports().iter().flatten() {
            let vertex = circuit.add(vertex(library, flat, port));
            vertex_of[port.index()] = Some(vertex);
            // A port and the node that it stands on are drawn as one.
            let node = net.peer(End { part: port, index: 0 }).part;
            if net.kind(node) == Kind::Node && net.origin(node) == net.origin(port) {
                vertex_of[node.index()] = Some(vertex);
            }
        }
        let place = |part: PartId| {
            vertex_of[part.index()].unwrap_or_else(|| circuit.add(vertex(library, flat, part)))
        };
        let vertex_of: Vec<usize> = net.parts().map(place).collect();

        let mut joined = BTreeSet::new();
        for part in net.parts() {
            for index in net.part(part).output_ends() {
                let (tail, head) = (End { part, index }, net.peer(End { part, index }));
                let (mut from, to) = (vertex_of[part.index()], vertex_of[head.part.index()]);
                if from == to && (net.kind(part).is_port() || net.kind(head.part).is_port()) {
                    continue;
                }
                let symbols = [from, to].map(|vertex| circuit.vertices[vertex].symbol);
                let is_repeat = !joined.insert((from.min(to), from.max(to)));
                // Flattening drops the nodes that do not branch. Some are needed back: channels
                // meet at nodes, and two arrows must not lie on top of each other.
                let nodes = match symbols {
                    _ if from == to => 2,
                    [Symbol::Component, Symbol::Component] => 0,
                    [first, Symbol::Drain { .. }] if first.is_channel() => 1,
                    [first, second] => {
                        usize::from(is_repeat || first.is_channel() && second.is_channel())
                    }
                };
                let mut ends = [tail, head].map(|end| end_label(flat, end));
                for _ in 0..nodes {
                    let to = circuit.add(Vertex { symbol: Symbol::Node, label: String::new() });
                    let ends = [std::mem::take(&mut ends[0]), String::new()];
                    circuit.edges.push(Edge { from, to, ends });
                    from = to;
                }
                circuit.edges.push(Edge { from, to, ends });
            }
        }
        circuit
    }

    fn add(&mut self, vertex: Vertex) -> usize {
        self.vertices.push(vertex);
        self.vertices.len() - 1
    }

    pub fn is_dashed(&self, edge: &Edge) -> bool {
        [edge.from, edge.to].iter().any(|&vertex| self.vertices[vertex].symbol == Symbol::Lossy)
    }

    /// A channel has one arrowhead, at its far end.
    pub fn has_head(&self, edge: &Edge) -> bool {
        !self.vertices[edge.to].symbol.is_channel()
    }
}

fn vertex(library: &Library<Typed>, flat: &Flat, id: PartId) -> Vertex {
    let part = flat.net.part(id);
    // The nodes of other definitions go unnamed: their names could pass for this one's.
    let own = flat.net.ports().iter().flatten().next().map(|&port| flat.net.origin(port).instance);
    let Origin { instance, role } = flat.net.origin(id);
    let is_named = matches!(role, Role::Named(..)) && own.is_none_or(|own| own == instance);
    let written = label(library, flat, id);
    let (symbol, is_labelled) = match part.kind {
        Kind::Input => (Symbol::Port(Direction::Input), true),
        Kind::Output => (Symbol::Port(Direction::Output), true),
        Kind::Node if part.outputs > 0 => (Symbol::Node, is_named),
        Kind::Node | Kind::SyncDrain if part.inputs == 2 => {
            (Symbol::Drain { is_sync: part.kind == Kind::SyncDrain }, false)
        }
        Kind::Router => (Symbol::Router, false),
        Kind::Lossy => (Symbol::Lossy, false),
        Kind::Filter => (Symbol::Filter, true),
        Kind::Function(call) if part.inputs + part.outputs == 2 || call != Call::Rearrange => {
            (Symbol::Transform, true)
        }
        Kind::Buffer(buffer) if buffer != Buffer::Constant => {
            let is_full = flat.arguments[id.index()].level.is_some_and(|level| level > 0);
            (Symbol::Buffer { is_full }, !matches!(&*written, "fifo1" | "fifo1_full(())"))
        }
        _ => (Symbol::Component, true),
    };
    Vertex { symbol, label: if is_labelled { short(&written) } else { "".into() } }
}

/// A part as it is written: `tails[2]`, `seq`, `fifo(window)`.
fn label(library: &Library<Typed>, flat: &Flat, part: PartId) -> String {
    let name = flat.net.name(part);
    let name = name.trim_end_matches("()");
    let Some(site) = flat.site(library, part).filter(|site| !site.part.args.is_empty()) else {
        return name.into();
    };
    let mut arguments: Vec<String> = site.part.args.iter().map(spelling).collect();
    // The parameters of another definition mean nothing to the reader of this one.
    if let Target::Primitive(primitive) = site.target
        && primitive.arguments.first() == Some(&Argument::Capacity)
        && flat.net.origin(part).instance != InstanceId(0)
        && let Some(capacity) = flat.arguments[part.index()].capacity
    {
        arguments[0] = capacity.to_string();
    }
    format!("{name}({})", arguments.join(", "))
}

/// The name or number of an end, unless its part treats all ends on that side alike.
fn end_label(flat: &Flat, end: End) -> String {
    let part = flat.net.part(end.part);
    let (side, nth, count) = match end.index.checked_sub(part.inputs) {
        None => (Direction::Input, end.index, part.inputs),
        Some(nth) => (Direction::Output, nth, part.outputs),
    };
    match part.kind {
        _ if count == 1 => String::new(),
        Kind::Priority | Kind::Route | Kind::Seq | Kind::Function(_) => nth.to_string(),
        Kind::Table(_) => {
            let shape = &flat.net.instance(flat.net.origin(end.part).instance).shape;
            let ports = shape.ports.iter().zip(shape.families.iter());
            let port = ports.filter(|(direction, _)| **direction == side).nth(nth as usize);
            port.map_or_else(String::new, |(_, family)| short(&family.name))
        }
        _ => String::new(),
    }
}
