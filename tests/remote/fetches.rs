//! What waits, and what goes on, while the host fetches a value for the connector's code.

use futures::FutureExt;
use futures::executor::block_on;
use futures::future::join;
use reo_rt::remote::{Error, Remote, Site};
use reo_rt::{RecvTimeoutError, TryRecvError, TrySendError, reo};
use std::net::Ipv4Addr;
use std::time::Duration;

use crate::process::HOUR;
use crate::relay::{Line, Relay};
use crate::support::*;

reo! {
    #[reo(remote)]
    connector Measured {
        input direct: String;
        input buffered: String;
        input healthy: String;
        output rx: usize;

        buffered -> fifo1() -> stored;
        stored -> next;
        direct -> next;
        healthy -> next;
        next -> map(|text: String| text.len()) -> rx;
    }
}

/// A site behind a relay, and its host. Their leases outlast any test.
fn relayed_site<C: Remote>(new: fn() -> C) -> (Site<C>, Site<C>, Relay) {
    let host = host_with(HOUR, new());
    // So that an operation at the host is over before a value comes, unless it waits for that.
    let line = Line { delay: Duration::from_millis(5), ..Line::default() };
    let relay = Relay::over(line, (Ipv4Addr::LOCALHOST, host.loopback_port().unwrap()).into());
    let site = Site::attach(&through(relay.port, "client", HOUR), NAME, new()).unwrap();
    (site, host, relay)
}

#[test]
fn code_that_waits_for_a_value_holds_up_no_other_step() {
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Measured::new);
        let (direct, healthy) =
            (site.claim(|c| &c.direct).unwrap(), host.claim(|c| &c.healthy).unwrap());
        let rx = host.claim(|c| &c.rx).unwrap();
        let mut sending = direct.send_async(large('a'));
        assert!((&mut sending).now_or_never().is_none());
        // The host answers this after it has posted the send before it.
        site.claim(|c| &c.buffered).unwrap().send(large('b') + "b").unwrap();
        relay.forget();

        assert_eq!(rx.recv_timeout(Duration::from_millis(20)), Err(RecvTimeoutError::Timeout));
        assert_eq!(
            block_on(join(rx.recv_async(), healthy.send_async("four".into()))),
            (Ok(4), Ok(()))
        );

        relay.cut();
        assert_eq!(rx.recv().unwrap() + rx.recv().unwrap(), 2 * LARGE + 1);
        assert!(block_on(sending).is_ok());
    });
}

#[test]
fn a_receive_stops_waiting_for_a_value_that_is_overwritten() {
    reo! {
        #[reo(remote)]
        connector Shown {
            input far: String;
            input near: String;
            output length: usize;

            (far, near) -> merge() -> text -> fifo(2) -> map(|text: String| text.len()) -> length;
            party viewers: Viewer {
                output latest: String;
                text -> overwrite(1) -> latest;
            }
        }
    }
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Shown::new);
        let (far, near) = (site.claim(|c| &c.far).unwrap(), host.claim(|c| &c.near).unwrap());
        let Viewer { latest } = host.claim(|c| &c.viewers).unwrap().join().unwrap();
        let length = host.claim(|c| &c.length).unwrap();
        far.send(large('a')).unwrap();
        relay.forget();
        let measuring = pending(length.recv_async());
        let showing = pending(latest.recv_async());

        near.send("four".into()).unwrap();
        assert_eq!(block_on(showing).as_deref(), Ok("four"));

        relay.cut();
        assert_eq!([block_on(measuring), length.recv()], [Ok(LARGE), Ok(4)]);
    });
}

#[test]
fn a_refusal_waits_for_a_value_that_could_make_it_untrue() {
    reo! {
        #[reo(remote)]
        connector Preferred {
            input first: String;
            input second: usize;
            output rx: usize;

            first -> fifo1() -> map(|text: String| text.len()) -> length;
            (length, second) -> priority() -> rx;
        }
    }
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Preferred::new);
        let (first, second) =
            (site.claim(|c| &c.first).unwrap(), host.claim(|c| &c.second).unwrap());
        let rx = host.claim(|c| &c.rx).unwrap();
        first.send(large('a')).unwrap();
        assert_eq!(rx.try_recv(), Ok(LARGE));

        first.send(large('b')).unwrap();
        relay.forget();
        let (mut sending, mut receiving) = (second.send_async(2), rx.recv_async());
        assert!(
            (&mut sending).now_or_never().is_none() && (&mut receiving).now_or_never().is_none()
        );
        assert_eq!(host.claim(|c| &c.rx).err(), Some(Error::Claimed));
        relay.cut();
        assert_eq!((block_on(receiving), rx.recv(), block_on(sending)), (Ok(LARGE), Ok(2), Ok(())));
    });
}

#[test]
fn a_send_that_times_out_while_the_host_fetches_its_value_still_fires() {
    with_deadline(|| {
        let (site, host, _relay) = &relayed_site(Measured::new);
        let (direct, rx) = (site.claim(|c| &c.direct).unwrap(), host.claim(|c| &c.rx).unwrap());
        let mut receiving = rx.recv_async();
        assert!((&mut receiving).now_or_never().is_none());
        assert!(direct.send_timeout(large('a'), Duration::ZERO).is_ok());
        assert_eq!(block_on(receiving), Ok(LARGE));
    });
}

/// Posts the operation of a future, which must not complete at once.
fn pending<F: Future + Unpin>(mut future: F) -> F {
    assert!((&mut future).now_or_never().is_none());
    future
}

#[test]
fn a_refusal_elsewhere_waits_for_no_value() {
    reo! {
        #[reo(remote)]
        connector Apart {
            input far: String;
            output length: usize;
            input plain: u8;
            output unfed: u8;
            input spilled: u8;
            output unread: u8;
            input ranked[2]: u8;
            output best: u8;

            far -> fifo1() -> map(|text: String| text.len()) -> length;
            plain -> unfed;
            spilled -> lossy() -> unread;
            ranked -> priority() -> fifo1() -> best;
        }
    }
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Apart::new);
        site.claim(|c| &c.far).unwrap().send(large('a')).unwrap();
        relay.forget();
        let length = host.claim(|c| &c.length).unwrap();
        let receiving = pending(length.recv_async());

        let (plain, unfed) = (host.claim(|c| &c.plain).unwrap(), host.claim(|c| &c.unfed).unwrap());
        assert_eq!(plain.try_send(1), Err(TrySendError::Full(1)));
        assert_eq!(unfed.try_recv(), Err(TryRecvError::Empty));
        assert_eq!(host.claim(|c| &c.spilled).unwrap().send(2), Ok(()));
        assert_eq!(host.claim(|c| &c.ranked[1]).unwrap().send(3), Ok(()));

        relay.cut();
        assert_eq!(block_on(receiving), Ok(LARGE));
    });
}

#[test]
fn a_refusal_on_the_way_of_a_value_does_not_wait_if_that_can_change_nothing() {
    reo! {
        #[reo(remote)]
        connector Shared {
            input far: String;
            input near: usize;
            output rx[2]: usize;

            far -> fifo1() -> map(|text: String| text.len()) -> next;
            near -> next;
            next -> fifo(2) -> route(|n: &usize| n % 2) -> rx;
        }
    }
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Shared::new);
        let (far, near) = (site.claim(|c| &c.far).unwrap(), host.claim(|c| &c.near).unwrap());
        let [even, odd] = [0, 1].map(|i| host.claim(|c| &c.rx[i]).unwrap());
        near.send_all([1, 3]).unwrap();
        far.send(large('a')).unwrap();
        relay.forget();
        assert_eq!(odd.recv(), Ok(1));

        // The value would queue behind an odd one.
        assert_eq!(even.try_recv(), Err(TryRecvError::Empty));
        // Another has taken its place.
        assert_eq!((near.try_send(5), near.try_send(7)), (Ok(()), Err(TrySendError::Full(7))));

        relay.cut();
        assert_eq!([odd.recv(), odd.recv(), even.recv()], [Ok(3), Ok(5), Ok(LARGE)]);
    });
}

#[test]
fn a_refusal_waits_for_a_value_that_is_queues_away() {
    reo! {
        #[reo(remote)]
        connector Chain {
            input tx: String;
            input offered: String;
            input go: ();
            output rx: usize;

            offered -> lossy() -> first;
            tx -> first -> fifo1() -> fifo1() -> text;
            go -> fifo1() -> permit;
            (text, permit) -> zip() -> map(|(text, ()): (String, ())| text.len()) -> fifo(8) -> fifo1() -> rx;
        }
    }
    with_deadline(|| {
        let (site, host, _relay) = &relayed_site(Chain::new);
        let (tx, offered) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.offered).unwrap());
        let (go, rx) = (host.claim(|c| &c.go).unwrap(), host.claim(|c| &c.rx).unwrap());
        tx.send_all([large('a'), large('b')]).unwrap();
        go.send(()).unwrap();
        assert_eq!(rx.try_recv(), Ok(LARGE));

        tx.send(large('c')).unwrap();
        go.send(()).unwrap();
        assert_eq!(go.try_send(()), Ok(()));
        assert_eq!([rx.recv(), rx.recv()], [Ok(LARGE); 2]);

        tx.send_all([large('d'), large('e')]).unwrap();
        go.send(()).unwrap();
        offered.send("kept".into()).unwrap();
        go.send_all([(); 2]).unwrap();
        assert!(rx.try_iter().eq([LARGE, LARGE, "kept".len()]));
    });
}

#[test]
fn a_second_choice_that_waits_holds_up_no_other_step_and_goes_once_it_has_no_rival() {
    reo! {
        #[reo(remote)]
        connector Ranked {
            input first: String;
            input second: usize;
            input other: usize;
            output permit: ();
            output rx: usize;

            first -> fifo1() -> text -> signal() -> permit;
            text -> map(|text: String| text.len()) -> length;
            (length, second) -> priority() -> next;
            other -> next -> fifo(4) -> rx;
        }
    }
    with_deadline(|| {
        let (site, host, relay) = &relayed_site(Ranked::new);
        site.claim(|c| &c.first).unwrap().send(large('a')).unwrap();
        relay.forget();
        let [second, other] =
            [host.claim(|c| &c.second), host.claim(|c| &c.other)].map(Result::unwrap);
        let (permit, rx) = (host.claim(|c| &c.permit).unwrap(), host.claim(|c| &c.rx).unwrap());
        let permitting = pending(permit.recv_async());
        let sending = pending(second.send_async(2));
        for n in 10..20 {
            assert_eq!((other.send(n), rx.recv()), (Ok(()), Ok(n)));
        }

        drop(permitting);
        assert_eq!((block_on(sending), rx.recv()), (Ok(()), Ok(2)));
        relay.cut();
    });
}
