//! The range of magnitudes that Truecast supports, and the checks that refuse input outside it.

use super::Vec3;
use crate::Error;

/// The largest coordinate, size or matrix entry that Truecast accepts.
///
/// With this limit, every product that a query computes stays within the range of `f64`, even after a transform.
pub const MAX_COORDINATE: f64 = 1e30;

/// The smallest size of a primitive, and the shortest segment.
pub(crate) const MIN_SIZE: f64 = 1e-30;

/// Whether every coordinate is within [`MAX_COORDINATE`]. NaN is not.
#[inline]
pub(crate) fn is_supported(point: Vec3) -> bool {
    (point.x.abs() <= MAX_COORDINATE) & (point.y.abs() <= MAX_COORDINATE) & (point.z.abs() <= MAX_COORDINATE)
}

#[inline]
pub(crate) fn check_point(what: &'static str, point: Vec3) -> Result<Vec3, Error> {
    if is_supported(point) { Ok(point) } else { Err(out_of_bounds(what, point)) }
}

#[cold]
fn out_of_bounds(what: &'static str, point: Vec3) -> Error {
    let at_fault = point.to_array().into_iter().find(|value| value.is_nan() || value.abs() > MAX_COORDINATE);
    Error::OutOfBounds { what, value: at_fault.unwrap_or(point.x) }
}

pub(crate) fn check_size(what: &'static str, value: f64) -> Result<f64, Error> {
    if (MIN_SIZE..=MAX_COORDINATE).contains(&value) {
        Ok(value)
    } else {
        Err(Error::Invalid { what, rule: "positive, from 1e-30 to 1e30", value })
    }
}

/// Refuses negative values and NaN. Infinity is allowed.
pub(crate) fn check_not_negative(what: &'static str, value: f64) -> Result<f64, Error> {
    if value >= 0.0 { Ok(value) } else { Err(Error::Invalid { what, rule: "zero or more", value }) }
}

pub(crate) fn check_angle(what: &'static str, value: f64) -> Result<f64, Error> {
    let is_valid = (0.0..=std::f64::consts::PI).contains(&value);
    if is_valid { Ok(value) } else { Err(Error::Invalid { what, rule: "from 0 to pi radians", value }) }
}

/// Checks an angle to a line or a plane, which cannot exceed a right angle.
pub(crate) fn check_acute(what: &'static str, value: f64) -> Result<f64, Error> {
    let is_valid = (0.0..=std::f64::consts::FRAC_PI_2).contains(&value);
    if is_valid { Ok(value) } else { Err(Error::Invalid { what, rule: "from 0 to a right angle", value }) }
}

pub(crate) fn check_direction(what: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    check_point(what, vector)?.try_normalize().ok_or(Error::ZeroDirection { what })
}

/// Checks a length that may be zero.
pub(crate) fn check_length(what: &'static str, value: f64) -> Result<f64, Error> {
    if (0.0..=MAX_COORDINATE).contains(&value) {
        Ok(value)
    } else {
        Err(Error::Invalid { what, rule: "from 0 to 1e30", value })
    }
}
