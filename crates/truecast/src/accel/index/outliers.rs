//! Keeps boxes that are very far from the rest, or very large, out of the TLAS.
//!
//! A ray's padding in the TLAS grows with its `f32` frame, so one object parked at 1e9 would have every ray meet every
//! box. Such outliers go into an octree, whose boxes are `f64`, and a query walks both.

use super::entry::{Entry, held};
use super::{Index, IndexKind, Kind, grown};
use crate::math::{Bounds, Vec3};

/// With fewer boxes than this it matters little if a ray meets them all.
const FEWEST_BOXES: usize = 32;

/// An outlier reaches this many times as far from the median centre as the median box does. Up to there, the padding
/// stays within about a hundredth of the latter.
const FARTHEST: f64 = (1 << 17) as f64;

/// The cube that the TLAS keeps to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Core {
    center: Vec3,
    reach: f64,
}

/// How far a box goes from a point, along any axis.
pub(super) fn reach(center: Vec3, bounds: Bounds) -> f64 {
    (bounds.max - center).max(center - bounds.min).max_abs()
}

/// The median of the held boxes' centres, along each axis.
pub(super) fn median_center(entries: &[Entry]) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| median(entries, |bounds| bounds.center()[axis])))
}

fn median(entries: &[Entry], measure: impl Fn(Bounds) -> f64) -> f64 {
    let mut values: Vec<_> = held(entries).map(|(_, bounds)| measure(bounds)).collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

impl Index {
    /// The index of the outliers, if there are any.
    #[inline(always)]
    pub(in crate::accel) fn outliers(&self) -> Option<&Self> {
        self.outliers.as_deref().filter(|outliers| outliers.len > 0)
    }

    #[inline]
    pub(super) fn is_outlier(&self, bounds: Bounds) -> bool {
        self.core.is_some_and(|core| reach(core.center, bounds) > core.reach)
    }

    pub(super) fn add_outlier(&mut self, key: u32, bounds: Bounds, layers: u32) {
        *grown(&mut self.entries, key, Entry::ABSENT) = Entry { layers, ..Entry::ABSENT };
        let outliers = self.outliers.get_or_insert_with(|| Box::new(Self::new(IndexKind::Octree)));
        outliers.extend([(key, Some(bounds), layers)].into_iter());
    }

    /// Whether there are boxes enough to choose a core for the first time, or most are now outside it.
    pub(super) fn needs_another_core(&self) -> bool {
        match self.core {
            None => self.len >= FEWEST_BOXES && matches!(self.kind, Kind::Tree(_)),
            Some(_) => self.outliers().is_some_and(|outliers| outliers.len > 2 * self.len),
        }
    }

    /// Sorts all the boxes into outliers and others afresh. The structure has to be built after it.
    pub(super) fn choose_core(&mut self) {
        if let Some(outliers) = self.outliers.take() {
            for (key, _) in held(&outliers.entries) {
                let entry = &mut self.entries[key as usize];
                *entry = Entry { layers: entry.layers, ..outliers.entries[key as usize] };
            }
            self.len += outliers.len;
        }
        self.core = None;
        if !self.needs_another_core() {
            return;
        }
        let center = median_center(&self.entries);
        let reach = FARTHEST * median(&self.entries, |bounds| reach(center, bounds));
        self.core = Some(Core { center, reach });
        let beyond: Vec<_> = held(&self.entries).filter(|&(_, loose)| self.is_outlier(loose)).collect();
        for (key, _) in beyond {
            let Entry { bounds, layers, .. } = self.entries[key as usize];
            self.len -= 1;
            self.add_outlier(key, bounds, layers);
        }
    }
}
