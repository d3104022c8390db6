//! The language, its primitives and the rules of a step, as users meet them.
//!
//! Tests run on one thread and never block, unless they have a deadline.

/// Makes two tests of each function: in one the macro composes the first definition of its `reo!`,
/// and in the other that definition is lazy.
macro_rules! both {
    ($($(#[$attr:meta])* fn $name:ident() { reo! { $($definitions:tt)* } $($body:tt)* })*) => {$(
        $(#[$attr])*
        mod $name {
            #[allow(unused_imports, reason = "a few tests need no helper")]
            use super::*;

            #[test]
            fn composed() {
                reo_rt::reo! { $($definitions)* }
                $($body)*
            }

            #[test]
            fn lazy() {
                reo_rt::reo! { #[reo(lazy)] $($definitions)* }
                $($body)*
            }
        }
    )*};
}

mod allocator;
mod arrows;
mod buffers;
mod build_errors;
mod choice;
mod copies;
mod definitions;
mod ending;
mod fan_outs;
mod looks;
mod primitives;
mod scale;
mod steps;
mod support;
