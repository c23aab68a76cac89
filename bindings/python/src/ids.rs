//! Converts between the library's `ObjectId`s and the consecutive numbers that identify objects in Python.

use truecast::ObjectId;

/// The layout of an `ObjectId`: the low bits are its slot, and the highest bit is always set. The bits between count
/// the objects that were added before it.
const SLOT_BITS: u32 = 25;
const ALWAYS_SET: u64 = 1 << 63;

/// Returns an object's id in Python, which is the number of objects that were added before it.
#[inline]
pub(crate) fn number_of(id: ObjectId) -> i64 {
    ((id.to_bits() & !ALWAYS_SET) >> SLOT_BITS) as i64
}

/// Returns an id with this number, for an object that has been removed. A negative number gives `None`.
pub(crate) fn removed_id(number: i64) -> Option<ObjectId> {
    ObjectId::from_bits(u64::try_from(number).ok()? << SLOT_BITS | ALWAYS_SET)
}
