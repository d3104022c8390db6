//! Selection among a number of ports that is known only at run time.

use std::fmt;
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvError, SelectTimeoutError, SendError, TrySelectError};

use super::arm::{Arm, PortArm, RecvPort, SendPort};
use super::choose::{Order, choose};
use crate::port::{Patience, Port};
use crate::value::Slot;

/// A [`select!`](crate::select) whose arms are added at run time.
///
/// It can be used again and again. Unlike crossbeam-channel's, it takes the value of a send when the arm is
/// added, since guards have to see it; and the operation has been done when `select` returns.
///
/// ```
/// use reo_rt::Select;
/// use reo_rt::connectors::LateAsyncRouter;
///
/// let LateAsyncRouter { tail, heads } = LateAsyncRouter::new(3);
/// std::thread::spawn(move || tail.send_all(1..=6));
///
/// let mut select = Select::new();
/// heads.iter().for_each(|head| _ = select.recv(head));
/// let (mut sum, mut open) = (0, heads.len());
/// while open > 0 {
///     let operation = select.select();
///     let index = operation.index();
///     match operation.recv(&heads[index]) {
///         Ok(value) => sum += value,
///         Err(_) => {
///             select.remove(index);
///             open -= 1;
///         }
///     }
/// }
/// assert_eq!(sum, 21);
/// ```
pub struct Select<'a> {
    arms: Vec<Box<dyn Arm<'a> + Send + 'a>>,
    /// The index of each arm, which never changes; and their places, in the order last tried.
    indices: Vec<usize>,
    places: Vec<usize>,
    next_index: usize,
    order: Order,
}

/// The operation that a [`Select`] has done. Its result is had from the method that is named as
/// the one which added its arm.
///
/// If it is dropped instead, a value that was received goes to the port's next receive.
#[must_use = "it holds the result of the operation"]
pub struct SelectedOperation<'a> {
    index: usize,
    port: &'a Port,
    /// What was received, or could not be sent.
    value: Slot,
    is_refused: bool,
}

impl<'a> Select<'a> {
    /// One without arms, which picks at random among those that are ready.
    #[must_use]
    pub fn new() -> Self {
        let (arms, indices, places) = Default::default();
        Self { arms, indices, places, next_index: 0, order: Order::Random }
    }

    /// One without arms, which picks the ready one with the lowest index.
    #[must_use]
    pub fn new_biased() -> Self {
        Self { order: Order::Written, ..Self::new() }
    }

    fn add(&mut self, arm: impl Arm<'a> + Send + 'a) -> usize {
        self.places.push(self.arms.len());
        self.arms.push(Box::new(arm));
        self.indices.push(self.next_index);
        self.next_index += 1;
        self.next_index - 1
    }

    /// Adds a receive, and gives its index. Those count from 0.
    pub fn recv<T: Send + 'static>(&mut self, port: &'a impl RecvPort<Value = T>) -> usize {
        self.add(PortArm::recv(port))
    }

    /// Adds a send of this value, and gives its index. Once it has been chosen, it is no arm any more.
    pub fn send<T: Send + 'static>(
        &mut self,
        port: &'a impl SendPort<Value = T>,
        value: T,
    ) -> usize {
        self.add(PortArm::send(port, value))
    }

    /// Adds a send that leaves its value in `value` until it is chosen, and gives its index. It is no arm
    /// while that is `None`.
    pub fn send_from<T: Send + 'static>(
        &mut self,
        port: &'a impl SendPort<Value = T>,
        value: &'a mut Option<T>,
    ) -> usize {
        self.add(PortArm::send_from(port, value))
    }

    /// Removes an arm. The others keep their indices.
    ///
    /// # Panics
    ///
    /// If there is no arm with this index.
    #[track_caller]
    pub fn remove(&mut self, index: usize) {
        let Ok(place) = self.indices.binary_search(&index) else {
            panic!("this `Select` has no arm with the index {index}")
        };
        self.indices.remove(place);
        self.arms.remove(place);
        self.places = (0..self.arms.len()).collect();
    }

    #[inline]
    fn choose(&mut self, patience: Patience) -> Option<SelectedOperation<'a>> {
        let place = choose(&mut self.arms, &mut self.places, self.order, patience)?;
        let (arm, mut value) = (&mut self.arms[place], Slot::empty());
        let port = arm.plug().expect("it was an arm");
        let is_refused = port.socket.is_input && arm.port().is_some();
        if !arm.is_lent() {
            arm.hand().give(&mut value);
        }
        Some(SelectedOperation { index: self.indices[place], port, value, is_refused })
    }

    /// Blocks until one arm has done its operation, or its port is disconnected.
    ///
    /// # Panics
    ///
    /// If it has no arm, or if a port was claimed from another site.
    pub fn select(&mut self) -> SelectedOperation<'a> {
        self.choose(Patience::Forever).expect("it waits until there is one")
    }

    /// The same without waiting for another party: the arms are `try_` operations.
    ///
    /// # Errors
    ///
    /// No arm is ready.
    pub fn try_select(&mut self) -> Result<SelectedOperation<'a>, TrySelectError> {
        self.choose(Patience::None).ok_or(TrySelectError)
    }

    /// The same, for a time.
    ///
    /// # Errors
    ///
    /// No arm has become ready, and none has had any effect.
    pub fn select_timeout(
        &mut self,
        timeout: Duration,
    ) -> Result<SelectedOperation<'a>, SelectTimeoutError> {
        self.choose(Patience::lasting(timeout)).ok_or(SelectTimeoutError)
    }

    /// The same, until a deadline.
    ///
    /// # Errors
    ///
    /// No arm has become ready, and none has had any effect.
    pub fn select_deadline(
        &mut self,
        deadline: Instant,
    ) -> Result<SelectedOperation<'a>, SelectTimeoutError> {
        self.choose(Patience::Until(deadline)).ok_or(SelectTimeoutError)
    }
}

impl SelectedOperation<'_> {
    /// The index of its arm.
    #[must_use]
    pub fn index(&self) -> usize {
        self.index
    }

    #[track_caller]
    fn result<T: 'static>(mut self, port: Option<&Port>) -> Option<T> {
        assert!(
            port.is_some_and(|port| std::ptr::eq(port, self.port)),
            "this is not the port of the arm that was selected"
        );
        (!self.value.is_empty()).then(|| self.value.take().into_inner())
    }

    /// The result of a receive.
    ///
    /// # Errors
    ///
    /// The port is disconnected.
    ///
    /// # Panics
    ///
    /// If the arm is no receive from this port.
    #[track_caller]
    pub fn recv<T: 'static>(self, port: &impl RecvPort<Value = T>) -> Result<T, RecvError> {
        self.result(port.output().0.map(|it| &**it)).ok_or(RecvError)
    }

    /// The result of a send.
    ///
    /// # Errors
    ///
    /// The port is disconnected. The error holds the value.
    ///
    /// # Panics
    ///
    /// If the arm is no `send` to this port.
    #[track_caller]
    pub fn send<T: 'static>(self, port: &impl SendPort<Value = T>) -> Result<(), SendError<T>> {
        let (is_refused, value) = (self.is_refused, self.result(port.input().0.map(|it| &**it)));
        assert!(is_refused == value.is_some(), "the arm that was selected is a `send_from`");
        value.map_or(Ok(()), |value| Err(SendError(value)))
    }

    /// The result of a `send_from`.
    ///
    /// # Errors
    ///
    /// The port is disconnected. The value has stayed where it was.
    ///
    /// # Panics
    ///
    /// If the arm is no send to this port.
    #[track_caller]
    pub fn send_from<T: 'static>(
        self,
        port: &impl SendPort<Value = T>,
    ) -> Result<(), SendError<()>> {
        let is_refused = self.is_refused;
        self.result::<T>(port.input().0.map(|it| &**it));
        if is_refused { Err(SendError(())) } else { Ok(()) }
    }
}

impl Drop for SelectedOperation<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.value.is_empty() && !self.port.socket.is_input {
            self.port.connector.give_back(self.port.socket, &mut self.value);
        }
    }
}

impl Default for Select<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Select<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Select").field("arms", &self.indices).finish_non_exhaustive()
    }
}

impl fmt::Debug for SelectedOperation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SelectedOperation").field("index", &self.index).finish_non_exhaustive()
    }
}
