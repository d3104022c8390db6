//! The primitives that hold values.

use crate::support::*;

both! {
    fn fifo1_holds_one_value() {
        reo! { connector C { input a: Unique; output b: Unique; a -> fifo1() -> b; } }
        let C { a, b } = C::new();
        assert!(is_empty(&b));
        assert_eq!((fill(&a, (1..).map(Unique)), drain(&b)), (1, vec![Unique(1)]));
    }

    fn some_buffers_start_with_values() {
        reo! {
            connector C {
                input a: u8; output b: u8; input c: u8; output d: u8;
                a -> fifo1_full(9) -> b;
                c -> fifo_from(3, [7, 8]) -> d;
            }
        }
        let C { a, b, c, d } = C::new();
        assert_eq!((fill(&a, 0..), drain(&b), fill(&a, 0..)), (0, vec![9], 1));
        assert_eq!((fill(&c, 0..), drain(&d), fill(&c, 0..)), (1, vec![7, 8, 0], 3));
    }

    fn queues_keep_their_order_up_to_their_capacity() {
        reo! {
            connector C(capacity: usize) {
                input a: u32; output b: u32; input c: u32; output d: u32;
                a -> fifo(capacity) -> b;
                c -> unbounded() -> d;
            }
        }
        for capacity in [1, 2, 100] {
            let C { a, b, c, d } = C::new(capacity);
            assert_eq!((fill(&a, 0..), b.try_recv()), (capacity, Ok(0)));
            assert_eq!(fill(&a, capacity as u32..), 1);
            assert!(b.try_iter().eq(1..=capacity as u32));
            assert_eq!(fill(&c, 0..1000), 1000);
            assert!(d.try_iter().eq(0..1000));
        }
    }

    fn overwrite_drops_its_oldest() {
        reo! { connector C { input a: usize; output b: Unique; a -> map(Unique) -> overwrite(2) -> b; } }
        let C { a, b } = C::new();
        assert_eq!((fill(&a, 0..5), drain(&b)), (5, vec![Unique(3), Unique(4)]));
    }

    fn variable_gives_its_latest_value_again_and_again() {
        reo! { connector C { input a: u8; output b: u8; a -> variable() -> b; } }
        let C { a, b } = C::new();
        assert!(is_empty(&b));
        assert_eq!(fill(&a, 1..=3), 3);
        drop(a);
        assert_eq!([b.try_recv(), b.try_recv()], [Ok(3); 2]);
    }

    /// Each output is tied to its input, so it could fire only by a hand-over within one step.
    fn no_buffer_hands_over_in_the_step_that_writes_it() {
        reo! {
            #[reo(allow(dead_port, deadlock))]
            connector C {
                input xs[5]: u8; output ys[5]: u8;
                xs[0] -> fifo1() -> ys[0];
                xs[1] -> fifo(2) -> ys[1];
                xs[2] -> unbounded() -> ys[2];
                xs[3] -> overwrite(2) -> ys[3];
                xs[4] -> variable() -> ys[4];
                for i in 0..5 { (xs[i], ys[i]) -> sync_drain(); }
            }
        }
        let C { xs, ys } = C::new();
        for (x, y) in xs.iter().zip(&ys) {
            let mut recv = y.recv_async();
            let _ = futures::FutureExt::now_or_never(&mut recv);
            assert!(x.try_send(1).is_err());
        }
    }

    fn a_full_queue_is_read_and_then_written_in_one_step_but_fifo1_is_not() {
        reo! {
            #[reo(allow(dead_port))]
            connector C {
                input a: u8; output delayed: u8; input b: u8; output stuck: u8;
                a -> fifo_from(1, [0]) -> late;
                (a, late) -> sync_drain();
                late -> unbounded() -> delayed;
                b -> fifo1_full(0) -> never;
                (b, never) -> sync_drain();
                never -> unbounded() -> stuck;
            }
        }
        let C { a, delayed, b, stuck } = C::new();
        assert_eq!((fill(&a, 1..=3), drain(&delayed)), (3, vec![0, 1, 2]));
        assert_eq!((fill(&b, 1..=3), drain(&stuck)), (0, vec![]));
    }

    fn a_variable_is_read_and_then_written_in_one_step() {
        reo! {
            connector C {
                input set: u8; input swap: u8; output old: u8;
                (set, swap) -> variable() -> read -> unbounded() -> old;
                (swap, read) -> sync_drain();
            }
        }
        let C { set, swap, old } = C::new();
        assert!(is_full(&swap, 0));
        set.try_send(1).unwrap();
        assert_eq!((fill(&swap, [2, 3]), drain(&old)), (2, vec![1, 2]));
    }
}
