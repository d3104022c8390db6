//! Matches the ends on both sides of each arrow, and notes which types must be equal.
//!
//! Each node and end gets a *witness*: a variable in the generated code whose type rustc infers.

use proc_macro2::TokenStream;
use reo_automata::flatten::unequal_ends;
use reo_automata::net::Role;
use reo_automata::shape::{
    self, Arity, Block, Direction, Element, FamilyId, Mark, Nodes, Shape, SiteId, Size, Statement,
};
use syn::Type;

use crate::declare::field_types;
use crate::errors::{Errors, count};
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::primitives::{Primitive, Typing};
use crate::resolve::{Resolved, Tables};

/// The longest tuple that `zip()` and `unzip()` handle, as with the standard library's traits.
const MAX_TUPLE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WitnessId(pub usize);

/// What is known of a type before any arrow is looked at.
pub enum Witness {
    Unknown,
    Declared(Box<Type>),
    Unit,
    Shared(WitnessId),
    Gathered(WitnessId),
    Zipped(Vec<WitnessId>),
    /// The type of a port of the definition at a site.
    Port,
}

/// The witnesses at the ends of the part at a site.
#[derive(Clone, Default)]
pub struct Ends {
    pub inputs: Vec<WitnessId>,
    pub outputs: Vec<WitnessId>,
    /// For a definition: all its ports, in the order declared.
    pub ports: Vec<WitnessId>,
}

#[derive(Default)]
pub struct Types {
    /// The families come first, in their own order.
    pub witnesses: Vec<Witness>,
    pub arrows: Vec<(WitnessId, WitnessId, Mark)>,
    pub sites: Vec<Ends>,
}

impl Types {
    /// The witness of the values that leave a node.
    pub fn of(&self, role: Role) -> Option<WitnessId> {
        let (site, port) = match role {
            Role::Named(family, _) => return Some(WitnessId(family.0 as usize)),
            Role::Site(site) => (site, 0),
            Role::Beside(site, _, port) => (site, port as usize),
            Role::Whole => return None,
        };
        let outputs = &self.sites[site.0 as usize].outputs;
        outputs.get(port).or(outputs.last()).copied()
    }

    /// The last arrow that leaves a witness.
    pub fn leaving<'a>(&self, witness: WitnessId, tables: &'a Tables) -> Option<&'a TokenStream> {
        self.arrows
            .iter()
            .rfind(|(from, ..)| *from == witness)
            .map(|&(.., arrow)| tables.tokens(arrow))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Len {
    Single,
    Known(usize),
    Unknown,
}

/// Ends of one type. Those of a drain need no witness.
#[derive(Clone, Copy)]
struct Run {
    witness: Option<WitnessId>,
    len: Len,
}

/// One side of an element: for each port or tuple element, its runs.
#[derive(Clone)]
struct Side {
    groups: Vec<Vec<Run>>,
    site: Option<SiteId>,
}

fn total(runs: &[Run]) -> Option<usize> {
    runs.iter().try_fold(0_usize, |sum, run| match run.len {
        Len::Single => sum.checked_add(1),
        Len::Known(len) => sum.checked_add(len),
        Len::Unknown => None,
    })
}

fn is_single(runs: &[Run]) -> bool {
    matches!(runs, [run] if run.len == Len::Single)
}

struct Matcher<'a> {
    library: &'a Library<Resolved>,
    shape: &'a Shape,
    tables: &'a Tables,
    errors: &'a mut Errors,
    types: Types,
}

pub(super) fn connect(library: &Library<Resolved>, id: DefId, errors: &mut Errors) -> Types {
    let definition = &library[id];
    let Some(shape) = &definition.shape else { return Types::default() };
    let types = Types { sites: vec![Ends::default(); shape.sites.len()], ..Types::default() };
    let mut matcher = Matcher { library, shape, tables: &definition.tables, errors, types };
    let declared = |ty: &Type| Witness::Declared(Box::new(ty.clone()));
    for ty in &definition.tables.family_types {
        matcher.add(ty.as_ref().map_or(Witness::Unknown, declared));
    }
    match &shape.body {
        shape::Body::Circuit(block) => {
            matcher.block(block);
            shape.parties.iter().for_each(|party| matcher.block(&party.block));
        }
        shape::Body::Alias => {
            let own: Vec<WitnessId> = field_types(&definition.ports, &definition.joiners)
                .into_iter()
                .map(|ty| matcher.add(declared(ty)))
                .collect();
            matcher.instance(SiteId(0));
            // The generics that only joiners mention are inferred from those.
            for _ in definition.ports.len()..own.len() {
                let witness = matcher.add(Witness::Port);
                matcher.types.sites[0].ports.push(witness);
            }
            let pairs = own.into_iter().zip(matcher.types.sites[0].ports.clone());
            matcher
                .types
                .arrows
                .extend(pairs.map(|(own, target)| (own, target, shape.sites[0].mark)));
        }
        shape::Body::Table(_) => {}
    }
    matcher.types
}

impl Matcher<'_> {
    fn add(&mut self, witness: Witness) -> WitnessId {
        self.types.witnesses.push(witness);
        WitnessId(self.types.witnesses.len() - 1)
    }

    fn block(&mut self, block: &Block) {
        for statement in block.statements.iter() {
            match statement {
                Statement::Chain(elements) => {
                    if let Err((mark, message)) = self.chain(elements) {
                        self.errors.at(self.tables.tokens(mark), message);
                    }
                }
                Statement::For(_, body) => self.block(body),
                Statement::If(_, then, otherwise) => {
                    self.block(then);
                    self.block(otherwise);
                }
            }
        }
    }

    fn runs(&self, nodes: &Nodes) -> Vec<Run> {
        let value = |size: &Size| self.tables.known_value(&size.expr, &[]);
        let (family, len) = match nodes {
            Nodes::Tuple(items) => return items.iter().flat_map(|item| self.runs(item)).collect(),
            Nodes::Index(family, _) | Nodes::Parties(family, _) => (family, Len::Single),
            Nodes::Whole(family) => match &self.shape.family(*family).len {
                Some(len) => (family, value(len).map_or(Len::Unknown, Len::Known)),
                None => (family, Len::Single),
            },
            Nodes::Slice(family, from, to) => (
                family,
                value(from)
                    .zip(value(to))
                    .and_then(|(from, to)| to.checked_sub(from))
                    .map_or(Len::Unknown, Len::Known),
            ),
        };
        vec![Run { witness: Some(WitnessId(family.0 as usize)), len }]
    }

    fn chain(&mut self, elements: &[(Mark, Element)]) -> Result<(), (Mark, String)> {
        let mut sides: Vec<Option<[Side; 2]>> = Vec::new();
        for (at, (_, element)) in elements.iter().enumerate() {
            sides.push(match element {
                Element::Nodes(items) => {
                    let side = Side {
                        groups: items.iter().map(|item| self.runs(item)).collect(),
                        site: None,
                    };
                    Some([side.clone(), side])
                }
                Element::Part(site) => {
                    self.check_neighbours(*site, [at > 0, at + 1 < elements.len()])?;
                    self.instance(*site)
                }
            });
        }
        for (at, (_, element)) in elements.iter().enumerate() {
            let &Element::Part(site) = element else { continue };
            let Target::Primitive(primitive) = self.tables.site(site).target else { continue };
            if let Some((arrow, Element::Part(next))) = elements.get(at + 1)
                && primitive.shape.outputs == Arity::Many
                && self.shape.site(*next).primitive.is_some_and(|next| next.inputs == Arity::Many)
            {
                let (own, next) = (primitive.name, &self.shape.site(*next).name);
                return Err((
                    *arrow,
                    format!(
                        "neither `{own}()` nor `{next}()` says how many ends there are; put a tuple or an array between them"
                    ),
                ));
            }
            let width = |at: usize, side: usize| match sides.get(at) {
                Some(Some(sides)) => total(&sides[side].groups.concat()),
                _ => Some(1),
            };
            let widths = [width(at.wrapping_sub(1), 1), width(at + 1, 0)];
            sides[at] = Some(self.primitive(site, primitive, widths)?);
        }
        let sides: Vec<[Side; 2]> = sides.into_iter().flatten().collect();
        for at in 1..elements.len() {
            self.check_parties(
                &elements[at - 1].1,
                (&elements[at].1, &sides[at][0]),
                Direction::Input,
            )?;
            self.check_parties(
                &elements[at].1,
                (&elements[at - 1].1, &sides[at - 1][1]),
                Direction::Output,
            )?;
        }
        sides
            .windows(2)
            .zip(&elements[1..])
            .try_for_each(|(pair, (arrow, _))| self.arrow(&pair[0][1], &pair[1][0], *arrow))
    }

    /// Checks that each `field.node` in an element meets something that takes any number of ends.
    fn check_parties(
        &self,
        own: &Element,
        (neighbour, side): (&Element, &Side),
        direction: Direction,
    ) -> Result<(), (Mark, String)> {
        fn find(nodes: &Nodes) -> Option<(FamilyId, Mark)> {
            match nodes {
                Nodes::Parties(family, mark) => Some((*family, *mark)),
                Nodes::Tuple(items) => items.iter().find_map(find),
                _ => None,
            }
        }
        let Element::Nodes(items) = own else { return Ok(()) };
        for (at, (family, mark)) in
            items.iter().enumerate().filter_map(|(at, it)| Some((at, find(it)?)))
        {
            let is_single = |at: usize| side.groups.get(at).is_some_and(|it| is_single(it));
            let what = match neighbour {
                Element::Nodes(others) if others.iter().any(Nodes::has_parties) => {
                    "another `field.node`".into()
                }
                Element::Nodes(others) if others.len() == 1 && is_single(0) => continue,
                Element::Nodes(_) => "several nodes".into(),
                Element::Part(site) => match self.tables.site(*site).target {
                    Target::Primitive(it) if it.takes_parties(direction) => continue,
                    Target::Definition(_) if side.groups.len() == 1 && is_single(0) => continue,
                    Target::Definition(_) if side.groups.len() == items.len() && is_single(at) => {
                        continue;
                    }
                    _ => format!("the ends of `{}()`", self.shape.site(*site).name),
                },
            };
            let own = Role::Named(family, None).name(self.shape);
            let message = format!(
                "`{own}` is any number of nodes, so it cannot be paired with {what}\n\
                 help: put it beside a single node, or at the many ends of `merge`, `priority`, `replicate`, \
                 `router`, `gather`, `sync_drain` or `async_drain`"
            );
            return Err((mark, message));
        }
        Ok(())
    }

    /// Checks that a part has a neighbour on just those sides where it has ends.
    fn check_neighbours(
        &self,
        site: SiteId,
        has_neighbour: [bool; 2],
    ) -> Result<(), (Mark, String)> {
        let shape::Site { name, mark, .. } = self.shape.site(site);
        let (has_ends, doc) = match self.tables.site(site).target {
            Target::Primitive(primitive) => (
                [primitive.shape.inputs, primitive.shape.outputs].map(|arity| arity != Arity::Zero),
                format!(": it {}", primitive.doc),
            ),
            Target::Definition(id) => {
                let has = |direction| {
                    self.library[id].ports.iter().any(|port| port.direction == direction)
                };
                ([Direction::Input, Direction::Output].map(has), String::new())
            }
        };
        for (side, (end, verb)) in [("input", "enter"), ("output", "leave")].into_iter().enumerate()
        {
            match (has_ends[side], has_neighbour[side]) {
                (true, false) => {
                    return Err((
                        *mark,
                        format!("`{name}()` has an {end}, but no arrow {verb}s it"),
                    ));
                }
                (false, true) => {
                    return Err((
                        *mark,
                        format!("`{name}()` has no {end}, so no arrow can {verb} it{doc}"),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn instance(&mut self, site: SiteId) -> Option<[Side; 2]> {
        let used = self.tables.site(site);
        let Target::Definition(id) = used.target else { return None };
        let arguments: Vec<Option<usize>> =
            used.values.iter().map(|value| self.tables.known_value(value, &[])).collect();
        let mut sides = [(); 2].map(|()| Side { groups: Vec::new(), site: Some(site) });
        for (at, port) in self.library[id].ports.iter().enumerate() {
            let witness = self.add(Witness::Port);
            let len = match port.len {
                Some(_) => {
                    self.library.port_len(id, at, &arguments).map_or(Len::Unknown, Len::Known)
                }
                None => Len::Single,
            };
            let ends = &mut self.types.sites[site.0 as usize];
            let is_output = port.direction == Direction::Output;
            ends.ports.push(witness);
            if is_output { &mut ends.outputs } else { &mut ends.inputs }.push(witness);
            sides[usize::from(is_output)].groups.push(vec![Run { witness: Some(witness), len }]);
        }
        Some(sides)
    }

    fn primitive(
        &mut self,
        site: SiteId,
        primitive: &Primitive,
        widths: [Option<usize>; 2],
    ) -> Result<[Side; 2], (Mark, String)> {
        let arities = [primitive.shape.inputs, primitive.shape.outputs];
        let ends = match primitive.typing {
            Typing::Any => [Vec::new(), Vec::new()],
            Typing::Unit => [Vec::new(), vec![self.add(Witness::Unit)]],
            Typing::Tuple => {
                let many = usize::from(arities[1] == Arity::Many);
                let (own, mark) = (primitive.name, self.shape.site(site).mark);
                let advice =
                    if many == 0 { "; `gather()` makes a `Vec` of any number" } else { "" };
                let elements: Vec<WitnessId> = match widths[many] {
                    Some(width @ 1..=MAX_TUPLE) => {
                        (0..width).map(|_| self.add(Witness::Unknown)).collect()
                    }
                    Some(width) => {
                        return Err((
                            mark,
                            format!("`{own}()` takes 1 to {MAX_TUPLE} ends, not {width}{advice}"),
                        ));
                    }
                    None => {
                        return Err((
                            mark,
                            format!(
                                "the number of ends of `{own}()` must be known to the macro{advice}"
                            ),
                        ));
                    }
                };
                let mut ends = [elements.clone(), vec![self.add(Witness::Zipped(elements))]];
                ends.rotate_left(many);
                ends
            }
            typing => {
                let input = self.add(Witness::Unknown);
                let output = match typing {
                    Typing::Same => input,
                    Typing::Shared => self.add(Witness::Shared(input)),
                    Typing::Gathered => self.add(Witness::Gathered(input)),
                    _ => self.add(Witness::Unknown),
                };
                [vec![input], vec![output]]
            }
        };
        let sides = [0, 1].map(|side| {
            let len = if arities[side] == Arity::Many { Len::Unknown } else { Len::Single };
            let runs = match &ends[side][..] {
                [] | [_] => vec![Run { witness: ends[side].first().copied(), len }],
                many => many
                    .iter()
                    .map(|&witness| Run { witness: Some(witness), len: Len::Single })
                    .collect(),
            };
            Side { groups: vec![runs], site: Some(site) }
        });
        let [inputs, outputs] = ends;
        self.types.sites[site.0 as usize] = Ends { inputs, outputs, ports: Vec::new() };
        Ok(sides)
    }

    fn arrow(&mut self, left: &Side, right: &Side, arrow: Mark) -> Result<(), (Mark, String)> {
        if (left.site.is_some() || right.site.is_some()) && left.groups.len() == right.groups.len()
        {
            return left
                .groups
                .iter()
                .zip(&right.groups)
                .try_for_each(|(from, to)| self.pair(from, to, arrow));
        }
        let (from, to) = (left.groups.concat(), right.groups.concat());
        for (part, own, other, noun) in [(left, &from, &to, "output"), (right, &to, &from, "input")]
        {
            if let Some(site) = part.site
                && part.groups.len() > 1
                && let Some(ends) = total(other)
                && (is_single(other) || total(own).is_some_and(|own| own != ends))
            {
                let (name, has) = (
                    &self.shape.site(site).name,
                    count(total(own).unwrap_or(part.groups.len()), noun),
                );
                return Err((
                    arrow,
                    format!(
                        "`{name}()` has {has}, but this arrow joins them to {}",
                        count(ends, "end")
                    ),
                ));
            }
        }
        self.pair(&from, &to, arrow)
    }

    fn pair(&mut self, from: &[Run], to: &[Run], arrow: Mark) -> Result<(), (Mark, String)> {
        let totals = total(from).zip(total(to)).filter(|_| !is_single(from) && !is_single(to));
        if let Some((left, right)) = totals
            && left != right
        {
            return Err((arrow, unequal_ends(left, right)));
        }
        let mut join = |from: &Run, to: &Run| {
            self.types
                .arrows
                .extend(from.witness.zip(to.witness).map(|(from, to)| (from, to, arrow)));
        };
        if totals.is_some() {
            // Each run meets those that overlap it, when both sides are laid end to end.
            let [mut from, mut to] = [from, to].map(|runs| {
                let sized = runs.iter().map(|run| (run, total(&[*run]).unwrap_or(0)));
                sized.filter(|&(_, len)| len > 0).peekable()
            });
            while let (Some(left), Some(right)) = (from.peek_mut(), to.peek_mut()) {
                join(left.0, right.0);
                let overlap = left.1.min(right.1);
                (left.1, right.1) = (left.1 - overlap, right.1 - overlap);
                from.next_if(|&(_, len)| len == 0);
                to.next_if(|&(_, len)| len == 0);
            }
        } else if let (Some(first_from), Some(first_to)) = (from.first(), to.first()) {
            // Any end may meet any other, so all have one type.
            from.iter().for_each(|from| join(from, first_to));
            to[1..].iter().for_each(|to| join(first_from, to));
        }
        Ok(())
    }
}
