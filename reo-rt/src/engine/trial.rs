//! Runs a guard on values that exist only if its step fires, and takes everything back.
//!
//! A filter behind a `zip` must see the tuple. So the values are lent to the `zip`, and unpacked
//! into their slots again after the test.

use super::state::State;
use crate::values::Ticket;

enum Loan {
    /// A value made for the test only.
    Spare(Ticket),
    /// A call, with so many arguments and results at the end of `Loans::tickets`.
    Call(u32, usize, usize),
}

/// What the guard that is being tried has done so far.
#[derive(Default)]
pub(crate) struct Loans {
    log: Vec<Loan>,
    tickets: Vec<Ticket>,
}

impl State {
    /// Marks a value as made for the next test only.
    pub fn spare(&mut self, value: Ticket) -> Ticket {
        self.loans.log.push(Loan::Spare(value));
        value
    }

    /// Runs a part's function for the next test only.
    pub fn lend(&mut self, part: u32, args: &[Ticket], results: &mut [Ticket]) {
        self.values.is_lending = true;
        self.call(part, 0, args, results);
        self.values.is_lending = false;
        self.loans.tickets.extend(args.iter().chain(&*results));
        self.loans.log.push(Loan::Call(part, args.len(), results.len()));
    }

    /// Runs one of a part's tests, then takes back what was made for it.
    #[inline]
    pub fn test(&mut self, part: u32, test: u32, args: &[Ticket]) -> u32 {
        let extra = &mut self.extras[part as usize];
        let function = extra.function.as_mut().expect("the part has a guard");
        let outcome = function.choose(&mut self.values, test, extra.ended, args);
        if !self.loans.log.is_empty() {
            assert!(
                self.recall(),
                "a guard or `map_ref` kept a clone of the `Arc` that `share()` showed it"
            );
        }
        outcome
    }

    /// Undoes the loans, latest first, and tells whether every value came back.
    pub(crate) fn recall(&mut self) -> bool {
        self.values.is_lending = false;
        let older_trash = self.values.trash.len();
        while let Some(loan) = self.loans.log.pop() {
            let (part, args, results) = match loan {
                Loan::Spare(value) => {
                    self.values.discard(value);
                    continue;
                }
                Loan::Call(part, args, results) => (part, args, results),
            };
            let first = self.loans.tickets.len() - args - results;
            let (args, results) = self.loans.tickets[first..].split_at(args);
            let function =
                self.extras[part as usize].function.as_mut().expect("it was just called");
            if !function.undo(&mut self.values, args, results) {
                // An `Arc` cannot be unwrapped while the test's own leftovers still share it.
                for leftover in self.values.trash.split_off(older_trash) {
                    self.values.delete(leftover);
                }
                if !function.undo(&mut self.values, args, results) {
                    self.loans = Loans::default();
                    return false;
                }
            }
            self.loans.tickets.truncate(first);
        }
        true
    }
}
