//! One stream of values, for whoever is listening.

crate::reo! {
    /// Gives every message to each subscriber that is present, and loses none of those.
    ///
    /// A send waits while any subscriber is `capacity` messages behind, or until that one leaves. With
    /// nobody present, a message is dropped. Clone `publish` for several publishers: all subscribers hear
    /// the messages in one order.
    ///
    /// ```
    /// use reo_rt::connectors::{Subscriber, Topic};
    ///
    /// let Topic { publish, subscribers } = Topic::new(16);
    /// publish.send("unheard")?;
    /// let Subscriber { hear } = subscribers.join()?;
    /// publish.send("heard")?;
    /// drop(publish);
    /// assert_eq!(hear.iter().collect::<Vec<_>>(), ["heard"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(capacity = 1..=2))]
    pub connector Topic<T>(capacity: usize) {
        /// The messages. Send an `Arc` if they are dear to clone.
        input publish: T;

        /// One who listens to a [`Topic`].
        party subscribers: Subscriber {
            /// An unbroken run of the messages, from when it joined.
            output hear: T;
            publish -> fifo(capacity) -> hear;
        }
    }

    /// Gives every message to each subscriber that is present, and never makes a publisher wait.
    ///
    /// A subscriber that is `capacity` messages behind loses its oldest.
    /// [`snapshot`](crate::Receiver::snapshot) tells how many that were.
    ///
    /// ```
    /// use reo_rt::connectors::{LossySubscriber, LossyTopic};
    ///
    /// let LossyTopic { publish, subscribers } = LossyTopic::new(2);
    /// let LossySubscriber { hear } = subscribers.join()?;
    /// publish.send_all(1..=5)?;
    /// assert_eq!(hear.try_iter().collect::<Vec<_>>(), [4, 5]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(check(capacity = 1..=2))]
    pub connector LossyTopic<T>(capacity: usize) {
        /// The messages. Send an `Arc` if they are dear to clone.
        input publish: T;

        /// One who listens to a [`LossyTopic`].
        party subscribers: LossySubscriber {
            /// The latest messages since it joined, in order.
            output hear: T;
            publish -> overwrite(capacity) -> hear;
        }
    }

    /// Holds one value, and tells each watcher of the latest that it has not yet seen.
    ///
    /// A send never waits. A watcher that joins late gets the present value first, also after `set` has
    /// closed, and then the end.
    ///
    /// ```
    /// use reo_rt::connectors::{Watch, Watcher};
    ///
    /// let Watch { set, watchers } = Watch::new();
    /// set.send_all(["starting", "running"])?;
    /// let Watcher { changed } = watchers.join()?;
    /// assert_eq!(changed.recv()?, "running");
    /// assert!(changed.try_recv().is_err());
    /// set.send("stopped")?;
    /// drop(set);
    /// assert_eq!(watchers.join()?.changed.iter().collect::<Vec<_>>(), ["stopped"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[reo(parallel)]
    pub connector Watch<T> {
        /// Replaces the value.
        input set: T;
        let numbered: (u64, T);

        /// One who follows a [`Watch`].
        party watchers: Watcher {
            /// The present value, as soon as that is a new one.
            output changed: T;
            let latest;
            latest -> Unseen() -> changed;
        }
        set -> scan(0, number) -> numbered -> variable() -> router() -> watchers.latest;
    }

    /// Passes a value only if its number is higher than the last.
    #[reo(parallel)]
    automaton Unseen<T> {
        input latest: (u64, T);
        output changed: T;
        cell seen: u64 = 0;

        state Watching {
            on (latest, changed) if latest.0 > *seen {
                *seen = latest.0;
                changed = latest.1;
            }
        }
    }
}

fn number<T>(count: &mut u64, value: T) -> (u64, T) {
    *count += 1;
    (*count, value)
}
