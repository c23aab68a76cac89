//! The points of an ellipse or an ellipsoid that are locally nearest to a given point.
//!
//! With semi-axes `e` and the point `y` along them, the foot is at `e u`, where the unit vector `u` has
//! `u_i = e_i y_i / (s + e_i^2 - e_0^2)` and `e_0` is the shortest (Eberly, "Distance from a Point to an Ellipse,
//! an Ellipsoid, or a Hyperellipsoid"). The nearest has `s >= 0`. At most one other is a local minimum, and it has
//! `s` between the first two poles (Martinez, 1994). `1 / |u|` is concave between poles, so Newton's method on it
//! never overshoots (More and Sorensen, 1983).

use std::array::from_fn;

use crate::math::{ROUNDING, Vec3, greater};

/// Near a centre of curvature a step may grow `s` by only a half, until rounding hides the rest.
const MOST_STEPS: usize = 200;

/// Jacobi's method converges quadratically, in some five sweeps.
const MOST_SWEEPS: usize = 20;

/// The image of a unit circle (`N = 2`) or sphere (`N = 3`) under a linear map.
pub(super) struct Ellipsoid<const N: usize> {
    /// Each semi-axis, and the unit vector that maps to it. The shortest is first.
    axes: [(Vec3, Vec3); N],
    /// How much each squared length exceeds the first.
    excess: [f64; N],
}

impl<const N: usize> Ellipsoid<N> {
    /// From the images of orthogonal unit vectors, each with that vector. They are turned in pairs until the
    /// images are orthogonal too (Hestenes, 1958), which finds even a very short axis accurately.
    pub(super) fn new(mut axes: [(Vec3, Vec3); N]) -> Self {
        for _ in 0..MOST_SWEEPS {
            let mut is_done = true;
            for (i, j) in (1..N).flat_map(|j| (0..j).map(move |i| (i, j))) {
                let (a, b) = (axes[i], axes[j]);
                let (first, second, overlap) = (a.0.dot(a.0), b.0.dot(b.0), a.0.dot(b.0));
                if overlap.abs() > 8.0 * ROUNDING * first.sqrt() * second.sqrt() {
                    let spread = second - first;
                    let root = (spread * spread + 4.0 * overlap * overlap).sqrt();
                    let tangent = 2.0 * overlap / (spread + root.copysign(spread));
                    let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                    axes[i] = ((a.0 - b.0 * tangent) * cosine, (a.1 - b.1 * tangent) * cosine);
                    axes[j] = ((b.0 + a.0 * tangent) * cosine, (b.1 + a.1 * tangent) * cosine);
                    is_done = false;
                }
            }
            if is_done {
                break;
            }
        }
        axes.sort_by(|a, b| a.0.dot(a.0).total_cmp(&b.0.dot(b.0)));
        Self { excess: axes.map(|axis| axis.0.dot(axis.0) - axes[0].0.dot(axes[0].0)), axes }
    }

    /// The unit vector that maps to the point nearest to `point`, which is taken from the centre.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let pull = self.pull(point);
        let start = (0..N).map(|i| pull[i].abs() - self.excess[i]).fold(0.0, greater);
        let mut unit = self.unit_at(&pull, start);
        if start == 0.0 && squared(&unit) <= 1.0 {
            // The point is in the plane across the shortest axis, and deep enough that its foot leaves that plane.
            unit[0] = (1.0 - squared(&unit)).sqrt();
            return self.combine(unit);
        }
        self.combine(self.solve(&pull, start, 1.0))
    }

    /// As [`nearest`](Self::nearest), for a foot across the shortest axis from it, if that may be a local minimum.
    pub(super) fn second_nearest(&self, point: Vec3) -> Option<Vec3> {
        let pull = self.pull(point);
        if pull[0].abs() >= self.excess[1] {
            return None;
        }
        let mut unit = self.solve(&pull, -pull[0].abs(), -1.0);
        if pull[0] == 0.0 {
            unit[0] = -greater(1.0 - squared(&unit), 0.0).sqrt();
        }
        Some(self.combine(unit))
    }

    /// `e_i y_i`. What is far below rounding is dropped, so that nothing divides by it.
    fn pull(&self, point: Vec3) -> [f64; N] {
        self.axes.map(|(axis, _)| {
            let pull = axis.dot(point);
            if pull.abs() > axis.dot(axis) * (ROUNDING * ROUNDING) { pull } else { 0.0 }
        })
    }

    fn unit_at(&self, pull: &[f64; N], s: f64) -> [f64; N] {
        from_fn(|i| if pull[i] == 0.0 { 0.0 } else { pull[i] / (s + self.excess[i]) })
    }

    /// Moves `s` up or down, as `way` says, from where `|u| >= 1` to the root. With no root that way it stops short.
    fn solve(&self, pull: &[f64; N], mut s: f64, way: f64) -> [f64; N] {
        let mut unit = self.unit_at(pull, s);
        for _ in 0..MOST_STEPS {
            let terms = (0..N).filter(|&i| pull[i] != 0.0).map(|i| unit[i] * unit[i] / (s + self.excess[i]));
            let size = squared(&unit);
            let next = s + (size.sqrt() - 1.0) * size / terms.sum::<f64>();
            if !(size > 1.0 && (next - s) * way > 0.0 && next.is_finite() && next > -self.excess[1]) {
                break;
            }
            (s, unit) = (next, self.unit_at(pull, next));
        }
        unit
    }

    fn combine(&self, unit: [f64; N]) -> Vec3 {
        let sum = (0..N).fold(Vec3::ZERO, |sum, i| sum + self.axes[i].1 * unit[i]);
        sum / sum.length()
    }
}

fn squared<const N: usize>(vector: &[f64; N]) -> f64 {
    vector.iter().map(|value| value * value).sum()
}
