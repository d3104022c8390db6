//! One operation that a selection may choose.

use std::borrow::BorrowMut;
use std::marker::PhantomData;

use crossbeam_channel::{RecvError, SendError};

use crate::port::{Handle, Port, Receiver, Sender};
use crate::scheduler::{Manner, Progress};
use crate::task::{AsyncReceiver, AsyncSender};
use crate::value::Hand;

/// An arm, whatever its type.
#[expect(private_bounds, reason = "generated code only passes it on")]
pub trait Arm<'a>: Candidate<'a> {}

pub(super) trait Candidate<'a> {
    /// `None` while it is no arm.
    fn port(&self) -> Option<&'a Port>;

    /// The same, also when its value has gone.
    fn plug(&self) -> Option<&'a Port>;

    /// Whether its value stays with the caller unless it is sent.
    fn is_lent(&self) -> bool;

    /// Does its operation if that needs no wait. It must have a port.
    fn attempt(&mut self, manner: Manner) -> Progress;

    fn hand(&mut self) -> &mut dyn Hand;
}

/// A send of the value in `V`, which is an `Option` or a reference to one; or a receive into it.
pub struct PortArm<'a, T, V, const IS_INPUT: bool> {
    port: Option<&'a Handle<IS_INPUT>>,
    value: V,
    is_lent: bool,
    values: PhantomData<fn(T) -> T>,
}

impl<'a, 'b: 'a, T: Send + 'static, V: BorrowMut<Option<T>>, const IS_INPUT: bool> Arm<'a>
    for PortArm<'b, T, V, IS_INPUT>
{
}

impl<'a, 'b: 'a, T: Send + 'static, V: BorrowMut<Option<T>>, const IS_INPUT: bool> Candidate<'a>
    for PortArm<'b, T, V, IS_INPUT>
{
    #[inline]
    fn port(&self) -> Option<&'a Port> {
        self.plug().filter(|_| !IS_INPUT || self.value.borrow().is_some())
    }

    #[inline]
    fn plug(&self) -> Option<&'a Port> {
        self.port.map(|port| &**port)
    }

    fn is_lent(&self) -> bool {
        self.is_lent
    }

    #[inline]
    fn attempt(&mut self, manner: Manner) -> Progress {
        let port = self.port.expect("it is an arm");
        port.start(self.value.borrow_mut(), manner, &mut None).expect("the port is not far")
    }

    fn hand(&mut self) -> &mut dyn Hand {
        self.value.borrow_mut()
    }
}

impl<'a, T> PortArm<'a, T, Option<T>, false> {
    /// The arm `recv(port)`.
    #[inline]
    pub fn recv(port: &'a (impl RecvPort<Value = T> + ?Sized)) -> Self {
        Self { port: port.output().0, value: None, is_lent: false, values: PhantomData }
    }

    /// The result, once it has been chosen.
    #[inline]
    pub fn received(self) -> Result<T, RecvError> {
        self.value.ok_or(RecvError)
    }
}

impl<'a, T> PortArm<'a, T, Option<T>, true> {
    /// The arm `send(port, value)`.
    #[inline]
    pub fn send(port: &'a (impl SendPort<Value = T> + ?Sized), value: T) -> Self {
        Self { port: port.input().0, value: Some(value), is_lent: false, values: PhantomData }
    }

    /// The result, once it has been chosen.
    #[inline]
    pub fn sent(self) -> Result<(), SendError<T>> {
        self.value.map_or(Ok(()), |value| Err(SendError(value)))
    }
}

impl<'a, T> PortArm<'a, T, &'a mut Option<T>, true> {
    /// The arm `send_from(port, value)`.
    #[inline]
    pub fn send_from(
        port: &'a (impl SendPort<Value = T> + ?Sized),
        value: &'a mut Option<T>,
    ) -> Self {
        Self { port: port.input().0, value, is_lent: true, values: PhantomData }
    }

    /// The result, once it has been chosen.
    #[inline]
    pub fn sent_from(self) -> Result<(), SendError<()>> {
        self.value.as_ref().map_or(Ok(()), |_| Err(SendError(())))
    }
}

/// The port of an arm, if it has one.
pub struct Plug<'a, const IS_INPUT: bool>(pub(super) Option<&'a Handle<IS_INPUT>>);

macro_rules! port_traits {
    ($($(#[$attr:meta])* $name:ident::$method:ident<$is_input:literal> for $($handle:ident by $get:expr),*;)*) => {$(
        $(#[$attr])*
        pub trait $name {
            /// The type of its values.
            type Value;

            #[doc(hidden)]
            fn $method(&self) -> Plug<'_, $is_input>;
        }

        $(#[diagnostic::do_not_recommend]
        impl<T> $name for $handle<T> {
            type Value = T;

            #[inline]
            fn $method(&self) -> Plug<'_, $is_input> {
                let get: fn(&Self) -> &Handle<$is_input> = $get;
                Plug(Some(get(self)))
            }
        })*

        #[diagnostic::do_not_recommend]
        impl<P: $name> $name for Option<P> {
            type Value = P::Value;

            #[inline]
            fn $method(&self) -> Plug<'_, $is_input> {
                self.as_ref().map_or(Plug(None), P::$method)
            }
        }

        port_traits!(@pointers $name::$method<$is_input>: &P, &mut P, Box<P>, std::rc::Rc<P>, std::sync::Arc<P>);
    )*};
    (@pointers $name:ident::$method:ident<$is_input:literal>: $($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<P: $name> $name for $pointer {
            type Value = P::Value;

            #[inline]
            fn $method(&self) -> Plug<'_, $is_input> {
                P::$method(self)
            }
        }
    )*};
}

port_traits! {
    /// What a selection can receive from: either kind of receiver, a pointer to one, or an `Option` of
    /// these, which is no arm while it is `None`. It cannot be implemented elsewhere.
    #[diagnostic::on_unimplemented(
        message = "`recv` needs a connector's `Receiver`, not `{Self}`",
        label = "this is no output port",
        note = "a crossbeam channel can be joined to a port by `Sender::feed_from`"
    )]
    RecvPort::output<false> for Receiver by |it| &it.port, AsyncReceiver by Self::handle;

    /// What a selection can send to: either kind of sender, a pointer to one, or an `Option` of these,
    /// which is no arm while it is `None`. It cannot be implemented elsewhere.
    #[diagnostic::on_unimplemented(
        message = "`send` needs a connector's `Sender`, not `{Self}`",
        label = "this is no input port",
        note = "a port can be joined to a crossbeam channel by `Receiver::into_crossbeam`"
    )]
    SendPort::input<true> for Sender by |it| &it.port, AsyncSender by |it| &it.port;
}
