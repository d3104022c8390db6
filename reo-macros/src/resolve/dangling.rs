//! Reports the names that lack an arrow in or out, whatever the sizes. That is how a typo shows.

use proc_macro2::Ident;

use crate::errors::{Errors, nearest};
use crate::import::Named;
use crate::library::{DefId, Library};
use crate::primitives::PRIMITIVES;
use crate::tokens::name;

/// How a node or an array came to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Port,
    Let,
    /// By its first use, which had no index.
    Node,
    /// By its first use, which had one.
    Array,
}

/// What the arrows do with a name.
pub(super) struct Usage {
    /// Its declaration, or its first use.
    pub(super) ident: Ident,
    pub(super) origin: Origin,
    /// The field of the block that declares it.
    pub(super) party: Option<Ident>,
    pub(super) is_entered: bool,
    pub(super) is_left: bool,
}

impl Usage {
    fn is_undeclared(&self) -> bool {
        matches!(self.origin, Origin::Node | Origin::Array)
    }

    /// Whether it lacks an arrow that `other` has.
    fn is_mended_by(&self, other: &Self) -> bool {
        !self.is_entered && other.is_entered || !self.is_left && other.is_left
    }

    fn complaint(&self) -> String {
        let own = name(&self.ident);
        match (self.is_entered, self.is_left, self.origin) {
            (false, false, _) => format!("`{own}` is declared, but no arrow uses it"),
            (true, _, Origin::Port) => format!("no arrow leaves the input `{own}`"),
            (_, _, Origin::Port) => format!("no arrow enters the output `{own}`"),
            (true, ..) => format!("no arrow leaves `{own}`"),
            _ => format!("no arrow enters `{own}`"),
        }
    }
}

pub(super) fn refuse(library: &Library<Named>, id: DefId, usages: &[Usage], errors: &mut Errors) {
    let mut dangling: Vec<&Usage> =
        usages.iter().filter(|usage| !usage.is_entered || !usage.is_left).collect();
    // Of two undeclared spellings, the later is taken for the wrong one.
    while let Some(at) = dangling.iter().rposition(|usage| usage.is_undeclared())
        && !errors.is_full()
    {
        let usage = dangling.remove(at);
        let own = name(&usage.ident);
        let is_part = PRIMITIVES.iter().any(|primitive| primitive.name == own)
            || library.lookup(id, &usage.ident).is_some();
        let mended = dangling.iter().filter(|other| other.is_mended_by(usage));
        let mended: Vec<String> = mended.map(|other| name(&other.ident)).collect();
        // Any short name is near any other, so only a long one is compared with the sound ones.
        let sound = usages.iter().filter(|_| own.len() > 2).map(|other| name(&other.ident));
        let meant = nearest(&own, mended.iter().cloned()).or_else(|| nearest(&own, sound));
        let owner =
            usages.iter().filter(|it| name(&it.ident) == own).find_map(|it| it.party.as_ref());
        let meant = owner.map(|_| own.clone()).or(meant);
        let help = match (&meant, &mended[..]) {
            _ if let Some(field) = owner => {
                format!("; that of the parties is `{}.{own}`", name(field))
            }
            (Some(meant), _) => format!("; did you mean `{meant}`?"),
            _ if is_part => format!("; a part has parentheses: `{own}()`"),
            (None, [only]) => format!("; did you mean `{only}`?"),
            _ => String::new(),
        };
        // A misspelt name also leaves the right one dangling, but it is one mistake.
        let meant = meant.or(mended.first().filter(|_| mended.len() == 1).cloned());
        dangling.retain(|other| Some(name(&other.ident)) != meant);
        errors.at(&usage.ident, usage.complaint() + &help);
    }
    for usage in dangling {
        errors.at(&usage.ident, usage.complaint());
    }
}
