//! Runs coarse jobs on rayon's thread pool.
//!
//! Rayon's scheduler is generic, so it is compiled again for every closure type, and the BVH builder has a closure
//! for every instruction set. These wrappers pass rayon only trait objects, which shortens this crate's compile
//! time.

/// Runs both closures, in parallel if another thread is free, and returns their results.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    run_both(&mut || a = first.take().map(|first| first()), &mut || b = second.take().map(|second| second()));
    a.zip(b).expect("both have run")
}

/// Runs the jobs in parallel and returns their results in order. A single job runs on the calling thread.
pub(crate) fn map<J: Send, R: Send>(
    jobs: impl IntoIterator<Item = J>,
    run: impl Fn(J) -> R + Sync,
) -> impl Iterator<Item = R> {
    let mut slots: Vec<_> = jobs.into_iter().map(|job| (Some(job), None)).collect();
    run_each(&mut slots, &|(job, result)| *result = job.take().map(&run));
    slots.into_iter().filter_map(|(_, result)| result)
}

pub(crate) fn for_each<J: Send>(jobs: impl IntoIterator<Item = J>, run: impl Fn(J) + Sync) {
    map(jobs, run).for_each(drop);
}

/// Calls `run` on every item, halving the slice recursively so that idle threads can steal a half.
fn run_each<T: Send>(items: &mut [T], run: &(dyn Fn(&mut T) + Sync)) {
    match items {
        [] => {}
        [item] => run(item),
        _ => {
            let (first, second) = items.split_at_mut(items.len() / 2);
            run_both(&mut || run_each(first, run), &mut || run_each(second, run));
        }
    }
}

#[inline(never)]
fn run_both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}
