//! Reads the flat subset of the language that the corpus uses: chains of arrows between nodes,
//! tuples of nodes and primitives. It panics on anything else.

use std::collections::HashMap;

use super::data::Data;
use super::part::{Kind, Memory, Part};
use crate::values::arithmetic;

/// The parts of a connector, the ports first and in the given order.
pub fn parts(inputs: &[String], outputs: &[String], wiring: &str) -> Vec<Part> {
    let mut builder = Builder::default();
    let senders: Vec<_> = inputs.iter().map(|_| builder.add(Kind::Input, &[])).collect();
    let receivers: Vec<_> = outputs.iter().map(|_| builder.add(Kind::Output, &[])).collect();
    for (port, name) in senders.into_iter().zip(inputs) {
        let node = builder.node(name);
        builder.wire(port, node);
    }
    for (port, name) in receivers.into_iter().zip(outputs) {
        let node = builder.node(name);
        builder.wire(node, port);
    }
    let wiring: String = wiring.split_whitespace().collect();
    for chain in wiring.split_terminator(';') {
        let terms: Vec<_> = chain.split("->").map(|term| builder.term(term)).collect();
        for pair in terms.windows(2) {
            builder.connect(&pair[0], &pair[1]);
        }
    }
    builder.parts
}

/// What stands between two arrows.
struct Term {
    parts: Vec<usize>,
    /// Whether it takes its number of ends in from its neighbour.
    many_in: bool,
    many_out: bool,
}

#[derive(Default)]
struct Builder {
    parts: Vec<Part>,
    nodes: HashMap<String, usize>,
    wires: usize,
}

impl Builder {
    fn add(&mut self, kind: Kind, held: &[u32]) -> usize {
        let held = held.iter().copied().map(Data::Number).collect();
        let start = Memory { held, ..Memory::default() };
        self.parts.push(Part { kind, ins: Vec::new(), outs: Vec::new(), start });
        self.parts.len() - 1
    }

    fn node(&mut self, name: &str) -> usize {
        if !self.nodes.contains_key(name) {
            let node = self.add(Kind::Node, &[]);
            self.nodes.insert(name.to_owned(), node);
        }
        self.nodes[name]
    }

    fn wire(&mut self, from: usize, to: usize) {
        self.parts[from].outs.push(self.wires);
        self.parts[to].ins.push(self.wires);
        self.wires += 1;
    }

    fn term(&mut self, text: &str) -> Term {
        let (name, arguments) = match text.strip_suffix(')') {
            Some(call) => call.split_once('(').unwrap(),
            None => ("", text),
        };
        if name.is_empty() {
            let parts = arguments.split(',').map(|name| self.node(name)).collect();
            return Term { parts, many_in: true, many_out: true };
        }
        let numbers: Vec<u32> =
            arguments.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        let kind = primitive(name, arguments, numbers.first().map_or(0, |&n| n as usize));
        let held = match kind {
            Kind::Queue(_) | Kind::Overwrite(_) => numbers.get(1..).unwrap_or_default(),
            _ => &numbers,
        };
        Term {
            parts: vec![self.add(kind, held)],
            many_in: ["merge", "priority", "zip", "gather", "sync_drain", "async_drain", "seq"]
                .contains(&name),
            many_out: ["replicate", "router", "route", "unzip"].contains(&name),
        }
    }

    fn connect(&mut self, from: &Term, to: &Term) {
        match (&from.parts[..], &to.parts[..]) {
            (&[source], &[sink]) => self.wire(source, sink),
            (&[source], sinks) if from.many_out => {
                sinks.iter().for_each(|&sink| self.wire(source, sink))
            }
            (sources, &[sink]) if to.many_in => {
                sources.iter().for_each(|&source| self.wire(source, sink))
            }
            // A single end merges or replicates as a node does.
            (sources @ [_], sinks) | (sources, sinks @ [_]) => {
                let node = self.add(Kind::Node, &[]);
                sources.iter().for_each(|&source| self.wire(source, node));
                sinks.iter().for_each(|&sink| self.wire(node, sink));
            }
            (sources, sinks) => {
                assert_eq!(sources.len(), sinks.len());
                sources.iter().zip(sinks).for_each(|(&source, &sink)| self.wire(source, sink));
            }
        }
    }
}

fn primitive(name: &str, arguments: &str, places: usize) -> Kind {
    match (name, arguments) {
        ("merge" | "replicate", "") => Kind::Node,
        ("priority", "") => Kind::Priority,
        ("router", "") => Kind::Router,
        ("route", "pick") => Kind::Route,
        ("lossy", "") => Kind::Lossy,
        ("detachable", "") => Kind::Detachable,
        ("filter", "even") => Kind::Filter(arithmetic::even),
        ("filter", "most") => Kind::Filter(arithmetic::most),
        ("map", "next") => Kind::Map,
        ("map_ref", "peek") => Kind::MapRef,
        ("map_ref", "split") => Kind::Split,
        ("scan", "0,total") => Kind::Scan,
        ("signal", "") => Kind::Signal,
        ("share", "") => Kind::Share,
        ("zip" | "gather", "") => Kind::Join,
        ("unzip", "") => Kind::Unzip,
        ("fifo1" | "fifo1_full", _) => Kind::Fifo1,
        ("fifo" | "fifo_from", _) => Kind::Queue(places),
        ("unbounded", "") => Kind::Queue(usize::MAX),
        ("overwrite", _) => Kind::Overwrite(places),
        ("variable", "") => Kind::Variable,
        ("repeat", _) => Kind::Repeat,
        ("sync_drain" | "drain", "") => Kind::SyncDrain,
        ("async_drain", "") => Kind::AsyncDrain,
        ("seq", "") => Kind::Seq,
        _ => panic!("the model does not know `{name}({arguments})`"),
    }
}
