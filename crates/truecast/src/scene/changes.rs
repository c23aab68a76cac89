//! Which of a scene's slots have changed since some moment, without a look at every object.

use std::sync::atomic::{AtomicU64, Ordering};

/// A reader that is further behind than this compares a number for each slot, which is then cheap per change.
const RECENT: usize = 256;

#[derive(Debug)]
pub(crate) struct Changes {
    now: Moment,
    /// The count at each slot's last change.
    latest: Vec<u64>,
    /// A ring of the slots last changed.
    recent: Vec<u32>,
}

/// A point in the history of one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Moment {
    scene: u64,
    count: u64,
}

impl Changes {
    #[inline]
    pub(super) fn note(&mut self, slot: usize) {
        if slot >= self.latest.len() {
            self.latest.resize(slot + 1, 0);
            self.recent.resize(RECENT, 0);
        }
        self.recent[self.now.count as usize % RECENT] = slot as u32;
        self.now.count += 1;
        self.latest[slot] = self.now.count;
    }

    pub(crate) fn now(&self) -> Moment {
        self.now
    }

    /// The slots that may have changed since `then`, in order; `None` if it is a moment of another scene.
    pub(crate) fn since(&self, then: Moment) -> Option<Vec<usize>> {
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

impl Default for Changes {
    fn default() -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        let now = Moment { scene: SCENES.fetch_add(1, Ordering::Relaxed), count: 0 };
        Self { now, latest: Vec::new(), recent: Vec::new() }
    }
}

/// A copy of a scene goes its own way, so it starts a history of its own.
impl Clone for Changes {
    fn clone(&self) -> Self {
        Self::default()
    }
}
