//! What the stock connectors with parties promise beyond their examples.

use std::sync::Arc;
use std::time::Duration;

use reo_rt::connectors::{
    Client, LossyTopic, ResourcePool, RetryPool, Server, Service, Watch, Worklist,
};
use reo_rt::{JoinError, RecvTimeoutError, TryRecvError, TrySendError};

use crate::support::{MOMENT, panic_of, pending, ready};

#[test]
fn a_lossy_topic_holds_nobody_up() {
    let LossyTopic { publish, subscribers } = LossyTopic::new(2);
    let [slow, fast] = [(); 2].map(|()| subscribers.join().unwrap().hear);
    (0..300).for_each(|n| assert_eq!((publish.try_send(n), fast.try_recv()), (Ok(()), Ok(n))));
    drop(publish);
    assert_eq!(Vec::from_iter(slow), [298, 299]);
}

#[test]
fn a_lossy_topic_drops_and_counts_what_it_overwrites_while_it_grows() {
    let LossyTopic { publish, subscribers } = LossyTopic::new(3);
    let (message, mut present) = (Arc::new(()), Vec::new());
    for n in 1..=40 {
        present.push(subscribers.join().unwrap().hear);
        publish.send_all((0..5).map(|nth| (5 * n + nth, message.clone()))).unwrap();
        assert_eq!(Arc::strong_count(&message), 1 + 3 * n);
    }
    let parts = publish.snapshot().parts;
    let dropped = parts.iter().filter(|it| it.len.is_some()).map(|it| it.dropped);
    assert!(dropped.eq((1..=40).rev().map(|rounds| Some(5 * rounds - 3))));
    assert!(present.iter().all(|hear| hear.try_iter().map(|it| it.0).eq(202..205)));
}

#[test]
fn each_watcher_gets_the_latest_value_once_and_then_the_end() {
    let Watch { set, watchers } = Watch::new();
    let early = watchers.join().unwrap().changed;
    let first = pending(early.recv_async());
    set.send_all([1, 2, 3]).unwrap();
    let late = watchers.join().unwrap().changed;
    assert_eq!([ready(first), early.recv(), late.recv()], [Ok(1), Ok(3), Ok(3)]);
    let end = pending(early.recv_async());
    drop(set);
    assert!(ready(end).is_err() && late.recv().is_err());
    for _ in 0..20 {
        assert_eq!(Vec::from_iter(watchers.join().unwrap().changed), [3]);
    }
}

#[test]
fn a_watch_that_was_never_set_has_only_its_end() {
    let Watch { set, watchers } = Watch::<u8>::new();
    drop(set);
    assert_eq!(watchers.join().unwrap_err(), JoinError::Disconnected);
}

#[test]
fn each_reply_finds_its_client_in_any_order() {
    let Service { clients, servers } = Service::new();
    let all = [1, 2, 3].map(|n| {
        let (client, server) = (clients.join().unwrap(), servers.join().unwrap());
        let send = pending(client.request.send_async(n));
        assert_eq!((server.job.recv(), ready(send)), (Ok(n), Ok(())));
        (client, server)
    });
    [2, 0, 1].into_iter().for_each(|at| all[at].1.result.try_send(10 * (at + 1)).unwrap());
    assert_eq!(all[0].0.request.try_send(4), Err(TrySendError::Full(4)));
    assert_eq!(all.map(|(client, _)| client.reply.try_recv()), [Ok(10), Ok(20), Ok(30)]);
}

#[test]
fn a_client_or_server_that_leaves_harms_at_most_its_partner() {
    let Service { clients, servers } = Service::new();
    let ask = |server: &Server<u8, u8>| {
        let client = clients.join().unwrap();
        let send = pending(client.request.send_async(1));
        assert_eq!((server.job.recv(), ready(send)), (Ok(1), Ok(())));
        client
    };
    let [first, second] = [(); 2].map(|()| servers.join().unwrap());
    drop(ask(&first));
    assert_eq!((first.result.try_send(2), clients.len()), (Ok(()), 0));
    let (Client { request, reply }, other) = (ask(&first), ask(&second));
    drop(first);
    assert!(reply.recv().is_err() && request.is_disconnected());
    assert_eq!((other.reply.try_recv(), servers.len()), (Err(TryRecvError::Empty), 1));
    assert_eq!((second.result.send(2), other.reply.recv()), (Ok(()), Ok(2)));
    drop((clients, other, request, reply));
    assert!(second.job.recv().is_err());
}

#[test]
fn a_loan_comes_back_in_a_panic_and_goes_to_who_has_waited_longest() {
    let lender = ResourcePool::new(vec![1]).into_lender();
    let mut loan = lender.borrow().unwrap();
    assert_eq!(lender.borrow_timeout(MOMENT).unwrap_err(), RecvTimeoutError::Timeout);
    let [first, second, third] = [(); 3].map(|()| pending(Box::pin(lender.borrow_async())));
    panic_of(move || {
        *loan = 2;
        panic!("broken")
    });
    assert!(lender.try_borrow().is_err());
    drop(first);
    assert_eq!([second, third].map(|it| *ready(it).unwrap()), [2, 2]);
    assert_eq!(*lender.borrow_timeout(Duration::ZERO).unwrap(), 2);
}

#[test]
fn a_worklist_ends_only_when_nothing_is_being_worked_on() {
    let Worklist { next, found } = Worklist::new(vec!['a', 'b', 'a']);
    assert_eq!(
        [next.try_recv(), next.try_recv(), next.try_recv()],
        [Ok('a'), Ok('b'), Err(TryRecvError::Empty)]
    );
    found.send_all([vec![], vec!['a', 'c', 'c']]).unwrap();
    assert_eq!([next.try_recv(), next.try_recv()], [Ok('c'), Err(TryRecvError::Empty)]);
    found.send(vec!['b']).unwrap();
    assert_eq!(next.try_recv(), Err(TryRecvError::Disconnected));
    assert!(Worklist::<u8>::new(Vec::new()).next.recv().is_err());
}

#[test]
fn a_pool_whose_results_nobody_wants_ends() {
    let RetryPool { item, out, workers } = RetryPool::<u8, u8>::new(4);
    let worker = workers.join().unwrap();
    item.send_all([1, 2]).unwrap();
    assert_eq!(worker.job.try_recv(), Ok(1));
    drop(out);
    assert!(worker.result.try_send(1).is_err_and(|error| error.is_disconnected()));
    assert!(worker.job.is_disconnected() && item.is_disconnected());
    assert_eq!(workers.join().unwrap_err(), JoinError::Disconnected);
}
