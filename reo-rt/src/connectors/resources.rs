//! Lends things out, and takes them back when the borrower is done.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use crate::{Receiver, RecvError, RecvTimeoutError, Sender, TryRecvError};

crate::reo! {
    /// Lends out `resources`, such as connections, to any number of borrowers: first come, first served.
    ///
    /// [`into_lender`](Self::into_lender) gives loans that come back on drop.
    ///
    /// ```
    /// use reo_rt::connectors::ResourcePool;
    ///
    /// let buffers = ResourcePool::new(vec![String::new()]).into_lender();
    /// let mut loan = buffers.borrow()?;
    /// loan.push_str("used");
    /// assert!(buffers.try_borrow().is_err());
    /// drop(loan);
    /// assert_eq!(*buffers.borrow()?, "used");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub connector ResourcePool<T>(resources: Vec<T>) {
        /// Returns a resource, or adds one. It never waits.
        input give: T;
        /// The resource that has been idle longest.
        output take: T;

        give -> fifo_from(usize::MAX, resources) -> take;
    }
}

/// A [`ResourcePool`] as a source of [`Loan`]s. Threads and tasks can share it, or clone it.
///
/// A borrow that fails, times out or is cancelled holds nothing afterwards. Its errors are those of a receive.
pub struct Lender<T> {
    give: Sender<T>,
    take: Receiver<T>,
}

/// Holds a resource, and gives it back when dropped, also in a panic.
///
/// It borrows nothing, so it can move to another thread or task. To replace a resource that is broken,
/// assign to it.
#[must_use = "dropping the loan gives it back at once"]
pub struct Loan<T: Send + 'static> {
    resource: Option<T>,
    give: Sender<T>,
}

impl<T> ResourcePool<T> {
    /// A source of loans.
    #[must_use]
    pub fn into_lender(self) -> Lender<T> {
        Lender { give: self.give, take: self.take }
    }
}

impl<T: Send + 'static> Lender<T> {
    /// Blocks until a resource is idle.
    ///
    /// # Errors
    ///
    /// As [`Receiver::recv`].
    pub fn borrow(&self) -> Result<Loan<T>, RecvError> {
        self.take.recv().map(|it| self.loan(it))
    }

    /// Borrows a resource if one is idle.
    ///
    /// # Errors
    ///
    /// As [`Receiver::try_recv`].
    pub fn try_borrow(&self) -> Result<Loan<T>, TryRecvError> {
        self.take.try_recv().map(|it| self.loan(it))
    }

    /// Waits for its turn for at most `timeout`.
    ///
    /// # Errors
    ///
    /// As [`Receiver::recv_timeout`].
    pub fn borrow_timeout(&self, timeout: Duration) -> Result<Loan<T>, RecvTimeoutError> {
        self.take.recv_timeout(timeout).map(|it| self.loan(it))
    }

    /// Borrows in a task. If the future is dropped after its turn has come, the next borrower gets the resource.
    ///
    /// # Errors
    ///
    /// As [`Receiver::recv`].
    pub async fn borrow_async(&self) -> Result<Loan<T>, RecvError> {
        self.take.recv_async().await.map(|it| self.loan(it))
    }

    fn loan(&self, resource: T) -> Loan<T> {
        Loan { resource: Some(resource), give: self.give.clone() }
    }
}

impl<T> Clone for Lender<T> {
    fn clone(&self) -> Self {
        Self { give: self.give.clone(), take: self.take.clone() }
    }
}

impl<T> fmt::Debug for Lender<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lender").finish_non_exhaustive()
    }
}

impl<T: Send + 'static> Deref for Loan<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.resource.as_ref().expect("it is there until the drop")
    }
}

impl<T: Send + 'static> DerefMut for Loan<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.resource.as_mut().expect("it is there until the drop")
    }
}

impl<T: Send + fmt::Debug + 'static> fmt::Debug for Loan<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loan").field(&**self).finish()
    }
}

impl<T: Send + 'static> Drop for Loan<T> {
    fn drop(&mut self) {
        // If this fails no lender is left, and the resource is dropped.
        _ = self.resource.take().map(|resource| self.give.send(resource));
    }
}
