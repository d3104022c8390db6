//! Stands between the tests and the crate that provides the definitions.

pub use provider::Stamp as Reexported;

reo_rt::reo! {
    use provider::{Select, Stamp};

    /// Stamps the even values.
    pub connector StampEven {
        /// The values.
        input all: u32;
        /// The results.
        output stamped: provider::Stamped;

        all -> Select(1, is_even) -> Stamp(1) -> stamped;
    }

    /// An alias of an imported definition.
    pub connector Stamp2 = Stamp(2);
}

fn is_even(value: &u32) -> bool {
    value.is_multiple_of(2)
}
