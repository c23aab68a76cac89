//! The parts of a query's filter that traversal applies itself, so that a certain hit needs no further check.

use super::instance::InstanceHeader;
use crate::object_id::ObjectId;

/// Which objects a query sees.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ObjectFilter<'a> {
    /// If set, an object must be on one of these layers.
    pub(crate) layers: Option<u32>,
    /// An object must have all of these bits in its [`InstanceHeader::responses`].
    pub(crate) responses: u64,
    pub(crate) ignored: &'a [ObjectId],
}

impl ObjectFilter<'_> {
    #[inline(always)]
    pub(crate) fn admits(&self, header: &InstanceHeader) -> bool {
        self.admits_masks(header) && !self.ignores(|id| header.id == Some(id))
    }

    #[inline(always)]
    pub(super) fn admits_masks(&self, header: &InstanceHeader) -> bool {
        self.layers.is_none_or(|layers| header.layers & layers != 0)
            && self.responses & !header.responses == 0
    }

    #[inline(always)]
    pub(super) fn ignores(&self, is_meant: impl Fn(ObjectId) -> bool) -> bool {
        self.ignored.iter().any(|&id| is_meant(id))
    }
}

/// A bit set of the sides of a surface: front, back, both or neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Faces(u8);

impl Faces {
    pub(crate) const FRONT: Self = Self(1);
    pub(crate) const BACK: Self = Self(2);
    pub(crate) const BOTH: Self = Self(3);

    /// A number below 4.
    #[inline(always)]
    pub(super) fn bits(self) -> usize {
        usize::from(self.0 & 3)
    }

    /// Whether the set contains the back face if `back` is true, or the front face if it is false.
    #[inline(always)]
    pub(super) fn has(self, back: bool) -> bool {
        self.0 >> u8::from(back) & 1 == 1
    }
}

/// The settings that all the rays of a query share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayQuery<'a> {
    pub(crate) objects: &'a ObjectFilter<'a>,
    /// The faces that are not culled. Traversal may still pass a doubtful hit on another face to `intersect`.
    pub(crate) faces: Faces,
    /// Whether the back faces of one-sided surfaces can be hit too.
    pub(crate) two_sided: bool,
    /// An object's simple shape is used, where it has one.
    pub(crate) simple: bool,
    /// The first certain hit ends a ray's search.
    pub(crate) stops_at_any_hit: bool,
}

impl RayQuery<'_> {
    /// The faces of a surface that can be hit.
    #[inline(always)]
    pub(super) fn faces_of(&self, is_one_sided: bool) -> Faces {
        if is_one_sided && !self.two_sided { Faces(self.faces.0 & Faces::FRONT.0) } else { self.faces }
    }
}
