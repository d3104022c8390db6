//! The CPU time of a receiver that mostly waits. "Before" is crossbeam-channel's.

use std::thread;
use std::time::Duration;

use reo_harness::thread_cpu;
use reo_rt::{Receiver, Sender, reo};

use super::observing::Queue;
use crate::stopwatch::middle;
use crate::table::Table;

reo! {
    connector Arrow {
        input tail: usize;
        output head: usize;

        tail -> head;
    }
}

pub fn rows(table: &mut Table) {
    let title = |what| format!("CPU time to receive a value a millisecond, crossbeam's and {what}");
    table.pair(&title("`fifo(256)`"), || {
        let Queue { tail, head } = Queue::new();
        compare(256, &tail, &head)
    });
    table.pair(&title("`a -> b`"), || {
        let Arrow { tail, head } = Arrow::new();
        compare(0, &tail, &head)
    });
}

fn compare(capacity: usize, tail: &Sender<usize>, head: &Receiver<usize>) -> [f64; 2] {
    let (sender, receiver) = crossbeam_channel::bounded(capacity);
    let samples = [(); 5].map(|()| {
        let peer = per_value(|value| sender.send(value).unwrap(), || receiver.recv().unwrap());
        (peer, per_value(|value| tail.send(value).unwrap(), || head.recv().unwrap()))
    });
    [middle(&mut samples.map(|(peer, _)| peer)), middle(&mut samples.map(|(_, reo)| reo))]
}

fn per_value(send: impl Fn(usize) + Sync, recv: impl Fn() -> usize) -> f64 {
    const VALUES: usize = 100;
    thread::scope(|scope| {
        scope.spawn(|| {
            for value in 0..VALUES {
                thread::sleep(Duration::from_millis(1));
                send(value);
            }
        });
        let start = thread_cpu();
        (0..VALUES).for_each(|value| assert_eq!(recv(), value));
        (thread_cpu() - start).as_secs_f64() / VALUES as f64
    })
}
