//! A barrier whose members come and go.

crate::reo! {
    /// Lets all its present members go on only together, any number of times.
    ///
    /// A round that is under way waits for a newcomer too, and goes on without a member that leaves or
    /// panics. An arrival that times out or is cancelled does not count.
    ///
    /// ```
    /// use reo_rt::connectors::Phaser;
    ///
    /// let Phaser { members } = Phaser::new();
    /// let mine = members.join()?;
    /// mine.arrive.send(())?; // Alone, it never waits.
    /// let theirs = members.join()?;
    /// assert!(mine.arrive.try_send(()).is_err());
    /// std::thread::spawn(move || theirs.arrive.send(()));
    /// mine.arrive.send(())?; // Together,
    /// mine.arrive.send(())?; // and alone again once the other has left.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub connector Phaser {
        /// One who takes part in the rounds of a [`Phaser`].
        party members: Member {
            /// All sends of a round complete in one step.
            input arrive: ();
        }
        members.arrive -> sync_drain();
    }
}
