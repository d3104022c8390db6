//! The other definitions that a dataflow may call, and what it has to know of them.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use reo_automata::shape::Direction;
use syn::{Path, PathArguments};

use crate::declare::Declared;
use crate::library::{DefId, Library};
use crate::resolve::Header;
use crate::syntax::{Form, Port};

/// The callees of each dataflow that has been resolved so far.
pub type Calls = BTreeMap<DefId, Vec<DefId>>;

pub struct Signature {
    /// Its `stepper` function, with the generic arguments of the call.
    pub stepper: TokenStream,
    pub parameters: usize,
    pub inputs: Vec<PortClock>,
    pub outputs: Vec<PortClock>,
}

/// What samples a port of the callee: a port by its number, and the value that it must have.
pub enum PortClock {
    Base,
    Input(usize, bool),
    Output(usize, bool),
    Local(Ident),
}

pub struct Callees<'a> {
    library: &'a Library<Declared>,
    caller: DefId,
    calls: &'a Calls,
    /// Those whose signature was asked for.
    pub used: Vec<DefId>,
}

impl<'a> Callees<'a> {
    pub fn new(library: &'a Library<Declared>, caller: DefId, calls: &'a Calls) -> Self {
        Callees { library, caller, calls, used: Vec::new() }
    }

    /// The definition that a path names, if it is not that of a Rust function.
    pub fn find(&self, path: &Path) -> Option<DefId> {
        let is_plain = path.leading_colon.is_none() && path.segments.len() == 1;
        is_plain.then(|| self.library.lookup(self.caller, &path.segments[0].ident))?
    }

    /// The signature of what [`Self::find`] found, or why it cannot be called.
    pub fn signature(&mut self, id: DefId, path: &Path) -> Result<Signature, String> {
        let (callee, name) = (&self.library[id], &path.segments[0].ident);
        if callee.syntax.form != Form::Dataflow {
            return Err(format!(
                "`{name}` is not a dataflow, so it cannot be called; join the two in a connector"
            ));
        }
        if self.leads_to_caller(id) {
            let caller = &self.library[self.caller].syntax.name;
            return Err(format!(
                "this call makes `{caller}` recursive, and so gives it memory without end"
            ));
        }
        self.used.push(id);

        let given: Vec<_> = match &path.segments[0].arguments {
            PathArguments::AngleBracketed(generics) => generics.args.iter().collect(),
            _ => Vec::new(),
        };
        let generics = &callee.generics.order;
        if !given.is_empty() && given.len() != generics.len() {
            return Err(format!(
                "`{name}` has {} generic parameters, not {}",
                generics.len(),
                given.len()
            ));
        }
        let [on_struct, on_stepper] = [true, false].map(|wanted| {
            let places = (0..generics.len()).filter(|&at| generics[at].1 == wanted);
            let arguments = places.map(|at| {
                given.get(at).map_or(quote_spanned!(name.span()=> _), ToTokens::to_token_stream)
            });
            quote!(::<#(#arguments),*>)
        });
        let (path, function) = (callee.path(), Ident::new("stepper", name.span()));

        let header = Header::unchecked(callee);
        let clock = |port: &&Port| {
            let Some(clock) = &port.clock else { return PortClock::Base };
            match header.port(&clock.name) {
                Some((Direction::Input, port)) => PortClock::Input(port, !clock.is_negated),
                Some((Direction::Output, port)) => PortClock::Output(port, !clock.is_negated),
                None => PortClock::Local(clock.name.clone()),
            }
        };
        Ok(Signature {
            stepper: quote!(#path #on_struct::#function #on_stepper),
            parameters: header.parameters.len(),
            inputs: header.inputs.iter().map(clock).collect(),
            outputs: header.outputs.iter().map(clock).collect(),
        })
    }

    /// Whether the ports and clocks of all that it calls are as they were meant.
    pub fn are_whole(&self) -> bool {
        self.used.iter().all(|&id| self.library[id].syntax.is_whole)
    }

    /// Only the calls of definitions resolved so far are known, so a cycle shows at its last member.
    fn leads_to_caller(&self, callee: DefId) -> bool {
        let (mut open, mut seen) = (vec![callee], BTreeSet::new());
        while let Some(id) = open.pop() {
            if seen.insert(id) {
                open.extend(self.calls.get(&id).into_iter().flatten());
            }
        }
        seen.contains(&self.caller)
    }
}
