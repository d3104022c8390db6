//! The futures of handles for tasks, whose steps change while they wait.

use reo_rt::{TryRecvError, reo};

use crate::support::{Count, pending, pending_with, ready};

reo! {
    async connector Desk {
        input item: u32;

        party trays: Tray { output take: u32; let given; given -> fifo1() -> take; }
        party hands: Hand { output take: u32; }
        item -> router() -> (trays.given, hands.take);
    }
}

/// So many operations make a region list its steps again.
const LONG: u32 = 300;

#[test]
fn a_send_that_waited_for_a_rendezvous_has_no_effect_at_the_buffer_of_a_newcomer() {
    let (Desk { item, trays, hands }, wakes) = (Desk::new(), Count::default());
    let Hand { take } = hands.join().unwrap();
    for n in 0..LONG {
        let send = pending(item.send(n));
        assert_eq!((take.try_recv(), ready(send)), (Ok(n), Ok(())));
    }
    let send = pending_with(item.send(1), &wakes.waker());
    let Tray { take } = trays.join().unwrap();
    assert_eq!((wakes.get(), send.withdraw()), (1, Some(1)));
    assert_eq!(take.try_recv(), Err(TryRecvError::Empty));
}

#[test]
fn a_send_that_was_woken_for_a_buffer_meets_a_newcomer_at_once() {
    // The first party of a kind makes the connector move, and the next does not.
    for visits in [0, 1] {
        let Desk { item, trays, hands } = Desk::new();
        let tray = trays.join().unwrap();
        (0..visits).for_each(|_| drop(hands.join()));
        for n in 0..LONG {
            assert_eq!((item.try_send(n), tray.take.try_recv()), (Ok(()), Ok(n)));
        }
        item.try_send(0).unwrap();
        let send = pending(item.send(1));
        assert_eq!(tray.take.try_recv(), Ok(0));
        let Hand { take } = hands.join().unwrap();
        assert_eq!((take.try_recv(), ready(send)), (Ok(1), Ok(())));
    }
}
