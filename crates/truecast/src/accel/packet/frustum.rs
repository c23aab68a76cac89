//! A frustum around rays that run together.
//!
//! The least and greatest coordinate over the rays is taken at two depths, and joined by straight lines.
//! The least of linear functions is concave, so between those depths no ray leaves the lines. The fit is
//! tight for rays that share an origin, an end point or a direction, with no need to tell which they do.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::accel::slab_test::LEAST_SLOPE;

/// One side: a box's plane `p` is within it from depth `p * entry.0 + entry.1` to `p * exit.0 + exit.1`.
/// Only one of the two binds, by the sign of the side's slope.
#[derive(Clone, Copy, Debug)]
struct Side {
    entry: (f32, f32),
    exit: (f32, f32),
}

impl Side {
    /// The side through `from` and `to`, each a depth and a coordinate. `outward` is 1 for an upper side.
    #[inline(always)]
    fn through(from: (f32, f32), to: (f32, f32), outward: f32) -> Self {
        let slope = (f64::from(to.1) - f64::from(from.1)) / (f64::from(to.0) - f64::from(from.0));
        let slope = if slope.abs() > f64::from(LEAST_SLOPE) { slope } else { f64::from(LEAST_SLOPE) };
        let inverse = 1.0 / slope;
        let crossing = (inverse as f32, (f64::from(from.0) - f64::from(from.1) * inverse) as f32);
        if (slope > 0.0) == (outward > 0.0) {
            Self { entry: crossing, exit: (0.0, f32::INFINITY) }
        } else {
            Self { entry: (0.0, f32::NEG_INFINITY), exit: crossing }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frustum {
    /// For each axis across the rays, the side that low planes are tested against, then high ones.
    sides: [[Side; 2]; 2],
}

/// Where the rays are at one depth: the least and greatest coordinate on each axis across them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Section {
    pub(super) depth: f32,
    pub(super) extent: [(f32, f32); 2],
}

impl Section {
    #[inline(always)]
    pub(super) fn width(&self) -> f32 {
        let [x, y] = self.extent;
        (x.1 - x.0).max(y.1 - y.0)
    }
}

impl Frustum {
    /// `pad` has to cover the error in the sections, and 4 roundings of a coordinate in the test.
    #[inline(always)]
    pub(super) fn between(start: &Section, end: &Section, pad: f32) -> Self {
        let sides = |axis: usize| {
            let (from, to) = (start.extent[axis], end.extent[axis]);
            [
                Side::through((start.depth, from.1 + pad), (end.depth, to.1 + pad), 1.0),
                Side::through((start.depth, from.0 - pad), (end.depth, to.0 - pad), -1.0),
            ]
        };
        Self { sides: [sides(0), sides(1)] }
    }

    /// Narrows the depths from `entry` to `exit` to those at which the frustum overlaps each of eight boxes.
    /// `planes` are their low and high planes on the two axes across the rays.
    #[inline(always)]
    pub(super) fn clip<S: Simd>(
        &self,
        planes: [[f32x8<S>; 2]; 2],
        entry: &mut f32x8<S>,
        exit: &mut f32x8<S>,
    ) {
        for (sides, planes) in self.sides.iter().zip(planes) {
            for (side, plane) in sides.iter().zip(planes) {
                *entry = entry.max(plane.mul_add(side.entry.0, side.entry.1));
                *exit = exit.min(plane.mul_add(side.exit.0, side.exit.1));
            }
        }
    }
}
