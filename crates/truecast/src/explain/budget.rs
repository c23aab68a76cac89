//! Limits the work of one explanation's searches for a closest approach.
//!
//! A query that runs down a tube or along a floor is equally near to nearly every triangle, so no bound can prune
//! the search. It is stopped instead, and returns the best that it has found. Work is counted in steps, never
//! timed, so an explanation is repeatable. A step is about the cost of a lower bound for one box.

use std::cell::Cell;

/// The steps that the searches of one explanation share.
const TOTAL_STEPS: usize = 300_000;

/// A search may take one part in this many of the steps that are left, so that later searches get some too.
const SHARE: usize = 3;

/// Every search may take this many steps, which is enough to reach a few leaves of the deepest BVH.
const MIN_STEPS: usize = 1000;

/// The steps that an explanation has taken so far.
#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn spend(&self, steps: usize) {
        self.0.set(self.spent() + steps);
    }

    pub(super) fn spent(&self) -> usize {
        self.0.get()
    }

    /// Starts a search, and returns a test of whether it has used up its share.
    pub(super) fn start_search(&self) -> impl Fn() -> bool {
        let end = self.spent() + (TOTAL_STEPS.saturating_sub(self.spent()) / SHARE).max(MIN_STEPS);
        move || self.spent() > end
    }
}
