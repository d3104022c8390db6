//! What a party's leaving does to the others, step by step.

use std::task::Poll;

use reo_rt::connectors::{Phaser, RetryPool, Subscriber, Topic, Worker};
use reo_rt::{TryRecvError, TrySendError, reo};

use crate::support::{Count, OnDrop, pending, poll, ready};

reo! {
    pub connector Inbox<T>(capacity: usize) {
        output out: T;

        party writers: Writer {
            input say: T;
            say -> fifo(capacity) -> out;
        }
    }

    connector Held {
        output out: u32;

        party writers: Holder {
            input say: u32;
            say -> Queue() -> out;
        }
    }

    /// It has no `closed` step, so only its guard tells that it is done.
    automaton Queue {
        input item: u32;
        output out: u32;
        cell all: Vec<u32> = Vec::new();

        state Open {
            on (item) { all.insert(0, item); }
            on (out) if !all.is_empty() { out = all.pop().unwrap(); }
        }
    }

    connector Trial {
        input publish: u32;

        party readers: Reader {
            output hear: u32;
            publish -> Twice() -> fifo(4) -> hear;
        }
    }

    automaton Twice {
        input a: u32;
        output b: u32;

        state First { on (a, b) => Second { b = a; } }
        state Second { on (a, b) => Done { b = a; } }
        state Done {}
    }

    connector Duplex {
        input down: u32;
        output up: u32;

        party peers: Peer {
            input say: u32;
            output hear: u32;
            down -> fifo1() -> hear;
            say -> fifo1() -> up;
        }
    }
}

#[test]
fn a_late_subscriber_hears_an_unbroken_run_from_when_it_joined() {
    let Topic { publish, subscribers } = Topic::new(64);
    let joined = (0..20).map(|n| (subscribers.join().unwrap(), publish.send(n).unwrap()).0);
    let all: Vec<Subscriber<u32>> = joined.collect();
    drop(publish);
    for (first, Subscriber { hear }) in (0..).zip(all) {
        assert_eq!(Vec::from_iter(hear), Vec::from_iter(first..20));
    }
    assert_eq!(subscribers.len(), 0);
}

#[test]
fn a_slow_subscriber_that_leaves_frees_the_publisher_and_its_values_are_dropped() {
    let (Topic { publish, subscribers }, drops) = (Topic::new(2), Count::default());
    let value = || std::sync::Arc::new(std::sync::Mutex::new(drops.value()));
    let [slow, fast] = [(); 2].map(|()| subscribers.join().unwrap().hear);
    publish.send_all([value(), value()]).unwrap();
    assert_eq!(fast.try_iter().count(), 2);
    let send = pending(publish.send_async(value()));
    assert_eq!((drops.get(), subscribers.len()), (0, 2));
    drop(slow);
    assert!(ready(send).is_ok());
    assert_eq!((drops.get(), subscribers.len()), (2, 1));
    assert_eq!(fast.try_iter().count(), 1);
}

#[test]
fn what_a_writer_sent_before_it_left_arrives_exactly_once() {
    let Inbox { out, writers } = Inbox::new(4);
    writers.join().unwrap().say.send_all([1, 2, 3]).unwrap();
    assert_eq!((writers.len(), out.recv(), out.recv()), (1, Ok(1), Ok(2)));
    assert_eq!((writers.len(), out.recv(), writers.len()), (1, Ok(3), 0));
    assert_eq!(out.try_recv(), Err(TryRecvError::Empty));
}

#[test]
fn an_automaton_that_is_a_queue_keeps_its_party_until_it_is_empty() {
    let Held { out, writers } = Held::new();
    writers.join().unwrap().say.send_all([1, 2]).unwrap();
    assert_eq!((out.recv(), writers.len(), out.recv(), writers.len()), (Ok(1), 1, Ok(2), 0));
}

#[test]
fn a_lost_job_is_done_again_exactly_once_and_then_the_pool_ends() {
    let RetryPool { item, out, workers } = RetryPool::new(4);
    let [first, Worker { job, result }] = [(); 2].map(|()| workers.join().unwrap());
    item.send_all([1, 2]).unwrap();
    drop(item);
    assert_eq!((first.job.recv(), job.recv()), (Ok(1), Ok(2)));
    result.send(20).unwrap();
    // The other job may yet come back.
    let mut again = pending(job.recv_async());
    drop(first);
    assert_eq!((poll(&mut again), workers.len()), (Poll::Ready(Ok(1)), 1));
    assert_eq!((out.recv(), out.try_recv()), (Ok(20), Err(TryRecvError::Empty)));
    result.send(10).unwrap();
    assert_eq!((out.recv(), out.try_recv()), (Ok(10), Err(TryRecvError::Disconnected)));
    assert_eq!(job.try_recv(), Err(TryRecvError::Disconnected));
}

#[test]
fn a_barrier_waits_for_a_newcomer_and_goes_on_when_a_member_leaves() {
    let Phaser { members } = Phaser::new();
    let [a, b] = [(); 2].map(|()| members.join().unwrap().arrive);
    let mut first = pending(a.send_async(()));
    let c = members.join().unwrap().arrive;
    let second = pending(b.send_async(()));
    assert!(poll(&mut first).is_pending());
    c.send(()).unwrap();
    assert!(ready(first).is_ok() && ready(second).is_ok());

    let (first, second) = (pending(a.send_async(())), pending(b.send_async(())));
    drop(c);
    assert!(ready(first).is_ok() && ready(second).is_ok());
}

#[test]
fn an_arrow_goes_when_a_final_state_leaves_it_no_way_to_fire() {
    let Trial { publish, readers } = Trial::new();
    let Reader { hear } = readers.join().unwrap();
    (0..10).for_each(|n| publish.try_send(n).unwrap());
    assert_eq!((Vec::from_iter(&hear), readers.len()), (vec![0, 1], 1));
    drop(hear);
    assert_eq!(readers.len(), 0);
}

#[test]
fn the_arrows_of_one_party_go_one_by_one() {
    let Duplex { down, up, peers } = Duplex::new();
    let Peer { say, hear } = peers.join().unwrap();
    down.send(1).unwrap();
    assert_eq!(down.try_send(2), Err(TrySendError::Full(2)));
    drop(hear);
    assert_eq!((down.try_send(2), say.send(3), up.recv()), (Ok(()), Ok(()), Ok(3)));
    drop(say);
    assert_eq!(peers.len(), 0);
}

#[test]
fn the_handles_of_a_freed_party_stay_disconnected() {
    let Duplex { down, up: _up, peers } = Duplex::new();
    let Peer { say, hear } = peers.join().unwrap();
    say.close();
    hear.close();
    for n in 0..100 {
        let other = peers.join().unwrap();
        down.send(n).unwrap();
        assert_eq!(hear.try_recv(), Err(TryRecvError::Disconnected));
        assert_eq!(say.try_send(n), Err(TrySendError::Disconnected(n)));
        assert_eq!(other.hear.recv(), Ok(n));
    }
    assert!(say.is_disconnected() && hear.is_empty() && ready(say.send_async(0)).is_err());
    assert_eq!(hear.diagnose().to_string(), "is disconnected");
    reo_rt::select! { recv(hear) -> it => assert!(it.is_err()) }
}

#[test]
fn a_value_may_drop_the_ports_and_joiner_of_its_own_connector() {
    let Inbox { out, writers } = Inbox::<OnDrop>::new(1);
    let [first, second] = [(); 2].map(|()| writers.join().unwrap().say);
    assert!(first.send(OnDrop::new(move || drop((second, writers)))).is_ok());
    drop(first);
    assert_eq!(out.iter().count(), 1);
}
