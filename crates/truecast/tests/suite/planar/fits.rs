//! Lines and circles fitted to points, and the corners of lines.

use truecast::Vec2;
use truecast::planar::measure::{Corner, FittedCircle, FittedLine, Outliers, Refusal};

use super::{assert_about, assert_at, heading, noise, point};
use crate::support::for_seeds;

const MIN_ANGLE: f64 = 0.1_f64.to_radians();

fn line_at(degrees: f64, height: f64) -> FittedLine {
    let (middle, half) = (Vec2::new(500.0, height), heading(degrees.to_radians()) * 500.0);
    FittedLine::through(middle - half, middle + half, 0.1).unwrap()
}

#[test]
fn long_lines_at_a_tiny_angle_are_refused_by_that_angle() {
    let cross = |degrees, height| Corner::of(&line_at(0.0, 0.0), &line_at(degrees, height), MIN_ANGLE, 1e-6);
    assert!(matches!(cross(0.001, 0.0), Err(Refusal::Parallel { .. })));
    assert!(matches!(cross(180.0, 2.0), Err(Refusal::Parallel { distance: 2.0, .. })));
    assert!(matches!(cross(180.0, 0.0), Err(Refusal::Collinear { .. })));
    for (degrees, moved) in [(0.1, 57.3), (30.0, 0.2)] {
        let (before, after) =
            (cross(degrees, 0.0).unwrap(), cross(degrees, 0.1 / heading(degrees.to_radians()).x).unwrap());
        assert_about((after.point - before.point).length(), moved, moved * 1e-3);
        assert_about(before.sensitivity * 0.1, moved, moved * 1e-3);
        assert_about(before.uncertainty, moved, moved * 1e-3);
    }
}

#[test]
fn no_nearby_circle_fits_better_however_short_the_arc() {
    let (mut squares, mut count) = (0.0, 0.0_f64);
    for_seeds(60, |rng| {
        let (center, sweep) = (point(rng, 1.0) * rng.pick(&[1.0, 1e6]), rng.pick(&[0.2, 1.0, 6.0]));
        let points: Vec<_> = (0..20)
            .map(|step| center + heading(sweep * f64::from(step) / 20.0) * (10.0 + noise(rng) * 0.003))
            .collect();
        let fit = FittedCircle::fit(&points, Outliers::Keep).unwrap();
        // At the least sum of squares, its gradient is zero.
        let (mut pull, mut mean) = (Vec2::ZERO, 0.0);
        for spoke in points.iter().map(|&point| point - fit.center) {
            pull += spoke / spoke.length() * (spoke.length() - fit.radius);
            mean += spoke.length() - fit.radius;
        }
        assert!(pull.length() + mean.abs() < 1e-12 + 1e-14 * center.length());
        let error = (fit.radius - 10.0) / fit.radius_uncertainty;
        (squares, count) = (squares + error * error, count + 1.0);
    });
    assert_about((squares / count).sqrt(), 1.0, 0.3);
}

#[test]
fn a_line_fit_is_the_same_at_every_slope() {
    for degrees in [0.0, 30.0, 90.0, 135.0, 270.0_f64] {
        let (ahead, aside) = (heading(degrees.to_radians()), heading((degrees + 90.0).to_radians()));
        let points = [(0.0, 0.1), (1.0, -0.1), (2.0, -0.1), (3.0, 0.1)].map(|(s, t)| ahead * s + aside * t);
        let fit = FittedLine::fit(&points, Outliers::Keep).unwrap();
        assert_at(fit.direction, ahead, 1e-15);
        assert_about(fit.rms, 0.1, 1e-15);
    }
}

#[test]
fn outliers_are_left_out_and_named() {
    for_seeds(10, |rng| {
        let strays: Vec<usize> = (0..60).filter(|number| number % 3 == 1).collect();
        let offsets: Vec<_> = (0..60)
            .map(
                |number| {
                    if strays.contains(&number) { rng.between(1.0, 4.0) } else { rng.between(-0.01, 0.01) }
                },
            )
            .collect();
        let line: Vec<_> = offsets.iter().zip(0..).map(|(off, x)| Vec2::new(f64::from(x), *off)).collect();
        let ring: Vec<_> = line.iter().map(|point| heading(point.x / 15.0) * (5.0 + point.y)).collect();
        let outliers = rng.pick(&[Outliers::Reject, Outliers::Beyond(0.1)]);
        assert_eq!(FittedLine::fit(&line, outliers).unwrap().outliers, strays);
        let circle = FittedCircle::fit(&ring, outliers).unwrap();
        assert_about(circle.radius, 5.0, 0.01);
        assert_eq!(circle.outliers, strays);
    });
    let exact = [0.0, 0.1, 0.2, 0.3, 0.7].map(|x| Vec2::new(x, x / 3.0));
    assert_eq!(FittedLine::fit(&exact, Outliers::Reject).unwrap().outliers, []);
}

#[test]
fn a_corner_scatters_as_its_uncertainty_says() {
    let (mut seen, mut stated) = (0.0, 0.0);
    for_seeds(600, |rng| {
        let [a, b] = [0.3, 0.8].map(|angle| {
            let along = |step| heading(angle) * f64::from(step) + Vec2::new(noise(rng), noise(rng)) * 0.05;
            FittedLine::fit(&(10..22).map(along).collect::<Vec<_>>(), Outliers::Keep).unwrap()
        });
        let corner = Corner::of(&a, &b, MIN_ANGLE, 0.0).unwrap();
        (seen, stated) = (
            seen + corner.point.dot(corner.point),
            stated + corner.covariance[0][0] + corner.covariance[1][1],
        );
    });
    assert_about((seen / stated).sqrt(), 1.0, 0.1);
}

#[test]
fn points_that_settle_nothing_are_refused() {
    let row = [0.1, 0.2, 0.3, 0.4].map(|x| Vec2::new(x, 3.0 * x));
    let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
    for outliers in [Outliers::Keep, Outliers::Reject, Outliers::Beyond(1.0)] {
        assert!(matches!(FittedCircle::fit(&row, outliers), Err(Refusal::Undetermined { .. })));
        assert!(matches!(FittedCircle::fit(&row[..2], outliers), Err(Refusal::TooFewPoints { .. })));
        assert!(matches!(FittedLine::fit(&[], outliers), Err(Refusal::TooFewPoints { .. })));
        assert!(matches!(FittedLine::fit(&[row[0]; 5], outliers), Err(Refusal::Undetermined { .. })));
        assert!(matches!(FittedLine::fit(&[Vec2::splat(f64::NAN); 5], outliers), Err(Refusal::Invalid(_))));
    }
    assert!(matches!(FittedLine::fit(&square, Outliers::Keep), Err(Refusal::Undetermined { .. })));
}

#[test]
fn a_robust_fit_keeps_points_that_are_only_rounded() {
    let pixels: Vec<_> = (0..100).map(f64::from).map(|x| Vec2::new(x, (50.2 + 0.015 * x).round())).collect();
    let fit = FittedLine::fit(&pixels, Outliers::Reject).unwrap();
    assert_about(libm::atan(fit.direction.y / fit.direction.x).to_degrees(), 0.9, 0.1);
    assert!(fit.outliers.is_empty() && fit.angle_uncertainty > 0.0);

    for_seeds(100, |rng| {
        let (slope, height, unit) =
            (rng.between(-0.03, 0.03), rng.between(0.0, 1.0), rng.pick(&[1.0, 0.0254, 5.0]));
        let (stride, is_upright, origin) =
            (rng.pick(&[1.0, 3.0, 0.377]), rng.one_in(2), rng.pick(&[0.0, 1e6]));
        let mut points = Vec::new();
        for x in (0..80).map(|number| f64::from(number) * stride) {
            let y = (height + slope * x).round() + if points.len() == 40 { 4.0 } else { 0.0 };
            points.push(Vec2::from(if is_upright { [y, x] } else { [x, y] }) * unit + Vec2::splat(origin));
        }
        assert_eq!(FittedLine::fit(&points, Outliers::Reject).unwrap().outliers, [40]);
    });
    // The top of a large circle, which is mostly one row.
    let arc: Vec<_> = (-40..=40).map(f64::from).map(|x| Vec2::new(x, (1e6 - x * x).sqrt().round())).collect();
    assert_eq!(FittedCircle::fit(&arc, Outliers::Reject).unwrap().outliers, []);
}

#[test]
fn a_lone_stray_among_round_numbers_is_no_rounding() {
    let points: Vec<_> =
        (0..9).map(|x| Vec2::new(f64::from(10 * x), if x == 4 { 10.0 } else { 0.0 })).collect();
    assert_eq!(FittedLine::fit(&points, Outliers::Reject).unwrap().outliers, [4]);
}

#[test]
fn points_on_one_row_of_pixels_are_uncertain_by_their_rounding() {
    let row = |y: f64| {
        FittedLine::fit(&Vec::from_iter((0..=100).map(|x| Vec2::new(f64::from(x), y))), Outliers::Keep)
            .unwrap()
    };
    assert_about(row(10.0).offset_uncertainty, 0.289, 0.001);
    assert_about(row(10.0).angle_uncertainty, 0.0041, 0.0001);
    assert_eq!(row(10.25).angle_uncertainty, 0.0);
}
