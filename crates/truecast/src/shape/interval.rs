//! The part of a ray on which hits count.

use std::cmp::Ordering;

use super::Line;
use super::meeting::Meeting;
use super::parameter::{Parameter, Witness, could_be_equal};
use crate::accel::TraversalRay;
use crate::math::exact::{Number, exact_sign};
use crate::math::{Ray, Vec3, greater, lesser};

/// A ray in the world, with its closed range.
///
/// A place is in range if its exact distance is, or if the distance reported for it is. So a surface exactly
/// 5 away is within a limit of 5, and a hit's own distance finds it again when used as a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayInterval {
    pub(crate) line: Line<'static>,
    /// The distance for a step of 1 in `t`.
    pub(crate) length: f64,
    min: f64,
    max: f64,
}

impl RayInterval {
    #[inline(always)]
    pub(crate) fn of(ray: &Ray) -> Self {
        let (line, (min, max)) = (Line::of(ray), ray.range());
        let min = if line.end.is_some() { greater(min, 0.0) } else { min };
        Self { line, length: line.direction.length(), min, max }
    }

    /// The least `t` in range, to rounding.
    #[inline(always)]
    pub(crate) fn near(&self) -> f64 {
        if self.min == 0.0 { 0.0 } else { self.parameter_at(self.min) }
    }

    /// The greatest `t` in range, to rounding.
    #[inline(always)]
    pub(crate) fn far(&self) -> f64 {
        let end = if self.line.end.is_some() { 1.0 } else { f64::INFINITY };
        if self.max == f64::INFINITY {
            end
        } else {
            lesser(greater(self.parameter_at(self.max), f64::MIN), end)
        }
    }

    #[inline(always)]
    fn parameter_at(&self, distance: f64) -> f64 {
        let Vec3 { x, y, z } = self.line.direction;
        over_length(distance, x, y, z)
    }

    #[inline(always)]
    pub(crate) fn for_traversal(&self) -> TraversalRay {
        TraversalRay::new(self.line.for_traversal(), [self.near(), self.far()])
    }

    /// Where the range starts and its distance, if it has a start and is not empty.
    pub(crate) fn start(&self) -> Option<(Parameter, f64)> {
        let t = self.near();
        (t.is_finite() && self.min <= self.max && (self.line.end.is_none() || t <= 1.0))
            .then_some((Parameter::given(t), self.min))
    }

    /// The first place of a meeting that is in range, and its distance.
    #[inline(always)]
    pub(crate) fn admit<'a>(
        &self,
        meeting: &Meeting,
        witness: impl Fn(Parameter) -> Witness<'a>,
    ) -> Option<(Parameter, f64)> {
        let distance = meeting.start.t * self.length;
        let well_within_segment = self.line.end.is_none() || meeting.start.t < 0.999;
        if self.min < distance && distance < self.max && well_within_segment {
            return Some((meeting.start, distance));
        }
        self.admit_carefully(meeting, &witness)
    }

    #[inline(never)]
    fn admit_carefully<'a>(
        &self,
        meeting: &Meeting,
        witness: &dyn Fn(Parameter) -> Witness<'a>,
    ) -> Option<(Parameter, f64)> {
        match self.place(meeting.start, witness) {
            Ok(place) => Some(place),
            Err(Ordering::Less)
                if meeting
                    .end
                    .is_some_and(|end| !matches!(self.place(end, witness), Err(Ordering::Less))) =>
            {
                // A line that lies in a plane meets it everywhere, and has no first place to report.
                let nearest = lesser(self.max, 0.0);
                let endless = self.near() == f64::NEG_INFINITY;
                if endless { Some((Parameter::given(nearest / self.length), nearest)) } else { self.start() }
            }
            Err(_) => None,
        }
    }

    /// A place in range with its distance, or the side of the range that it is on.
    fn place<'a>(
        &self,
        mut at: Parameter,
        witness: &dyn Fn(Parameter) -> Witness<'a>,
    ) -> Result<(Parameter, f64), Ordering> {
        if self.line.end.is_some() {
            let end = Parameter::given(1.0);
            match at.compare(end, || [witness(at), witness(end)]) {
                Ordering::Less => at.t = lesser(at.t, 1.0),
                Ordering::Equal => at.t = 1.0,
                Ordering::Greater => return Err(Ordering::Greater),
            }
        }
        let distance = at.t * self.length;
        for (bound, outside) in [(self.min, Ordering::Less), (self.max, Ordering::Greater)] {
            // The sign of `t` is exact, where the distance might underflow.
            let reported = if bound == 0.0 { at.t } else { distance };
            let is_outside = reported.partial_cmp(&bound) == Some(outside)
                && (bound == 0.0
                    || !could_be_equal(distance, bound)
                    || self.exact_order(&witness(at), bound) == outside);
            if is_outside || distance == f64::INFINITY * f64::from(outside as i8) {
                return Err(outside);
            }
        }
        if self.min > self.max {
            Err(Ordering::Greater)
        } else {
            Ok((at, lesser(greater(distance, self.min), self.max) + 0.0))
        }
    }

    /// How the exact distance compares with a `bound` of the same sign.
    fn exact_order(&self, witness: &Witness<'_>, bound: f64) -> Ordering {
        fn excess<N: Number>(line: &Line<'_>, witness: &Witness<'_>, bound: f64) -> N {
            let direction = line.exact_direction::<N>();
            witness.numerator::<N>().squared() * direction.dot(&direction)
                - (witness.denominator::<N>() * bound.into()).squared()
        }
        let order = exact_sign!(excess(&self.line, witness, bound));
        if bound > 0.0 { order } else { order.reverse() }
    }
}

/// Kept out of line, or the optimiser would make every ray wait for the root and the division.
#[cold]
#[inline(never)]
fn over_length(distance: f64, x: f64, y: f64, z: f64) -> f64 {
    distance / (x * x + y * y + z * z).sqrt()
}
