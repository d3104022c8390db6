//! Many short lists in one vector. They lie close together, and adding one seldom allocates.

use std::ops::Index;

/// Names one list of an [`Arena`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

pub(super) struct Arena<T>(Vec<T>);

impl<T> Arena<T> {
    pub(super) const EMPTY: Self = Self(Vec::new());

    pub(super) fn add(&mut self, list: impl IntoIterator<Item = T>) -> Span {
        let start = self.0.len() as u32;
        self.0.extend(list);
        Span { start, end: self.0.len() as u32 }
    }

    /// How many items its lists have in all.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Index<Span> for Arena<T> {
    type Output = [T];

    #[inline]
    fn index(&self, span: Span) -> &[T] {
        &self.0[span.start as usize..span.end as usize]
    }
}
