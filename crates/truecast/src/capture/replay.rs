//! Replays a capture, rebuilding the scene as each query saw it.

use std::fmt;

use super::entry::{Answer, RecordedQuery};
use super::history::Capture;
use crate::explain::Query;
use crate::scene::{Candidate, Filter, Scene};

/// A cursor over the queries of a capture. It owns a scene, and applies the recorded edits to it between
/// queries.
#[derive(Debug)]
pub struct Replay<'a> {
    capture: &'a Capture,
    scene: Scene,
    done: usize,
}

impl Capture {
    /// Starts a replay, positioned before the first query.
    pub fn replay(&self) -> Replay<'_> {
        Replay { capture: self, scene: Scene::new(), done: 0 }
    }
}

impl Replay<'_> {
    /// Advances to the next query. The query is not run until [`Call::answer`] is called.
    pub fn next_call(&mut self) -> Option<Call<'_>> {
        let step = self.capture.steps.get(self.done)?;
        self.scene.restore(&step.edits);
        let (number, entry) = (self.capture.first + self.done as u64, &*step.entry);
        self.done += 1;
        Some(Call { number, scene: &self.scene, entry, keeps: Box::new(|it| entry.filter.keeps(it)) })
    }
}

/// One recorded query, ready to be run again or explained.
pub struct Call<'a> {
    number: u64,
    scene: &'a Scene,
    entry: &'a RecordedQuery,
    keeps: Box<dyn Fn(&Candidate) -> bool + Send + Sync + 'a>,
}

impl<'a> Call<'a> {
    /// The query's number among all that the recorder saw, counting from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The scene as the query saw it. Objects have their original ids, but no motions.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The ray or the sweep.
    pub fn query(&self) -> Query<'a> {
        self.entry.query.query()
    }

    /// The filter. Its predicate repeats the recorded verdicts, and keeps any hit that the real predicate
    /// never saw.
    pub fn filter(&self) -> Filter<'_> {
        self.entry.filter.filter(&*self.keeps)
    }

    /// The result that the recording program got.
    pub fn recorded(&self) -> &'a Answer {
        &self.entry.answer
    }

    /// Runs the query again, and returns the result of this version of the library.
    pub fn answer(&self) -> Answer {
        Answer::of(self.scene, &self.query(), &self.filter(), matches!(self.recorded(), Answer::Any(_)))
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("number", &self.number)
            .field("entry", self.entry)
            .finish_non_exhaustive()
    }
}
