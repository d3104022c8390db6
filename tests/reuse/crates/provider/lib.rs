//! Definitions that lean on what is private to this crate, in which `reo_rt` has another name.

mod secrets {
    pub(crate) const PLACES: usize = 2;

    /// A type that flows through a definition, and that its users cannot name.
    pub(crate) struct Sealed(pub(crate) u32);

    pub(crate) fn seal(value: u32) -> Sealed {
        Sealed(value + 1)
    }
}

/// What [`Stamp`] gives.
#[derive(Debug, PartialEq, Eq)]
pub struct Stamped(pub u32);

runtime::reo! {
    /// Adds one to the values of `n` inputs, by way of a private function, type, constant and part.
    #[reo(crate = runtime)]
    pub connector Stamp(n: usize) {
        /// The values.
        input plain[n]: u32;
        /// The results.
        output stamped: Stamped;

        plain -> map(crate::secrets::seal) -> Hold() -> map(|sealed| Stamped(sealed.0)) -> stamped;
    }

    #[reo(crate = runtime)]
    connector Hold<T> {
        input a: T;
        output b: T;

        a -> fifo(secrets::PLACES) -> b;
    }

    /// Gives each of `n` outputs a copy of the values that pass a test.
    #[reo(crate = runtime)]
    pub connector Select<T>(n: usize, keep: impl Fn(&T) -> bool) {
        /// The values.
        input all: T;
        /// The copies.
        output kept[n]: T;

        for i in 0..n {
            all -> filter(keep) -> Hold() -> kept[i];
        }
    }

    /// Numbers its values.
    #[reo(crate = runtime)]
    pub automaton Number<T> {
        /// The values.
        input item: T;
        /// Each with its number.
        output out: (usize, T);
        cell next: usize = secrets::PLACES;

        state Counting {
            on (item, out) {
                *next += 1;
                out = (*next, item);
            }
        }
    }
}
