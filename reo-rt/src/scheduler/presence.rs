//! Knows which connectors this thread is inside of, so that a function which uses a port of its own
//! connector panics instead of waiting for a lock that it holds.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use reo_automata::shape::PartyId;

use super::Connector;
use super::operations::Socket;

/// Added to an address in `INNERMOST`, if a close has been put off.
const HAS_CLOSES: usize = 1;

/// What users can close.
#[derive(Clone, Copy)]
pub(crate) enum Closing {
    Port(Socket),
    Joiner(PartyId),
}

#[derive(Default)]
struct Nesting {
    /// The addresses of the connectors around the innermost.
    outer: Vec<usize>,
    /// Ports to close once the thread has left their connector.
    closes: Vec<(Arc<Connector>, Closing)>,
}

thread_local! {
    /// The address of the connector whose lock the thread took last, or 0.
    static INNERMOST: Cell<usize> = const { Cell::new(0) };
    static NESTING: RefCell<Nesting> = RefCell::default();
}

/// Unlike `with`, `try_with` is inlined into users' crates. It cannot fail, as the cell has no destructor.
#[inline(always)]
fn innermost(access: impl FnOnce(&Cell<usize>) -> usize) -> usize {
    INNERMOST.try_with(access).unwrap_or(0)
}

/// Whether this thread holds a lock of any connector. loom's threads share their locals, so there none does.
#[inline(always)]
pub(super) fn is_inside_any() -> bool {
    !cfg!(loom) && innermost(Cell::get) != 0
}

impl Connector {
    fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn is_entered(&self) -> bool {
        is_inside_any()
            && (INNERMOST.get() & !HAS_CLOSES == self.address()
                || NESTING.try_with(|it| it.borrow().outer.contains(&self.address())) == Ok(true))
    }

    /// Notes that the thread is about to take one of its locks.
    #[inline(always)]
    pub(super) fn step_in(&self) -> Presence {
        let outer = innermost(Cell::get);
        if !cfg!(loom) && outer != 0 {
            self.nest();
        }
        innermost(|it| it.replace(self.address()));
        Presence(outer)
    }

    #[cold]
    fn nest(&self) {
        assert!(
            !self.is_entered(),
            "a function or body of a connector has used a port of that same connector, which would hang; \
             if a value's `Drop` did, pass the value to an output instead of dropping it there"
        );
        _ = NESTING.try_with(|it| it.borrow_mut().outer.push(INNERMOST.get() & !HAS_CLOSES));
    }

    /// Closes a port or joiner: now, or when the thread leaves the connector if it is inside.
    pub(crate) fn close(self: &Arc<Self>, closing: Closing) {
        if !self.is_entered() {
            return match closing {
                Closing::Port(socket) => self.lock().close(socket),
                Closing::Joiner(block) => self.lock().close_joiner(block),
            };
        }
        _ = NESTING.try_with(|it| it.borrow_mut().closes.push((self.clone(), closing)));
        INNERMOST.set(INNERMOST.get() | HAS_CLOSES);
    }
}

/// Has what was innermost before.
#[must_use = "it has to be ended"]
pub(super) struct Presence(usize);

/// Ports that close when this is dropped. Those of connectors further out are put off again.
pub(super) struct Closes(Vec<(Arc<Connector>, Closing)>);

impl Presence {
    /// For when no more user code will run under the lock.
    #[inline(always)]
    pub(super) fn end(self) -> Option<Box<Closes>> {
        let own = innermost(|it| it.replace(self.0));
        (!cfg!(loom) && self.0 | own & HAS_CLOSES != 0).then(|| self.step_out())?
    }

    #[cold]
    fn step_out(self) -> Option<Box<Closes>> {
        let closes = NESTING.try_with(|nesting| {
            let Nesting { outer, closes } = &mut *nesting.borrow_mut();
            outer.pop_if(|_| self.0 != 0);
            std::mem::take(closes)
        });
        closes.ok().filter(|closes| !closes.is_empty()).map(|closes| Box::new(Closes(closes)))
    }
}

impl Drop for Closes {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|(connector, closing)| connector.close(closing));
    }
}
