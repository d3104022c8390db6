//! Who is served next, and what waiting costs.

use std::thread;

use crate::support::*;

#[test]
fn operations_on_one_port_complete_in_the_order_of_their_arrival() {
    for (tx, rx, places) in full_channels() {
        let _sends: Vec<_> = (places..50).map(|value| pending(tx.send_async(value))).collect();
        assert!(rx.try_iter().eq(0..50));
        let receives: Vec<_> = (0..50).map(|_| pending(rx.recv_async())).collect();
        (0..50).for_each(|value| tx.try_send(value).unwrap());
        assert!(
            receives.into_iter().rev().map(|receive| ready(receive).unwrap()).eq((0..50).rev())
        );
    }
}

#[test]
fn a_crowd_is_woken_once_each_and_in_order() {
    for (tx, rx, _) in channels::<u32>() {
        let (report, woken) = crossbeam_channel::unbounded();
        let wait = |at| {
            let report = report.clone();
            pending_with(rx.recv_async(), &waker(move || report.send(at).unwrap()))
        };
        let _receives: Vec<_> = (0..1000).map(wait).collect();
        drop(tx);
        assert!(woken.try_iter().eq(0..1000));
    }
}

#[test]
fn a_newcomer_cannot_overtake_a_waiter_that_is_slow_to_wake() {
    for (tx, rx, places) in full_channels() {
        let send = pending(tx.send_async(places));
        assert_eq!(rx.recv(), Ok(0));
        assert!(tx.try_send(9).is_err());
        assert!(rx.try_iter().eq(1..=places));
        assert_eq!(ready(send), Ok(()));

        let receive = pending(rx.recv_async());
        tx.send(1).unwrap();
        assert!(rx.try_recv().is_err());
        assert_eq!(ready(receive), Ok(1));
    }
}

#[test]
fn no_input_of_a_merger_starves() {
    for (inputs, out) in twins!(Merger() => inputs, out) {
        let offer = |at: usize| pending(inputs[at].send_async(at));
        let (mut sends, mut served) = ([0, 1, 2, 3].map(offer), [0; 4]);
        for _ in 0..400 {
            let at = out.recv().unwrap();
            sends[at] = offer(at);
            served[at] += 1;
        }
        assert!(served.iter().all(|&count| count >= 40), "{served:?}");
    }
}

#[test]
fn no_thread_starves_among_many() {
    for (tx, rx, _) in channels() {
        thread::scope(|scope| {
            for sender in 0..8 {
                let tx = &tx;
                scope.spawn(move || while tx.send(sender).is_ok() {});
            }
            let mut served = [0; 8];
            while served.iter().any(|&count| count < 10) {
                served[rx.recv().unwrap()] += 1;
            }
            rx.close();
        });
        assert!(tx.send(0).is_err());
    }
}

#[test]
fn a_party_that_keeps_the_connector_busy_starves_nobody() {
    let steps = Count::default();
    let slow = || {
        let steps = steps.clone();
        move |()| {
            thread::sleep(MOMENT / 4);
            steps.add();
        }
    };
    for (a, b) in twins!(Busy(slow()) => a, b) {
        thread::spawn(move || while a.send(()).is_ok() {});
        let mut overtaken_by = [(); 7].map(|()| {
            pause();
            let before = steps.get();
            b.recv().unwrap();
            steps.get() - before
        });
        // The median, because the system may hold any thread up now and then.
        overtaken_by.sort();
        assert!(overtaken_by[3] < 50, "{overtaken_by:?}");
    }
}

/// These read a thread's CPU time, which depends little on what else the machine is doing.
#[cfg(target_os = "linux")]
mod cpu {
    use std::time::Duration;
    use std::{mem, thread};

    use crate::support::*;

    /// The CPU time that `work` takes on this thread, and how often it goes to sleep.
    fn cost<R>(work: impl FnOnce() -> R) -> (Duration, i64) {
        let read = || {
            // SAFETY: both structs are plain integers, and each call only writes its own.
            let (time, usage) = unsafe {
                let (mut time, mut usage) = (mem::zeroed(), mem::zeroed());
                assert_eq!(libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time), 0);
                assert_eq!(libc::getrusage(libc::RUSAGE_THREAD, &mut usage), 0);
                (time, usage)
            };
            (Duration::new(time.tv_sec as u64, time.tv_nsec as u32), usage.ru_nvcsw)
        };
        let before = read();
        work();
        let after = read();
        (after.0 - before.0, after.1 - before.1)
    }

    /// Keeps this thread, and those that it starts, on the core that it is on.
    fn pin() {
        // SAFETY: the set is a plain bit mask, and its size is passed with it.
        unsafe {
            let mut set = mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu().try_into().unwrap(), &mut set);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
        }
    }

    #[test]
    fn a_blocked_port_uses_no_cpu() {
        let (mut others, mut waiters) = (Vec::new(), Vec::new());
        let _watchdog = Watchdog::start();
        for ((full, stalled, _), (idle, empty, _)) in full_channels().zip(channels::<u32>()) {
            let (timed_full, timed_empty) = (full.clone(), empty.clone());
            waiters.extend([
                thread::spawn(move || cost(|| full.send(9))),
                thread::spawn(move || cost(|| timed_full.send_timeout(9, AGES))),
                thread::spawn(move || cost(|| empty.recv())),
                thread::spawn(move || cost(|| timed_empty.recv_timeout(AGES))),
            ]);
            others.push((stalled, idle));
        }
        thread::sleep(Duration::from_secs(1));
        drop(others);
        for waiter in waiters {
            // Forty spinning threads would have 25 ms each of one core, and polling ones sleep often.
            let (time, sleeps) = waiter.join().unwrap();
            assert!(time < Duration::from_millis(10) && sleeps < 10, "{time:?}, {sleeps} sleeps");
        }
    }

    #[test]
    fn a_thread_does_not_spin_away_its_turn_on_a_shared_core() {
        const VALUES: u32 = 200;
        let test = || {
            pin();
            for (tx, rx, _) in channels() {
                thread::spawn(move || (0..VALUES).try_for_each(|value| tx.send(value)));
                let (time, _) = cost(|| assert!(rx.iter().eq(0..VALUES)));
                // A thread that spun until it was preempted would use milliseconds for each value.
                assert!(time / VALUES < Duration::from_micros(250), "{time:?}");
            }
        };
        thread::spawn(test).join().unwrap();
    }

    #[test]
    fn waiters_do_not_yield_every_turn_to_a_busy_thread() {
        const VALUES: u32 = 3000;
        let test = || {
            pin();
            for (tx, rx) in rendezvous().take(1).chain(queues(1).take(1)) {
                thread::spawn(move || (0..VALUES).try_for_each(|value| tx.send(value)));
                let receiver = thread::spawn(move || rx.iter().eq(0..VALUES));
                let (busy, _) = cost(|| {
                    while !receiver.is_finished() {
                        std::hint::spin_loop();
                    }
                });
                assert!(receiver.join().unwrap());
                // A waiter that always yielded would give it a time slice for each value.
                assert!(busy / VALUES < Duration::from_micros(400), "{busy:?}");
            }
        };
        thread::spawn(test).join().unwrap();
    }
}
