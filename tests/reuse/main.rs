//! `use` of definitions from other modules and crates.
//!
//! This package knows the crate that `reuse_relay` calls `provider` as `upstream`, so no path that
//! either wrote would resolve here.

use reo_rt::{Receiver, Sender, reo};
use upstream::Stamped;

/// Sends as many of the values as fit, and gives what comes out.
fn through<T, U>(
    input: &Sender<T>,
    values: impl IntoIterator<Item = T>,
    out: &Receiver<U>,
) -> Vec<U>
where
    T: Send + 'static,
    U: Send + 'static,
{
    let _ = values.into_iter().try_for_each(|value| input.try_send(value));
    out.try_iter().collect()
}

#[test]
fn a_part_keeps_the_private_helpers_of_its_crate() {
    reo! {
        use upstream::Stamp;

        connector Known { input a: u32; output b: u32; a -> Stamp(1) -> Hold() -> b; }
        connector Sized(n: usize) { input a[n]: u32; output b: Stamped; a -> Stamp(n) -> b; }

        /// The other crate has a private part of this name.
        connector Hold { input a: Stamped; output b: u32; a -> map(|stamped| stamped.0) -> b; }
    }
    let (known, sized) = (Known::new(), Sized::new(3));
    assert_eq!(through(&known.a, 10.., &known.b), [11, 12]);
    assert_eq!(through(&sized.a[2], 10.., &sized.b), [11, 12].map(Stamped));
}

#[test]
fn generics_closures_and_the_need_for_clone_cross_crates() {
    reo! {
        use upstream::Select;

        connector Long<T: AsRef<str>>(least: usize) {
            input all: T;
            output long[2]: T;

            all -> Select(2, |text: &T| text.as_ref().len() >= least) -> long;
        }
    }
    let Long { all, long } = Long::new(2);
    assert_eq!(through(&all, ["a", "bb", "ccc"].map(String::from), &long[0]), ["bb", "ccc"]);
    assert_eq!(long[1].try_iter().count(), 2);
}

#[test]
fn an_automaton_crosses_crates() {
    reo! {
        use upstream::Number;

        connector Numbered { input a: char; output b: (usize, char); a -> Number() -> fifo(2) -> b; }
    }
    let Numbered { a, b } = Numbered::new();
    assert_eq!(through(&a, 'a'.., &b), [(3, 'a'), (4, 'b')]);
}

#[test]
fn a_re_export_can_be_renamed_again_and_given_an_alias() {
    reo! {
        use reuse_relay::Reexported as Again;

        connector Three = Again(3);
    }
    let Three { plain: [_, _, last], stamped } = Three::new();
    assert_eq!(through(&last, [1], &stamped), [Stamped(2)]);
}

#[test]
fn uses_and_aliases_are_transitive() {
    reo! {
        use reuse_relay::{Stamp2, StampEven};

        connector Even = StampEven();

        #[reo(lazy)]
        connector Both {
            input a: u32;
            output b: Stamped;

            a -> StampEven() -> map(|stamped| stamped.0) -> once;
            (once, spare) -> Stamp2() -> b;
            a -> filter(|_| false) -> spare;
        }
    }
    let (even, both) = (Even::new(), Both::new());
    assert_eq!(through(&even.all, 0..5, &even.stamped), [1, 3, 5].map(Stamped));
    assert_eq!(through(&both.a, 0..5, &both.b), [2, 4, 6].map(Stamped));
}

/// Two modules with a definition of one name and one text, which call different functions.
macro_rules! stage {
    ($module:ident, $operator:tt) => {
        mod $module {
            fn apply(value: u32) -> u32 {
                value $operator 3
            }

            reo_rt::reo! {
                pub connector Stage { input a: u32; output b: u32; a -> map(apply) -> fifo1() -> b; }
            }
        }
    };
}
stage!(add, +);
stage!(multiply, *);

#[test]
fn definitions_of_one_name_in_two_modules_stay_apart() {
    reo! {
        use crate::add::Stage;
        use multiply::Stage as Times;

        connector Both { input a: u32; output b: u32; a -> Stage() -> Times() -> b; }
    }
    let Both { a, b } = Both::new();
    assert_eq!(through(&a, 1.., &b), [12, 15]);
}
