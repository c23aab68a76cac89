//! Times several engines in interleaved rounds, so that a change in the machine's speed affects them all
//! alike.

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

/// The time of each engine in each round, in seconds.
pub struct Timings(Vec<Vec<f64>>);

impl Timings {
    /// Calls `measure` once for each engine in each round, and starts each round with a different engine. An
    /// extra first round is not counted: it warms up the engines and sizes their output buffers.
    pub fn run(engines: usize, rounds: usize, mut measure: impl FnMut(usize) -> f64) -> Self {
        let mut times = vec![Vec::new(); engines];
        for round in 0..=rounds {
            for engine in (0..engines).map(|place| (place + round) % engines) {
                let seconds = measure(engine);
                if round > 0 {
                    times[engine].push(seconds);
                }
            }
        }
        Self(times)
    }

    /// An engine's median time.
    pub fn seconds(&self, engine: usize) -> f64 {
        median(self.0[engine].clone())
    }

    /// How many times faster `ours` is than `theirs`. It is the median of the ratios within each round, which
    /// cancels drift in the machine's speed.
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
        assert_eq!(Timings::run(2, 3, |engine| times[engine].next().unwrap()).ratio(0, 1), 3.0);
    }
}
