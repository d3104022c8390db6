//! Who may go on, and when.

crate::reo! {
    /// Lets `n` parties go on only together, any number of times.
    ///
    /// An arrival that times out or is cancelled does not count. When a party leaves or panics,
    /// the others get an error instead of waiting for ever.
    ///
    /// ```
    /// use reo_rt::connectors::Barrier;
    ///
    /// let Barrier { mut arrive } = Barrier::new(2);
    /// let (mine, theirs) = (arrive.remove(0), arrive.remove(0));
    /// assert!(mine.try_send(()).is_err());
    /// std::thread::spawn(move || theirs.send(()));
    /// assert!(mine.send(()).is_ok());
    /// assert!(mine.send(()).is_err()); // The other party has left.
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector Barrier(n: usize) {
        /// One for each party. All sends of a round complete in one step.
        input arrive[n]: ();

        arrive -> sync_drain();
    }

    /// Lets `n` parties pass one after the other, round and round.
    ///
    /// It orders the sends, not what the parties do next. To take turns at a piece of work, give
    /// each party two neighbouring ports: one to begin, and one to end. Everything ends at the turn
    /// of a party that has left.
    ///
    /// ```
    /// use reo_rt::connectors::Sequencer;
    ///
    /// let Sequencer { turns } = Sequencer::new(2);
    /// assert!(turns[1].try_send(()).is_err());
    /// turns[0].send(())?;
    /// turns[1].send(())?;
    /// turns[0].send(())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector Sequencer(n: usize) {
        /// A send to `turns[i]` waits for turn `i`.
        input turns[n]: ();

        turns -> seq();
    }

    /// `n` channels that take turns: each accepts an item only after that of the one before it has
    /// been received.
    ///
    /// Everything ends at the turn of a party that has left. This is Example 8 of van Veen and
    /// Jongmans, *Modular Programming of Synchronization and Communication among Tasks in Parallel
    /// Programs*.
    ///
    /// ```
    /// use reo_rt::connectors::InTurn;
    ///
    /// let InTurn { tails, heads } = InTurn::new(2);
    /// tails[0].send('a')?;
    /// assert!(tails[1].try_send('b').is_err());
    /// assert_eq!(heads[0].recv()?, 'a');
    /// tails[1].send('b')?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector InTurn<T>(n: usize) {
        /// The sending end of each channel.
        input tails[n]: T;
        /// The receiving end of each channel.
        output heads[n]: T;

        for i in 0..n {
            tails[i] -> fifo1() -> heads[i];
        }
        for i in 1..n {
            (heads[i - 1], tails[i]) -> seq();
        }
        if n != 1 {
            (tails[0], heads[n - 1]) -> seq();
        }
    }

    /// Mutual exclusion among `n` parties. It is fair, and only the holder can release.
    ///
    /// [`into_acquirers`](Self::into_acquirers) gives guards that release on drop. Without them, a
    /// holder that leaves makes every later acquire fail.
    ///
    /// ```
    /// use reo_rt::connectors::Lock;
    ///
    /// let Lock { acquire, release } = Lock::new(2);
    /// acquire[0].send(())?;
    /// assert!(acquire[1].try_send(()).is_err());
    /// assert!(release[1].try_send(()).is_err());
    /// release[0].send(())?;
    /// acquire[1].send(())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector Lock(n: usize) {
        /// A send to `acquire[i]` waits until party `i` has the lock.
        input acquire[n]: ();
        /// A send to `release[i]` gives it back.
        input release[n]: ();

        acquire -> merge() -> want;
        release -> merge() -> fifo1_full(()) -> free;
        (want, free) -> sync_drain();
        for i in 0..n {
            acquire[i] -> fifo1() -> held[i];
            (held[i], release[i]) -> sync_drain();
        }
    }

    /// Lets at most `permits` holders in at a time, first come, first served.
    ///
    /// Any number of parties share it by cloning its ports.
    /// [`into_acquirer`](Self::into_acquirer) gives guards that release on drop.
    ///
    /// ```
    /// use reo_rt::connectors::Semaphore;
    ///
    /// let Semaphore { acquire, release } = Semaphore::new(2);
    /// acquire.send(())?;
    /// acquire.send(())?;
    /// assert!(acquire.try_send(()).is_err());
    /// release.send(())?;
    /// acquire.send(())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(permits = 1..=4))]
    pub connector Semaphore(permits: usize) {
        /// A send waits for a permit.
        input acquire: ();
        /// A send gives one back. It waits while none is out, so it never adds a permit.
        input release: ();

        acquire -> fifo(permits) -> held;
        (held, release) -> sync_drain();
    }

    /// The dining philosophers: `n` seats in a ring, with one fork between each two neighbours.
    ///
    /// A philosopher takes both forks in one step, so there is no deadlock. One whose neighbours
    /// are never both idle keeps waiting. [`into_acquirers`](Self::into_acquirers) gives guards.
    ///
    /// ```
    /// use reo_rt::connectors::DiningTable;
    ///
    /// let seats = DiningTable::new(5).into_acquirers();
    /// let meal = seats[0].acquire()?;
    /// assert!(seats[1].try_acquire().is_err() && seats[4].try_acquire().is_err());
    /// assert!(seats[2].try_acquire().is_ok());
    /// drop(meal);
    /// assert!(seats[1].try_acquire().is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(n = 1..=4))]
    pub connector DiningTable(n: usize) {
        /// A send to `acquire[i]` waits until seat `i` has both its forks.
        input acquire[n]: ();
        /// A send to `release[i]` puts them down.
        input release[n]: ();

        if n < 3 {
            // Everybody is everybody's neighbour.
            (acquire, release) -> Lock(n);
        } else {
            for i in 0..n {
                (acquire[i], acquire[(i + 1) % n], release[i], release[(i + 1) % n]) -> Lock(2);
            }
        }
    }
}
