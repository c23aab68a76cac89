//! Robust fitting, which separates outliers from the points that belong to a shape.
//!
//! Candidate shapes are fitted to random minimal samples, as in RANSAC. The best is the one with the least median
//! distance (Rousseeuw, "Least Median of Squares Regression", 1984), or with the least sum of clamped distances if
//! the user gave a threshold. Its inliers are then fitted by least squares and selected again, until the selection
//! stops changing.
//!
//! If the coordinates are quantised, most points can lie exactly on one row of the grid. Their median distance is
//! then zero, and says nothing about the noise. Points within one grid cell of the shape are therefore kept.

use std::f64::consts::SQRT_2;

use super::quantization::grid_step;
use super::refusal::Refusal;
use super::statistics::DEVIATION_PER_MEDIAN;
use crate::Vec2;
use crate::math::check_size;
use crate::planar::vector::{RELATIVE_ERROR, check_point2};

/// The number of random samples. If half of the points are outliers, all of this many triples contain an outlier only
/// once in 10^23 fits.
const TRIALS: usize = 400;
/// Each candidate is scored on at most this many points, taken evenly from the list.
const MAX_SCORED_POINTS: usize = 2000;
const MAX_REFITS: usize = 20;
/// The distance beyond which a point is an outlier, in standard deviations. Gaussian noise exceeds it once in 2,000
/// points.
const CUTOFF: f64 = 3.5;

/// How a fit treats points that do not belong to the shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "RANSAC", alias = "LMedS", alias = "robust")]
pub enum Outliers {
    /// Every point counts.
    #[default]
    Keep,
    /// Points that are more than 3.5 standard deviations from the shape are left out. Up to half of the points may be
    /// outliers. Points that are off by no more than the rounding of their coordinates are kept.
    Reject,
    /// Points that are further from the shape than this length are left out. More than half of the points may be
    /// outliers.
    Beyond(f64),
}

/// A shape that can be fitted to points.
pub(super) trait Fit: Sized {
    /// The number of points that determine the shape.
    const MIN_POINTS: usize;
    fn least_squares(points: &[Vec2]) -> Result<Self, Refusal>;
    fn distance(&self, point: Vec2) -> f64;
}

/// Fits a shape, and returns it with the indices of the points that were left out.
///
/// If the points are known to be rounded to multiples of a step, `step` is that. Otherwise it is 0.
pub(super) fn fit<S: Fit>(
    points: &[Vec2],
    outliers: Outliers,
    step: f64,
) -> Result<(S, Vec<usize>), Refusal> {
    for (index, &point) in points.iter().enumerate() {
        check_point2("its position", point).map_err(|error| error.in_item("point", index))?;
    }
    let fit = |points: &[Vec2]| match points.len() {
        found if found < S::MIN_POINTS => Err(Refusal::TooFewPoints { needed: S::MIN_POINTS, found }),
        _ => S::least_squares(points),
    };
    let limit = match outliers {
        Outliers::Beyond(limit) => Some(check_size("the distance of an outlier", limit)?),
        // With only one point more than the minimum, any of them could be the outlier, so none is rejected.
        Outliers::Reject if points.len() > S::MIN_POINTS + 1 => None,
        _ => return Ok((fit(points)?, Vec::new())),
    };
    let rounding = RELATIVE_ERROR * points.iter().fold(0.0, |size, point| point.max_abs().max(size));
    let (mut shape, mut rejected) = (best_candidate(points, limit).map_or_else(|| fit(points), Ok)?, None);
    let mut kept = points.to_vec();
    let cell = if limit.is_none() { SQRT_2 * grid_step(points, rounding).max(step) } else { 0.0 };
    for _ in 0..MAX_REFITS {
        let cutoff = limit.unwrap_or_else(|| {
            // A fitted shape is closer to its points than the true shape is, especially if they are few. This is
            // Rousseeuw's correction for small samples.
            let correction = 1.0 + 5.0 / (kept.len().saturating_sub(S::MIN_POINTS)).max(1) as f64;
            CUTOFF * DEVIATION_PER_MEDIAN * correction * median_distance(&shape, &kept) + rounding
        });
        // A single point on the neighbouring row of the grid is an outlier rather than a sign of rounding. The
        // exception is the first or the last point, where the shape may be about to change rows.
        let is_on_next_row = |index: &usize| (cutoff..cell).contains(&shape.distance(points[*index]));
        let next_row: Vec<_> = (0..points.len()).filter(is_on_next_row).take(2).collect();
        let is_alone = matches!(next_row[..], [only] if only > 0 && only + 1 < points.len());
        let cutoff = if is_alone { cutoff } else { cutoff.max(cell) };
        let is_outlier = |index: &usize| shape.distance(points[*index]) > cutoff;
        let (found, rest): (Vec<usize>, Vec<usize>) = (0..points.len()).partition(is_outlier);
        if rejected.as_ref() == Some(&found) {
            break;
        }
        kept = rest.into_iter().map(|index| points[index]).collect();
        (shape, rejected) = (fit(&kept)?, Some(found));
    }
    Ok((shape, rejected.unwrap_or_default()))
}

/// The median distance from the shape. The rank is raised to allow for the points that a fit can always pass through
/// exactly.
fn median_distance<S: Fit>(shape: &S, points: &[Vec2]) -> f64 {
    let mut distances: Vec<_> = points.iter().map(|&point| shape.distance(point)).collect();
    let rank = ((points.len() + S::MIN_POINTS).div_ceil(2) - 1).min(points.len() - 1);
    *distances.select_nth_unstable_by(rank, f64::total_cmp).1
}

fn best_candidate<S: Fit>(points: &[Vec2], limit: Option<f64>) -> Option<S> {
    let scored: Vec<_> = points.iter().copied().step_by(points.len() / MAX_SCORED_POINTS + 1).collect();
    // The samples come from Knuth's 64-bit linear congruential generator with a fixed seed, so the same points always
    // give the same fit.
    let mut state = 1_u64;
    let mut draw = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        points[(((state >> 32) * points.len() as u64) >> 32) as usize]
    };
    let cost = |shape: &S| match limit {
        Some(limit) => scored.iter().map(|&point| shape.distance(point).min(limit)).sum(),
        None => median_distance(shape, &scored),
    };
    let trials = (0..TRIALS).filter(|_| !points.is_empty()).filter_map(|_| {
        S::least_squares(&[draw(), draw(), draw()][..S::MIN_POINTS]).ok().map(|shape| (cost(&shape), shape))
    });
    trials.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shape)| shape)
}
