//! Lazy initialisation that is safe with rayon and with `fork`.

use std::sync::OnceLock;

/// Returns the value in `cell`, computing it if it is missing.
///
/// The computation runs outside the cell's lock, unlike with `get_or_init`. A rayon thread that waited on the lock
/// could be blocking the computation's own jobs, and a process that forked while the lock was held would wait for
/// ever.
#[inline]
pub(super) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
