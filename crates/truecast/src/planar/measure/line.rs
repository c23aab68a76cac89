//! Orthogonal line fitting (total least squares), which minimises the sum of squared distances from the points.

use super::outliers::{self, Fit, Outliers};
use super::refusal::Refusal;
use crate::planar::Curve;
use crate::planar::vector::{RELATIVE_ERROR, cross};
use crate::{Error, Vec2};

/// A measured line, with its uncertainties.
///
/// The uncertainties are standard deviations. A fit estimates them from the scatter of its points, whose errors it
/// assumes to be independent. Two points have no scatter, so their uncertainties are infinite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "line_fit", alias = "total_least_squares", alias = "regression")]
pub struct FittedLine {
    /// The mean of the points.
    pub point: Vec2,
    /// The unit direction, from the first point towards the last.
    pub direction: Vec2,
    /// The projections of the two outermost points onto the line.
    pub ends: [Vec2; 2],
    /// The root mean square distance of the inliers from the line.
    pub rms: f64,
    /// The uncertainty of the line's position at `point`, across the line.
    pub offset_uncertainty: f64,
    /// The uncertainty of its angle, which is independent of that of the position.
    pub angle_uncertainty: f64,
    /// The indices of the points that were left out.
    pub outliers: Vec<usize>,
}

/// The mean of the points, as an approximation and a small correction to it. Keeping the two apart preserves
/// precision at large coordinates.
pub(super) fn mean(points: &[Vec2]) -> (Vec2, Vec2) {
    let from = |origin: Vec2| points.iter().fold(Vec2::ZERO, |sum, &point| sum + (point - origin));
    let near = points[0] + from(points[0]) / points.len() as f64;
    (near, from(near) / points.len() as f64)
}

impl FittedLine {
    /// Fits a line by orthogonal least squares, which treats every direction alike.
    ///
    /// Points with whole coordinates that lie exactly on a line are taken to be rounded. They have no scatter, so the
    /// uncertainties are those of the lines that would round to the same points.
    pub fn fit(points: &[Vec2], outliers: Outliers) -> Result<Self, Refusal> {
        let mut line = Self::fit_rounded(points, outliers, 0.0)?;
        let length = (line.ends[1] - line.ends[0]).length();
        let mut inliers = (0..points.len()).filter(|index| line.outliers.binary_search(index).is_err());
        if line.rms <= RELATIVE_ERROR * length
            && inliers.all(|index| points[index].to_array().iter().all(|value| value.fract() == 0.0))
        {
            // Each end may be anywhere within half a unit, and the errors of the points between follow from those two.
            let rounding = 1.0 / 12_f64.sqrt();
            line.offset_uncertainty = line.offset_uncertainty.max(rounding);
            line.angle_uncertainty = line.angle_uncertainty.max(rounding * 2_f64.sqrt() / length);
        }
        Ok(line)
    }

    /// The same as [`fit`](Self::fit), for points that are known to be rounded to multiples of `step`.
    pub(super) fn fit_rounded(points: &[Vec2], outliers: Outliers, step: f64) -> Result<Self, Refusal> {
        outliers::fit(points, outliers, step).map(|(line, outliers)| Self { outliers, ..line })
    }

    /// The line through two points, each of which is known to within the standard deviation `uncertainty`.
    pub fn through(from: impl Into<Vec2>, to: impl Into<Vec2>, uncertainty: f64) -> Result<Self, Refusal> {
        let (from, to) = (from.into(), to.into());
        let segment = Curve::segment(from, to)?;
        if !(0.0..f64::INFINITY).contains(&uncertainty) {
            let rule = "finite and not negative";
            return Err(Error::Invalid { what: "an uncertainty", rule, value: uncertainty }.into());
        }
        Ok(Self {
            point: segment.at(0.5),
            direction: segment.direction(0.0),
            ends: [from, to],
            rms: 0.0,
            offset_uncertainty: uncertainty / 2_f64.sqrt(),
            angle_uncertainty: uncertainty * 2_f64.sqrt() / segment.length(),
            outliers: Vec::new(),
        })
    }

    /// The signed distance of `point` from the line. It is positive on the left if Y is up, and on the right if Y is
    /// down as in an image.
    pub fn offset(&self, point: impl Into<Vec2>) -> f64 {
        cross(self.direction, point.into() - self.point)
    }

    /// The variance of the line's position where it passes `point`.
    pub(super) fn variance_at(&self, point: Vec2) -> f64 {
        let from_angle = self.angle_uncertainty * self.direction.dot(point - self.point);
        self.offset_uncertainty * self.offset_uncertainty + from_angle * from_angle
    }
}

impl Fit for FittedLine {
    const MIN_POINTS: usize = 2;

    fn least_squares(points: &[Vec2]) -> Result<Self, Refusal> {
        let (near, rest) = mean(points);
        let offsets = || points.iter().map(|&point| (point - near) - rest);
        let [xx, xy, yy] =
            offsets().fold([0.0; 3], |[xx, xy, yy], v| [xx + v.x * v.x, xy + v.x * v.y, yy + v.y * v.y]);
        // The direction is the principal eigenvector of the scatter matrix. Of its two forms, this takes the one that
        // does not cancel.
        let excess = libm::hypot(xx - yy, 2.0 * xy);
        let axis = if xx >= yy { [xx - yy + excess, 2.0 * xy] } else { [2.0 * xy, yy - xx + excess] };
        let Some(axis) = Vec2::from(axis).try_normalize().filter(|_| excess > RELATIVE_ERROR * (xx + yy))
        else {
            let why = if xx + yy == 0.0 {
                "the points are all the same"
            } else {
                "the points spread alike every way"
            };
            return Err(Refusal::Undetermined { shape: "line", why });
        };
        let direction =
            if axis.dot(points[points.len() - 1] - points[0]) < 0.0 { -axis } else { axis } + Vec2::ZERO;
        let (mut across, mut along, mut reach) = (0.0, 0.0, [0.0_f64; 2]);
        for offset in offsets() {
            let (ahead, aside) = (direction.dot(offset), cross(direction, offset));
            (across, along) = (across + aside * aside, along + ahead * ahead);
            reach = [reach[0].min(ahead), reach[1].max(ahead)];
        }
        let count = points.len() as f64;
        let variance = if points.len() > 2 { across / (count - 2.0) } else { f64::INFINITY };
        Ok(Self {
            point: near + rest,
            direction,
            ends: reach.map(|ahead| near + (rest + direction * ahead)),
            rms: (across / count).sqrt(),
            offset_uncertainty: (variance / count).sqrt(),
            angle_uncertainty: (variance / along).sqrt(),
            outliers: Vec::new(),
        })
    }

    fn distance(&self, point: Vec2) -> f64 {
        self.offset(point).abs()
    }
}
