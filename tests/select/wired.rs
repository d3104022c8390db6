//! Connectors that are written where they are used, and the means to know that a thread waits.

use std::thread::{self, Scope, ScopedJoinHandle};

use reo_rt::{Receiver, Sender, Snapshot};

use crate::support::connectors::composed::Plain;

/// The ports, all of `u32`, of `inputs => outputs { wiring }`: with listed steps, and then lazy.
macro_rules! wired {
    ($($input:ident),* => $($output:ident),* { $($wiring:tt)* }) => {{
        reo_rt::reo! {
            connector Listed { $(input $input: u32;)* $(output $output: u32;)* $($wiring)* }
            #[reo(lazy)]
            connector Lazy { $(input $input: u32;)* $(output $output: u32;)* $($wiring)* }
        }
        let (listed, lazy) = (Listed::new(), Lazy::new());
        $crate::support::cases([
            ("listed", ($(listed.$input,)* $(listed.$output,)*)),
            ("lazy", ($(lazy.$input,)* $(lazy.$output,)*)),
        ])
    }};
}

/// A queue for the arm that is not under test.
pub fn queue<T: Send + 'static>(places: usize) -> (Sender<T>, Receiver<T>) {
    let Plain { a, b } = Plain::new(places);
    (a, b)
}

/// A closed queue that holds these values.
pub fn holding(values: impl IntoIterator<Item = u32>) -> Receiver<u32> {
    let (tx, rx) = queue(1 << 16);
    tx.send_all(values).unwrap();
    rx
}

/// How many operations wait at all ports together.
pub fn waiting(snapshot: Snapshot) -> usize {
    snapshot.parts.iter().filter_map(|part| part.waiting).sum()
}

/// How many values all parts together have dropped.
pub fn dropped(snapshot: Snapshot) -> u64 {
    snapshot.parts.iter().filter_map(|part| part.dropped).sum()
}

/// Starts a thread, and returns once so many operations wait in the connector of `port`.
pub fn blocked<'scope, T, R: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    (port, operations): (&Sender<T>, usize),
    work: impl FnOnce() -> R + Send + 'scope,
) -> ScopedJoinHandle<'scope, R> {
    let thread = scope.spawn(work);
    while waiting(port.snapshot()) != operations {
        assert!(!thread.is_finished(), "the thread should block");
        thread::yield_now();
    }
    thread
}
