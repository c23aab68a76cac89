//! Lack of memory as an error. Rust ends the process when an allocation fails, so the readers ask first.
//!
//! Lists whose length the file decides grow through [`push`] and [`reserve`]. Before a step that allocates in
//! other code, such as a parser or the building of a BVH, [`check`] asks for an estimate of its peak.

use crate::{Error, Result};

/// What must be left over for the small allocations that nothing checks.
const MARGIN_BYTES: usize = 8 << 20;

/// Fails unless the system would now give room for `count` items of `bytes_each`.
pub(crate) fn check(count: usize, bytes_each: usize) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let outcome = trial.try_reserve_exact(count.saturating_mul(bytes_each).saturating_add(MARGIN_BYTES));
    // The compiler may otherwise remove an allocation that is never used.
    std::hint::black_box(&trial);
    outcome.map_err(|_| Error::out_of_memory())
}

/// Makes room in `list` for `count` more items.
#[inline]
pub(crate) fn reserve<T>(list: &mut Vec<T>, count: usize) -> Result<()> {
    if list.capacity() - list.len() >= count {
        return Ok(());
    }
    list.try_reserve(count).map_err(|_| Error::out_of_memory())?;
    check(0, 0)
}

#[inline]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    reserve(list, 1).map(|()| list.push(item))
}
