//! A 2D bounding volume hierarchy (BVH) over curves, built by splitting at the median along the longer axis.
//!
//! Unlike a grid, it needs no cell size, so dense clusters and far outliers cost nothing extra. Overlapping pairs are
//! found by descending two subtrees at once.

use std::cmp::Ordering;
use std::ops::Range;

use super::curve::Curve;
use super::vector::RELATIVE_ERROR;
use crate::{Vec2, threads};

const LEAF_SIZE: usize = 12;
/// When the search for pairs reaches a subtree with this many nodes, it loads all of that subtree's curves into the
/// cache.
const PREFETCH_NODES: usize = 31;
/// Subtrees with fewer boxes than this are built and searched on one thread.
const PARALLEL_SIZE: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb2 {
    min: Vec2,
    max: Vec2,
}

impl Aabb2 {
    const EMPTY: Self = Self { min: Vec2::splat(f64::INFINITY), max: Vec2::splat(f64::NEG_INFINITY) };

    /// The bounding box of a curve, padded so that it holds every point that rounding could place on the curve.
    pub(super) fn around(curve: &Curve) -> Self {
        let [min, max] = curve.bounds().unwrap_or([Vec2::splat(-1e300), Vec2::splat(1e300)]);
        let scale = 8.0 * (max - min).max_abs() + min.max_abs();
        Self { min, max }.expanded(RELATIVE_ERROR * scale)
    }

    pub(super) fn at(point: Vec2) -> Self {
        Self { min: point, max: point }
    }

    pub(super) fn expanded(self, by: f64) -> Self {
        Self { min: self.min - Vec2::splat(by), max: self.max + Vec2::splat(by) }
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    pub(super) fn center(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    pub(super) fn size(&self) -> Vec2 {
        self.max - self.min
    }
}

#[derive(Clone, Debug)]
pub(super) struct CurveBvh {
    /// The box and the index of each curve, in the order of the leaves.
    items: Vec<(Aabb2, usize)>,
    /// The boxes of the nodes in depth-first order: a node, its first subtree, and then its second. All leaves are at
    /// the same depth, so the children of a node are found by arithmetic.
    nodes: Vec<Aabb2>,
}

/// A subtree, given by its ranges of nodes and items.
#[derive(Clone)]
struct Node<'a> {
    index: &'a CurveBvh,
    nodes: Range<usize>,
    items: Range<usize>,
}

/// A callback that tests the curves with two indices, and appends its results to a list.
pub(super) type Visit<'a, T> = &'a (dyn Fn(usize, usize, &mut Vec<T>) + Sync);

impl CurveBvh {
    pub(super) fn new(curves: &[Curve]) -> Self {
        let mut items: Vec<_> = curves.iter().map(Aabb2::around).zip(0..).collect();
        let mut nodes = vec![Aabb2::EMPTY; 2 * items.len().div_ceil(LEAF_SIZE).next_power_of_two() - 1];
        build(&mut items, &mut nodes);
        Self { items, nodes }
    }

    fn root(&self) -> Node<'_> {
        Node { index: self, nodes: 0..self.nodes.len(), items: 0..self.items.len() }
    }

    /// Whether `test` returns true for any item. Nodes and items whose boxes fail `may_contain` are skipped.
    pub(super) fn any(
        &self,
        may_contain: &dyn Fn(&Aabb2) -> bool,
        test: &mut dyn FnMut(usize) -> bool,
    ) -> bool {
        self.root().any(may_contain, test)
    }

    pub(super) fn for_each_overlapping(&self, area: Aabb2, visit: &mut dyn FnMut(usize)) {
        self.any(&|aabb| aabb.overlaps(&area), &mut |item| {
            visit(item);
            false
        });
    }

    /// Calls `visit` once for each pair of boxes that are within `reach` of each other, and returns what it
    /// collected.
    ///
    /// With `other`, a pair has one box from each BVH. Without it, both are from this one. `curves` must be the
    /// curves that this BVH was built from.
    pub(super) fn pairs<T: Send>(
        &self,
        curves: &[Curve],
        other: Option<&Self>,
        reach: f64,
        visit: Visit<'_, T>,
    ) -> Vec<T> {
        let (mut found, search) =
            (Vec::new(), PairSearch { curves, reach: reach * (1.0 + RELATIVE_ERROR), visit });
        match other {
            Some(other) => search.between_subtrees(&self.root(), &other.root(), &mut found),
            None => search.within_subtree(&self.root(), &mut found),
        }
        found
    }
}

fn build(items: &mut [(Aabb2, usize)], nodes: &mut [Aabb2]) {
    let Some((own, below)) = nodes.split_first_mut() else { return };
    if below.is_empty() {
        *own = items.iter().fold(Aabb2::EMPTY, |all, item| all.union(item.0));
        return;
    }
    // A sample of about 32 centres is enough to find the longer axis.
    let centers = items.iter().step_by(items.len() / 32 + 1).map(|item| item.0.center());
    let spread =
        centers.fold(Aabb2::EMPTY, |all, center| all.union(Aabb2 { min: center, max: center })).size();
    let (count, half) = (items.len(), items.len() / 2);
    let axis = usize::from(spread.y > spread.x);
    let key = |aabb: &Aabb2| if axis == 0 { aabb.min.x + aabb.max.x } else { aabb.min.y + aabb.max.y };
    items.select_nth_unstable_by(half, |a, b| key(&a.0).partial_cmp(&key(&b.0)).unwrap_or(Ordering::Equal));
    let (items, (first, second)) = (items.split_at_mut(half), below.split_at_mut(below.len() / 2));
    if count < PARALLEL_SIZE {
        build(items.0, first);
        build(items.1, second);
    } else {
        threads::join(|| build(items.0, first), || build(items.1, second));
    }
    *own = first[0].union(second[0]);
}

impl Node<'_> {
    fn aabb(&self) -> &Aabb2 {
        &self.index.nodes[self.nodes.start]
    }

    fn items(&self) -> &[(Aabb2, usize)] {
        &self.index.items[self.items.clone()]
    }

    fn children(&self) -> Option<[Self; 2]> {
        let (Self { index, nodes, items }, below) = (self, self.nodes.len() / 2);
        let (node, item) = (nodes.start + 1 + below, items.start + items.len() / 2);
        (below > 0).then_some([
            Self { index, nodes: nodes.start + 1..node, items: items.start..item },
            Self { index, nodes: node..nodes.end, items: item..items.end },
        ])
    }

    fn any(&self, may_contain: &dyn Fn(&Aabb2) -> bool, test: &mut dyn FnMut(usize) -> bool) -> bool {
        may_contain(self.aabb())
            && match self.children() {
                Some(children) => children.iter().any(|half| half.any(may_contain, test)),
                None => self.items().iter().any(|(aabb, item)| may_contain(aabb) && test(*item)),
            }
    }
}

struct PairSearch<'a, T> {
    curves: &'a [Curve],
    reach: f64,
    visit: Visit<'a, T>,
}

impl<T: Send> PairSearch<'_, T> {
    fn within_subtree(&self, node: &Node<'_>, found: &mut Vec<T>) {
        // Curves that are neighbours in the plane can be anywhere in memory. Reading them all at once lets their
        // cache misses overlap.
        if node.nodes.len() == PREFETCH_NODES {
            node.items().iter().for_each(|(_, item)| _ = std::hint::black_box(self.curves[*item]));
        }
        let Some([first, second]) = node.children() else {
            let items = node.items();
            return (1..items.len()).for_each(|next| self.scan(&items[next - 1], &items[next..], found));
        };
        self.for_children(node, found, &|half, found| self.within_subtree(half, found));
        self.between_subtrees(&first, &second, found);
    }

    fn between_subtrees(&self, a: &Node<'_>, b: &Node<'_>, found: &mut Vec<T>) {
        let area = b.aabb().expanded(self.reach);
        if !a.aabb().overlaps(&area) {
            return;
        }
        if b.nodes.len() > a.nodes.len() {
            self.for_children(b, found, &|half, found| self.between_subtrees(a, half, found));
        } else if a.nodes.len() > 1 {
            self.for_children(a, found, &|half, found| self.between_subtrees(half, b, found));
        } else {
            let near = a.items().iter().filter(|item| item.0.overlaps(&area));
            near.for_each(|item| self.scan(item, b.items(), found));
        }
    }

    fn scan(&self, (aabb, item): &(Aabb2, usize), others: &[(Aabb2, usize)], found: &mut Vec<T>) {
        let area = aabb.expanded(self.reach);
        for (_, other) in others.iter().filter(|other| other.0.overlaps(&area)) {
            (self.visit)(*item, *other, found);
        }
    }

    /// Runs `work` on both children of a node, in parallel if the node is large. The results are in the same order
    /// either way.
    fn for_children(
        &self,
        node: &Node<'_>,
        found: &mut Vec<T>,
        work: &(dyn Fn(&Node<'_>, &mut Vec<T>) + Sync),
    ) {
        let Some([first, second]) = node.children() else { return };
        if node.items.len() < PARALLEL_SIZE || rayon::current_num_threads() == 1 {
            work(&first, found);
            return work(&second, found);
        }
        let mut more = Vec::new();
        threads::join(|| work(&first, found), || work(&second, &mut more));
        found.append(&mut more);
    }
}
