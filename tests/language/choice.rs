//! Which of several enabled steps fires: by preference, and otherwise fairly.

use reo_rt::{Receiver, Sender};

use crate::support::*;

const ROUNDS: usize = 200;

/// How often each input gets through when all of them always have a send waiting.
fn wins<const N: usize>(inputs: &[Sender<usize>; N], out: &Receiver<usize>) -> [usize; N] {
    let offer = |i: usize| pending(inputs[i].send_async(i));
    let (mut sends, mut wins) = (std::array::from_fn::<_, N, _>(offer), [0; N]);
    for _ in 0..ROUNDS {
        let winner = out.try_recv().unwrap();
        done(std::mem::replace(&mut sends[winner], offer(winner))).unwrap();
        wins[winner] += 1;
    }
    wins
}

/// How many values each output gets when all of them always have a receive waiting.
fn shares<const N: usize>(input: &Sender<usize>, outs: &[Receiver<usize>; N]) -> [usize; N] {
    let mut shares = [0; N];
    for round in 0..ROUNDS {
        let recvs = outs.each_ref().map(|out| pending(out.recv_async()));
        input.try_send(round).unwrap();
        for (share, recv) in shares.iter_mut().zip(recvs) {
            *share += usize::from(recv.withdraw().is_some());
        }
    }
    shares
}

/// Fairness promises no ratio, but a share this small would be starvation in practice.
#[track_caller]
fn assert_fair<const N: usize>(counts: [usize; N]) {
    assert!(counts.iter().all(|&count| count >= ROUNDS / 25), "{counts:?}");
}

both! {
    fn merge_is_fair() {
        reo! { connector C { input xs[3]: usize; output y: usize; xs -> merge() -> y; } }
        let C { xs, y } = C::new();
        assert_fair(wins(&xs, &y));
    }

    fn nested_merges_are_fair() {
        reo! {
            connector C {
                input xs[5]: usize; output y: usize;
                (xs[0], xs[1]) -> merge() -> inner;
                (inner, xs[2]) -> merge() -> left;
                (xs[3], xs[4]) -> right;
                (left, right) -> merge() -> y;
            }
        }
        let C { xs, y } = C::new();
        assert_fair(wins(&xs, &y));
    }

    fn a_merge_is_fair_when_a_buffer_sets_the_pace() {
        reo! {
            connector C {
                input xs[3]: usize; output y: usize;
                xs[0] -> fifo1_full(0) -> merged;
                xs[1..] -> merged -> fifo1_full(0) -> y;
            }
        }
        let C { xs, y } = C::new();
        let _sends: Vec<_> = (0..3 * ROUNDS).map(|k| pending(xs[k % 3].send_async(k % 3))).collect();
        let mut wins = [0; 3];
        y.try_iter().take(ROUNDS).for_each(|winner| wins[winner] += 1);
        assert_fair(wins);
    }

    fn nested_routers_are_fair_and_give_each_value_once() {
        reo! {
            connector C {
                input x: usize; output ys[4]: usize;
                x -> router() -> (ys[0], on);
                on -> router() -> ys[1..];
            }
        }
        let C { x, ys } = C::new();
        assert!(is_full(&x, 0));
        let shares = shares(&x, &ys);
        assert_eq!(shares.iter().sum::<usize>(), ROUNDS);
        assert_fair(shares);
    }

    /// Two choices of one step must not fall into lockstep, and so leave out a pairing for ever.
    fn a_merge_into_a_router_starves_no_end() {
        reo! {
            connector C {
                input xs[2]: usize; input go: usize; output ys[2]: usize;
                xs -> merged -> router() -> ys;
                (merged, go) -> sync_drain();
            }
        }
        let C { xs, go, ys } = C::new();
        let mut sends: Vec<_> = (0..2 * ROUNDS).map(|k| pending(xs[k % 2].send_async(k))).collect();
        assert_fair(shares(&go, &ys));
        let mut wins = [0; 2];
        while let Some(send) = sends.pop() {
            wins[sends.len() % 2] += usize::from(send.withdraw().is_none());
        }
        assert_fair(wins);
    }

    fn priority_takes_the_first_that_can_fire() {
        reo! { connector C { input xs[3]: usize; output y: usize; xs -> priority() -> y; } }
        let C { xs, y } = C::new();
        assert_eq!(wins(&xs, &y), [ROUNDS, 0, 0]);
        let _sends = [2, 0, 1, 0].map(|i| pending(xs[i].send_async(i)));
        assert_eq!(drain(&y), [0, 0, 1, 2]);
    }

    fn priority_passes_over_an_input_whose_step_is_not_enabled() {
        reo! {
            connector C {
                input xs[2]: usize; input gate: (); output y: usize;
                xs -> priority() -> y;
                (xs[0], gate) -> sync_drain();
            }
        }
        let C { xs, gate, y } = C::new();
        let _sends = [0, 1, 1].map(|i| pending(xs[i].send_async(i)));
        assert_eq!(y.try_recv(), Ok(1));
        let _open = pending(gate.send_async(()));
        assert_eq!(drain(&y), [0, 1]);
    }

    fn a_merge_behind_a_priority_stays_fair() {
        reo! {
            connector C {
                input xs[3]: usize; output y: usize;
                xs[..2] -> urgent;
                (urgent, xs[2]) -> priority() -> y;
            }
        }
        let C { xs, y } = C::new();
        let [first, second, last] = wins(&xs, &y);
        assert_fair([first, second]);
        assert_eq!(last, 0);
    }

    fn opposite_priorities_take_turns() {
        reo! {
            connector C {
                input xs[2]: usize; output y: usize;
                xs -> priority() -> y;
                (xs[1], xs[0]) -> priority() -> drain();
            }
        }
        let C { xs, y } = C::new();
        assert_fair(wins(&xs, &y));
    }

    fn lossy_drops_only_what_cannot_pass() {
        reo! {
            connector C {
                input a: u8; output direct: u8; output buffered: u8;
                a -> lossy() -> direct;
                a -> lossy() -> lossy() -> fifo1() -> buffered;
            }
        }
        let C { a, direct, buffered } = C::new();
        for _ in 0..20 {
            a.try_send(1).unwrap();
            let recv = pending(direct.recv_async());
            assert_eq!((fill(&a, [2, 3]), done(recv), drain(&buffered)), (2, Ok(2), vec![1]));
        }
    }

    fn lossy_sees_through_guards_and_choices() {
        reo! {
            connector C {
                input a: usize; output ys[2]: usize;
                a -> lossy() -> route(|&n| n) -> (x[0], x[1]);
                x[0] -> fifo1() -> ys[0];
                x[1] -> router() -> (x[2], x[3]);
                x[2] -> fifo1() -> ys[1];
                x[3] -> fifo1() -> ys[1];
            }
        }
        let C { a, ys } = C::new();
        assert_eq!(fill(&a, [0, 2, 1, 1, 3]), 5);
        assert_eq!(ys.each_ref().map(drain), [vec![0], vec![1, 1]]);
    }

    /// Only one of the two can pass in a step, as they meet in a merge.
    fn rival_lossy_channels_take_turns_and_never_both_drop() {
        reo! {
            connector C {
                input a: (); output y: usize;
                for i in 0..2 { a -> lossy() -> map(|()| i) -> merged; }
                merged -> fifo1() -> y;
            }
        }
        let C { a, y } = C::new();
        let mut wins = [0; 2];
        for _ in 0..ROUNDS {
            a.try_send(()).unwrap();
            wins[y.try_recv().unwrap()] += 1;
        }
        assert_fair(wins);
    }
}
