//! Write the protocol between threads and tasks as one declaration, and get typed ports for it.
//!
//! # A first connector
//!
//! A *connector* has `input` and `output` ports, and arrows between them. [`reo!`] turns it into a struct
//! with a [`Sender`] for each input and a [`Receiver`] for each output, which work like those of
//! crossbeam-channel.
//!
//! ```
//! use reo_rt::reo;
//!
//! reo! {
//!     connector Queue<T> {
//!         input tail: T;
//!         output head: T;
//!
//!         tail -> fifo(16) -> head;
//!     }
//! }
//!
//! let Queue { tail, head } = Queue::new();
//! std::thread::spawn(move || (1..=3).try_for_each(|n| tail.send(n)));
//! assert_eq!(head.iter().collect::<Vec<_>>(), [1, 2, 3]);
//! ```
//!
//! `fifo(16)` is a *part*; parts always have parentheses. A plain arrow has no buffer: `tail -> head`
//! makes a send and a receive meet. [`Sender::send_many`], [`Sender::send_all`] and [`Receiver::recv_many`]
//! move many values in one call.
//!
//! # Nodes and steps
//!
//! Every other name is a *node*. A node takes a value from one of the arrows that enter it, and gives it
//! to all that leave it, in one atomic *step*. A step reaches as far as the next buffer, and happens for
//! all its parties or for none.
//!
//! Here `sync_drain()` fires only with both producers at once. In that same step `a`'s value goes to the
//! consumer, and `b`'s goes to a buffer, which must be read before the next round.
//!
//! ```
//! # use reo_rt::reo;
//! reo! {
//!     connector Alternator<T> {
//!         input a: T;
//!         input b: T;
//!         output out: T;
//!
//!         (a, b) -> sync_drain();
//!         a -> out;
//!         b -> fifo1() -> out;
//!     }
//! }
//!
//! let Alternator { a, b, out } = Alternator::new();
//! std::thread::spawn(move || (0..3).try_for_each(|n| a.send(n)));
//! std::thread::spawn(move || (10..13).try_for_each(|n| b.send(n)));
//! assert_eq!(out.iter().collect::<Vec<_>>(), [0, 10, 1, 11, 2, 12]);
//! ```
//!
//! The threads know nothing of this. Change the connector, and they follow another protocol.
//!
//! # Looking at values
//!
//! Parts take Rust arguments, and the definition's parameters become those of `new`. The types of nodes are
//! inferred.
//!
//! ```
//! # use reo_rt::reo;
//! reo! {
//!     /// Passes every reading on, and keeps the latest alarm for whoever asks.
//!     connector Monitor(limit: f64) {
//!         input reading: f64;
//!         output log: f64;
//!         output alarm: String;
//!
//!         reading -> unbounded() -> log;
//!         reading -> filter(|r| *r > limit) -> map(|r| format!("{r} is too hot")) -> overwrite(1) -> alarm;
//!     }
//! }
//!
//! let Monitor { reading, log, alarm } = Monitor::new(90.0);
//! for r in [20.0, 95.0, 99.0, 30.0] {
//!     reading.send(r)?;
//! }
//! assert_eq!(log.try_iter().count(), 4);
//! assert_eq!(alarm.recv()?, "99 is too hot");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Closures run inside sends and receives, so keep them short. The `map`s and `scan`s of a connector run one
//! at a time; `#[reo(parallel)]` on the definition lets those that a queue separates run at once.
//!
//! | To | Use these [primitives](manual::primitives) |
//! |---|---|
//! | Buffer | `fifo1()`, `fifo1_full(v)`, `fifo(n)`, `fifo_from(n, values)`, `unbounded()`, `overwrite(n)`, `variable()` |
//! | Change values | `map(f)`, `map_ref(f)`, `scan(init, f)`, `signal()`, `share()`, `zip()`, `unzip()`, `gather()` |
//! | Choose a way | `merge()`, `priority()`, `replicate()`, `router()`, `route(f)` |
//! | Drop some | `filter(p)`, `lossy()`, `detachable()` |
//! | Keep in step | `sync_drain()`, `async_drain()`, `drain()`, `seq()`, `repeat(v)` |
//!
//! # Any number of ports
//!
//! Ports and nodes can be arrays, wired with `for` and `if`. A literal size gives an array of ports, and any
//! other a `Vec`. A definition can be a part of another; `use` brings one in from elsewhere, such as the
//! stock [`connectors`].
//!
//! ```
//! # use reo_rt::reo;
//! reo! {
//!     use reo_rt::connectors::Gather;
//!
//!     /// Takes one vote from everybody, and says whether most were for it.
//!     connector Vote(n: usize) {
//!         input votes[n]: bool;
//!         output passed: bool;
//!
//!         votes -> Gather(n) -> map(|all| 2 * all.iter().filter(|&&yes| yes).count() > n) -> passed;
//!     }
//! }
//!
//! let Vote { votes, passed } = Vote::new(3);
//! for (voter, vote) in votes.iter().zip([true, false, true]) {
//!     voter.send(vote)?;
//! }
//! assert_eq!(passed.recv(), Ok(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `try_new` gives a [`BuildError`] where `new` would panic, for arguments that make no valid wiring.
//!
//! # Ending
//!
//! A port closes when its last handle is dropped. An operation fails once closed ports leave it no way to
//! complete, and not before: values that can still arrive do arrive, and a failed send hands its value
//! back. That is why the loops above end. A panic in one of the connector's closures disconnects all its
//! ports, so nobody waits for ever.
//!
//! # Parties that join and leave
//!
//! A `party` block is wiring that is made anew for each one who joins. It declares a struct of its ports, and
//! gives the connector a [`Joiner`]. Outside the block, `cooks.order` is that port of all who are present.
//!
//! ```
//! # use reo_rt::reo;
//! reo! {
//!     connector Kitchen {
//!         input ticket: &'static str;
//!
//!         party cooks: Cook {
//!             output order: &'static str;
//!         }
//!         ticket -> fifo(16) -> router() -> cooks.order;
//!     }
//! }
//!
//! let Kitchen { ticket, cooks } = Kitchen::new();
//! ticket.send_all(["soup", "pie"])?;
//! let Cook { order } = cooks.join()?;
//! assert_eq!(order.recv()?, "soup");
//! drop(order); // This cook leaves, which disconnects nobody.
//! assert_eq!(cooks.join()?.order.recv()?, "pie");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Tasks
//!
//! `async` before a port gives an [`AsyncSender`] or [`AsyncReceiver`], which work like those of tokio's `mpsc`,
//! on any executor. Before `connector` it does that for all ports. Threads and tasks can share a connector.
//!
//! ```
//! # use reo_rt::reo;
//! reo! {
//!     connector Lengths {
//!         input word: &'static str;
//!         async output length: usize;
//!
//!         word -> map(str::len) -> fifo(16) -> length;
//!     }
//! }
//!
//! let Lengths { word, length } = Lengths::new();
//! std::thread::spawn(move || word.send_all(["from", "a", "thread"]));
//! futures::executor::block_on(async {
//!     let mut letters = 0;
//!     while let Ok(n) = length.recv().await {
//!         letters += n;
//!     }
//!     assert_eq!(letters, 11);
//! });
//! ```
//!
//! At a buffer, [cancelling](AsyncReceiver#cancelling) such a future has no effect: a task that times out or
//! is aborted takes no queued value with it. [`Sender::into_async`] and [`Receiver::into_async`] convert the
//! ports of a connector that you did not write.
//!
//! # Waiting on several ports
//!
//! [`select!`] blocks a thread on ports of any connectors, and does exactly one operation. A port that has
//! disconnected is ready, with its error. [`Select`] takes a number of ports that is known only at run time.
//! In a task, use your executor's own `select!`.
//!
//! ```
//! use reo_rt::{reo, select};
//!
//! reo! {
//!     connector Handover<T> {
//!         input tx: T;
//!         output rx: T;
//!
//!         tx -> rx;
//!     }
//! }
//!
//! let Handover { tx: offer, rx: numbers } = Handover::new();
//! let Handover { tx: stop, rx: stopped } = Handover::new();
//! let counter = std::thread::spawn(move || {
//!     let mut next = 0;
//!     loop {
//!         select! {
//!             send(offer, next) -> _ => next += 1,
//!             recv(stopped) -> _ => return next,
//!         }
//!     }
//! });
//! assert_eq!(numbers.iter().take(3).collect::<Vec<_>>(), [0, 1, 2]);
//! stop.send(()).unwrap();
//! assert_eq!(counter.join().unwrap(), 3);
//! ```
//!
//! # Mistakes
//!
//! Where it knows the sizes, the macro refuses a connector with a port that can never fire, or a state in
//! which nothing can.
//!
//! ```compile_fail
//! reo_rt::reo! {
//!     connector Stuck {
//!         input a: u8;
//!         output b: u8;
//!
//!         // A send needs the buffer to be empty, and to be full, in the same step.
//!         a -> fifo1() -> held;
//!         (a, held) -> sync_drain();
//!         a -> b;
//!     }
//! }
//! ```
//!
//! # Further
//!
//! An `automaton` or a `dataflow` defines a part of your own, and an automaton's steps can wait for a time on a
//! [`Clock`]. The [`manual`] describes those, and is the reference for the [language](manual::language) and its
//! [primitives](manual::primitives).
//!
//! | Feature | Adds |
//! |---|---|
//! | `futures` | `Stream` and `Sink` for ports, and fused futures |
//! | `tokio` | The handles for tasks take part in tokio's cooperative budget, and `Clock::tokio()` follows its time. Turn it on if you run on tokio |
//! | `diagram` | Each circuit as a picture on its rustdoc page |
//! | `remote` | One connector across processes and machines |
//! | `tls` | The same, with TLS |

// Only `value::slot` and `value::ring` have any.
#![deny(unsafe_code)]

// The stock connectors' generated code names this crate as users' does.
extern crate self as reo_rt;

// Each of these imports only those before it.
mod sync;

mod lock;
mod time;
mod types;
mod value;

mod layout;
mod machine;
mod wait;

mod region;

mod party;

mod ending;
mod lazy;

mod scheduler;

mod port;
mod task;

mod select;

mod inspect;
mod interop;
#[cfg(feature = "remote")]
pub mod remote;
mod wiring;

pub mod connectors;
#[cfg(all(doc, not(doctest)))]
pub mod manual;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use crossbeam_channel::{
    RecvError, RecvTimeoutError, SelectTimeoutError, SendError, SendTimeoutError, TryRecvError,
    TrySelectError, TrySendError,
};
pub use inspect::*;
pub use interop::*;
pub use port::{ClosedFuture, IntoIter, Iter, Receiver, RecvFuture, SendFuture, Sender, TryIter};
#[doc(hidden)]
pub use reo_macros::OwnUse;
pub use reo_macros::reo;
// Internal. It is at the root because rustc prints its path in errors.
#[doc(hidden)]
pub use reo_macros::select_arms;
pub use select::{RecvPort, Select, SelectedOperation, SendPort};
pub use task::{AsyncReceiver, AsyncSender, RecvManyFuture, SendAllFuture, SendManyFuture};
pub use time::Clock;
pub use wiring::{BuildError, JoinError, Joiner};
