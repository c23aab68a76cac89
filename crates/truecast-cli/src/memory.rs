//! A global allocator that exits with a message and status 2 when an allocation fails, where Rust would
//! abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::console;
use crate::error::BAD_INPUT;

/// The name of the file being read, ready to print. Nothing may allocate while it is locked.
static READING: Mutex<Option<String>> = Mutex::new(None);

/// Calls `read`. If memory runs out during the call, the message names `path`.
pub(crate) fn while_reading<T>(path: &Path, read: impl FnOnce() -> T) -> T {
    let set = |name: Option<String>| _ = READING.lock().map(|mut reading| *reading = name);
    set(Some(console::printable(&path.to_string_lossy())));
    let outcome = read();
    set(None);
    outcome
}

/// Exiting here cannot damage an output, because output files are replaced only once they are complete.
#[cold]
fn exit_for_lack_of_memory() -> ! {
    // Several threads may run out of memory at once. The first reports it, and the others wait for the exit.
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    while IS_ENDING.swap(true, SeqCst) {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    _ = match READING.try_lock().as_deref() {
        Ok(Some(name)) => writeln!(io::stderr(), "error: {name}: there is not enough memory to read it"),
        _ => writeln!(io::stderr(), "error: there is not enough memory"),
    };
    std::process::exit(BAD_INPUT.into())
}

#[inline]
fn exit_if_null(block: *mut u8) -> *mut u8 {
    if block.is_null() { exit_for_lack_of_memory() } else { block }
}

struct ExitingAllocator;

#[global_allocator]
static ALLOCATOR: ExitingAllocator = ExitingAllocator;

#[expect(unsafe_code)]
// SAFETY: each call goes to `System` unchanged and returns its block. A failure ends the process without unwinding.
unsafe impl GlobalAlloc for ExitingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        exit_if_null(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        exit_if_null(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and `block` came from `System`.
        exit_if_null(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}
