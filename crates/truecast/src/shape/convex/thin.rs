//! The gap between a point or a segment and a triangle, in closed form: spheres and capsules against meshes.
//!
//! The normal is the candidate with the most room along it, and the point is the nearest candidate. Taking
//! the normal from the nearest point instead would leave it only half the digits where two nearly tie.

use super::simplex::across;
use super::{Gap, Pair};
use crate::math::{Vec3, greater};

/// The gap between the cores. `front` is the triangle's unit normal.
#[inline]
pub(super) fn gap(pair: &Pair<'_>, front: Vec3) -> Gap {
    let shift = pair.target.center - pair.mover.center;
    let [a, b, c] = pair.target.axes;
    let (corners, edges) = ([a + shift, b + shift, c + shift], [b - a, c - b, a - c]);
    let half = pair.mover.axes[1];
    let normal = if corners[0].dot(front) > 0.0 { -front } else { front };
    let low_end = if half.dot(normal) > 0.0 { -half } else { half };
    let height = (low_end - corners[0]).dot(normal);
    let mut search = Search { corners, half, room: height, normal, square: f64::INFINITY, point: corners[0] };

    // The lowest point of the segment that is not through the plane.
    let rise = -2.0 * low_end.dot(normal);
    let lowest = if height < 0.0 && rise > 0.0 { low_end * (1.0 + 2.0 * height / rise) } else { low_end };
    let side = |index: usize| normal.dot(edges[index].cross(lowest - corners[index]));
    let sides = [side(0), side(1), side(2)];
    let is_over_face = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
    if is_over_face {
        (search.square, search.point) = (0.0, lowest - normal * greater(height, 0.0));
    }
    if !is_over_face || height < 0.0 {
        for (corner, edge) in corners.into_iter().zip(edges) {
            search.end_to_edge(half, corner, edge);
            if half != Vec3::ZERO {
                search.end_to_edge(-half, corner, edge);
                search.side_to_corner(corner);
                search.side_to_edge(corner, edge);
            }
        }
    }
    Gap {
        distance: search.room,
        normal: search.normal,
        point: search.point + pair.mover.center,
        converged: true,
    }
}

/// The segment runs from `-half` to `half`.
struct Search {
    corners: [Vec3; 3],
    half: Vec3,
    room: f64,
    normal: Vec3,
    /// The squared distance to `point`.
    square: f64,
    point: Vec3,
}

impl Search {
    #[inline]
    fn end_to_edge(&mut self, end: Vec3, corner: Vec3, edge: Vec3) {
        let share = (end - corner).dot(edge) / edge.dot(edge);
        if share <= 0.0 {
            self.offer(corner, end - corner);
        } else if share < 1.0 {
            let point = corner + edge * share;
            self.offer(point, across(end - point, edge));
        } else {
            self.offer(corner + edge, end - (corner + edge));
        }
    }

    #[inline]
    fn side_to_corner(&mut self, corner: Vec3) {
        let share = corner.dot(self.half) / self.half.dot(self.half);
        if share.abs() < 1.0 {
            self.offer(corner, across(self.half * share - corner, self.half));
        }
    }

    #[inline]
    fn side_to_edge(&mut self, corner: Vec3, edge: Vec3) {
        let slant = across(edge, self.half);
        let share = -corner.dot(slant) / slant.dot(slant);
        if (0.0..=1.0).contains(&share) {
            let point = corner + edge * share;
            if point.dot(self.half).abs() <= self.half.dot(self.half) {
                let offset = across(point, self.half);
                self.offer_point(point, offset.dot(offset));
            }
        }
        let common = across(slant.cross(self.half), edge);
        let length = common.length();
        if length > 0.0 {
            self.offer_normal(common / length);
            self.offer_normal(common / -length);
        }
    }

    /// `offset` is from `point` to the segment.
    #[inline]
    fn offer(&mut self, point: Vec3, offset: Vec3) {
        let square = offset.dot(offset);
        self.offer_point(point, square);
        if square > 0.0 {
            self.offer_normal(offset / square.sqrt());
        }
    }

    #[inline]
    fn offer_point(&mut self, point: Vec3, square: f64) {
        if square < self.square {
            (self.square, self.point) = (square, point);
        }
    }

    #[inline]
    fn offer_normal(&mut self, normal: Vec3) {
        let [a, b, c] = self.corners;
        let room =
            -self.half.dot(normal).abs() - greater(greater(a.dot(normal), b.dot(normal)), c.dot(normal));
        if room > self.room {
            (self.room, self.normal) = (room, normal);
        }
    }
}
