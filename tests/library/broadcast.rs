//! The two broadcasts.

use reo_rt::connectors::{Broadcast, LossyBroadcast};

use crate::SIZES;
use crate::support::*;

#[test]
fn broadcast_loses_nothing_and_ends_with_its_input() {
    for n in SIZES {
        let Broadcast { item, outs } = Broadcast::new(n, 3);
        assert_eq!(fill(&item, 0..), 3);
        drop(item);
        assert!(outs.iter().all(|out| rest(out) == [0, 1, 2]));
    }
}

#[test]
fn a_send_that_waits_for_a_slow_reader_goes_on_when_it_leaves() {
    for n in SIZES {
        let Broadcast { item, mut outs } = Broadcast::new(n, 1);
        item.try_send(n).unwrap();
        while let Some(slow) = outs.pop() {
            assert!(outs.iter().all(|out| drain(out) == [outs.len() + 1]));
            let send = pending(item.send_async(outs.len()));
            drop(slow);
            assert_eq!(done(send).is_ok(), !outs.is_empty());
        }
    }
}

#[test]
fn lossy_broadcast_keeps_the_latest_for_each_reader() {
    for n in SIZES {
        let LossyBroadcast { item, mut outs } = LossyBroadcast::new(n + 1, 2);
        outs.pop();
        assert_eq!(fill(&item, 0..5), 5);
        assert_eq!(outs[0].try_recv(), Ok(3));
        drop(item);
        assert_eq!(rest(&outs[0]), [4]);
        assert!(outs[1..].iter().all(|out| rest(out) == [3, 4]));
    }
    let LossyBroadcast { item, outs } = LossyBroadcast::new(1, 1);
    assert_eq!((fill(&item, 0..3), drain(&outs[0])), (3, vec![2]));
    drop(outs);
    assert!(is_refused(&item, 3));
}
