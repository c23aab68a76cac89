//! Ends the command with a message and status 2 when the system refuses it memory, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::{BAD_INPUT, console};

/// The name of the file being read, ready to print. Nothing may allocate while it is locked.
static READING: Mutex<Option<String>> = Mutex::new(None);

/// Runs `read`, and names `path` if the memory runs out meanwhile.
pub(crate) fn while_reading<T>(path: &Path, read: impl FnOnce() -> T) -> T {
    let set = |name: Option<String>| _ = READING.lock().map(|mut reading| *reading = name);
    set(Some(console::printable(&path.to_string_lossy())));
    let outcome = read();
    set(None);
    outcome
}

/// Outputs are put in place only once they are whole, so leaving here damages none.
#[cold]
fn exit_for_lack_of_memory() -> ! {
    // Threads tend to run out together, and one message is enough.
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
fn granted(block: *mut u8) -> *mut u8 {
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
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and `block` came from `System`.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract, and `block` came from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}
