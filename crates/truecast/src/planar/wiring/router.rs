//! Routes among the obstacles that matter, so that a detour costs the same in a drawing of any size.
//!
//! The shortest way round some of the obstacles is also the shortest round all, if it clears the rest. If it does
//! not, those near it join in. Where some leave no way, all leave none.

use std::collections::BTreeSet;

use super::Pieces;
use super::route::Tangents;
use crate::Vec2;
use crate::planar::{Curve, CurveSet, Polyline};

/// Each round takes in obstacles this many times as far from the way, so that a maze takes few rounds.
const WIDENING: f64 = 1.5;

pub(super) struct Router<'a> {
    pub(super) obstacles: &'a Pieces,
    /// The item being routed, which is not in its own way.
    pub(super) wire: usize,
    pub(super) clearance: f64,
    pub(super) leeway: f64,
    /// The distance under which a wire is too close.
    pub(super) limit: f64,
}

impl Router<'_> {
    pub(super) fn is_clear(&self, point: Vec2) -> bool {
        self.obstacles.are_clear_of(point, self.clearance - self.leeway, self.wire)
    }

    /// The pieces of obstacles that come within `distance` of any of some curves.
    pub(super) fn near(&self, curves: &[Curve], distance: f64) -> impl Iterator<Item = usize> {
        let near = curves.iter().flat_map(move |curve| self.obstacles.near(curve, distance));
        near.filter(|&obstacle| self.obstacles.owners[obstacle].0 != self.wire)
    }

    /// The shortest path between two different clear points, if there is any.
    pub(super) fn route(&self, from: Vec2, to: Vec2) -> Option<Polyline> {
        let mut path = Polyline::from_curve(Curve::segment(from, to).ok()?)?;
        let (mut heeded, mut reach) = (BTreeSet::new(), self.clearance);
        while self
            .near(path.pieces(), self.clearance - self.leeway)
            .any(|obstacle| !heeded.contains(&obstacle))
        {
            reach *= WIDENING;
            heeded.extend(self.near(path.pieces(), reach));
            let curves = heeded.iter().map(|&obstacle| *self.obstacles.curve(obstacle)).collect();
            path = Tangents::new(CurveSet::new(curves), self.clearance, self.leeway).route(from, to)?;
        }
        Some(path)
    }
}
