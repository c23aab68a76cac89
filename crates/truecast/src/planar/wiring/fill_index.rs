//! A spatial index over the regions of filled obstacles.

use std::collections::BTreeMap;

use super::item::Item;
use crate::Vec2;
use crate::planar::Curve;
use crate::planar::bvh::CurveBvh;

/// The bounding box of each region that items [bound](Item::fill).
#[derive(Clone, Debug)]
pub(super) struct FillIndex {
    /// For each indexed box, the first item on the region's boundary and the length of the box's diagonal.
    pub(super) regions: Vec<(usize, f64)>,
    pub(super) index: CurveBvh,
}

impl FillIndex {
    pub(super) fn of(items: &[Item]) -> Self {
        let mut boxes = BTreeMap::<usize, (usize, [Vec2; 2])>::new();
        for (number, item) in items.iter().enumerate() {
            let Some(fill) = item.fill else { continue };
            let [min, max] = item.path.bounds();
            let (_, all) = boxes.entry(fill).or_insert((number, [min, max]));
            *all = [all[0].min(min), all[1].max(max)];
        }
        let (mut regions, mut diagonals) = (Vec::new(), Vec::new());
        for (item, [min, max]) in boxes.into_values() {
            let Ok(diagonal) = Curve::segment(min, max) else { continue };
            regions.push((item, diagonal.length()));
            diagonals.push(diagonal);
        }
        Self { regions, index: CurveBvh::new(&diagonals) }
    }
}
