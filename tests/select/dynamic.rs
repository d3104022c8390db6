//! `Select`, whose arms are added at run time.

use std::thread;
use std::time::{Duration, Instant};

use reo_rt::*;

use crate::support::*;
use crate::wired::*;

#[test]
fn it_drains_any_number_of_ports_and_forgets_those_that_end() {
    let forms = (0..4).flat_map(|_| channels().map(|(tx, rx, _)| (tx, rx)));
    let (txs, rxs): (Vec<_>, Vec<Receiver<u32>>) = forms.unzip();
    let (_watchdog, mut select, mut seen) = (Watchdog::start(), Select::new(), vec![0; rxs.len()]);
    assert!(rxs.iter().map(|rx| select.recv(rx)).eq(0..rxs.len()));
    txs.into_iter().for_each(|tx| drop(thread::spawn(move || tx.send_all(0..30))));
    for _ in 0..31 * rxs.len() {
        let operation = select.select();
        let index = operation.index();
        match operation.recv(&rxs[index]) {
            Ok(value) => assert_eq!(std::mem::replace(&mut seen[index], value + 1), value),
            Err(RecvError) => select.remove(index),
        }
    }
    assert!(seen.iter().all(|&count| count == 30) && select.try_select().is_err());
}

#[test]
fn an_index_is_never_used_again() {
    let (rx, mut select) = (holding([]), Select::new_biased());
    assert_eq!([select.recv(&rx), select.recv(&rx)], [0, 1]);
    select.remove(0);
    assert_eq!((select.recv(&rx), select.select().index()), (2, 1));
    for index in [0, 3] {
        assert!(panic_of(|| select.remove(index)).contains("no arm with the index"));
    }
}

#[test]
fn without_arms_it_times_out_or_panics() {
    let (_watchdog, mut select, start) = (Watchdog::start(), Select::default(), Instant::now());
    assert_eq!(select.try_select().err(), Some(TrySelectError));
    assert_eq!(select.select_timeout(MOMENT).err(), Some(SelectTimeoutError));
    assert!(start.elapsed() >= MOMENT && panic_of(|| select.select()).contains("no arm"));
}

#[test]
fn a_send_keeps_its_value_through_timeouts_and_happens_once() {
    for (tx, rx, places) in full_channels() {
        let (mut select, past) = (Select::new(), Instant::now());
        select.send(&tx, 7);
        assert!(select.try_select().is_err() && select.select_timeout(MOMENT).is_err());
        assert!(select.select_deadline(past).is_err() && rx.try_iter().eq(0..places));
        let receive = pending(rx.recv_async());
        assert_eq!(
            (select.select_deadline(past).unwrap().send(&tx), ready(receive)),
            (Ok(()), Ok(7))
        );
        let _receive = pending(rx.recv_async());
        assert!(select.try_select().is_err());
    }
}

#[test]
fn a_send_to_a_disconnected_port_is_ready_and_hands_its_value_back() {
    for (tx, rx, _) in channels() {
        drop(rx);
        let (mut kept, mut select) = (Some(2), Select::new_biased());
        assert_eq!([select.send(&tx, 1), select.send_from(&tx, &mut kept)], [0, 1]);
        assert_eq!(select.try_select().unwrap().send(&tx), Err(SendError(1)));
        assert_eq!(
            select.select_timeout(Duration::MAX).unwrap().send_from(&tx),
            Err(SendError(()))
        );
        drop(select);
        assert_eq!(kept, Some(2));
    }
}

#[test]
fn values_that_were_not_sent_are_dropped_with_their_arms() {
    let (drops, (tx, _rx)) = (Count::default(), rendezvous().next().unwrap());
    let mut select = Select::new();
    let [first, _] = [(); 2].map(|()| select.send(&tx, drops.value()));
    assert!(select.select_timeout(MOMENT).is_err() && drops.get() == 0);
    select.remove(first);
    assert_eq!(drops.get(), 1);
    drop(select);
    assert_eq!(drops.get(), 2);
}

#[test]
fn a_value_that_is_not_collected_goes_to_the_next_receive() {
    for (tx, rx) in queues(2) {
        let (other, mut select) = (holding([]), Select::new());
        tx.send_all([1, 2]).unwrap();
        drop(tx);
        select.recv(&rx);
        drop(select.select());
        assert!(panic_of(|| select.select().recv(&other)).contains("not the port"));
        assert_eq!((select.select().recv(&rx.clone()), rx.recv()), (Ok(1), Ok(2)));
    }
}

#[test]
fn it_never_meets_itself_but_meets_a_macro_from_another_thread() {
    for (tx, rx) in rendezvous() {
        let mut select = Select::new();
        let (_, receive) = (select.send(&tx, 1), select.recv(&rx));
        assert!(select.select_timeout(MOMENT).is_err());
        thread::scope(|scope| {
            let party = blocked(scope, (&tx, 2), move || select.select());
            select! { send(tx, 2) -> sent => sent.unwrap() }
            let operation = party.join().unwrap();
            assert_eq!((operation.index(), operation.recv(&rx)), (receive, Ok(2)));
        });
    }
}

#[test]
fn it_is_fair_unless_it_is_biased() {
    let rx = holding([]);
    let hits = [Select::new(), Select::new_biased()].map(|mut select| {
        let mut hits = [(); 3].map(|()| select.recv(&rx)).map(|_| 0);
        (0..1500).for_each(|_| hits[select.select().index()] += 1);
        hits
    });
    assert!(
        hits[0].iter().all(|hits| (380..620).contains(hits)) && hits[1] == [1500, 0, 0],
        "{hits:?}"
    );
}
