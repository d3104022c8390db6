//! Runs a shape's loops and conditions, and adds what it finds to a net.

use std::collections::BTreeMap;

use super::{
    Arity, Block, Body, Direction, Element, FamilyId, LeafId, Mark, Nodes, Primitive, Rounds,
    Shape, SiteId, Size, Statement,
};
use crate::Shared;
use crate::net::{
    Builder, End, Fault, Instance, InstanceId, Kind, NodeId, Origin, PartId, Role, Stop, Table,
    Terminal,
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
#[derive(Clone, Debug)]
pub struct Ports(Vec<(Direction, Group)>);

impl Ports {
    /// Makes them the ports of the whole connector.
    pub fn expose(&self, builder: &mut Builder) {
        for (direction, group) in &self.0 {
            builder.add_ports(*direction, &group.nodes);
        }
    }
}

/// What an arrow finds on one of its sides.
#[derive(Clone)]
struct Side {
    groups: Vec<Group>,
    is_part: bool,
}

impl Side {
    fn flat(&self) -> Group {
        Group {
            nodes: self.groups.iter().flat_map(|group| &group.nodes).copied().collect(),
            is_array: !matches!(&self.groups[..], [group] if !group.is_array),
        }
    }

    fn len(&self) -> usize {
        self.groups.iter().map(|group| group.nodes.len()).sum()
    }
}

#[derive(Default)]
struct Members {
    /// The elements of a declared array.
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
    let instance = host.builder().add_instance(Instance { shape: shape.clone(), user });
    let families = shape.families.iter().map(|_| Members::default()).collect();
    let mut flattener = Flattener { shape: &shape, instance, host, families, rounds: Vec::new() };
    let mut ports = Vec::new();
    for (family, &direction) in (0..).map(FamilyId).zip(shape.ports.iter()) {
        flattener.declare(family)?;
        ports.push((direction, flattener.group(&Nodes::Whole(family))?));
    }
    let ports = Ports(ports);
    match &shape.body {
        Body::Circuit(block) => flattener.block(block)?,
        Body::Alias => return flattener.ports(SiteId(0)),
        Body::Table(table) => flattener.automaton(table, &ports)?,
    }
    Ok(ports)
}

struct Flattener<'a> {
    shape: &'a Shape,
    instance: InstanceId,
    host: &'a mut dyn Host,
    families: Vec<Members>,
    rounds: Vec<usize>,
}

impl Flattener<'_> {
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
        let instance = self.instance;
        let fail = |what: &str| {
            Stop::Fault(Fault {
                instance,
                mark: size.mark,
                message: format!("`{}` {what}", size.text),
            })
        };
        let value = size.expr.evaluate(
            &self.rounds,
            &mut |leaf| self.host.leaf(leaf, &self.rounds),
            &fail,
        )?;
        usize::try_from(value)
            .map_err(|_| fail(if value < 0 { "is below zero" } else { "overflows" }))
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
        if let Some(len) = self.families[id.0 as usize].declared.as_ref().map(Vec::len)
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
            Nodes::Whole(id) => match &self.families[id.0 as usize].declared {
                Some(nodes) => (nodes.clone(), true),
                None => (vec![self.node(*id, None)], false),
            },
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
            Nodes::Tuple(items) => (self.side(items)?.flat().nodes, true),
        };
        Ok(Group { nodes, is_array })
    }

    fn side(&mut self, items: &[Nodes]) -> Result<Side, Stop> {
        let groups = items.iter().map(|nodes| self.group(nodes)).collect::<Result<_, _>>()?;
        Ok(Side { groups, is_part: false })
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

    fn chain(&mut self, elements: &[(Mark, Element)]) -> Result<(), Stop> {
        // Primitives wait for the second pass, since they may take their size from a neighbour.
        let mut sides: Vec<Option<[Side; 2]>> = Vec::with_capacity(elements.len());
        for (_, element) in elements {
            sides.push(match element {
                Element::Nodes(items) => {
                    let side = self.side(items)?;
                    Some([side.clone(), side])
                }
                Element::Part(site) => match self.shape.site(*site).primitive {
                    Some(_) => None,
                    None => Some(self.instance(*site)?),
                },
            });
        }
        for (at, (_, element)) in elements.iter().enumerate() {
            if let &Element::Part(site) = element
                && let Some(primitive) = self.shape.site(site).primitive
            {
                let width = |at: usize, side: usize| match sides.get(at) {
                    Some(Some(sides)) => sides[side].len(),
                    _ => 1,
                };
                let widths = [width(at.wrapping_sub(1), 1), width(at + 1, 0)];
                sides[at] = Some(self.primitive(site, primitive, widths)?);
            }
        }
        let sides: Vec<[Side; 2]> = sides.into_iter().flatten().collect();
        for (pair, (arrow, _)) in sides.windows(2).zip(&elements[1..]) {
            self.connect(&pair[0][1], &pair[1][0], *arrow)?;
            self.spend(*arrow)?;
        }
        Ok(())
    }

    /// Gives a part's end a node of its own, where arrows can merge or fan out.
    fn beside(&mut self, site: SiteId, direction: Direction, port: u32, end: Terminal) -> NodeId {
        let origin = self.origin(Role::Beside(site, direction, port));
        let node = self.host.builder().add_node(origin);
        attach(self.host.builder(), direction, node, end);
        node
    }

    fn try_sizes(&mut self, site: SiteId) -> Result<(), Stop> {
        for size in self.shape.site(site).sizes.iter() {
            // A capacity that the macro does not know is no reason to leave the wiring to the run time.
            if let Err(stop @ (Stop::Fault(_) | Stop::Limit(_))) = self.size(size) {
                return Err(stop);
            }
        }
        Ok(())
    }

    /// Flattens the definition at a site.
    fn ports(&mut self, site: SiteId) -> Result<Ports, Stop> {
        self.try_sizes(site)?;
        let mark = self.shape.site(site).mark;
        let instances = self.host.builder().instances();
        let users = std::iter::successors(Some(self.instance), |id| {
            instances[id.0 as usize].user.map(|(user, _)| user)
        });
        if users.count() >= MAX_DEPTH {
            let name = &self.shape.site(site).name;
            let message = format!(
                "the recursion through `{name}` does not end within the limit of {MAX_DEPTH} levels"
            );
            return Err(Stop::Limit(self.fault(mark, message)));
        }
        self.spend(mark)?;
        self.host.instantiate((self.instance, site), &self.rounds)
    }

    fn instance(&mut self, site: SiteId) -> Result<[Side; 2], Stop> {
        let Ports(ports) = self.ports(site)?;
        Ok([Direction::Input, Direction::Output].map(|direction| {
            let on_side = ports.iter().filter(|(side, _)| *side == direction);
            let groups = (0..).zip(on_side).map(|(port, (_, group))| Group {
                nodes: group
                    .nodes
                    .iter()
                    .map(|&node| self.beside(site, direction, port, Terminal::Node(node)))
                    .collect(),
                is_array: group.is_array,
            });
            Side { groups: groups.collect(), is_part: true }
        }))
    }

    fn primitive(
        &mut self,
        site: SiteId,
        primitive: Primitive,
        widths: [usize; 2],
    ) -> Result<[Side; 2], Stop> {
        let super::Site { name, mark, .. } = self.shape.site(site);
        self.try_sizes(site)?;
        let arities = [primitive.inputs, primitive.outputs];
        if (0..2).any(|side| arities[side] == Arity::Many && widths[side] == 0) {
            return self.refuse(
                *mark,
                format!("`{name}()` needs at least one end, but its array is empty"),
            );
        }
        let [inputs, outputs] = [0, 1].map(|side| match arities[side] {
            Arity::Zero => 0,
            Arity::One => 1,
            Arity::Many => widths[side] as u32,
        });
        let origin = self.origin(Role::Site(site));
        let part = self.host.builder().add_part(primitive.kind, inputs, outputs, origin);
        let sides = [
            (Direction::Input, 0..inputs, arities[0]),
            (Direction::Output, inputs..inputs + outputs, arities[1]),
        ];
        let sides = sides.map(|(direction, ends, arity)| {
            let nodes = (0..)
                .zip(ends)
                .map(|(port, index)| {
                    self.beside(site, direction, port, Terminal::End(End { part, index }))
                })
                .collect();
            Side { groups: vec![Group { nodes, is_array: arity != Arity::One }], is_part: true }
        });
        self.host.equip(site, part, &self.rounds).or_else(|message| self.refuse(*mark, message))?;
        Ok(sides)
    }

    fn automaton(&mut self, table: &Table, Ports(ports): &Ports) -> Result<(), Stop> {
        let on = |direction| ports.iter().filter(move |(side, _)| *side == direction);
        let [inputs, outputs] =
            [Direction::Input, Direction::Output].map(|side| on(side).count() as u32);
        let origin = self.origin(Role::Whole);
        let builder = self.host.builder();
        let kind = Kind::Table(builder.add_table(table.clone()));
        let part = builder.add_part(kind, inputs, outputs, origin);
        for (index, (direction, group)) in
            (0..).zip(on(Direction::Input).chain(on(Direction::Output)))
        {
            attach(builder, *direction, group.nodes[0], Terminal::End(End { part, index }));
        }
        self.host.equip(SiteId(0), part, &[]).or_else(|message| self.refuse(Mark::NAME, message))
    }

    fn connect(&mut self, left: &Side, right: &Side, arrow: Mark) -> Result<(), Stop> {
        if (left.is_part || right.is_part) && left.groups.len() == right.groups.len() {
            let mut ports = left.groups.iter().zip(&right.groups);
            return ports.try_for_each(|(from, to)| self.pair(from, to, arrow));
        }
        self.pair(&left.flat(), &right.flat(), arrow)
    }

    fn pair(&mut self, from: &Group, to: &Group, arrow: Mark) -> Result<(), Stop> {
        let (left, right) = (from.nodes.len(), to.nodes.len());
        let count = match (from.is_array, to.is_array) {
            (true, true) if left != right => {
                let fault = self.fault(arrow, unequal_ends(left, right));
                self.host.recover(fault)?;
                left.min(right)
            }
            (true, _) => left,
            (false, _) => right,
        };
        for (&from, &to) in from.nodes.iter().cycle().zip(to.nodes.iter().cycle()).take(count) {
            self.host.builder().add_arrow(Terminal::Node(from), Terminal::Node(to));
        }
        Ok(())
    }
}

fn attach(builder: &mut Builder, direction: Direction, node: NodeId, end: Terminal) {
    match direction {
        Direction::Input => builder.add_arrow(Terminal::Node(node), end),
        Direction::Output => builder.add_arrow(end, Terminal::Node(node)),
    }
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

/// The message for an arrow between arrays of different lengths.
pub fn unequal_ends(left: usize, right: usize) -> String {
    let ends = if left == 1 { "end" } else { "ends" };
    format!("the arrow has {left} {ends} on its left, but {right} on its right")
}
