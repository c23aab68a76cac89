//! Shares coarse jobs between rayon's threads.
//!
//! Rayon compiles its scheduler afresh for every closure, and the builder has a closure for every instruction set.
//! Here it sees only trait objects, which shortens every build of this crate.

/// Runs both, on two threads if one is free.
pub(crate) fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second, mut a, mut b) = (Some(first), Some(second), None, None);
    run_both(&mut || a = first.take().map(|first| first()), &mut || b = second.take().map(|second| second()));
    a.zip(b).expect("both have run")
}

/// The result of each job, in order. A lone job stays on the calling thread.
pub(crate) fn map<J: Send, R: Send>(
    jobs: impl IntoIterator<Item = J>,
    run: impl Fn(J) -> R + Sync,
) -> impl Iterator<Item = R> {
    let mut slots: Vec<_> = jobs.into_iter().map(|job| (Some(job), None)).collect();
    share(&mut slots, &|(job, result)| *result = job.take().map(&run));
    slots.into_iter().filter_map(|(_, result)| result)
}

pub(crate) fn for_each<J: Send>(jobs: impl IntoIterator<Item = J>, run: impl Fn(J) + Sync) {
    map(jobs, run).for_each(drop);
}

fn share<T: Send>(items: &mut [T], run: &(dyn Fn(&mut T) + Sync)) {
    match items {
        [] => {}
        [item] => run(item),
        _ => {
            let (first, second) = items.split_at_mut(items.len() / 2);
            run_both(&mut || share(first, run), &mut || share(second, run));
        }
    }
}

#[inline(never)]
fn run_both(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    rayon::join(first, second);
}
