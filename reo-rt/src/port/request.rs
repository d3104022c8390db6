//! An operation that a task waits for.

use std::mem;
use std::task::{Context, Poll, Waker, ready};

use super::far::Errand;
use super::{Handle, Port};
use crate::scheduler::{Manner, Progress};
use crate::value::{Carrier, Hand, Slot};
use crate::wait::{Habit, Operation, Status};

/// Its owner must cancel it if it has not ended.
#[derive(Default)]
pub(crate) enum Request {
    #[default]
    None,
    Step(Operation),
    Closing(Operation),
    Far(Box<dyn Errand>),
}

/// Polls an operation. A shy one takes part in tokio's cooperative budget.
#[inline(always)]
#[cfg_attr(not(feature = "tokio"), expect(unused_variables))]
pub(super) fn budgeted<T>(
    cx: &mut Context<'_>,
    habit: Habit,
    poll: impl FnOnce(&Waker) -> Poll<T>,
) -> Poll<T> {
    #[cfg(feature = "tokio")]
    let budget = match habit.is_shy() {
        true => Some(ready!(tokio::task::coop::poll_proceed(cx))),
        false => None,
    };
    let result = ready!(poll(cx.waker()));
    #[cfg(feature = "tokio")]
    budget.inspect(|budget| budget.made_progress());
    Poll::Ready(result)
}

impl Request {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self::None
    }

    #[inline]
    pub(crate) fn is_under_way(&self) -> bool {
        !matches!(self, Self::None)
    }

    /// Starts a send of what `carrier` gives, or a receive, unless one is under way; and looks how far it
    /// is.
    #[inline(always)]
    pub(crate) fn poll<const IS_INPUT: bool>(
        &mut self,
        port: &Handle<IS_INPUT>,
        carrier: &mut impl Carrier,
        cx: &mut Context<'_>,
        habit: Habit,
    ) -> Poll<Status> {
        budgeted(
            cx,
            habit,
            #[inline(always)]
            |waker| self.advance(port, carrier, waker, habit),
        )
    }

    #[inline(always)]
    fn advance<const IS_INPUT: bool>(
        &mut self,
        port: &Handle<IS_INPUT>,
        carrier: &mut impl Carrier,
        waker: &Waker,
        habit: Habit,
    ) -> Poll<Status> {
        if self.is_under_way() {
            return self.resume(port, carrier, waker);
        }
        let mut waiting = None;
        let status = match port.start(carrier, Manner::Linger(habit), &mut waiting) {
            Some(Progress::Ended(status)) => Some(status),
            Some(Progress::Lingers(places)) => {
                port.retry_briefly((carrier, habit), places, &mut waiting)
            }
            Some(Progress::Waits) | None => None,
        };
        status
            .map_or_else(|| self.begin_waiting(waiting, port, (carrier, habit), waker), Poll::Ready)
    }

    #[inline(never)]
    fn begin_waiting(
        &mut self,
        waiting: Option<Operation>,
        port: &Port,
        (hand, habit): (&mut dyn Hand, Habit),
        waker: &Waker,
    ) -> Poll<Status> {
        let Some(operation) = waiting else {
            *self = Self::Far(port.far.clone().expect("the port is far").start(hand, habit));
            return self.poll_far(hand, waker);
        };
        *self = Self::Step(operation);
        self.poll_step(port, hand, waker)
    }

    #[inline(never)]
    fn resume(&mut self, port: &Port, hand: &mut dyn Hand, waker: &Waker) -> Poll<Status> {
        let Self::Step(operation) = self else { return self.poll_far(hand, waker) };
        if operation.status() == Status::Waiting
            && operation.habit().is_shy()
            && let Some(status) = port.connector.attend(port.socket, operation, hand)
        {
            self.take_step().recycle();
            return Poll::Ready(status);
        }
        self.poll_step(port, hand, waker)
    }

    #[inline(always)]
    fn poll_step(&mut self, port: &Port, hand: &mut dyn Hand, waker: &Waker) -> Poll<Status> {
        let Self::Step(operation) = self else { unreachable!("it waits for a step") };
        ready!(operation.poll(waker));
        Poll::Ready(port.connector.collect(port.socket, self.take_step(), hand))
    }

    #[inline(always)]
    fn take_step(&mut self) -> Operation {
        let Self::Step(operation) = mem::take(self) else { unreachable!("it waits for a step") };
        operation
    }

    #[inline(never)]
    fn poll_far(&mut self, hand: &mut dyn Hand, waker: &Waker) -> Poll<Status> {
        let Self::Far(errand) = self else { unreachable!("the port is far") };
        let status = ready!(errand.poll(hand, waker));
        *self = Self::None;
        Poll::Ready(status)
    }

    /// Starts to wait for the port to disconnect, unless it does already; and looks whether it has.
    pub(crate) fn poll_closed(&mut self, port: &Port, waker: &Waker) -> Poll<()> {
        if matches!(self, Self::None) {
            match &port.far {
                Some(far) => *self = Self::Far(far.clone().observe()),
                None => {
                    let mut locked = port.connector.lock();
                    *self = Self::Closing(locked.observe(port.socket));
                }
            }
        }
        match self {
            Self::Closing(operation) => operation.poll(waker).map(drop),
            _ => self.poll_far(&mut Slot::empty(), waker).map(drop),
        }
    }

    /// Takes the operation back, with the value that it has not sent, or has received.
    pub(crate) fn withdraw<T: 'static>(&mut self, port: &Port) -> Option<T> {
        let mut value = Slot::empty();
        self.withdraw_to(port, &mut value);
        (!value.is_empty()).then(|| value.take().into_inner())
    }

    pub(crate) fn withdraw_to(&mut self, port: &Port, hand: &mut dyn Hand) {
        match mem::take(self) {
            Self::Step(operation) => _ = port.connector.collect(port.socket, operation, hand),
            Self::Far(errand) => errand.withdraw(hand),
            Self::None | Self::Closing(_) => {}
        }
    }

    /// Takes the operation back. An unsent value is dropped, and a received one goes to the next receive.
    #[inline]
    pub(crate) fn cancel(&mut self, port: &Port) {
        if self.is_under_way() {
            self.cancel_started(port);
        }
    }

    #[inline(never)]
    fn cancel_started(&mut self, port: &Port) {
        match mem::take(self) {
            Self::None => {}
            Self::Step(operation) => port.connector.cancel(port.socket, operation),
            Self::Closing(operation) => _ = port.connector.lock().withdraw(port.socket, &operation),
            Self::Far(errand) => errand.cancel(),
        }
    }
}
