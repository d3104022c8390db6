//! Rounds in which every party gives or gets one value.

crate::reo! {
    /// Cuts each vector into `n` consecutive chunks, one for each party.
    ///
    /// The lengths differ by at most one, longer chunks first, and a chunk may be empty. So every
    /// party gets exactly one chunk in each round, and a [`Gather`] of the results lines up. Sends
    /// fail once a party has left.
    ///
    /// ```
    /// use reo_rt::connectors::Scatter;
    ///
    /// let Scatter { item, outs } = Scatter::new(2);
    /// item.send(vec![1, 2, 3, 4, 5])?;
    /// assert_eq!(outs[0].recv()?, [1, 2, 3]);
    /// assert_eq!(outs[1].recv()?, [4, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel, check(n = 1..=4))]
    pub connector Scatter<T>(n: usize) {
        /// The vector of each round.
        input item: Vec<T>;
        /// One for each party, with a buffer of one chunk.
        output outs[n]: Vec<T>;

        // `front[i]` is the chunks up to and including the `i`th, still in one piece.
        front[0] -> fifo1() -> outs[0];
        for i in 1..n {
            let chunk;
            front[i] -> map(|front| split_last(front, i + 1)) -> unzip() -> (front[i - 1], chunk);
            chunk -> fifo1() -> outs[i];
        }
        item -> front[n - 1];
    }

    /// Collects one item from each of `n` parties into a vector.
    ///
    /// Each party has a buffer of one place, so it does not wait for the others. The output ends
    /// with the last round to which all have contributed.
    ///
    /// ```
    /// use reo_rt::connectors::Gather;
    ///
    /// let Gather { items, out } = Gather::new(2);
    /// items[1].send("right")?;
    /// items[0].send("left")?;
    /// assert_eq!(out.recv()?, ["left", "right"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector Gather<T>(n: usize) {
        /// One for each party.
        input items[n]: T;
        /// The items of each round, in the order of the parties.
        output out: Vec<T>;
        let held[n]: T;

        for i in 0..n {
            items[i] -> fifo1() -> held[i];
        }
        held -> gather() -> out;
    }

    /// Combines one item from each of `n` parties, and gives all of them the result.
    ///
    /// Party `i` sends to `items[i]` and then receives from `outs[i]`. `combine` folds from the
    /// left in the order of the parties, so a sum of floats is the same in every run. Once a party
    /// has left, the others can still receive the rounds that were complete.
    ///
    /// ```
    /// use reo_rt::connectors::AllReduce;
    ///
    /// let AllReduce { items, outs } = AllReduce::new(3, u32::max);
    /// std::thread::scope(|scope| {
    ///     for ((item, out), bid) in items.iter().zip(&outs).zip([4, 9, 2]) {
    ///         scope.spawn(move || {
    ///             item.send(bid).unwrap();
    ///             assert_eq!(out.recv(), Ok(9));
    ///         });
    ///     }
    /// });
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector AllReduce<T>(n: usize, combine: impl Fn(T, T) -> T) {
        /// Each party's contribution to a round.
        input items[n]: T;
        /// Each party's copy of the result.
        output outs[n]: T;

        items -> Gather(n) -> all;
        all -> map(|all| all.into_iter().reduce(&combine).expect("there is a party")) -> result;
        for i in 0..n {
            result -> fifo1() -> outs[i];
        }
    }
}

/// Splits off the last of `chunks` nearly equal chunks.
fn split_last<T>(mut front: Vec<T>, chunks: usize) -> (Vec<T>, Vec<T>) {
    let last = front.split_off(front.len() - front.len() / chunks);
    (front, last)
}
