//! The recorder, which wraps a scene's queries and logs them.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::entry::{Answer, OwnedQuery, RecordedFilter, RecordedQuery};
use super::history::Capture;
use super::journal::Journal;
use crate::explain::Query;
use crate::math::Ray;
use crate::scene::sweep::SweepHit;
use crate::scene::{Filter, Hit, Scene};
use crate::shape::sweep::Sweep;

/// Runs queries on a scene and records the most recent ones. Its memory is bounded, so a program can leave it
/// on.
///
/// Change the scene as usual. At each query, the recorder stores the objects that have changed since the last
/// one. Threads can share a recorder, and their queries still run in parallel. Use one recorder for each
/// scene.
pub struct Recorder(Mutex<Journal>);

impl Recorder {
    /// A recorder that drops its oldest queries to keep its history within about `budget` bytes.
    ///
    /// The history consists of the queries, and of the objects and meshes that the scene has since replaced.
    /// The recorder also always holds the latest query, and a copy of each present object, which shares its
    /// mesh with the scene.
    pub fn new(budget: usize) -> Self {
        Self(Mutex::new(Journal::new(budget)))
    }

    /// Runs and records [`Scene::cast`].
    pub fn cast(&self, scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> Option<Hit> {
        self.record(scene, Query::Ray(*ray), filter, |filter| scene.cast(ray, filter), Answer::Cast)
    }

    /// Runs and records [`Scene::cast_any`].
    pub fn cast_any(&self, scene: &Scene, ray: &Ray, filter: &Filter<'_>) -> bool {
        self.record(scene, Query::Ray(*ray), filter, |filter| scene.cast_any(ray, filter), Answer::Any)
    }

    /// Runs and records [`Scene::sweep`].
    pub fn sweep(&self, scene: &Scene, sweep: &Sweep<'_>, filter: &Filter<'_>) -> Option<SweepHit> {
        self.record(scene, Query::Sweep(*sweep), filter, |filter| scene.sweep(sweep, filter), Answer::Sweep)
    }

    /// Runs and records [`Scene::sweep_any`].
    pub fn sweep_any(&self, scene: &Scene, sweep: &Sweep<'_>, filter: &Filter<'_>) -> bool {
        self.record(scene, Query::Sweep(*sweep), filter, |filter| scene.sweep_any(sweep, filter), Answer::Any)
    }

    /// A capture of the present history. Recording continues, and does not change the capture.
    pub fn capture(&self) -> Capture {
        self.journal().capture()
    }

    /// The number of queries recorded so far, which is also the number that the next query will have.
    pub fn count(&self) -> u64 {
        self.journal().count()
    }

    /// The bytes of the budget that are in use.
    pub fn history_bytes(&self) -> usize {
        self.journal().bytes()
    }

    fn record<T: Copy>(
        &self,
        scene: &Scene,
        query: Query<'_>,
        filter: &Filter<'_>,
        run_query: impl FnOnce(&Filter<'_>) -> T,
        answer: fn(T) -> Answer,
    ) -> T {
        let (recorded_filter, outcome) = RecordedFilter::record(filter, run_query);
        let entry =
            RecordedQuery { query: OwnedQuery::of(&query), filter: recorded_filter, answer: answer(outcome) };
        self.journal().record(scene, entry);
        outcome
    }

    /// Poisoning is ignored. No user code runs under the lock, so a user's panic cannot leave the journal
    /// inconsistent.
    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("count", &self.count()).finish_non_exhaustive()
    }
}
