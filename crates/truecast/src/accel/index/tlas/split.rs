//! Splits a group of items in two.

use super::build::{Group, Item, union};
use super::cost;
use crate::accel::index::entry::side_sum;
use crate::accel::index::node::WIDTH;
use crate::math::Bounds;

const BINS: usize = 8;

#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    fn with(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count }
    }

    /// Eight items cost a query no more than one, as they share a node.
    fn cost(self) -> f64 {
        cost(self.bounds) * self.count.div_ceil(WIDTH) as f64
    }
}

/// The cheapest split between bins along the centres' longest axis (Wald 2007), or `None` if there is none.
///
/// Items nearly as large as the group would spoil either side, so they have a last bin of their own.
pub(super) fn split_by_cost(items: &mut [Item], group: &Group) -> Option<[Group; 2]> {
    let items = &mut items[group.range.clone()];
    let centers: Bounds = items.iter().map(|item| item.bounds.center()).collect();
    let axis = centers.size().longest_axis();
    let (scale, large) = (BINS as f64 / centers.size()[axis], 0.6 * side_sum(group.bounds));
    let bin_of = |item: &Item| {
        let along = ((item.bounds.center()[axis] - centers.min[axis]) * scale) as u32;
        if side_sum(item.bounds) > large { BINS } else { (along as usize).min(BINS - 1) }
    };
    let mut bins = [Bin::EMPTY; BINS + 1];
    for item in items.iter() {
        let bin = &mut bins[bin_of(item)];
        *bin = bin.with(Bin { bounds: item.bounds, count: 1 });
    }

    let mut from = bins;
    for at in (0..BINS).rev() {
        from[at] = from[at].with(from[at + 1]);
    }
    let (mut before, mut best) = (Bin::EMPTY, None);
    for at in 1..=BINS {
        before = before.with(bins[at - 1]);
        let cost = before.cost() + from[at].cost();
        if before.count > 0 && from[at].count > 0 && best.is_none_or(|(least, _, _)| cost < least) {
            best = Some((cost, at, before));
        }
    }
    let (_, cut, before) = best?;

    let mut middle = 0;
    for at in 0..items.len() {
        let goes_first = bin_of(&items[at]) < cut;
        items.swap(middle, at);
        middle += usize::from(goes_first);
    }
    Some(halves(group, middle, before.bounds, from[cut].bounds))
}

pub(super) fn split_at_median(items: &mut [Item], group: &Group) -> [Group; 2] {
    let items = &mut items[group.range.clone()];
    let (middle, axis) = (items.len() / 2, group.bounds.size().longest_axis());
    items.select_nth_unstable_by(middle, |a, b| a.bounds.center()[axis].total_cmp(&b.bounds.center()[axis]));
    halves(group, middle, union(&items[..middle]), union(&items[middle..]))
}

fn halves(group: &Group, count: usize, first: Bounds, second: Bounds) -> [Group; 2] {
    let middle = group.range.start + count;
    [
        Group { range: group.range.start..middle, bounds: first },
        Group { range: middle..group.range.end, bounds: second },
    ]
}
