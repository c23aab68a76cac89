//! A bounding frustum for a packet of rays, and its test against eight boxes.
//!
//! The frustum is built from two cross-sections, which are the bounding rectangles of the rays at a near and
//! a far depth. Its four sides join their corresponding edges. Each ray is linear in depth and lies inside
//! both rectangles, so it stays inside the frustum between them. The fit is tight for rays that share an
//! origin, an end point or a direction, and the code need not know which case it has.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::accel::slab_test::LEAST_SLOPE;

/// One side of the frustum. A box's plane `p` is on its inner side from depth `p * entry.0 + entry.1` to
/// depth `p * exit.0 + exit.1`. One of the two is infinite, depending on the sign of the side's slope.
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
    /// For each of the two axes across the rays: the upper side, against which boxes' min planes are tested,
    /// and then the lower side, for their max planes.
    sides: [[Side; 2]; 2],
}

/// The bounding rectangle of the rays at one depth, as a minimum and a maximum on each axis across them.
#[derive(Clone, Copy, Debug)]
pub(super) struct CrossSection {
    pub(super) depth: f32,
    pub(super) extent: [(f32, f32); 2],
}

impl CrossSection {
    #[inline(always)]
    pub(super) fn width(&self) -> f32 {
        let [x, y] = self.extent;
        (x.1 - x.0).max(y.1 - y.0)
    }
}

impl Frustum {
    /// The frustum between two cross-sections, grown by `pad`. That must cover the error of the
    /// cross-sections, and four roundings of a coordinate in [`clip`](Self::clip).
    #[inline(always)]
    pub(super) fn between(start: &CrossSection, end: &CrossSection, pad: f32) -> Self {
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
