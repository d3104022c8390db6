//! The start value of a cell gets a clone of each parameter that is needed again later.

use quote::{quote, quote_spanned};
use syn::{Ident, Type};

use super::Step;
use crate::resolve::Header;
use crate::syntax::automaton::Cell;
use crate::tokens::free_names::{self, Access, Usage, located, same};

/// The cells with those clones in their start values, and the types that are cloned.
pub(super) fn cells(header: &Header, cells: &[&Cell], steps: &[Step]) -> (Vec<Cell>, Vec<Type>) {
    let is_parameter = |name: &Ident, cells: &[&Cell]| {
        header.parameters.iter().any(|it| same(it, name))
            && !cells.iter().any(|it| same(&it.name, name))
    };
    let mut uses_to_come = Vec::new();
    let mut note = |name: &Ident, cells| {
        uses_to_come.extend(is_parameter(name, cells).then(|| name.clone()));
        None
    };
    for (index, cell) in cells.iter().enumerate() {
        free_names::visit_expr(&mut cell.start.clone(), &mut |name: &Ident, _| {
            note(name, &cells[..index])
        });
    }
    for step in steps {
        let mut visitor = |name: &Ident, _| note(name, cells);
        step.guard.clone().iter_mut().for_each(|it| free_names::visit_expr(it, &mut visitor));
        step.times
            .clone()
            .iter_mut()
            .for_each(|it| free_names::visit_expr(&mut it.value, &mut visitor));
        step.body.clone().iter_mut().for_each(|it| free_names::visit_block(it, &mut visitor));
    }

    let (mut resolved, mut cloned) = (Vec::new(), Vec::new());
    for (index, Cell { name, ty, start }) in cells.iter().enumerate() {
        let mut start = start.clone();
        free_names::visit_expr(&mut start, &mut |name: &Ident, usage: Usage| {
            let this = uses_to_come
                .iter()
                .position(|it| same(it, name) && is_parameter(it, &cells[..index]))?;
            uses_to_come.remove(this);
            let is_needed = usage.repeated || uses_to_come.iter().any(|it| same(it, name));
            match usage.access {
                Access::Value if is_needed => {
                    cloned.extend(header.parameter_type(name).cloned());
                    Some(quote_spanned!(located(name.span())=> ::core::clone::Clone::clone(&#name)))
                }
                Access::Part if is_needed => Some(quote!(#name)),
                _ => None,
            }
        });
        resolved.push(Cell { name: name.clone(), ty: ty.clone(), start });
    }
    (resolved, cloned)
}
