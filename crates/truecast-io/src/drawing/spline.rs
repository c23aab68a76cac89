//! B-splines: evaluation by de Boor's algorithm, and cubic interpolation through fit points.

use truecast::Vec3;

/// A periodic spline is solved as an open one with this many points repeated at each end. The influence of an end
/// falls to about a quarter at each point, so none of it is left in the part that is kept.
const WRAPPED_POINTS: usize = 16;
const MAX_DEGREE: usize = 25;

/// The knot parameterisation of a spline through fit points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KnotSpacing {
    Chord,
    SquareRoot,
    Uniform,
    /// The file does not say. Chord length is used, and only the directions of the end tangents count.
    Unstated,
}

/// A rational B-spline (NURBS curve).
pub(super) struct Spline {
    degree: usize,
    knots: Vec<f64>,
    /// The control points in homogeneous form: each point multiplied by its weight, and the weight.
    controls: Vec<(Vec3, f64)>,
}

impl Spline {
    /// Returns `None` if the counts do not agree, the knots decrease, or a weight is not positive. If no knots are
    /// given, clamped uniform knots are used.
    pub(super) fn new(degree: usize, mut knots: Vec<f64>, points: &[Vec3], weights: &[f64]) -> Option<Self> {
        if knots.is_empty() && degree < points.len() {
            knots.extend((0..=points.len() + degree).map(|knot| knot.clamp(degree, points.len()) as f64));
        }
        let weight = |number: usize| weights.get(number).copied().unwrap_or(1.0);
        let controls =
            points.iter().enumerate().map(|(number, &point)| (point * weight(number), weight(number)));
        let is_valid = (1..points.len().min(MAX_DEGREE)).contains(&degree)
            && knots.len() == points.len() + degree + 1
            && knots.is_sorted()
            && knots[degree] < knots[points.len()]
            && (weights.is_empty() || weights.len() == points.len())
            && weights.iter().all(|weight| *weight > 0.0);
        is_valid.then(|| Self { degree, controls: controls.collect(), knots })
    }

    /// The interpolating cubic spline through `points`, as CAD programs draw it.
    ///
    /// Each of `tangents` is the derivative at one end. If it is zero, that end is natural, which means that it has
    /// no curvature. A closed spline is periodic unless it has a tangent.
    pub(super) fn through(
        mut points: Vec<Vec3>,
        tangents: [Vec3; 2],
        is_closed: bool,
        fit: KnotSpacing,
    ) -> Option<Self> {
        let ends = tangents.map(|given| {
            given.try_normalize().map(|unit| if fit == KnotSpacing::Unstated { unit } else { given })
        });
        points.extend(points.first().copied().filter(|_| is_closed));
        points.dedup();
        let is_closed = is_closed && ends == [None; 2];
        if is_closed {
            points.pop();
        }
        let (count, spare) =
            (Some(points.len()).filter(|count| *count > 1)?, WRAPPED_POINTS * usize::from(is_closed));
        if is_closed {
            points = (0..=count + 2 * spare)
                .map(|number| points[(number + spare * (count - 1)) % count])
                .collect();
        }
        let interval = |pair: &[Vec3]| match fit {
            KnotSpacing::Chord | KnotSpacing::Unstated => (pair[1] - pair[0]).length(),
            KnotSpacing::SquareRoot => (pair[1] - pair[0]).length().sqrt(),
            KnotSpacing::Uniform => 1.0,
        };
        let intervals: Vec<_> = points.windows(2).map(interval).collect();
        let slopes = slopes(&points, &intervals, ends);
        let (mut knots, mut controls) = (vec![0.0; 4], vec![points[spare]]);
        for span in spare..intervals.len() - spare {
            let (third, knot) = (intervals[span] / 3.0, knots[knots.len() - 1] + intervals[span]);
            let (from, to) = (points[span], points[span + 1]);
            controls.extend([from + slopes[span] * third, to - slopes[span + 1] * third, to]);
            knots.extend([knot; 3]);
        }
        knots.push(knots[knots.len() - 1]);
        Self::new(3, knots, &controls, &[])
    }

    /// The knots and the control points. This is only valid for a spline whose weights are all 1.
    #[cfg(feature = "dwg")]
    pub(super) fn into_parts(self) -> (Vec<f64>, Vec<Vec3>) {
        (self.knots, self.controls.into_iter().map(|(point, _)| point).collect())
    }

    /// The knots that lie within the spline's domain.
    pub(super) fn breaks(&self) -> &[f64] {
        &self.knots[self.degree..=self.controls.len()]
    }

    /// Evaluates the spline by de Boor's algorithm.
    pub(super) fn at(&self, parameter: f64) -> Vec3 {
        let (degree, breaks) = (self.degree, self.breaks());
        let last = breaks.partition_point(|knot| *knot < breaks[breaks.len() - 1]);
        let span = breaks.partition_point(|knot| *knot <= parameter).clamp(1, last) - 1;
        let mut points = self.controls[span..=span + degree].to_vec();
        for round in 1..=degree {
            for j in (round..=degree).rev() {
                let (low, high) = (self.knots[span + j], self.knots[span + j + 1 + degree - round]);
                let (share, a, b) = ((parameter - low) / (high - low), points[j - 1], points[j]);
                points[j] = (a.0 * (1.0 - share) + b.0 * share, a.1 * (1.0 - share) + b.1 * share);
            }
        }
        points[degree].0 / points[degree].1
    }
}

/// The derivative at each point of the interpolating cubic spline with continuous curvature. That is a tridiagonal
/// system, which is solved by the Thomas algorithm.
fn slopes(points: &[Vec3], intervals: &[f64], ends: [Option<Vec3>; 2]) -> Vec<Vec3> {
    let (last, secant) = (intervals.len(), |span: usize| (points[span + 1] - points[span]) / intervals[span]);
    let (mut factors, mut slopes) = (Vec::<f64>::new(), Vec::<Vec3>::new());
    for row in 0..=last {
        let (below, diagonal, above, right) = match (row, ends) {
            (0, [Some(given), _]) => (0.0, 1.0, 0.0, given),
            (0, _) => (0.0, 2.0, 1.0, secant(0) * 3.0),
            (_, [_, Some(given)]) if row == last => (0.0, 1.0, 0.0, given),
            _ if row == last => (1.0, 2.0, 0.0, secant(last - 1) * 3.0),
            _ => {
                let (before, after) = (intervals[row - 1], intervals[row]);
                (
                    after,
                    2.0 * (before + after),
                    before,
                    (secant(row - 1) * after + secant(row) * before) * 3.0,
                )
            }
        };
        let pivot = diagonal - below * factors.last().unwrap_or(&0.0);
        slopes.push((right - slopes.last().copied().unwrap_or_default() * below) / pivot);
        factors.push(above / pivot);
    }
    (0..last).rev().for_each(|row| slopes[row] = slopes[row] - slopes[row + 1] * factors[row]);
    slopes
}
