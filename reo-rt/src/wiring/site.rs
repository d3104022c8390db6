//! What a definition's hidden function tells of its parts' arguments, and of its sizes.

use reo_automata::flatten::MAX_PARTS;

use super::Wiring;
use crate::region::Equipment;

pub(super) type Equip<'a> = Box<dyn FnMut(&mut Wiring, &[usize]) -> Equipment + 'a>;

/// The code at a site, which gets the variables of the enclosing loops.
pub struct Site<'a>(pub(super) Option<Equip<'a>>);

impl<'a> Site<'a> {
    /// A primitive that needs no code.
    pub fn plain() -> Self {
        Self(None)
    }

    /// A site in a loop.
    pub fn each(equip: impl FnMut(&mut Wiring, &[usize]) -> Equipment + 'a) -> Self {
        Self(Some(Box::new(equip)))
    }

    /// A site outside loops, which may use up what it captures.
    pub fn once(equip: impl FnOnce(&mut Wiring, &[usize]) -> Equipment + 'a) -> Self {
        let mut equip = Some(equip);
        Self::each(move |wiring, rounds| {
            equip.take().expect("the site is in no loop")(wiring, rounds)
        })
    }
}

/// The value of a leaf of a shape.
pub enum Leaf {
    /// An integer or a truth value.
    Number(i128),
    /// The values of a loop variable.
    Items(Vec<usize>),
}

/// A type that sizes, indices and conditions may have.
#[diagnostic::on_unimplemented(
    message = "a size or index must be an integer, not `{Self}`",
    label = "expected `usize`"
)]
pub trait Whole {
    /// The value.
    fn leaf(self) -> Leaf;
}

macro_rules! whole {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Whole for $integer {
            fn leaf(self) -> Leaf {
                Leaf::Number(self as i128)
            }
        }
    )*};
}
whole!(usize u8 u16 u32 u64 u128 isize i8 i16 i32 i64 i128);

impl Leaf {
    /// A condition.
    pub fn truth(value: bool) -> Self {
        Self::Number(value.into())
    }

    /// What a `for` runs over. One item past the limit is enough to refuse it.
    pub fn items(items: impl IntoIterator<Item = usize>) -> Self {
        Self::Items(items.into_iter().take(MAX_PARTS + 1).collect())
    }
}
