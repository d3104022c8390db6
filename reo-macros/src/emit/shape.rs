//! Writes a shape as a constant, for `new` to flatten.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use reo_automata::net::{Kind, Row, RowGuard, Table};
use reo_automata::shape::{
    Arity, Block, Body, Direction, Element, Expr, Family, FamilyId, LeafId, Mark, Nodes, Operator,
    Party, PartyId, Primitive, Rounds, Shape, Site, SiteId, Size, Statement,
};
use reo_automata::{List, Shared, Text};

use crate::import::Target;
use crate::library::{DefId, Library};
use crate::resolve::Resolved;

/// So many shapes are written out within another. That also ends a recursion.
const MOST_LINKS: usize = 32;

/// A definition's shape, with those of the definitions at the sites that `are_linked`.
fn linked(
    library: &Library<Resolved>,
    id: DefId,
    are_linked: fn(&crate::resolve::Site) -> bool,
    left: &mut usize,
) -> Shape {
    let shape = Shape::clone(library[id].shape.as_ref().expect("it is sound"));
    let sites = shape.sites.iter().zip(&library[id].tables.sites).map(|(site, written)| {
        match written.target {
            Target::Definition(used) if are_linked(written) && *left > 0 => {
                *left -= 1;
                Site {
                    shape: Some(Shared::Owned(linked(library, used, |_| true, left).into())),
                    ..site.clone()
                }
            }
            _ => site.clone(),
        }
    });
    Shape { sites: sites.collect(), ..shape }
}

/// An expression of type `&'static Shape`.
pub(super) fn constant(
    library: &Library<Resolved>,
    id: DefId,
    hidden: &TokenStream,
) -> TokenStream {
    let shape = linked(library, id, |site| site.party.is_some(), &mut { MOST_LINKS }).write();
    // The block holds none of the user's code, so its names can clash with nothing.
    quote!({
        use #hidden::data as d;
        static SHAPE: d::Shape = #shape;
        &SHAPE
    })
}

trait Write {
    fn write(&self) -> TokenStream;
}

impl<T: Write> Write for List<T> {
    fn write(&self) -> TokenStream {
        let items = self.iter().map(Write::write);
        quote!(d::Shared::Static(&[#(#items),*]))
    }
}

impl Write for Shared<Shape> {
    fn write(&self) -> TokenStream {
        let shape = Shape::write(self);
        quote!(d::Shared::Static(&#shape))
    }
}

impl Write for Text {
    fn write(&self) -> TokenStream {
        let text: &str = self;
        quote!(d::Shared::Static(#text))
    }
}

impl<T: Write> Write for Option<T> {
    fn write(&self) -> TokenStream {
        match self.as_ref().map(Write::write) {
            Some(value) => quote!(d::Some(#value)),
            None => quote!(d::None),
        }
    }
}

impl<A: Write, B: Write> Write for (A, B) {
    fn write(&self) -> TokenStream {
        let (first, second) = (self.0.write(), self.1.write());
        quote!((#first, #second))
    }
}

impl Write for bool {
    fn write(&self) -> TokenStream {
        quote!(#self)
    }
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Write for $number {
            fn write(&self) -> TokenStream {
                let literal = Literal::u128_unsuffixed((*self).into());
                quote!(#literal)
            }
        }
    )*};
}
numbers!(u32, u64, u128);

macro_rules! ids {
    ($($id:ident),*) => {$(
        impl Write for $id {
            fn write(&self) -> TokenStream {
                let number = self.0.write();
                quote!(d::$id(#number))
            }
        }
    )*};
}
ids!(Mark, FamilyId, SiteId, LeafId, PartyId);

macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Write for $name {
            fn write(&self) -> TokenStream {
                let fields = [$({ let value = self.$field.write(); quote!($field: #value) }),*];
                quote!(d::$name { #(#fields),* })
            }
        }
    )*};
}
structs! {
    Shape { name, families, ports, sites, is_parallel, body, parties }
    Party { name, ports, block }
    Family { name, mark, len, party }
    Site { name, mark, primitive, sizes, shape }
    Primitive { kind, inputs, outputs, is_filled }
    Block { declares, statements }
    Size { expr, mark, text }
    Table { states, names, rows }
    Row { from, to, inputs, outputs, closed, is_timed, guard, passes, takes, looks, body }
    RowGuard { test, outcome, sees, has_memory }
}

macro_rules! enums {
    ($($name:ident { $($variant:ident $(($($field:ident),*))?),* })*) => {$(
        impl Write for $name {
            fn write(&self) -> TokenStream {
                match self {$(
                    Self::$variant $(($($field),*))? => {
                        let fields: Option<TokenStream> = None $(.or_else(|| {
                            let fields = [$($field.write()),*];
                            Some(quote!((#(#fields),*)))
                        }))?;
                        quote!(d::$name::$variant #fields)
                    }
                )*}
            }
        }
    )*};
}
enums! {
    Body { Circuit(block), Alias, Table(table) }
    Statement { Chain(elements), For(rounds, body), If(condition, then, otherwise) }
    Rounds { Range(from, to), StepBy(inner, step), Reversed(inner), Leaf(leaf, mark) }
    Element { Part(site), Nodes(items) }
    Nodes { Whole(family), Index(family, index), Slice(family, from, to), Tuple(items), Parties(family, mark) }
    Expr { Number(number), Round(depth), Leaf(leaf), Apply(operator, operands) }
}

/// `d::Enum::Variant`, for a variant without fields.
fn variant(of: &str, value: &dyn std::fmt::Debug) -> TokenStream {
    let (of, variant) = (format_ident!("{of}"), format_ident!("{}", format!("{value:?}")));
    quote!(d::#of::#variant)
}

macro_rules! plain_enums {
    ($($name:ident),*) => {$(
        impl Write for $name {
            fn write(&self) -> TokenStream {
                variant(stringify!($name), self)
            }
        }
    )*};
}
plain_enums!(Direction, Arity, Operator);

impl Write for Kind {
    fn write(&self) -> TokenStream {
        let (outer, inner) = match self {
            Self::Function(call) => (quote!(Function), variant("Call", call)),
            Self::Buffer(buffer) => (quote!(Buffer), variant("Buffer", buffer)),
            Self::Table(_) => unreachable!("no primitive is a table"),
            plain => return variant("Kind", plain),
        };
        quote!(d::Kind::#outer(#inner))
    }
}
