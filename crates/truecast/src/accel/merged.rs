//! The members of a merged BLAS: one BVH over the world-space triangles of several still objects.

use std::ops::RangeInclusive;

use super::instance::{Instance, Label};
use super::leaf::Leaf;
use super::query::ObjectFilter;
use super::rows::lanes;
use crate::math::Bounds;
use crate::object_id::ObjectId;

/// Finds the object that a triangle belongs to.
///
/// The BVH is never rebuilt. The triangles of a member that is disabled, or has moved or gone, stay in it and are
/// passed over.
#[derive(Clone, Debug)]
pub(crate) struct Members {
    /// A triangle's id is its member's number, shifted left by this, plus its number in its own mesh.
    shift: u32,
    /// Each member's slot in the scene, or `None` while it is hidden.
    slots: Vec<Option<u32>>,
    hidden: usize,
    /// How many members have not left for good.
    pub(super) remaining: usize,
    /// Every member has at least these masks, and an id in this range.
    common: Label,
    ids: RangeInclusive<Option<ObjectId>>,
    pub(crate) bounds: Bounds,
    /// No member is transformed, so the BVH's space is each member's own.
    pub(crate) is_untransformed: bool,
}

impl Members {
    /// `ids` are the members', in rising order. All start hidden.
    pub(crate) fn new(ids: &[ObjectId], shift: u32, bounds: Bounds, is_untransformed: bool) -> Self {
        Self {
            shift,
            slots: vec![None; ids.len()],
            hidden: ids.len(),
            remaining: ids.len(),
            common: Label { layers: !0, responses: !0, ..Label::default() },
            ids: ids.first().copied()..=ids.last().copied(),
            bounds,
            is_untransformed,
        }
    }

    /// Shows a member with this label, or hides it.
    pub(super) fn set(&mut self, member: usize, label: Option<&Label>) {
        let slot = label.and_then(|label| label.id).map(|id| id.slot() as u32);
        let was_hidden = std::mem::replace(&mut self.slots[member], slot).is_none();
        self.hidden = self.hidden + usize::from(slot.is_none()) - usize::from(was_hidden);
        if let Some(label) = label {
            self.common.layers &= label.layers;
            self.common.responses &= label.responses;
        }
    }

    /// The number of a triangle's member, and the triangle's number there.
    #[inline(always)]
    pub(crate) fn split(&self, id: u32) -> (usize, u32) {
        ((id >> self.shift) as usize, id & ((1 << self.shift) - 1))
    }

    /// The slot of a triangle's object, unless that is hidden, and the triangle's number there.
    #[inline(always)]
    pub(crate) fn owner(&self, id: u32) -> Option<(usize, u32)> {
        let (member, triangle) = self.split(id);
        Some((self.slots[member]? as usize, triangle))
    }

    /// The slots of the members that are not hidden.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().flatten().map(|&slot| slot as usize)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.slots.as_slice())
    }

    /// Whether a query's nearest triangle is likely to be of a member that it sees.
    #[inline(always)]
    pub(super) fn are_most_admitted(&self, filter: &ObjectFilter<'_>) -> bool {
        (4 * self.hidden <= self.slots.len()) & filter.admits_masks(&self.common)
    }

    /// Whether it is plain, without a look at each, that a query sees every member.
    #[inline(always)]
    pub(super) fn are_all_admitted(&self, filter: &ObjectFilter<'_>) -> bool {
        (self.hidden == 0) & filter.admits_masks(&self.common)
            && !filter.ignores(|id| self.ids.contains(&Some(id)))
    }
}

/// Applies a filter triangle by triangle, where it may reject some members of a merged BLAS.
#[derive(Clone, Copy)]
pub(super) struct MemberFilter<'a> {
    pub(super) members: &'a Members,
    /// By slot.
    pub(super) objects: &'a [Instance],
    pub(super) filter: &'a ObjectFilter<'a>,
}

impl MemberFilter<'_> {
    /// Those of a leaf's `triangles`, a bit for each, that the query sees.
    ///
    /// It is marked cold so that the kernels keep their vectors in registers on the usual path, which has no call.
    #[cold]
    #[inline(never)]
    pub(super) fn admitted(&self, leaf: Leaf<'_>, mut triangles: u32) -> u32 {
        for lane in lanes(triangles.into()) {
            let owner = self.members.owner(leaf.id(lane));
            let is_admitted = owner.is_some_and(|(slot, _)| self.filter.admits(&self.objects[slot].label));
            triangles ^= u32::from(!is_admitted) << lane;
        }
        triangles
    }
}
