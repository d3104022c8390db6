//! Nets without the macro, from text such as `a -> fifo1() -> x; (x, b) -> sync_drain()`.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use reo_automata::Shared;
use reo_automata::compose::{self, ComposedStep};
use reo_automata::flatten::{Host, Ports, flatten};
use reo_automata::net::{Buffer, Builder, Call, InstanceId, Kind, Net, PartId, Stop};
use reo_automata::shape::{
    Arity, Block, Body, Direction, Element, Family, FamilyId, LeafId, Mark, Nodes, Primitive,
    Shape, Site, SiteId, Statement,
};
use reo_automata::verify::{Arguments, Capacity, Code, Connector};

pub struct Circuit {
    pub net: Net,
    /// The name and argument of each primitive.
    calls: BTreeMap<PartId, (String, String)>,
}

fn primitive(name: &str) -> Primitive {
    use Arity::{Many, One, Zero};
    let (kind, inputs, outputs) = match name {
        "fifo1" | "fifo1_full" => (Kind::Buffer(Buffer::Fifo1), One, One),
        "fifo" | "fifo_full" | "unbounded" => (Kind::Buffer(Buffer::Queue), One, One),
        "overwrite" => (Kind::Buffer(Buffer::Overwrite), One, One),
        "variable" => (Kind::Buffer(Buffer::Variable), One, One),
        "repeat" => (Kind::Buffer(Buffer::Constant), Zero, One),
        "lossy" => (Kind::Lossy, One, One),
        "filter" => (Kind::Filter, One, One),
        "map" => (Kind::Function(Call::Consume), One, One),
        "map_ref" => (Kind::Function(Call::Inspect), One, One),
        "scan" => (Kind::Function(Call::Update), One, One),
        "signal" => (Kind::Function(Call::Signal), One, One),
        "zip" => (Kind::Function(Call::Rearrange), Many, One),
        "unzip" => (Kind::Function(Call::Rearrange), One, Many),
        "priority" => (Kind::Priority, Many, One),
        "router" => (Kind::Router, One, Many),
        "route" => (Kind::Route, One, Many),
        "sync_drain" => (Kind::SyncDrain, Many, Zero),
        "async_drain" => (Kind::Node, Many, Zero),
        "seq" => (Kind::Seq, Many, Zero),
        _ => panic!("no primitive `{name}`"),
    };
    Primitive { kind, inputs, outputs, is_filled: false }
}

impl Circuit {
    /// Ports are separated by spaces, and statements by semicolons.
    pub fn new(inputs: &str, outputs: &str, statements: &str) -> Self {
        let sides = [(inputs, Direction::Input), (outputs, Direction::Output)];
        let ports = sides
            .iter()
            .flat_map(|&(names, side)| names.split_whitespace().map(move |name| (name, side)));
        let (mut names, directions): (Vec<&str>, Vec<Direction>) = ports.unzip();
        let mut calls: Vec<(&str, &str)> = Vec::new();
        let mut chains = Vec::new();
        for statement in statements.split(';').filter(|statement| !statement.trim().is_empty()) {
            let mut chain = Vec::new();
            for text in statement.split("->").map(|text| text.trim().trim_end_matches(')')) {
                let element = match text.split_once('(') {
                    Some(call) if !call.0.is_empty() => {
                        calls.push(call);
                        Element::Part(SiteId(calls.len() as u32 - 1))
                    }
                    _ => Element::Nodes(
                        (text.trim_start_matches('(').split(',').map(str::trim))
                            .map(|name| {
                                let known = names.iter().position(|other| *other == name);
                                let index = known.unwrap_or_else(|| {
                                    names.push(name);
                                    names.len() - 1
                                });
                                Nodes::Whole(FamilyId(index as u32))
                            })
                            .collect(),
                    ),
                };
                chain.push((Mark::NAME, element));
            }
            chains.push(Statement::Chain(chain.into()));
        }

        let text = |name: &str| name.to_string().into();
        let site = |(name, _): &(&str, &str)| Site {
            shape: None,
            name: text(name),
            mark: Mark::NAME,
            primitive: Some(primitive(name)),
            sizes: Vec::new().into(),
        };
        let shape = Shape {
            name: text("Circuit"),
            families: names
                .iter()
                .map(|name| Family { name: text(name), mark: Mark::NAME, len: None, party: None })
                .collect(),
            ports: directions.into(),
            sites: calls.iter().map(site).collect(),
            is_parallel: false,
            parties: Vec::new().into(),
            body: Body::Circuit(Block { declares: Vec::new().into(), statements: chains.into() }),
        };
        let mut host = Sites { builder: Builder::new(100_000), sites: Vec::new() };
        let ports = flatten(Shared::Owned(shape.into()), None, &mut host).expect(statements);
        ports.expose(&mut host.builder);
        let call = |&(part, SiteId(site)): &(PartId, SiteId)| {
            let (name, argument) = calls[site as usize];
            (part, (name.into(), argument.into()))
        };
        Self { net: host.builder.finish(), calls: host.sites.iter().map(call).collect() }
    }

    pub fn steps(&self) -> Vec<ComposedStep> {
        let budget = compose::Budget { steps: 10_000, size: 1_000_000 };
        let mut firsts = BTreeMap::new();
        let twins = self.net.parts().map(|part| match self.calls.get(&part) {
            Some(call) => *firsts.entry(call).or_insert(part),
            None => part,
        });
        compose::compose(&self.net, budget, &Vec::from_iter(twins)).expect("few steps")
    }

    pub fn with<'a>(&'a self, steps: &'a [ComposedStep]) -> Connector<'a> {
        Connector { net: &self.net, steps, arguments: self }
    }
}

fn opaque(text: String) -> Code {
    Code::Opaque { identity: BuildHasherDefault::<DefaultHasher>::new().hash_one(&text), text }
}

impl Arguments for Circuit {
    fn capacity(&self, buffer: PartId) -> Capacity {
        match self.calls[&buffer].1.as_str() {
            "" => Capacity::Unbounded,
            places => places.parse().map_or(Capacity::Unknown, Capacity::Of),
        }
    }

    fn held(&self, buffer: PartId) -> Option<usize> {
        let (name, argument) = &self.calls[&buffer];
        match name.as_str() {
            "fifo1_full" | "repeat" => Some(1),
            "fifo_full" => argument.parse().ok(),
            _ => Some(0),
        }
    }

    fn value(&self, part: PartId, nth: usize) -> Code {
        opaque(format!("v{}_{nth}", self.calls[&part].1))
    }

    fn function(&self, part: PartId) -> Code {
        match &self.calls[&part] {
            (name, _) if name == "zip" => Code::Zip,
            (name, _) if name == "unzip" => Code::Unzip,
            (_, argument) => opaque(argument.clone()),
        }
    }

    fn is_unit(&self, _: PartId) -> bool {
        false
    }

    fn rounds(&self, _: PartId) -> &[usize] {
        &[]
    }

    fn leaf(&self, _: InstanceId, _: LeafId) -> Option<i128> {
        None
    }

    fn is_total(&self, _: PartId, _: u32) -> bool {
        false
    }

    fn rounds_of_use(&self, _: InstanceId) -> &[usize] {
        &[]
    }
}

struct Sites {
    builder: Builder,
    sites: Vec<(PartId, SiteId)>,
}

impl Host for Sites {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }

    fn leaf(&mut self, _: LeafId, _: &[usize]) -> Result<i128, Stop> {
        Err(Stop::Unknown)
    }

    fn items(&mut self, _: LeafId, _: &[usize]) -> Result<Vec<usize>, Stop> {
        Err(Stop::Unknown)
    }

    fn equip(&mut self, site: SiteId, part: PartId, _: &[usize]) -> Result<(), String> {
        self.sites.push((part, site));
        Ok(())
    }

    fn instantiate(&mut self, _: (InstanceId, SiteId), _: &[usize]) -> Result<Ports, Stop> {
        Err(Stop::Unknown)
    }
}
