//! Scatter, gather and all-reduce.

use reo_rt::connectors::{AllReduce, Gather, Scatter};

use crate::SIZES;
use crate::support::*;

#[test]
fn scatter_cuts_any_length_into_even_chunks() {
    for n in SIZES {
        let Scatter { item, outs } = Scatter::new(n);
        for len in 0..3 * n {
            item.try_send((0..len).map(Unique).collect()).unwrap();
            let chunks: Vec<Vec<Unique>> = outs.iter().map(|out| out.try_recv().unwrap()).collect();
            assert!((0..n).all(|i| chunks[i].len() == len / n + usize::from(i < len % n)));
            assert!(chunks.into_iter().flatten().eq((0..len).map(Unique)));
        }
        drop(item);
        assert!(outs.iter().all(|out| rest(out).is_empty()));
    }
}

#[test]
fn gather_ends_with_the_last_whole_round() {
    for n in SIZES {
        let Gather { items, out } = Gather::new(n);
        for (i, item) in items.iter().enumerate().rev() {
            assert!(is_empty(&out));
            item.try_send(Unique(i)).unwrap();
        }
        items[0].close();
        assert_eq!(rest(&out), [(0..n).map(Unique).collect::<Vec<_>>()]);
    }
}

#[test]
fn all_reduce_folds_in_the_order_of_the_parties() {
    for n in SIZES {
        let AllReduce { items, outs } = AllReduce::new(n, |left: String, right| left + &right);
        for first in [0, 1] {
            for (i, item) in items.iter().enumerate().rev() {
                assert!(outs.iter().all(is_empty));
                item.try_send((first + i).to_string()).unwrap();
            }
            let expected: String = (first..first + n).map(|i| i.to_string()).collect();
            assert!(outs.iter().all(|out| drain(out) == [expected.as_str()]));
        }
        drop(items);
        assert!(outs.iter().all(|out| rest(out).is_empty()));
    }
}

#[test]
fn a_party_that_leaves_all_reduce_takes_no_result_from_the_others() {
    let AllReduce { mut items, mut outs } = AllReduce::new(3, |left, right| left + right);
    assert!(items.iter().all(|item| item.try_send(2).is_ok()));
    drop((items.pop(), outs.pop()));
    assert!(outs.iter().all(|out| rest(out) == [6]));
    assert!(is_refused(&items[0], 1));
}
