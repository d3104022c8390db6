//! What a workload asks of a contender.
//!
//! The methods are `async` so that one workload serves threads and tasks. A port for threads simply
//! blocks inside its method, and its future is ready at the first poll.

/// The sending end of a protocol.
pub trait Put: Send + 'static {
    /// Sends a value, which is never `u64::MAX`.
    fn put(&mut self, value: u64) -> impl Future<Output = ()> + Send;
}

/// The receiving end of a protocol.
pub trait Take: Send + 'static {
    /// Receives a value.
    fn take(&mut self) -> impl Future<Output = u64> + Send;
}

/// A function that blocks is a port for threads.
impl<F: FnMut(u64) + Send + 'static> Put for F {
    #[inline]
    async fn put(&mut self, value: u64) {
        self(value);
    }
}

impl<F: FnMut() -> u64 + Send + 'static> Take for F {
    #[inline]
    async fn take(&mut self) -> u64 {
        self()
    }
}

/// The ports of a party that both sends and receives.
pub struct Duplex<P, T>(pub P, pub T);

impl<P: Put, T: Take> Put for Duplex<P, T> {
    fn put(&mut self, value: u64) -> impl Future<Output = ()> + Send {
        self.0.put(value)
    }
}

impl<P: Put, T: Take> Take for Duplex<P, T> {
    fn take(&mut self) -> impl Future<Output = u64> + Send {
        self.1.take()
    }
}

/// One party's side of a barrier.
pub trait Meet: Send + 'static {
    /// Returns once every party has called it.
    fn meet(&mut self) -> impl Future<Output = ()> + Send;
}

/// One party's side of a barrier that can also add up a number from each party.
pub trait Reduce: Meet {
    /// Gives every party the sum of all parts.
    fn sum(&mut self, part: f64) -> impl Future<Output = f64> + Send;
}

/// One party's side of a lock.
pub trait Exclude: Send + 'static {
    /// Runs `section` with the lock held.
    fn exclusively(&mut self, section: impl FnOnce() + Send) -> impl Future<Output = ()> + Send;
}

/// Makes a [`Take`] that selects on two or on eight receivers, by the `select!` of this crate.
#[macro_export]
macro_rules! selecting {
    ($library:ident, $heads:expr) => {{
        let heads = $heads;
        move || match heads.len() {
            2 => $crate::selecting!(@arms $library, heads, 0 1),
            8 => $crate::selecting!(@arms $library, heads, 0 1 2 3 4 5 6 7),
            _ => unreachable!("there is no `select!` of that size"),
        }
    }};
    (@arms $library:ident, $heads:ident, $($at:literal)*) => {
        $library::select! { $(recv($heads[$at]) -> value => value.unwrap(),)* }
    };
}
