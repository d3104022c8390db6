//! Generics, parameters, sizes, recursion and aliases.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use reo_rt::{Receiver, Sender, reo};

use crate::support::*;

reo! {
    /// Uses `Chain` before it is defined.
    connector Chain5 = Chain<u8>(5);

    connector Chain<T>(n: usize) {
        input a: T;
        output b: T;

        if n == 0 {
            a -> b;
        } else {
            a -> fifo1() -> Chain(n - 1) -> b;
        }
    }

    connector Copies<T>(n: usize) {
        input a: T;
        output bs[n]: T;

        for i in 0..n {
            a -> fifo1() -> bs[i];
        }
    }
}

#[test]
fn literal_sizes_give_arrays_and_others_give_vectors() {
    const SIX: usize = 6;
    reo! {
        use self::Copies;

        connector Literal = Copies<u8>(2 * (4 - 1));
        connector Constant = Copies<u8>(SIX);
    }
    let (literal, constant, parameter) = (Literal::new(), Constant::new(), Copies::new(6));
    let array: [Receiver<u8>; 6] = literal.bs;
    let all: [(Sender<u8>, Vec<Receiver<u8>>); 3] =
        [(literal.a, array.into()), (constant.a, constant.bs), (parameter.a, parameter.bs)];
    for (a, bs) in all {
        assert_eq!(fill(&a, 7..), 1);
        assert_eq!(bs.iter().flat_map(drain).collect::<Vec<_>>(), [7; 6]);
    }
}

#[test]
fn definitions_may_be_recursive() {
    let (fixed, sized) = (Chain5::new(), Chain::new(7));
    assert_eq!((fill(&fixed.a, 0..), fill(&sized.a, 0..)), (5, 7));
    assert_eq!(drain(&fixed.b), [0, 1, 2, 3, 4]);
    assert_eq!(drain(&sized.b), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn recursion_may_split_an_array() {
    reo! {
        connector Tree<T>(n: usize) {
            input leaves[n]: T; output root: T;
            if n == 1 {
                leaves[0] -> root;
            } else {
                leaves[..n / 2] -> Tree(n / 2) -> root;
                leaves[n / 2..] -> Tree(n - n / 2) -> root;
            }
        }
    }
    let Tree { leaves, root } = Tree::new(11);
    for (i, leaf) in leaves.iter().enumerate() {
        let _send = pending(leaf.send_async(Unique(i)));
        assert_eq!(drain(&root), [Unique(i)]);
    }
}

#[test]
fn parameters_reach_closures_in_any_order_of_statements() {
    reo! {
        pub connector Labels<T, U>(n: usize, prefix: String, convert: impl Fn(T) -> U, weights: Vec<usize>)
        where
            U: ToString,
        {
            input a: T;
            output outs[n]: String;

            for i in (0..n).rev() {
                let own;
                length -> map(|len| format!("{prefix}{i}:{}", len.pow(2))) -> own;
                own -> fifo(weights[i]) -> outs[i];
            }
            text -> map(|text| text.len()) -> length;
            a -> map(convert) -> map(|value| value.to_string()) -> text;
        }
    }
    let Labels { a, outs } = Labels::new(2, "#".into(), |value: u32| value * 10, vec![3, 2]);
    assert_eq!(fill(&a, [1, 22, 333]), 2);
    assert_eq!(drain(&outs[0]), ["#0:4", "#0:9"]);
    assert_eq!(drain(&outs[1]), ["#1:4", "#1:9"]);
}

both! {
    fn generics_that_no_port_mentions_go_on_new() {
        reo! {
            connector C<T: std::str::FromStr> {
                input text: &'static str; output valid: &'static str;
                text -> filter(|text| text.parse::<T>().is_ok()) -> unbounded() -> valid;
            }
        }
        for (C { text, valid }, expected) in [(C::new::<u8>(), "1"), (C::new::<bool>(), "true")] {
            assert_eq!((fill(&text, ["1", "true"]), drain(&valid)), (2, vec![expected]));
        }
    }

    fn const_generics_and_associated_types_are_rusts() {
        reo! {
            connector C<I: Iterator, const N: usize> {
                input a: I; output b: [Option<I::Item>; N];
                a -> map(|mut items| std::array::from_fn(|_| items.next())) -> fifo(N) -> b;
            }
        }
        let C { a, b } = C::<_, 2>::new();
        assert_eq!(fill(&a, [0..1, 5..9, 0..0]), 2);
        assert_eq!(drain(&b), [[Some(0), None], [Some(5), Some(6)]]);
    }

    fn a_part_takes_explicit_generics() {
        reo! {
            connector C { input a: (); output b: usize; a -> SizeOf<u32>() -> fifo1() -> b; }
            connector SizeOf<T> { input a: (); output b: usize; a -> map(|()| size_of::<T>()) -> b; }
        }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, [()]), drain(&b)), (1, vec![4]));
    }

    fn a_parameter_used_once_is_moved() {
        reo! {
            connector C(first: Unique, step: Unique) {
                input a: Unique; output b: Unique;
                a -> map(|a| Unique(a.0 + step.0)) -> fifo1_full(first) -> b;
            }
        }
        let C { a, b } = C::new(Unique(1), Unique(10));
        assert_eq!((drain(&b), fill(&a, [Unique(2)]), drain(&b)), (vec![Unique(1)], 1, vec![Unique(12)]));
    }

    fn arguments_are_evaluated_once_for_each_instance_in_new() {
        reo! {
            connector C(next: Arc<AtomicUsize>) {
                output bs[3]: usize;
                for i in 0..3 { Always(next.fetch_add(1, Relaxed)) -> bs[i]; }
            }
            connector Always(value: usize) { output b: usize; repeat(value) -> b; }
        }
        let next = Arc::new(AtomicUsize::new(0));
        let C { bs } = C::new(next.clone());
        assert_eq!(next.load(Relaxed), 3);
        assert_eq!(bs.iter().cycle().take(6).flat_map(Receiver::try_recv).collect::<Vec<_>>(), [0, 1, 2, 0, 1, 2]);
    }

    fn each_use_of_a_definition_has_its_own_state() {
        reo! {
            connector C { input a: u8; output b: u8; a -> Sum() -> Sum() -> unbounded() -> b; }
            connector Sum { input a: u8; output b: u8; a -> scan(0, |sum, n| { *sum += n; *sum }) -> b; }
        }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, [1; 4]), drain(&b)), (4, vec![1, 3, 6, 10]));
    }

    fn an_alias_fixes_some_arguments_and_passes_others_on() {
        reo! {
            connector Doubled(capacity: usize) = Mapped<u8, u8>(capacity, |n| 2 * n);
            connector Mapped<T, U>(capacity: usize, f: impl Fn(T) -> U) {
                input a: T; output b: U;
                a -> map(f) -> fifo(capacity) -> b;
            }
        }
        let Doubled { a, b } = Doubled::new(2);
        assert_eq!((fill(&a, 1..), drain(&b)), (2, vec![2, 4]));
    }

    fn a_part_passes_its_need_for_clone_on() {
        reo! {
            connector Pairs<U> {
                input a: U; output x: (U, ()); output y: (U, ());
                a -> signal() -> unit;
                (a, unit) -> zip() -> Copies(2) -> (x, y);
            }
            use self::Copies;
        }
        let Pairs { a, x, y } = Pairs::new();
        a.try_send("text".to_owned()).unwrap();
        assert_eq!([drain(&x), drain(&y)], [[("text".to_owned(), ())], [("text".to_owned(), ())]]);
    }

    fn a_definition_shadows_a_primitive() {
        reo! {
            connector C { input a: u8; output b: u8; a -> lossy() -> b; }
            #[allow(non_camel_case_types)]
            connector lossy { input a: u8; output b: u8; a -> fifo(2) -> b; }
        }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, 0..9), drain(&b)), (2, vec![0, 1]));
    }
}
