//! The distance from a point or a segment to a triangle, in closed form. This is the fast path for spheres and
//! capsules against meshes.
//!
//! The separation along any normal is a lower bound on the distance, and the distance between any two points is an
//! upper bound. There are three cases:
//!
//! 1. If the segment's lower end is above the face, the face normal gives the answer.
//! 2. Otherwise the closest point on the three edges usually gives a normal for which the two bounds agree.
//! 3. If it does not, the shapes intersect, or two features nearly tie and the normal has lost half its digits.
//!    Then every pair of features is tried, and the normal with the greatest separation wins.

use super::simplex::perpendicular_part;
use super::{ConvexGap, ConvexPair};
use crate::math::{Vec3, greater};

/// The gap between the cores. The mover is a point or a segment, and `front` is the triangle's unit normal.
#[inline]
pub(super) fn gap(pair: &ConvexPair<'_>, front: Vec3) -> ConvexGap {
    let shift = pair.target.center - pair.mover.center;
    let [a, b, c] = pair.target.axes;
    let (corners, edges) = ([a + shift, b + shift, c + shift], [b - a, c - b, a - c]);
    let half = pair.mover.axes[1];
    let normal = if corners[0].dot(front) > 0.0 { -front } else { front };
    let low_end = if half.dot(normal) > 0.0 { -half } else { half };
    let height = (low_end - corners[0]).dot(normal);
    let mut search = SegmentTriangleSearch {
        corners,
        half,
        separation: height,
        normal,
        distance_squared: f64::INFINITY,
        point: corners[0],
    };

    // This is the segment's lower end, or the point where it crosses the triangle's plane if it does.
    let rise = -2.0 * low_end.dot(normal);
    let lowest = if height < 0.0 && rise > 0.0 { low_end * (1.0 + 2.0 * height / rise) } else { low_end };
    let side = |index: usize| normal.dot(edges[index].cross(lowest - corners[index]));
    let sides = [side(0), side(1), side(2)];
    let is_over_face = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    if is_over_face {
        (search.distance_squared, search.point) = (0.0, lowest - normal * greater(height, 0.0));
    }
    let is_done =
        if is_over_face { height >= 0.0 } else { search.try_closest_edge(edges, pair.rounding_error()) };
    if !is_done {
        search.try_every_pair(edges);
    }
    ConvexGap {
        distance: search.separation,
        normal: search.normal,
        point: search.point + pair.mover.center,
        converged: true,
    }
}

/// The best bounds found so far. Coordinates are relative to the segment's midpoint, so it runs from `-half` to
/// `half`.
struct SegmentTriangleSearch {
    corners: [Vec3; 3],
    half: Vec3,
    /// The greatest separation so far, which is along `normal`.
    separation: f64,
    normal: Vec3,
    /// The least squared distance so far, which is to `point` on the triangle.
    distance_squared: f64,
    point: Vec3,
}

impl SegmentTriangleSearch {
    /// Finds the closest point on the triangle's edges. Accepts it and returns true if the separation along its
    /// normal proves that it is the closest, to within `rounding_error`.
    #[inline(always)]
    fn try_closest_edge(&mut self, edges: [Vec3; 3], rounding_error: f64) -> bool {
        let half = self.half;
        let inverse = if half == Vec3::ZERO { 0.0 } else { 1.0 / half.dot(half) };
        let (mut distances_squared, mut fractions, mut heights) = ([0.0; 3], [0.0; 3], [0.0; 3]);
        for (index, (corner, edge)) in self.corners.into_iter().zip(edges).enumerate() {
            // Find the edge's closest point to the segment's line, then the segment's closest point to that, and
            // then the edge's closest point to that.
            let mut start = corner;
            if inverse != 0.0 {
                let (height, rise) = (corner.dot(half) * inverse, edge.dot(half) * inverse);
                let slant = edge - half * rise;
                let fraction = clamp_fraction(-corner.dot(slant) / slant.dot(slant), 0.0);
                heights[index] = clamp_fraction(height + rise * fraction, -1.0);
                start = corner - half * heights[index];
            }
            fractions[index] = clamp_fraction(-start.dot(edge) / edge.dot(edge), 0.0);
            let offset = start + edge * fractions[index];
            distances_squared[index] = offset.dot(offset);
        }
        let nearest = usize::from(distances_squared[1] < distances_squared[0]);
        let nearest = if distances_squared[2] < distances_squared[nearest] { 2 } else { nearest };
        let (edge, fraction, height) = (edges[nearest], fractions[nearest], heights[nearest]);
        let point = self.corners[nearest] + edge * fraction;
        let offset = half * height - point;
        let offset = match (0.0 < fraction && fraction < 1.0, inverse != 0.0 && height.abs() < 1.0) {
            (true, true) => {
                let common = perpendicular_part(edge.cross(half), edge);
                if common.dot(offset) < 0.0 { -common } else { common }
            }
            (true, false) => perpendicular_part(offset, edge),
            (false, true) => perpendicular_part(offset, half),
            (false, false) => offset,
        };
        let normal = offset * (1.0 / offset.length());
        let separation = self.separation_along(normal);
        let is_proved = separation > 0.0
            && (separation + rounding_error) * (separation + rounding_error) >= distances_squared[nearest];
        if is_proved {
            (self.separation, self.normal, self.point) = (separation, normal, point);
        }
        is_proved
    }

    #[inline(never)]
    fn try_every_pair(&mut self, edges: [Vec3; 3]) {
        for (corner, edge) in self.corners.into_iter().zip(edges) {
            self.end_to_edge(self.half, corner, edge);
            if self.half != Vec3::ZERO {
                self.end_to_edge(-self.half, corner, edge);
                self.side_to_corner(corner);
                self.side_to_edge(corner, edge);
            }
        }
    }

    #[inline]
    fn end_to_edge(&mut self, end: Vec3, corner: Vec3, edge: Vec3) {
        let fraction = (end - corner).dot(edge) / edge.dot(edge);
        if fraction <= 0.0 {
            self.offer(corner, end - corner);
        } else if fraction < 1.0 {
            let point = corner + edge * fraction;
            self.offer(point, perpendicular_part(end - point, edge));
        } else {
            self.offer(corner + edge, end - (corner + edge));
        }
    }

    #[inline]
    fn side_to_corner(&mut self, corner: Vec3) {
        let fraction = corner.dot(self.half) / self.half.dot(self.half);
        if fraction.abs() < 1.0 {
            self.offer(corner, perpendicular_part(self.half * fraction - corner, self.half));
        }
    }

    #[inline]
    fn side_to_edge(&mut self, corner: Vec3, edge: Vec3) {
        let slant = perpendicular_part(edge, self.half);
        let fraction = -corner.dot(slant) / slant.dot(slant);
        if (0.0..=1.0).contains(&fraction) {
            let point = corner + edge * fraction;
            if point.dot(self.half).abs() <= self.half.dot(self.half) {
                let offset = perpendicular_part(point, self.half);
                self.offer_point(point, offset.dot(offset));
            }
        }
        let common = perpendicular_part(slant.cross(self.half), edge);
        let length = common.length();
        if length > 0.0 {
            self.offer_normal(common / length);
            self.offer_normal(common / -length);
        }
    }

    /// Records a candidate point on the triangle and its normal. `offset` is the vector from `point` to the
    /// segment.
    #[inline]
    fn offer(&mut self, point: Vec3, offset: Vec3) {
        let distance_squared = offset.dot(offset);
        self.offer_point(point, distance_squared);
        if distance_squared > 0.0 {
            self.offer_normal(offset / distance_squared.sqrt());
        }
    }

    #[inline]
    fn offer_point(&mut self, point: Vec3, distance_squared: f64) {
        if distance_squared < self.distance_squared {
            (self.distance_squared, self.point) = (distance_squared, point);
        }
    }

    #[inline]
    fn offer_normal(&mut self, normal: Vec3) {
        let separation = self.separation_along(normal);
        if separation > self.separation {
            (self.separation, self.normal) = (separation, normal);
        }
    }

    #[inline(always)]
    fn separation_along(&self, normal: Vec3) -> f64 {
        let [a, b, c] = self.corners;
        -self.half.dot(normal).abs() - greater(greater(a.dot(normal), b.dot(normal)), c.dot(normal))
    }
}

/// Clamps `fraction` between `least` and 1. NaN becomes `least`.
#[inline(always)]
fn clamp_fraction(fraction: f64, least: f64) -> f64 {
    let fraction = if fraction > least { fraction } else { least };
    if fraction < 1.0 { fraction } else { 1.0 }
}
