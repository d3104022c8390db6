//! `#[reo(...)]`.

use darling::util::Flag;
use darling::{FromAttributes, FromMeta};
use syn::{Attribute, Ident, Path, parse_quote};

use crate::errors::Errors;

#[derive(Default, FromAttributes)]
#[darling(attributes(reo), default)]
pub struct Options {
    #[darling(multiple)]
    pub allow: Vec<Allow>,
    #[darling(multiple)]
    pub refines: Vec<Ident>,
    #[darling(multiple)]
    pub equivalent: Vec<Ident>,
    pub lazy: Flag,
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

impl Options {
    /// Takes the `#[reo(...)]` attributes out of `attrs`.
    pub fn extract(attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Option<Self> {
        let own: Vec<Attribute> =
            attrs.extract_if(.., |attr| attr.path().is_ident("reo")).collect();
        Self::from_attributes(&own).map_err(|error| errors.push(error.into())).ok()
    }

    /// Where the run time is.
    pub fn runtime(&self) -> Path {
        self.crate_path.clone().unwrap_or_else(|| parse_quote!(::reo_rt))
    }
}
