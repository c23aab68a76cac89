//! Recording a scene's queries into a capture, and saving, loading, replaying and shrinking captures.

use truecast::Query;
use truecast::capture::{Answer, Call, Capture, Recorder};

use crate::explain::{expected, explain, tc_explanation, tc_question};
use crate::prelude::*;
use crate::scene::output_scene;

/// A recording of queries in order. Each has its filter, its result and the scene as it was at the time.
pub type tc_capture = u64;

static CAPTURES: HandleTable<Capture> = HandleTable::new("capture");

/// The result of a recorded query. An any-hit query has no object or distance.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_answer {
    pub(crate) object: tc_id,
    pub(crate) distance: f64,
    pub(crate) is_hit: tc_bool,
    pub(crate) reserved: u32,
}

/// One recorded query, with its original result and the result of replaying it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_call {
    /// Its index among all the queries that were recorded, from 0.
    pub(crate) number: u64,
    pub(crate) origin: tc_vec3,
    pub(crate) direction: tc_vec3,
    /// The result that the program got.
    pub(crate) recorded: tc_answer,
    /// The result that this version of the library gives.
    pub(crate) replayed: tc_answer,
    pub(crate) is_sweep: tc_bool,
    /// Whether the two complete results are bit-identical.
    pub(crate) is_identical: tc_bool,
}

impl From<&Answer> for tc_answer {
    fn from(answer: &Answer) -> Self {
        let (object, distance) =
            (answer.object().map_or(0, |id| id.to_bits()), answer.distance().unwrap_or(0.0));
        Self { object, distance, is_hit: answer.is_hit().into(), reserved: 0 }
    }
}

/// Starts recording each `tc_cast`, `tc_cast_any`, `tc_sweep_first` and `tc_sweep_any` of a scene. The oldest queries
/// are discarded to stay within about `budget` bytes. Any earlier recording is dropped. A budget of 0 stops
/// recording.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_record(scene: tc_scene, budget: usize) -> tc_status {
    catch_errors(|| {
        SCENES.write(scene)?.recorder = (budget > 0).then(|| Recorder::new(budget));
        Ok(())
    })
}

/// Makes a capture of what a scene has recorded so far. Recording continues.
#[unsafe(no_mangle)]
pub extern "C" fn tc_scene_capture(
    scene: tc_scene,
    capture: Option<&mut MaybeUninit<tc_capture>>,
) -> tc_status {
    catch_errors(|| {
        let stored = SCENES.read(scene)?;
        let recorder =
            stored.recorder.as_ref().ok_or_else(|| CallError::value("the scene is not recording"))?;
        write_output(required!(capture), CAPTURES.insert(recorder.capture())?)
    })
}

/// Destroys a capture.
#[unsafe(no_mangle)]
pub extern "C" fn tc_capture_destroy(capture: tc_capture) -> tc_status {
    catch_errors(|| CAPTURES.remove(capture))
}

/// Writes a capture to a file, which `truecast why` reads. Give the file the extension `.tcap`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_capture_save(capture: tc_capture, path: *const c_char) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let path = unsafe { text("path", path) };
        Ok(truecast_io::save_capture(&*CAPTURES.read(capture)?, path?)?)
    })
}

/// Reads a capture from a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_capture_load(
    path: *const c_char,
    capture: Option<&mut MaybeUninit<tc_capture>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let path = unsafe { text("path", path) };
        write_output(required!(capture), CAPTURES.insert(truecast_io::load_capture(path?)?)?)
    })
}

/// Serialises a capture to the bytes that its file would hold.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_capture_to_bytes(
    capture: tc_capture,
    bytes: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let list = unsafe { OutputList::new(bytes, capacity, count)? };
        list.fill(CAPTURES.read(capture)?.to_bytes())
    })
}

/// Reads a capture from the bytes of its file. A capture that is damaged or too new is refused as a whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_capture_from_bytes(
    bytes: *const u8,
    count: usize,
    capture: Option<&mut MaybeUninit<tc_capture>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let bytes = unsafe { input("bytes", bytes, count) };
        write_output(required!(capture), CAPTURES.insert(Capture::from_bytes(bytes?)?)?)
    })
}

/// Replays a capture's queries in order, as many as fit in the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_capture_replay(
    capture: tc_capture,
    calls: *mut tc_call,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> tc_status {
    catch_errors(|| {
        // SAFETY: the header requires the caller to pass valid pointers and lengths.
        let list = unsafe { OutputList::new(calls, capacity, count)? };
        let capture = CAPTURES.read(capture)?;
        let (numbers, mut replay) = (capture.numbers(), capture.replay());
        list.fill((0..(numbers.end - numbers.start) as usize).map(|_| {
            let call = replay.next_call().expect("each number has its call");
            let (query, answer) = (call.query(), call.answer());
            tc_call {
                number: call.number(),
                origin: query.origin().into(),
                direction: query.direction().into(),
                recorded: call.recorded().into(),
                replayed: (&answer).into(),
                is_sweep: matches!(query, Query::Sweep(_)).into(),
                is_identical: answer.is_identical(call.recorded()).into(),
            }
        }))
    })
}

fn with_call(capture: tc_capture, number: u64, work: impl FnOnce(&Call<'_>) -> Result) -> Result {
    let capture = CAPTURES.read(capture)?;
    let mut replay = capture.replay();
    while let Some(call) = replay.next_call() {
        if call.number() == number {
            return work(&call);
        }
    }
    Err(CallError::missing("recorded query", number))
}

/// Rebuilds the scene as it was at the query with this number. Objects keep their original ids.
#[unsafe(no_mangle)]
pub extern "C" fn tc_capture_scene(
    capture: tc_capture,
    number: u64,
    scene: Option<&mut MaybeUninit<tc_scene>>,
) -> tc_status {
    catch_errors(|| with_call(capture, number, |call| output_scene(required!(scene), call.scene().clone())))
}

/// Explains the query with this number.
#[unsafe(no_mangle)]
pub extern "C" fn tc_capture_explain(
    capture: tc_capture,
    number: u64,
    question: Option<&tc_question>,
    explanation: Option<&mut MaybeUninit<tc_explanation>>,
) -> tc_status {
    catch_errors(|| {
        with_call(capture, number, |call| {
            explain(call.scene(), call.query(), &call.filter(), question, required!(explanation))
        })
    })
}

/// Makes a capture of one query, with only the objects and triangles that its explanation depends on.
#[unsafe(no_mangle)]
pub extern "C" fn tc_capture_shrink(
    capture: tc_capture,
    number: u64,
    question: Option<&tc_question>,
    shrunk: Option<&mut MaybeUninit<tc_capture>>,
) -> tc_status {
    catch_errors(|| {
        with_call(capture, number, |call| {
            let small = call.scene().shrink(call.query(), &call.filter(), expected(question)?)?;
            write_output(required!(shrunk), CAPTURES.insert(small.to_capture())?)
        })
    })
}
