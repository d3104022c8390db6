//! Work for a number of threads or tasks. Worker `i` receives from `jobs[i]`, and sends to
//! `results[i]`.

crate::reo! {
    /// Hands each item to one of `n` workers, whichever is idle, and merges their results.
    ///
    /// A job may have any number of results. Up to `n` items and `n` results wait in queues, so
    /// send and receive from different threads. The pool goes on when a worker leaves, and the
    /// output ends when all have left.
    ///
    /// ```
    /// use reo_rt::connectors::WorkerPool;
    ///
    /// let WorkerPool { item, jobs, results, out } = WorkerPool::<u32, u32>::new(3);
    /// for (jobs, results) in jobs.into_iter().zip(results) {
    ///     std::thread::spawn(move || jobs.iter().try_for_each(|job| results.send(job * job)));
    /// }
    /// std::thread::spawn(move || (1..=10).try_for_each(|job| item.send(job)));
    /// assert_eq!(out.iter().sum::<u32>(), 385);
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector WorkerPool<T, U>(n: usize) {
        /// The work.
        input item: T;
        /// Where each worker sends its results.
        input results[n]: U;
        /// Where each worker gets its jobs.
        output jobs[n]: T;
        /// The results, in the order in which they were sent.
        output out: U;

        results -> merge() -> fifo(n) -> out;
        item -> fifo(n) -> router() -> jobs;
    }

    /// A parallel map over `n` workers, whose results come out in the order of the items.
    ///
    /// A worker sends exactly one result for each job, in order. At most `window` items are between
    /// `item` and `out` at any time, which bounds memory when one job is slow.
    ///
    /// A worker may leave between jobs. If it leaves with a job, the output ends just before that
    /// job's result: join the workers to tell this from the end of the items.
    ///
    /// ```
    /// use reo_rt::connectors::OrderedMap;
    ///
    /// let OrderedMap { item, jobs, results, out } = OrderedMap::<u32, u32>::new(3, 8);
    /// for (jobs, results) in jobs.into_iter().zip(results) {
    ///     std::thread::spawn(move || jobs.iter().try_for_each(|job| results.send(job * job)));
    /// }
    /// std::thread::spawn(move || (1..=5).try_for_each(|job| item.send(job)));
    /// assert_eq!(out.iter().collect::<Vec<_>>(), [1, 4, 9, 16, 25]);
    /// ```
    #[reo(parallel, check(n = 1..=4, window = 1..=2))]
    pub connector OrderedMap<T, U>(n: usize, window: usize) {
        /// The work.
        input item: T;
        /// Where each worker sends its results.
        input results[n]: U;
        /// Where each worker gets its jobs.
        output jobs[n]: T;
        /// The results, in the order of the items.
        output out: U;
        let turn[n]: usize;

        item -> fifo(window) -> router() -> jobs;
        item -> signal() -> fifo(window) -> owed;
        (owed, out) -> sync_drain();

        // A queue of who took each job says whose result is next.
        taker -> fifo(window) -> route(|&worker| worker) -> turn;
        for i in 0..n {
            jobs[i] -> signal() -> map(|()| i) -> taker;
            results[i] -> fifo(window) -> ready[i] -> out;
            (turn[i], ready[i]) -> sync_drain();
        }
    }

    /// Hands each client's request to an idle server, and the answer back to that client.
    ///
    /// Client `i` sends to `requests[i]` and then receives from `replies[i]`. Its next request waits
    /// until it has received the reply, also after a timeout, so replies never get out of step. A
    /// server gets its next job once it has answered the last.
    ///
    /// If a server leaves with a request, the ports of that one client disconnect. If a client
    /// leaves, its reply is dropped. Everybody else goes on.
    ///
    /// ```
    /// use reo_rt::connectors::RequestReply;
    ///
    /// let RequestReply { requests, replies, jobs, results } = RequestReply::<&str, usize>::new(2, 3);
    /// for (jobs, results) in jobs.into_iter().zip(results) {
    ///     std::thread::spawn(move || jobs.iter().try_for_each(|word| results.send(word.len())));
    /// }
    /// requests[0].send("four")?;
    /// requests[1].send("eleven")?;
    /// assert_eq!(replies[1].recv()?, 6);
    /// assert_eq!(replies[0].recv()?, 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel, check(clients = 1..=2, servers = 1..=2))]
    pub connector RequestReply<T, U>(clients: usize, servers: usize) {
        /// Where each client sends its requests. A send completes when a server takes it.
        input requests[clients]: T;
        /// Where each server sends its answers.
        input results[servers]: U;
        /// Where each server gets requests.
        output jobs[servers]: T;
        /// Where each client gets its replies.
        output replies[clients]: U;
        let assigned[clients]: usize;
        let answers[clients]: U;
        let turn[servers]: usize;

        requests -> merge() -> router() -> jobs;
        results -> merge() -> router() -> answers;

        // Each client keeps the number of its server, not the other way round: that is what shows
        // which client waits in vain when a server has left.
        taker -> router() -> assigned;
        due -> route(|&server| server) -> turn;
        for i in 0..servers {
            jobs[i] -> signal() -> map(|()| i) -> taker;
            jobs[i] -> signal() -> fifo1() -> busy[i];
            (busy[i], turn[i], results[i]) -> sync_drain();
        }
        for i in 0..clients {
            (requests[i], assigned[i]) -> sync_drain();
            assigned[i] -> fifo1() -> awaited[i] -> due;
            (awaited[i], answers[i]) -> sync_drain();
            answers[i] -> detachable() -> fifo1() -> replies[i];
            (requests[i], replies[i]) -> seq();
        }
    }
}
