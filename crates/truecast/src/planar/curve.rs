//! The [`Curve`] type, which gives lines, rays, segments, arcs and circles one interface.

use std::f64::consts::TAU;

use super::arc::{Arc, Implicit};
use super::straight::{ExactDirection, Extent, Straight};
use super::vector::{check_point2, cross, perp};
use crate::math::{MIN_SIZE, ROUNDING, check_size};
use crate::{Error, Vec2};

/// A line, a ray, a segment, a circular arc or a circle in the plane.
///
/// A position on a curve is given by a parameter, which is called `along`. On a segment, an arc or a circle it runs
/// from 0 to 1 at constant speed. On a ray or a line it counts multiples of the direction vector.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(
    alias = "Segment2d",
    alias = "Line2d",
    alias = "Ray2d",
    alias = "Arc2d",
    alias = "Circle",
    alias = "LineCurve",
    alias = "ArcCurve"
)]
pub struct Curve(pub(super) Form);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Straight(Straight),
    Arc(Arc),
}

impl Curve {
    /// The segment between two different points.
    pub fn segment(from: impl Into<Vec2>, to: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(from.into(), to.into(), Extent::Segment)
    }

    /// The ray from `origin`. The direction may have any length, and is used as given.
    pub fn ray(origin: impl Into<Vec2>, direction: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(origin.into(), direction.into(), Extent::Ray)
    }

    /// The infinite line through `point`.
    pub fn line(point: impl Into<Vec2>, direction: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(point.into(), direction.into(), Extent::Line)
    }

    fn straight(from: Vec2, tip: Vec2, extent: Extent) -> Result<Self, Error> {
        let (from, tip) =
            (check_point2("a point of a curve", from)?, check_point2("a point of a curve", tip)?);
        let straight = Straight { from, tip, extent };
        if straight.step().max_abs() < MIN_SIZE {
            return Err(Error::ZeroDirection { what: "the direction of a straight curve" });
        }
        Ok(Self(Form::Straight(straight)))
    }

    /// A circle. Its parameter starts towards +X and runs anticlockwise.
    pub fn circle(center: impl Into<Vec2>, radius: f64) -> Result<Self, Error> {
        Self::arc(center, radius, 0.0, TAU)
    }

    /// The arc that starts at the angle `start` and turns by the angle `sweep`, which is negative for clockwise.
    pub fn arc(center: impl Into<Vec2>, radius: f64, start: f64, sweep: f64) -> Result<Self, Error> {
        let (center, radius) = (check_point2("a centre", center.into())?, check_size("a radius", radius)?);
        check_point2("an arc's start angle", Vec2::splat(start))?;
        if !(MIN_SIZE..=TAU).contains(&sweep.abs()) {
            let rule = "more than nothing and at most a full turn";
            return Err(Error::Invalid { what: "an arc's sweep", rule, value: sweep });
        }
        Ok(Self(Form::Arc(Arc::about(center, radius, start, sweep))))
    }

    /// The arc between two points with the given bulge, as DXF stores it.
    ///
    /// The bulge is the tangent of a quarter of the sweep, and is positive for anticlockwise. A bulge of 1 gives a
    /// half circle. A bulge that is too small to move any point gives a segment.
    pub fn bulged(from: impl Into<Vec2>, to: impl Into<Vec2>, bulge: f64) -> Result<Self, Error> {
        let (from, to) = (from.into(), to.into());
        let chord = Self::segment(from, to)?;
        if check_point2("a bulge", Vec2::splat(bulge))?.x.abs() <= ROUNDING {
            return Ok(chord);
        }
        let arc = Arc::bulged(from, to, bulge);
        check_size("an arc's length", arc.radius * arc.sweep)?;
        Ok(Self(Form::Arc(arc)))
    }

    /// The point at a parameter. The ends are returned exactly as they were given.
    pub fn at(&self, along: f64) -> Vec2 {
        match &self.0 {
            Form::Straight(straight) => straight.at(along),
            Form::Arc(arc) if along == 0.0 => arc.from,
            Form::Arc(arc) if along == 1.0 => arc.to,
            Form::Arc(arc) => arc.from + arc.offset(arc.sweep * along),
        }
    }

    /// The unit tangent at a parameter.
    #[doc(alias = "tangent")]
    pub fn direction(&self, along: f64) -> Vec2 {
        match &self.0 {
            Form::Straight(straight) => straight.step() / straight.step().length(),
            Form::Arc(arc) => arc.direction(arc.sweep * along),
        }
    }

    /// The length, which is infinite for a ray or a line.
    pub fn length(&self) -> f64 {
        let [start, end] = self.range();
        self.speed() * (end - start)
    }

    /// The angle that the curve turns through, which is positive for anticlockwise and 0 for a straight curve.
    pub fn sweep(&self) -> f64 {
        self.as_arc().map_or(0.0, |arc| arc.sweep)
    }

    /// The tangent of a quarter of the sweep. It has no meaning for a whole circle.
    pub fn bulge(&self) -> f64 {
        libm::tan(self.sweep() / 4.0)
    }

    /// The centre of an arc or a circle.
    pub fn center(&self) -> Option<Vec2> {
        self.as_arc().map(Arc::center)
    }

    /// The radius of an arc or a circle.
    pub fn radius(&self) -> Option<f64> {
        self.as_arc().map(|arc| arc.radius.abs())
    }

    /// The minimum and maximum corners of the bounding box, or `None` for a ray or a line.
    #[doc(alias = "aabb")]
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        match &self.0 {
            Form::Straight(Straight { from, tip, extent }) => {
                (*extent == Extent::Segment).then(|| [from.min(*tip), from.max(*tip)])
            }
            Form::Arc(arc) => Some(arc.bounds()),
        }
    }

    /// The part between two parameters, which is reversed if `to` is less than `from`. It is `None` if it has no
    /// length.
    ///
    /// To cut curves at their intersections, use [`CurveSet::split`](super::CurveSet::split), which gives the parts
    /// identical end points.
    #[doc(alias = "trim", alias = "subcurve")]
    pub fn part(&self, from: f64, to: f64) -> Option<Self> {
        let place = |along: f64| (along, if along.is_finite() { self.at(along) } else { Vec2::ZERO });
        if from.is_nan() || to.is_nan() { None } else { self.between(place(from), place(to)) }
    }

    /// The part between two parameters, each given with the point that is to be the end there.
    pub(super) fn between(&self, (start, from): (f64, Vec2), (end, to): (f64, Vec2)) -> Option<Self> {
        match &self.0 {
            _ if start == end => None,
            Form::Straight(straight) => match (start.is_finite(), end.is_finite()) {
                (true, true) => Self::segment(from, to).ok(),
                (true, false) => Self::ray(from, straight.step() * end.signum()).ok(),
                (false, true) => Self::ray(to, straight.step() * start.signum()).ok(),
                (false, false) => Self::line(straight.from, straight.step() * end.signum()).ok(),
            },
            Form::Arc(arc) => {
                let part = arc.part([start, end], [from, to]);
                (part.sweep.is_finite() && to.is_finite() && (end - start).is_finite())
                    .then_some(Self(Form::Arc(part)))
                    .filter(|_| from != to || part.sweep.abs() > TAU / 2.0)
            }
        }
    }

    pub(super) fn as_arc(&self) -> Option<&Arc> {
        match &self.0 {
            Form::Arc(arc) => Some(arc),
            Form::Straight(_) => None,
        }
    }

    pub(super) fn is_circle(&self) -> bool {
        self.as_arc().is_some_and(Arc::is_circle)
    }

    pub(super) fn range(&self) -> [f64; 2] {
        match &self.0 {
            Form::Straight(straight) => straight.range(),
            Form::Arc(_) => [0.0, 1.0],
        }
    }

    /// The parameters of the curve's end points. A line and a circle have none, and a ray has one.
    pub(super) fn ends(&self) -> &'static [f64] {
        match &self.0 {
            Form::Straight(Straight { extent: Extent::Line, .. }) => &[],
            Form::Straight(Straight { extent: Extent::Ray, .. }) => &[0.0],
            Form::Arc(arc) if arc.is_circle() => &[],
            _ => &[0.0, 1.0],
        }
    }

    /// The length that one unit of the parameter covers.
    pub(super) fn speed(&self) -> f64 {
        match &self.0 {
            Form::Straight(straight) => straight.step().length(),
            Form::Arc(arc) => arc.radius * arc.sweep,
        }
    }

    /// The length that the curve's rounding errors are proportional to. It is 0 for a ray or a line, whose errors
    /// depend only on the distance from their origin.
    pub(super) fn size(&self) -> f64 {
        if self.range()[1] == 1.0 { self.speed() } else { 0.0 }
    }

    pub(super) fn curvature(&self) -> f64 {
        self.as_arc().map_or(0.0, |arc| 1.0 / arc.radius)
    }

    /// The tangent at a parameter. For a straight curve it has no rounding error.
    pub(super) fn exact_direction(&self, along: f64) -> ExactDirection {
        match &self.0 {
            Form::Straight(straight) => straight.exact_direction(),
            Form::Arc(_) => [Vec2::ZERO, self.direction(along)],
        }
    }

    /// The same curve in coordinates whose origin is at `origin`. If that is near the curve, the subtraction is exact
    /// or nearly so, and later calculations lose no digits to large coordinates.
    pub(super) fn relative_to(&self, origin: Vec2) -> Self {
        Self(match self.0 {
            Form::Straight(Straight { from, tip, extent }) => {
                let tip = if extent == Extent::Segment { tip - origin } else { tip };
                Form::Straight(Straight { from: from - origin, tip, extent })
            }
            Form::Arc(arc) => {
                let from = arc.from - origin;
                let to =
                    if arc.residue == Vec2::ZERO { arc.to - origin } else { from + arc.offset(arc.sweep) };
                Form::Arc(Arc { from: from + arc.residue, to, residue: Vec2::ZERO, ..arc })
            }
        })
    }

    /// The parameter of the closest point to `point` on the full line or circle.
    pub(super) fn project(&self, point: Vec2) -> f64 {
        match &self.0 {
            Form::Straight(straight) => straight.project(point),
            Form::Arc(arc) => arc.project(point),
        }
    }

    /// The signed distance from the full line or circle, which is positive on the left.
    pub(super) fn signed_distance(&self, point: Vec2) -> f64 {
        match &self.0 {
            Form::Straight(straight) => cross(self.direction(0.0), point - straight.from),
            Form::Arc(arc) => arc.signed_distance(point),
        }
    }

    pub(super) fn implicit(&self, near: Vec2) -> Implicit {
        match &self.0 {
            Form::Straight(_) => Implicit {
                value: -self.signed_distance(near),
                slope: -perp(self.direction(0.0)),
                curvature: 0.0,
            },
            Form::Arc(arc) => arc.implicit(near),
        }
    }

    /// The parallel curve at the distance `by` to the left of this bounded curve, or `None` if an arc's radius would
    /// shrink to zero.
    pub(super) fn parallel_at(&self, by: f64) -> Option<Self> {
        let [start, end] = [0.0, 1.0].map(|along| perp(self.direction(along)) * by);
        let (from, to) = (self.at(0.0) + start, self.at(1.0) + end);
        let Some(arc) = self.as_arc() else { return Self::segment(from, to).ok() };
        let (radius, residue) = (arc.radius - by, (arc.from - from) + start + arc.residue);
        (radius * arc.radius > 0.0).then_some(Self(Form::Arc(Arc { from, to, residue, radius, ..*arc })))
    }
}
