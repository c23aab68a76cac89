//! The working state of an explanation. The other modules of `explain` add their checks as methods of these
//! types.

use super::budget::Budget;
use super::finding::{Finding, Reason, Remedy};
use super::isolated_object::IsolatedObject;
use super::query::{Query, QueryHit};
use crate::scene::record::Record;
use crate::scene::{Filter, Scene};

/// The query that is being explained, and its real result.
pub(super) struct Explainer<'a> {
    pub(super) scene: &'a Scene,
    pub(super) query: Query<'a>,
    pub(super) filter: &'a Filter<'a>,
    pub(super) query_hit: Option<QueryHit>,
    pub(super) budget: Budget,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(scene: &'a Scene, query: Query<'a>, filter: &'a Filter<'a>) -> Self {
        Self { scene, query, filter, query_hit: query.first_hit(scene, filter), budget: Budget::default() }
    }
}

/// The diagnosis of one object, which collects the findings on it.
pub(super) struct Diagnosis<'a> {
    pub(super) explainer: &'a Explainer<'a>,
    pub(super) record: &'a Record,
    /// The object on its own, for running modified queries against.
    pub(super) isolated: IsolatedObject<'a>,
    pub(super) findings: Vec<Finding>,
}

impl Diagnosis<'_> {
    pub(super) fn finding(&self, reason: Reason, by: Option<f64>, remedy: Remedy) -> Finding {
        Finding::new(self.record, reason, by, Some(remedy))
    }
}
