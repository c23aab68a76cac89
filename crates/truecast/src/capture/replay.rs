//! Going through a capture, with the scene as each query saw it.

use std::fmt;

use super::{Answer, Capture, Entry};
use crate::explain::Query;
use crate::scene::{Candidate, Filter, Scene};

/// A walk through a capture's queries, which makes the changes between them to a scene of its own.
#[derive(Debug)]
pub struct Replay<'a> {
    capture: &'a Capture,
    scene: Scene,
    done: usize,
}

impl<'a> Replay<'a> {
    pub(super) fn new(capture: &'a Capture) -> Self {
        Self { capture, scene: Scene::new(), done: 0 }
    }

    /// Goes on to the next query. It is not asked until [`Call::answer`] is.
    pub fn next_call(&mut self) -> Option<Call<'_>> {
        let step = self.capture.steps.get(self.done)?;
        self.scene.restore(&step.edits);
        let (number, entry) = (self.capture.first + self.done as u64, &*step.entry);
        self.done += 1;
        Some(Call { number, scene: &self.scene, entry, keeps: Box::new(|it| entry.rules.keeps(it)) })
    }
}

/// One recorded query, ready to be asked again or explained.
pub struct Call<'a> {
    number: u64,
    scene: &'a Scene,
    entry: &'a Entry,
    keeps: Box<dyn Fn(&Candidate) -> bool + Send + Sync + 'a>,
}

impl<'a> Call<'a> {
    /// Its place among all that the recorder saw, from 0.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The scene as the query saw it. Objects have the ids that they had, but no motions.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The ray or the sweep.
    pub fn query(&self) -> Query<'a> {
        self.entry.question.query()
    }

    /// The filter. Its predicate repeats the verdicts recorded, and keeps what the real one was not asked about.
    pub fn filter(&self) -> Filter<'_> {
        self.entry.rules.filter(&*self.keeps)
    }

    /// What the program was told.
    pub fn recorded(&self) -> &'a Answer {
        &self.entry.answer
    }

    /// What this version of the library answers.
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
