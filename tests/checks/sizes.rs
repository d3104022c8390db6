//! Definitions that pass their checks at chosen sizes. The stock connectors name small sizes themselves.

use reo_rt::reo;

reo! {
    /// `tests/ui/checks/check_supervisor.rs`, with a buffer on the way back.
    #[reo(check(n = 1..=3))]
    connector Supervisor(n: usize) {
        input item: u8;
        input lost[n]: u8;
        input done[n]: u8;
        output jobs[n]: u8;

        item -> fifo1() -> fresh;
        lost -> merge() -> fifo(n) -> retry;
        (retry, fresh) -> priority() -> router() -> jobs;
        for i in 0..n {
            let over;
            (lost[i], done[i]) -> over;
            (jobs[i], over) -> seq();
        }
    }
}

#[test]
fn a_single_worker_gets_its_lost_job_back_through_a_buffer() {
    let Supervisor { item, lost, jobs, .. } = Supervisor::new(1);
    item.try_send(7).unwrap();
    lost[0].try_send(jobs[0].try_recv().unwrap()).unwrap();
    item.try_send(8).unwrap();
    assert_eq!(jobs[0].try_recv(), Ok(7));
}

macro_rules! chain {
    ($name:ident, $parameter:ident, $sizes:expr) => {
        reo! {
            use reo_rt::connectors::Semaphore;

            #[reo(check($parameter = $sizes), equivalent = Semaphore)]
            connector $name($parameter: usize) {
                input acquire: ();
                input release: ();

                acquire -> held[0];
                for i in 0..$parameter {
                    held[i] -> fifo1() -> held[i + 1];
                }
                (held[$parameter], release) -> sync_drain();
            }
        }
    };
}
chain!(Chain, permits, 1..=4);

#[test]
fn a_definition_is_compared_with_an_imported_one_at_each_size() {
    let Chain { acquire, release: _release } = Chain::new(6);
    assert_eq!((0..9).filter(|_| acquire.try_send(()).is_ok()).count(), 6);
}
