//! What a claimed port says when it is asked about its connector, which is elsewhere.

use reo_rt::{Diagnosis, TryRecvError};

use crate::support::*;

#[test]
fn a_claimed_port_does_not_answer_from_its_idle_copy_of_the_connector() {
    with_deadline(|| {
        let host = host(Queue::<u8>::new());
        let site = attach(&host, Queue::new());
        let (tx, rx) = (site.claim(|c| &c.tx).unwrap(), host.claim(|c| &c.rx).unwrap());
        let traces = [tx.trace(), rx.trace()];
        tx.send(1).unwrap();
        assert_eq!([tx.diagnose(), rx.diagnose()], [Diagnosis::Remote, Diagnosis::Remote]);
        assert!(tx.diagnose().to_string().contains("process"), "{}", tx.diagnose());
        assert_eq!((rx.len(), rx.capacity(), rx.recv()), (0, Some(0), Ok(1)));
        for trace in traces {
            assert_eq!(trace.try_recv().err(), Some(TryRecvError::Disconnected));
        }
    });
}
