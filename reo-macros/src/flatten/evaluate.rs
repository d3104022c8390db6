//! Gives the flattener the values that the macro knows.

use std::sync::Arc;

use quote::ToTokens;
use reo_automata::Shared;
use reo_automata::flatten::{self, Host, Ports};
use reo_automata::net::{Builder, Fault, InstanceId, PartId, Stop};
use reo_automata::party::{Core, Fragment, Joints, Sitter};
use reo_automata::shape::{self, LeafId, Mark, PartyId, SiteId};
use syn::{Expr, Lit};

use super::samples::Sample;
use super::{Arguments, Setting, Use};
use crate::import::Target;
use crate::library::{DefId, Library};
use crate::primitives::Argument;
use crate::syntax::Param;
use crate::tokens::free_names::same;
use crate::tokens::{as_ident, peel};
use crate::typing::Typed;

/// Two parties of a kind show all that they share, and where their values fan out.
pub const USUAL_ATTENDANCE: usize = 2;

/// One attempt to flatten a definition.
pub(super) struct Evaluation<'a> {
    library: &'a Library<Typed>,
    /// Makes up the values that are not known.
    sample: Option<&'a mut Sample>,
    pub(super) builder: Builder,
    pub(super) definitions: Vec<DefId>,
    pub(super) uses: Vec<Use>,
    pub(super) arguments: Vec<Arguments>,
    pub(super) faults: Vec<Fault>,
    /// The definitions that are being flattened, outermost first.
    stack: Vec<DefId>,
    /// How many parties of each kind are present.
    pub(super) attendance: usize,
    /// The values of the outermost definition's parameters, and of those of its parties.
    pub(super) setting: &'a Setting,
    /// The last leaf that had no value. If that is a parameter, what was given for it.
    pub(super) unknown: Option<(DefId, LeafId)>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(
        library: &'a Library<Typed>,
        limit: usize,
        sample: Option<&'a mut Sample>,
    ) -> Self {
        let builder = Builder::new(limit);
        Self {
            library,
            sample,
            builder,
            definitions: Vec::new(),
            uses: vec![Use::default()],
            arguments: Vec::new(),
            faults: Vec::new(),
            stack: Vec::new(),
            attendance: USUAL_ATTENDANCE,
            setting: Setting::NONE,
            unknown: None,
        }
    }

    pub(super) fn run(&mut self, id: DefId) -> Result<(), Stop> {
        let params: Vec<_> = self.setting.arguments(&self.library[id].syntax.params).collect();
        self.uses[0].params.clone_from(&params);
        self.instantiate(id, None, params)?.expose(&mut self.builder);
        self.library.party_owner(id).map_or(Ok(()), |owner| self.add_parties(owner))
    }

    fn add_parties(&mut self, owner: DefId) -> Result<(), Stop> {
        let (limit, core) = (self.builder.limit(), Core::new(self.builder.clone()));
        let syntax = &self.library[owner].syntax;
        let mut params = self.uses[core.instance().0 as usize].params.clone();
        params.resize(syntax.params.len(), None);
        let mut blocks = Vec::new();
        for block in (0..core.shape().parties.len() as u32).map(PartyId) {
            let mut own = Evaluation::new(self.library, limit, self.sample.as_deref_mut());
            (own.definitions, own.stack) = (vec![owner], vec![owner]);
            if self.definitions[0] == owner {
                own.setting = self.setting;
            }
            let mut params = params.clone();
            params.extend(self.setting.arguments(&syntax.parties[block.index()].params));
            let scope = &mut Scope { evaluation: &mut own, id: owner, params };
            let ports = flatten::flatten_party(core.shape().clone(), block, core.lens(), scope);
            let Evaluation { builder, definitions, uses, arguments, faults, unknown, .. } = own;
            self.unknown = unknown;
            if !faults.is_empty() || matches!(ports, Err(Stop::Fault(_) | Stop::Limit(_))) {
                // They name the uses of definitions in the party.
                (self.builder, self.definitions, self.faults) = (builder, definitions, faults);
                return ports.map(drop);
            }
            blocks.push((Fragment::new(block, builder, &ports?), definitions, uses, arguments));
        }
        let parties = blocks.iter().flat_map(|it| std::iter::repeat_n(it, self.attendance));
        let (builder, seating) =
            core.graft(parties.clone().map(|it| Sitter::Party(&it.0)), Joints::Fixed);
        for (at, ((_, definitions, uses, arguments), seat)) in
            parties.zip(seating.seats).enumerate()
        {
            self.definitions.extend(&definitions[1..]);
            self.uses.extend_from_slice(&uses[1..]);
            self.arguments.resize(seat.parts.start as usize, Arguments::default());
            self.arguments.extend_from_slice(arguments);
            builder.net().seat(at, (at % self.attendance) as u64);
        }
        self.builder = builder;
        Ok(())
    }

    fn instantiate(
        &mut self,
        id: DefId,
        user: Option<(InstanceId, SiteId)>,
        params: Vec<Option<i128>>,
    ) -> Result<Ports, Stop> {
        let shape = self.library[id].shape.as_ref().filter(|_| self.library.is_sound(id));
        let shape = shape.map(Arc::clone).ok_or(Stop::Unknown)?;
        self.definitions.push(id);
        self.stack.push(id);
        let ports = flatten::flatten(
            Shared::Owned(shape),
            user,
            &mut Scope { evaluation: self, id, params },
        );
        self.stack.pop();
        ports
    }
}

/// One use of a definition.
struct Scope<'a, 'b> {
    evaluation: &'a mut Evaluation<'b>,
    id: DefId,
    params: Vec<Option<i128>>,
}

impl Scope<'_, '_> {
    fn argument(&mut self, value: &shape::Expr, rounds: &[usize]) -> Option<i128> {
        value.evaluate(rounds, &mut |leaf| self.leaf(leaf, rounds), &|_| Stop::Unknown).ok()
    }
}

impl Host for Scope<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.evaluation.builder
    }

    fn leaf(&mut self, id: LeafId, _: &[usize]) -> Result<i128, Stop> {
        let Evaluation { library, sample, stack, setting, unknown, .. } = &mut *self.evaluation;
        let definition = &library[self.id];
        let leaf = &definition.tables.leaves[id.0 as usize];
        let is_generic = |it: &&_| definition.generics.order.iter().any(|(own, _)| same(own, it));
        let known = match leaf.param {
            Some(param) => self.params.get(param).copied().flatten(),
            None if stack.len() > 1 => None,
            None => as_ident(&leaf.expr).filter(is_generic).and_then(|it| setting.get(it)),
        };
        if let Some(value) = known {
            return Ok(value);
        }
        *unknown = Some((self.id, id));
        let recursions = stack.iter().filter(|&&id| id == self.id).count() - 1;
        Ok(sample.as_mut().ok_or(Stop::Unknown)?.value(leaf, recursions) as i128)
    }

    fn items(&mut self, leaf: LeafId, rounds: &[usize]) -> Result<Vec<usize>, Stop> {
        let literal = &self.evaluation.library[self.id].tables.leaves[leaf.0 as usize].expr;
        if let Expr::Array(array) = literal
            && let Some(items) = array.elems.iter().map(integer).collect()
        {
            return Ok(items);
        }
        self.evaluation.unknown = Some((self.id, leaf));
        self.evaluation.sample.as_ref().ok_or(Stop::Unknown)?;
        Ok((0..self.leaf(leaf, rounds)? as usize).collect())
    }

    fn equip(&mut self, site: SiteId, part: PartId, rounds: &[usize]) -> Result<(), String> {
        let Some(site) = self.evaluation.library[self.id].tables.sites.get(site.0 as usize) else {
            return Ok(());
        };
        let has_arguments = self.evaluation.sample.as_ref().is_none_or(|it| it.is_specimen());
        let (Target::Primitive(primitive), true) = (site.target, has_arguments) else {
            return Ok(());
        };
        let capacity = if primitive.is_unbounded() { usize::MAX } else { 1 };
        let mut known =
            Arguments { capacity: Some(capacity), level: Some(0), rounds: rounds.to_vec() };
        for (at, argument) in primitive.arguments.iter().enumerate() {
            match argument {
                Argument::Capacity => {
                    known.capacity = self
                        .argument(&site.values[at], rounds)
                        .and_then(|value| value.try_into().ok())
                }
                Argument::Value => known.level = Some(1),
                Argument::Values => known.level = length(&site.part.args[at]),
                Argument::State | Argument::Function => {}
            }
        }
        let verdict =
            flatten::check_buffer(known.capacity.unwrap_or(usize::MAX), known.level.unwrap_or(0));
        self.evaluation.arguments.resize(part.index(), Arguments::default());
        self.evaluation.arguments.push(known);
        verdict
    }

    fn instantiate(&mut self, user: (InstanceId, SiteId), rounds: &[usize]) -> Result<Ports, Stop> {
        let site = self.evaluation.library[self.id].tables.site(user.1);
        let Target::Definition(used) = site.target else { return Err(Stop::Unknown) };
        // A specimen lists what it made up, so it makes up no number for a closure or a threshold.
        let is_specimen = self.evaluation.sample.as_ref().is_some_and(|it| it.is_specimen());
        let declared = &self.evaluation.library[used].syntax.params;
        let param = |(at, value)| {
            let is_size = |param: &Param| param.ty.to_token_stream().to_string() == "usize";
            let is_wanted = !is_specimen || declared.get(at).is_some_and(is_size);
            is_wanted.then(|| self.argument(value, rounds)).flatten()
        };
        let params: Vec<_> = site.values.iter().enumerate().map(param).collect();
        self.evaluation.uses.push(Use { params: params.clone(), rounds: rounds.to_vec() });
        let ports = self.evaluation.instantiate(used, Some(user), params);
        if let (Err(Stop::Unknown), Some((owner, leaf))) = (&ports, self.evaluation.unknown)
            && let Some(param) = self.evaluation.library[owner].tables.leaves[leaf.0 as usize].param
            && let Some(given) = site.values.get(param).filter(|_| owner == used)
            && self.evaluation.sample.is_none()
        {
            // Evaluating it again puts the blame on its own leaf.
            self.argument(given, rounds);
        }
        ports
    }

    fn recover(&mut self, fault: Fault) -> Result<(), Stop> {
        let faults = &mut self.evaluation.faults;
        if faults.last().is_none_or(|last| last.mark != fault.mark) {
            faults.push(fault);
        }
        Ok(())
    }

    fn branch(&mut self, condition: Mark, value: bool) -> bool {
        match &mut self.evaluation.sample {
            Some(sample) if self.evaluation.stack.len() == 1 => sample.branch(condition, value),
            _ => value,
        }
    }
}

fn integer(expr: &Expr) -> Option<usize> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Int(int), .. }) = peel(expr) else { return None };
    int.base10_parse().ok()
}

/// A list of values, with `vec![…]` read as an array.
pub fn elements(values: &Expr) -> Option<Expr> {
    match peel(values) {
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            let tokens = &call.mac.tokens;
            syn::parse2(quote::quote!([#tokens])).ok()
        }
        other => Some(other.clone()),
    }
}

/// How many values an expression holds, if that is plain to see.
fn length(values: &Expr) -> Option<usize> {
    match &elements(values)? {
        Expr::Array(array) => Some(array.elems.len()),
        Expr::Repeat(repeat) => integer(&repeat.len),
        Expr::Range(range) => {
            let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
            let end = integer(range.end.as_ref()?)?.checked_add(is_closed.into())?;
            Some(end.saturating_sub(integer(range.start.as_ref()?)?))
        }
        _ => None,
    }
}
