//! Keeps each object where queries will find it: in a shared tree, in the index, or on the direct list.

use super::Scene;
use super::cast::Shortcut;
use super::group::Group;
use super::record::Home;
use crate::math::Bounds;
use crate::threads;

/// An object's slot or a group's number, as a key of the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Object(usize),
    Group(usize),
}

impl Entry {
    fn key(self) -> u32 {
        match self {
            Self::Object(slot) => (slot as u32) << 1,
            Self::Group(number) => (number as u32) << 1 | 1,
        }
    }

    #[inline(always)]
    pub(crate) fn of_key(key: u32) -> Self {
        if key & 1 == 0 { Self::Object(key as usize >> 1) } else { Self::Group(key as usize >> 1) }
    }
}

impl Scene {
    /// Finds homes for objects that have none.
    pub(super) fn settle(&mut self, slots: &[usize]) {
        let mut entries = Vec::new();
        if slots.len() > 1 {
            let chosen = Group::choose(slots.iter().filter_map(|&slot| self.record_at(slot)));
            if !chosen.is_empty() {
                entries.push(self.install(Group::new(&chosen)));
            }
        }
        let alone: Vec<_> = slots
            .iter()
            .filter_map(|&slot| self.record_at(slot))
            .filter(|record| record.home == Home::Nowhere)
            .collect();
        // One mesh may be in many records, and threads that met on it would each build its tree.
        let mut seen = std::collections::HashSet::new();
        let first_uses: Vec<_> = alone
            .iter()
            .filter(|record| record.object.shape.as_mesh().is_some_and(|mesh| seen.insert(mesh.identity())))
            .collect();
        threads::for_each(first_uses, |record| record.build_trees());
        alone.iter().for_each(|record| record.build_trees());
        entries.extend(
            alone.iter().filter(|record| record.can_be_hit()).map(|record| Entry::Object(record.id.slot())),
        );

        let demoted = |&entry: &Entry| self.entry_bounds(entry).is_some() && !self.holds_share(entry, 8);
        let (demoted, kept): (Vec<_>, _) = self.direct.iter().copied().partition(demoted);
        self.direct = kept;
        let mut indexed = Vec::new();
        for entry in entries.into_iter().chain(demoted) {
            match self.entry_bounds(entry).filter(|_| !self.holds_share(entry, 4)) {
                Some(bounds) => {
                    indexed.push((entry.key(), bounds));
                    self.set_home(entry, Home::Indexed);
                }
                None => {
                    self.direct.push(entry);
                    self.set_home(entry, Home::Direct);
                }
            }
        }
        match indexed[..] {
            [] => {}
            [(key, bounds)] => self.index.insert(key, bounds),
            _ => self.index.extend(&indexed),
        }
        self.shortcut = Shortcut::of(self);
    }

    /// Follows a change of pose.
    #[inline]
    pub(super) fn resettle(&mut self, slot: usize) {
        let Some(record) = self.record_at(slot) else { return };
        if record.home == Home::Indexed
            && let Some(bounds) = record.moving_bounds()
        {
            self.index.update(Entry::Object(slot).key(), bounds);
        } else if record.home == Home::Direct && record.can_be_hit() {
            self.shortcut = Shortcut::of(self);
        } else {
            self.unsettle(slot);
            self.settle(&[slot]);
        }
    }

    /// Takes an object out of its home.
    pub(super) fn unsettle(&mut self, slot: usize) {
        self.shortcut = None;
        let Some(record) = self.record_at(slot) else { return };
        let (home, triangle_count, enabled) = (record.home, record.triangle_count(), record.object.enabled);
        self.evict(Entry::Object(slot), home);
        let Home::Shared { group: number, member } = home else { return };
        let Some(group) = &mut self.groups[number as usize] else { return };
        group.members[member as usize] = None;
        group.hidden += usize::from(enabled);
        group.departed_triangles += triangle_count;
        // Rebuilding at half keeps the cost of a departure constant on average, and the dead weight bounded.
        if group.departed_triangles * 2 > group.triangle_count {
            self.regroup(number as usize);
        }
    }

    fn regroup(&mut self, number: usize) {
        let Some(group) = self.groups[number].take() else { return };
        self.evict(Entry::Group(number), group.home);
        let slots: Vec<_> = group.members.iter().flatten().map(|&slot| slot as usize).collect();
        drop(group);
        for &slot in &slots {
            self.set_home(Entry::Object(slot), Home::Nowhere);
        }
        self.settle(&slots);
    }

    fn evict(&mut self, entry: Entry, home: Home) {
        match home {
            Home::Direct => self.direct.retain(|&other| other != entry),
            Home::Indexed => self.index.remove(entry.key()),
            Home::Nowhere | Home::Shared { .. } => {}
        }
        self.set_home(entry, Home::Nowhere);
    }

    fn install(&mut self, group: Group) -> Entry {
        let number = self.groups.iter().position(Option::is_none).unwrap_or_else(|| {
            self.groups.push(None);
            self.groups.len() - 1
        });
        for (member, &slot) in group.members.iter().flatten().enumerate() {
            self.set_home(
                Entry::Object(slot as usize),
                Home::Shared { group: number as u32, member: member as u32 },
            );
        }
        self.groups[number] = Some(group);
        Entry::Group(number)
    }

    fn set_home(&mut self, entry: Entry, home: Home) {
        let place = match entry {
            Entry::Object(slot) => self.records[slot].as_mut().map(|record| &mut record.home),
            Entry::Group(number) => self.groups[number].as_mut().map(|group| &mut group.home),
        };
        if let Some(place) = place {
            *place = home;
        }
    }

    /// `None` if no box can cull it.
    fn entry_bounds(&self, entry: Entry) -> Option<Bounds> {
        match entry {
            Entry::Object(slot) => self.record_at(slot)?.world_bounds(),
            Entry::Group(number) => Some(self.groups[number].as_ref()?.bounds),
        }
    }

    /// Whether it holds over `1 / share` of the scene's triangles. Batches have fast paths for direct trees.
    fn holds_share(&self, entry: Entry, share: usize) -> bool {
        let count = match entry {
            Entry::Object(slot) => self.record_at(slot).map_or(0, |record| record.triangle_count()),
            Entry::Group(number) => self.groups[number].as_ref().map_or(0, |group| group.triangle_count),
        };
        count.saturating_mul(share) > self.triangle_count
    }
}
