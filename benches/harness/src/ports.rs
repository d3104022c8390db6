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
