//! The part of a filter that traversal applies itself, so that a certain hit needs no further check.

use super::instance::Label;
use crate::object_id::ObjectId;

/// Which objects a query sees.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ObjectFilter<'a> {
    /// If set, an object must be on one of these layers.
    pub(crate) layers: Option<u32>,
    /// It must have all of these bits in its [`Label::responses`].
    pub(crate) responses: u64,
    pub(crate) ignored: &'a [ObjectId],
}

impl ObjectFilter<'_> {
    #[inline(always)]
    pub(crate) fn admits(&self, label: &Label) -> bool {
        self.admits_masks(label) && !self.ignores(|id| label.id == Some(id))
    }

    #[inline(always)]
    pub(super) fn admits_masks(&self, label: &Label) -> bool {
        self.layers.is_none_or(|layers| label.layers & layers != 0) && self.responses & !label.responses == 0
    }

    #[inline(always)]
    pub(super) fn ignores(&self, is_meant: impl Fn(ObjectId) -> bool) -> bool {
        self.ignored.iter().any(|&id| is_meant(id))
    }
}

/// A set of the two faces of a surface.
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

    /// Whether it has the back face, or else the front one.
    #[inline(always)]
    pub(super) fn has(self, back: bool) -> bool {
        self.0 >> u8::from(back) & 1 == 1
    }
}

/// What every ray of a query is looking for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayQuery<'a> {
    pub(crate) objects: &'a ObjectFilter<'a>,
    /// The faces that are not culled. Traversal may still pass a doubtful hit on another face to `intersect`.
    pub(crate) faces: Faces,
    /// The backs of one-sided surfaces count too.
    pub(crate) two_sided: bool,
    /// An object's simple shape is used, where it has one.
    pub(crate) simple: bool,
    /// The first certain hit ends a ray's search.
    pub(crate) stops_at_any_hit: bool,
}

impl RayQuery<'_> {
    /// The faces that count on one surface.
    #[inline(always)]
    pub(super) fn faces_of(&self, is_one_sided: bool) -> Faces {
        if is_one_sided && !self.two_sided { Faces(self.faces.0 & Faces::FRONT.0) } else { self.faces }
    }
}
