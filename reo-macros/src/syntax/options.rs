//! `#[reo(...)]`.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Meta, Path, Result, Token, parse_quote};

use super::sweep::Check;
use crate::errors::{Errors, nearest};

#[derive(Default, FromMeta)]
#[darling(default)]
pub struct Options {
    #[darling(multiple)]
    pub allow: Vec<Allow>,
    #[darling(multiple)]
    pub check: Vec<Check>,
    #[darling(multiple)]
    pub refines: Vec<Ident>,
    #[darling(multiple)]
    pub equivalent: Vec<Ident>,
    pub lazy: Flag,
    pub parallel: Flag,
    pub remote: Flag,
    #[darling(rename = "crate")]
    pub crate_path: Option<Path>,
}

/// The checks that `allow(...)` turns off.
#[derive(Default, FromMeta)]
pub struct Allow {
    pub deadlock: Flag,
    pub dead_port: Flag,
}

/// Each option, and how it is written. darling's own messages speak of fields and meta-items.
const OPTIONS: [(&str, &str); 8] = [
    ("allow", "allow(deadlock, dead_port)"),
    ("check", Check::USAGE),
    ("refines", "refines = Name"),
    ("equivalent", "equivalent = Name"),
    ("lazy", "lazy"),
    ("parallel", "parallel"),
    ("remote", "remote"),
    ("crate", "crate = path"),
];

const CHECKS: [&str; 2] = ["deadlock", "dead_port"];

impl Options {
    /// Takes the `#[reo(...)]` attributes out of `attrs`. A wrong option does not spoil the others.
    pub fn extract(attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Self {
        let mut valid: Vec<NestedMeta> = Vec::new();
        for attr in attrs.extract_if(.., |attr| attr.path().is_ident("reo")) {
            for meta in errors.report(list(&attr.meta)).into_iter().flatten() {
                let checked = check(&meta);
                valid.push(NestedMeta::Meta(meta.clone()));
                let is_repeated = || Self::from_list(&valid).is_err();
                if errors.report(checked).is_none() {
                    valid.pop();
                } else if is_repeated() {
                    errors.at(meta.path(), "this option is given twice");
                    valid.pop();
                }
            }
        }
        Self::from_list(&valid).unwrap_or_default()
    }

    /// Where the run time is.
    pub fn runtime(&self) -> Path {
        self.crate_path.clone().unwrap_or_else(|| parse_quote!(::reo_rt))
    }
}

fn list(meta: &Meta) -> Result<Punctuated<Meta, Token![,]>> {
    meta.require_list()?.parse_args_with(Punctuated::parse_terminated)
}

/// Checks one option on its own.
fn check(meta: &Meta) -> Result<()> {
    let at = known(meta.path(), "option", &OPTIONS.map(|(name, _)| name))?;
    let (name, usage) = OPTIONS[at];
    let is_well_formed = match meta {
        _ if name == "check" => return Check::parse(meta).map(drop),
        Meta::Path(_) => name == usage,
        Meta::NameValue(pair) => usage.contains('=') && !mentions_generics(&pair.value),
        Meta::List(_) if name == "allow" => {
            let checks = list(meta)?;
            checks.iter().try_for_each(|check| known(check.path(), "check", &CHECKS).map(drop))?;
            checks.iter().all(|check| matches!(check, Meta::Path(_)))
        }
        Meta::List(_) => false,
    };
    // darling comes second, since it panics on a flag with parentheses.
    if is_well_formed && Options::from_list(&[NestedMeta::Meta(meta.clone())]).is_ok() {
        return Ok(());
    }
    Err(Error::new_spanned(meta, format!("this option is written `{usage}`")))
}

/// darling parses a value in quotes too, and nothing has bounded the depth of that.
fn mentions_generics(value: &syn::Expr) -> bool {
    value.to_token_stream().to_string().contains(['<', '\\'])
}

/// The place of a name among `names`.
fn known(path: &Path, noun: &str, names: &[&str]) -> Result<usize> {
    let given = path.to_token_stream().to_string();
    names.iter().position(|name| *name == given).ok_or_else(|| {
        let help = match nearest(&given, names) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the {noun}s are `{}`", names.join("`, `")),
        };
        Error::new_spanned(path, format!("unknown {noun} `{given}`; {help}"))
    })
}
