//! An entry's box, and the loose box around it that lets most moves leave the structure alone.

use crate::math::{Bounds, Vec3, lesser};

/// A loose box has room for this many more moves like the last one,
const MOVES_AHEAD: f64 = 32.0;
/// but reaches ahead by no more than this share of the box's longest side,
const MOST_LEAD: f64 = 0.4;
/// and swells all round, for turning, by no more than this share.
const MOST_SWELL: f64 = 0.05;
/// An entry that has shrunk until its loose box is this many times its size gets a new one.
const MOST_SLACK: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) bounds: Bounds,
    /// Holds `bounds`, and is no larger until the entry moves.
    pub(super) loose: Bounds,
    pub(super) layers: u32,
}

impl Entry {
    pub(super) const ABSENT: Self = Self { bounds: Bounds::EMPTY, loose: Bounds::EMPTY, layers: 0 };

    pub(super) fn is_held(&self) -> bool {
        !self.loose.is_empty()
    }

    /// Whether the loose box will do for a new box.
    #[inline]
    pub(super) fn suits(&self, bounds: Bounds) -> bool {
        holds(self.loose, bounds) & (side_sum(self.loose) <= MOST_SLACK * side_sum(bounds))
    }

    /// This entry with a new box, and a new loose box that expects the same move again.
    pub(super) fn moved(self, bounds: Bounds) -> Self {
        let side = bounds.size().max_abs();
        let step = bounds.center() - self.bounds.center();
        if step.max_abs() > MOST_LEAD * side {
            // No room that it could be given would hold its next move.
            return Self { bounds, loose: bounds, ..self };
        }
        // With no step the quotient is infinite or NaN, and `lesser` takes its second argument.
        let lead = step * lesser(MOST_LEAD * side / step.max_abs(), MOVES_AHEAD);
        let resizing = (bounds.size() - self.bounds.size()).max_abs();
        let swell = Vec3::splat(lesser(MOVES_AHEAD * resizing, MOST_SWELL * side));
        let min = bounds.min + lead.min(Vec3::ZERO) - swell;
        Self { bounds, loose: Bounds { min, max: bounds.max + lead.max(Vec3::ZERO) + swell }, ..self }
    }
}

/// The keys and loose boxes of the entries that exist.
pub(super) fn held(entries: &[Entry]) -> impl Iterator<Item = (u32, Bounds)> {
    (0..).zip(entries).filter(|(_, entry)| entry.is_held()).map(|(key, entry)| (key, entry.loose))
}

#[inline]
pub(super) fn holds(outer: Bounds, inner: Bounds) -> bool {
    (0..3).fold(true, |holds, axis| {
        holds & (outer.min[axis] <= inner.min[axis]) & (inner.max[axis] <= outer.max[axis])
    })
}

/// The sum of a box's sides.
#[inline]
pub(super) fn side_sum(bounds: Bounds) -> f64 {
    let size = bounds.max - bounds.min;
    size.x + size.y + size.z
}
