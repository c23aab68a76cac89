//! The children of TLAS nodes in the form that builds and updates handle, and the cost of their boxes.

use std::ops::Range;

use crate::accel::index::link::NodeOrProxy;
use crate::accel::index::proxy::side_sum;
use crate::math::Bounds;

/// A proxy or a finished subtree, with the box and layer mask that its parent stores for it.
#[derive(Clone, Copy)]
pub(super) struct TlasChild {
    pub(super) child: NodeOrProxy,
    /// The box in the TLAS's frame. Its coordinates are exactly representable in `f32`.
    pub(super) bounds: Bounds,
    pub(super) layers: u32,
}

pub(super) fn union(items: &[TlasChild]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, item| all.union(item.bounds))
}

/// A contiguous range of an array of children, and the box around them.
pub(super) struct ChildGroup {
    pub(super) range: Range<usize>,
    pub(super) bounds: Bounds,
}

/// An estimate, up to a constant factor, of how likely a query is to reach a box. It is used in place of the
/// surface area, which is zero for points on a line.
#[inline]
pub(super) fn cost(bounds: Bounds) -> f64 {
    side_sum(bounds) * side_sum(bounds)
}
