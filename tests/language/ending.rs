//! What closed ports do to the others.

use std::sync::Arc;

use crate::support::*;

both! {
    fn a_port_closes_with_its_last_handle_or_on_close() {
        reo! { connector C { input xs[2]: u8; output ys[2]: u8; xs -> ys; } }
        let C { xs: [dropped, closed], ys } = C::new();
        let twins = (dropped.clone(), closed.clone());
        drop(dropped);
        assert!(is_empty(&ys[0]));
        drop(twins.0);
        closed.close();
        assert!(ys.iter().all(|y| rest(y).is_empty()) && is_refused(&twins.1, 0));
    }

    fn buffered_values_still_arrive() {
        reo! { connector C { input a: u8; output b: u8; a -> fifo(2) -> map(|n| n + 1) -> fifo1() -> b; } }
        let C { a, b } = C::new();
        assert_eq!(fill(&a, 0..), 3);
        drop(a);
        assert_eq!(rest(&b), [1, 2, 3]);
    }

    fn a_merge_ends_with_its_last_input_and_a_zip_with_its_first() {
        reo! {
            connector C {
                input xs[2]: u8; output any: u8; input zs[2]: Unique; output all: (Unique, Unique);
                xs -> any;
                (zs[0], zs[1]) -> zip() -> all;
            }
        }
        let C { xs, any, zs, all } = C::new();
        let recv = pending(any.recv_async());
        xs[0].close();
        let recv = pending(recv);
        xs[1].close();
        assert!(done(recv).is_err());
        let send = pending(zs[0].send_async(Unique(1)));
        zs[1].close();
        assert_eq!((done(send).unwrap_err().0, rest(&all)), (Unique(1), vec![]));
    }

    fn a_send_that_route_steers_to_a_closed_port_fails_alone() {
        reo! { connector C { input a: usize; output bs[2]: usize; a -> route(|&n| n) -> bs; } }
        let C { a, bs } = C::new();
        let [doomed, behind] = [0, 1].map(|n| pending(a.send_async(n)));
        bs[0].close();
        assert_eq!(done(doomed).unwrap_err().0, 0);
        assert_eq!((drain(&bs[1]), done(behind)), (vec![1], Ok(())));
        assert!(is_refused(&a, 2) && is_full(&a, 3));
    }

    fn such_a_value_at_the_head_of_a_queue_stops_it_for_good() {
        reo! { connector C { input a: usize; output bs[2]: usize; a -> fifo(3) -> route(|&n| n) -> bs; } }
        let C { a, bs } = C::new();
        assert_eq!(fill(&a, [1, 0, 3]), 3);
        bs[0].close();
        assert_eq!(rest(&bs[1]), [1]);
        assert!(fill(&a, [5, 7]) <= 1 && is_refused(&a, 9));
    }

    fn a_filter_takes_what_it_drops_after_its_output_has_closed() {
        reo! {
            connector C {
                input a: u8; output large: u8; output all: u8;
                a -> filter(|&n| n > 5) -> large;
                a -> unbounded() -> all;
            }
        }
        let C { a, large, all } = C::new();
        drop(large);
        assert!(is_refused(&a, 6));
        assert_eq!((fill(&a, [5]), drain(&all)), (1, vec![5]));
    }

    fn a_queue_that_is_cut_off_drops_its_values_and_is_fed_no_more() {
        reo! {
            connector C {
                input a: Arc<()>; output bs[2]: Arc<()>;
                a -> router() -> x[0..2];
                for i in 0..2 { x[i] -> fifo1() -> fifo(2) -> bs[i]; }
            }
        }
        let (C { a, bs }, value) = (C::new(), Arc::new(()));
        assert_eq!(fill(&a, std::iter::repeat(value.clone())), 6);
        bs[0].close();
        assert_eq!((Arc::strong_count(&value), drain(&bs[1]).len()), (4, 3));
        assert_eq!(fill(&a, std::iter::repeat(value)), 3);
    }

    fn closing_an_input_cuts_nothing_off() {
        reo! {
            connector C {
                input a: u8; input gate: (); output b: u8; output idle: u8;
                a -> fifo(2) -> b;
                (b, gate) -> sync_drain();
                repeat(0) -> idle;
            }
        }
        let C { a, gate, b, idle } = C::new();
        drop((gate, idle));
        assert_eq!((rest(&b), fill(&a, 0..)), (vec![], 2));
        assert!(is_refused(&a, 2));
    }

    fn overwrite_variable_and_tokens_are_never_cut_off() {
        reo! {
            connector C {
                input a: u8; output bs[3]: u8; output tick: u8;
                a -> overwrite(1) -> bs[0];
                a -> variable() -> bs[1];
                a -> unbounded() -> bs[2];
                a -> fifo(2) -> token;
                repeat(0) -> tick;
                (token, tick) -> sync_drain();
            }
        }
        let C { a, bs: [first, second, third], tick } = C::new();
        drop((first, second, tick));
        assert_eq!((fill(&a, 0..), rest(&third)), (2, vec![0, 1]));
    }

    fn every_send_fails_once_all_outputs_are_closed() {
        reo! {
            connector C {
                input a: u8; input aside: u8; output b: u8;
                a -> lossy() -> b;
                aside -> drain();
            }
        }
        let C { a, aside, b } = C::new();
        assert_eq!((fill(&a, [0]), fill(&aside, [0])), (1, 1));
        drop(b);
        assert!(is_refused(&a, 1) && is_refused(&aside, 1));
    }
}
