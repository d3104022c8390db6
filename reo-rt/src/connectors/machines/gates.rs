//! Letting items pass at some times and not at others.

crate::reo! {
    /// Passes items while it is open, and makes them wait while it is shut.
    ///
    /// It holds no item. If `control` closes while the valve is shut, all its ports disconnect.
    ///
    /// ```
    /// use reo_rt::connectors::Valve;
    ///
    /// let Valve { item, control, out } = Valve::new(false);
    /// std::thread::spawn(move || item.send("water"));
    /// assert!(out.try_recv().is_err());
    /// control.send(true)?;
    /// assert_eq!(out.recv()?, "water");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton Valve<T>(open: bool) {
        /// The items.
        input item: T;
        /// `true` opens the valve and `false` shuts it. Never waits.
        input control: bool;
        /// The items that passed.
        output out: T;
        cell open: bool = open;

        state Working {
            on (item, out) if *open { out = item; }
            on (control) { *open = control; }
            on (closed control) if !*open => Done;
            on (closed item) => Done;
        }
        state Done {}
    }

    /// Limits a rate: each item that passes uses a token, and each `tick` adds one, up to `burst`.
    ///
    /// The bucket starts full and holds no item. Time is the caller's: send a tick per period. Once
    /// `tick` has closed and the tokens are used up, all its ports disconnect.
    ///
    /// ```
    /// use reo_rt::connectors::TokenBucket;
    ///
    /// let TokenBucket { item, tick, out } = TokenBucket::new(2);
    /// std::thread::spawn(move || (0..).try_for_each(|i| item.send(i)));
    /// assert_eq!([out.recv()?, out.recv()?], [0, 1]);
    /// assert!(out.try_recv().is_err());
    /// tick.send(())?;
    /// assert_eq!(out.recv()?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton TokenBucket<T>(burst: usize) {
        /// The items.
        input item: T;
        /// Adds a token, unless the bucket is full. Never waits.
        input tick: ();
        /// The items that passed.
        output out: T;
        require burst > 0, "a token bucket must have room for at least one token";
        cell tokens: usize = burst;

        state Working {
            on (item, out) if *tokens > 0 { *tokens -= 1; out = item; }
            on (tick) { *tokens += usize::from(*tokens < burst); }
            on (closed tick) if *tokens == 0 => Done;
            on (closed item) => Done;
        }
        state Done {}
    }
}
