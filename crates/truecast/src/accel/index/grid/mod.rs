//! A uniform grid. An entry is listed in every cell that it touches.
//!
//! The outermost cells reach to infinity, so nothing is ever outside. The grid is laid out afresh once enough has
//! changed, which takes time in proportion to the changes.

mod search;
mod span;

use super::entry::{Entry, held};
use super::{Structure, bytes};
use crate::math::{Bounds, Vec3};
pub(super) use search::Search;
use span::{Cell, Span};

/// An entry that touches more cells than this is kept aside, and tested by every query.
const MOST_CELLS: usize = 128;
/// A cell is at least this many times as wide as the median entry.
const CELL_TO_ENTRY: f64 = 1.5;
/// One in this many entries, at each end of each axis, is ignored when the grid is laid out.
const OUTLIERS: usize = 256;
/// A new or removed entry wears the layout as much as this many moves.
const MOVES_A_CHANGE: usize = 16;
/// An entry well beyond the last cells crowds them, so it wears the layout as much as this many more moves.
const MOVES_A_STRAY: usize = 32;

#[derive(Clone, Debug, Default)]
pub(super) struct Grid {
    corner: Vec3,
    cells_per_unit: f64,
    last: Cell,
    /// Empty until the first build.
    cells: Vec<Vec<Listing>>,
    oversized: Vec<u32>,
    /// Holds `corner` and every listed entry.
    extent: Option<Bounds>,
    /// The wear that is left before a new layout.
    allowance: usize,
}

#[derive(Clone, Copy, Debug)]
struct Listing {
    key: u32,
    span: Span,
}

impl Grid {
    pub(super) fn memory_bytes(&self) -> usize {
        bytes(&self.cells) + self.cells.iter().map(bytes).sum::<usize>() + bytes(&self.oversized)
    }

    /// The cell at a position along an axis, counted in cells. It never falls as the position rises.
    #[inline]
    fn cell_along(&self, axis: usize, position: f64) -> u16 {
        (position as u16).min(self.last[axis])
    }

    #[inline]
    fn span(&self, bounds: Bounds) -> Span {
        let cell = |point: Vec3| {
            let position = (point - self.corner) * self.cells_per_unit;
            [self.cell_along(0, position.x), self.cell_along(1, position.y), self.cell_along(2, position.z)]
        };
        Span { low: cell(bounds.min), high: cell(bounds.max) }
    }

    #[inline]
    fn offset(&self, [x, y, z]: Cell) -> usize {
        let (width, height) = (usize::from(self.last[0]) + 1, usize::from(self.last[1]) + 1);
        usize::from(x) + width * (usize::from(y) + height * usize::from(z))
    }

    fn list(&mut self, key: u32, bounds: Bounds) {
        let span = self.span(bounds);
        if span.len() > MOST_CELLS {
            return self.oversized.push(key);
        }
        self.cover(bounds);
        span.for_each(|cell| {
            let offset = self.offset(cell);
            self.cells[offset].push(Listing { key, span });
        });
    }

    fn cover(&mut self, bounds: Bounds) {
        self.extent = Some(bounds.union(self.extent.unwrap_or(bounds.including(self.corner))));
    }

    fn unlist(&mut self, key: u32, span: Span) {
        fn take_out<T>(list: &mut Vec<T>, is_it: impl Fn(&T) -> bool) {
            list.swap_remove(list.iter().position(is_it).expect("the entry is listed"));
        }
        if span.len() > MOST_CELLS {
            return take_out(&mut self.oversized, |&other| other == key);
        }
        span.for_each(|cell| {
            let offset = self.offset(cell);
            take_out(&mut self.cells[offset], |listing| listing.key == key);
        });
    }

    fn straying(&self, bounds: Bounds) -> usize {
        let position = (bounds.center() - self.corner) * self.cells_per_unit;
        let is_near = |axis: usize| (-1.0..f64::from(self.last[axis]) + 2.0).contains(&position[axis]);
        if (0..3).all(is_near) { 0 } else { MOVES_A_STRAY }
    }

    fn wear(&mut self, amount: usize, entries: &[Entry]) {
        match self.allowance.checked_sub(amount) {
            Some(left) => self.allowance = left,
            None => self.build(entries),
        }
    }

    /// Chooses cubic cells, about one for each entry, over the region that nearly all entries are in.
    fn lay_out(&mut self, boxes: &[Bounds]) {
        let ranked = |rank: usize, value: &dyn Fn(&Bounds) -> f64| {
            let mut values: Vec<_> = boxes.iter().map(value).collect();
            *values.select_nth_unstable_by(rank, f64::total_cmp).1
        };
        let (count, outliers) = (boxes.len(), boxes.len() / OUTLIERS);
        let centers = |rank| Vec3::from([0, 1, 2].map(|axis| ranked(rank, &|bounds| bounds.center()[axis])));
        self.corner = centers(outliers);
        let size = (centers(count - 1 - outliers) - self.corner).to_array();
        let mut sides = size;
        sides.sort_by(f64::total_cmp);
        let [short, middle, long] = sides;
        let widths = [
            // As many cells as entries, whether these fill a volume, a sheet or a line.
            libm::cbrt(long * middle * short / count as f64),
            (long * middle / count as f64).sqrt(),
            long / count.min(u16::MAX.into()) as f64,
            CELL_TO_ENTRY * ranked(count / 2, &|bounds| bounds.size().max_abs()),
        ];
        // Coincident points have no scale, and any width serves them.
        let width =
            Some(widths.into_iter().fold(0.0, f64::max)).filter(|&width| width > 1e-100).unwrap_or(1.0);
        self.cells_per_unit = 1.0 / width;
        self.last = size.map(|side| (side * self.cells_per_unit) as u16);
    }
}

impl Structure for Grid {
    fn build(&mut self, entries: &[Entry]) {
        let boxes: Vec<_> = held(entries).map(|(_, bounds)| bounds).collect();
        *self = Self { allowance: MOVES_A_CHANGE * entries.len() / 2, ..Self::default() };
        if !boxes.is_empty() {
            self.lay_out(&boxes);
            self.cells = vec![Vec::new(); self.offset(self.last) + 1];
            held(entries).for_each(|(key, bounds)| self.list(key, bounds));
        }
    }

    fn insert(&mut self, key: u32, entries: &[Entry]) {
        if self.cells.is_empty() {
            return self.build(entries);
        }
        let bounds = entries[key as usize].loose;
        self.list(key, bounds);
        self.wear(MOVES_A_CHANGE + self.straying(bounds), entries);
    }

    fn remove(&mut self, key: u32, old: Bounds, entries: &[Entry]) {
        self.unlist(key, self.span(old));
        self.wear(MOVES_A_CHANGE, entries);
    }

    fn relocate(&mut self, key: u32, old: Bounds, entries: &[Entry]) {
        let (span, new) = (self.span(old), entries[key as usize].loose);
        if span != self.span(new) {
            self.unlist(key, span);
            self.list(key, new);
        } else if span.len() <= MOST_CELLS {
            self.cover(new);
        }
        self.wear(1 + self.straying(new), entries);
    }
}
