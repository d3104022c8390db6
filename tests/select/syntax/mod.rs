//! `select!` takes what crossbeam-channel's does, and causes no warning.

#![deny(warnings, clippy::pedantic)]

#[path = "."]
mod ours {
    use reo_rt::{Receiver, RecvError, SendError, Sender, select, select_biased};

    use crate::wired::queue;

    mod forms;
}

#[path = "."]
#[allow(
    warnings,
    clippy::all,
    clippy::pedantic,
    reason = "its expansion is not ours to keep clean"
)]
mod theirs {
    use crossbeam_channel::{
        Receiver, RecvError, SendError, Sender, bounded as queue, select, select_biased,
    };

    mod forms;
}
