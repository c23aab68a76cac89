//! Keeps the two-level BVH in step with the scene's objects, so that the next query sees every change.

use std::collections::HashSet;

use super::Scene;
use super::merge;
use super::record::{BvhLocation, Record};
use crate::accel::{Instance, InstanceKey};
use crate::math::{Bounds, greater};
use crate::threads;

impl Scene {
    /// Creates the instance of an object that is not in the BVH, and makes it visible to queries.
    pub(super) fn add_to_bvh(&mut self, slot: usize) {
        let entries = self.instantiate(slot);
        self.bvh.insert_instances(entries.as_slice());
    }

    /// Adds many objects to the BVH at once, and merges the meshes that gain from it.
    pub(super) fn add_all_to_bvh(&mut self, slots: &[usize]) {
        let sets = merge::choose(slots.iter().filter_map(|&slot| self.record_at(slot)));
        let merged: Vec<_> = threads::map(sets, |records| merge::MergedBlas::new(&records)).collect();
        let mut entries = Vec::new();
        for merge::MergedBlas { blas, slots, bounds, position_error } in merged {
            let blas = self.bvh.add_merged(blas);
            for (member, slot) in (0..).zip(slots) {
                self.set_location(slot, BvhLocation::Merged { blas, member });
            }
            self.merged_position_error = greater(self.merged_position_error, position_error);
            entries.push((blas, Some(bounds)));
        }

        // Many objects may share a mesh. Each mesh is listed once, so that two threads do not both build its
        // BVH.
        let mut seen = HashSet::new();
        let alone = slots
            .iter()
            .filter_map(|&slot| self.record_at(slot))
            .filter(|record| record.location == BvhLocation::Absent);
        let meshes = alone
            .filter_map(|record| record.object.shape.as_mesh())
            .filter(|mesh| seen.insert(mesh.identity()));
        threads::for_each(meshes, |mesh| _ = mesh.bvh());
        entries.extend(slots.iter().filter_map(|&slot| self.instantiate(slot)));
        self.bvh.insert_instances(&entries);
    }

    /// Writes an object's instance. Returns the key and the box to insert into the top level, if it needs an
    /// entry of its own.
    fn instantiate(&mut self, slot: usize) -> Option<(InstanceKey, Option<Bounds>)> {
        let record = self.records[slot].as_mut()?;
        self.bvh.set_object(slot, record.instance());
        if record.location != BvhLocation::Absent {
            self.sync_header(slot);
            return None;
        }
        let bounds = (record.object.enabled && record.can_be_hit()).then(|| record.resting_bounds())?;
        record.location = if bounds.is_some() { BvhLocation::Bounded } else { BvhLocation::Unbounded };
        Some((InstanceKey::object(slot), bounds))
    }

    /// Removes an object from the top level or from its merged BLAS, and drops its instance.
    pub(super) fn remove_from_bvh(&mut self, slot: usize) {
        match self.record_at(slot).map_or(BvhLocation::Absent, |record| record.location) {
            BvhLocation::Absent => {}
            BvhLocation::Bounded | BvhLocation::Unbounded => {
                self.bvh.remove_instance(InstanceKey::object(slot))
            }
            BvhLocation::Merged { blas, member } => self.bvh.remove_member(blas, member as usize),
        }
        self.bvh.set_object(slot, Instance::default());
        self.set_location(slot, BvhLocation::Absent);
    }

    /// Updates the BVH after an object's transform has changed.
    #[inline]
    pub(super) fn sync_pose(&mut self, slot: usize) {
        if let Some(record @ Record { location: BvhLocation::Bounded, .. }) = &self.records[slot]
            && let Some(bounds) = record.moving_bounds()
        {
            self.bvh.move_object(slot, &record.pose, record.stamp, bounds);
        } else {
            self.remove_from_bvh(slot);
            self.add_to_bvh(slot);
        }
    }

    /// Updates the BVH after an object has been enabled or disabled.
    pub(super) fn sync_enabled(&mut self, slot: usize) {
        if let Some(Record { location: BvhLocation::Merged { .. }, .. }) = self.record_at(slot) {
            self.sync_header(slot);
        } else {
            self.remove_from_bvh(slot);
            self.add_to_bvh(slot);
        }
    }

    /// Updates the BVH after a change to the fields that filters test.
    pub(super) fn sync_header(&mut self, slot: usize) {
        let Some(record) = &self.records[slot] else { return };
        self.bvh.set_header(InstanceKey::object(slot), record.header());
        if let BvhLocation::Merged { blas, member } = record.location {
            self.bvh.set_member(blas, member as usize, record.object.enabled.then(|| record.header()));
        }
    }

    fn set_location(&mut self, slot: usize, location: BvhLocation) {
        if let Some(record) = &mut self.records[slot] {
            record.location = location;
        }
    }

    /// Calls `visit` with the object of an instance, or with each active member if it is a merged BLAS.
    #[inline]
    pub(super) fn for_objects_of<'a>(&'a self, key: InstanceKey, mut visit: impl FnMut(&'a Record)) {
        let mut visit = |slot| self.record_at(slot).into_iter().for_each(&mut visit);
        match self.bvh.merged(key) {
            Some((_, members)) => members.slots().for_each(visit),
            None => visit(key.index()),
        }
    }
}
