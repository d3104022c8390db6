//! Collecting items into batches.

use std::mem::{replace, take};

crate::reo! {
    /// Hands out batches of `max` items, and what is left when `item` closes.
    ///
    /// No batch is empty. While a full batch waits for its reader, `item` accepts nothing.
    ///
    /// ```
    /// use reo_rt::connectors::Batch;
    ///
    /// let Batch { item, out } = Batch::new(2);
    /// std::thread::spawn(move || (1..=5).try_for_each(|i| item.send(i)));
    /// assert_eq!(out.iter().collect::<Vec<_>>(), [vec![1, 2], vec![3, 4], vec![5]]);
    /// ```
    #[reo(parallel)]
    pub automaton Batch<T>(max: usize) {
        /// The items.
        input item: T;
        /// The batches, with their items in order of arrival.
        output out: Vec<T>;
        require max > 0, "a batch must have room for at least one item";
        cell batch: Vec<T> = Vec::new();

        state Filling {
            on (item) if batch.len() < max { batch.push(item); }
            on (out) if batch.len() == max { out = replace(batch, Vec::with_capacity(max)); }
            on (closed item, out) if !batch.is_empty() => Done { out = take(batch); }
            on (closed item) if batch.is_empty() => Done;
        }
        state Done {}
    }

    /// A [`Batch`] that also releases a partial batch at each `tick`, to bound how long items wait.
    ///
    /// A tick never waits, and one that finds no items does nothing. A released batch goes on
    /// filling until it is read.
    ///
    /// ```
    /// use reo_rt::connectors::TickBatch;
    ///
    /// let TickBatch { item, tick, out } = TickBatch::new(100);
    /// item.send('a')?;
    /// item.send('b')?;
    /// assert!(out.try_recv().is_err());
    /// tick.send(())?;
    /// assert_eq!(out.recv()?, ['a', 'b']);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub automaton TickBatch<T>(max: usize) {
        /// The items.
        input item: T;
        /// Releases the items held so far.
        input tick: ();
        /// The batches, with their items in order of arrival.
        output out: Vec<T>;
        require max > 0, "a batch must have room for at least one item";
        cell batch: Vec<T> = Vec::new();

        state Filling {
            on (item) if batch.len() < max { batch.push(item); }
            on (tick) if batch.is_empty();
            on (tick) => Due;
            on (out) if batch.len() == max { out = replace(batch, Vec::with_capacity(max)); }
            on (closed item) if batch.is_empty() => Done;
            on (closed item) => Due;
        }
        state Due {
            on (item) if batch.len() < max { batch.push(item); }
            on (tick);
            on (out) => Filling { out = take(batch); }
        }
        state Done {}
    }
}
