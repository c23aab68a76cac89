//! One caliper: a few whole columns of pixels across an edge, or rows where the edge is steep.
//!
//! Nothing is resampled. Interpolation would pull edges towards the pixel grid, and would share noise between
//! calipers, which must be independent for a fit's uncertainty to be right. Instead, the steps between neighbouring
//! pixels are weighted by a Gaussian of their distance from the edge, and the edge is where their weighted centre
//! stays put. For any symmetric blur that is the true edge, also under a steady change of lighting.

use std::ops::Range;

use super::GrayImage;
use super::outliers::{DEVIATION_PER_MEDIAN, median};
use crate::Vec2;

/// The Gaussian that looks for edges, in pixels. It parts edges about four pixels apart.
pub(super) const SEARCH_SPREAD: f64 = 1.5;
/// How many spreads a Gaussian reaches.
pub(super) const REACH: f64 = 4.0;

/// A line in an image, seen with its nearer axis as the first.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    image: &'a GrayImage,
    pub(super) axis: usize,
    intercept: f64,
    pub(super) slope: f64,
}

/// The steps near a place, summed with Gaussian weights.
#[derive(Clone, Copy, Default)]
pub(super) struct Response {
    /// For a sharp edge, its contrast.
    pub(super) strength: f64,
    /// The same sum, with each step times its distance.
    moment: f64,
}

impl<'a> Track<'a> {
    pub(super) fn new(image: &'a GrayImage, axis: usize, point: Vec2, direction: Vec2) -> Self {
        let slope = direction[1 - axis] / direction[axis];
        Self { image, axis, intercept: point[1 - axis] - slope * point[axis], slope }
    }

    fn across(&self, column: f64) -> f64 {
        self.intercept + self.slope * column
    }

    fn level(&self, column: usize, row: usize) -> f64 {
        let (x, y) = if self.axis == 0 { (column, row) } else { (row, column) };
        self.image.levels()[y * self.image.pixels()[0] + x].into()
    }

    /// The point of the image in the middle of a caliper, `offset` from the track.
    pub(super) fn point(&self, columns: &Range<usize>, offset: f64) -> Vec2 {
        let column = (columns.start + columns.end - 1) as f64 / 2.0;
        let mut point = Vec2::splat(column);
        point[1 - self.axis] = self.across(column) + offset;
        point
    }

    /// The grey level at a point of the image, interpolated across the track in the nearest column.
    pub(super) fn level_at(&self, point: Vec2) -> f64 {
        let [columns, rows] = [self.axis, 1 - self.axis].map(|axis| self.image.pixels()[axis] - 1);
        let (column, across) =
            ((point[self.axis].round() as usize).min(columns), point[1 - self.axis].clamp(0.0, rows as f64));
        let [before, after] = [across.floor(), across.ceil()].map(|row| self.level(column, row as usize));
        before + (after - before) * across.fract()
    }

    /// The offsets that stay `margin` inside the image in every column of a caliper.
    pub(super) fn room(&self, columns: &Range<usize>, margin: f64) -> [f64; 2] {
        let [a, b] = [columns.start, columns.end - 1].map(|column| self.across(column as f64));
        [margin - a.min(b), self.image.pixels()[1 - self.axis] as f64 - 1.0 - margin - a.max(b)]
    }

    /// The rows within `reach` of a place that have another below them.
    fn rows(&self, center: f64, reach: f64) -> Range<usize> {
        let last = self.image.pixels()[1 - self.axis].saturating_sub(1);
        (center - reach).round() as usize..((center + reach).round() as usize).min(last)
    }

    /// The difference between each two neighbouring pixels within `reach` of an offset, with its distance from there.
    pub(super) fn differences(
        &self,
        columns: &Range<usize>,
        offset: f64,
        reach: f64,
    ) -> impl Iterator<Item = (f64, f64)> {
        columns.clone().flat_map(move |column| {
            let center = self.across(column as f64) + offset;
            let difference = move |row| self.level(column, row + 1) - self.level(column, row);
            self.rows(center, reach).map(move |row| (row as f64 + 0.5 - center, difference(row)))
        })
    }

    pub(super) fn response(&self, columns: &Range<usize>, offset: f64, spread: f64) -> Response {
        let mut sum = Response::default();
        for (distance, difference) in self.differences(columns, offset, REACH * spread) {
            let weight = libm::exp(-distance * distance / (2.0 * spread * spread)) / columns.len() as f64;
            let step = difference * weight;
            sum = Response { strength: sum.strength + step, moment: sum.moment + step * distance };
        }
        sum
    }

    /// The share of an edge's contrast that lies in its greatest difference between two pixels, in each column.
    pub(super) fn sharpness(&self, columns: &Range<usize>) -> impl Iterator<Item = f64> {
        columns.clone().map(|column| {
            let differences = self.differences(&(column..column + 1), 0.0, SEARCH_SPREAD).collect::<Vec<_>>();
            let sizes = || differences.iter().map(|(_, difference)| difference.abs());
            sizes().fold(0.0, f64::max) / sizes().sum::<f64>().max(f64::MIN_POSITIVE)
        })
    }

    /// The offset and strength of the edge that is nearest to `offset`, unless there is none within two spreads.
    pub(super) fn settle(&self, columns: &Range<usize>, offset: f64, spread: f64) -> Option<(f64, f64)> {
        let (mut place, mut strength) = (offset, 0.0);
        for _ in 0..50 {
            let response = self.response(columns, place, spread);
            let shift = response.moment / response.strength;
            (place, strength) = (place + shift, response.strength);
            if !place.is_finite() || (place - offset).abs() > 2.0 * spread {
                return None;
            }
            if shift.abs() < 1e-4 {
                break;
            }
        }
        Some((place, strength))
    }

    /// The standard deviation that noise gives to the strength of a search, from the pixels near the track.
    pub(super) fn noise(&self, calipers: &[Range<usize>], reach: f64) -> f64 {
        // Most pixels are on no edge, so the median of what the search sees in single columns is noise. It is
        // taken between responses, which a slope of lighting adds to alike.
        let mut changes = Vec::new();
        for columns in calipers {
            let (column, [low, high]) =
                (columns.start..columns.start + 1, self.room(columns, REACH * SEARCH_SPREAD));
            let offsets = (0..).map(|step| low.max(-reach) + REACH * SEARCH_SPREAD * f64::from(step));
            let other = columns.end - 1..columns.end;
            for offset in offsets.take_while(|offset| *offset <= high.min(reach)) {
                let strength = |column| self.response(column, offset, SEARCH_SPREAD).strength;
                changes.push((strength(&column) - strength(&other)).abs());
            }
        }
        let width = calipers.first().map_or(1, Range::len);
        DEVIATION_PER_MEDIAN * median(changes) / (2.0 * width as f64).sqrt()
    }

    /// The standard deviation of the blur of an edge at these places, from its strength at two spreads: a blur `b`
    /// scales that by `spread / √(spread² + b²)`.
    pub(super) fn blur(&self, places: &[(Range<usize>, f64)]) -> f64 {
        let strength = |spread: f64| -> f64 {
            places
                .iter()
                .map(|(columns, offset)| self.response(columns, *offset, spread).strength.abs())
                .sum()
        };
        let ratio = (strength(SEARCH_SPREAD) / strength(2.0 * SEARCH_SPREAD)).clamp(0.52, 1.0);
        2.0 * SEARCH_SPREAD * ((1.0 - ratio * ratio) / (4.0 * ratio * ratio - 1.0)).sqrt()
    }
}
