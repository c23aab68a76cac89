//! Keeps the TLAS's `f32` frame around its entries as they come, go and wander.
//!
//! `f32` is finest near zero, so the frame is centred on the median entry, and a stray one far away costs the others no
//! digits. A ray's padding grows with the frame, though: boxes under about 1e-8 of the frame are not culled, which
//! is why `outliers.rs` keeps the farthest entries out.

use super::Tlas;
use super::build::Item;
use crate::accel::frame::{Frame, Padding};
use crate::accel::index::INDEX_SLACK;
use crate::accel::index::entry::{Entry, held};
use crate::accel::index::node::{Link, ROOT, Target, lanes};
use crate::accel::index::outliers::{median_center, reach};
use crate::accel::node::padded_box;
use crate::math::{Bounds, Vec3};

/// The frame reaches this many times as far as its entries, so that it seldom has to grow.
const HEADROOM: f64 = 2.0;

/// A box is imprecise if it is smaller than this share of its distance from the frame's centre, or than the second
/// share of the frame. Rounding and padding then add several per cent to it.
const FINEST_AT_DISTANCE: f64 = 1.0 / (1 << 16) as f64;
const FINEST_IN_FRAME: f64 = 1.0 / (1 << 20) as f64;

/// Keeps planes clear of the subnormal numbers, where padding in proportion would round away.
const LEAST_PADDING: f64 = 1e-30;

/// A local ray strays from the world's by up to [`INDEX_SLACK`] of the Euclidean distance.
const PADDING: Padding = Padding { length: 0.0, per_distance: 2.0 * INDEX_SLACK };

pub(super) fn best_frame(entries: &[Entry]) -> Frame {
    let center = median_center(entries);
    let reach = held(entries).map(|(_, bounds)| reach(center, bounds)).fold(0.0, f64::max);
    Frame::new(center, HEADROOM * reach, PADDING)
}

/// In how many of the two ways a box in a frame is imprecise.
fn imprecision(bounds: Bounds) -> usize {
    let size = bounds.size().max_abs();
    usize::from(size < bounds.magnitude().max_abs() * FINEST_AT_DISTANCE)
        + usize::from(size < FINEST_IN_FRAME)
}

fn total_imprecision(frame: &Frame, entries: &[Entry]) -> usize {
    held(entries)
        .map(|(_, it)| imprecision(Bounds { min: frame.enter(it.min), max: frame.enter(it.max) }))
        .sum()
}

impl Tlas {
    /// An entry as a node holds it.
    #[inline]
    pub(super) fn leaf(&self, key: u32, entry: &Entry) -> Item {
        let corner = |corner: Vec3, padding: f64| {
            (self.frame.enter(corner) + Vec3::splat(padding)).to_array().map(|it| it as f32)
        };
        let [min, max] =
            padded_box(corner(entry.loose.min, -LEAST_PADDING), corner(entry.loose.max, LEAST_PADDING));
        Item {
            child: Target::Entry(key),
            bounds: Bounds { min: min.into(), max: max.into() },
            layers: entry.layers,
        }
    }

    /// Whether an entry is well within the frame.
    #[inline]
    pub(super) fn frames(&self, entry: &Entry) -> bool {
        reach(self.frame.center, entry.loose) * self.frame.scale <= 0.99
    }

    /// Makes room for an entry that is not in the tree.
    pub(super) fn grow_frame(&mut self, entry: &Entry, entries: &[Entry]) {
        self.frame = Frame::new(self.frame.center, HEADROOM * reach(self.frame.center, entry.loose), PADDING);
        self.refit(ROOT, entries);
    }

    /// Works out every box below a node afresh.
    fn refit(&mut self, number: u32, entries: &[Entry]) {
        for link in lanes(self.info(number).used).map(|lane| Link::new(number, lane)) {
            let item = match self.child(link) {
                Target::Entry(key) => self.leaf(key, &entries[key as usize]),
                Target::Node(child) => {
                    self.refit(child, entries);
                    self.whole(child)
                }
            };
            self.set_bounds(link, item.bounds);
        }
    }

    /// Notes the insertion of a box, and says whether another frame would be much more precise. That is
    /// only looked into after imprecise insertions in proportion to the scene's size.
    pub(super) fn needs_another_frame(&mut self, inserted: Bounds, entries: &[Entry]) -> bool {
        self.imprecise_insertions += u32::from(imprecision(inserted) > 0);
        if self.imprecise_insertions <= self.info(ROOT).subtree.entries / 2 {
            return false;
        }
        self.imprecise_insertions = 0;
        3 * total_imprecision(&best_frame(entries), entries) < 2 * total_imprecision(&self.frame, entries)
    }
}
