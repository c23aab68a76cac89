//! Geometric circle fitting, which minimises the sum of squared distances from the points.
//!
//! For a given centre, the best radius is the mean distance of the points, so only the centre has to be found. That
//! is done by Gauss-Newton iteration. It starts from Taubin's algebraic fit, which does not underestimate the radius
//! of a short arc as the simple algebraic fit does.

use super::line::{FittedLine, mean};
use super::outliers::{self, Fit, Outliers};
use super::refusal::Refusal;
use crate::Vec2;
use crate::planar::vector::RELATIVE_ERROR;

const MAX_ITERATIONS: usize = 500;

/// A circle fitted to points, with its uncertainties.
///
/// The uncertainties are standard deviations, estimated from the scatter of the points. Three points have no scatter,
/// so their uncertainties are infinite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "circle_fit", alias = "least_squares")]
pub struct FittedCircle {
    /// The centre.
    pub center: Vec2,
    /// The radius.
    pub radius: f64,
    /// The root mean square distance of the inliers from the circle.
    pub rms: f64,
    /// The expected root mean square error of the centre.
    pub center_uncertainty: f64,
    /// The uncertainty of the radius.
    pub radius_uncertainty: f64,
    /// The indices of the points that were left out.
    pub outliers: Vec<usize>,
}

impl FittedCircle {
    /// Fits a circle by orthogonal least squares. The points may cover any part of it.
    pub fn fit(points: &[Vec2], outliers: Outliers) -> Result<Self, Refusal> {
        outliers::fit(points, outliers, 0.0).map(|(circle, outliers)| Self { outliers, ..circle })
    }
}

/// A symmetric 2×2 matrix, stored as xx, xy and yy.
#[derive(Clone, Copy, Default)]
struct Symmetric2([f64; 3]);

impl Symmetric2 {
    fn add(&mut self, v: Vec2) {
        self.0 = [self.0[0] + v.x * v.x, self.0[1] + v.x * v.y, self.0[2] + v.y * v.y];
    }

    fn solve(self, v: Vec2) -> Vec2 {
        let [xx, xy, yy] = self.0;
        Vec2::new(yy * v.x - xy * v.y, xx * v.y - xy * v.x) / (xx * yy - xy * xy)
    }
}

/// A candidate centre, with its best radius, its sum of squared residuals and the Gauss-Newton step from it.
struct Estimate {
    center: Vec2,
    radius: f64,
    cost: f64,
    mean_radial: Vec2,
    normal_matrix: Symmetric2,
    step: Vec2,
}

impl Estimate {
    fn new(points: &[Vec2], center: Vec2) -> Self {
        // Each distance is computed as its excess over the distance of the origin, in a form that does not cancel
        // when the centre is far away.
        let base = center.length();
        let measure = |point: &Vec2| {
            let (radial, distance) = (*point - center, (*point - center).length());
            let excess = point.dot(*point - center * 2.0) / (distance + base);
            // The distance has no gradient for a point at the centre. Any unit vector moves the centre off that
            // point.
            if distance > 0.0 { (radial / distance, excess) } else { (Vec2::new(0.6, 0.8), -base) }
        };
        let sums =
            points.iter().map(measure).fold((Vec2::ZERO, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        let (mean_radial, mean_excess) = (sums.0 / points.len() as f64, sums.1 / points.len() as f64);
        let (mut normal_matrix, mut gradient, mut cost) = (Symmetric2::default(), Vec2::ZERO, 0.0);
        for (radial, excess) in points.iter().map(measure) {
            let (slope, residual) = (radial - mean_radial, excess - mean_excess);
            normal_matrix.add(slope);
            gradient += slope * residual;
            cost += residual * residual;
        }
        Self {
            center,
            radius: base + mean_excess,
            cost,
            mean_radial,
            normal_matrix,
            step: normal_matrix.solve(gradient),
        }
    }

    /// Takes the Gauss-Newton step, and halves it until it lowers the cost. It is `None` if no step does.
    fn improved(&self, points: &[Vec2]) -> Option<Self> {
        let toward = |share: f64| Self::new(points, self.center + self.step * share);
        let full = toward(1.0);
        // Close to the minimum, the cost changes by less than its rounding error while half of the centre's digits
        // are still wrong. A step is then accepted if the step after it is shorter.
        let is_flat = full.cost <= self.cost * (1.0 + RELATIVE_ERROR.sqrt());
        if full.cost < self.cost || is_flat && full.step.length() < self.step.length() {
            return Some(full);
        }
        (1..30).map(|halvings| toward(libm::scalbn(1.0, -halvings))).find(|next| next.cost < self.cost)
    }
}

/// The centre of Taubin's algebraic fit, for points whose mean is the origin (Chernov, "Circular and Linear
/// Regression", 2010).
fn algebraic_center(points: &[Vec2]) -> Vec2 {
    let count = points.len() as f64;
    let mean_square = points.iter().map(|point| point.dot(*point)).sum::<f64>() / count;
    let (mut scatter, mut skew, mut spread) = (Symmetric2::default(), Vec2::ZERO, 0.0);
    for &point in points {
        let lift = point.dot(point) - mean_square;
        scatter.add(point);
        skew += point * lift;
        spread += lift * lift;
    }
    // Newton's method, started at 0, finds the least generalised eigenvalue. The simple algebraic fit is the case
    // where that is left at 0.
    let ([xx, xy, yy], mut shift) = (scatter.0, 0.0);
    let center = |shift: f64| Symmetric2([xx - shift, xy, yy - shift]).solve(skew) / 2.0;
    let least_axis = (xx + yy - libm::hypot(xx - yy, 2.0 * xy)) / 2.0;
    for _ in 0..20 {
        let at = center(shift);
        let excess = spread - 2.0 * skew.dot(at) - 4.0 * mean_square * shift;
        shift = (shift + excess / (4.0 * (mean_square + at.dot(at)))).min(shift.midpoint(least_axis));
    }
    center(shift)
}

impl Fit for FittedCircle {
    const MIN_POINTS: usize = 3;

    fn least_squares(points: &[Vec2]) -> Result<Self, Refusal> {
        let refuse = |why| Err(Refusal::Undetermined { shape: "circle", why });
        if points.iter().all(|point| *point == points[0]) {
            return refuse("the points are all the same");
        }
        let (near, rest) = mean(points);
        let line = FittedLine::least_squares(points).ok();
        let rounding = RELATIVE_ERROR * points.iter().fold(0.0, |size, point| point.max_abs().max(size));
        if line.as_ref().is_some_and(|line| line.rms <= rounding) {
            return refuse("the points lie on a line");
        }
        let local: Vec<_> = points.iter().map(|&point| (point - near) - rest).collect();
        let mut best = Estimate::new(&local, algebraic_center(&local));
        for _ in 0..MAX_ITERATIONS {
            let Some(next) = best.improved(&local) else { break };
            best = next;
            if best.step.length() <= f64::EPSILON * best.radius {
                break;
            }
        }
        let count = points.len() as f64;
        let rms = (best.cost / count).sqrt();
        if !rms.is_finite() || line.is_some_and(|line| line.rms <= rms) {
            return refuse("a line fits the points at least as well");
        }
        let variance = if points.len() > 3 { best.cost / (count - 3.0) } else { f64::INFINITY };
        let spread = |axis: Vec2| axis.dot(best.normal_matrix.solve(axis));
        Ok(Self {
            center: near + (rest + best.center),
            radius: best.radius,
            rms,
            center_uncertainty: (variance * (spread(Vec2::new(1.0, 0.0)) + spread(Vec2::new(0.0, 1.0))))
                .sqrt(),
            radius_uncertainty: (variance * (1.0 / count + spread(best.mean_radial))).sqrt(),
            outliers: Vec::new(),
        })
    }

    fn distance(&self, point: Vec2) -> f64 {
        ((point - self.center).length() - self.radius).abs()
    }
}
