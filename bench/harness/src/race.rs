//! Interleaved timing.

use std::time::Instant;

use cpu_time::ProcessTime;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

/// The CPU time of the whole process during `work`. Dropping the result is not timed.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ProcessTime::now();
    let _result = std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// The wall time of `work`. Dropping the result is not timed.
pub fn wall_seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed().as_secs_f64()
}

/// Each contender's time in each round.
pub struct Race(Vec<Vec<f64>>);

impl Race {
    /// Every round gives each contender one turn, and starts with a different one. A first round is not counted:
    /// it sizes the output buffers.
    pub fn run(contenders: usize, rounds: usize, mut turn: impl FnMut(usize) -> f64) -> Self {
        let mut times = vec![Vec::new(); contenders];
        for round in 0..=rounds {
            for contender in (0..contenders).map(|place| (place + round) % contenders) {
                let seconds = turn(contender);
                if round > 0 {
                    times[contender].push(seconds);
                }
            }
        }
        Self(times)
    }

    pub fn seconds(&self, contender: usize) -> f64 {
        median(self.0[contender].clone())
    }

    /// How many times faster `ours` is: the median over rounds, which cancels drift in the machine's speed.
    pub fn ratio(&self, ours: usize, theirs: usize) -> f64 {
        median(self.0[ours].iter().zip(&self.0[theirs]).map(|(ours, theirs)| theirs / ours).collect())
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Repeats `work` for a profiler, and returns the median seconds of one run.
pub fn repeat(seconds: f64, mut work: impl FnMut() -> f64) -> f64 {
    let start = Instant::now();
    let mut times = vec![work()];
    while start.elapsed().as_secs_f64() < seconds {
        times.push(work());
    }
    median(times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_warm_up_and_one_disturbed_round_do_not_move_the_ratio() {
        let mut times = [[50.0, 1.0, 9.0, 2.0].into_iter(), [1.0, 3.0, 3.0, 6.0].into_iter()];
        assert_eq!(Race::run(2, 3, |contender| times[contender].next().unwrap()).ratio(0, 1), 3.0);
    }
}
