//! The end of a connector: the time to close all its ports, which should be linear, and to drain it.

use reo_rt::connectors::{AllReduce, OrderedMap, RequestReply};
use reo_rt::reo;

use super::rounds::{call, in_turn, parties, work};
use crate::stopwatch::{in_turns, median, seconds};
use crate::table::Table;

pub fn rows(table: &mut Table) {
    let rows = [
        ("Dropping `AllReduce(n, …)`", all_reduce as fn(usize) -> f64),
        ("Closing all ports of `OrderedMap(n, 16)`", ordered_map),
        ("Closing all ports of `RequestReply(n, 4)`", request_reply),
    ];
    for (title, time) in rows {
        table.sized(title, [100, 1000], move |sizes| sizes.map(|n| median(|| time(n))));
    }
    table.pair("A value from a long queue, once its input has closed", || {
        in_turns(|at| drain(at == 1))
    });
}

fn drain(is_closed: bool) -> f64 {
    const VALUES: usize = 1 << 16;
    reo! {
        connector Backlog { input tail: usize; output head: usize; tail -> unbounded() -> head; }
    }
    let Backlog { tail, head } = Backlog::new();
    tail.send_all(0..VALUES).unwrap();
    let _tail = (!is_closed).then_some(tail);
    seconds(|| assert!(head.iter().take(VALUES).eq(0..VALUES))) / VALUES as f64
}

fn all_reduce(n: usize) -> f64 {
    let connector = AllReduce::new(n, usize::wrapping_add);
    connector.items.iter().for_each(|item| item.try_send(1).unwrap());
    connector.outs.iter().for_each(|out| assert_eq!(out.try_recv(), Ok(n)));
    seconds(|| drop(connector))
}

/// The workers leave first, so that each close leaves a connector that goes on.
fn ordered_map(n: usize) -> f64 {
    let OrderedMap { item, results, jobs, out } = OrderedMap::new(n, 16);
    let (ends, workers) = ((item, out), parties(results, jobs));
    (0..n).for_each(|i| work(&ends, &workers[i], i));
    seconds(|| drop((workers, ends)))
}

/// The clients leave first, for the same reason.
fn request_reply(n: usize) -> f64 {
    let RequestReply { requests, results, jobs, replies } = RequestReply::new(n, 4);
    let (clients, servers) = (parties(requests, replies), parties(results, jobs));
    (0..n).for_each(|i| call(&clients[i], in_turn(&servers, i), i));
    seconds(|| drop((clients, servers)))
}
