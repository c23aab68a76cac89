//! Straight edges found in an image, along rough guides.
//!
//! 1. Each caliper searches across the guide and picks one edge. A fit that ignores strays gives a rough line.
//! 2. The edge's blur is measured, and sets how wide a Gaussian locates it best.
//! 3. Each caliper is laid along the rough line and settles on the edge. Those points are fitted.

use std::ops::Range;

use super::outliers::median;
use super::scan::{REACH, SEARCH_SPREAD, Track};
use super::{FittedLine, GrayImage, Outliers, Refusal};
use crate::math::check_size;
use crate::planar::{Curve, cross};
use crate::{Error, Vec2};

/// An edge stands out from the noise by this many standard deviations.
const SIGNIFICANCE: f64 = 4.0;
/// In the search, a point this many pixels from the line is on another edge.
const STRAY_DISTANCE: f64 = 2.0;
/// The widest Gaussian, in pixels.
const MAX_SPREAD: f64 = 6.0;

/// Which way the grey level changes at an edge.
///
/// Calipers cross a guide from its left to its right, as one who walks along it sees them on the screen: downwards for
/// a guide that runs to the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Polarity {
    /// Either way.
    #[default]
    Any,
    /// Dark on the left, light on the right.
    DarkToLight,
    /// Light on the left, dark on the right.
    LightToDark,
}

/// Which edge a caliper takes, of those that are at least half as strong as its strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The nearest to the guide.
    #[default]
    Nearest,
    /// The one of most contrast.
    Strongest,
    /// The furthest to the guide's left.
    First,
    /// The furthest to its right.
    Last,
}

/// How to look for an edge. Start from the default, and change its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Calipers {
    /// How far from the guide to search, in pixels. The default is 12.
    pub search: f64,
    /// How many pixels along the edge each caliper covers, from 2. More see through more noise. The default is 5.
    pub width: usize,
    /// The way that the grey level must change.
    pub polarity: Polarity,
    /// Which edge to take where there are several.
    pub pick: Pick,
    /// The least step that is an edge, in the image's grey levels. It must stand out from the noise in any case.
    pub min_contrast: f64,
}

impl Default for Calipers {
    fn default() -> Self {
        Self { search: 12.0, width: 5, polarity: Polarity::Any, pick: Pick::Nearest, min_contrast: 0.0 }
    }
}

/// A straight edge of an image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// The line fitted to `points`. It runs the way of its guide.
    pub line: FittedLine,
    /// Where each caliper found the edge, outliers included.
    pub points: Vec<Vec2>,
    /// The step across the edge, in grey levels.
    pub contrast: f64,
    /// The standard deviation of its blur, in pixels.
    pub blur: f64,
}

/// An edge as the search leaves it.
struct Rough {
    guide: usize,
    axis: usize,
    calipers: Vec<Range<usize>>,
    line: FittedLine,
    /// The sign of the steps that the polarity asks for, or 0.
    sense: f64,
    blur: f64,
}

impl Calipers {
    /// Finds the straight edge near the guide between two points.
    pub fn edge(&self, image: &GrayImage, guide: [Vec2; 2]) -> Result<Edge, Refusal> {
        self.search(image, guide, 0)?.refine(image, None)
    }

    /// Finds two edges, each with its own calipers. Where they meet, each blurs into the other, so the calipers
    /// there are left out: the guides may run through the corner.
    pub fn edges(image: &GrayImage, guides: [(Self, [Vec2; 2]); 2]) -> Result<[Edge; 2], Refusal> {
        let search = |number: usize| guides[number].0.search(image, guides[number].1, number);
        let (a, b) = (search(0)?, search(1)?);
        Ok([a.refine(image, Some(&b))?, b.refine(image, Some(&a))?])
    }

    fn search(&self, image: &GrayImage, [from, to]: [Vec2; 2], guide: usize) -> Result<Rough, Refusal> {
        let direction = Curve::segment(from, to)?.direction(0.0);
        check_size("the search distance", self.search)?;
        if self.width < 2 {
            return Err(Error::Invalid {
                what: "a caliper's width",
                rule: "at least 2",
                value: self.width as f64,
            }
            .into());
        }
        let axis = usize::from(direction.y.abs() > direction.x.abs());
        let (track, reach) = (Track::new(image, axis, from, direction), self.search / direction[axis].abs());
        // Whether offsets from the track grow towards the guide's right.
        let rightward = direction[axis].signum() * if axis == 0 { 1.0 } else { -1.0 };
        let sense = match self.polarity {
            Polarity::Any => 0.0,
            Polarity::DarkToLight => rightward,
            Polarity::LightToDark => -rightward,
        };
        let first = from[axis].min(to[axis]).ceil() as usize;
        let end = ((from[axis].max(to[axis]) + 1.0) as usize).min(image.pixels()[axis]);
        let columns = |number: usize| first + number * self.width..first + (number + 1) * self.width;
        let mut calipers: Vec<_> = (0..end.saturating_sub(first) / self.width).map(columns).collect();
        calipers.retain(
            |columns| matches!(track.room(columns, 0.0), [low, high] if low < reach && high > -reach),
        );
        if direction[axis] < 0.0 {
            calipers.reverse();
        }
        let floor = self
            .min_contrast
            .max(SIGNIFICANCE * track.noise(&calipers, reach.max(2.0 * REACH * SEARCH_SPREAD)));
        let mut places = Vec::new();
        for columns in &calipers {
            let peaks = peaks(&track, columns, reach, sense, floor);
            let strongest = peaks.iter().fold(0.0, |most, peak| peak.1.max(most));
            let rank = |&(offset, strength): &(f64, f64)| match self.pick {
                Pick::Nearest => offset.abs(),
                Pick::Strongest => -strength,
                Pick::First => offset * rightward,
                Pick::Last => -offset * rightward,
            };
            let strong = peaks.iter().filter(|peak| peak.1 >= strongest / 2.0);
            places.extend(
                strong.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|peak| (columns.clone(), peak.0)),
            );
        }
        let points: Vec<_> = places.iter().map(|(columns, offset)| track.point(columns, *offset)).collect();
        let line = agreed(&points, Outliers::Beyond(STRAY_DISTANCE), guide, calipers.len())?;
        for &stray in line.outliers.iter().rev() {
            places.remove(stray);
        }
        Ok(Rough { guide, axis, calipers, blur: track.blur(&places), line, sense })
    }
}

/// The offset and the size of each edge that a caliper sees.
fn peaks(track: &Track<'_>, columns: &Range<usize>, reach: f64, sense: f64, floor: f64) -> Vec<(f64, f64)> {
    let [low, high] = track.room(columns, SEARCH_SPREAD);
    let (low, high) = (low.max(-reach - 1.0).ceil(), high.min(reach + 1.0));
    let offsets = (0..).map(|step| low + f64::from(step)).take_while(|offset| *offset <= high);
    let strengths: Vec<_> =
        offsets.map(|offset| track.response(columns, offset, SEARCH_SPREAD).strength).collect();
    let peak = |(index, three): (usize, &[f64])| {
        let sign = if sense == 0.0 { three[1].signum() } else { sense };
        let [before, here, after] = [three[0] * sign, three[1] * sign, three[2] * sign];
        let summit = (after - before) / (2.0 * (2.0 * here - before - after));
        (here > floor && here > before && here >= after).then_some((low + index as f64 + 1.0 + summit, here))
    };
    strengths.windows(3).enumerate().filter_map(peak).collect()
}

/// The line of the points, if a third of the calipers and at least three agree on it.
fn agreed(points: &[Vec2], outliers: Outliers, guide: usize, calipers: usize) -> Result<FittedLine, Refusal> {
    let line = FittedLine::fit(points, outliers).ok();
    let found = line.as_ref().map_or(0, |line| points.len() - line.outliers.len());
    line.filter(|_| found >= 3.max(calipers / 3)).ok_or(Refusal::NoEdge { guide, found, calipers })
}

impl Rough {
    /// A Gaussian somewhat wider than the blur averages the most noise away.
    fn spread(&self) -> f64 {
        (1.5 * self.blur).clamp(SEARCH_SPREAD, MAX_SPREAD)
    }

    /// Whether a caliper's Gaussian would take in some of another edge's blur.
    fn is_disturbed(&self, track: &Track<'_>, columns: &Range<usize>, other: &Self) -> bool {
        let mut scan = Vec2::ZERO;
        scan[1 - self.axis] = self.spread();
        let reach =
            libm::hypot(cross(other.line.direction, scan), other.blur * other.line.direction[other.axis]);
        let [first, last] = [columns.start, columns.end - 1]
            .map(|column| other.line.offset(track.point(&(column..column + 1), 0.0)));
        first * last <= 0.0 || first.abs().min(last.abs()) < 3.0 * reach + 1.0
    }

    fn refine(&self, image: &GrayImage, other: Option<&Self>) -> Result<Edge, Refusal> {
        let (track, spread) =
            (Track::new(image, self.axis, self.line.point, self.line.direction), self.spread());
        let is_inside = |columns: &&Range<usize>| matches!(track.room(columns, 3.0 * spread), [low, high] if low <= 0.0 && high >= 0.0);
        let inside: Vec<_> = self.calipers.iter().filter(is_inside).collect();
        let mut clear = inside.clone();
        clear.retain(|columns| other.is_none_or(|other| !self.is_disturbed(&track, columns, other)));
        // Two guides on one edge disturb each other everywhere. They are measured, to be told as collinear.
        let is_same =
            |other: &Self| other.line.ends.iter().all(|&end| self.line.offset(end).abs() < STRAY_DISTANCE);
        let calipers = if other.is_some_and(is_same) { inside } else { clear };
        let settle = |columns: &&Range<usize>| {
            let (offset, strength) = track.settle(columns, 0.0, spread)?;
            (strength * self.sense >= 0.0).then(|| (track.point(columns, offset), strength.abs()))
        };
        let mut found: Vec<_> = calipers.iter().filter_map(settle).collect();
        // At least a third are on the edge, and the rest may be beyond its end.
        let middle = median(found.iter().map(|place| place.1).collect());
        let strong =
            median(found.iter().map(|place| place.1).filter(|strength| *strength >= middle).collect());
        found.retain(|place| place.1 >= strong / 3.0);
        let points: Vec<_> = found.iter().map(|place| place.0).collect();
        Ok(Edge {
            line: agreed(&points, Outliers::Reject, self.guide, calipers.len())?,
            points,
            contrast: median(found.iter().map(|place| place.1).collect()) * libm::hypot(spread, self.blur)
                / spread,
            blur: self.blur * self.line.direction[self.axis].abs(),
        })
    }
}
