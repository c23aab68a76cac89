//! The coordinates of grid cells, and box-shaped ranges of them.

pub(super) type CellCoords = [u16; 3];

/// The cells from `low` to `high`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellRange {
    pub(super) low: CellCoords,
    pub(super) high: CellCoords,
}

impl CellRange {
    pub(super) fn len(self) -> usize {
        let side = |axis: usize| usize::from(self.high[axis] - self.low[axis]) + 1;
        side(0) * side(1) * side(2)
    }

    #[inline]
    pub(super) fn intersects(self, other: Self) -> bool {
        (0..3).fold(true, |intersects, axis| {
            intersects & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        })
    }

    /// Whether `cell` is the lowest cell in the intersection of two ranges.
    #[inline]
    pub(super) fn is_first_shared_cell(self, other: Self, cell: CellCoords) -> bool {
        (0..3).fold(true, |first, axis| first & (self.low[axis].max(other.low[axis]) == cell[axis]))
    }

    #[inline]
    pub(super) fn for_each(self, mut visit: impl FnMut(CellCoords)) {
        let along = |axis: usize| u32::from(self.low[axis])..u32::from(self.high[axis]) + 1;
        for z in along(2) {
            for y in along(1) {
                for x in along(0) {
                    visit([x as u16, y as u16, z as u16]);
                }
            }
        }
    }
}
