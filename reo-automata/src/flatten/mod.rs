//! Runs a shape's loops and conditions, and adds what it finds to a net.

mod chain;
mod forecast;

use std::collections::BTreeMap;

pub use chain::unequal_ends;

use crate::Shared;
use crate::net::{
    Builder, Fault, Instance, InstanceId, Kind, NodeId, Origin, PartId, Role, Stop, Tap,
};
use crate::shape::{
    Block, Body, Direction, FamilyId, LeafId, Mark, Nodes, Party, PartyId, Rounds, Shape, SiteId,
    Size, Statement,
};

/// How many parts a connector may have, and how long an array or a loop may be.
pub const MAX_PARTS: usize = 2_000_000;

/// How deep definitions may be used within each other.
pub const MAX_DEPTH: usize = 100;

/// Knows what a shape leaves out: the values of its leaves and the arguments of its parts.
///
/// `rounds` holds the variables of the enclosing loops, outermost first. Every method fails with
/// the reason why flattening cannot go on.
pub trait Host {
    /// The net under construction.
    fn builder(&mut self) -> &mut Builder;

    /// The value of a leaf.
    fn leaf(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<i128, Stop>;

    /// The items of a leaf that is an iterator.
    fn items(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<Vec<usize>, Stop>;

    /// Gives a new primitive its arguments, or says what is wrong with them.
    fn equip(&mut self, site: SiteId, part: PartId, rounds: &[usize]) -> Result<(), String>;

    /// Flattens the definition that `user` uses at a site.
    fn instantiate(&mut self, user: (InstanceId, SiteId), rounds: &[usize]) -> Result<Ports, Stop>;

    /// Decides whether to go on after a faulty statement.
    fn recover(&mut self, fault: Fault) -> Result<(), Stop> {
        Err(Stop::Fault(fault))
    }

    /// Whether to count a definition's parts before making any. That pays where the limit is so high
    /// that running into it would take much memory.
    fn counts_first(&self) -> bool {
        false
    }

    /// Decides an `if` whose condition has this value.
    fn branch(&mut self, _condition: Mark, value: bool) -> bool {
        value
    }
}

/// The nodes behind one port, or one element of a tuple.
#[derive(Clone, Debug)]
struct Group {
    nodes: Vec<NodeId>,
    is_array: bool,
}

/// The nodes of a flattened definition's ports.
#[derive(Clone, Debug, Default)]
pub struct Ports(Vec<(Direction, Group)>);

impl Ports {
    /// Makes them the ports of the whole connector.
    pub fn expose(&self, builder: &mut Builder) {
        for (direction, group) in &self.0 {
            builder.add_ports(*direction, &group.nodes);
        }
    }
}

#[derive(Default)]
struct Members {
    /// The length of a declared array.
    len: Option<usize>,
    /// Its elements, unless a party only refers to them.
    declared: Option<Vec<NodeId>>,
    /// The other nodes, made at their first use.
    used: BTreeMap<Option<u32>, NodeId>,
}

/// Adds one use of a definition to the host's net.
///
/// # Errors
///
/// The first fault that the host does not recover from.
pub fn flatten(
    shape: Shared<Shape>,
    user: Option<(InstanceId, SiteId)>,
    host: &mut dyn Host,
) -> Result<Ports, Stop> {
    let families = shape.families.iter().map(|_| Members::default()).collect();
    let mut flattener = Flattener::new(&shape, user, families, host);
    flattener.refuse_if_too_large(user.is_none())?;
    let ports = flattener.declare_ports((0..).map(FamilyId).zip(shape.ports.iter().copied()))?;
    match &shape.body {
        Body::Circuit(block) => flattener.block(block)?,
        Body::Alias => return flattener.ports(SiteId(0)),
        Body::Table(table) => flattener.automaton(table, &ports)?,
    }
    Ok(ports)
}

/// Adds one party to the host's net, which is empty. `lens` has the length of each declared array that
/// the parties share. It gets nodes of its own for those that it mentions.
///
/// # Errors
///
/// The first fault that the host does not recover from.
pub fn flatten_party(
    shape: Shared<Shape>,
    party: PartyId,
    lens: &[Option<usize>],
    host: &mut dyn Host,
) -> Result<Ports, Stop> {
    let families = lens.iter().map(|&len| Members { len, ..Members::default() }).collect();
    let mut flattener = Flattener::new(&shape, None, families, host);
    let Party { ports, block, .. } = &shape.parties[party.index()];
    let ports = flattener.declare_ports(ports.iter().copied())?;
    flattener.block(block)?;
    Ok(ports)
}

struct Flattener<'a> {
    shape: &'a Shape,
    instance: InstanceId,
    host: &'a mut dyn Host,
    families: Vec<Members>,
    rounds: Vec<usize>,
    /// For a `field.node` in the nodes that are being made: see [`Tap`].
    tap: (Direction, Option<Kind>),
}

impl<'a> Flattener<'a> {
    /// Begins a new instance of the shape in the host's net.
    fn new(
        shape: &'a Shared<Shape>,
        user: Option<(InstanceId, SiteId)>,
        families: Vec<Members>,
        host: &'a mut dyn Host,
    ) -> Self {
        let instance = host.builder().add_instance(Instance { shape: shape.clone(), user });
        Self { shape, instance, host, families, rounds: Vec::new(), tap: (Direction::Input, None) }
    }

    fn fault(&self, mark: Mark, message: String) -> Fault {
        Fault { instance: self.instance, mark, message }
    }

    fn refuse<T>(&self, mark: Mark, message: String) -> Result<T, Stop> {
        Err(Stop::Fault(self.fault(mark, message)))
    }

    fn origin(&self, role: Role) -> Origin {
        Origin { instance: self.instance, role }
    }

    fn within_limit(
        &mut self,
        len: usize,
        mark: Mark,
        what: impl Fn() -> String,
    ) -> Result<(), Stop> {
        let limit = self.host.builder().limit();
        if len <= limit {
            return Ok(());
        }
        Err(Stop::Limit(self.fault(mark, format!("{}, and the limit is {limit}", what()))))
    }

    fn spend(&mut self, mark: Mark) -> Result<(), Stop> {
        if self.host.builder().spend() {
            return Ok(());
        }
        let limit = self.host.builder().limit();
        Err(Stop::Limit(
            self.fault(mark, format!("the connector grows past the limit of {limit} parts")),
        ))
    }

    fn size(&mut self, size: &Size) -> Result<usize, Stop> {
        evaluate(size, self.instance, &self.rounds, &mut |leaf| self.host.leaf(leaf, &self.rounds))
    }

    fn declare_ports(
        &mut self,
        ports: impl Iterator<Item = (FamilyId, Direction)>,
    ) -> Result<Ports, Stop> {
        let groups = ports.map(|(family, direction)| {
            self.declare(family)?;
            Ok((direction, self.group(&Nodes::Whole(family))?))
        });
        groups.collect::<Result<_, _>>().map(Ports)
    }

    fn declare(&mut self, id: FamilyId) -> Result<(), Stop> {
        let family = self.shape.family(id);
        let mut members = Members::default();
        if let Some(size) = &family.len {
            let len = self.size(size)?;
            self.within_limit(len, size.mark, || {
                format!("`{}` would have {len} elements", family.name)
            })?;
            let origins = (0..len as u32).map(|index| Origin {
                instance: self.instance,
                role: Role::Named(id, Some(index)),
            });
            members.len = Some(len);
            members.declared =
                Some(origins.map(|origin| self.host.builder().add_node(origin)).collect());
            self.spend(size.mark)?;
        }
        self.families[id.0 as usize] = members;
        Ok(())
    }

    fn node(&mut self, id: FamilyId, index: Option<u32>) -> NodeId {
        let origin = self.origin(Role::Named(id, index));
        let members = &mut self.families[id.0 as usize];
        match (&members.declared, index) {
            (Some(nodes), Some(index)) => nodes[index as usize],
            _ => *members.used.entry(index).or_insert_with(|| self.host.builder().add_node(origin)),
        }
    }

    /// The elements `first..=last` of an array; `size` is blamed if they do not exist.
    fn elements(
        &mut self,
        id: FamilyId,
        first: usize,
        last: usize,
        size: &Size,
    ) -> Result<Vec<NodeId>, Stop> {
        let name = &self.shape.family(id).name;
        if let Some(len) = self.families[id.0 as usize].len
            && last >= len
        {
            let elements = if len == 1 { "element" } else { "elements" };
            return self.refuse(
                size.mark,
                format!("`{name}[{last}]` is out of range: `{name}` has {len} {elements}"),
            );
        }
        self.within_limit(last, size.mark, || format!("`{name}` is given the index {last}"))?;
        Ok((first..=last).map(|index| self.node(id, Some(index as u32))).collect())
    }

    fn group(&mut self, nodes: &Nodes) -> Result<Group, Stop> {
        let (nodes, is_array) = match nodes {
            Nodes::Whole(id) => match self.families[id.0 as usize].len {
                Some(len) => ((0..len as u32).map(|it| self.node(*id, Some(it))).collect(), true),
                None => (vec![self.node(*id, None)], false),
            },
            Nodes::Parties(family, _) => {
                let (origin, (direction, hub)) =
                    (self.origin(Role::Named(*family, None)), self.tap);
                let builder = self.host.builder();
                let node = builder.add_node(origin);
                builder.taps.push(Tap { node, family: *family, direction, hub });
                (vec![node], false)
            }
            Nodes::Index(id, size) => {
                let index = self.size(size)?;
                (self.elements(*id, index, index, size)?, false)
            }
            Nodes::Slice(id, from, to) => match (self.size(from)?, self.size(to)?) {
                (start, end) if start > end => {
                    return self
                        .refuse(from.mark, format!("the range {start}..{end} runs backwards"));
                }
                (0, 0) => (Vec::new(), true),
                (start, end) => (self.elements(*id, start, end - 1, to)?, true),
            },
            Nodes::Tuple(items) => (self.flat(items)?, true),
        };
        Ok(Group { nodes, is_array })
    }

    fn block(&mut self, block: &Block) -> Result<(), Stop> {
        for &family in block.declares.iter() {
            self.declare(family)?;
        }
        for statement in block.statements.iter() {
            let depth = self.rounds.len();
            match self.statement(statement) {
                Err(Stop::Fault(fault)) => self.host.recover(fault)?,
                result => result?,
            }
            self.rounds.truncate(depth);
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Stop> {
        match statement {
            Statement::Chain(elements) => self.chain(elements),
            Statement::For(rounds, body) => {
                let (values, mark) = self.values(rounds)?;
                for value in values {
                    self.spend(mark)?;
                    self.rounds.push(value);
                    self.block(body)?;
                    self.rounds.pop();
                }
                Ok(())
            }
            Statement::If(condition, then, otherwise) => {
                let value = self.size(condition)? != 0;
                let value = self.host.branch(condition.mark, value);
                self.block(if value { then } else { otherwise })
            }
        }
    }

    fn values(&mut self, rounds: &Rounds) -> Result<(Vec<usize>, Mark), Stop> {
        match rounds {
            Rounds::Range(from, to) => {
                let range = self.size(from)?..self.size(to)?;
                let len = range.len();
                self.within_limit(len, to.mark, || format!("the loop would have {len} rounds"))?;
                Ok((range.collect(), to.mark))
            }
            Rounds::StepBy(inner, size) => {
                let (values, mark) = self.values(&inner[0])?;
                match self.size(size)? {
                    0 => self.refuse(size.mark, "a loop cannot step by 0".into()),
                    step => Ok((values.into_iter().step_by(step).collect(), mark)),
                }
            }
            Rounds::Reversed(inner) => {
                let (mut values, mark) = self.values(&inner[0])?;
                values.reverse();
                Ok((values, mark))
            }
            Rounds::Leaf(leaf, mark) => {
                let values = self.host.items(*leaf, &self.rounds)?;
                self.within_limit(values.len(), *mark, || "the loop has too many rounds".into())?;
                Ok((values, *mark))
            }
        }
    }
}

/// Computes a size that is written in one use of a definition.
///
/// # Errors
///
/// Those of `leaf`; or the result is not a `usize`.
pub fn evaluate(
    size: &Size,
    instance: InstanceId,
    rounds: &[usize],
    leaf: &mut dyn FnMut(LeafId) -> Result<i128, Stop>,
) -> Result<usize, Stop> {
    let fail = |what: &str| {
        Stop::Fault(Fault { instance, mark: size.mark, message: format!("`{}` {what}", size.text) })
    };
    let value = size.expr.evaluate(rounds, leaf, &fail)?;
    usize::try_from(value).map_err(|_| fail(if value < 0 { "is below zero" } else { "overflows" }))
}

/// Checks that a buffer of this capacity can start with so many values.
///
/// # Errors
///
/// What is wrong, for [`Host::equip`].
pub fn check_buffer(capacity: usize, values: usize) -> Result<(), String> {
    if capacity == 0 {
        Err("a buffer needs a capacity of at least 1; for none, use a plain `->`".into())
    } else if values > capacity {
        Err(format!("a buffer with a capacity of {capacity} is given more values than that"))
    } else {
        Ok(())
    }
}
