//! Fan-outs at sizes that the macro does not try. The type is cloned if it is known to be `Clone`, and the
//! wiring is refused if not.

use std::sync::Arc;

use reo_rt::{BuildError, JoinError, Receiver, reo};

use crate::support::*;

mod elsewhere {
    reo_rt::reo! {
        pub connector Fan<T>(n: usize) {
            input a: T;
            output o[n / 8]: T;
            for i in 0..n / 8 { a -> fifo1() -> o[i]; }
        }
    }
}

fn each<T: Send + 'static>(ports: &[Receiver<T>]) -> Vec<T> {
    ports.iter().flat_map(drain).collect()
}

/// The message of the error that `try_new` gave.
#[track_caller]
pub fn refusal<T>(built: Result<T, BuildError>) -> String {
    built.map(drop).unwrap_err().to_string()
}

#[test]
fn a_type_that_is_known_to_be_clone_is_copied_at_any_size() {
    trait Cheap: Copy {}
    impl Cheap for u8 {}
    reo! {
        connector Bytes(n: usize) {
            input a: u8; output o[n / 8]: u8;
            for i in 0..n / 8 { a -> fifo1() -> o[i]; }
        }
        connector Bounded<T: Cheap, U>(n: usize) {
            input a: (Vec<T>, Arc<U>); output o[n / 8]: (Vec<T>, Arc<U>);
            for i in 0..n / 8 { a -> fifo1() -> o[i]; }
        }
        connector Inferred(n: usize) {
            input a: u8; output o[n / 8]: usize;
            a -> map(|a| a.to_string()) -> x[0..n / 8];
            for i in 0..n / 8 { x[i] -> map(|x| x.len()) -> fifo1() -> o[i]; }
        }
    }
    let Bytes { a, o } = Bytes::new(16);
    assert_eq!((fill(&a, [7]), each(&o)), (1, vec![7, 7]));
    let Bounded { a, o } = Bounded::new(16);
    assert_eq!((fill(&a, [(vec![1_u8], Arc::new(Unique(2)))]), each(&o).len()), (1, 2));
    let Inferred { a, o } = Inferred::new(24);
    assert_eq!((fill(&a, [10]), each(&o)), (1, vec![2; 3]));
}

#[test]
fn a_user_that_knows_the_type_makes_the_copies_for_a_generic_part() {
    reo! {
        use elsewhere::Fan;

        connector Sixteen<T> = Fan<T>(16);
    }
    reo! {
        use elsewhere::Fan;

        connector Between<T>(n: usize) = Fan<T>(n);
        connector Texts(n: usize) {
            input a: String; output o[n / 8]: String;
            a -> Between(n) -> o;
        }
    }
    let Sixteen { a, o } = Sixteen::new();
    assert_eq!((fill(&a, ['a']), each(&o)), (1, vec!['a'; 2]));
    let Texts { a, o } = Texts::new(16);
    assert_eq!((fill(&a, ["a".to_owned()]), each(&o).concat()), (1, "aa".to_owned()));
    assert!(
        refusal(Between::<Unique>::try_new(16)).contains("in `Fan`, the values that leave `a`")
    );
}

#[test]
fn any_other_type_is_refused_at_just_the_sizes_that_copy_it() {
    let elsewhere::Fan { a, o } = elsewhere::Fan::new(15);
    assert_eq!((fill(&a, [Unique(1)]), each(&o)), (1, vec![Unique(1)]));
    // The second connector has the layout of the first.
    assert!(elsewhere::Fan::<()>::try_new(16).is_ok());
    assert_eq!(
        refusal(elsewhere::Fan::<Unique>::try_new(16)),
        "cannot build `Fan`: the values that leave `a` must be copied, but their type, \
        `language::support::Unique`, is not known to be `Clone`; add the bound `T: Clone` to `Fan`"
    );
}

#[test]
fn each_kind_of_fan_out_is_refused_by_its_name() {
    reo! {
        connector Kinds(replicated: usize, spread: usize, unzipped: usize) {
            input a: Unique; input b: Unique; input pair: (u8, Unique);
            output xs[replicated / 8]: Unique; output ys[spread / 8]: Unique; output zs[unzipped / 8]: Unique;
            output bytes[2]: u8;
            a -> replicate() -> xs;
            b -> fifo1() -> ys;
            pair -> Split() -> (bytes, zs);
        }
        connector Split {
            input pair: (u8, Unique); output left: u8; output right: Unique;
            pair -> unzip() -> (left, right);
        }
    }
    assert!(Kinds::try_new(8, 8, 8).is_ok());
    for (built, node) in [
        (Kinds::try_new(16, 8, 8), "replicate()"),
        (Kinds::try_new(8, 16, 8), "fifo1()"),
        (Kinds::try_new(8, 8, 16), "Split()"),
    ] {
        let message = refusal(built);
        assert!(
            message.contains(&format!("leave `{node}`")) && message.contains("`Unique: Clone`")
        );
    }
}

#[test]
fn a_list_of_edges_may_fan_out() {
    reo! {
        connector Bytes(n: usize, edges: Vec<(usize, usize)>) {
            input a[n]: u8; output z[edges.len()]: u8;
            for i in 0..edges.len() { a[edges[i].0] -> fifo1() -> z[edges[i].1]; }
        }
    }
    let Bytes { a, z } = Bytes::new(2, vec![(0, 0), (1, 2), (1, 1)]);
    assert_eq!((fill(&a[1], [5]), each(&z)), (1, vec![5, 5]));
}

#[test]
fn a_closure_as_a_value_need_not_be_clone() {
    reo! {
        connector Deferred(n: usize) {
            input a: Unique; output o[n / 8]: usize;
            a -> map(|a| move || { let whole = a; whole.0 }) -> task;
            for i in 0..n / 8 { task -> fifo1() -> map(|task| task()) -> o[i]; }
        }
    }
    let Deferred { a, o } = Deferred::new(8);
    assert_eq!((fill(&a, [Unique(3)]), each(&o)), (1, vec![3]));
    assert!(refusal(Deferred::try_new(16)).contains("leave `task`"));
}

#[test]
fn neither_need_an_async_block_or_what_a_macro_writes() {
    macro_rules! later {
        ($value:expr) => {
            async move { $value }
        };
    }
    macro_rules! futures {
        ($name:ident, $($function:tt)*) => {
            reo! {
                connector $name(n: usize) {
                    input a: u8; output o[n / 8]: u8;
                    a -> map($($function)*) -> task;
                    for i in 0..n / 8 { task -> fifo1() -> map(done) -> o[i]; }
                }
            }
            let $name { a, o } = $name::new(8);
            assert_eq!((fill(&a, [3]), each(&o)), (1, vec![3]));
        };
    }
    futures!(Block, |a| async move { a });
    futures!(Macro, |a| later!(a));
}

#[test]
fn a_party_that_needs_a_copy_which_cannot_be_made_does_not_join() {
    reo! {
        use elsewhere::Fan;

        connector Hub<T> {
            input item: T;
            party takers: Taker(n: usize) {
                output o[n / 8]: T;
                let given;
                given -> Fan(n) -> o;
            }
            party hearers: Hearer(n: usize) {
                input quiet: ();
                output heard[n / 8 / 8]: T;
                quiet -> drain();
                for i in 0..n / 8 / 8 { item -> fifo1() -> heard[i]; }
            }
            item -> router() -> takers.given;
        }
        connector Same<T> = Hub<T>();
        connector Bytes = Hub<u8>();
    }
    let Same { item, takers, hearers } = Same::<Unique>::new();
    for (joined, node) in
        [(takers.join(16).map(drop), "`a`"), (hearers.join(64).map(drop), "`item`")]
    {
        let Err(JoinError::Invalid(cause)) = joined else { panic!("it gave {joined:?}") };
        assert!(cause.contains(node) && cause.contains("`T: Clone`"), "{cause}");
    }
    let (Taker { o }, _hearer) = (takers.join(8).unwrap(), hearers.join(0).unwrap());
    assert_eq!((fill(&item, [Unique(1)]), each(&o)), (1, vec![Unique(1)]));

    let Bytes { item, takers, hearers } = Bytes::new();
    let (Taker { o }, Hearer { heard, .. }) = (takers.join(16).unwrap(), hearers.join(64).unwrap());
    assert_eq!((fill(&item, [1]), each(&o), each(&heard)), (1, vec![1, 1], vec![1]));
}

#[test]
fn an_alias_knows_the_type_of_a_port_that_only_parties_have() {
    reo! {
        connector Echo<T> {
            party callers: Caller(n: usize) {
                input a: T; output o[n / 8]: T;
                for i in 0..n / 8 { a -> fifo1() -> o[i]; }
            }
        }
        connector Bytes = Echo<u8>();
    }
    let Bytes { callers } = Bytes::new();
    let Caller { a, o } = callers.join(16).unwrap();
    assert_eq!((fill(&a, [1]), each(&o)), (1, vec![1, 1]));
}

#[test]
fn a_user_knows_the_types_that_a_generic_part_makes_of_its_own() {
    mod inside {
        reo_rt::reo! {
            pub connector Lists<T>(n: usize) {
                input a: T; output o[n / 8]: usize;
                a -> gather() -> list;
                for i in 0..n / 8 { list -> fifo1() -> map(|list| list.len()) -> o[i]; }
            }
            pub connector Made<T: Default>(n: usize) {
                input a: (); output o[n / 8]: (); let made: (T, u8);
                a -> map(|()| Default::default()) -> made;
                for i in 0..n / 8 { made -> fifo1() -> signal() -> o[i]; }
            }
            pub connector Near(n: usize) = Lists<u8>(n);
        }
    }
    reo! {
        use inside::{Lists, Made};

        connector Between<T>(n: usize) = Lists<T>(n);
        connector Far(n: usize) = Between<String>(n);
        connector Part(n: usize) { input a: (); output o[n / 8]: (); a -> Made<u8>(n) -> o; }
    }
    let inside::Near { a, o } = inside::Near::new(16);
    assert_eq!((fill(&a, [7]), each(&o)), (1, vec![1, 1]));
    let Far { a, o } = Far::new(16);
    assert_eq!((fill(&a, ["a".to_owned()]), each(&o)), (1, vec![1, 1]));
    let Part { a, o } = Part::new(16);
    assert_eq!((fill(&a, [()]), each(&o).len()), (1, 2));
    assert!(refusal(Between::<Unique>::try_new(16)).ends_with("Vec<T>: Clone` to `Lists`"));
}

#[test]
fn a_constant_of_a_part_is_not_named_in_its_user() {
    reo! {
        connector Rows<T: Default, const N: usize>(n: usize) {
            input a: T; output o[n / 8]: (); output p[2]: (); let row: [T; N]; let pair: [Option<T>; N];
            a -> map(|_| ([(); N].map(|()| T::default()), [(); N].map(|()| Some(T::default())))) -> unzip() -> (row, pair);
            for i in 0..n / 8 { row -> fifo1() -> signal() -> o[i]; }
            for i in 0..2 { pair -> fifo1() -> signal() -> p[i]; }
        }
        connector Three<S: Default>(n: usize) = Rows<S, 3>(n);
    }
    assert_eq!(Three::<u8>::new(8).o.len(), 1);
}
