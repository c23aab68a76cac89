//! The points of an ellipse or an ellipsoid that are locally closest to a given point.
//!
//! Let `e` be the semi-axes, with `e_0` the shortest, and `y` the point's coordinates along them. A closest point
//! is at `e u`, where `u` is the unit vector with `u_i = e_i y_i / (s + e_i^2 - e_0^2)` for some `s` (Eberly,
//! "Distance from a Point to an Ellipse, an Ellipsoid, or a Hyperellipsoid"). So the task is to solve `|u| = 1` for
//! `s`.
//!
//! The global minimum has `s >= 0`. There is at most one other local minimum, and its `s` lies between the first
//! two poles (Martinez, 1994). `1 / |u|` is concave between poles, so Newton's method on it never overshoots (More
//! and Sorensen, 1983).

use std::array::from_fn;

use crate::math::{ROUNDING, Vec3, greater};

/// The limit on Newton steps. It is high because, near a centre of curvature, each step may increase `s` by only
/// half until rounding ends the search.
const MAX_STEPS: usize = 200;

/// The limit on sweeps of Jacobi's method, which converges quadratically and needs about five.
const MAX_SWEEPS: usize = 20;

/// The image of a unit circle (`N = 2`) or sphere (`N = 3`) under a linear map.
pub(super) struct Ellipsoid<const N: usize> {
    /// Each semi-axis, and the unit vector that maps to it. The shortest is first.
    axes: [(Vec3, Vec3); N],
    /// For each semi-axis, its squared length minus that of the shortest.
    excess: [f64; N],
}

impl<const N: usize> Ellipsoid<N> {
    /// Finds the principal axes by one-sided Jacobi rotations (Hestenes, 1958), which is accurate even for a very
    /// short axis. Each input is the image of a unit vector, paired with that vector. The unit vectors must be
    /// orthogonal.
    pub(super) fn new(mut axes: [(Vec3, Vec3); N]) -> Self {
        for _ in 0..MAX_SWEEPS {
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

    /// Returns the unit vector that maps to the closest point to `point`, which is relative to the centre.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let numerators = self.numerators(point);
        let start = (0..N).map(|i| numerators[i].abs() - self.excess[i]).fold(0.0, greater);
        let mut unit = self.unit_at(&numerators, start);
        if start == 0.0 && squared(&unit) <= 1.0 {
            // The point lies in the plane perpendicular to the shortest axis, and so deep inside that its closest
            // point is off that plane.
            unit[0] = (1.0 - squared(&unit)).sqrt();
            return self.combine(unit);
        }
        self.combine(self.solve(&numerators, start, 1.0))
    }

    /// Like [`nearest`](Self::nearest), for the other local minimum, which is on the opposite side along the
    /// shortest axis. Returns `None` if there cannot be one.
    pub(super) fn second_nearest(&self, point: Vec3) -> Option<Vec3> {
        let numerators = self.numerators(point);
        if numerators[0].abs() >= self.excess[1] {
            return None;
        }
        let mut unit = self.solve(&numerators, -numerators[0].abs(), -1.0);
        if numerators[0] == 0.0 {
            unit[0] = -greater(1.0 - squared(&unit), 0.0).sqrt();
        }
        Some(self.combine(unit))
    }

    /// The numerators `e_i y_i`. Values far below rounding error become zero, so that nothing is divided by them.
    fn numerators(&self, point: Vec3) -> [f64; N] {
        self.axes.map(|(axis, _)| {
            let numerators = axis.dot(point);
            if numerators.abs() > axis.dot(axis) * (ROUNDING * ROUNDING) { numerators } else { 0.0 }
        })
    }

    fn unit_at(&self, numerators: &[f64; N], s: f64) -> [f64; N] {
        from_fn(|i| if numerators[i] == 0.0 { 0.0 } else { numerators[i] / (s + self.excess[i]) })
    }

    /// Solves `|u| = 1` by Newton's method, from an `s` where `|u| >= 1`. The sign of `way` says whether to search
    /// up or down. If there is no root in that direction, it returns the last iterate.
    fn solve(&self, numerators: &[f64; N], mut s: f64, way: f64) -> [f64; N] {
        let mut unit = self.unit_at(numerators, s);
        for _ in 0..MAX_STEPS {
            let terms =
                (0..N).filter(|&i| numerators[i] != 0.0).map(|i| unit[i] * unit[i] / (s + self.excess[i]));
            let size = squared(&unit);
            let next = s + (size.sqrt() - 1.0) * size / terms.sum::<f64>();
            if !(size > 1.0 && (next - s) * way > 0.0 && next.is_finite() && next > -self.excess[1]) {
                break;
            }
            (s, unit) = (next, self.unit_at(numerators, next));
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
