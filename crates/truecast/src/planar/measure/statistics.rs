//! Robust estimates of location and scale.

/// The ratio of the standard deviation of Gaussian noise to its median absolute deviation.
pub(super) const DEVIATION_PER_MEDIAN: f64 = 1.4826;

/// The median, or the upper of the two middle values. It is 0 if there are no values.
pub(super) fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}
