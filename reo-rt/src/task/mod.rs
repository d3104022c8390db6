//! The handles for tasks. Their operations are *shy*: at a buffer, a step fires only while they are polled.

mod many;
mod receiver;
mod sender;

pub use many::{RecvManyFuture, SendAllFuture, SendManyFuture};
pub use receiver::AsyncReceiver;
pub use sender::AsyncSender;
