//! Connectors as automata of the algebra, with symbolic values.

mod comparison;
mod diagram;
mod factors;
mod product;
mod replay;
mod store;
mod vocabulary;

pub use diagram::{Arc, Diagram};
pub use product::Folding;
pub use replay::Contents;
pub use vocabulary::Vocabulary;
