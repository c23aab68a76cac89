//! Curves in the plane, and the measuring and wiring built on them.

mod cases;
mod detours;
mod fits;
mod images;
mod joints;
mod polylines;
mod properties;
mod wide_walls;
mod wiring;

use truecast::Vec2;
use truecast::planar::{Curve, Intersection, Kind, Polyline, Rules};

use crate::support::Dice;

fn segment(from: [f64; 2], to: [f64; 2]) -> Curve {
    Curve::segment(from, to).unwrap()
}

fn path(points: &[[f64; 2]]) -> Polyline {
    Polyline::new(&points.iter().map(|&point| (point.into(), 0.0)).collect::<Vec<_>>(), false).unwrap()
}

fn within(tolerance: f64) -> Rules {
    Rules::within(tolerance).unwrap()
}

fn kinds(found: &[Intersection]) -> Vec<Kind> {
    found.iter().map(|found| found.kind).collect()
}

#[track_caller]
fn assert_at(point: Vec2, expected: impl Into<Vec2>, tolerance: f64) {
    let expected = expected.into();
    assert!((point - expected).length() <= tolerance, "{point} is not {expected}");
}

#[track_caller]
fn assert_about(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected}");
}

fn point(dice: &mut Dice, reach: f64) -> Vec2 {
    Vec2::new(dice.between(-reach, reach), dice.between(-reach, reach))
}

fn heading(angle: f64) -> Vec2 {
    Vec2::new(libm::cos(angle), libm::sin(angle))
}

/// Normal noise of unit variance (Box and Muller).
fn noise(dice: &mut Dice) -> f64 {
    (-2.0 * libm::log(1.0 - dice.between(0.0, 1.0))).sqrt()
        * libm::cos(dice.between(0.0, std::f64::consts::TAU))
}

/// A segment, an arc or a circle of about this size.
fn any_curve(dice: &mut Dice, near: Vec2, size: f64) -> Curve {
    let (from, to) = (near + point(dice, size), near + point(dice, size));
    let radius = dice.between(0.1, 1.0) * size;
    match dice.below(5) {
        0 => Curve::segment(from, to),
        1 => Curve::bulged(from, to, dice.between(-2.0, 2.0)),
        2 => Curve::bulged(from, to, dice.pick(&[1e-15, -1e-12, 1e-8, -1e-4])),
        3 => Curve::arc(from, radius, dice.between(-7.0, 7.0), dice.between(-6.2, 6.2)),
        _ => Curve::circle(from, radius),
    }
    .unwrap()
}
