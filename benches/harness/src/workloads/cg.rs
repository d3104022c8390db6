//! The CG kernel of Bailey et al., "The NAS Parallel Benchmarks": an eigenvalue of a random sparse
//! matrix by inverse iteration, with conjugate gradients for each solve.
//!
//! Each worker owns some rows. They share one vector, and meet three times per gradient step.

use std::collections::BTreeMap;
use std::iter::zip;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};

use super::{program, share};
use crate::host::Job;
use crate::ports::Reduce;

const ITERATIONS: usize = 15;
const GRADIENT_STEPS: usize = 25;
const RCOND: f64 = 0.1;
const TOLERANCE: f64 = 1e-10;

struct Problem {
    rows: Vec<Row>,
    shift: f64,
    /// The published result.
    zeta: f64,
}

struct Row {
    columns: Vec<u32>,
    values: Vec<f64>,
}

/// The smallest of the published sizes.
static CLASS_S: LazyLock<Problem> = LazyLock::new(|| Problem::new(1400, 7, 10.0, 8.5971775078648));

impl Problem {
    /// The matrix is a weighted sum of outer products of random sparse vectors.
    fn new(order: usize, nonzeros: usize, shift: f64, zeta: f64) -> Self {
        let mut seed: u64 = 314_159_265;
        let mut random = || {
            seed = seed.wrapping_mul(5u64.pow(13)) % (1 << 46);
            seed as f64 / (1u64 << 46) as f64
        };
        // The reference program discards its first number.
        random();

        let mut rows = vec![BTreeMap::<u32, f64>::new(); order];
        let mut weight = 1.0;
        for i in 0..order {
            let mut vector = BTreeMap::new();
            while vector.len() < nonzeros {
                let value = random();
                let index = (random() * order.next_power_of_two() as f64) as usize;
                if index < order {
                    vector.entry(index).or_insert(value);
                }
            }
            vector.insert(i, 0.5);
            for (&row, a) in &vector {
                for (&column, b) in &vector {
                    *rows[row].entry(column as u32).or_default() += weight * a * b;
                }
            }
            *rows[i].entry(i as u32).or_default() += RCOND - shift;
            weight *= RCOND.powf(1.0 / order as f64);
        }
        let compress = |row: BTreeMap<_, _>| {
            let (columns, values) = row.into_iter().unzip();
            Row { columns, values }
        };
        Self { rows: rows.into_iter().map(compress).collect(), shift, zeta }
    }
}

// The kernels are not inlined, so that every contender runs the same machine code.

#[inline(never)]
fn multiply(product: &mut [f64], rows: &[Row], vector: &[AtomicU64]) {
    let element = |column: u32| f64::from_bits(vector[column as usize].load(Relaxed));
    for (out, row) in zip(product, rows) {
        *out = zip(&row.columns, &row.values).map(|(&column, a)| a * element(column)).sum();
    }
}

#[inline(never)]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    zip(x, y).map(|(x, y)| x * y).sum()
}

/// y = a x + b y
#[inline(never)]
fn combine(a: f64, x: &[f64], b: f64, y: &mut [f64]) {
    zip(x, y).for_each(|(x, y)| *y = a * x + b * *y);
}

struct Worker<R> {
    problem: &'static Problem,
    rows: Range<usize>,
    /// The vector being multiplied, as bits. Only the team's meetings order access to it.
    shared: Arc<[AtomicU64]>,
    team: R,
}

impl<R: Reduce> Worker<R> {
    /// This worker's part of A v, from every worker's part of v.
    /// The team must meet again before the next call.
    async fn apply(&mut self, v: &[f64], product: &mut [f64]) {
        for (cell, value) in zip(&self.shared[self.rows.clone()], v) {
            cell.store(value.to_bits(), Relaxed);
        }
        self.team.meet().await;
        multiply(product, &self.problem.rows[self.rows.clone()], &self.shared);
    }

    /// Solves A z = x. Gives z and the norm of the residual.
    async fn solve(&mut self, x: &[f64]) -> (Vec<f64>, f64) {
        let (mut z, mut q) = (vec![0.0; x.len()], vec![0.0; x.len()]);
        let (mut r, mut p) = (x.to_vec(), x.to_vec());
        let mut rho = self.team.sum(dot(&r, &r)).await;
        for _ in 0..GRADIENT_STEPS {
            self.apply(&p, &mut q).await;
            let alpha = rho / self.team.sum(dot(&p, &q)).await;
            combine(alpha, &p, 1.0, &mut z);
            combine(-alpha, &q, 1.0, &mut r);
            let previous = rho;
            rho = self.team.sum(dot(&r, &r)).await;
            combine(1.0, &r, rho / previous, &mut p);
        }
        self.apply(&z, &mut r).await;
        combine(1.0, x, -1.0, &mut r);
        (z, self.team.sum(dot(&r, &r)).await.sqrt())
    }

    async fn run(mut self) {
        let mut x = vec![1.0; self.rows.len()];
        let (mut zeta, mut residual) = (f64::NAN, f64::NAN);
        for _ in 0..ITERATIONS {
            let z;
            (z, residual) = self.solve(&x).await;
            zeta = self.problem.shift + 1.0 / self.team.sum(dot(&x, &z)).await;
            let norm = self.team.sum(dot(&z, &z)).await.sqrt();
            combine(1.0 / norm, &z, 0.0, &mut x);
        }
        let expected = self.problem.zeta;
        assert!((zeta / expected - 1.0).abs() <= TOLERANCE, "zeta is {zeta}, not {expected}");
        assert!(residual <= TOLERANCE, "the residual is {residual}");
    }
}

/// `build` gives each worker's port. An operation is one run, without making the matrix.
pub fn job<R: Reduce>(build: impl FnOnce() -> Vec<R>) -> Job {
    let problem: &Problem = &CLASS_S;
    let shared: Arc<[_]> = problem.rows.iter().map(|_| AtomicU64::new(0)).collect();
    let (mut job, teams) = program(build);
    let n = teams.len();
    for (worker, team) in teams.into_iter().enumerate() {
        let rows = share(problem.rows.len(), worker, n);
        job.party(Worker { problem, rows, shared: shared.clone(), team }.run());
    }
    job
}
