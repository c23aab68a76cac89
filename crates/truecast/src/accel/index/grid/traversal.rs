//! Traversal of the uniform grid, along a ray or outward from a point.
//!
//! A proxy is listed in many cells but must be visited only once. Each traversal keeps a range of cells whose
//! proxies have all been tested, and extends it step by step. A proxy in the new cells is skipped if it also
//! touches the old range, and otherwise is tested only in the lowest new cell that lists it. So a query needs
//! no mailbox or set of visited keys.

use super::Grid;
use super::cell_range::CellRange;
use crate::accel::index::box_query::{BoxQuery, DistanceQuery, GROWTH, SweptBoxQuery};
use crate::accel::index::traversal::IndexTraversal;
use crate::math::{Bounds, Vec3, greater, lesser};

/// A query that knows in which order to go through the cells of a grid.
pub(in crate::accel::index) trait GridQuery: BoxQuery + Sized {
    /// Tests the proxies in every cell that the query may reach. `extent` contains the grid's corner and
    /// every listed proxy.
    fn traverse(traversal: &mut IndexTraversal<Self>, grid: &Grid, extent: Bounds);
}

impl Grid {
    pub(in crate::accel::index) fn traverse<P: GridQuery>(&self, traversal: &mut IndexTraversal<P>) {
        self.oversized.iter().for_each(|&key| traversal.test_proxy(key));
        if let Some(extent) =
            self.extent.filter(|&extent| traversal.query.intersects(extent, traversal.limit))
        {
            P::traverse(traversal, self, extent);
        }
    }

    /// Tests, once each, the proxies that touch the cells of `new` and none of the cells of `done`.
    #[inline]
    fn scan(&self, traversal: &mut IndexTraversal<impl BoxQuery>, new: CellRange, done: Option<CellRange>) {
        new.for_each(|cell| {
            for item in &self.cells[self.offset(cell)] {
                if item.range.is_first_shared_cell(new, cell)
                    & !done.is_some_and(|done| done.intersects(item.range))
                {
                    traversal.test_proxy(item.key);
                }
            }
        });
    }
}

impl GridQuery for DistanceQuery {
    /// Searches growing cubes around the point. The depth to which they reach into the grid doubles each
    /// time, so the number of cells read is within a constant factor of the number needed.
    fn traverse(traversal: &mut IndexTraversal<Self>, grid: &Grid, extent: Bounds) {
        let (gap, whole) = (traversal.query.lower_bound(extent), grid.range(extent));
        let (mut depth, mut done) = (0.5 / grid.cells_per_unit, None);
        loop {
            let radius = lesser(gap + depth, traversal.limit);
            // Rounding is monotonic, so it cannot move a side of this cube past a side of a proxy's box.
            let new =
                grid.range(Bounds::around(traversal.query.0, Vec3::splat(radius * (1.0 + 2.0 * GROWTH))));
            if done != Some(new) {
                grid.scan(traversal, new, done);
            }
            let is_whole =
                (0..3).all(|axis| new.low[axis] <= whole.low[axis] && whole.high[axis] <= new.high[axis]);
            if radius >= traversal.limit || is_whole {
                return;
            }
            (depth, done) = (2.0 * depth, Some(new));
        }
    }
}

impl GridQuery for SweptBoxQuery {
    /// The 3D DDA of Amanatides and Woo ("A Fast Voxel Traversal Algorithm for Ray Tracing", 1987), extended
    /// to a moving box. A ray is treated as a box as wide as its rounding margin. Whenever a leading face of
    /// the box crosses into a new layer of cells, that layer is scanned.
    fn traverse(traversal: &mut IndexTraversal<Self>, grid: &Grid, extent: Bounds) {
        let ray = traversal.query;
        let (mut time, end) = ray.clip(extent, traversal.limit);
        let velocity = ray.direction * grid.cells_per_unit;
        let center = (ray.origin - grid.corner) * grid.cells_per_unit;
        let half = (ray.half + Vec3::splat(ray.growth(extent))) * grid.cells_per_unit;
        let low_at =
            |axis: usize, time| grid.cell_along(axis, center[axis] - half[axis] + velocity[axis] * time);
        let high_at =
            |axis: usize, time| grid.cell_along(axis, center[axis] + half[axis] + velocity[axis] * time);
        let time_per_cell = [0, 1, 2].map(|axis| 1.0 / velocity[axis]);
        let next_crossing = |axis: usize, block: &CellRange| match velocity[axis] > 0.0 {
            true if block.high[axis] < grid.last[axis] => {
                (f64::from(block.high[axis] + 1) - half[axis] - center[axis]) * time_per_cell[axis]
            }
            false if block.low[axis] > 0 => {
                (f64::from(block.low[axis]) + half[axis] - center[axis]) * time_per_cell[axis]
            }
            _ => f64::INFINITY,
        };

        let mut block = CellRange {
            low: [0, 1, 2].map(|axis| low_at(axis, time)),
            high: [0, 1, 2].map(|axis| high_at(axis, time)),
        };
        let mut crossings = [0, 1, 2].map(|axis| next_crossing(axis, &block));
        grid.scan(traversal, block, None);
        loop {
            let axis = usize::from(crossings[1] < crossings[0]);
            let axis = if crossings[2] < crossings[axis] { 2 } else { axis };
            time = greater(time, crossings[axis]);
            if time > lesser(end, traversal.limit) {
                return;
            }
            // Drop the cells that the box's trailing faces have left.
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
            grid.scan(traversal, layer, Some(done));
        }
    }
}
