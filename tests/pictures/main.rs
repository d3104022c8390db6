//! Seeing a connector: its Graphviz text, what its ports wait for, and its trace.
//!
//! The SVG exists only in docs, so `reo-macros` tests it.

mod diagnosis;
mod graphviz;
mod time;
mod trace;
mod waits;

use std::pin::Pin;
use std::task::{Context, Waker};

/// Polls a future once, which must leave its operation waiting.
#[track_caller]
fn pending<F: Future + Unpin>(mut future: F) -> F {
    assert!(Pin::new(&mut future).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    future
}

/// Compiles definitions and their tests twice: composed by the macro, and composed at run time.
macro_rules! composed_and_lazy {
    (reo! { $(connector $name:ident $body:tt)* } $($test:item)*) => {
        mod composed {
            use super::*;
            reo_rt::reo! { $(connector $name $body)* }
            $($test)*
        }

        mod lazy {
            use super::*;
            reo_rt::reo! { $(#[reo(lazy)] connector $name $body)* }
            $($test)*
        }
    };
}
use composed_and_lazy;
