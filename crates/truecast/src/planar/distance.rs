//! The distance between two curves, and the parts of one curve that are within a distance of another.

use super::meeting::Couple;
use super::{Curve, Rules};
use crate::Vec2;

/// The point of a curve that is closest to a query point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ClosestPoint", alias = "projection")]
pub struct Foot {
    /// The distance from the query point.
    pub distance: f64,
    /// The closest point.
    pub point: Vec2,
    /// The parameter of the closest point on the curve.
    pub along: f64,
}

/// The closest points of two curves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ClosestPoints", alias = "separation")]
pub struct Gap {
    /// The distance between the curves, which is 0 if they intersect.
    pub distance: f64,
    /// The closest point on each curve.
    pub points: [Vec2; 2],
    /// The parameter of each point.
    pub along: [f64; 2],
}

impl Curve {
    /// The point of this curve that is nearest to `point`.
    #[doc(alias = "closest_point", alias = "project_point")]
    pub fn nearest(&self, point: impl Into<Vec2>) -> Foot {
        let origin = self.at(0.0);
        let foot = self.seen_from(origin).foot(point.into() - origin);
        Foot { point: self.at(foot.along), ..foot }
    }

    /// The same as [`Curve::nearest`], for a curve that has already been moved close to the origin.
    pub(super) fn foot(&self, point: Vec2) -> Foot {
        let (along, [start, end]) = (self.project(point), self.range());
        if self.is_circle() || (start < along && along < end) {
            return Foot { distance: self.side(point).abs(), point: self.at(along), along };
        }
        let to =
            |along: f64| Foot { distance: (self.at(along) - point).length(), point: self.at(along), along };
        let (first, last) = (to(0.0), to(if end == 1.0 { 1.0 } else { 0.0 }));
        if last.distance < first.distance { last } else { first }
    }

    /// The closest points of two curves. If there are several pairs at the same distance, one of them is returned.
    #[doc(alias = "distance", alias = "closest_points")]
    pub fn gap(&self, other: &Self) -> Gap {
        let mut meeting = None;
        self.meet(other, Rules::EXACT, &mut |found| _ = meeting.get_or_insert(found));
        if let Some(found) = meeting {
            return Gap { distance: 0.0, points: [found.point; 2], along: found.along };
        }
        // If the curves do not intersect, their closest points include an end or lie on a common normal. Parallel
        // lines and concentric circles have a common normal everywhere, so testing their starts is enough.
        let couple = Couple::new([self, other], 0.0);
        let mut best = (f64::INFINITY, [0.0; 2]);
        let mut consider = |side: usize, along: f64| {
            let foot = couple.curves[1 - side].foot(couple.curves[side].at(along));
            if foot.distance < best.0 {
                best = (foot.distance, if side == 0 { [along, foot.along] } else { [foot.along, along] });
            }
        };
        for (side, curve) in couple.curves.iter().enumerate() {
            consider(side, 0.0);
            consider(side, 1.0);
            let Some(arc) = curve.as_arc() else { continue };
            for angle in arc.common_normals(&couple.curves[1 - side].implicit(arc.from)) {
                consider(side, arc.parameter(angle).min(1.0));
            }
        }
        let (distance, along) = best;
        Gap { distance, points: [self.at(along[0]), other.at(along[1])], along }
    }

    /// The intervals of this bounded curve's parameter in which it is closer than `distance` to `other`, in order.
    ///
    /// The curve is cut where it meets the border of that region, which consists of two parallel curves and a circle
    /// around each end. The midpoint of each part then tells whether the part is inside.
    pub(super) fn stretches_near(&self, other: &Self, distance: f64) -> Vec<[f64; 2]> {
        let [ours, other] = Couple::new([self, other], 0.0).curves;
        let caps = other.ends().iter().map(|&end| Self::circle(other.at(end), distance).ok());
        let mut cuts = vec![0.0, 1.0];
        for border in caps.chain([other.shifted(distance), other.shifted(-distance)]).flatten() {
            ours.meet(&border, Rules::EXACT, &mut |found| {
                cuts.extend(found.spans[0].map(|along| along.clamp(0.0, 1.0)));
            });
        }
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let is_near = |pair: &&[f64]| other.foot(ours.at(pair[0].midpoint(pair[1]))).distance < distance;
        union(cuts.windows(2).filter(is_near).map(|pair| [pair[0], pair[1]]).collect())
    }
}

/// Sorts intervals, and merges those that overlap or touch.
pub(super) fn union(mut intervals: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    intervals.sort_by(|a, b| a[0].total_cmp(&b[0]));
    intervals.dedup_by(|next, last| {
        let joins = next[0] <= last[1];
        if joins {
            last[1] = last[1].max(next[1]);
        }
        joins
    });
    intervals
}

/// The parts of the interval from 0 to `end` that are not covered by `intervals`, which must come from [`union`].
pub(super) fn complement(intervals: &[[f64; 2]], end: f64) -> Vec<[f64; 2]> {
    let starts = [0.0].into_iter().chain(intervals.iter().map(|interval| interval[1]));
    let ends = intervals.iter().map(|interval| interval[0]).chain([end]);
    starts.zip(ends).filter(|(from, to)| from < to).map(|(from, to)| [from, to]).collect()
}
