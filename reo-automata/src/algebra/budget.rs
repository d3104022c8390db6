//! A limit on work, counted rather than timed so that results never depend on the machine.

/// The work that is left. A unit is about one transition or one term built or inspected.
#[derive(Clone, Debug)]
pub struct Budget(usize);

/// An operation gave up because its [`Budget`] ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverBudget;

impl Budget {
    /// Allows so many units of work.
    pub const fn new(units: usize) -> Self {
        Self(units)
    }

    /// Accounts for work. Once this has failed, nothing is left.
    pub fn spend(&mut self, units: usize) -> Result<(), OverBudget> {
        let enough = units <= self.0;
        self.0 = self.0.saturating_sub(units);
        if enough { Ok(()) } else { Err(OverBudget) }
    }
}
