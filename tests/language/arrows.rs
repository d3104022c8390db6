//! Nodes, arrays, tuples, loops and conditions.

use reo_rt::Receiver;

use crate::support::*;

fn each<const N: usize>(ports: &[Receiver<usize>; N]) -> [Vec<usize>; N] {
    ports.each_ref().map(drain)
}

both! {
    fn a_node_takes_from_one_arrow_and_gives_to_all() {
        reo! {
            connector C {
                input a: usize; input b: usize; output ys[2]: usize;
                a -> x; b -> x;
                x -> fifo(2) -> ys[0]; x -> fifo(3) -> ys[1];
            }
        }
        let C { a, b, ys } = C::new();
        assert_eq!((fill(&b, [1]), fill(&a, 2..)), (1, 1));
        assert_eq!(each(&ys), [[1, 2], [1, 2]]);
    }

    fn a_port_is_one_more_arrow_of_its_node() {
        reo! {
            connector C {
                input a: u8; input b: u8; output x: u8; output y: u8;
                b -> a -> x -> fifo(2) -> y;
            }
        }
        let C { a, b, x, y } = C::new();
        for (port, value) in [(&a, 1), (&b, 2)] {
            let send = pending(port.send_async(value));
            assert_eq!((drain(&x), done(send)), (vec![value], Ok(())));
        }
        assert_eq!(drain(&y), [1, 2]);
    }

    fn arrays_pair_replicate_and_merge() {
        reo! {
            connector C {
                input xs[2]: usize; input both: usize; output ys[2]: usize; output all: usize;
                let inner[2]: usize;
                xs -> inner;
                both -> inner;
                xs -> merged -> unbounded() -> all;
                for i in 0..2 { inner[i] -> unbounded() -> ys[i]; }
            }
        }
        let C { xs, both, ys, all } = C::new();
        assert_eq!([fill(&xs[1], [1]), fill(&both, [5]), fill(&xs[0], [0])], [1; 3]);
        assert_eq!((each(&ys), drain(&all)), ([vec![5, 0], vec![1, 5]], vec![1, 0]));
    }

    fn slices_and_tuples_rearrange() {
        reo! {
            connector C {
                input xs[4]: usize; output ys[4]: usize;
                (xs[3], xs[..1], xs[1..=2]) -> (z[0..2], z[2], z[3]);
                for i in 0..4 { z[i] -> fifo1() -> ys[i]; }
            }
        }
        let C { xs, ys } = C::new();
        (0..4).for_each(|i| xs[i].try_send(i).unwrap());
        assert_eq!(each(&ys), [[3], [0], [1], [2]]);
    }

    /// The first use matches port by port, so `a` is replicated; the second is flattened.
    fn a_tuple_matches_ports_or_else_is_flattened() {
        reo! {
            connector C {
                input a: usize; input b: usize; output x: Vec<usize>; output y: Vec<usize>;
                (a, b) -> Row() -> x;
                (b, a, b) -> Row() -> y;
            }
            connector Row {
                input pair[2]: usize; input last: usize; output row: Vec<usize>;
                (pair, last) -> gather() -> fifo1() -> row;
            }
        }
        let C { a, b, x, y } = C::new();
        let _send = pending(a.send_async(1));
        b.try_send(2).unwrap();
        assert_eq!((x.try_recv(), y.try_recv()), (Ok(vec![1, 1, 2]), Ok(vec![2, 1, 2])));
    }

    fn a_let_in_a_loop_is_fresh_and_an_undeclared_name_is_not() {
        reo! {
            connector C {
                input xs[2]: usize; output own[2]: usize; output common[2]: usize;
                for i in 0..2 {
                    let fresh;
                    xs[i] -> fresh -> unbounded() -> own[i];
                    xs[i] -> shared;
                    shared -> unbounded() -> common[i];
                }
            }
        }
        let C { xs, own, common } = C::new();
        xs[1].try_send(7).unwrap();
        assert_eq!((each(&own), each(&common)), ([vec![], vec![7]], [vec![7], vec![7]]));
    }

    fn indices_and_conditions_are_rust_expressions() {
        reo! {
            connector C {
                input xs[2 * 3]: usize; output ys[6]: usize;
                for row in 0..2 {
                    for column in (0..=2).rev() {
                        if row == 0 && column % 2 == 0 {
                            xs[column] -> fifo1() -> ys[column * 2];
                        } else if row == 0 {
                            xs[column] -> map(|x| x + 10) -> fifo1() -> ys[column * 2];
                        } else {
                            xs[3 + column] -> map(|x| x + 100 * column) -> fifo1() -> ys[column * 2 + row];
                        }
                    }
                }
            }
        }
        let C { xs, ys } = C::new();
        (0..6).for_each(|i| xs[i].try_send(i).unwrap());
        assert_eq!(each(&ys), [[0], [3], [11], [104], [2], [205]]);
    }

    fn a_let_states_a_type_that_nothing_else_would() {
        reo! {
            connector C {
                input text: &'static str; output is_byte: bool;
                let parsed: Result<u8, std::num::ParseIntError>;
                text -> map(str::parse) -> parsed -> map(|parsed| parsed.is_ok()) -> fifo(2) -> is_byte;
            }
        }
        let C { text, is_byte } = C::new();
        assert_eq!((fill(&text, ["255", "256"]), drain(&is_byte)), (2, vec![true, false]));
    }

    fn raw_identifiers_comments_and_trailing_commas_change_nothing() {
        reo! {
            connector C<T,>(r#size: usize,) where T: Copy, {
                r#in -> /* a queue */ fifo(size,) -> (r#x,);
                x -> r#type; // Ports may come last.
                input r#in: T;
                output r#type: T;
            }
        }
        let C { r#in, r#type } = C::new(2);
        assert_eq!((fill(&r#in, 0..), drain(&r#type)), (2, vec![0, 1]));
    }
}

#[test]
fn run_time_indices_may_call_any_function() {
    fn mirror(i: usize, n: usize) -> usize {
        n - 1 - i
    }
    reo_rt::reo! {
        connector C(n: usize, skipped: Vec<usize>) {
            input xs[n]: usize; output ys[n]: usize;
            for i in 0..n {
                if skipped.contains(&i) {
                    xs[i] -> filter(|_| false) -> ys[mirror(i, n)];
                } else {
                    xs[i] -> fifo1() -> ys[mirror(i, n)];
                }
            }
        }
    }
    let C { xs, ys } = C::new(3, vec![1]);
    (0..3).for_each(|i| xs[i].try_send(i).unwrap());
    assert_eq!(ys.iter().map(drain).collect::<Vec<_>>(), [vec![2], vec![], vec![0]]);
}
