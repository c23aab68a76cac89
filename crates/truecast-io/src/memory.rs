//! Turns a lack of memory into an error. Rust aborts when an allocation fails, so the readers check first.
//!
//! A `Vec` whose length depends on the file grows through [`push`] and [`reserve`]. Before a step that
//! allocates in other code, such as a parser or a BVH build, [`check`] makes a trial allocation of that
//! step's estimated peak.

use crate::{Error, Result};

/// The memory that must remain free for the small allocations that are not checked.
const MARGIN_BYTES: usize = 8 << 20;

/// Fails unless `count` items of `bytes_each` bytes could be allocated now.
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
