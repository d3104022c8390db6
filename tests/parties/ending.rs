//! What an open or closed joiner means for the ports that are there.

use std::task::Poll;

use reo_rt::connectors::{Phaser, RetryPool, Topic};
use reo_rt::{JoinError, TryRecvError, TrySendError, reo};

use crate::leaving::Inbox;
use crate::support::{Count, panic_of, pending, poll, ready};

reo! {
    connector Deal<T> {
        input item: T;
        output other: ();
        input spare: ();

        party hands: Hand { output card: T; }
        item -> fifo(4) -> router() -> hands.card;
        spare -> other;
    }

    connector Logged {
        input publish: u32;
        output log: u32;

        party readers: Reader { output hear: u32; publish -> fifo(4) -> hear; }
        publish -> fifo(8) -> log;
    }

    connector Sum {
        input seed: u32;
        output all: Vec<u32>;

        party stages: Stage(add: u32) {
            input on: ();
            let sum;
            on -> drain();
            seed -> map(|n| n + add) -> fifo1() -> sum;
        }
        stages.sum -> gather() -> all;
    }

    connector Brittle {
        input publish: u32;

        party readers: Picky { output hear: u32; publish -> map(|n| 10 / n) -> fifo(4) -> hear; }
    }
}

#[test]
fn an_output_waits_for_parties_to_come_until_the_joiner_closes() {
    let Inbox { out, writers } = Inbox::<u8>::new(1);
    let mut receive = pending(out.recv_async());
    drop(writers.join());
    assert!(poll(&mut receive).is_pending());
    let (last, clone) = (writers.join().unwrap(), writers.clone());
    drop(writers);
    clone.close();
    assert!(poll(&mut receive).is_pending());
    drop(last);
    assert!(ready(receive).is_err());
}

#[test]
fn a_pool_that_never_had_a_worker_ends_with_its_input() {
    let RetryPool { item, out, workers } = RetryPool::<u8, u8>::new(1);
    let receive = pending(out.recv_async());
    drop(item);
    assert!(ready(receive).is_err());
    assert_eq!(workers.join().unwrap_err(), JoinError::Disconnected);
}

#[test]
fn a_pool_with_work_left_waits_for_a_worker() {
    let RetryPool { item, out, workers } = RetryPool::<u8, u8>::new(1);
    item.send(1).unwrap();
    drop(item);
    assert_eq!(workers.join().unwrap().job.recv(), Ok(1));
    assert_eq!(out.try_recv(), Err(TryRecvError::Empty));
    drop(workers);
    assert_eq!(out.try_recv(), Err(TryRecvError::Disconnected));
}

#[test]
fn a_queue_is_cut_off_when_the_last_party_that_could_read_it_has_left() {
    let (Deal { item, hands, other: _other, spare: _spare }, drops) =
        (Deal::new(), Count::default());
    let hand = hands.join().unwrap();
    assert!(item.send_all([drops.value(), drops.value()]).is_ok());
    drop(hands);
    assert_eq!((drops.get(), item.is_disconnected()), (0, false));
    drop(hand);
    assert_eq!((drops.get(), item.is_disconnected()), (2, true));
}

#[test]
fn an_open_joiner_counts_as_an_output() {
    let Topic { publish, subscribers } = Topic::new(1);
    drop(subscribers.join());
    publish.send(1).unwrap();
    let last = subscribers.join().unwrap();
    drop(subscribers);
    publish.send(2).unwrap();
    drop(last);
    assert_eq!(publish.try_send(3), Err(TrySendError::Disconnected(3)));
}

#[test]
fn a_broadcast_does_not_need_its_parties() {
    let Logged { publish, log, readers } = Logged::new();
    let reader = readers.join().unwrap();
    drop((readers, reader));
    assert_eq!((publish.send(1), log.recv()), (Ok(()), Ok(1)));
}

#[test]
fn members_go_on_leaving_after_the_joiner_has_closed() {
    let Phaser { members } = Phaser::new();
    let [a, b] = [(); 2].map(|()| members.join().unwrap().arrive);
    let mut arrival = pending(a.send_async(()));
    drop(members);
    assert!(poll(&mut arrival).is_pending());
    drop(b);
    assert_eq!((poll(&mut arrival), a.try_send(())), (Poll::Ready(Ok(())), Ok(())));
}

#[test]
fn a_gather_ends_when_no_party_can_give_to_it() {
    let Sum { seed, all, stages } = Sum::new();
    let _stages = [1, 2].map(|add| stages.join(add).unwrap());
    seed.send(10).unwrap();
    drop(seed);
    assert_eq!(
        (all.try_recv(), all.try_recv()),
        (Ok(vec![11, 12]), Err(TryRecvError::Disconnected))
    );
}

#[test]
fn a_panic_in_a_party_poisons_the_whole_connector() {
    let Brittle { publish, readers } = Brittle::new();
    let Picky { hear } = readers.join().unwrap();
    assert!(panic_of(|| publish.send(0)).contains("divide by zero"));
    assert!(hear.is_poisoned() && hear.recv().is_err());
    assert_eq!((readers.join().unwrap_err(), readers.len()), (JoinError::Disconnected, 0));
}
