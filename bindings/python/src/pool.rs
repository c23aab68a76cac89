//! Runs work on rayon's threads without the GIL, while the calling thread polls for signals such as Ctrl-C.
//!
//! Each call has a thread pool to itself, so a short query never waits behind another thread's long one, and a
//! predicate may run queries of its own. Rayon's global pool is never used, as its threads would not survive a fork.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

/// The number of threads that `set_threads` asked for, or 0 for the default.
static THREADS: AtomicUsize = AtomicUsize::new(0);
/// The pools that no call is using, with the id of the process that made them. This mutex is locked only under the
/// GIL, which the forking thread holds, so a child never finds it locked.
static IDLE: Mutex<(u32, Vec<ThreadPool>)> = Mutex::new((0, Vec::new()));

thread_local!(static OWN_THREADS: Cell<Option<usize>> = const { Cell::new(None) });

/// Locks a mutex, ignoring poison. A panic leaves none of this crate's data half changed, and reaches Python as an
/// exception anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub(crate) fn get_threads() -> usize {
    static DEFAULT: OnceLock<usize> = OnceLock::new();
    let default = || {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
        asked
            .filter(|&count| count > 0)
            .unwrap_or(std::thread::available_parallelism().map_or(1, usize::from))
    };
    match OWN_THREADS.get().unwrap_or(THREADS.load(Relaxed)) {
        0 => *DEFAULT.get_or_init(default),
        count => count.min(rayon::max_num_threads()),
    }
}

#[pyfunction]
pub(crate) fn set_threads(count: usize) {
    THREADS.store(count, Relaxed);
    idle_pools().1.clear();
}

/// Overrides the number of threads for calls from this thread only.
#[pyfunction]
pub(crate) fn set_own_threads(count: Option<usize>) {
    OWN_THREADS.set(count);
}

fn idle_pools() -> MutexGuard<'static, (u32, Vec<ThreadPool>)> {
    let (mut idle, process) = (lock(&IDLE), std::process::id());
    if idle.0 != process {
        // This is a forked child. The parent's threads do not exist here, and dropping their pools would try to wake
        // them.
        std::mem::forget(std::mem::replace(&mut *idle, (process, Vec::new())));
    }
    idle
}

fn take_pool() -> PyResult<ThreadPool> {
    let (threads, idle) = (get_threads(), &mut idle_pools().1);
    if let Some(place) = idle.iter().rposition(|pool| pool.current_num_threads() == threads) {
        return Ok(idle.swap_remove(place));
    }
    let pool = ThreadPoolBuilder::new().num_threads(threads).thread_name(|_| "truecast".into()).build();
    pool.map_err(|cause| PyRuntimeError::new_err(format!("cannot start {threads} threads: {cause}")))
}

/// Runs `work` on a thread pool. If a signal handler raises, the flag passed to `work` is set, `work` should return
/// soon, and the handler's exception becomes the result.
pub(crate) fn run<R: Send>(py: Python<'_>, work: impl FnOnce(&AtomicBool) -> Result<R> + Send) -> Result<R> {
    let (mut work, mut result) = (Some(work), None);
    run_polling_signals(py, &mut |stop| result = work.take().map(|work| work(stop)))?;
    result.expect("the work has run")
}

/// This is the non-generic part of [`run`], so that rayon's scheduler is compiled only once.
fn run_polling_signals(py: Python<'_>, work: &mut (dyn FnMut(&AtomicBool) + Send)) -> PyResult<()> {
    let (pool, stop) = (take_pool()?, &AtomicBool::new(false));
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (running, ended) = channel::<()>();
            scope.spawn(move |_| {
                work(stop);
                drop(running);
            });
            while ended.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                // An interpreter that is shutting down cannot be attached to, and has no signals to deliver.
                let signals = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                signals.inspect_err(|_| stop.store(true, Relaxed))?;
            }
            Ok(())
        })
    });
    idle_pools().1.push(pool);
    outcome
}
