//! The primitives that hold no values. Those that choose are in `choice`.

use std::sync::Arc;

use crate::support::*;

both! {
    fn a_plain_arrow_is_a_rendezvous() {
        reo! { connector C { input a: Unique; output b: Unique; a -> b; } }
        let C { a, b } = C::new();
        assert!(is_full(&a, Unique(0)) && is_empty(&b));
        let send = pending(a.send_async(Unique(1)));
        assert_eq!((drain(&b), done(send)), (vec![Unique(1)], Ok(())));
        let recv = pending(b.recv_async());
        a.try_send(Unique(2)).unwrap();
        assert_eq!(done(recv), Ok(Unique(2)));
    }

    fn detachable_passes_until_its_output_is_cut_off() {
        reo! {
            connector C {
                input a: u8; output b: u8; output other: u8;
                a -> detachable() -> b;
                a -> unbounded() -> other;
            }
        }
        let C { a, b, other } = C::new();
        assert!(is_full(&a, 0));
        let recv = pending(b.recv_async());
        a.try_send(1).unwrap();
        assert_eq!(done(recv), Ok(1));
        let send = pending(a.send_async(2));
        drop(b);
        assert_eq!((done(send), fill(&a, [3]), drain(&other)), (Ok(()), 1, vec![1, 2, 3]));
    }

    fn filter_drops_what_fails_and_makes_the_rest_wait() {
        reo! { connector C { input a: u8; output b: u8; a -> filter(|n| n % 2 == 0) -> b; } }
        let C { a, b } = C::new();
        assert_eq!(fill(&a, [1, 3, 4]), 2);
        let recv = pending(b.recv_async());
        assert_eq!((fill(&a, [5, 6]), done(recv)), (2, Ok(6)));
    }

    fn map_takes_map_ref_looks_and_signal_needs_nothing() {
        reo! {
            connector C {
                input a: Unique; output owned: Box<Unique>; output seen: usize; output unit: ();
                a -> map(Box::new) -> fifo1() -> owned;
                a -> map_ref(|value| value.0 + 1) -> fifo1() -> seen;
                a -> signal() -> fifo1() -> unit;
            }
        }
        let C { a, owned, seen, unit } = C::new();
        a.try_send(Unique(4)).unwrap();
        assert_eq!(drain(&owned), [Box::new(Unique(4))]);
        assert_eq!((drain(&seen), drain(&unit)), (vec![5], vec![()]));
    }

    fn scan_keeps_its_state() {
        reo! {
            connector C {
                input a: u32; output b: u32;
                a -> scan(100, |sum, n| { *sum += n; *sum }) -> fifo(2) -> b;
            }
        }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, [1, 2, 50]), drain(&b)), (2, vec![101, 103]));
        assert_eq!((fill(&a, [3]), drain(&b)), (1, vec![106]));
    }

    fn share_gives_everybody_the_same_value() {
        reo! {
            connector C {
                input a: Unique; output bs[2]: Arc<Unique>;
                a -> share() -> shared;
                for i in 0..2 { shared -> fifo1() -> bs[i]; }
            }
        }
        let C { a, bs } = C::new();
        a.try_send(Unique(1)).unwrap();
        let [first, second] = bs.map(|b| b.try_recv().unwrap());
        assert!(Arc::ptr_eq(&first, &second));
        assert_eq!(Arc::strong_count(&first), 2);
    }

    fn replicate_needs_all_its_outputs() {
        reo! { connector C { input a: u8; output bs[2]: u8; a -> replicate() -> bs; } }
        let C { a, bs } = C::new();
        let first = pending(bs[0].recv_async());
        assert!(is_full(&a, 1));
        let second = pending(bs[1].recv_async());
        a.try_send(2).unwrap();
        assert_eq!((done(first), done(second)), (Ok(2), Ok(2)));
    }

    fn route_waits_for_the_output_that_it_picks_modulo_their_number() {
        reo! { connector C { input a: usize; output bs[3]: usize; a -> route(|&n| n) -> bs; } }
        let C { a, bs } = C::new();
        for value in [0, 1, 5, usize::MAX] {
            let send = pending(a.send_async(value));
            assert!((0..3).all(|i| i == value % 3 || is_empty(&bs[i])));
            assert_eq!((bs[value % 3].try_recv(), done(send)), (Ok(value), Ok(())));
        }
    }

    fn zip_and_unzip_fire_all_their_ends_at_once() {
        reo! {
            connector C {
                input a: Unique; input b: char; output x: char; output y: Unique;
                (a, b) -> zip() -> map(|(a, b)| (b, a)) -> unzip() -> (x, y);
            }
        }
        let C { a, b, x, y } = C::new();
        let (send, recv) = (pending(a.send_async(Unique(1))), pending(x.recv_async()));
        assert!(is_full(&b, '?') && is_empty(&y));
        let other = pending(b.send_async('b'));
        assert_eq!((y.try_recv(), done(recv)), (Ok(Unique(1)), Ok('b')));
        assert_eq!((done(send), done(other)), (Ok(()), Ok(())));
    }

    fn gather_keeps_the_order_of_its_ends() {
        reo! {
            connector C {
                input xs[2]: Unique; input last: Unique; output all: Vec<Unique>;
                (xs, last) -> gather() -> fifo1() -> all;
            }
        }
        let C { xs, last, all } = C::new();
        let _last = pending(last.send_async(Unique(2)));
        let _first = pending(xs[0].send_async(Unique(0)));
        assert!(is_empty(&all));
        xs[1].try_send(Unique(1)).unwrap();
        assert_eq!(drain(&all), [[0, 1, 2].map(Unique)]);
    }

    fn sync_drain_needs_all_ends_whatever_their_types() {
        reo! { connector C { input a: u8; input b: Unique; (a, b) -> sync_drain(); } }
        let C { a, b } = C::new();
        assert!(is_full(&a, 0) && is_full(&b, Unique(0)));
        let send = pending(a.send_async(1));
        assert_eq!((fill(&b, (0..).map(Unique)), done(send)), (1, Ok(())));
    }

    fn async_drain_takes_one_end_in_a_step() {
        reo! {
            #[reo(allow(dead_port))]
            connector C {
                input a: u8; input b: Unique; input twice: u8;
                (a, b) -> async_drain();
                (twice, twice) -> async_drain();
            }
        }
        let C { a, b, twice } = C::new();
        assert_eq!((fill(&a, 0..3), fill(&b, [Unique(0)]), fill(&twice, [0])), (3, 1, 0));
    }

    fn drain_accepts_and_drops() {
        reo! { connector C { input a: Arc<()>; a -> drain(); } }
        let (C { a }, value) = (C::new(), Arc::new(()));
        assert_eq!(fill(&a, vec![value.clone(); 5]), 5);
        assert_eq!(Arc::strong_count(&value), 1);
    }

    fn seq_takes_its_ends_in_turn() {
        reo! { connector C { input a: u8; input b: char; input c: (); (a, b, c) -> seq(); } }
        let C { a, b, c } = C::new();
        let round = || [fill(&c, [(); 2]), fill(&b, ['x'; 2]), fill(&a, [0; 2])];
        assert_eq!([(); 4].map(|()| round()), [[0, 0, 1], [0, 1, 0], [1, 0, 1], [0, 1, 0]]);
    }

    fn repeat_always_offers() {
        reo! { connector C { output b: String; repeat("again".to_owned()) -> b; } }
        assert_eq!(C::new().b.try_iter().take(3).collect::<Vec<_>>(), ["again"; 3]);
    }
}
