//! The top-level index over a scene's instances: the TLAS, or a grid or an octree in its place. It holds boxes under
//! small integer keys, and is ready for queries after every change.
//!
//! # Contract
//!
//! Boxes are finite and not empty, with coordinates within 1e61. An entry without a box is visited by every walk. A
//! walk visits each entry at most once and allocates nothing. It never skips an entry on its layers that exact
//! arithmetic would visit with its box grown by [`INDEX_SLACK`] of its distance from the query's origin. It may visit
//! a few more, and its order is only roughly nearest first, so the visitor decides. The visitor returns the limit from
//! then on, or minus infinity to stop.

mod box_query;
mod entry;
mod grid;
mod node;
mod octree;
mod outliers;
mod stack;
#[cfg(test)]
mod tests;
mod tlas;
mod walk;

use fearless_simd::Level;

use crate::math::{Bounds, Vec3, lesser};
use box_query::{DistanceQuery, SweptBoxQuery};
use entry::Entry;
use grid::Grid;
use octree::Octree;
pub(super) use tlas::Tlas;
use walk::Walk;

/// With no more boxes than this, entering each costs a ray less than setting out through the TLAS.
const FEW_BOXES: usize = 2;

/// Walks treat a box as at least this much larger, relative to its distance from the query's origin.
pub(crate) const INDEX_SLACK: f64 = 1.0 / (1u64 << 28) as f64;

/// How a scene finds the objects near a query. Every kind gives the same answers, and sizes itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IndexKind {
    /// An eight-wide bounding volume hierarchy, which suits any scene.
    #[default]
    Tree,
    /// A uniform grid, for objects of one size that are spread evenly.
    Grid,
    /// A loose octree.
    Octree,
}

/// What the three kinds have in common. They hold the entries' loose boxes.
trait Structure {
    /// Forgets everything, and takes in every held entry.
    fn build(&mut self, entries: &[Entry]);
    fn insert(&mut self, key: u32, entries: &[Entry]);
    /// `old` is the loose box with which the entry was inserted.
    fn remove(&mut self, key: u32, old: Bounds, entries: &[Entry]);
    /// Follows an entry whose loose box has changed from `old`.
    fn relocate(&mut self, key: u32, old: Bounds, entries: &[Entry]) {
        self.remove(key, old, entries);
        self.insert(key, entries);
    }
}

#[derive(Clone, Debug)]
enum Kind {
    Tree(Tlas),
    Grid(Grid),
    Octree(Octree),
}

/// See the module's contract.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    entries: Vec<Entry>,
    /// How many entries have a box.
    len: usize,
    /// The keys of the `unbounded` entries that have none, and after them all the others if those are few.
    unculled: Vec<u32>,
    unbounded: usize,
    kind: Kind,
    /// Only a TLAS has these. An outlier's place in `entries` has its layers and no box, and `len` does not count it.
    core: Option<outliers::Core>,
    outliers: Option<Box<Self>>,
    level: Level,
}

impl Default for Index {
    fn default() -> Self {
        Self::new(IndexKind::default())
    }
}

impl Index {
    pub(crate) fn new(kind: IndexKind) -> Self {
        let kind = match kind {
            IndexKind::Tree => Kind::Tree(Tlas::default()),
            IndexKind::Grid => Kind::Grid(Grid::default()),
            IndexKind::Octree => Kind::Octree(Octree::default()),
        };
        Self {
            entries: Vec::new(),
            core: None,
            outliers: None,
            len: 0,
            unculled: Vec::new(),
            unbounded: 0,
            kind,
            level: super::simd::level(),
        }
    }

    /// Whether this is the kind that the ray kernels traverse themselves.
    #[inline(always)]
    pub(super) fn has_tlas(&self) -> bool {
        matches!(self.kind, Kind::Tree(_))
    }

    /// The entries that a ray visits without a box test. All others are in the [TLAS](Self::tlas), or are
    /// [outliers](Self::outliers).
    #[inline(always)]
    pub(super) fn unculled(&self) -> &[u32] {
        &self.unculled
    }

    /// `None` if every entry is [unculled](Self::unculled), or the index is of another kind.
    #[inline(always)]
    pub(super) fn tlas(&self) -> Option<&Tlas> {
        match &self.kind {
            Kind::Tree(tlas) if self.len > FEW_BOXES => Some(tlas),
            _ => None,
        }
    }

    fn list_few_boxes(&mut self) {
        self.unculled.truncate(self.unbounded);
        if let Kind::Tree(tlas) = &self.kind
            && self.len <= FEW_BOXES
        {
            tlas.list_keys(&mut self.unculled);
        }
    }

    /// Adds entries under keys that are not in use, each with its box, if it has one, and its layers.
    pub(crate) fn extend(&mut self, new: impl ExactSizeIterator<Item = (u32, Option<Bounds>, u32)>) {
        let rebuilds = new.len() > self.entries.len() / 2 && new.len() > 1;
        for (key, bounds, layers) in new {
            let Some(bounds) = bounds else {
                self.unculled.insert(self.unbounded, key);
                self.unbounded += 1;
                continue;
            };
            if self.is_outlier(bounds) {
                self.add_outlier(key, bounds, layers);
                continue;
            }
            let entry = grown(&mut self.entries, key, Entry::ABSENT);
            debug_assert!(!entry.is_held() && !bounds.is_empty());
            *entry = Entry { bounds, loose: bounds, layers };
            self.len += 1;
            if !rebuilds {
                self.kind.structure().insert(key, &self.entries);
            }
        }
        if rebuilds || self.needs_another_core() {
            self.choose_core();
            self.kind.structure().build(&self.entries);
        }
        self.list_few_boxes();
    }

    /// It does nothing unless the key is in use with a box.
    pub(crate) fn set_layers(&mut self, key: u32, layers: u32) {
        if let Some(entry) = self.entries.get_mut(key as usize) {
            entry.layers = layers;
            if let Kind::Tree(tlas) = &mut self.kind
                && entry.is_held()
            {
                tlas.set_layers(key, layers);
            }
        }
        if let Some(outliers) = &mut self.outliers {
            outliers.set_layers(key, layers);
        }
    }

    /// The key is in use, with a box.
    #[inline]
    pub(crate) fn update(&mut self, key: u32, bounds: Bounds) {
        let entry = &mut self.entries[key as usize];
        if entry.suits(bounds) {
            entry.bounds = bounds;
        } else {
            self.relocate(key, bounds);
        }
    }

    fn relocate(&mut self, key: u32, bounds: Bounds) {
        let (is_outlier, entry) = (self.is_outlier(bounds), &mut self.entries[key as usize]);
        debug_assert!(!bounds.is_empty());
        if is_outlier || !entry.is_held() {
            let layers = entry.layers;
            self.remove(key);
            return self.extend([(key, Some(bounds), layers)].into_iter());
        }
        let old = std::mem::replace(entry, entry.moved(bounds));
        self.kind.structure().relocate(key, old.loose, &self.entries);
    }

    /// The key is in use.
    pub(crate) fn remove(&mut self, key: u32) {
        if let Some(entry) = self.entries.get_mut(key as usize).filter(|entry| entry.is_held()) {
            let old = std::mem::replace(entry, Entry::ABSENT);
            self.len -= 1;
            self.kind.structure().remove(key, old.loose, &self.entries);
        } else if let Some(outliers) = &mut self.outliers
            && outliers.entries.get(key as usize).is_some_and(Entry::is_held)
        {
            outliers.remove(key);
        } else if let Some(place) = self.unculled[..self.unbounded].iter().position(|&other| other == key) {
            self.unbounded -= 1;
            self.unculled.swap(place, self.unbounded);
        }
        self.list_few_boxes();
    }

    /// Visits the entries that a box of half-size `half` touches as its centre moves along `origin + t direction`.
    /// Limits are values of `t`, and `near` may be minus infinity.
    pub(crate) fn along(
        &self,
        (origin, direction, half): (Vec3, Vec3, Vec3),
        [near, far]: [f64; 2],
        layers: Option<u32>,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        self.walk(|| SweptBoxQuery::new(origin, direction, half, near), far, layers, visit);
    }

    /// Visits the entries that are no farther from `point` than the limit, which starts at `radius`.
    pub(crate) fn around(
        &self,
        point: Vec3,
        radius: f64,
        layers: Option<u32>,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        self.walk(|| DistanceQuery(point), radius, layers, visit);
    }

    #[inline]
    fn walk<Q: grid::Search>(
        &self,
        query: impl FnOnce() -> Q,
        mut limit: f64,
        layers: Option<u32>,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        for &key in &self.unculled {
            if limit != f64::NEG_INFINITY {
                limit = lesser(visit(key), limit);
            }
        }
        let (has_boxes, outliers) = (self.unculled.len() < self.unbounded + self.len, self.outliers());
        if !has_boxes && outliers.is_none() {
            return;
        }
        let query = query();
        if let Some(outliers) = outliers {
            outliers.walk_boxes(&query, limit, layers, &mut |key| {
                limit = lesser(visit(key), limit);
                limit
            });
        }
        if has_boxes {
            self.walk_boxes(&query, limit, layers, visit);
        }
    }

    #[inline]
    fn walk_boxes<Q: grid::Search>(
        &self,
        query: &Q,
        limit: f64,
        layers: Option<u32>,
        visit: &mut dyn FnMut(u32) -> f64,
    ) {
        if limit == f64::NEG_INFINITY {
            return;
        }
        let mut walk = Walk { query, limit, layers, entries: &self.entries, visit };
        match &self.kind {
            Kind::Tree(tlas) => walk.descend(self.level, tlas),
            Kind::Grid(grid) => grid.search(&mut walk),
            Kind::Octree(octree) => walk.descend(self.level, octree),
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        let structure = match &self.kind {
            Kind::Tree(tree) => tree.memory_bytes(),
            Kind::Grid(grid) => grid.memory_bytes(),
            Kind::Octree(octree) => octree.memory_bytes(),
        };
        structure
            + bytes(&self.entries)
            + self.outliers.as_ref().map_or(0, |outliers| outliers.memory_bytes())
    }
}

impl Kind {
    fn structure(&mut self) -> &mut dyn Structure {
        match self {
            Self::Tree(tree) => tree,
            Self::Grid(grid) => grid,
            Self::Octree(octree) => octree,
        }
    }
}

fn bytes<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// A key's element of a table, which is lengthened with `filler` if need be.
fn grown<T: Clone>(table: &mut Vec<T>, key: u32, filler: T) -> &mut T {
    if table.len() <= key as usize {
        // Doubling would leave half of a large scene's table unused.
        if table.capacity() <= key as usize {
            table.reserve_exact(key as usize + 1 + table.len() / 8 - table.len());
        }
        table.resize(key as usize + 1, filler);
    }
    &mut table[key as usize]
}
