//! Each stock part, inside a connector so that it can also be lazy.

use std::collections::VecDeque;
use std::task::Poll;
use std::time::{Duration, Instant};

use crate::support::*;

listed_and_lazy! {
    imports {
        use reo_rt::connectors::{Debounce, Delay, DelayQueue, RateLimit};
        use reo_rt::connectors::{Ticker, TimedBatch, Timeout, Watchdog};
    }
    definitions {
        { connector Batches(max: usize, linger: Duration) {
            input item: u32;
            output out: Vec<u32>;
            item -> TimedBatch(max, linger) -> out;
        } }
        { connector Delayed(delay: Duration, capacity: usize) {
            input item: u32;
            output out: u32;
            item -> Delay(delay, capacity) -> out;
        } }
        { connector Debounced(quiet: Duration) {
            input item: u32;
            output out: u32;
            item -> Debounce(quiet) -> out;
        } }
        { connector Ticks(period: Duration) {
            output tick: Instant;
            Ticker(period) -> tick;
        } }
        { connector Limited(interval: Duration, burst: usize) {
            input item: u32;
            output out: u32;
            item -> RateLimit(interval, burst) -> out;
        } }
        { connector Expiring(limit: Duration) {
            input item: u32;
            output out: u32;
            output expired: u32;
            item -> Timeout(limit) -> (out, expired);
        } }
        { connector Watched(limit: Duration) {
            input beat: u32;
            output alarm: ();
            beat -> Watchdog(limit) -> alarm;
        } }
        { connector Retries(capacity: usize) {
            input item: (u32, Duration);
            output out: u32;
            item -> DelayQueue(capacity) -> out;
        } }
        // `other` stays open, since a connector with no output left refuses everything anyway.
        { connector Branch(part: usize) {
            input item: u32;
            output out: ();
            output other: u32;
            item -> fifo(9) -> other;
            item -> detachable() -> copy;
            if part == 0 { copy -> TimedBatch(1, AGES) -> signal() -> out; }
            if part == 1 { copy -> Delay(AGES, 1) -> signal() -> out; }
            if part == 2 { copy -> map(|it| (it, AGES)) -> DelayQueue(1) -> signal() -> out; }
            if part == 3 { copy -> RateLimit(AGES, 1) -> fifo1() -> signal() -> out; }
            if part == 4 { copy -> Debounce(AGES) -> signal() -> out; }
            if part == 5 { copy -> Watchdog(AGES) -> out; }
        } }
    }

    #[test]
    fn a_batch_is_due_by_size_or_by_the_age_of_its_first_item() {
        manually(|clock| {
            let Batches { item, out } = Batches::new(3, secs(5));
            clock.advance(AGES);
            feed(&item, [1]);
            clock.advance(secs(5) - NANO);
            feed(&item, [2]);
            assert!(is_empty(&out));
            clock.advance(NANO);
            assert_eq!(taken(&out), [[1, 2]]);

            feed(&item, [3, 4, 5]);
            assert!(is_full(&item, 6));
            assert_eq!(taken(&out), [[3, 4, 5]]);

            feed(&item, [6]);
            clock.advance(secs(5));
            feed(&item, [7]);
            assert_eq!(taken(&out), [[6, 7]], "a batch that is due goes on filling");
        });
    }

    #[test]
    fn a_batch_is_flushed_by_the_end() {
        manually(|clock| {
            let Batches { item, out } = Batches::new(usize::MAX, Duration::MAX);
            feed(&item, [1, 2]);
            clock.advance(AGES);
            assert!(is_empty(&out));
            drop(item);
            assert_eq!(taken(&out), [[1, 2]]);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn a_delay_agrees_with_a_plain_queue() {
        for seed in 0..30 {
            manually(|clock| {
                let mut random = fastrand::Rng::with_seed(seed);
                let (delay, capacity) = (secs(random.u64(..4)), random.usize(1..4));
                let Delayed { item, out } = Delayed::new(delay, capacity);
                let mut model = VecDeque::new();
                for i in 0..100 {
                    match random.u8(..3) {
                        0 => clock.advance(secs(random.u64(..3))),
                        1 if model.len() == capacity => assert!(is_full(&item, i), "seed {seed}"),
                        1 => {
                            feed(&item, [i]);
                            model.push_back((clock.now() + delay, i));
                        }
                        _ => {
                            let due = model.pop_front_if(|first| first.0 <= clock.now());
                            assert_eq!(out.try_recv().ok(), due.map(|it| it.1), "seed {seed}");
                        }
                    }
                }
            });
        }
    }

    #[test]
    fn a_delay_outlives_its_input_without_hurrying() {
        manually(|clock| {
            let Delayed { item, out } = Delayed::new(secs(2), 4);
            feed(&item, [1, 2]);
            drop(item);
            assert!(is_empty(&out));
            clock.advance(secs(2));
            assert_eq!(taken(&out), [1, 2]);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn an_endless_delay_ends_with_its_input() {
        manually(|clock| {
            let Delayed { item, out } = Delayed::new(Duration::MAX, 2);
            feed(&item, [1]);
            clock.advance(AGES);
            assert!(taken(&out).is_empty());
            drop(item);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn debounce_gives_the_last_of_each_burst() {
        manually(|clock| {
            let Debounced { item, out } = Debounced::new(secs(2));
            for i in 0..3 {
                feed(&item, [i]);
                clock.advance(secs(2) - NANO);
                assert!(is_empty(&out));
            }
            clock.advance(NANO);
            assert_eq!(taken(&out), [2]);

            feed(&item, [3]);
            clock.advance(AGES);
            feed(&item, [4]);
            assert!(is_empty(&out), "an unread item is replaced");
            drop(item);
            assert_eq!(taken(&out), [4]);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn a_ticker_skips_missed_ticks_and_keeps_its_schedule() {
        manually(|clock| {
            let (start, Ticks { tick }) = (clock.now(), Ticks::new(secs(10)));
            let rounds = [(9, None), (1, Some(10)), (35, Some(20)), (4, None), (1, Some(50))];
            for (wait, due) in rounds {
                clock.advance(secs(wait));
                assert_eq!(taken(&tick), Vec::from_iter(due.map(|due| start + secs(due))));
            }
        });
    }

    #[test]
    fn a_rate_limit_agrees_with_a_bucket_that_fills_by_the_second() {
        for seed in 0..30 {
            manually(|clock| {
                let mut random = fastrand::Rng::with_seed(seed);
                let (interval, burst) = (random.u64(1..5), random.u64(1..4));
                let Limited { item, out } = Limited::new(secs(interval), burst as usize);
                let mut saved = interval * burst;
                for _ in 0..100 {
                    if random.u8(..3) == 0 {
                        let wait = random.u64(..8);
                        clock.advance(secs(wait));
                        saved = (saved + wait).min(interval * burst);
                    } else {
                        assert_eq!(passes(&item, &out), saved >= interval, "seed {seed}");
                        saved = saved.checked_sub(interval).unwrap_or(saved);
                    }
                }
            });
        }
    }

    #[test]
    fn a_rate_limit_ends_with_its_input_also_while_it_is_shut() {
        manually(|_| {
            let Limited { item, out } = Limited::new(AGES, 1);
            assert!(passes(&item, &out));
            let mut receive = out.recv_async();
            assert!(poll(&mut receive).is_pending());
            drop(item);
            assert!(matches!(poll(&mut receive), Poll::Ready(Err(_))));
        });
    }

    #[test]
    fn a_rate_of_never_passes_only_its_burst() {
        manually(|clock| {
            let Limited { item, out } = Limited::new(Duration::MAX, 2);
            assert!(passes(&item, &out) && passes(&item, &out));
            clock.advance(Duration::MAX);
            assert!(!passes(&item, &out));
            drop(item);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn a_timeout_offers_an_item_at_one_output_at_a_time() {
        manually(|clock| {
            let Expiring { item, out, expired } = Expiring::new(secs(2));
            feed(&item, [1]);
            clock.advance(secs(2) - NANO);
            assert!(is_empty(&expired) && is_full(&item, 2));
            assert_eq!(taken(&out), [1]);

            feed(&item, [2]);
            drop(item);
            assert!(is_empty(&expired));
            clock.advance(secs(2));
            assert!(taken(&out).is_empty());
            assert_eq!(taken(&expired), [2]);
            assert!(has_ended(&out) && has_ended(&expired));
        });
    }

    #[test]
    fn a_timeout_goes_on_with_either_output() {
        manually(|clock| {
            let Expiring { item, out, expired } = Expiring::new(AGES);
            feed(&item, [1]);
            drop(out);
            assert_eq!(taken(&expired), [1]);
            feed(&item, [2]);
            assert_eq!(taken(&expired), [2]);

            let Expiring { item, out, expired } = Expiring::new(AGES);
            drop(expired);
            feed(&item, [1]);
            clock.advance(AGES);
            feed(&item, [2]);
            assert_eq!(taken(&out), [2]);
            drop(out);
            assert!(refuses(&item, 3));
        });
    }

    #[test]
    fn a_watchdog_raises_one_alarm_for_each_silence() {
        manually(|clock| {
            let Watched { beat, alarm } = Watched::new(secs(2));
            for _ in 0..3 {
                clock.advance(secs(2) - NANO);
                feed(&beat, [0]);
            }
            assert!(is_empty(&alarm));
            clock.advance(secs(2));
            assert_eq!(taken(&alarm), [()]);
            clock.advance(AGES);
            assert!(is_empty(&alarm));

            feed(&beat, [0]);
            clock.advance(secs(2));
            feed(&beat, [0]);
            drop(beat);
            assert_eq!(taken(&alarm), [()], "neither a beat nor the end takes an alarm back");
            assert!(has_ended(&alarm));
        });
    }

    #[test]
    fn a_delay_queue_orders_by_time_and_then_by_arrival() {
        manually(|clock| {
            let Retries { item, out } = Retries::new(4);
            feed(&item, [(0, Duration::MAX), (1, secs(9)), (3, secs(2))]);
            clock.advance(secs(1));
            feed(&item, [(2, secs(1)), (4, Duration::ZERO)]);
            assert!(is_full(&item, (5, Duration::ZERO)));
            drop(item);
            assert_eq!(taken(&out), [4]);
            clock.advance(secs(1));
            assert_eq!(taken(&out), [3, 2]);
            clock.advance(secs(7) - NANO);
            assert!(is_empty(&out));
            clock.advance(NANO);
            assert_eq!(taken(&out), [1]);
            assert!(has_ended(&out));
        });
    }

    #[test]
    fn with_a_time_of_zero_nothing_waits() {
        manually(|clock| {
            let Batches { item, out } = Batches::new(9, Duration::ZERO);
            feed(&item, [1]);
            assert_eq!(taken(&out), [[1]]);
            let Debounced { item, out } = Debounced::new(Duration::ZERO);
            feed(&item, [1]);
            assert_eq!(taken(&out), [1]);
            let Ticks { tick } = Ticks::new(Duration::ZERO);
            clock.advance(AGES);
            assert_eq!(tick.try_iter().take(9).count(), 9);
            let Limited { item, out } = Limited::new(Duration::ZERO, 1);
            assert!((0..9).all(|_| passes(&item, &out)));
            let Expiring { item, out, expired } = Expiring::new(Duration::ZERO);
            feed(&item, [1]);
            assert_eq!((taken(&out), taken(&expired)), (vec![], vec![1]));
            let Watched { beat, alarm } = Watched::new(Duration::ZERO);
            assert_eq!(taken(&alarm), [()]);
            feed(&beat, [1]);
            assert_eq!(taken(&alarm), [()]);
        });
    }

    #[test]
    fn the_longest_time_never_comes() {
        manually(|clock| {
            let (debounced, ticks) = (Debounced::new(Duration::MAX), Ticks::new(Duration::MAX));
            let (expiring, watched) = (Expiring::new(Duration::MAX), Watched::new(Duration::MAX));
            feed(&debounced.item, [1]);
            feed(&expiring.item, [1]);
            clock.advance(Duration::MAX);
            assert!(is_empty(&debounced.out) && is_empty(&ticks.tick));
            assert!(expiring.expired.try_recv().is_err() && watched.alarm.try_recv().is_err());
            feed(&watched.beat, [1]);
            drop(debounced.item);
            assert_eq!((taken(&debounced.out), taken(&expiring.out)), (vec![1], vec![1]));
        });
    }

    #[test]
    fn a_part_whose_reader_has_left_holds_up_no_other_branch() {
        for (part, held) in (0..6).flat_map(|part| [(part, 0), (part, 1)]) {
            println!("part {part}, holding {held}");
            manually(|_| {
                let Branch { item, out, other } = Branch::new(part);
                feed(&item, 0..held);
                drop(out);
                feed(&item, held..4);
                assert_eq!(taken(&other), [0, 1, 2, 3]);
            });
        }
    }
}
