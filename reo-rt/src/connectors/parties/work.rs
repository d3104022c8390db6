//! Work for threads or tasks that come and go.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

crate::reo! {
    /// Hands each item to an idle worker, and to another if that one leaves without a result.
    ///
    /// A worker sends exactly one result for each job. So each item gives exactly one result, however many
    /// workers panic on the way; an item that makes every worker panic is tried for ever. Items wait while
    /// no worker is present. Once `item` has closed and all is done, `out` and each `job` end, and
    /// `join` fails. Dropping `out` ends the pool at once.
    ///
    /// ```
    /// use reo_rt::connectors::{RetryPool, Worker};
    ///
    /// let RetryPool { item, out, workers } = RetryPool::<u32, u32>::new(8);
    /// item.send_all([3, 4])?;
    /// drop(item);
    /// assert_eq!(workers.join()?.job.recv()?, 3); // This worker leaves with its job.
    /// let Worker { job, result } = workers.join()?;
    /// std::thread::spawn(move || job.iter().try_for_each(|n| result.send(n * n)));
    /// assert_eq!(out.iter().sum::<u32>(), 9 + 16);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(capacity = 1..=2))]
    pub connector RetryPool<T: Clone, U>(capacity: usize) {
        /// The work. Up to `capacity` items wait in a queue, and as many results.
        input item: T;
        /// The results, in the order in which they were sent.
        output out: U;

        /// One who works for a [`RetryPool`].
        party workers: Worker {
            /// The next job, once the last has its result. Jobs that were lost take turns with fresh ones.
            output job: T;
            /// The result of that job.
            input result: U;
            let given;
            let done;
            let lost;
            (given, result) -> Hold() -> (job, done, lost);
        }
        // A `priority()` here would make each job wait for all regions to settle.
        item -> fifo(capacity) -> next;
        // Without the `fifo1()`, each pair of workers would have a step that writes and reads the queue.
        workers.lost -> fifo1() -> unbounded() -> next;
        workers.done -> merge() -> finished;
        (next, finished) -> WhileWanted() -> (wanted, kept);
        wanted -> router() -> workers.given;
        kept -> fifo(capacity) -> out;
    }

    /// Lets no more jobs out once nobody can take their results. Each would be lost, and tried again for ever.
    #[reo(parallel)]
    automaton WhileWanted<T, U> {
        input next: T;
        input finished: U;
        output wanted: T;
        output kept: U;

        state Open {
            on (next, wanted) { wanted = next; }
            on (finished, kept) { kept = finished; }
            on (closed kept) => Ended;
        }
        state Ended {}
    }

    /// Lends one job at a time, and gives it to `lost` if the worker leaves with it.
    #[reo(parallel)]
    automaton Hold<T: Clone, U> {
        input given: T;
        input result: U;
        output job: T;
        output done: U;
        output lost: T;
        cell copy: Option<T> = None;

        state Idle {
            on (given, job) => Busy { *copy = Some(given.clone()); job = given; }
            on (closed result) => Gone;
        }
        state Busy {
            on (result, done) => Idle { *copy = None; done = result; }
            on (closed result, lost) => Gone { lost = copy.take().expect("it has a job"); }
        }
        state Gone {}
    }

    /// Hands each client's request to an idle server, and the answer back to that client.
    ///
    /// A client's next request waits until it has received the reply, also after a timeout, so replies never
    /// get out of step. Requests wait while no server is present. If a server leaves with a request, the
    /// ports of that one client disconnect. If a client leaves, its reply is dropped.
    ///
    /// ```
    /// use reo_rt::connectors::{Client, Server, Service};
    ///
    /// let Service { clients, servers } = Service::<&str, usize>::new();
    /// let Server { job, result } = servers.join()?;
    /// std::thread::spawn(move || job.iter().try_for_each(|word| result.send(word.len())));
    /// let Client { request, reply } = clients.join()?;
    /// request.send("eleven")?;
    /// assert_eq!(reply.recv()?, 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub connector Service<T, U> {
        /// One who asks a [`Service`].
        party clients: Client {
            /// A send completes when a server takes it.
            input request: T;
            /// The answer to the last request.
            output reply: U;
            let asked;
            let answer;
            (request, answer) -> Ask(unique()) -> (asked, reply);
        }

        /// One who answers for a [`Service`].
        party servers: Server {
            /// The next request, once the last has its result.
            output job: T;
            /// The answer to that request.
            input result: U;
            let given;
            let done;
            (given, result) -> Serve() -> (job, done);
        }
        clients.asked -> router() -> servers.given;
        servers.done -> fifo1() -> lossy() -> router() -> clients.answer;
    }

    /// Signs a request, and waits for the answer that has its signature; `None` if there will be none.
    #[reo(parallel)]
    automaton Ask<T, U>(signature: u64) {
        input request: T;
        input answer: (u64, Option<U>);
        output asked: (u64, T);
        output reply: U;
        cell held: Option<U> = None;

        state Idle {
            on (request, asked) => Waiting { asked = (signature, request); }
        }
        state Waiting {
            on (answer) if answer.0 == signature && answer.1.is_some() => Answered { *held = answer.1; }
            on (answer) if answer.0 == signature => Failed;
        }
        state Answered {
            on (reply) => Idle { reply = held.take().expect("it has an answer"); }
        }
        state Failed {}
    }

    /// Keeps the signature of a request while a server works on it.
    #[reo(parallel)]
    automaton Serve<T, U> {
        input given: (u64, T);
        input result: U;
        output job: T;
        output done: (u64, Option<U>);
        cell signature: u64 = 0;

        state Idle {
            on (given, job) => Busy { *signature = given.0; job = given.1; }
            on (closed result) => Gone;
        }
        state Busy {
            on (result, done) => Idle { done = (*signature, Some(result)); }
            on (closed result, done) => Gone { done = (*signature, None); }
        }
        state Gone {}
    }
}

fn unique() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Relaxed)
}
