//! Symbolic values.

use std::rc::Rc;

use super::{Budget, OverBudget};

/// Terms are walked by recursion, so one larger than this is past any budget.
const MAX_SIZE: usize = 1000;

/// A port, named by a number that the automata of one product share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port(pub usize);

/// A memory cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub usize);

/// A data variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// The value that crosses a port in this step.
    Port(Port),
    /// In a term, what the cell holds before the step; as a target, what it holds afterwards.
    Cell(Cell),
    /// Some value from an input that was subtracted. An aggregated step may take several.
    Hidden(Port, usize),
    /// A value that came in during an earlier step of a comparison.
    Earlier(usize),
}

/// What a term applies to its arguments. A constant is a function without arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    /// Nothing is known of it, but that equal arguments give equal results.
    Opaque(usize),
    /// Builds a tuple.
    Tuple,
    /// Takes one element of a tuple.
    Field(usize),
}

/// A variable, or a function of terms.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// A variable.
    Var(Var),
    /// Built by [`Term::apply`].
    #[non_exhaustive]
    Apply {
        /// The number of symbols when written out. Arguments are shared, so this may be vast.
        size: usize,
        /// The function.
        function: Function,
        /// Its arguments.
        args: Rc<[Term]>,
    },
}

impl Term {
    /// `function(args)`.
    pub fn apply(function: Function, args: impl IntoIterator<Item = Term>) -> Self {
        let args: Rc<[Term]> = args.into_iter().collect();
        let size = args.iter().map(Term::size).fold(1, usize::saturating_add);
        Self::Apply { size, function, args }
    }

    /// The value `()`.
    pub fn unit() -> Self {
        Self::apply(Function::Tuple, [])
    }

    /// The number of symbols in the term.
    pub fn size(&self) -> usize {
        match self {
            Self::Var(_) => 1,
            Self::Apply { size, .. } => *size,
        }
    }

    /// The term itself or, if it is past any budget, one without arguments that is too. Building
    /// on this keeps terms shallow enough to be dropped, which also goes by recursion.
    pub(crate) fn bounded(self) -> Self {
        match self {
            Self::Apply { size, function, .. } if size > MAX_SIZE => {
                Self::Apply { size, function, args: Rc::new([]) }
            }
            small => small,
        }
    }

    /// Pays for having built the term.
    pub(crate) fn charge(&self, budget: &mut Budget) -> Result<(), OverBudget> {
        if self.size() > MAX_SIZE {
            return Err(OverBudget);
        }
        budget.spend(self.size())
    }

    /// Calls `visit` for each occurrence of a variable.
    pub fn for_each_var(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Self::Var(var) => visit(*var),
            Self::Apply { args, .. } => args.iter().for_each(|arg| arg.for_each_var(visit)),
        }
    }

    /// Replaces, all at once, the variables for which `value` has a term.
    pub fn substitute(&self, value: &mut impl FnMut(Var) -> Option<Term>) -> Term {
        match self {
            Self::Var(var) => value(*var).unwrap_or(Self::Var(*var)),
            Self::Apply { function, args, .. } => {
                Self::apply(*function, args.iter().map(|arg| arg.substitute(value)))
            }
        }
    }

    /// Replaces each field of a tuple that was just built by that element.
    ///
    /// Constraints do not do this by themselves: a field depends on the whole of its tuple, and
    /// the product needs that to find a value that causes itself.
    pub fn reduce(&self) -> Term {
        let Self::Apply { function, args, .. } = self else {
            return self.clone();
        };
        let args: Vec<Term> = args.iter().map(Term::reduce).collect();
        let shorter = match (*function, &args[..]) {
            (Function::Field(index), [tuple]) => {
                tuple.args_of(Function::Tuple).and_then(|fields| fields.get(index))
            }
            _ => None,
        };
        shorter.cloned().unwrap_or_else(|| Self::apply(*function, args))
    }

    fn args_of(&self, wanted: Function) -> Option<&[Term]> {
        match self {
            Self::Apply { function, args, .. } if *function == wanted => Some(args),
            _ => None,
        }
    }
}

impl From<Port> for Term {
    fn from(port: Port) -> Self {
        Self::Var(Var::Port(port))
    }
}

impl From<Cell> for Term {
    fn from(cell: Cell) -> Self {
        Self::Var(Var::Cell(cell))
    }
}
