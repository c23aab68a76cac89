//! Objects taken out of one scene and put in another, with their ids, so that queries answer alike in both.

use std::sync::Arc;

use super::changes::Changes;
use super::record::{Home, Record};
use super::{Object, ObjectId, Scene};
use crate::math::Pose;

/// All of an object that a query or its explanation can depend on. Its transform is one that a scene accepts.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub(crate) id: ObjectId,
    pub(crate) stamp: u32,
    pub(crate) object: Object,
}

impl Snapshot {
    /// Without meshes and panels.
    pub(crate) fn memory_bytes(&self) -> usize {
        let object = &self.object;
        size_of::<Self>()
            + object.name().len()
            + object.simple_shape().map_or(0, size_of_val)
            + object.material().map_or(0, size_of_val)
            + object.drawn_transform().map_or(0, size_of_val)
    }
}

/// Meshes are equal only if they are shared.
impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.stamp) == (other.id, other.stamp) && self.object.is_copy_of(&other.object)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// In place of whatever is in its slot.
    Put(Arc<Snapshot>),
    /// Whatever is in this slot.
    Remove(usize),
}

impl Scene {
    pub(crate) fn changes(&self) -> &Changes {
        &self.changes
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn snapshot(&self, slot: usize) -> Option<Snapshot> {
        let Record { id, stamp, ref object, .. } = *self.record_at(slot)?;
        Some(Snapshot { id, stamp, object: object.clone() })
    }

    pub(crate) fn restore(&mut self, edits: &[Edit]) {
        let (was_empty, mut slots) = (self.is_empty(), Vec::new());
        for edit in edits {
            let slot = match edit {
                Edit::Put(snapshot) => snapshot.id.slot(),
                Edit::Remove(slot) => *slot,
            };
            if let Some(id) = self.record_at(slot).map(|record| record.id) {
                _ = self.remove(id);
            }
            if let Edit::Put(snapshot) = edit
                && let Ok(pose) = Pose::new(snapshot.object.transform)
            {
                let Snapshot { id, stamp, object } = Snapshot::clone(snapshot);
                self.occupy(Record { id, stamp, home: Home::Nowhere, pose, object });
                slots.push(slot);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        // What changed once may change again, and is not worth merging.
        slots.chunks(if was_empty { usize::MAX } else { 1 }).for_each(|slots| self.place_all(slots));
    }

    fn occupy(&mut self, record: Record) {
        let slot = record.id.slot();
        while self.records.len() <= slot {
            self.free_slots.push(self.records.len());
            self.records.push(None);
        }
        if let Some(place) = self.free_slots.iter().rposition(|&free| free == slot) {
            self.free_slots.swap_remove(place);
        }
        self.additions = self.additions.max(record.id.serial() + 1);
        self.changes.note(slot);
        self.records[slot] = Some(record);
    }
}
