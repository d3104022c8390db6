//! The combinations of values that `#[reo(check(...))]` asks for, and the net at each.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Error, GenericParam, Result, Type};

use super::prose::{list, qualified};
use crate::errors::nearest_ident;
use crate::flatten::{
    Flat, Flattened, MAX_KNOWN_PARTS, Obstacle, Setting, USUAL_ATTENDANCE, flatten_at,
};
use crate::library::{DefId, Library};
use crate::syntax::{MAX_SETTINGS, Sweep, Value};
use crate::tokens::free_names::same;
use crate::tokens::{as_ident, name, spelling, type_spelling};

/// A name that `check` may mention, with its type.
type Parameter<'a> = (&'a Ident, &'a Type);

/// A definition's constants and parameters, and those of its parties.
fn parameters(library: &Library<Flattened>, id: DefId) -> Vec<Parameter<'_>> {
    let syntax = &library[id].syntax;
    let constants = syntax.generics.params.iter().filter_map(|param| match param {
        GenericParam::Const(it) => Some((&it.ident, &it.ty)),
        _ => None,
    });
    let parties = library.party_owner(id).into_iter().flat_map(|it| &library[it].syntax.parties);
    let params = syntax.params.iter().chain(parties.flat_map(|party| &party.params));
    constants.chain(params.map(|param| (&param.name, &param.ty))).collect()
}

/// Whether a value may be of this type. An unknown name may be an alias.
fn fits(value: Value, ty: &Type) -> bool {
    let written = ty.to_token_stream().to_string();
    let is_name = written.chars().all(|it| it.is_alphanumeric() || "_: ".contains(it));
    let last = written.rsplit(':').next().unwrap_or_default().trim();
    match (last, value) {
        _ if !is_name || last.contains(' ') => false,
        ("String" | "Duration" | "Instant" | "char" | "f32" | "f64", _) => false,
        (_, Value::Truth(_)) => last == "bool",
        ("bool", Value::Number(_)) => false,
        ("u8", Value::Number(number)) => u8::try_from(number).is_ok(),
        ("u16", Value::Number(number)) => u16::try_from(number).is_ok(),
        (_, Value::Number(_)) => true,
    }
}

/// The sweeps of all the definition's `check` options, in the order of its parameters.
fn sweeps(library: &Library<Flattened>, id: DefId) -> Result<Vec<&Sweep>> {
    let (syntax, parameters) = (&library[id].syntax, parameters(library, id));
    let mut sweeps: Vec<(usize, &Sweep)> = Vec::new();
    for sweep in syntax.options.check.iter().flat_map(|check| &check.0) {
        let wanted = name(&sweep.name);
        let Some(at) = parameters.iter().position(|(own, _)| same(own, &sweep.name)) else {
            let names = parameters.iter().map(|(own, _)| *own);
            let all: Vec<String> = names.clone().map(|it| format!("`{}`", name(it))).collect();
            let help = match nearest_ident(&sweep.name, names) {
                Some(near) => format!("did you mean `{}`?", name(near)),
                None if all.is_empty() => "it has none, so write a bare `check`".into(),
                None => format!("it has {}", list(&all, "and")),
            };
            let message = format!("`{}` has no parameter `{wanted}`; {help}", name(&syntax.name));
            return Err(Error::new_spanned(&sweep.name, message));
        };
        if sweeps.iter().any(|&(earlier, _)| earlier == at) {
            let message = format!("`{wanted}` is given twice; list its values, as in `[1, 2, 8]`");
            return Err(Error::new_spanned(&sweep.name, message));
        }
        let ty = parameters[at].1;
        if let Some(value) = sweep.values.iter().find(|&&value| !fits(value, ty)) {
            let message =
                format!("`{wanted}` cannot be {value}, as its type is `{}`", type_spelling(ty));
            return Err(Error::new_spanned(&sweep.written, message));
        }
        sweeps.push((at, sweep));
    }
    sweeps.sort_by_key(|&(at, _)| at);
    Ok(sweeps.into_iter().map(|(_, sweep)| sweep).collect())
}

/// Each combination of the values that the definition names, smallest first, with its net. There is none
/// if it names no value.
pub(super) fn flatten_each(
    library: &Library<Flattened>,
    id: DefId,
) -> Result<Vec<(Setting, Flat)>> {
    let sweeps = sweeps(library, id)?;
    let Some(last) = sweeps.last() else { return Ok(Vec::new()) };
    let refuse = |message: String| Error::new_spanned(&last.written, message);
    let count = sweeps.iter().fold(1_usize, |count, it| count.saturating_mul(it.values.len()));
    if count > MAX_SETTINGS {
        return Err(refuse(format!(
            "too many combinations: these values make {count}, and `check` takes at most {MAX_SETTINGS}"
        )));
    }
    let settings = sweeps.iter().fold(vec![Setting::default()], |shorter, sweep| {
        let pairs = || sweep.values.iter().map(|&value| (name(&sweep.name), value));
        let longer = shorter.iter().flat_map(|Setting(before)| {
            pairs().map(|pair| Setting(before.iter().cloned().chain([pair]).collect()))
        });
        longer.collect()
    });
    let mut parts = 0;
    let flatten = |setting: Setting| {
        let flat = flatten_at(library, id, &setting, USUAL_ATTENDANCE)
            .map_err(|obstacle| explain(library, id, &setting, obstacle))?;
        parts += flat.net.part_count();
        if parts > MAX_KNOWN_PARTS {
            return Err(refuse(format!(
                "too large to check: with these values the connectors have over {MAX_KNOWN_PARTS} parts in all"
            )));
        }
        Ok((setting, flat))
    };
    settings.into_iter().map(flatten).collect()
}

fn explain(
    library: &Library<Flattened>,
    id: DefId,
    setting: &Setting,
    obstacle: Obstacle,
) -> Error {
    let own = &library[id].syntax.name;
    let reason = match obstacle {
        Obstacle::Invalid(at, mark, message) => {
            let tokens = match library[at].is_local() {
                true => library[at].tables.tokens(mark).clone(),
                false => own.to_token_stream(),
            };
            return Error::new_spanned(tokens, qualified(&message, &when(setting)));
        }
        Obstacle::Unknown(None) => "its sizes are known only at run time".into(),
        Obstacle::Unknown(Some((at, leaf))) => {
            let leaf = &library[at].tables.leaves[leaf.0 as usize];
            let is_own = at == id || leaf.party.is_some();
            let mut parameters = parameters(library, id).into_iter().filter(|_| is_own);
            let parameter = as_ident(&leaf.expr)
                .and_then(|wanted| parameters.find(|(own, _)| same(own, wanted)));
            let advice = match parameter.and_then(example) {
                Some(example) => format!("; add values for it to `check`, as in `{example}`"),
                None => ", which the macro cannot compute".into(),
            };
            format!("its wiring depends on `{}`{advice}", spelling(&leaf.expr))
        }
    };
    Error::new_spanned(own, format!("cannot check `{}`: {reason}", name(own)))
}

/// How to give a parameter some values, if it can have any.
fn example((parameter, ty): Parameter) -> Option<String> {
    let kinds = [(Value::Number(4), "1..=4"), (Value::Truth(true), "[false, true]")];
    let (_, values) = kinds.into_iter().find(|&(value, _)| fits(value, ty))?;
    Some(format!("{parameter} = {values}"))
}

/// A sentence for the docs of a definition that names no value, if it has a parameter that could have one.
pub(super) fn advice(library: &Library<Flattened>, id: DefId) -> Option<String> {
    let example = parameters(library, id).into_iter().find_map(example)?;
    Some(format!("An option such as `#[reo(check({example}))]` has it checked with those values."))
}

/// ``when `n = 1` and `window = 2` ``
pub(super) fn when(setting: &Setting) -> String {
    format!("when {}", describe(&[setting]))
}

/// Some settings of one definition, as briefly as they can be written.
pub(super) fn describe(settings: &[&Setting]) -> String {
    let sweeps = settings[0].0.iter().enumerate().map(|(at, (name, _))| {
        (name, settings.iter().map(|setting| setting.0[at].1).collect::<BTreeSet<Value>>())
    });
    let sweeps: Vec<_> = sweeps.collect();
    if sweeps.iter().map(|(_, values)| values.len()).product::<usize>() > settings.len() {
        let each: Vec<String> =
            settings.iter().map(|it| format!("({})", describe(&[it]))).collect();
        return each.join(", ");
    }
    let sweep = |(name, values): (&String, BTreeSet<Value>)| match Vec::from_iter(values)[..] {
        [only] => format!("`{name} = {only}`"),
        ref all @ [Value::Number(first), .., Value::Number(last)]
            if last - first == all.len() as u64 - 1 =>
        {
            format!("`{name} = {first}..={last}`")
        }
        ref all => {
            let all: Vec<String> = all.iter().map(Value::to_string).collect();
            format!("`{name} = [{}]`", all.join(", "))
        }
    };
    list(&sweeps.into_iter().map(sweep).collect::<Vec<_>>(), "and")
}
