//! The grid's walks.
//!
//! Each keeps a block of cells whose entries have all been offered, and extends it. An entry in the new cells is
//! offered unless it also touches the old block, and then only in the first new cell that lists it. So none is
//! offered twice, and no query needs memory of what it has seen.

use super::Grid;
use super::span::Span;
use crate::accel::index::box_query::{BoxQuery, DistanceQuery, GROWTH, SweptBoxQuery};
use crate::accel::index::walk::Walk;
use crate::math::{Bounds, Vec3, greater, lesser};

/// The order in which a kind of query goes through cells.
pub(in crate::accel::index) trait Search: BoxQuery + Sized {
    /// `extent` holds the grid's corner and every listed entry.
    fn search(walk: &mut Walk<Self>, grid: &Grid, extent: Bounds);
}

impl Grid {
    pub(in crate::accel::index) fn search<P: Search>(&self, walk: &mut Walk<P>) {
        self.oversized.iter().for_each(|&key| walk.offer(key));
        if let Some(extent) = self.extent.filter(|&extent| walk.query.meets(extent, walk.limit)) {
            P::search(walk, self, extent);
        }
    }

    #[inline]
    fn scan(&self, walk: &mut Walk<impl BoxQuery>, new: Span, done: Option<Span>) {
        new.for_each(|cell| {
            for listing in &self.cells[self.offset(cell)] {
                if listing.span.first_shares(new, cell) & !done.is_some_and(|done| done.meets(listing.span)) {
                    walk.offer(listing.key);
                }
            }
        });
    }
}

impl Search for DistanceQuery {
    /// Searches cubes that double in depth, so the cells read are a bounded multiple of those needed.
    fn search(walk: &mut Walk<Self>, grid: &Grid, extent: Bounds) {
        let (gap, whole) = (walk.query.reach(extent), grid.span(extent));
        let (mut depth, mut done) = (0.5 / grid.cells_per_unit, None);
        loop {
            let radius = lesser(gap + depth, walk.limit);
            // Rounding is monotonic, so it cannot move this cube's side across an entry's.
            let new = grid.span(Bounds::around(walk.query.0, Vec3::splat(radius * (1.0 + 2.0 * GROWTH))));
            if done != Some(new) {
                grid.scan(walk, new, done);
            }
            let is_whole =
                (0..3).all(|axis| new.low[axis] <= whole.low[axis] && whole.high[axis] <= new.high[axis]);
            if radius >= walk.limit || is_whole {
                return;
            }
            (depth, done) = (2.0 * depth, Some(new));
        }
    }
}

impl Search for SweptBoxQuery {
    /// Amanatides and Woo's stepping (1987), for a moving box: a ray is one as wide as its growth. Each time a
    /// leading face crosses into a new layer of cells, that layer is scanned.
    fn search(walk: &mut Walk<Self>, grid: &Grid, extent: Bounds) {
        let ray = walk.query;
        let (mut time, end) = ray.passage(extent, walk.limit);
        let velocity = ray.direction * grid.cells_per_unit;
        let center = (ray.origin - grid.corner) * grid.cells_per_unit;
        let half = (ray.half + Vec3::splat(ray.growth(extent))) * grid.cells_per_unit;
        let low_at =
            |axis: usize, time| grid.cell_along(axis, center[axis] - half[axis] + velocity[axis] * time);
        let high_at =
            |axis: usize, time| grid.cell_along(axis, center[axis] + half[axis] + velocity[axis] * time);
        let pace = [0, 1, 2].map(|axis| 1.0 / velocity[axis]);
        let next_crossing = |axis: usize, block: &Span| match velocity[axis] > 0.0 {
            true if block.high[axis] < grid.last[axis] => {
                (f64::from(block.high[axis] + 1) - half[axis] - center[axis]) * pace[axis]
            }
            false if block.low[axis] > 0 => {
                (f64::from(block.low[axis]) + half[axis] - center[axis]) * pace[axis]
            }
            _ => f64::INFINITY,
        };

        let mut block = Span {
            low: [0, 1, 2].map(|axis| low_at(axis, time)),
            high: [0, 1, 2].map(|axis| high_at(axis, time)),
        };
        let mut crossings = [0, 1, 2].map(|axis| next_crossing(axis, &block));
        grid.scan(walk, block, None);
        loop {
            let axis = usize::from(crossings[1] < crossings[0]);
            let axis = if crossings[2] < crossings[axis] { 2 } else { axis };
            time = greater(time, crossings[axis]);
            if time > lesser(end, walk.limit) {
                return;
            }
            for axis in 0..3 {
                if velocity[axis] > 0.0 {
                    block.low[axis] = low_at(axis, time).min(block.high[axis]);
                } else {
                    block.high[axis] = high_at(axis, time).max(block.low[axis]);
                }
            }
            let (done, mut layer) = (block, block);
            if velocity[axis] > 0.0 {
                block.high[axis] += 1;
                (layer.low[axis], layer.high[axis]) = (block.high[axis], block.high[axis]);
            } else {
                block.low[axis] -= 1;
                (layer.low[axis], layer.high[axis]) = (block.low[axis], block.low[axis]);
            }
            crossings[axis] = next_crossing(axis, &block);
            grid.scan(walk, layer, Some(done));
        }
    }
}
