//! The gap between a point or a segment and a triangle, in closed form: spheres and capsules against meshes.
//!
//! The room along a normal is never more than the gap, and the distance to a point never less. Mostly the
//! nearest point of the outline gives a normal for which they agree. Where two places nearly tie, that normal
//! has only half its digits, so every candidate is tried, and the one with the most room is taken.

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
    let is_settled =
        if is_over_face { height >= 0.0 } else { search.settles_on_outline(edges, pair.noise()) };
    if !is_settled {
        search.try_every_pair(edges);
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
    /// Takes the nearest point of the outline, if the room along its normal proves it nearest to within `noise`.
    #[inline(always)]
    fn settles_on_outline(&mut self, edges: [Vec3; 3], noise: f64) -> bool {
        let half = self.half;
        let inverse = if half == Vec3::ZERO { 0.0 } else { 1.0 / half.dot(half) };
        let (mut squares, mut shares, mut heights) = ([0.0; 3], [0.0; 3], [0.0; 3]);
        for (index, (corner, edge)) in self.corners.into_iter().zip(edges).enumerate() {
            // The edge's nearest point to the segment's line, the segment's to that, and the edge's to that.
            let mut start = corner;
            if inverse != 0.0 {
                let (height, rise) = (corner.dot(half) * inverse, edge.dot(half) * inverse);
                let slant = edge - half * rise;
                let share = confine(-corner.dot(slant) / slant.dot(slant), 0.0);
                heights[index] = confine(height + rise * share, -1.0);
                start = corner - half * heights[index];
            }
            shares[index] = confine(-start.dot(edge) / edge.dot(edge), 0.0);
            let offset = start + edge * shares[index];
            squares[index] = offset.dot(offset);
        }
        let nearest = usize::from(squares[1] < squares[0]);
        let nearest = if squares[2] < squares[nearest] { 2 } else { nearest };
        let (edge, share, height) = (edges[nearest], shares[nearest], heights[nearest]);
        let point = self.corners[nearest] + edge * share;
        let offset = half * height - point;
        let offset = match (0.0 < share && share < 1.0, inverse != 0.0 && height.abs() < 1.0) {
            (true, true) => {
                let common = across(edge.cross(half), edge);
                if common.dot(offset) < 0.0 { -common } else { common }
            }
            (true, false) => across(offset, edge),
            (false, true) => across(offset, half),
            (false, false) => offset,
        };
        let normal = offset * (1.0 / offset.length());
        let room = self.room_along(normal);
        let settles = room > 0.0 && (room + noise) * (room + noise) >= squares[nearest];
        if settles {
            (self.room, self.normal, self.point) = (room, normal, point);
        }
        settles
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
        let room = self.room_along(normal);
        if room > self.room {
            (self.room, self.normal) = (room, normal);
        }
    }

    #[inline(always)]
    fn room_along(&self, normal: Vec3) -> f64 {
        let [a, b, c] = self.corners;
        -self.half.dot(normal).abs() - greater(greater(a.dot(normal), b.dot(normal)), c.dot(normal))
    }
}

/// `share` brought within `least` and 1. What is not a number becomes `least`.
#[inline(always)]
fn confine(share: f64, least: f64) -> f64 {
    let share = if share > least { share } else { least };
    if share < 1.0 { share } else { 1.0 }
}
