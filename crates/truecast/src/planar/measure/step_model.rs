//! A model of parallel edges as a sum of Gaussian-blurred steps, fitted by the Levenberg-Marquardt method.
//!
//! The data are the differences between neighbouring pixels across the edges. In those, each edge appears as a
//! Gaussian peak, and a linear change in lighting appears as a constant.

use std::f64::consts::{SQRT_2, TAU};

const MAX_ITERATIONS: usize = 40;
/// A fit has converged when an iteration lowers the cost by less than this share.
const CONVERGED: f64 = 1e-5;
/// The least blur of any edge, in pixels. It is about the standard deviation of a pixel's own area.
pub(super) const LEAST_BLUR: f64 = 0.3;
/// An edge with less blur than this, in pixels, covers too few pixels for its blur to be measured.
pub(super) const SHARP_BLUR: f64 = 0.5;

/// The difference between two neighbouring pixels, or the mean of many.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// Its position across the edges, in pixels.
    pub(super) offset: f64,
    pub(super) value: f64,
    /// The reciprocal of its variance.
    pub(super) weight: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) offset: f64,
    pub(super) contrast: f64,
}

/// A sum of steps that all have the same blur, plus a linear change in lighting.
#[derive(Clone)]
pub(super) struct StepModel {
    pub(super) steps: Vec<Step>,
    pub(super) blur: f64,
    pub(super) slope: f64,
}

impl StepModel {
    /// What a step of contrast 1 contributes to the pixel difference at `distance` from it.
    pub(super) fn unit_response(&self, distance: f64) -> f64 {
        let [low, high] = [-0.5, 0.5].map(|side| libm::erf((distance + side) / (self.blur * SQRT_2)));
        (high - low) / 2.0
    }

    pub(super) fn at(&self, offset: f64) -> f64 {
        self.steps
            .iter()
            .fold(self.slope, |sum, step| sum + step.contrast * self.unit_response(offset - step.offset))
    }

    /// The weighted sum of squared residuals, chi squared.
    pub(super) fn cost(&self, samples: &[Sample]) -> f64 {
        let square = |sample: &Sample| {
            let residual = sample.value - self.at(sample.offset);
            residual * residual * sample.weight
        };
        samples.iter().map(square).sum()
    }

    /// The normal equations, with the right-hand side as the last entry of each row. The unknowns are the offset and
    /// the contrast of each step, then the slope, and then the blur if that is free.
    fn normal_equations(&self, samples: &[Sample], is_blur_free: bool) -> Vec<Vec<f64>> {
        let count = 2 * self.steps.len() + 1 + usize::from(is_blur_free);
        let (mut rows, mut gradient) = (vec![vec![0.0; count + 1]; count], Vec::new());
        for sample in samples {
            let mut by_blur = 0.0;
            gradient.clear();
            for step in &self.steps {
                let ends = [-0.5, 0.5].map(|side| (sample.offset - step.offset + side) / self.blur);
                let [low, high] =
                    ends.map(|end| step.contrast * libm::exp(-end * end / 2.0) / (self.blur * TAU.sqrt()));
                gradient.extend([low - high, self.unit_response(sample.offset - step.offset)]);
                by_blur += low * ends[0] - high * ends[1];
            }
            gradient.push(1.0);
            gradient.extend(is_blur_free.then_some(by_blur));
            gradient.push(sample.value - self.at(sample.offset));
            for (row, own) in rows.iter_mut().zip(&gradient) {
                row.iter_mut().zip(&gradient).for_each(|(sum, other)| *sum += own * other * sample.weight);
            }
        }
        rows
    }

    /// Iterates to a local minimum of the cost, and returns the model and the cost there.
    pub(super) fn fitted(mut self, samples: &[Sample], is_blur_free: bool) -> (Self, f64) {
        let (mut cost, mut damping) = (self.cost(samples), 1e-3);
        for _ in 0..MAX_ITERATIONS {
            let change = solve(self.normal_equations(samples, is_blur_free), damping);
            let (mut next, rest) = (self.clone(), &change[2 * self.steps.len()..]);
            for (step, change) in next.steps.iter_mut().zip(change.chunks(2)) {
                *step = Step { offset: step.offset + change[0], contrast: step.contrast + change[1] };
            }
            next.slope += rest[0];
            next.blur = (next.blur + rest.get(1).unwrap_or(&0.0)).max(LEAST_BLUR);
            let gain = cost - next.cost(samples);
            if gain >= 0.0 {
                (self, cost, damping) = (next, cost - gain, damping / 4.0);
                if gain <= CONVERGED * cost {
                    break;
                }
            } else {
                damping *= 8.0;
            }
        }
        (self, cost)
    }

    /// The variance of the contrast-weighted mean offset of some steps, assuming that the samples' weights are right.
    pub(super) fn variance_of_center(&self, steps: &[usize], samples: &[Sample]) -> f64 {
        let (center, mut rows) = (self.merged(steps), self.normal_equations(samples, self.blur > SHARP_BLUR));
        let mut gradient = vec![0.0; rows.len()];
        for &number in steps {
            let step = self.steps[number];
            gradient[2 * number] = step.contrast / center.contrast;
            gradient[2 * number + 1] = (step.offset - center.offset) / center.contrast;
        }
        rows.iter_mut().zip(&gradient).for_each(|(row, right)| row[gradient.len()] = *right);
        solve(rows, 0.0).iter().zip(&gradient).map(|(a, b)| a * b).sum()
    }

    /// Combines some steps into one, with their total contrast and their contrast-weighted mean offset.
    pub(super) fn merged(&self, steps: &[usize]) -> Step {
        let sum = |of: fn(Step) -> f64| steps.iter().map(|&number| of(self.steps[number])).sum::<f64>();
        let contrast = sum(|step| step.contrast);
        Step { offset: sum(|step| step.offset * step.contrast) / contrast, contrast }
    }
}

/// Solves a linear system by Gauss-Jordan elimination, after multiplying its diagonal by `1 + damping`. The matrix is
/// positive semidefinite, so it needs no pivoting. An unknown that nothing depends on comes out as 0.
pub(super) fn solve(mut rows: Vec<Vec<f64>>, damping: f64) -> Vec<f64> {
    (0..rows.len()).for_each(|at| rows[at][at] *= 1.0 + damping);
    for at in 0..rows.len() {
        let scale = if rows[at][at] > 0.0 { 1.0 / rows[at][at] } else { 0.0 };
        let pivot: Vec<_> = rows[at].iter().map(|value| value * scale).collect();
        for row in &mut rows {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[at] = pivot;
    }
    rows.iter().map(|row| row[row.len() - 1]).collect()
}
