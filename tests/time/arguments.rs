//! `require`, and the arguments that stock parts refuse.

use std::time::Duration;

use reo_rt::BuildError;
use reo_rt::connectors::{Batch, TickBatch, TokenBucket};

use crate::support::*;
use reo_rt::connectors::{Delay, DelayQueue, RateLimit, TimedBatch};

#[track_caller]
fn refusal<C>(result: Result<C, BuildError>) -> String {
    result.err().expect("it should be refused").to_string()
}

#[test]
fn stock_parts_refuse_a_size_of_zero() {
    for (name, message) in [
        ("Batch", refusal(Batch::<u8>::try_new(0))),
        ("TickBatch", refusal(TickBatch::<u8>::try_new(0))),
        ("TokenBucket", refusal(TokenBucket::<u8>::try_new(0))),
        ("TimedBatch", refusal(TimedBatch::<u8>::try_new(0, AGES))),
        ("Delay", refusal(Delay::<u8>::try_new(AGES, 0))),
        ("DelayQueue", refusal(DelayQueue::<u8>::try_new(0))),
        ("RateLimit", refusal(RateLimit::<u8>::try_new(Duration::ZERO, 0))),
    ] {
        assert!(message.starts_with(&format!("cannot build `{name}`: ")), "{message}");
        assert!(message.contains("at least one"), "{message}");
    }
}

listed_and_lazy! {
    imports {}
    definitions {
        { automaton Share(parts: usize) {
            output out: usize;
            cell share: usize = 12 / parts;
            require parts > 0, "no parts";
            require 12_usize.is_multiple_of(parts), "{parts} does not divide 12";
            state Giving {
                on (out) { out = *share; }
            }
        } }
        { connector Shares(n: usize) {
            output outs[n]: usize;
            for i in 0..n {
                Share(i + 1) -> outs[i];
            }
        } }
    }

    #[test]
    fn requirements_are_tested_in_order_and_before_cells_are_made() {
        assert_eq!(refusal(Share::try_new(0)), "cannot build `Share`: no parts");
        assert_eq!(panic_of(|| Share::new(5)), "cannot build `Share`: 5 does not divide 12");
        assert_eq!(Share::new(4).out.try_recv(), Ok(3));
    }

    #[test]
    fn a_part_refuses_for_its_connector() {
        let message = "cannot build `Shares`: in `Share`, 5 does not divide 12";
        assert_eq!(refusal(Shares::try_new(6)), message);
        assert_eq!(Shares::new(4).outs[3].try_recv(), Ok(3));
    }
}
