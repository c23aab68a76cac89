//! The convex arcs of the border of the clearance around obstacles. A taut wire bends on these and nowhere else.

use std::f64::consts::{PI, TAU};

use crate::Vec2;
use crate::planar::distance::{complement, union};
use crate::planar::{Curve, CurveSet, turn};

/// The rim outside an arc is made this much longer, in radians, so that it overlaps the rims at the arc's ends.
const OVERHANG: f64 = 1e-3;

/// An arc that is clear of every obstacle.
#[derive(Clone, Copy)]
pub(super) struct Rim {
    pub(super) center: Vec2,
    pub(super) radius: f64,
    /// The unit spoke to its middle.
    middle: Vec2,
    /// The least dot product of `middle` with a unit spoke to the rim.
    least_cosine: f64,
}

impl Rim {
    /// A point, as a rim that can be left in any direction.
    pub(super) fn point(center: Vec2) -> Self {
        Self { center, radius: 0.0, middle: Vec2::new(1.0, 0.0), least_cosine: f64::NEG_INFINITY }
    }

    pub(super) fn holds(&self, spoke: Vec2) -> bool {
        self.middle.dot(spoke) >= self.least_cosine
    }

    /// The turn from one spoke to another in the given sense, unless that leaves the rim.
    pub(super) fn sweep(&self, from: Vec2, to: Vec2, sense: f64, leeway: f64) -> Option<f64> {
        let sweep = (turn(self.middle, to) - turn(self.middle, from)) * sense;
        if sweep * self.radius >= -leeway {
            return Some(sweep.max(0.0));
        }
        self.least_cosine.is_infinite().then_some(sweep + TAU)
    }
}

pub(super) fn rims(obstacles: &CurveSet, clearance: f64, leeway: f64) -> Vec<Rim> {
    let mut corners: Vec<_> =
        obstacles.curves().iter().flat_map(|curve| curve.ends().iter().map(|&end| curve.at(end))).collect();
    corners.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    corners.dedup();
    let caps = corners.into_iter().filter_map(|corner| Curve::circle(corner, clearance).ok());
    let outsides = obstacles.curves().iter().filter_map(|curve| outside(curve, clearance, leeway));
    let mut rims = Vec::new();
    for border in caps.chain(outsides) {
        let (Some(center), Some(radius)) = (border.center(), border.radius()) else { continue };
        let near = obstacles.near(&border, clearance - leeway);
        let blocked = near
            .iter()
            .flat_map(|&other| border.stretches_near(&obstacles.curves()[other], clearance - leeway));
        let mut free = complement(&union(blocked.collect()), 1.0);
        if let (true, [first, .., last]) = (border.is_circle(), &mut free[..])
            && (first[0], last[1]) == (0.0, 1.0)
        {
            first[0] = last[0] - 1.0;
            free.pop();
        }
        rims.extend(free.into_iter().map(|[from, to]| {
            let (half, ahead) = ((to - from) * border.sweep() / 2.0, border.direction(from.midpoint(to)));
            let least_cosine = if half >= PI { f64::NEG_INFINITY } else { libm::cos(half) };
            Rim { center, radius, middle: Vec2::new(ahead.y, -ahead.x), least_cosine }
        }));
    }
    rims
}

/// The anticlockwise arc at the clearance outside an arc. One that hardly leaves its chord needs none.
fn outside(curve: &Curve, clearance: f64, leeway: f64) -> Option<Curve> {
    let (center, radius, sweep) = (curve.center()?, curve.radius()?, curve.sweep().abs());
    if (radius + clearance) * sweep * sweep / 8.0 <= leeway / 2.0 {
        return None;
    }
    let (spoke, sweep) = (curve.at(0.5) - center, (sweep + 2.0 * OVERHANG.min(sweep)).min(TAU));
    Curve::arc(center, radius + clearance, libm::atan2(spoke.y, spoke.x) - sweep / 2.0, sweep).ok()
}
