//! A query in progress, and its descent through eight-wide nodes.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::box_query::{BoxQuery, EightBoxes};
use super::entry::Entry;
use super::node::{ROOT, Target, WIDTH, lanes};
use super::stack::{SortedStack, Space};
use crate::accel::dispatch;
use crate::accel::prefetch::prefetch;
use crate::math::lesser;

/// A node as a walk sees it.
pub(super) struct NodeView<'a, S: Simd> {
    pub(super) boxes: EightBoxes<S>,
    /// Each is a packed [`Target`].
    pub(super) children: &'a [u32; WIDTH],
    /// A bit for each lane that is in use, and may have something on the walk's layers.
    pub(super) lanes: u8,
    /// The entries that it holds outside its lanes.
    pub(super) residents: &'a [u32],
}

/// The TLAS or the octree.
pub(super) trait Hierarchy {
    fn view<S: Simd>(&self, simd: S, number: u32, layers: Option<u32>) -> NodeView<'_, S>;
    /// Starts to fetch a node.
    fn prefetch(&self, number: u32);
}

pub(super) struct Walk<'a, P> {
    pub(super) query: &'a P,
    pub(super) limit: f64,
    pub(super) layers: Option<u32>,
    pub(super) entries: &'a [Entry],
    pub(super) visit: &'a mut dyn FnMut(u32) -> f64,
}

impl<P: BoxQuery> Walk<'_, P> {
    /// Visits an entry whose loose box was met, if its own box is met too.
    #[inline(always)]
    pub(super) fn offer(&mut self, key: u32) {
        let entry = &self.entries[key as usize];
        if self.layers.is_none_or(|layers| entry.layers & layers != 0)
            && self.query.meets(entry.bounds, self.limit)
        {
            self.limit = lesser((self.visit)(key), self.limit);
        }
    }

    /// The hierarchy is not empty.
    pub(super) fn descend(&mut self, level: Level, hierarchy: &impl Hierarchy) {
        dispatch!(level, simd => self.descend_with(simd, hierarchy));
    }

    #[inline(always)]
    fn descend_with<S: Simd, H: Hierarchy>(&mut self, simd: S, hierarchy: &H) {
        let mut space = Space::new();
        let mut stack = SortedStack::new(&mut space, Target::Node(ROOT));
        while let Some(child) = stack.pop_within(self.limit) {
            match child {
                Target::Entry(key) => self.offer(key),
                Target::Node(number) => {
                    let node = hierarchy.view(simd, number, self.layers);
                    for &key in node.residents {
                        self.offer(key);
                    }
                    let (meets, reach) = self.query.meets_eight(simd, &node.boxes, self.limit);
                    let meets = meets.to_bitmask() as u8 & node.lanes;
                    stack.push_sorted(node.children, reach, meets);
                    // A large scene has left the cache by the time that all of it has been moved.
                    for lane in lanes(meets) {
                        match Target::unpack(node.children[lane]) {
                            Target::Entry(key) => fetch(&self.entries[key as usize].bounds),
                            Target::Node(number) => hierarchy.prefetch(number),
                        }
                    }
                }
            }
        }
    }
}

/// Starts to fetch every cache line of `value`, on x86-64 alone.
#[inline(always)]
pub(super) fn fetch<T>(value: &T) {
    if cfg!(target_arch = "x86_64") {
        for line in 0..(size_of::<T>() + 63 - align_of::<T>().min(63)).div_ceil(64) {
            prefetch(
                std::ptr::from_ref(value).cast::<u8>().wrapping_add((64 * line).min(size_of::<T>() - 1)),
            );
        }
    }
}
