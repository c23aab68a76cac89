//! Finds detours using only the nearby obstacles, so that the cost of a detour does not depend on the size of the
//! drawing.
//!
//! The shortest path around a subset of the obstacles is also the shortest around all of them, provided that it
//! clears the rest. If it does not, the obstacles near it are added and the search is repeated. If a subset leaves no
//! path, the whole set leaves none either.

use std::collections::BTreeSet;

use super::piece_index::PieceIndex;
use super::tangent_graph::TangentGraph;
use crate::Vec2;
use crate::planar::{Curve, CurveSet, Polyline};

/// Each round adds obstacles from this many times as far from the path as the round before, so that a maze takes few
/// rounds.
const WIDENING: f64 = 1.5;

pub(super) struct Router<'a> {
    pub(super) obstacles: &'a PieceIndex,
    /// The index of the wire being routed, which is not an obstacle to itself.
    pub(super) wire: usize,
    pub(super) clearance: f64,
    pub(super) route_tolerance: f64,
    /// The distance below which a wire is too close.
    pub(super) limit: f64,
}

impl Router<'_> {
    pub(super) fn is_clear(&self, point: Vec2) -> bool {
        self.obstacles.are_clear_of(point, self.clearance - self.route_tolerance, self.wire)
    }

    /// The obstacle pieces that come within `distance` of any of `curves`.
    pub(super) fn near(&self, curves: &[Curve], distance: f64) -> impl Iterator<Item = usize> {
        let near = curves.iter().flat_map(move |curve| self.obstacles.near(curve, distance));
        near.filter(|&obstacle| self.obstacles.owners[obstacle].0 != self.wire)
    }

    /// The shortest path between two different points that are both clear, or `None` if there is no path.
    pub(super) fn route(&self, from: Vec2, to: Vec2) -> Option<Polyline> {
        let mut path = Polyline::from_curve(Curve::segment(from, to).ok()?)?;
        let (mut active, mut reach) = (BTreeSet::new(), self.clearance);
        while self
            .near(path.pieces(), self.clearance - self.route_tolerance)
            .any(|obstacle| !active.contains(&obstacle))
        {
            reach *= WIDENING;
            active.extend(self.near(path.pieces(), reach));
            let curves = active.iter().map(|&obstacle| *self.obstacles.curve(obstacle)).collect();
            path = TangentGraph::new(CurveSet::new(curves), self.clearance, self.route_tolerance)
                .route(from, to)?;
        }
        Some(path)
    }
}
