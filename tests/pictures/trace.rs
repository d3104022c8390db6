//! `trace`.

use std::thread;
use std::time::Duration;

use crossbeam_channel::{Receiver, TryRecvError};
use reo_rt::Step;

use crate::{composed_and_lazy, pending};

fn steps(trace: &Receiver<Step>) -> Vec<String> {
    trace.try_iter().map(|step| step.to_string()).collect()
}

composed_and_lazy! {
    reo! {
        connector Alternator {
            input a: u8;
            input b: u8;
            output out: u8;

            (a, b) -> sync_drain();
            a -> out;
            b -> fifo1() -> out;
        }

        connector Chain {
            input a: u8;
            output b: u8;

            a -> fifo1() -> fifo1() -> b;
        }

        connector Queue {
            input a: u8;
            output b: u8;

            a -> fifo(4) -> b;
        }

        connector Merger {
            input a[3]: usize;
            output b: usize;

            a -> b;
        }
    }

    #[test]
    fn a_step_lists_its_ports_as_declared_and_the_trace_ends_with_the_connector() {
        let Alternator { a, b, out } = Alternator::new();
        let trace = b.trace();
        let sends = (pending(b.send_async(2)), pending(a.send_async(1)));
        assert!(trace.is_empty());
        assert_eq!([out.try_recv(), out.try_recv()], [Ok(1), Ok(2)]);
        assert_eq!(steps(&trace), ["{a, b, out}", "{out}"]);
        drop(sends);
        drop((a, b, out));
        assert_eq!(trace.try_recv().unwrap_err(), TryRecvError::Disconnected);
    }

    #[test]
    fn an_internal_step_has_no_ports() {
        let Chain { a, b } = Chain::new();
        let trace = a.trace();
        a.try_send(1).unwrap();
        b.try_recv().unwrap();
        assert_eq!(steps(&trace), ["{a}", "{}", "{b}"]);
    }

    #[test]
    fn a_trace_may_start_while_a_row_of_buffers_is_full_and_a_send_waits() {
        let Chain { a, b } = Chain::new();
        a.try_send(1).and(a.try_send(2)).unwrap();
        let _third = pending(a.send_async(3));
        let trace = a.trace();
        assert!(b.try_iter().eq([1, 2, 3]));
        assert_eq!(steps(&trace), ["{b}", "{}", "{a}", "{b}", "{}", "{b}"]);
    }

    #[test]
    fn traces_of_a_plain_queue_start_and_end_on_their_own() {
        let Queue { a, b } = Queue::new();
        a.try_send(1).unwrap();
        let first = a.trace();
        a.try_send(2).unwrap();
        let (second, third) = (b.trace(), b.trace());
        assert_eq!(b.try_recv(), Ok(1));
        drop(third);
        assert_eq!(b.try_recv(), Ok(2));
        assert_eq!(steps(&first), ["{a}", "{b}", "{b}"]);
        drop(first);
        a.try_send(3).unwrap();
        assert_eq!(steps(&second), ["{b}", "{b}", "{a}"]);
    }

    #[test]
    fn steps_of_many_threads_come_in_the_order_in_which_they_fired() {
        const PATIENCE: Duration = Duration::from_secs(30);
        let Merger { a, b } = Merger::new();
        let trace = b.trace();
        let senders: Vec<usize> = thread::scope(|scope| {
            for (sender, port) in a.iter().enumerate() {
                scope.spawn(move || (0..200).for_each(|_| port.send_timeout(sender, PATIENCE).unwrap()));
            }
            (0..600).map(|_| b.recv_timeout(PATIENCE).unwrap()).collect()
        });
        let expected: Vec<_> = senders.iter().map(|sender| format!("{{a[{sender}], b}}")).collect();
        assert_eq!(steps(&trace), expected);
    }
}
