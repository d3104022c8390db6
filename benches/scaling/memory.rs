//! The memory that a connector holds as it runs.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use crate::allocator;
use crate::table::Table;
use crate::times::Lossy;

/// A random walk among the 2^64 ways in which 64 buffers can be full.
struct Walk {
    lossy: Lossy,
    random: fastrand::Rng,
    steps: usize,
    held: isize,
}

impl Walk {
    fn new() -> Self {
        Self { lossy: Lossy::new(64), random: fastrand::Rng::with_seed(1), steps: 0, held: 0 }
    }

    fn up_to(&mut self, goal: usize) -> Vec<String> {
        let Self { lossy: Lossy { tail, heads }, random, steps, held } = self;
        let used = allocator::usage(|| {
            while *steps < goal {
                tail.try_send(*steps).unwrap();
                *steps +=
                    1 + (0..32).filter(|_| heads[random.usize(..64)].try_recv().is_ok()).count();
            }
        });
        let most = *held + used.peak;
        *held += used.kept;
        vec![most.to_string(), used.allocations.to_string()]
    }
}

pub fn table() -> Table {
    let columns = &["Steps", "Most bytes held, beyond what `new` took", "Allocations"];
    let mut table = Table::new("memory", columns);
    let walk = Rc::new(LazyCell::new(|| RefCell::new(Walk::new())));
    for goal in [100_000, 1_000_000, 10_000_000] {
        let walk = walk.clone();
        table.row(&format!("up to {goal}"), move || walk.borrow_mut().up_to(goal));
    }
    table
}
