//! The intersection of two measured lines, with first-order propagation of their uncertainties.

use super::line::FittedLine;
use super::refusal::Refusal;
use crate::Vec2;
use crate::math::check_acute;
use crate::planar::Rules;
use crate::planar::vector::{RELATIVE_ERROR, cross, signed_angle};

/// The intersection of two measured lines, with its uncertainty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// The intersection point.
    pub point: Vec2,
    /// The smaller angle between the lines, from 0 to π/2.
    pub angle: f64,
    /// The angle at `point` between the parts of the lines that were measured, from 0 to π.
    pub opening: f64,
    /// The uncertainty of either angle.
    pub angle_uncertainty: f64,
    /// The expected root mean square error of `point`, which is the square root of the trace of `covariance`.
    pub uncertainty: f64,
    /// The covariance of `point`.
    pub covariance: [[f64; 2]; 2],
    /// How far `point` moves when either line moves sideways by 1.
    pub sensitivity: f64,
}

impl Corner {
    /// Intersects two lines whose errors are independent.
    ///
    /// Lines at an angle of less than `min_angle` are refused. They are reported as collinear if both ends of one are
    /// within the length `tolerance` of the other, and as parallel otherwise.
    pub fn of(a: &FittedLine, b: &FittedLine, min_angle: f64, tolerance: f64) -> Result<Self, Refusal> {
        Rules::within(tolerance)?;
        check_acute("the minimum angle", min_angle)?;
        let sine = cross(a.direction, b.direction);
        let angle = libm::atan2(sine.abs(), a.direction.dot(b.direction).abs());
        if angle <= RELATIVE_ERROR || angle + RELATIVE_ERROR < min_angle {
            let lies_on = |line: &FittedLine, other: &FittedLine| {
                let is_near =
                    |end: &Vec2| other.offset(*end).abs() <= tolerance + RELATIVE_ERROR * end.max_abs();
                line.ends.iter().all(is_near)
            };
            return Err(match lies_on(a, b) || lies_on(b, a) {
                true => Refusal::Collinear { angle },
                false => Refusal::Parallel { angle, distance: a.offset(b.point).abs() },
            });
        }
        let point = a.point + a.direction * (b.offset(a.point) / sine);
        // Moving one line sideways by 1 slides the intersection along the other line by 1 / sine.
        let slides = [(a.variance_at(point), b.direction / sine), (b.variance_at(point), a.direction / sine)];
        let entry =
            |i: usize, j: usize| slides.iter().map(|(variance, way)| variance * way[i] * way[j]).sum();
        let away = |line: &FittedLine| line.direction * line.direction.dot(line.point - point).signum();
        Ok(Self {
            point,
            angle,
            opening: signed_angle(away(a), away(b)).abs(),
            angle_uncertainty: libm::hypot(a.angle_uncertainty, b.angle_uncertainty),
            uncertainty: (slides[0].0 + slides[1].0).sqrt() / sine.abs(),
            covariance: [[entry(0, 0), entry(0, 1)], [entry(0, 1), entry(1, 1)]],
            sensitivity: 1.0 / sine.abs(),
        })
    }
}
