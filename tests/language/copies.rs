//! When a value is moved, looked at or cloned.

use std::cell::Cell;
use std::sync::Arc;

use crate::support::*;

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

#[derive(Debug)]
struct Counted(u8);

impl Clone for Counted {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

/// The clones since the last call.
fn clones() -> usize {
    CLONES.take()
}

both! {
    /// Fig. 9.2 of Vinkhuijzen, "Reducing copying and network traffic in Reo circuits". A send gives
    /// its value away, which is the row put(ϕ): R_c readers that want a copy need R_c duplicates,
    /// the original among them. The table adds one if others want a reference; we need not, as they
    /// look within the step.
    fn k_takers_cost_k_minus_one_clones_whoever_else_looks() {
        reo! {
            connector C {
                input a: Counted; output takers[4]: Counted; output seen: u8;
                for i in 0..4 { a -> lossy() -> takers[i]; }
                a -> map_ref(|value| value.0) -> lossy() -> seen;
                a -> filter(|value| value.0 > 0) -> signal() -> drain();
                (a, a) -> sync_drain();
                a -> seq();
            }
        }
        let C { a, takers, seen } = C::new();
        for (k, has_looker) in (0..=4).flat_map(|k| [(k, false), (k, true)]) {
            let recvs: Vec<_> = takers[..k].iter().map(|taker| pending(taker.recv_async())).collect();
            let looker = has_looker.then(|| pending(seen.recv_async()));
            a.try_send(Counted(7)).unwrap();
            assert_eq!(clones(), k.saturating_sub(1), "{k} takers");
            assert!(recvs.into_iter().all(|recv| done(recv).unwrap().0 == 7));
            assert!(looker.is_none_or(|looker| done(looker) == Ok(7)));
        }
    }

    /// The first row, put(&), in which the writer keeps its value: R_c + 1 duplicates.
    fn a_part_that_keeps_its_value_clones_once_for_each_taker() {
        reo! {
            connector C {
                input a: Counted; output takers[2]: Counted; output seen: u8; output same: Counted;
                a -> variable() -> router() -> (taken, looked);
                taken -> takers;
                looked -> map_ref(|value| value.0) -> seen;
                repeat(Counted(1)) -> same;
            }
        }
        let C { a, takers, seen, same } = C::new();
        assert_eq!((fill(&a, [1, 2].map(Counted)), seen.try_recv(), clones()), (2, Ok(2), 0));
        let _recv = pending(takers[0].recv_async());
        assert_eq!((takers[1].try_recv().unwrap().0, clones()), (2, 2));
        assert_eq!((same.try_recv().unwrap().0, clones()), (1, 1));
    }

    fn only_a_step_that_fires_clones_and_only_for_branches_that_pass() {
        reo! {
            connector C {
                input a: Counted; output bs[3]: Counted;
                for i in 0..3 { a -> filter(|value| usize::from(value.0) > i) -> fifo1() -> bs[i]; }
            }
        }
        let C { a, bs } = C::new();
        for takers in 0..=3 {
            a.try_send(Counted(takers)).unwrap();
            assert!(takers == 0 || is_full(&a, Counted(3)));
            assert_eq!(clones(), usize::from(takers.saturating_sub(1)));
            assert_eq!(bs.iter().flat_map(drain).count(), usize::from(takers));
        }
    }

    fn a_value_with_one_taker_need_not_be_clone() {
        reo! {
            connector C<T> {
                input xs[2]: T; output ys[2]: T;
                xs -> priority() -> x -> filter(|_| true) -> detachable() -> fifo(2) -> y;
                x -> signal() -> drain();
                x -> map_ref(|_| 0) -> drain();
                (x, x) -> sync_drain();
                y -> route(|_| 1) -> (ys[0], z);
                z -> lossy() -> overwrite(1) -> router() -> ys;
            }
        }
        let C { xs, ys } = C::new();
        assert_eq!((fill(&xs[1], [Unique(1)]), drain(&ys[1])), (1, vec![Unique(1)]));
    }

    fn a_guard_sees_through_zip_and_a_refused_send_gets_its_value_back() {
        reo! {
            connector C {
                input a: Unique; input b: Unique; output pair: (Unique, Unique);
                (a, b) -> zip() -> filter(|(a, b)| a < b) -> pair;
            }
        }
        let C { a, b, pair } = C::new();
        let send = pending(a.send_async(Unique(5)));
        assert_eq!(b.try_send(Unique(6)).unwrap_err().into_inner(), Unique(6));
        assert_eq!((b.try_send(Unique(4)), done(send)), (Ok(()), Ok(())));
        let sends = [pending(a.send_async(Unique(1))), pending(b.send_async(Unique(2)))];
        assert_eq!((drain(&pair), sends.map(done)), (vec![(Unique(1), Unique(2))], [Ok(()), Ok(())]));
    }

    fn a_guard_sees_through_unzip_gather_and_share() {
        reo! {
            connector C {
                input pair: (Unique, Unique); output ys[2]: Arc<Vec<Unique>>;
                pair -> unzip() -> (left, right);
                (right, left) -> gather() -> share() -> route(|both| both[0].0) -> ys;
            }
        }
        let C { pair, ys } = C::new();
        let recv = pending(ys[1].recv_async());
        let refused = pair.try_send((Unique(1), Unique(2))).unwrap_err();
        assert_eq!(refused.into_inner(), (Unique(1), Unique(2)));
        pair.try_send((Unique(2), Unique(3))).unwrap();
        assert_eq!(*done(recv).unwrap(), [Unique(3), Unique(2)]);
    }

    fn a_guard_sees_the_result_of_map_ref() {
        reo! {
            connector C {
                input a: Unique; output b: Unique; output large: usize;
                a -> map_ref(|a| a.0 * 2) -> filter(|&twice| twice > 10) -> fifo1() -> large;
                a -> unbounded() -> b;
            }
        }
        let C { a, b, large } = C::new();
        assert_eq!(fill(&a, [5, 6, 1, 7].map(Unique)), 3);
        assert_eq!((drain(&large), drain(&b)), (vec![12], [5, 6, 1].map(Unique).into()));
    }

    fn a_guard_behind_zip_takes_no_copy() {
        reo! {
            connector C {
                input a: Counted; output pair: (Counted, u8); output copy: Counted;
                repeat(0) -> tag;
                (a, tag) -> zip() -> filter(|(value, _)| value.0 > 0) -> fifo1() -> pair;
                a -> unbounded() -> copy;
            }
        }
        let C { a, pair, copy } = C::new();
        a.try_send(Counted(1)).unwrap();
        assert_eq!(clones(), 1);
        assert!(is_full(&a, Counted(2)));
        assert_eq!((clones(), drain(&pair).len(), drain(&copy).len()), (0, 1, 1));
    }
}

#[test]
fn run_time_sizes_clone_as_little_as_known_ones() {
    use reo_rt::connectors::{LateAsyncReplicator, LateAsyncRouter};

    for n in [1, 2, 50] {
        let LateAsyncReplicator { tail, heads } = LateAsyncReplicator::new(n);
        tail.try_send(Counted(0)).unwrap();
        assert_eq!((heads.iter().flat_map(drain).count(), clones()), (n, n - 1));
        let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(n);
        assert_eq!(fill(&tail, (0..).map(Unique)), n);
        assert_eq!(heads.iter().flat_map(drain).count(), n);
    }
}
