//! Work that gives rise to more work.

use std::collections::{HashSet, VecDeque};
use std::hash::Hash;

crate::reo! {
    /// Hands out each item once: first the `seeds`, and then those that the work on others has `found`.
    ///
    /// For each item that it gives, send exactly one list to `found`, which may be empty. `next` ends when
    /// none is left and none is being worked on. Workers share it by cloning its ports. It keeps a clone
    /// of every item that it has seen.
    ///
    /// ```
    /// use reo_rt::connectors::Worklist;
    ///
    /// // Which numbers can be reached from 1 by doubling, modulo 7?
    /// let Worklist { next, found } = Worklist::new(vec![1]);
    /// let reached = next.iter().inspect(|n| found.send(vec![2 * n % 7]).unwrap());
    /// assert_eq!(reached.collect::<Vec<_>>(), [1, 2, 4]);
    /// ```
    #[reo(parallel)]
    pub automaton Worklist<T: Clone + Eq + Hash>(seeds: Vec<T>) {
        /// What the work on one item has led to.
        input found: Vec<T>;
        /// The items, in the order in which they were first seen.
        output next: T;
        cell frontier: Frontier<T> = Frontier::new(seeds);

        state Working {
            on (next) if !frontier.queue.is_empty() {
                frontier.busy += 1;
                next = frontier.queue.pop_front().expect("the guard has seen one");
            }
            on (found) if frontier.busy > 0 {
                frontier.busy -= 1;
                frontier.add(found);
            }
            on () if frontier.busy == 0 && frontier.queue.is_empty() => Done;
        }
        state Done {}
    }
}

struct Frontier<T> {
    seen: HashSet<T>,
    queue: VecDeque<T>,
    /// How many items are being worked on.
    busy: usize,
}

impl<T: Clone + Eq + Hash> Frontier<T> {
    fn new(seeds: Vec<T>) -> Self {
        let mut frontier = Self { seen: HashSet::new(), queue: VecDeque::new(), busy: 0 };
        frontier.add(seeds);
        frontier
    }

    fn add(&mut self, items: Vec<T>) {
        self.queue.extend(
            items.into_iter().filter(|it| !self.seen.contains(it) && self.seen.insert(it.clone())),
        );
    }
}
