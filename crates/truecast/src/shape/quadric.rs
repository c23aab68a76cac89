//! A line against a ball and an endless tube about Y: the pieces that round shapes are made of.

use std::cmp::Ordering;

use super::Line;
use crate::math::exact::{Number, Scaled, Triple, accurate, exact_sign};
use crate::math::{Vec3, greater, lesser};

/// How a line meets a convex solid. A later kind wins in a union.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Passage {
    Touch,
    Along,
    Through,
}

/// The parameters at which a line is in a convex solid.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: f64,
    pub(super) end: f64,
    /// At each end, the Y of the flat cap's normal there, or 0 on a curved part.
    pub(super) caps: [f64; 2],
    pub(super) passage: Passage,
}

impl Span {
    /// Rounding never makes a passage through look like a touch.
    pub(super) fn new([start, end]: [f64; 2], caps: [f64; 2], passage: Passage) -> Self {
        let end = match passage {
            Passage::Touch => start,
            Passage::Along => greater(end, start),
            Passage::Through => greater(end, start.next_up()),
        };
        Self { start, end, caps, passage }
    }

    pub(super) fn union(self, other: Self) -> Self {
        let ends = [lesser(self.start, other.start), greater(self.end, other.end)];
        Self { start: ends[0], end: ends[1], caps: self.caps, passage: self.passage.max(other.passage) }
    }

    /// Moves the ends, by no more than their error, to agree with the exact `side` of the line's point at `t`.
    pub(super) fn agree_with(&mut self, t: f64, side: Ordering) {
        let is_before = t - self.start <= self.end - t;
        let is_through = self.passage == Passage::Through;
        let beside = |t: f64, step: fn(f64) -> f64| if is_through { step(t) } else { t };
        (self.start, self.end) = match side {
            Ordering::Less => (lesser(self.start, t.next_down()), greater(self.end, t.next_up())),
            Ordering::Equal if self.passage == Passage::Touch => (t, t),
            Ordering::Equal if !is_through => (lesser(self.start, t), greater(self.end, t)),
            Ordering::Equal if is_before => (t, greater(self.end, t.next_up())),
            Ordering::Equal => (lesser(self.start, t.next_down()), t),
            Ordering::Greater if is_before => {
                let start = greater(self.start, t.next_up());
                (start, greater(self.end, beside(start, f64::next_up)))
            }
            Ordering::Greater => {
                let end = lesser(self.end, t.next_down());
                (lesser(self.start, beside(end, f64::next_down)), end)
            }
        };
    }
}

/// The line seen from a centre: its origin and direction, without their Y if it is seen along that axis.
#[derive(Clone, Copy)]
struct View<'a> {
    line: &'a Line<'a>,
    center: Vec3,
    along_y: bool,
}

impl View<'_> {
    fn parts<N: Number>(self) -> (Triple<N>, Triple<N>) {
        let (mut offset, mut direction) =
            (Triple::between(self.center, self.line.origin), self.line.exact_direction());
        if self.along_y {
            (offset.0[1], direction.0[1]) = (0.0.into(), 0.0.into());
        }
        (offset, direction)
    }

    fn speed_squared<N: Number>(self) -> N {
        let direction = self.parts().1;
        direction.dot(&direction)
    }

    fn recession<N: Number>(self) -> N {
        let (offset, direction) = self.parts();
        offset.dot(&direction)
    }

    fn excess<N: Number>(self, radius: f64) -> N {
        let offset = self.parts::<N>().0;
        offset.dot(&offset) - N::from(radius).squared()
    }

    /// In this form the discriminant cancels only near a tangent, however far the origin is.
    fn discriminant<N: Number>(self, radius: f64) -> N {
        let (offset, direction) = self.parts::<N>();
        let moment = offset.cross(&direction);
        direction.dot(&direction) * N::from(radius).squared() - moment.dot(&moment)
    }

    fn span(self, radius: f64) -> Option<Span> {
        let discriminant = accurate!(self.discriminant(radius));
        if discriminant.sign().is_lt() {
            return None;
        }
        let (speed_squared, recession) = (accurate!(self.speed_squared()), accurate!(self.recession()));
        let nearest = 0.0 - recession.over(speed_squared);
        if discriminant.is_zero() {
            return Some(Span::new([nearest; 2], [0.0; 2], Passage::Touch));
        }
        // The root of greater size adds like signs. The other follows from the roots' product.
        let half_chord = discriminant.root().over(speed_squared);
        let far = (nearest + half_chord.copysign(nearest)).clamp(f64::MIN, f64::MAX);
        let near = accurate!(self.excess(radius)).over(speed_squared.times(Scaled::from(far)));
        Some(Span::new([lesser(near, far), greater(near, far)], [0.0; 2], Passage::Through))
    }
}

pub(super) fn through_ball(line: &Line<'_>, center: Vec3, radius: f64) -> Option<Span> {
    View { line, center, along_y: false }.span(radius)
}

/// The line must not be parallel to Y.
pub(super) fn through_tube(line: &Line<'_>, radius: f64) -> Option<Span> {
    View { line, center: Vec3::ZERO, along_y: true }.span(radius)
}

/// How a point's distance from `center` compares with `radius`.
pub(super) fn point_side(point: Vec3, center: Vec3, radius: f64) -> Ordering {
    fn excess<N: Number>(point: Vec3, center: Vec3, radius: f64) -> N {
        let offset = Triple::<N>::between(center, point);
        offset.dot(&offset) - N::from(radius).squared()
    }
    exact_sign!(excess(point, center, radius))
}

/// How the line's distance from the Y axis at `height` compares with `radius`. The line must not be level.
pub(super) fn cap_side(line: &Line<'_>, height: f64, radius: f64) -> Ordering {
    fn excess<N: Number>(line: &Line<'_>, height: f64, radius: f64) -> N {
        let (offset, direction) =
            (Triple::<N>::between(Vec3::Y * height, line.origin), line.exact_direction());
        offset.cross_at(&direction, 0).squared() + offset.cross_at(&direction, 2).squared()
            - (direction.0[1] * radius.into()).squared()
    }
    exact_sign!(excess(line, height, radius))
}

/// Whether the line comes nearest to the Y axis at a height from `-half` to `half`.
pub(super) fn is_nearest_between_caps(line: &Line<'_>, half: f64) -> bool {
    fn above<N: Number>(view: View<'_>, height: f64) -> N {
        (N::from(view.line.origin.y) - height.into()) * view.speed_squared()
            - view.recession::<N>() * view.line.exact_direction().0[1]
    }
    let view = View { line, center: Vec3::ZERO, along_y: true };
    exact_sign!(above(view, -half)).is_ge() && exact_sign!(above(view, half)).is_le()
}
