//! Operations whose cost should grow with their step, and not with the connector.

use futures::FutureExt;
use reo_rt::connectors::{Alternator, OrderedMap};

use super::rounds::{in_turn, parties, work};
use crate::stopwatch::{Round, median, per_round, seconds};
use crate::table::Table;

/// The rounds of a new alternator in which a stall is looked for.
const FIRST_ROUNDS: usize = 8;

pub fn rows(table: &mut Table) {
    table.sized("An item of `OrderedMap(n, 16)`", [16, 1024], |sizes| {
        per_round(sizes.map(ordered_map))
    });
    let title = format!("The worst operation in the first {FIRST_ROUNDS} rounds of `Alternator`");
    table.sized(&title, [100, 1000], |sizes| sizes.map(|n| median(|| worst_operation(n))));
}

fn ordered_map(n: usize) -> Round {
    let OrderedMap { item, results, jobs, out } = OrderedMap::new(n, 16);
    let (ends, workers) = ((item, out), parties(results, jobs));
    Box::new(move |i| work(&ends, in_turn(&workers, i), i))
}

fn worst_operation(n: usize) -> f64 {
    let Alternator { tails, head } = Alternator::new(n);
    let mut worst = 0f64;
    let mut time = |operation: &mut dyn FnMut()| worst = worst.max(seconds(operation));
    for _ in 0..FIRST_ROUNDS {
        let mut sends: Vec<_> = tails.iter().zip(0..).map(|(tail, i)| tail.send_async(i)).collect();
        for send in &mut sends {
            time(&mut || assert_eq!(send.now_or_never(), None));
        }
        for i in 0..n {
            time(&mut || assert_eq!(head.try_recv(), Ok(i)));
        }
        for send in &mut sends {
            time(&mut || assert_eq!(send.now_or_never(), Some(Ok(()))));
        }
    }
    worst
}
