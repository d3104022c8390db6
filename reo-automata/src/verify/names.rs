//! Points at a part in the user's own words.

use super::Connector;
use crate::net::{InstanceId, Origin, PartId, Role};
use crate::shape::{Block, Body, Element, Mark, Nodes, Shape, SiteId, Size, Statement};

/// A part with its neighbours, quoted for a message: `` `fifo1()` from `a[2]` to `b` ``.
pub fn describe(connector: Connector, part: PartId) -> String {
    let Origin { instance, role } = connector.net.origin(part);
    let shape = &connector.net.instance(instance).shape;
    let own = match role {
        Role::Site(site) | Role::Beside(site, ..) => {
            Scope { connector, instance, rounds: connector.arguments.rounds(part) }.site(site)
        }
        Role::Named(..) => format!("node `{}`", connector.net.name(part)),
        Role::Whole => {
            return use_of(connector, instance).unwrap_or_else(|| format!("`{}`", shape.name));
        }
    };
    match use_of(connector, instance) {
        Some(outer) => format!("{own} in {outer}"),
        None => own,
    }
}

/// Which use of a definition this is, unless it is the connector itself.
fn use_of(connector: Connector, instance: InstanceId) -> Option<String> {
    let (user, site) = connector.net.instance(instance).user?;
    let shape = &connector.net.instance(user).shape;
    let outer = use_of(connector, user);
    if matches!(shape.body, Body::Alias) {
        return outer;
    }
    let own =
        Scope { connector, instance: user, rounds: connector.arguments.rounds_of_use(instance) }
            .site(site);
    Some(outer.map_or_else(|| own.clone(), |outer| format!("{own} in {outer}")))
}

/// One round of the loops in one use of a definition.
struct Scope<'a> {
    connector: Connector<'a>,
    instance: InstanceId,
    rounds: &'a [usize],
}

impl Scope<'_> {
    fn shape(&self) -> &Shape {
        &self.connector.net.instance(self.instance).shape
    }

    fn site(&self, site: SiteId) -> String {
        let shape = self.shape();
        let name = &shape.site(site).name;
        let mut text = format!("`{name}()`");
        let Body::Circuit(block) = &shape.body else { return text };
        let Some((chain, at)) = find(block, site) else { return text };
        let is_nodes = |(_, element): &(Mark, Element)| matches!(element, Element::Nodes(_));
        let before = chain[..at].iter().rposition(is_nodes);
        let after = chain[at..].iter().position(is_nodes).map(|offset| at + offset);

        let namesakes = |elements: &[(Mark, Element)]| {
            let is_namesake = |(_, element): &&(Mark, Element)| matches!(element, Element::Part(other) if *shape.site(*other).name == **name);
            elements.iter().filter(is_namesake).count()
        };
        let first = before.unwrap_or(0);
        if namesakes(&chain[first..after.unwrap_or(chain.len())]) > 1 {
            text += &format!(" number {}", namesakes(&chain[first..=at]));
        }
        for (word, place) in [("from", before), ("to", after)] {
            if let Some((_, Element::Nodes(nodes))) = place.map(|place| &chain[place]) {
                text += &format!(" {word} `{}`", self.tuple(nodes));
            }
        }
        text
    }

    fn tuple(&self, items: &[Nodes]) -> String {
        let shape = self.shape();
        let item = |nodes: &Nodes| match nodes {
            Nodes::Whole(family) => shape.family(*family).name.to_string(),
            Nodes::Index(family, at) => {
                format!("{}[{}]", shape.family(*family).name, self.index(at))
            }
            Nodes::Slice(family, from, to) => {
                format!("{}[{}..{}]", shape.family(*family).name, self.index(from), self.index(to))
            }
            Nodes::Tuple(items) => self.tuple(items),
            Nodes::Parties(family, _) => Role::Named(*family, None).name(shape),
        };
        match items {
            [only] => item(only),
            _ => format!("({})", items.iter().map(item).collect::<Vec<_>>().join(", ")),
        }
    }

    /// The value of an index if that is known, and otherwise its text.
    fn index(&self, size: &Size) -> String {
        let mut leaf = |leaf| self.connector.arguments.leaf(self.instance, leaf).ok_or(());
        let value = size.expr.evaluate(self.rounds, &mut leaf, &|_| ());
        value.map_or_else(|()| size.text.to_string(), |value| value.to_string())
    }
}

/// The chain that holds a site, and the site's place in it.
fn find(block: &Block, site: SiteId) -> Option<(&[(Mark, Element)], usize)> {
    block.statements.iter().find_map(|statement| match statement {
        Statement::Chain(chain) => {
            let is_site = |(_, element): &(Mark, Element)| matches!(element, Element::Part(at) if *at == site);
            Some((&chain[..], chain.iter().position(is_site)?))
        }
        Statement::For(_, body) => find(body, site),
        Statement::If(_, then, otherwise) => find(then, site).or_else(|| find(otherwise, site)),
    })
}
