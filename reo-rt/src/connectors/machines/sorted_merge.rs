//! Merging in order.

crate::reo! {
    /// Merges two ascending streams into one, and goes on with the longer when the shorter closes.
    ///
    /// It holds one item of each input, and hands one out only when it knows that nothing smaller
    /// can come. Of equal items, that of `left` goes first.
    ///
    /// ```
    /// use reo_rt::connectors::SortedMerge;
    ///
    /// let SortedMerge { left, right, out } = SortedMerge::new();
    /// std::thread::spawn(move || [2, 3].into_iter().try_for_each(|i| left.send(i)));
    /// std::thread::spawn(move || [1, 4, 5].into_iter().try_for_each(|i| right.send(i)));
    /// assert_eq!(out.iter().collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    /// ```
    pub automaton SortedMerge<T: Ord> {
        /// One ascending stream.
        input left: T;
        /// The other ascending stream.
        input right: T;
        /// All items of both, ascending.
        output out: T;
        cell l: Option<T> = None;
        cell r: Option<T> = None;

        state Merging {
            on (left) if l.is_none() { *l = Some(left); }
            on (right) if r.is_none() { *r = Some(right); }
            on (out) if l.is_some() && r.is_some() { out = hand_out(if l <= r { l } else { r }); }
            on (out, closed right) if l.is_some() { out = hand_out(l); }
            on (out, closed left) if r.is_some() { out = hand_out(r); }
            on (closed left, closed right) if l.is_none() && r.is_none() => Done;
        }
        state Done {}
    }
}

fn hand_out<T>(held: &mut Option<T>) -> T {
    held.take().expect("the guard saw an item")
}
