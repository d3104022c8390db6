//! What closed outputs cut off inside parties, and which steps the parties to come are good for.

use reo_rt::{JoinError, TrySendError, reo};

use crate::support::{Count, pending, ready};

reo! {
    connector Fork {
        input publish: u32;

        party readers: Both {
            output left: u32;
            output right: u32;
            let own;
            publish -> own;
            own -> detachable() -> fifo1() -> left;
            own -> detachable() -> fifo1() -> right;
        }
    }

    connector Echo<T> {
        output out: ();

        party writers: Echoer {
            input say: T;
            output hear: T;
            let said;
            say -> unbounded() -> said -> hear;
            said -> signal() -> out;
        }
    }

    connector Relay {
        input item: u32;
        output out: u32;
        output other: ();

        party stages: Stage {
            input extra: u32;
            let given;
            extra -> given -> fifo1() -> out;
        }
        item -> router() -> stages.given;
        repeat(()) -> other;
    }

    connector Squares {
        input publish: u32;

        party readers: Squarer {
            output hear: (u32, u32);
            let square;
            publish -> map_ref(|n| n * n) -> square;
            (publish, square) -> zip() -> hear;
        }
    }

    connector Couples {
        input tune: ();

        party leaders: Leader { input lead: (); (tune, lead) -> sync_drain(); }
        party followers: Follower { output follow: (); tune -> follow; }
        (leaders.lead, followers.follow) -> sync_drain();
    }
}

#[test]
fn an_arrow_stays_if_a_detachable_sets_it_free() {
    let Fork { publish, readers } = Fork::new();
    let Both { left, right } = readers.join().unwrap();
    drop(left);
    for n in 0..3 {
        assert_eq!((publish.try_send(n), right.try_recv()), (Ok(()), Ok(n)));
    }
}

#[test]
fn a_closed_output_cuts_off_the_queue_of_its_own_party() {
    let (Echo { out: _out, writers }, drops) = (Echo::new(), Count::default());
    let Echoer { say, hear } = writers.join().unwrap();
    assert!(say.send(drops.value()).is_ok());
    drop(hear);
    assert_eq!((drops.get(), say.is_disconnected()), (1, true));
}

#[test]
fn the_queues_of_parties_to_come_are_cut_off_too() {
    let Relay { item, out, other: _other, stages } = Relay::new();
    let present = stages.join().unwrap();
    drop(out);
    assert!(present.extra.is_disconnected());
    assert_eq!(item.try_send(1), Err(TrySendError::Disconnected(1)));
    assert_eq!(stages.join().unwrap_err(), JoinError::Disconnected);
}

#[test]
fn a_step_may_need_two_arrows_of_a_broadcast_into_one_party() {
    let Squares { publish, readers } = Squares::new();
    drop(readers.join());
    let Squarer { hear } = readers.join().unwrap();
    let receive = pending(hear.recv_async());
    assert_eq!((publish.try_send(3), ready(receive)), (Ok(()), Ok((3, 9))));
}

#[test]
fn a_step_may_need_the_arrows_of_a_broadcast_into_two_kinds_of_party() {
    let Couples { tune, leaders, followers } = Couples::new();
    drop(leaders.join());
    let (Leader { lead }, Follower { follow }) =
        (leaders.join().unwrap(), followers.join().unwrap());
    let (led, followed) = (pending(lead.send_async(())), pending(follow.recv_async()));
    assert_eq!((tune.try_send(()), ready(led), ready(followed)), (Ok(()), Ok(()), Ok(())));
}
