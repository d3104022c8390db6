//! Writes a shape as a constant, for `new` to flatten.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use reo_automata::net::{Kind, Row, RowGuard, Table};
use reo_automata::shape::{
    Arity, Block, Body, Direction, Element, Expr, Family, FamilyId, LeafId, Mark, Nodes, Operator,
    Primitive, Rounds, Shape, Site, SiteId, Size, Statement,
};
use reo_automata::{List, Text};

/// An expression of type `&'static Shape`.
pub(super) fn constant(shape: &Shape, hidden: &TokenStream) -> TokenStream {
    let shape = shape.write();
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
ids!(Mark, FamilyId, SiteId, LeafId);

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
    Shape { name, families, ports, sites, is_parallel, body }
    Family { name, mark, len }
    Site { name, mark, primitive, sizes }
    Primitive { kind, inputs, outputs }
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
    Nodes { Whole(family), Index(family, index), Slice(family, from, to), Tuple(items) }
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
