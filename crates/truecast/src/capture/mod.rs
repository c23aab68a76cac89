//! Record queries as a program runs, and replay them elsewhere, bit for bit.
//!
//! ```
//! use truecast::capture::{Capture, Recorder};
//! use truecast::{Filter, Object, Ray, Scene, Shape};
//!
//! let mut scene = Scene::new();
//! scene.add(Object::new("ball", Shape::sphere(1.0)?))?;
//! let recorder = Recorder::new(8 << 20);
//! let hit = recorder.cast(&scene, &Ray::new([0.0, 1.5, 5.0], [0.0, 0.0, -1.0])?, &Filter::new());
//! assert_eq!(hit, None);
//! let bytes = recorder.capture().to_bytes();
//!
//! let capture = Capture::from_bytes(&bytes)?;
//! let mut replay = capture.replay();
//! while let Some(call) = replay.next_call() {
//!     assert!(call.answer().is_identical(call.recorded()));
//! }
//! # Ok::<(), truecast::Error>(())
//! ```

mod call;
mod format;
mod journal;
mod recorder;
mod replay;
mod shrink;

use std::sync::Arc;

pub use call::Answer;
pub(crate) use call::{Entry, Question, Rules, Verdict};
pub use recorder::Recorder;
pub use replay::{Call, Replay};
pub use shrink::Shrunk;

use crate::Error;
use crate::scene::Edit;

/// Queries in order, each with its filter, its answer and the scene as it saw it.
#[derive(Clone, Debug)]
pub struct Capture {
    /// How many queries the recorder had let go before these.
    first: u64,
    steps: Vec<Step>,
}

/// A query, and what happened to the scene since the one before. The first step builds the scene.
#[derive(Clone, Debug)]
struct Step {
    edits: Vec<Edit>,
    entry: Arc<Entry>,
}

impl Capture {
    /// The bytes that every capture file starts with.
    pub const SIGNATURE: [u8; 8] = *b"\x89TCAP\r\n\x1a";

    /// The numbers of its queries. A recorder counts from 0, those that it has let go included.
    pub fn numbers(&self) -> std::ops::Range<u64> {
        self.first..self.first + self.steps.len() as u64
    }

    /// Starts a replay, before the first query.
    pub fn replay(&self) -> Replay<'_> {
        Replay::new(self)
    }

    /// The contents of a capture file, which every later version will read. Name it `.tcap`.
    pub fn to_bytes(&self) -> Vec<u8> {
        format::write(self)
    }

    /// Reads the contents of a capture file. One that is damaged, or too new, is refused whole.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        format::read(bytes)
    }
}
