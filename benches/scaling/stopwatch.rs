//! Takes samples and their medians. All times are in seconds.

use std::time::{Duration, Instant};

/// One round of some work, given its number.
pub type Round = Box<dyn FnMut(usize)>;

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn middle(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The median of five samples, after one to warm up. Work so slow that it has used up two seconds
/// needs no such care, and gets fewer.
pub fn median(mut sample: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let mut samples = vec![sample()];
    while samples.len() < 6 && start.elapsed() < Duration::from_secs(2) {
        samples.push(sample());
    }
    let warm_up = usize::from(samples.len() > 1);
    middle(&mut samples[warm_up..])
}

/// The median time of a round of each. They take samples in turn, which are sized by time, since
/// one may be a thousand times slower than the other.
pub fn per_round(rounds: [Round; 2]) -> [f64; 2] {
    const SAMPLES: usize = 21;
    const WARM_UP: usize = 4;
    const SAMPLE: f64 = 0.01;
    let mut series = rounds.map(|round| (round, 0.., Vec::new()));
    for _ in 0..WARM_UP + SAMPLES {
        for (round, numbers, times) in &mut series {
            let (mut count, mut time) = (0, 0.0);
            while time < SAMPLE {
                // Growing batches keep the clock's own cost out of a short round.
                let batch = 1 + count / 4;
                time += seconds(|| numbers.take(batch).for_each(&mut *round));
                count += batch;
            }
            times.push(time / count as f64);
        }
    }
    series.map(|(_, _, mut times)| middle(&mut times[WARM_UP..]))
}

/// The medians of two kinds of sample, which are taken in turn.
pub fn in_turns(mut sample: impl FnMut(usize) -> f64) -> [f64; 2] {
    let samples: Vec<_> = (0..12).map(|_| [0, 1].map(&mut sample)).skip(1).collect();
    [0, 1].map(|at| middle(&mut Vec::from_iter(samples.iter().map(|pair| pair[at]))))
}
