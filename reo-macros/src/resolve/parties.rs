//! The names in and around `party` blocks.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::Ident;
use quote::quote;
use reo_automata::shape::{Block, FamilyId, Party, PartyId};

use super::circuit::Resolver;
use crate::errors::nearest;
use crate::tokens::name;

impl Resolver<'_> {
    /// Declares the ports and nodes of each block, which the statements outside may then use.
    pub(super) fn declare_parties(&mut self) -> Vec<Party> {
        let definition = &self.library[self.id].syntax;
        let mut fields: BTreeSet<_> =
            definition.ports.iter().map(|port| name(&port.name)).collect();
        let mut parties = Vec::new();
        for (id, party) in (0..).map(PartyId).zip(&definition.parties) {
            let own = name(&party.field);
            if !fields.insert(own.clone()) {
                self.errors
                    .at(&party.field, format!("there is already a port or party named `{own}`"));
            } else if party.ports.is_empty() && definition.is_whole {
                self.errors.at(&party.name, "a party needs a port, such as `input a: T;`");
            }
            for param in &party.params {
                if definition.params.iter().any(|other| name(&other.name) == name(&param.name)) {
                    let message = format!(
                        "the definition already has a parameter named `{}`",
                        name(&param.name)
                    );
                    self.errors.at(&param.name, message);
                }
            }
            self.party = Some(id);
            self.scopes.push(BTreeMap::new());
            let ports =
                party.ports.iter().map(|port| (self.declare_port(port), port.direction)).collect();
            let block = Block {
                declares: self.declare_nodes(&party.statements),
                statements: Vec::new().into(),
            };
            self.party_scopes.extend(self.scopes.pop());
            parties.push(Party { name: own.into(), ports, block });
        }
        self.party = None;
        parties
    }

    /// Adds the statements of each block.
    pub(super) fn wire_parties(&mut self, parties: &mut [Party]) {
        let written = (0..).map(PartyId).zip(&self.library[self.id].syntax.parties);
        for ((id, written), party) in written.zip(parties) {
            self.party = Some(id);
            self.scopes.push(self.party_scopes[id.index()].clone());
            party.block.statements = self.wire(&written.statements);
            self.scopes.pop();
        }
        self.party = None;
    }

    /// What `field.node` stands for.
    pub(super) fn party_node(&mut self, field: &Ident, node: &Ident) -> Option<FamilyId> {
        let parties = &self.library[self.id].syntax.parties;
        let (fields, own, wanted) =
            (parties.iter().map(|it| name(&it.field)), name(field), name(node));
        let hint = |near: Option<String>| {
            near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
        };
        let Some(at) = fields.clone().position(|it| it == own) else {
            let by_struct =
                parties.iter().find(|it| name(&it.name) == own).map(|it| name(&it.field));
            let hint = hint(by_struct.or_else(|| nearest(&own, fields)));
            self.errors
                .at(field, format!("cannot find a `party {own}: …` block in this connector{hint}"));
            return None;
        };
        let (names, both) = (&self.party_scopes[at], quote!(#field #node));
        match (names.get(&wanted), self.party) {
            (Some(&family), None) => return Some(family),
            (Some(_), Some(inside)) if inside.index() == at => self.errors.at(
                both,
                format!("inside its block, a party's own node is just `{wanted}`; parties meet at a shared node"),
            ),
            (Some(_), Some(_)) => self.errors.at(
                both,
                format!("`{own}.{wanted}` stands outside all `party` blocks; join it there to a node that this block uses"),
            ),
            (None, _) => {
                let hint = Some(hint(nearest(&wanted, names.keys().cloned()))).filter(|it| !it.is_empty());
                let hint = hint.unwrap_or_else(|| format!("; to give each party one, add `let {wanted};` to the block"));
                self.errors.at(node, format!("`{own}` has no port or `let` node named `{wanted}`{hint}"));
            }
        }
        None
    }
}
