//! Keeps the two-level BVH in step with the scene's objects, so that the next query sees every change.

use std::collections::HashSet;

use super::Scene;
use super::merge;
use super::record::{Home, Record};
use crate::accel::{Instance, InstanceKey};
use crate::math::{Bounds, greater};
use crate::threads;

impl Scene {
    /// Gives an object that has no home its instance, and lets queries find it.
    pub(super) fn place(&mut self, slot: usize) {
        let shown = self.instantiate(slot);
        self.bvh.show(shown.as_slice());
    }

    /// The same for many objects, with the meshes that gain from it merged.
    pub(super) fn place_all(&mut self, slots: &[usize]) {
        let sets = merge::choose(slots.iter().filter_map(|&slot| self.record_at(slot)));
        let merged: Vec<_> = threads::map(sets, |records| merge::Merged::new(&records)).collect();
        let mut shown = Vec::new();
        for merge::Merged { blas, slots, bounds, position_error } in merged {
            let blas = self.bvh.add_merged(blas);
            for (member, slot) in (0..).zip(slots) {
                self.set_home(slot, Home::Merged { blas, member });
            }
            self.merged_position_error = greater(self.merged_position_error, position_error);
            shown.push((blas, Some(bounds)));
        }

        // One mesh may be in many records, and threads that met on it would each build its BVH.
        let mut seen = HashSet::new();
        let alone = slots
            .iter()
            .filter_map(|&slot| self.record_at(slot))
            .filter(|record| record.home == Home::Nowhere);
        let meshes = alone
            .filter_map(|record| record.object.shape.as_mesh())
            .filter(|mesh| seen.insert(mesh.identity()));
        threads::for_each(meshes, |mesh| _ = mesh.bvh());
        shown.extend(slots.iter().filter_map(|&slot| self.instantiate(slot)));
        self.bvh.show(&shown);
    }

    /// Writes an object's instance, and returns what the top level is to hold for it.
    fn instantiate(&mut self, slot: usize) -> Option<(InstanceKey, Option<Bounds>)> {
        let record = self.records[slot].as_mut()?;
        self.bvh.set_object(slot, record.instance());
        if record.home != Home::Nowhere {
            self.follow_label(slot);
            return None;
        }
        let bounds = (record.object.enabled && record.can_be_hit()).then(|| record.resting_bounds())?;
        record.home = if bounds.is_some() { Home::Boxed } else { Home::Unbounded };
        Some((InstanceKey::object(slot), bounds))
    }

    /// Takes an object out of its home, and drops its instance.
    pub(super) fn displace(&mut self, slot: usize) {
        match self.record_at(slot).map_or(Home::Nowhere, |record| record.home) {
            Home::Nowhere => {}
            Home::Boxed | Home::Unbounded => self.bvh.hide(InstanceKey::object(slot)),
            Home::Merged { blas, member } => self.bvh.remove_member(blas, member as usize),
        }
        self.bvh.set_object(slot, Instance::default());
        self.set_home(slot, Home::Nowhere);
    }

    #[inline]
    pub(super) fn follow_move(&mut self, slot: usize) {
        if let Some(record @ Record { home: Home::Boxed, .. }) = &self.records[slot]
            && let Some(bounds) = record.moving_bounds()
        {
            self.bvh.move_object(slot, &record.pose, record.stamp, bounds);
        } else {
            self.displace(slot);
            self.place(slot);
        }
    }

    pub(super) fn follow_enabling(&mut self, slot: usize) {
        if let Some(Record { home: Home::Merged { .. }, .. }) = self.record_at(slot) {
            self.follow_label(slot);
        } else {
            self.displace(slot);
            self.place(slot);
        }
    }

    /// Follows a change to what filters test.
    pub(super) fn follow_label(&mut self, slot: usize) {
        let Some(record) = &self.records[slot] else { return };
        self.bvh.set_label(InstanceKey::object(slot), record.label());
        if let Home::Merged { blas, member } = record.home {
            self.bvh.set_member(blas, member as usize, record.object.enabled.then(|| record.label()));
        }
    }

    fn set_home(&mut self, slot: usize, home: Home) {
        if let Some(record) = &mut self.records[slot] {
            record.home = home;
        }
    }

    /// Gives `visit` the objects of an instance that are not hidden: one, or the members of a merged BLAS.
    #[inline]
    pub(super) fn for_objects_of<'a>(&'a self, key: InstanceKey, mut visit: impl FnMut(&'a Record)) {
        let mut visit = |slot| self.record_at(slot).into_iter().for_each(&mut visit);
        match self.bvh.merged(key) {
            Some((_, members)) => members.slots().for_each(visit),
            None => visit(key.index()),
        }
    }
}
