//! A pipelined sweep over a grid in which each cell depends on the cells to its left and above.
//!
//! Each worker owns a strip of columns. It starts a row when its left neighbour hands over the last
//! cell of that row.

use std::sync::LazyLock;

use super::{program, share};
use crate::host::Job;
use crate::ports::{Put, Take};

/// How many rows a worker may be ahead of the next.
pub const DEPTH: usize = 16;
const ROWS: u64 = 512;
const COLUMNS: usize = 1 << 15;

/// The last cell of the grid, from a sweep by one thread. Every other cell has gone into it.
static CORNER: LazyLock<u64> = LazyLock::new(|| {
    let mut strip: Vec<_> = (0..COLUMNS as u64).collect();
    (0..ROWS).fold(0, |_, row| sweep(&mut strip, row))
});

/// Leaves the top bit clear, as `Put` asks.
#[inline]
pub(super) fn mix(left: u64, above: u64) -> u64 {
    (left ^ above.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1
}

/// Not inlined, so that every contender runs the same machine code.
#[inline(never)]
fn sweep(strip: &mut [u64], mut left: u64) -> u64 {
    for cell in strip {
        left = mix(left, *cell);
        *cell = left;
    }
    left
}

/// `build` gives the queues between neighbours, from left to right. An operation is one sweep.
pub fn job<P: Put, T: Take>(build: impl FnOnce() -> (Vec<P>, Vec<T>)) -> Job {
    let corner = *CORNER;
    let (mut job, (tails, heads)) = program(build);
    let n = tails.len() + 1;
    let lefts = [None].into_iter().chain(heads.into_iter().map(Some));
    let rights = tails.into_iter().map(Some).chain([None]);
    for (worker, (mut left, mut right)) in lefts.zip(rights).enumerate() {
        job.party(async move {
            let mut strip: Vec<_> = share(COLUMNS, worker, n).map(|column| column as u64).collect();
            for row in 0..ROWS {
                let first = match &mut left {
                    Some(left) => left.take().await,
                    None => row,
                };
                let last = sweep(&mut strip, first);
                if let Some(right) = &mut right {
                    right.put(last).await;
                }
            }
            if right.is_none() {
                assert_eq!(strip.last(), Some(&corner), "the sweep differs from a sequential one");
            }
        });
    }
    job
}
