//! One producer, many consumers. "Early" and "late" say on which side of the fork the buffers are.

crate::reo! {
    /// One buffer of one place, from which the consumers take in turn.
    ///
    /// Nobody's turn is skipped, so everything ends at the turn of a consumer that has left.
    ///
    /// ```
    /// use reo_rt::connectors::EarlyAsyncOutSequencer;
    ///
    /// let EarlyAsyncOutSequencer { tail, heads } = EarlyAsyncOutSequencer::new(2);
    /// tail.send('a')?;
    /// assert!(heads[1].try_recv().is_err());
    /// assert_eq!(heads[0].recv()?, 'a');
    /// tail.send('b')?;
    /// assert_eq!(heads[1].recv()?, 'b');
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector EarlyAsyncOutSequencer<T>(n: usize) {
        /// The items to deal out.
        input tail: T;
        /// Item `k` goes to `heads[k % n]`.
        output heads[n]: T;

        tail -> fifo1() -> router() -> heads -> seq();
    }

    /// One buffer of one place, from which all consumers take a copy in the same step.
    ///
    /// Everything ends when one consumer leaves.
    ///
    /// ```
    /// use reo_rt::connectors::EarlyAsyncReplicator;
    ///
    /// let EarlyAsyncReplicator { tail, mut heads } = EarlyAsyncReplicator::new(2);
    /// tail.send("go")?;
    /// assert!(heads[0].try_recv().is_err());
    /// let other = heads.pop().unwrap();
    /// let other = std::thread::spawn(move || other.recv());
    /// assert_eq!(heads[0].recv()?, "go");
    /// assert_eq!(other.join().unwrap()?, "go");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector EarlyAsyncReplicator<T>(n: usize) {
        /// The items to copy.
        input tail: T;
        /// One for each consumer.
        output heads[n]: T;

        tail -> fifo1() -> replicate() -> heads;
    }

    /// Puts a copy of each item in every consumer's buffer of one place.
    ///
    /// Sends fail once one consumer has left. [`Broadcast`](super::Broadcast) goes on instead.
    ///
    /// ```
    /// use reo_rt::connectors::LateAsyncReplicator;
    ///
    /// let LateAsyncReplicator { tail, heads } = LateAsyncReplicator::new(2);
    /// tail.send(1)?;
    /// assert_eq!(heads[0].recv()?, 1);
    /// assert!(tail.try_send(2).is_err());
    /// assert_eq!(heads[1].recv()?, 1);
    /// tail.send(2)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector LateAsyncReplicator<T>(n: usize) {
        /// The items to copy.
        input tail: T;
        /// One for each consumer.
        output heads[n]: T;
        let copies[n]: T;

        tail -> replicate() -> copies;
        for i in 0..n {
            copies[i] -> fifo1() -> heads[i];
        }
    }

    /// Puts each item in one consumer's buffer of one place: any that is empty, fairly.
    ///
    /// A consumer that leaves is fed no more, and the item in its buffer is dropped.
    ///
    /// ```
    /// use reo_rt::connectors::LateAsyncRouter;
    ///
    /// let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(2);
    /// tail.send(1)?;
    /// tail.send(10)?;
    /// assert!(tail.try_send(100).is_err());
    /// assert_eq!(heads[0].recv()? + heads[1].recv()?, 11);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector LateAsyncRouter<T>(n: usize) {
        /// The items to share out.
        input tail: T;
        /// One for each consumer.
        output heads[n]: T;
        let routed[n]: T;

        tail -> router() -> routed;
        for i in 0..n {
            routed[i] -> fifo1() -> heads[i];
        }
    }
}
