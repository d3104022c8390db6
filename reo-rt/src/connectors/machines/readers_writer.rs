//! A lock for many readers or one writer.

crate::reo! {
    /// A readers-writer lock that does not starve writers.
    ///
    /// A reader sends on `start_read`, then `end_read`. A writer sends on `request_write`,
    /// `start_write`, then `end_write`. Once a request is accepted no new reader enters, so the
    /// writer waits only for those already inside. Waiting readers and writers take turns. Clone
    /// the ports for each thread or task.
    ///
    /// ```
    /// use reo_rt::connectors::ReadersWriter;
    ///
    /// let lock = ReadersWriter::new();
    /// lock.start_read.send(())?;
    /// lock.start_read.send(())?;
    ///
    /// lock.request_write.send(())?;
    /// assert!(lock.start_read.try_send(()).is_err(), "a writer is waiting");
    /// lock.end_read.send(())?;
    /// assert!(lock.start_write.try_send(()).is_err(), "a reader is still inside");
    /// lock.end_read.send(())?;
    ///
    /// lock.start_write.send(())?;
    /// lock.end_write.send(())?;
    /// lock.start_read.send(())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton ReadersWriter {
        /// Waits until no writer is inside or next in line, and enters as a reader.
        input start_read: ();
        /// Leaves as a reader.
        input end_read: ();
        /// Waits until no other writer is inside or next in line, and keeps new readers out.
        input request_write: ();
        /// Follows `request_write`: waits until the readers have left, and enters as the writer.
        input start_write: ();
        /// Leaves as the writer.
        input end_write: ();
        cell readers: usize = 0;

        state Reading {
            on (start_read) { *readers += 1; }
            on (end_read) if *readers > 0 { *readers -= 1; }
            on (request_write) => Draining;
        }
        state Draining {
            on (end_read) if *readers > 0 { *readers -= 1; }
            on (start_write) if *readers == 0 => Writing;
            on (closed end_read) if *readers > 0 => Abandoned;
        }
        state Writing {
            on (end_write) => Reading;
        }
        state Abandoned {}
    }
}
