//! Many producers, one consumer. "Early" and "late" say on which side of the merge the buffers are.

crate::reo! {
    /// Takes one item from every producer at once, then hands them out in order.
    ///
    /// A round needs every producer, so the output ends when the first of them leaves.
    ///
    /// ```
    /// use reo_rt::connectors::Alternator;
    ///
    /// let Alternator { tails, head } = Alternator::new(2);
    /// for (tail, word) in tails.into_iter().zip(["ace", "bdf"]) {
    ///     std::thread::spawn(move || word.chars().try_for_each(|letter| tail.send(letter)));
    /// }
    /// assert_eq!(head.iter().collect::<String>(), "abcdef");
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector Alternator<T>(n: usize) {
        /// One for each producer.
        input tails[n]: T;
        /// The items of each round, that of `tails[0]` first.
        output head: T;

        tails[0] -> x[0] -> head;
        for i in 1..n {
            (tails[i - 1], tails[i]) -> sync_drain();
            tails[i] -> x[i] -> fifo1() -> x[i - 1];
        }
    }

    /// Gives each producer a buffer of one place. The consumer takes from any full one, fairly.
    ///
    /// The output ends when all producers have left and the buffers are empty.
    ///
    /// ```
    /// use reo_rt::connectors::EarlyAsyncMerger;
    ///
    /// let EarlyAsyncMerger { tails, head } = EarlyAsyncMerger::new(2);
    /// tails[0].send(1)?;
    /// assert!(tails[0].try_send(2).is_err());
    /// tails[1].send(10)?;
    /// drop(tails);
    /// assert_eq!(head.iter().sum::<i32>(), 11);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector EarlyAsyncMerger<T>(n: usize) {
        /// One for each producer.
        input tails[n]: T;
        /// All items, each producer's in order.
        output head: T;
        let held[n]: T;

        for i in 0..n {
            tails[i] -> fifo1() -> held[i];
        }
        held -> merge() -> head;
    }

    /// An [`EarlyAsyncMerger`] in rounds: nobody sends a second item before everybody has sent a
    /// first, and so on.
    ///
    /// When a producer leaves, the others can finish the round that it misses, and no more.
    ///
    /// ```
    /// use reo_rt::connectors::EarlyAsyncBarrierMerger;
    ///
    /// let EarlyAsyncBarrierMerger { tails, head } = EarlyAsyncBarrierMerger::new(2);
    /// tails[0].send("fast")?;
    /// assert_eq!(head.recv()?, "fast");
    /// assert!(tails[0].try_send("too fast").is_err());
    /// tails[1].send("slow")?;
    /// tails[0].send("next round")?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector EarlyAsyncBarrierMerger<T>(n: usize) {
        /// One for each producer.
        input tails[n]: T;
        /// All items, each producer's in order.
        output head: T;
        let sent[n]: ();

        tails -> EarlyAsyncMerger(n) -> head;
        for i in 0..n {
            tails[i] -> signal() -> fifo1() -> sent[i];
        }
        sent -> sync_drain();
    }

    /// One buffer of one place, which all producers share fairly.
    ///
    /// The output ends when all producers have left and the buffer is empty.
    ///
    /// ```
    /// use reo_rt::connectors::LateAsyncMerger;
    ///
    /// let LateAsyncMerger { tails, head } = LateAsyncMerger::new(2);
    /// tails[1].send('a')?;
    /// assert!(tails[0].try_send('b').is_err());
    /// assert_eq!(head.recv()?, 'a');
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector LateAsyncMerger<T>(n: usize) {
        /// One for each producer.
        input tails[n]: T;
        /// All items, in the order in which their sends completed.
        output head: T;

        tails -> merge() -> fifo1() -> head;
    }
}
