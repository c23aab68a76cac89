//! Recording queries, and saving, loading and replaying captures.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use truecast::Vec3;
use truecast::capture::{Answer, Capture, Recorder};

use crate::error::{CallError, Result};
use crate::handle::Handle;
use crate::pool::{self, lock};
use crate::table::{Fields, InfiniteOnMiss, columns, tabulate};

/// A capture's handle, with the number of its first query and the number after its last.
pub(crate) type CaptureWithRange = (Handle, u64, u64);

pub(crate) fn with_range(capture: Capture) -> CaptureWithRange {
    let numbers = capture.numbers();
    (Handle::new(Arc::new(capture)), numbers.start, numbers.end)
}

struct SharedRecorder {
    recorder: Recorder,
    /// The id of the process in which calls are using the recorder, and the number of those calls. This mutex is
    /// locked only under the GIL, which the forking thread holds, so a child never finds it locked.
    calls: Mutex<(u32, usize)>,
}

/// A guard that counts a call as using a recorder until it is dropped.
pub(crate) struct RecorderInUse<'a>(&'a SharedRecorder);

impl<'a> RecorderInUse<'a> {
    /// Fails in a forked child if a call was using the recorder at the fork. That call may have held the recorder's
    /// lock, which would then never be released.
    pub(crate) fn new(_attached: Python<'_>, handle: &'a Handle) -> Result<Self> {
        let (shared, process) = (handle.to::<SharedRecorder>()?, std::process::id());
        let mut calls = lock(&shared.calls);
        if calls.1 > 0 && calls.0 != process {
            return Err(PyRuntimeError::new_err(
                "the process was forked while another thread used this recorder",
            )
            .into());
        }
        *calls = (process, calls.1 + 1);
        Ok(Self(shared))
    }

    pub(crate) fn get(&self) -> &'a Recorder {
        &self.0.recorder
    }
}

impl Drop for RecorderInUse<'_> {
    fn drop(&mut self) {
        lock(&self.0.calls).1 -= 1;
    }
}

#[pyfunction]
pub(crate) fn new_recorder(budget: usize) -> Handle {
    Handle::new(SharedRecorder { recorder: Recorder::new(budget), calls: Mutex::default() })
}

#[pyfunction]
pub(crate) fn take_capture(py: Python<'_>, recorder: &Handle) -> Result<CaptureWithRange> {
    let in_use = RecorderInUse::new(py, recorder)?;
    let recorder = in_use.get();
    pool::run(py, |_| Ok(with_range(recorder.capture())))
}

#[pyfunction]
pub(crate) fn read_capture(py: Python<'_>, bytes: &[u8]) -> Result<CaptureWithRange> {
    pool::run(py, |_| Ok(with_range(Capture::from_bytes(bytes)?)))
}

#[pyfunction]
pub(crate) fn load_capture(py: Python<'_>, path: PathBuf) -> Result<CaptureWithRange> {
    pool::run(py, |_| Ok(with_range(truecast_io::load_capture(path)?)))
}

#[pyfunction]
pub(crate) fn capture_bytes(py: Python<'_>, capture: &Handle) -> Result<Vec<u8>> {
    pool::run(py, |_| Ok(capture.to::<Arc<Capture>>()?.to_bytes()))
}

#[pyfunction]
pub(crate) fn save_capture(py: Python<'_>, capture: &Handle, path: PathBuf) -> Result {
    pool::run(py, |_| {
        truecast_io::save_capture(capture.to::<Arc<Capture>>()?, path).map_err(CallError::cannot_write)
    })
}

struct Replayed {
    number: u64,
    origin: Vec3,
    direction: Vec3,
    recorded: Answer,
    identical: bool,
}

#[pyfunction]
pub(crate) fn replay<'py>(py: Python<'py>, capture: &Handle) -> Result<Fields<'py>> {
    let calls = pool::run(py, |stop| {
        let (mut replay, mut calls) = (capture.to::<Arc<Capture>>()?.replay(), Vec::new());
        while !stop.load(Relaxed)
            && let Some(call) = replay.next_call()
        {
            let (origin, direction, recorded) =
                (call.query().origin(), call.query().direction(), *call.recorded());
            let identical = call.answer().is_identical(&recorded);
            calls.push(Some(Replayed { number: call.number(), origin, direction, recorded, identical }));
        }
        Ok(calls)
    })?;
    let columns = columns![it: Replayed; number, origin, direction, identical, hit = it.recorded.is_hit(),
        object = it.recorded.object(), distance = it.recorded.distance().map(InfiniteOnMiss)];
    tabulate(py, &[calls.len()], &columns, &calls)
}
