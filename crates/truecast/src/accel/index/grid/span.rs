//! Blocks of cells.

pub(super) type Cell = [u16; 3];

/// The cells from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) low: Cell,
    pub(super) high: Cell,
}

impl Span {
    pub(super) fn len(self) -> usize {
        let side = |axis: usize| usize::from(self.high[axis] - self.low[axis]) + 1;
        side(0) * side(1) * side(2)
    }

    #[inline]
    pub(super) fn meets(self, other: Self) -> bool {
        (0..3).fold(true, |meets, axis| {
            meets & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis])
        })
    }

    /// Whether `cell` is the lowest that two spans share.
    #[inline]
    pub(super) fn first_shares(self, other: Self, cell: Cell) -> bool {
        (0..3).fold(true, |first, axis| first & (self.low[axis].max(other.low[axis]) == cell[axis]))
    }

    #[inline]
    pub(super) fn for_each(self, mut visit: impl FnMut(Cell)) {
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
