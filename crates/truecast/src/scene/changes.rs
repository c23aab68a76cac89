//! A log of which object slots of a scene have changed. It lets a recorder find the changes since its last
//! query without comparing every object.

use std::sync::atomic::{AtomicU64, Ordering};

/// The length of the ring buffer of recent changes. A reader that is further behind scans the counters of all
/// slots instead, a cost that is then spread over at least this many changes.
const RECENT: usize = 256;

/// The change log of one scene.
#[derive(Debug)]
pub(crate) struct ChangeLog {
    now: ChangeLogPosition,
    /// For each slot, the total number of changes just after it last changed.
    latest: Vec<u64>,
    /// A ring buffer of the slots that changed most recently, indexed by the number of the change.
    recent: Vec<u32>,
}

/// A position in the change log of one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChangeLogPosition {
    /// Identifies the scene among all those of this process.
    scene: u64,
    /// The number of changes so far.
    count: u64,
}

impl ChangeLog {
    /// Records that the object in `slot` was added, changed or removed.
    #[inline]
    pub(super) fn mark_changed(&mut self, slot: usize) {
        if slot >= self.latest.len() {
            self.latest.resize(slot + 1, 0);
            self.recent.resize(RECENT, 0);
        }
        self.recent[self.now.count as usize % RECENT] = slot as u32;
        self.now.count += 1;
        self.latest[slot] = self.now.count;
    }

    pub(crate) fn now(&self) -> ChangeLogPosition {
        self.now
    }

    /// The slots that may have changed since `then`, in ascending order. Returns `None` if `then` belongs to
    /// another scene.
    pub(crate) fn since(&self, then: ChangeLogPosition) -> Option<Vec<usize>> {
        if then.scene != self.now.scene {
            return None;
        }
        if self.now.count - then.count > RECENT as u64 {
            return Some((0..self.latest.len()).filter(|&slot| self.latest[slot] > then.count).collect());
        }
        let mut slots: Vec<_> =
            (then.count..self.now.count).map(|count| self.recent[count as usize % RECENT] as usize).collect();
        slots.sort_unstable();
        slots.dedup();
        Some(slots)
    }
}

impl Default for ChangeLog {
    fn default() -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        let now = ChangeLogPosition { scene: SCENES.fetch_add(1, Ordering::Relaxed), count: 0 };
        Self { now, latest: Vec::new(), recent: Vec::new() }
    }
}

/// A clone of a scene is edited independently of the original, so it starts a new log.
impl Clone for ChangeLog {
    fn clone(&self) -> Self {
        Self::default()
    }
}
