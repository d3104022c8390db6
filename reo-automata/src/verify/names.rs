//! Points at a part in the user's own words.

use super::Connector;
use crate::net::{InstanceId, Net, PartId, Role};
use crate::shape::{Block, Body, Element, Expr, Mark, Nodes, Shape, SiteId, Size, Statement};

/// A part with its neighbours, quoted for a message: `` `fifo1()` from `a[2]` to `b` ``.
pub fn describe(connector: Connector, part: PartId) -> String {
    let net = connector.net;
    let origin = net.origin(part);
    let instance = net.instance(origin.instance);
    match origin.role {
        Role::Site(site) | Role::Beside(site, ..) => {
            let at = at_site(&instance.shape, site, connector.arguments.rounds(part));
            at + &within(net, origin.instance)
        }
        Role::Named(..) => format!("`{}`{}", net.name(part), within(net, origin.instance)),
        Role::Whole => match instance.user {
            Some((user, site)) => {
                at_site(&net.instance(user).shape, site, &[]) + &within(net, user)
            }
            None => format!("`{}`", instance.shape.name),
        },
    }
}

/// Which use of a definition this is, unless it is the connector itself.
fn within(net: &Net, instance: InstanceId) -> String {
    match net.instance(instance).user {
        Some((user, site)) => format!(" in {}", at_site(&net.instance(user).shape, site, &[])),
        None => String::new(),
    }
}

fn at_site(shape: &Shape, site: SiteId, rounds: &[usize]) -> String {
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
            text += &format!(" {word} `{}`", tuple(shape, nodes, rounds));
        }
    }
    text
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

fn tuple(shape: &Shape, items: &[Nodes], rounds: &[usize]) -> String {
    let item = |nodes: &Nodes| match nodes {
        Nodes::Whole(family) => shape.family(*family).name.to_string(),
        Nodes::Index(family, at) => {
            format!("{}[{}]", shape.family(*family).name, index(at, rounds))
        }
        Nodes::Slice(family, from, to) => {
            format!(
                "{}[{}..{}]",
                shape.family(*family).name,
                index(from, rounds),
                index(to, rounds)
            )
        }
        Nodes::Tuple(items) => tuple(shape, items, rounds),
    };
    match items {
        [only] => item(only),
        _ => format!("({})", items.iter().map(item).collect::<Vec<_>>().join(", ")),
    }
}

/// The value of an index if the loop variables settle it, and otherwise its text.
fn index(size: &Size, rounds: &[usize]) -> String {
    fn is_settled(expr: &Expr, depth: usize) -> bool {
        match expr {
            Expr::Number(_) => true,
            Expr::Round(round) => (*round as usize) < depth,
            Expr::Leaf(_) => false,
            Expr::Apply(_, operands) => operands.iter().all(|operand| is_settled(operand, depth)),
        }
    }
    let value = is_settled(&size.expr, rounds.len())
        .then(|| size.expr.evaluate(rounds, &mut |_| Err(()), &|_| ()));
    match value {
        Some(Ok(value)) => value.to_string(),
        _ => size.text.to_string(),
    }
}
