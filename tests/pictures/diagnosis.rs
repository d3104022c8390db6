//! `diagnose`.

use reo_rt::{Diagnosis, Obstacle, connectors, reo};

use crate::{composed_and_lazy, pending};

#[track_caller]
fn says(diagnosis: Diagnosis, text: &str) {
    assert_eq!(diagnosis.to_string(), text);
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

        connector Queue {
            input a: u8;
            output b: u8;

            a -> fifo(2) -> b;
        }

        connector Row {
            input a: u8;
            output b: u8;

            a -> fifo1() -> fifo1() -> b;
        }

        connector Picky {
            input a: u8;
            output b: u8;

            a -> filter(|_| panic!("a diagnosis runs no code of the user's")) -> b;
        }

        connector Maze {
            input a: u8;
            input b: u8;
            input c: u8;
            output x: u8;
            output y: u8;
            output z: u8;

            a -> router() -> (p, q);
            (p, b) -> sync_drain();
            p -> fifo1() -> x;
            q -> lossy() -> y;
            q -> fifo(2) -> m -> z;
            c -> m;
            (b, c) -> seq();
        }
    }

    #[test]
    fn the_buffers_of_a_row_are_told_apart() {
        let Row { a, b } = Row::new();
        a.try_send(1).and(a.try_send(2)).unwrap();
        says(a.diagnose(), "waits for room in `a -> fifo1() -> fifo1()`");
        assert!(b.try_iter().eq([1, 2]));
        says(b.diagnose(), "waits for a value in `fifo1() -> fifo1() -> b`");
    }

    #[test]
    fn a_port_names_those_that_have_not_come() {
        let Alternator { a, b, out } = Alternator::new();
        let mut send = pending(a.send_async(1));
        says(a.diagnose(), "waits for a send at `b` and a receive at `out`");
        let receive = pending(out.recv_async());
        says(a.diagnose(), "waits for a send at `b`");
        says(out.diagnose(), "waits for a value in `b -> fifo1() -> out`; or for a send at `b`");
        assert_eq!(b.diagnose(), Diagnosis::Ready);

        b.try_send(2).unwrap();
        drop((receive.withdraw(), send));
        send = pending(a.send_async(3));
        says(a.diagnose(), "waits for a send at `b` and a receive at `out` and room in `b -> fifo1() -> out`");
        assert_eq!(send.withdraw(), Some(3));
    }

    #[test]
    fn a_queue_reports_its_level_and_keeps_its_values() {
        let Queue { a, b } = Queue::new();
        (1..=2).for_each(|value| a.try_send(value).unwrap());
        says(a.diagnose(), "waits for room in `a -> fifo() -> b`; or for a receive at `b`");
        drop(a);
        assert_eq!(b.diagnose(), Diagnosis::Ready);
        assert_eq!([b.try_recv(), b.try_recv()], [Ok(1), Ok(2)]);
        assert_eq!(b.diagnose(), Diagnosis::Disconnected);
    }

    #[test]
    fn a_value_that_a_cancelled_receive_gave_back_is_ready() {
        let Queue { a, b } = Queue::new();
        let receive = pending(b.recv_async());
        a.try_send(1).unwrap();
        drop(receive);
        assert_eq!(b.diagnose(), Diagnosis::Ready);
    }

    #[test]
    fn a_guard_is_named_and_not_run() {
        let Picky { a, b } = Picky::new();
        says(b.diagnose(), "waits for a send at `a` and the guard of `a -> filter() -> b`");
        assert!(!a.is_poisoned());
    }

    /// Checks each answer by doing what it says.
    #[test]
    fn ready_means_that_an_operation_completes_and_so_does_a_way_of_ports() {
        let mut random = fastrand::Rng::with_seed(6);
        let Maze { a, b, c, x, y, z } = Maze::new();
        let inputs = [("a", a), ("b", b), ("c", c)];
        let outputs = [("x", x), ("y", y), ("z", z)];
        let (mut ready, mut helped) = (0, 0);
        for _ in 0..2000 {
            let (is_input, nth) = (random.bool(), random.usize(..3));
            let diagnose = || if is_input { inputs[nth].1.diagnose() } else { outputs[nth].1.diagnose() };
            let attempt = || if is_input { inputs[nth].1.try_send(0).is_ok() } else { outputs[nth].1.try_recv().is_ok() };
            let Diagnosis::Waiting { ways, is_complete, .. } = diagnose() else {
                assert!(attempt());
                ready += 1;
                continue;
            };
            assert!(is_complete && !ways.is_empty() && !attempt());
            // Only a partner that cannot go ahead alone is sure to be there for the step.
            let way = &ways[random.usize(..ways.len())];
            let is_waiting = |diagnosis| diagnosis != Diagnosis::Ready;
            match &way[..] {
                [Obstacle::Send(name)] => {
                    let (_, partner) = inputs.iter().find(|(it, _)| it == name).unwrap();
                    if is_waiting(partner.diagnose()) {
                        let _send = pending(partner.send_async(0));
                        assert!(attempt());
                        helped += 1;
                    }
                }
                [Obstacle::Receive(name)] => {
                    let (_, partner) = outputs.iter().find(|(it, _)| it == name).unwrap();
                    if is_waiting(partner.diagnose()) {
                        let receive = pending(partner.recv_async());
                        assert!(attempt());
                        receive.withdraw();
                        helped += 1;
                    }
                }
                _ => {}
            }
        }
        assert!(ready > 100 && helped > 20, "{ready} and {helped}");
    }
}

reo! {
    connector Taps(n: usize) {
        input a: u8;
        output taps[n]: u8;
        output main: u8;

        for i in 0..n {
            a -> lossy() -> taps[i];
        }
        a -> main;
    }

    connector Merger(n: usize) {
        input a[n]: u8;
        output b: u8;

        a -> b;
    }
}

#[test]
fn what_a_step_can_do_without_is_left_out() {
    let taps = Taps::new(64);
    says(taps.a.diagnose(), "waits for a receive at `main`");
}

#[test]
fn a_closed_port_is_no_way_out() {
    let Merger { a, b } = Merger::new(3);
    a[1].close();
    says(b.diagnose(), "waits for a send at `a[0]`; or for a send at `a[2]`");
    assert_eq!(a[1].diagnose(), Diagnosis::Disconnected);
}

#[test]
fn a_long_list_of_ways_is_cut_and_says_so() {
    let merger = Merger::new(1000);
    let diagnosis = merger.b.diagnose();
    assert!(diagnosis.to_string().ends_with("; or perhaps for something else"));
    assert!(
        matches!(diagnosis, Diagnosis::Waiting { ways, is_complete: false, .. } if ways.len() == 8)
    );
}

#[test]
fn a_large_barrier_names_the_one_who_is_late() {
    let arrive = connectors::Barrier::new(2000).arrive;
    assert!(arrive[0].diagnose().to_string().contains("`arrive[8]` and 1991 more"));
    let punctual = arrive.iter().enumerate().filter(|(party, _)| *party != 1234);
    let _sends: Vec<_> = punctual.map(|(_, port)| pending(port.send_async(()))).collect();
    says(arrive[0].diagnose(), "waits for a send at `arrive[1234]`");
}

#[test]
fn a_sequencer_and_an_automaton_are_named() {
    let turns = connectors::Sequencer::new(2).turns;
    says(turns[1].diagnose(), "waits for another state of `(turns[0], turns[1]) -> seq()`");
    let batch = connectors::Batch::<u8>::new(4);
    let part = "`item -> Batch() -> out`";
    let closing = format!("the closing of an input of {part} and the guard of {part}");
    says(batch.out.diagnose(), &format!("waits for the guard of {part}; or for {closing}"));
}
