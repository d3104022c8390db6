//! What it costs to have looked at a connector, or to watch for a close that has not come.

use reo_rt::{Sender, reo};

use super::rounds::pass;
use crate::stopwatch::{Round, per_round};
use crate::table::Table;

reo! {
    pub connector Queue {
        input tail: usize;
        output head: usize;

        tail -> fifo(256) -> head;
    }

    automaton Relay {
        input item: usize;
        output out: usize;

        state Open {
            on (item, out) { out = item; }
        }
    }

    automaton EndingRelay {
        input item: usize;
        output out: usize;

        state Open {
            on (item, out) { out = item; }
            on (closed item) => Done;
        }
        state Done {}
    }

    connector Relays(n: usize) {
        input item: usize;
        output outs[n]: usize;

        for i in 0..n {
            item -> Relay() -> fifo1() -> outs[i];
        }
    }

    connector EndingRelays(n: usize) {
        input item: usize;
        output outs[n]: usize;

        for i in 0..n {
            item -> EndingRelay() -> fifo1() -> outs[i];
        }
    }
}

pub fn rows(table: &mut Table) {
    table.pair("A value through `fifo(256)`, after `diagnose()`", || {
        per_round([queue(|_| {}), queue(|tail| drop(tail.diagnose()))])
    });
    table.pair("A value through `fifo(256)`, after a dropped trace", || {
        per_round([queue(|_| {}), queue(|tail| drop(tail.trace()))])
    });
    table.pair("A round of 100 automata on one broadcast, once they have a `closed` step", || {
        let (plain, ending) = (Relays::new(100), EndingRelays::new(100));
        let both = [(plain.item, plain.outs), (ending.item, ending.outs)];
        per_round(both.map(|(item, outs)| -> Round {
            Box::new(move |value| {
                item.try_send(value).unwrap();
                outs.iter().for_each(|out| assert_eq!(out.try_recv(), Ok(value)));
            })
        }))
    });
}

fn queue(observe: fn(&Sender<usize>)) -> Round {
    let Queue { tail, head } = Queue::new();
    observe(&tail);
    Box::new(move |value| pass(&tail, &head, value))
}
