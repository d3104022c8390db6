//! Spares a thread laying out the same small connector again and again, where only `new` knows its size.

use std::cell::RefCell;
use std::sync::Arc;

use crate::layout::{Layout, Strategy};

/// A larger layout is not worth the memory that keeping it takes.
const MOST_PARTS: usize = 256;
const MOST_CLUES: usize = 4 * MOST_PARTS;

/// All that flattening has read: the addresses of shapes and outlines, and the values of leaves. Equal
/// clues give equal layouts.
#[derive(Default, PartialEq)]
pub(super) struct Clues(Vec<i128>);

thread_local! {
    static LATEST: RefCell<Option<(Clues, Strategy, Arc<Layout>)>> = const { RefCell::new(None) };
}

impl Clues {
    pub(super) fn add(&mut self, clues: impl IntoIterator<Item = i128>) {
        self.0.extend(clues.into_iter().take(MOST_CLUES - self.0.len()));
    }

    pub(super) fn add_address<T: ?Sized>(&mut self, of: &'static T) {
        self.add([std::ptr::from_ref(of).addr() as i128]);
    }

    /// The layout that this thread made last if it had these clues, and else a new one.
    pub(super) fn layout<E>(
        self,
        strategy: Strategy,
        make: impl FnOnce() -> Result<Layout, E>,
    ) -> Result<Arc<Layout>, E> {
        let known = LATEST.try_with(|latest| {
            let latest = latest.borrow();
            let same = latest.as_ref().filter(|it| (&it.0, it.1) == (&self, strategy));
            same.map(|(.., layout)| layout.clone())
        });
        if let Ok(Some(layout)) = known {
            return Ok(layout);
        }
        let layout = Arc::new(make()?);
        if self.0.len() < MOST_CLUES && layout.net.part_count() <= MOST_PARTS {
            // A thread that is exiting keeps nothing.
            _ = LATEST.try_with(|latest| latest.replace(Some((self, strategy, layout.clone()))));
        }
        Ok(layout)
    }
}
