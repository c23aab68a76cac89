//! Splits a group of the TLAS's children in two, by a binned surface area heuristic (Wald, 2007) or at the
//! median.

use super::child::{ChildGroup, TlasChild, cost, union};
use crate::accel::index::link::WIDTH;
use crate::accel::index::proxy::side_sum;
use crate::math::Bounds;

const BINS: usize = 8;

#[derive(Clone, Copy)]
struct ChildBin {
    bounds: Bounds,
    count: usize,
}

impl ChildBin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    fn with(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// The cost counts nodes and not items, because a query tests the eight items of a node at once.
    fn cost(self) -> f64 {
        cost(self.bounds) * self.count.div_ceil(WIDTH) as f64
    }
}

/// Applies the cheapest split between bins along the longest axis of the items' centres. Returns `None` if
/// they all fall in one bin.
///
/// An item that is nearly as large as the whole group would inflate either side, so such items get an extra
/// bin at the end.
pub(super) fn split_by_cost(items: &mut [TlasChild], group: &ChildGroup) -> Option<[ChildGroup; 2]> {
    let items = &mut items[group.range.clone()];
    let centers: Bounds = items.iter().map(|item| item.bounds.center()).collect();
    let axis = centers.size().longest_axis();
    let (scale, large) = (BINS as f64 / centers.size()[axis], 0.6 * side_sum(group.bounds));
    let bin_of = |item: &TlasChild| {
        let along = ((item.bounds.center()[axis] - centers.min[axis]) * scale) as u32;
        if side_sum(item.bounds) > large { BINS } else { (along as usize).min(BINS - 1) }
    };
    let mut bins = [ChildBin::EMPTY; BINS + 1];
    for item in items.iter() {
        let bin = &mut bins[bin_of(item)];
        *bin = bin.with(ChildBin { bounds: item.bounds, count: 1 });
    }

    let mut suffixes = bins;
    for at in (0..BINS).rev() {
        suffixes[at] = suffixes[at].with(suffixes[at + 1]);
    }
    let (mut before, mut best) = (ChildBin::EMPTY, None);
    for at in 1..=BINS {
        before = before.with(bins[at - 1]);
        let cost = before.cost() + suffixes[at].cost();
        if before.count > 0 && suffixes[at].count > 0 && best.is_none_or(|(least, _, _)| cost < least) {
            best = Some((cost, at, before));
        }
    }
    let (_, first_upper_bin, before) = best?;

    let mut middle = 0;
    for at in 0..items.len() {
        let goes_first = bin_of(&items[at]) < first_upper_bin;
        items.swap(middle, at);
        middle += usize::from(goes_first);
    }
    Some(halves(group, middle, before.bounds, suffixes[first_upper_bin].bounds))
}

/// Splits a group into halves of equal size along the longest axis of its box.
pub(super) fn split_at_median(items: &mut [TlasChild], group: &ChildGroup) -> [ChildGroup; 2] {
    let items = &mut items[group.range.clone()];
    let (middle, axis) = (items.len() / 2, group.bounds.size().longest_axis());
    items.select_nth_unstable_by(middle, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
    halves(group, middle, union(&items[..middle]), union(&items[middle..]))
}

fn halves(group: &ChildGroup, count: usize, first: Bounds, second: Bounds) -> [ChildGroup; 2] {
    let middle = group.range.start + count;
    [
        ChildGroup { range: group.range.start..middle, bounds: first },
        ChildGroup { range: middle..group.range.end, bounds: second },
    ]
}
