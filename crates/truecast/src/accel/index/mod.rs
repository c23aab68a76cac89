//! The index over a scene's objects.

use crate::math::{Bounds, Vec3};

use super::Beam;

/// Walks may treat a box as this much larger, relative to its distance from the ray's origin, and no smaller.
pub(crate) const INDEX_SLACK: f64 = 1.0 / (1u64 << 28) as f64;

/// Finite, non-empty boxes under small keys, which the scene reuses. Coordinates are within 1e61.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    entries: Vec<(u32, Bounds)>,
}

impl Index {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn insert(&mut self, key: u32, bounds: Bounds) {
        self.entries.push((key, bounds));
    }

    pub(crate) fn extend(&mut self, entries: &[(u32, Bounds)]) {
        self.entries.extend_from_slice(entries);
    }

    pub(crate) fn update(&mut self, key: u32, bounds: Bounds) {
        self.remove(key);
        self.insert(key, bounds);
    }

    pub(crate) fn remove(&mut self, key: u32) {
        self.entries.retain(|entry| entry.0 != key);
    }

    /// Visits, once each, at least the entries whose boxes, grown by `half`, the beam touches. `near` may be
    /// minus infinity. `visit` returns the parameter beyond which nothing matters, or minus infinity to stop.
    pub(crate) fn along(&self, _beam: &Beam, _half: Vec3, visit: &mut dyn FnMut(u32) -> f64) {
        for &(key, _) in &self.entries {
            if visit(key) == f64::NEG_INFINITY {
                return;
            }
        }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(u32, Bounds)>()
    }
}
