//! Blocks a thread on several ports, and does exactly one operation.
//!
//! Each arm is an ordinary operation, which is withdrawn as one that times out is. The arms share a
//! [`Selection`](crate::wait::Selection), which a step claims before it fires.

mod arm;
mod choose;
mod dynamic;

use std::time::Duration;

pub use arm::{Arm, PortArm, RecvPort, SendPort};
pub use choose::Order;
pub use dynamic::{Select, SelectedOperation};

use crate::port::Patience;

/// What a `select!` does if no arm is ready.
pub enum Fallback {
    /// It has no `default`.
    Wait,
    /// `default`
    Now,
    /// `default(timeout)`
    After(Duration),
}

/// What the macros expand to. Gives the number of the arm that was chosen, or `None` for the `default`.
#[inline(always)]
pub fn select<const N: usize>(
    mut arms: [&mut dyn Arm<'_>; N],
    order: Order,
    fallback: Fallback,
) -> Option<usize> {
    let patience = match fallback {
        Fallback::Wait => Patience::Forever,
        Fallback::Now => Patience::None,
        Fallback::After(timeout) => Patience::lasting(timeout),
    };
    choose::choose(&mut arms, &mut std::array::from_fn::<_, N, _>(|index| index), order, patience)
}

/// Waits on several ports, of any connectors, and does exactly one operation.
///
/// The syntax is that of crossbeam-channel's `select!`. If several arms are ready, one is picked at random.
///
/// | Arm | Its result | |
/// |---|---|---|
/// | `recv(port) -> result => …` | `Result<T, RecvError>` | |
/// | `send(port, value) -> result => …` | `Result<(), SendError<T>>` | Evaluates `value` first, and drops it if another arm is chosen |
/// | `send_from(port, &mut option) -> result => …` | `Result<(), SendError<()>>` | Leaves the value in `option` unless it is sent, and is no arm while that is `None` |
/// | `default => …` | | Runs if no arm is ready now. Then the arms are `try_` operations |
/// | `default(timeout) => …` | | Runs if no arm has become ready in that time |
///
/// A disconnected port is ready, with its error. A `port` may be an `Option`, and is no arm while that is
/// `None`. A step that would need two arms of one `select!` does not fire.
///
/// ```
/// use reo_rt::{reo, select};
///
/// reo! {
///     connector Queue<T> {
///         input tx: T;
///         output rx: T;
///
///         tx -> fifo(8) -> rx;
///     }
/// }
///
/// let (jobs, quit) = (Queue::new(), Queue::<()>::new());
/// jobs.tx.send_all([1, 2, 3]).unwrap();
/// let mut sum = 0;
/// loop {
///     select! {
///         recv(jobs.rx) -> job => sum += job.unwrap(),
///         recv(quit.rx) -> _ => break,
///         default(std::time::Duration::from_millis(1)) => quit.tx.close(),
///     }
/// }
/// assert_eq!(sum, 6);
/// ```
///
/// # Panics
///
/// If nothing is an arm and there is no `default`, or if a port was claimed from another site.
#[macro_export]
macro_rules! select {
    ($($arms:tt)*) => { $crate::select_arms!($crate Random { $($arms)* }) };
}

/// A [`select!`] that picks the arm written first, if several are ready.
///
/// ```
/// use reo_rt::connectors::EarlyAsyncMerger;
///
/// let (urgent, other) = (EarlyAsyncMerger::new(1), EarlyAsyncMerger::new(1));
/// other.tails[0].send("later").unwrap();
/// urgent.tails[0].send("now").unwrap();
/// let first = reo_rt::select_biased! {
///     recv(urgent.head) -> message => message,
///     recv(other.head) -> message => message,
/// };
/// assert_eq!(first, Ok("now"));
/// ```
#[macro_export]
macro_rules! select_biased {
    ($($arms:tt)*) => { $crate::select_arms!($crate Written { $($arms)* }) };
}
