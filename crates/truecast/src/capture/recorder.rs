//! Queries that are remembered.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::journal::Journal;
use super::{Answer, Capture, Entry, Question, Rules};
use crate::explain::Query;
use crate::math::Ray;
use crate::scene::sweep::SweepHit;
use crate::scene::{Filter, Hit, Scene};
use crate::shape::sweep::Sweep;

/// Asks queries of a scene and remembers the latest, in bounded memory, so a program can leave it on.
///
/// Change the scene as usual: at each query the recorder notes the objects that changed since the last. Threads
/// can share one, and their queries still run side by side. Use one recorder for each scene.
pub struct Recorder(Mutex<Journal>);

impl Recorder {
    /// A recorder that lets the oldest queries go to keep its history within about `budget` bytes.
    ///
    /// The history is the queries, and the objects and meshes that the scene has since replaced. Besides that
    /// it holds the latest query, and a copy of each present object, which shares its mesh with the scene.
    pub fn new(budget: usize) -> Self {
        Self(Mutex::new(Journal::new(budget)))
    }

    /// [`Scene::cast`], recorded.
    pub fn cast(&self, scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> Option<Hit> {
        self.record(scene, Query::Ray(*ray), filter, |filter| scene.cast(ray, filter), Answer::Cast)
    }

    /// [`Scene::cast_any`], recorded.
    pub fn cast_any(&self, scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> bool {
        self.record(scene, Query::Ray(*ray), filter, |filter| scene.cast_any(ray, filter), Answer::Any)
    }

    /// [`Scene::sweep`], recorded.
    pub fn sweep(&self, scene: &Scene, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<SweepHit> {
        self.record(scene, Query::Sweep(*sweep), filter, |filter| scene.sweep(sweep, filter), Answer::Sweep)
    }

    /// [`Scene::sweep_any`], recorded.
    pub fn sweep_any(&self, scene: &Scene, sweep: &Sweep<'_>, filter: &Filter<'_>) -> bool {
        self.record(scene, Query::Sweep(*sweep), filter, |filter| scene.sweep_any(sweep, filter), Answer::Any)
    }

    /// What it remembers now. Recording goes on, and the capture stays as it is.
    pub fn capture(&self) -> Capture {
        self.journal().capture()
    }

    /// How many queries it has seen, which is the number that the next will have.
    pub fn count(&self) -> u64 {
        self.journal().count()
    }

    /// How much of the budget is in use.
    pub fn history_bytes(&self) -> usize {
        self.journal().bytes()
    }

    fn record<T: Copy>(
        &self,
        scene: &Scene,
        query: Query<'_>,
        filter: &Filter<'_>,
        ask: impl FnOnce(&Filter<'_>) -> T,
        answer: fn(T) -> Answer,
    ) -> T {
        let (rules, outcome) = Rules::watch(filter, ask);
        let entry = Entry { question: Question::of(&query), rules, answer: answer(outcome) };
        self.journal().record(scene, entry);
        outcome
    }

    /// No code of the user's runs under the lock, so a panic elsewhere leaves the journal whole.
    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("count", &self.count()).finish_non_exhaustive()
    }
}
