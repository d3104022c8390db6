//! The automata of `reo_rt::connectors`, at the edges that their examples leave out.

use crate::support::{ask, exchange, feed, has_ended, is_empty, is_full, offer};
use reo_rt::connectors::{Batch, ReadersWriter, SortedMerge, TickBatch, TokenBucket, Valve};

#[test]
fn a_batch_holds_back_its_input_when_full_and_is_never_empty() {
    let Batch { item, out } = Batch::new(2);
    feed(&item, [1, 2]);
    assert!(is_full(&item, 3));
    drop(item);
    assert_eq!(out.try_recv(), Ok(vec![1, 2]));
    assert!(has_ended(&out));
}

#[test]
#[should_panic = "room for at least one item"]
fn a_batch_of_nothing_is_refused() {
    let _ = Batch::<u8>::new(0);
}

#[test]
fn a_tick_batch_is_released_by_size_by_tick_and_by_the_end() {
    let TickBatch { item, tick, out } = TickBatch::new(3);
    feed(&tick, [()]);
    feed(&item, [1, 2]);
    assert!(is_empty(&out), "a tick that found nothing is forgotten");
    feed(&tick, [(), ()]);
    assert_eq!(out.try_iter().collect::<Vec<_>>(), [[1, 2]]);
    drop(tick);
    feed(&item, [3, 4, 5]);
    assert_eq!(out.try_recv(), Ok(vec![3, 4, 5]));
    feed(&item, [6]);
    drop(item);
    assert_eq!(out.try_recv(), Ok(vec![6]));
    assert!(has_ended(&out));
}

#[test]
fn a_valve_stays_as_its_control_left_it() {
    for open in [true, false] {
        let Valve { item, control, out } = Valve::new(!open);
        assert_eq!(exchange(&item, 1, &out).is_some(), !open);
        feed(&control, [open]);
        drop(control);
        assert_eq!(exchange(&item, 2, &out).is_some(), open);
        assert_eq!(has_ended(&out), !open);
    }
}

#[test]
fn a_token_bucket_saves_no_more_than_its_burst() {
    let TokenBucket { item, tick, out } = TokenBucket::new(2);
    let passed = || (0..9).filter_map(|i| exchange(&item, i, &out)).count();
    assert_eq!(passed(), 2);
    feed(&tick, [(); 5]);
    assert_eq!(passed(), 2);
    feed(&tick, [()]);
    drop(tick);
    assert_eq!(passed(), 1);
    assert!(has_ended(&out));
}

#[test]
fn a_sorted_merge_gives_the_sorted_union_under_any_schedule() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut inputs =
            [(); 2].map(|()| (0..random.u8(..6)).map(|_| random.u8(..8)).collect::<Vec<_>>());
        inputs.iter_mut().for_each(|values| values.sort());
        let mut expected = inputs.concat();
        expected.sort();

        let SortedMerge { left, right, out } = SortedMerge::new();
        let mut merged = Vec::new();
        for _ in 0..200 {
            let side = random.usize(..2);
            match (inputs[side].first(), [&left, &right][side]) {
                _ if random.u8(..3) == 0 => merged.extend(out.try_recv()),
                (Some(&next), port) if port.try_send(next).is_ok() => _ = inputs[side].remove(0),
                (Some(_), _) => {}
                (None, port) => port.close(),
            }
        }
        assert_eq!(merged, expected, "seed {seed}");
        assert!(has_ended(&out), "seed {seed}");
    }
}

#[test]
fn a_sorted_merge_wakes_its_reader_when_the_silent_input_closes() {
    let SortedMerge { left, right, out } = SortedMerge::new();
    feed(&left, [1]);
    let next = ask(&out);
    drop(right);
    assert_eq!(next.outcome(), Some(1));
}

#[test]
fn overlapping_readers_do_not_starve_a_writer() {
    let lock = ReadersWriter::new();
    feed(&lock.start_read, [(), ()]);
    feed(&lock.request_write, [()]);
    let (writer, reader) = (offer(&lock.start_write, ()), offer(&lock.start_read, ()));
    feed(&lock.end_read, [(), ()]);
    assert!(writer.succeeded());
    assert!(is_full(&lock.request_write, ()) && is_full(&lock.end_read, ()));
    feed(&lock.end_write, [()]);
    assert!(reader.succeeded());
}

#[test]
fn queueing_writers_do_not_starve_a_reader() {
    let lock = ReadersWriter::new();
    feed(&lock.request_write, [()]);
    let _writers = [(); 3].map(|()| offer(&lock.request_write, ()));
    let reader = offer(&lock.start_read, ());
    feed(&lock.start_write, [()]);
    feed(&lock.end_write, [()]);
    assert!(reader.succeeded());
}
