//! A counting allocator, which measures the memory of each engine in the same way. Embree does not allocate
//! through it, so its memory monitor calls [`record`] instead.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

static COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);

/// Records an allocation, or a release if negative. Outside [`bytes_held`] it costs one load.
pub fn record(bytes: isize) {
    if COUNTING.load(Relaxed) {
        BYTES.fetch_add(bytes, Relaxed);
    }
}

/// The heap bytes that `build` allocates and does not release. [`Counter`] must be the global allocator.
pub fn bytes_held<T>(build: impl FnOnce() -> T) -> usize {
    BYTES.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let _built = build();
    COUNTING.store(false, Relaxed);
    BYTES.load(Relaxed).max(0) as usize
}

/// The system's allocator, with [`record`] called on each change.
pub struct Counter;

// SAFETY: every method passes its arguments on to `System` unchanged.
unsafe impl GlobalAlloc for Counter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(size as isize - layout.size() as isize);
        // SAFETY: the caller's contract.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-(layout.size() as isize));
        // SAFETY: the caller's contract.
        unsafe { System.dealloc(block, layout) }
    }
}
