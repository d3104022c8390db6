//! Generics, parameters, arrays, loops, recursion and aliases.

use reo_rt::{Receiver, Sender, TrySendError, reo};

reo! {
    /// Uses `Alternator` before it is defined.
    pub connector Alternator3<T> = Alternator<T>(3);

    pub connector Alternator<T>(n: usize) {
        input tails[n]: T;
        output head: T;

        for i in 0..n {
            tails[i] -> x[i];
        }
        for i in 1..n {
            (tails[i - 1], tails[i]) -> sync_drain();
            x[i] -> fifo1() -> x[i - 1];
        }
        x[0] -> head;
    }

    connector Chain<T>(n: usize) {
        input a: T;
        output b: T;

        if n == 0 {
            a -> b;
        } else {
            a -> fifo1() -> Chain(n - 1) -> b;
        }
    }

    connector Chain5 = Chain<u8>(5);

    connector Copies<T>(n: usize) {
        input a: T;
        output bs[n]: T;

        for i in 0..n {
            a -> fifo1() -> bs[i];
        }
    }

    connector Pairs<U> {
        input a: U;
        output x: (U, ());
        output y: (U, ());

        a -> signal() -> unit;
        (a, unit) -> zip() -> Copies(2) -> (x, y);
    }
}

#[derive(Debug, PartialEq)]
struct Unique(u32);

fn fill<T: Send + 'static>(port: &Sender<T>, values: impl IntoIterator<Item = T>) -> usize {
    values.into_iter().map_while(|value| port.try_send(value).ok()).count()
}

fn drain<T: Send + 'static>(port: &Receiver<T>) -> Vec<T> {
    port.try_iter().collect()
}

#[test]
fn literal_sizes_give_arrays_and_others_give_vectors() {
    fn run(tails: Vec<Sender<Unique>>, head: &Receiver<Unique>) -> Vec<u32> {
        let sends = (0..).zip(&tails).map(|(i, tail)| tail.send_async(Unique(i)));
        let mut sends: Vec<_> = sends.collect();
        let waiting =
            sends.iter_mut().map(futures::FutureExt::now_or_never).filter(Option::is_none).count();
        assert_eq!(waiting, tails.len());
        drain(head).into_iter().map(|value| value.0).collect()
    }
    let fixed = Alternator3::new();
    let tails: [Sender<Unique>; 3] = fixed.tails;
    assert_eq!(run(tails.into(), &fixed.head), [0, 1, 2]);
    let sized = Alternator::new(4);
    assert_eq!(run(sized.tails, &sized.head), [0, 1, 2, 3]);
}

#[test]
fn definitions_may_be_recursive() {
    let (fixed, sized) = (Chain5::new(), Chain::new(7));
    assert_eq!((fill(&fixed.a, 0..), fill(&sized.a, 0..)), (5, 7));
    assert_eq!(fixed.a.try_send(9), Err(TrySendError::Full(9)));
    assert_eq!(drain(&fixed.b), [0, 1, 2, 3, 4]);
    assert_eq!(drain(&sized.b), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_part_passes_its_need_for_clone_on() {
    let Pairs { a, x, y } = Pairs::new();
    a.try_send("text".to_owned()).unwrap();
    assert_eq!(drain(&x), [("text".to_owned(), ())]);
    assert_eq!(drain(&y), [("text".to_owned(), ())]);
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

mod elsewhere {
    fn secret(value: u8) -> Wrapped {
        Wrapped(value + 1)
    }

    #[derive(Debug, PartialEq)]
    pub struct Wrapped(pub u8);

    reo_rt::reo! {
        use super::Chain;

        pub connector Secret(n: usize) {
            input a[n]: u8;
            output b: Wrapped;

            a -> map(secret) -> Chain(2) -> b;
        }
    }
}

#[test]
fn use_brings_in_a_definition_with_private_helpers() {
    reo! {
        use elsewhere::Secret as Renamed;

        connector Two = Renamed(2);
    }
    let Two { a: [first, second], b } = Two::new();
    assert_eq!((fill(&first, [1]), fill(&second, 5..)), (1, 1));
    assert_eq!(drain(&b), [elsewhere::Wrapped(2), elsewhere::Wrapped(6)]);
}
