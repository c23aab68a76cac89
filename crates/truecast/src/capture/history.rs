//! The contents of a capture: recorded queries in order, with the edits to the scene between them.

use std::sync::Arc;

use super::entry::RecordedQuery;
use crate::scene::Edit;

/// A sequence of recorded queries, each with its filter, its result and the state of the scene at the time.
#[derive(Clone, Debug)]
#[doc(alias("recording", "trace"))]
pub struct Capture {
    /// How many earlier queries the recorder had already dropped.
    pub(super) first: u64,
    pub(super) steps: Vec<CaptureStep>,
}

/// One query, and the edits to the scene since the previous one. The edits of the first step build the whole
/// scene.
#[derive(Clone, Debug)]
pub(super) struct CaptureStep {
    pub(super) edits: Vec<Edit>,
    pub(super) entry: Arc<RecordedQuery>,
}

impl Capture {
    /// The bytes that every capture file starts with.
    pub const SIGNATURE: [u8; 8] = *b"\x89TCAP\r\n\x1a";

    /// The numbers of the queries. A recorder numbers them from 0, and counts those that it has dropped.
    pub fn numbers(&self) -> std::ops::Range<u64> {
        self.first..self.first + self.steps.len() as u64
    }
}
