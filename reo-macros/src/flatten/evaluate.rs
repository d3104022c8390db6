//! Gives the flattener the values that the macro knows.

use std::sync::Arc;

use quote::ToTokens;
use reo_automata::Shared;
use reo_automata::flatten::{self, Host, Ports};
use reo_automata::net::{Builder, Fault, InstanceId, PartId, Stop};
use reo_automata::shape::{self, LeafId, Mark, SiteId};
use syn::{Expr, Lit};

use super::samples::Sample;
use super::{Arguments, Use};
use crate::primitives::Argument;
use crate::resolve::{DefId, Library, Tables, Target};
use crate::syntax::Param;
use crate::tokens::peel;

/// The value of an expression outside loops, if it follows from these values of the parameters.
pub fn known_value(tables: &Tables, expr: &shape::Expr, params: &[Option<usize>]) -> Option<usize> {
    let mut leaf = |leaf: LeafId| {
        tables.leaves[leaf.0 as usize]
            .param
            .and_then(|param| *params.get(param)?)
            .map(|value| value as i128)
            .ok_or(())
    };
    expr.evaluate(&[], &mut leaf, &|_| ()).ok()?.try_into().ok()
}

/// The length of a port that is an array, if it follows from these values of the parameters.
pub fn port_len(
    library: &Library,
    id: DefId,
    port: usize,
    params: &[Option<usize>],
) -> Option<usize> {
    let (mut id, mut params) = (id, params.to_vec());
    // A chain of aliases is no longer than the library, unless it is a loop.
    for _ in library.ids() {
        let tables = &library[id].tables;
        let Some(site) = tables.sites.first().filter(|_| library[id].syntax.ports.is_empty())
        else {
            return known_value(tables, tables.port_lens.get(port)?.as_ref()?, &params);
        };
        let Target::Definition(target) = site.target else { break };
        params = site.values.iter().map(|value| known_value(tables, value, &params)).collect();
        id = target;
    }
    None
}

/// One attempt to flatten a definition.
pub(super) struct Evaluation<'a> {
    library: &'a Library,
    /// Makes up the values that are not known.
    sample: Option<&'a mut Sample>,
    pub(super) builder: Builder,
    pub(super) definitions: Vec<DefId>,
    pub(super) uses: Vec<Use>,
    pub(super) arguments: Vec<Arguments>,
    pub(super) faults: Vec<Fault>,
    /// The definitions that are being flattened, outermost first.
    stack: Vec<DefId>,
}

impl<'a> Evaluation<'a> {
    pub(super) fn new(library: &'a Library, limit: usize, sample: Option<&'a mut Sample>) -> Self {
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
        }
    }

    pub(super) fn run(&mut self, id: DefId) -> Result<(), Stop> {
        self.instantiate(id, None, Vec::new())?.expose(&mut self.builder);
        Ok(())
    }

    fn instantiate(
        &mut self,
        id: DefId,
        user: Option<(InstanceId, SiteId)>,
        params: Vec<Option<i128>>,
    ) -> Result<Ports, Stop> {
        let shape = self.library[id].shape.as_ref().map(Arc::clone).ok_or(Stop::Unknown)?;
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

    fn leaf(&mut self, leaf: LeafId, _: &[usize]) -> Result<i128, Stop> {
        let Evaluation { library, sample, stack, .. } = &mut *self.evaluation;
        let leaf = &library[self.id].tables.leaves[leaf.0 as usize];
        if let Some(value) = leaf.param.and_then(|param| *self.params.get(param)?) {
            return Ok(value);
        }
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
        self.evaluation.instantiate(used, Some(user), params)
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
