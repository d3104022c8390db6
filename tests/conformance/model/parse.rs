//! Reads the flat subset of the language that the corpus uses: chains of arrows between nodes,
//! tuples of nodes, `field.node` and primitives. It panics on anything else.

use std::collections::HashMap;

use super::data::Data;
use super::part::{Kind, Memory, Part};
use super::party::{Block, Place};
use super::{Set, has, members, set_of};
use crate::values::arithmetic;

/// The parts of a connector with the ports first, the names of those, and the places for its parties.
pub fn connector(
    inputs: &[String],
    outputs: &[String],
    wiring: &str,
    blocks: &[Block],
) -> (Vec<Part>, Vec<String>, Vec<Place>) {
    // The number of steps is exponential in that of all places.
    let each = if blocks.len() == 1 { 4 } else { 3 };
    let mut builder = Builder::default();
    builder.add_ports(inputs, outputs);
    let mut names = [inputs, outputs].concat();
    for block in blocks {
        builder.add(Kind::Joiner, &[]);
        names.push(block.field.to_owned());
    }
    let mut places = Vec::new();
    for (joiner, block) in (inputs.len() + outputs.len()..).zip(blocks) {
        for nth in 0..each {
            let (name, first) = (format!("{}[{nth}]", block.field), names.len());
            builder.place = Some(places.len());
            builder.add_ports(&block.inputs, &block.outputs);
            let ports = block.inputs.iter().chain(&block.outputs);
            names.extend(ports.map(|port| format!("{name}.{port}")));
            places.push((name, joiner, first..names.len(), nth + 1 == each));
        }
    }
    builder.place = None;
    builder.wire_ports(0, inputs, outputs);
    for (place, (_, _, ports, _)) in places.iter().enumerate() {
        let block = &blocks[place / each];
        builder.place = Some(place);
        for name in block.inputs.iter().chain(&block.outputs).chain(&block.nodes) {
            let node = builder.add(Kind::Node, &[]);
            builder.nodes.insert((Some(place), name.clone()), node);
            builder.fields.entry(format!("{}.{name}", block.field)).or_default().push(node);
        }
        builder.wire_ports(ports.start, &block.inputs, &block.outputs);
        builder.chains(block.wiring);
    }
    builder.place = None;
    builder.chains(wiring);
    builder.note_crowds(each);
    for (nth, _) in blocks.iter().enumerate().filter(|(_, block)| block.varies) {
        builder.forget((nth + 1) * each - 1);
    }
    let place = |(number, place)| Place::new(&builder.parts, number, place);
    let places = places.into_iter().enumerate().map(place).collect();
    (builder.parts, names, places)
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
    /// By place, unless they are shared, and by name.
    nodes: HashMap<(Option<usize>, String), usize>,
    /// The nodes that each `field.node` stands for.
    fields: HashMap<String, Vec<usize>>,
    /// The place whose block is being read.
    place: Option<usize>,
    wires: usize,
}

impl Builder {
    fn add(&mut self, kind: Kind, held: &[u32]) -> usize {
        let held = held.iter().copied().map(Data::Number).collect();
        let start = Memory { held, ..Memory::default() };
        self.parts.push(Part { start, place: self.place, ..Part::new(kind) });
        self.parts.len() - 1
    }

    fn add_ports(&mut self, inputs: &[String], outputs: &[String]) {
        inputs.iter().for_each(|_| _ = self.add(Kind::Input, &[]));
        outputs.iter().for_each(|_| _ = self.add(Kind::Output, &[]));
    }

    fn wire_ports(&mut self, first: usize, inputs: &[String], outputs: &[String]) {
        for (port, name) in (first..).zip(inputs) {
            let node = self.node(name);
            self.wire(port, node);
        }
        for (port, name) in (first + inputs.len()..).zip(outputs) {
            let node = self.node(name);
            self.wire(node, port);
        }
    }

    fn chains(&mut self, wiring: &str) {
        let wiring: String = wiring.split_whitespace().collect();
        for chain in wiring.split_terminator(';') {
            let terms: Vec<_> = chain.split("->").map(|term| self.term(term)).collect();
            for pair in terms.windows(2) {
                self.connect(&pair[0], &pair[1]);
            }
        }
    }

    /// Finds the arrows of parties at the parts that need all their ends, or have them in order.
    fn note_crowds(&mut self, places_of_a_block: usize) {
        let of_parties = self.parts.iter().filter(|part| part.place.is_some());
        let wires = of_parties.fold(0, |wires, part| wires | part.ends());
        for part in self.parts.iter_mut().filter(|part| part.place.is_none()) {
            let arrows = |ends: &[usize]| -> Vec<usize> {
                ends.iter().copied().filter(|&end| has(wires, end)).collect()
            };
            part.crowds = match part.kind {
                Kind::Node => arrows(&part.outs).chunks(usize::MAX).map(crowd).collect(),
                Kind::Priority | Kind::Join | Kind::SyncDrain => {
                    arrows(&part.ins).chunks(places_of_a_block).map(crowd).collect()
                }
                _ => Vec::new(),
            };
        }
    }

    /// Makes a place that of a party which may do anything: each of its arrows is always ready.
    fn forget(&mut self, place: usize) {
        self.place = Some(place);
        let (mut ins, mut outs) = (0, 0);
        for part in self.parts.iter_mut().filter(|part| part.place == Some(place)) {
            (ins, outs) = (ins | set_of(part.ins.drain(..)), outs | set_of(part.outs.drain(..)));
            if !matches!(part.kind, Kind::Input | Kind::Output) {
                part.kind = Kind::Node;
            }
        }
        for arrow in members(ins & !outs) {
            let drain = self.add(Kind::SyncDrain, &[]);
            self.parts[drain].ins.push(arrow);
        }
        for arrow in members(outs & !ins) {
            let source = self.add(Kind::Repeat, &[]);
            self.parts[source].outs.push(arrow);
        }
    }

    fn node(&mut self, name: &str) -> usize {
        let known = |place| self.nodes.get(&(place, name.to_owned())).copied();
        known(self.place).or(known(None)).unwrap_or_else(|| {
            self.parts.push(Part::new(Kind::Node));
            self.nodes.insert((None, name.to_owned()), self.parts.len() - 1);
            self.parts.len() - 1
        })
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
            let nodes =
                |name| self.fields.get(name).cloned().unwrap_or_else(|| vec![self.node(name)]);
            let parts = arguments.split(',').flat_map(nodes).collect();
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

fn crowd(arrows: &[usize]) -> Set {
    set_of(arrows.iter().copied())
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
