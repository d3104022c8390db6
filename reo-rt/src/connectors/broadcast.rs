//! Every reader gets every item; or, if it is slow, the latest ones.

crate::reo! {
    /// Gives every item to each of `n` readers, and goes on when some of them leave.
    ///
    /// Nothing is lost: a send waits while any reader is `capacity` items behind. Sends fail once
    /// the last reader has left.
    ///
    /// ```
    /// use reo_rt::connectors::Broadcast;
    ///
    /// let Broadcast { item, mut outs } = Broadcast::new(2, 1);
    /// item.send("first")?;
    /// assert_eq!(outs[0].recv()?, "first");
    /// assert!(item.try_send("second").is_err()); // The other reader is behind,
    /// outs.pop();                                // until it leaves.
    /// item.send("second")?;
    /// assert_eq!(outs[0].recv()?, "second");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4, capacity = 2))]
    pub connector Broadcast<T>(n: usize, capacity: usize) {
        /// The items to copy. Send an `Arc` if they are dear to clone.
        input item: T;
        /// One for each reader.
        output outs[n]: T;
        let copies[n]: T;

        item -> replicate() -> copies;
        for i in 0..n {
            copies[i] -> detachable() -> fifo(capacity) -> outs[i];
        }
    }

    /// Gives every item to each of `n` readers, and never makes the sender wait.
    ///
    /// A reader that is `capacity` items behind loses its oldest item, so it always gets the
    /// latest. Sends fail once the last reader has left.
    ///
    /// ```
    /// use reo_rt::connectors::LossyBroadcast;
    ///
    /// let LossyBroadcast { item, outs } = LossyBroadcast::new(2, 2);
    /// for reading in 1..=5 {
    ///     item.send(reading)?;
    ///     assert_eq!(outs[0].recv()?, reading);
    /// }
    /// assert_eq!(outs[1].try_iter().collect::<Vec<_>>(), [4, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4, capacity = 2))]
    pub connector LossyBroadcast<T>(n: usize, capacity: usize) {
        /// The items to copy. Send an `Arc` if they are dear to clone.
        input item: T;
        /// One for each reader.
        output outs[n]: T;
        let copies[n]: T;

        item -> replicate() -> copies;
        for i in 0..n {
            copies[i] -> overwrite(capacity) -> outs[i];
        }
    }
}
