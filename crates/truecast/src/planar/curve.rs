//! A line, ray, segment, arc or circle.

use std::f64::consts::TAU;

use super::arc::{Arc, Implicit};
use super::straight::{Arrow, Reach, Straight};
use super::{checked, cross, left};
use crate::math::{MIN_SIZE, ROUNDING, check_size};
use crate::{Error, Vec2};

/// A line, a ray, a segment, an arc or a circle.
///
/// A place on it is a parameter, called `along`. That runs evenly from 0 to 1 over a segment, an arc or a circle,
/// and counts multiples of the direction on a ray or a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve(pub(super) Form);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Form {
    Straight(Straight),
    Arc(Arc),
}

impl Curve {
    /// The segment between two different points.
    pub fn segment(from: impl Into<Vec2>, to: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(from.into(), to.into(), Reach::Segment)
    }

    /// The ray from `origin`. The direction may have any length, and is used as given.
    pub fn ray(origin: impl Into<Vec2>, direction: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(origin.into(), direction.into(), Reach::Ray)
    }

    /// The endless line through `point`.
    pub fn line(point: impl Into<Vec2>, direction: impl Into<Vec2>) -> Result<Self, Error> {
        Self::straight(point.into(), direction.into(), Reach::Line)
    }

    fn straight(from: Vec2, tip: Vec2, reach: Reach) -> Result<Self, Error> {
        let (from, tip) = (checked("a point of a curve", from)?, checked("a point of a curve", tip)?);
        let straight = Straight { from, tip, reach };
        if straight.step().max_abs() < MIN_SIZE {
            return Err(Error::ZeroDirection { what: "the direction of a straight curve" });
        }
        Ok(Self(Form::Straight(straight)))
    }

    /// A circle. Its parameter starts towards +X and runs anticlockwise.
    pub fn circle(center: impl Into<Vec2>, radius: f64) -> Result<Self, Error> {
        Self::arc(center, radius, 0.0, TAU)
    }

    /// The arc that starts at the angle `start` and turns by `sweep`, which is negative for clockwise.
    pub fn arc(center: impl Into<Vec2>, radius: f64, start: f64, sweep: f64) -> Result<Self, Error> {
        let (center, radius) = (checked("a centre", center.into())?, check_size("a radius", radius)?);
        checked("an arc's start angle", Vec2::splat(start))?;
        if !(MIN_SIZE..=TAU).contains(&sweep.abs()) {
            let rule = "more than nothing and at most a full turn";
            return Err(Error::Invalid { what: "an arc's sweep", rule, value: sweep });
        }
        Ok(Self(Form::Arc(Arc::about(center, radius, start, sweep))))
    }

    /// The arc between two points, as drawings give it: `bulge` is the tangent of a quarter of its sweep, positive
    /// for anticlockwise. A bulge of 1 is a half circle, and one too small to move any point is a segment.
    pub fn bulged(from: impl Into<Vec2>, to: impl Into<Vec2>, bulge: f64) -> Result<Self, Error> {
        let (from, to) = (from.into(), to.into());
        let chord = Self::segment(from, to)?;
        if checked("a bulge", Vec2::splat(bulge))?.x.abs() <= ROUNDING {
            return Ok(chord);
        }
        let arc = Arc::bulged(from, to, bulge);
        check_size("an arc's length", arc.radius * arc.sweep)?;
        Ok(Self(Form::Arc(arc)))
    }

    /// The point at a parameter. The ends come back exactly as they were given.
    pub fn at(&self, along: f64) -> Vec2 {
        match &self.0 {
            Form::Straight(straight) => straight.at(along),
            Form::Arc(arc) if along == 0.0 => arc.from,
            Form::Arc(arc) if along == 1.0 => arc.to,
            Form::Arc(arc) => arc.from + arc.offset(arc.sweep * along),
        }
    }

    /// The unit direction of travel at a parameter.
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

    /// The whole turn, positive for anticlockwise. It is 0 for a straight curve.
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

    /// The least and the greatest corner of the box around it, or `None` for a ray or a line.
    pub fn bounds(&self) -> Option<[Vec2; 2]> {
        match &self.0 {
            Form::Straight(Straight { from, tip, reach }) => {
                (*reach == Reach::Segment).then(|| [from.min(*tip), from.max(*tip)])
            }
            Form::Arc(arc) => Some(arc.bounds()),
        }
    }

    /// The stretch between two parameters, reversed if `to` is the lesser. `None` if no length is left.
    ///
    /// To cut curves where they meet, use [`CurveSet::split`](super::CurveSet::split), whose pieces share points.
    pub fn part(&self, from: f64, to: f64) -> Option<Self> {
        let place = |along: f64| (along, if along.is_finite() { self.at(along) } else { Vec2::ZERO });
        if from.is_nan() || to.is_nan() { None } else { self.between(place(from), place(to)) }
    }

    /// The stretch between two parameters, with the given points as its ends.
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

    /// The parameters of the ends that it has.
    pub(super) fn ends(&self) -> &'static [f64] {
        match &self.0 {
            Form::Straight(Straight { reach: Reach::Line, .. }) => &[],
            Form::Straight(Straight { reach: Reach::Ray, .. }) => &[0.0],
            Form::Arc(arc) if arc.is_circle() => &[],
            _ => &[0.0, 1.0],
        }
    }

    /// The length of a unit of the parameter.
    pub(super) fn speed(&self) -> f64 {
        match &self.0 {
            Form::Straight(straight) => straight.step().length(),
            Form::Arc(arc) => arc.radius * arc.sweep,
        }
    }

    /// The size that its rounding errors scale with.
    pub(super) fn size(&self) -> f64 {
        if self.range()[1] == 1.0 { self.speed() } else { 0.0 }
    }

    pub(super) fn curvature(&self) -> f64 {
        self.as_arc().map_or(0.0, |arc| 1.0 / arc.radius)
    }

    /// The direction at a parameter, which for a straight curve is unrounded.
    pub(super) fn arrow(&self, along: f64) -> Arrow {
        match &self.0 {
            Form::Straight(straight) => straight.arrow(),
            Form::Arc(_) => [Vec2::ZERO, self.direction(along)],
        }
    }

    /// The same curve as seen from `origin`. Near the curve this rounds little or nothing, and frees the digits
    /// that large coordinates take up.
    pub(super) fn seen_from(&self, origin: Vec2) -> Self {
        Self(match self.0 {
            Form::Straight(Straight { from, tip, reach }) => {
                let tip = if reach == Reach::Segment { tip - origin } else { tip };
                Form::Straight(Straight { from: from - origin, tip, reach })
            }
            Form::Arc(arc) => {
                let from = arc.from - origin;
                let to =
                    if arc.residue == Vec2::ZERO { arc.to - origin } else { from + arc.offset(arc.sweep) };
                Form::Arc(Arc { from: from + arc.residue, to, residue: Vec2::ZERO, ..arc })
            }
        })
    }

    /// The parameter of the nearest point of the whole line or circle.
    pub(super) fn project(&self, point: Vec2) -> f64 {
        match &self.0 {
            Form::Straight(straight) => straight.project(point),
            Form::Arc(arc) => arc.project(point),
        }
    }

    /// The distance from the whole line or circle, positive on the left.
    pub(super) fn side(&self, point: Vec2) -> f64 {
        match &self.0 {
            Form::Straight(straight) => cross(self.direction(0.0), point - straight.from),
            Form::Arc(arc) => arc.side(point),
        }
    }

    pub(super) fn implicit(&self, near: Vec2) -> Implicit {
        match &self.0 {
            Form::Straight(_) => {
                Implicit { value: -self.side(near), slope: -left(self.direction(0.0)), curvature: 0.0 }
            }
            Form::Arc(arc) => arc.implicit(near),
        }
    }

    /// The bounded curve moved to its left, or `None` if it would shrink to nothing.
    pub(super) fn shifted(&self, by: f64) -> Option<Self> {
        let [start, end] = [0.0, 1.0].map(|along| left(self.direction(along)) * by);
        let (from, to) = (self.at(0.0) + start, self.at(1.0) + end);
        let Some(arc) = self.as_arc() else { return Self::segment(from, to).ok() };
        let (radius, residue) = (arc.radius - by, (arc.from - from) + start + arc.residue);
        (radius * arc.radius > 0.0).then_some(Self(Form::Arc(Arc { from, to, residue, radius, ..*arc })))
    }
}
