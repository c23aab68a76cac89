//! The id of an object in a scene.

use std::fmt;
use std::num::NonZeroU64;

/// Names an object of one scene. It is never reused, and ids sort in the order that objects were added.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(NonZeroU64);

impl ObjectId {
    const SLOT_BITS: u32 = 25;
    pub(crate) const MAX_SLOTS: usize = 1 << Self::SLOT_BITS;

    /// `serial` counts a scene's additions from 0. It has 38 bits: a month at 100,000 additions a second.
    pub(crate) fn new(serial: u64, slot: usize) -> Self {
        Self(NonZeroU64::new(serial << Self::SLOT_BITS | slot as u64 | 1 << 63).unwrap_or(NonZeroU64::MAX))
    }

    #[inline(always)]
    pub(crate) fn slot(self) -> usize {
        self.0.get() as usize % Self::MAX_SLOTS
    }

    pub(crate) fn serial(self) -> u64 {
        self.0.get() << 1 >> (Self::SLOT_BITS + 1)
    }

    /// The id as a number that is never 0, to keep in another language or in an engine's user data.
    pub fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The id that [`to_bits`](Self::to_bits) gave this number for. 0 is none, and any other number is safe to use:
    /// one that no id gave names no object.
    pub fn from_bits(bits: u64) -> Option<Self> {
        NonZeroU64::new(bits).map(Self)
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ObjectId({})", self.serial())
    }
}
