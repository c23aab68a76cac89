//! A pool of large buffers for result arrays.
//!
//! The operating system zeroes fresh pages when they are first written. For a million hits that costs between a
//! twentieth of the casting time and as much again, the latter in a virtual machine that returns free pages to its
//! host. So the last few large buffers are kept, and one is reused once Python has released every array over it.

use std::ops::RangeInclusive;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::pool::lock;

const MAX_POOLED_BYTES: usize = 192 << 20;
/// The sizes that are worth pooling. The allocator already reuses smaller blocks, and a larger one would evict the
/// rest.
const POOLED_SIZES: RangeInclusive<usize> = (512 << 10)..=MAX_POOLED_BYTES / 2;

/// The pooled buffers with their sizes, the most recent last. The mutex is locked only under the GIL.
static POOLED: Mutex<Vec<(usize, Py<PyAny>)>> = Mutex::new(Vec::new());

/// Returns an uninitialised array of bytes. NumPy allocates it, because NumPy raises `MemoryError` where Rust would
/// abort.
pub(crate) fn buffer(py: Python<'_>, size: usize) -> PyResult<Bound<'_, PyAny>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let fresh = || EMPTY.import(py, "numpy", "empty")?.call1((size, "B"));
    if !POOLED_SIZES.contains(&size) {
        return fresh();
    }
    let buffer = take_unused(py, size).map_or_else(fresh, Ok)?;
    let mut pooled = lock(&POOLED);
    pooled.push((size, buffer.clone().unbind()));
    let mut dropped = Vec::new();
    while pooled.iter().map(|(size, _)| size).sum::<usize>() > MAX_POOLED_BYTES {
        dropped.push(pooled.remove(0));
    }
    // Freeing a buffer may run Python code, so the lock is released before `dropped` is.
    drop(pooled);
    Ok(buffer)
}

fn take_unused(py: Python<'_>, size: usize) -> Option<Bound<'_, PyAny>> {
    #[expect(unsafe_code)]
    // SAFETY: the object is alive, and this thread holds the GIL, so the reference count cannot change.
    let is_unused = |buffer: &Py<PyAny>| unsafe { pyo3::ffi::Py_REFCNT(buffer.as_ptr()) } == 1;
    let mut pooled = lock(&POOLED);
    let place = pooled.iter().rposition(|(bytes, buffer)| *bytes == size && is_unused(buffer))?;
    Some(pooled.remove(place).1.into_bound(py))
}
