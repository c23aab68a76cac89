//! Edges that lie side by side, as a sum of blurred steps fitted by least squares (Levenberg and Marquardt).
//!
//! The data are differences between neighbouring pixels across the edges. An edge gives a Gaussian bump in those, and
//! a steady change of lighting gives a constant.

use std::f64::consts::{SQRT_2, TAU};

const MAX_STEPS: usize = 40;
/// A fit ends when a step gains less than this share of the cost.
const SETTLED: f64 = 1e-5;
/// A pixel's own area blurs an edge by about this much.
pub(super) const LEAST_BLUR: f64 = 0.3;
/// An edge with less blur than this shows in too few pixels to measure the blur by.
pub(super) const SHARP_BLUR: f64 = 0.5;

/// The difference between two neighbouring pixels, or the mean of many.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    /// How far it is across the edges, in pixels.
    pub(super) offset: f64,
    pub(super) value: f64,
    /// One over its variance.
    pub(super) weight: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) offset: f64,
    pub(super) contrast: f64,
}

/// Steps that share one blur, on a slope of lighting.
#[derive(Clone)]
pub(super) struct Mixture {
    pub(super) steps: Vec<Step>,
    pub(super) blur: f64,
    pub(super) slope: f64,
}

impl Mixture {
    /// What a step of contrast 1 adds to the difference at `distance` from it.
    pub(super) fn bump(&self, distance: f64) -> f64 {
        let [low, high] = [-0.5, 0.5].map(|side| libm::erf((distance + side) / (self.blur * SQRT_2)));
        (high - low) / 2.0
    }

    pub(super) fn at(&self, offset: f64) -> f64 {
        self.steps.iter().fold(self.slope, |sum, step| sum + step.contrast * self.bump(offset - step.offset))
    }

    /// Chi squared.
    pub(super) fn cost(&self, samples: &[Sample]) -> f64 {
        let square = |sample: &Sample| {
            let residual = sample.value - self.at(sample.offset);
            residual * residual * sample.weight
        };
        samples.iter().map(square).sum()
    }

    /// The normal equations, each row with its right side last. The unknowns are each step's offset and contrast,
    /// the slope, and the blur if that is free.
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
                gradient.extend([low - high, self.bump(sample.offset - step.offset)]);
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

    /// The nearest minimum of the cost, and the cost there.
    pub(super) fn fitted(mut self, samples: &[Sample], is_blur_free: bool) -> (Self, f64) {
        let (mut cost, mut damping) = (self.cost(samples), 1e-3);
        for _ in 0..MAX_STEPS {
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
                if gain <= SETTLED * cost {
                    break;
                }
            } else {
                damping *= 8.0;
            }
        }
        (self, cost)
    }

    /// The variance of the mean offset of some steps, weighted by contrast, if the samples' weights are right.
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

    /// Some steps as one, at their centre.
    pub(super) fn merged(&self, steps: &[usize]) -> Step {
        let sum = |of: fn(Step) -> f64| steps.iter().map(|&number| of(self.steps[number])).sum::<f64>();
        let contrast = sum(|step| step.contrast);
        Step { offset: sum(|step| step.offset * step.contrast) / contrast, contrast }
    }
}

/// Gauss-Jordan elimination, with the diagonal raised by the share `damping`. A positive definite matrix needs no
/// pivoting. An unknown that nothing depends on comes out as 0.
fn solve(mut rows: Vec<Vec<f64>>, damping: f64) -> Vec<f64> {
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
