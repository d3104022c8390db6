//! Adds the parts and arrows of one statement.

use super::{Flattener, Group, MAX_DEPTH, Ports};
use crate::net::{Builder, End, Kind, NodeId, Role, Stop, Table, Terminal};
use crate::shape::{Arity, Direction, Element, Mark, Nodes, Primitive, Site, SiteId};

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

impl Flattener<'_> {
    fn side(&mut self, items: &[Nodes]) -> Result<Side, Stop> {
        let groups = items.iter().map(|nodes| self.group(nodes)).collect::<Result<_, _>>()?;
        Ok(Side { groups, is_part: false })
    }

    fn tapped_side(
        &mut self,
        items: &[Nodes],
        direction: Direction,
        neighbour: Option<&(Mark, Element)>,
    ) -> Result<Side, Stop> {
        let primitive = match neighbour {
            None => return self.side(&[]),
            Some(&(_, Element::Part(site))) => self.shape.site(site).primitive,
            Some(_) => None,
        };
        let arity =
            |it: &Primitive| if direction == Direction::Input { it.outputs } else { it.inputs };
        self.tap = (direction, primitive.filter(|it| arity(it) == Arity::Many).map(|it| it.kind));
        self.side(items)
    }

    /// The nodes of a tuple, in a row.
    pub(super) fn flat(&mut self, items: &[Nodes]) -> Result<Vec<NodeId>, Stop> {
        Ok(self.side(items)?.flat().nodes)
    }

    pub(super) fn chain(&mut self, elements: &[(Mark, Element)]) -> Result<(), Stop> {
        // Primitives wait for the second pass, since they may take their size from a neighbour.
        let mut sides: Vec<Option<[Side; 2]>> = Vec::with_capacity(elements.len());
        for (at, (_, element)) in elements.iter().enumerate() {
            sides.push(match element {
                // Each arrow meets the parties in its own way.
                Element::Nodes(items) if items.iter().any(Nodes::has_parties) => Some([
                    self.tapped_side(items, Direction::Input, elements.get(at.wrapping_sub(1)))?,
                    self.tapped_side(items, Direction::Output, elements.get(at + 1))?,
                ]),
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
    pub(super) fn ports(&mut self, site: SiteId) -> Result<Ports, Stop> {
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
        let Site { name, mark, .. } = self.shape.site(site);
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

    pub(super) fn automaton(&mut self, table: &Table, Ports(ports): &Ports) -> Result<(), Stop> {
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

/// The message for an arrow between arrays of different lengths.
pub fn unequal_ends(left: usize, right: usize) -> String {
    let ends = if left == 1 { "end" } else { "ends" };
    format!("the arrow has {left} {ends} on its left, but {right} on its right")
}
