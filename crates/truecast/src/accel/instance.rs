//! Instances: the leaves of the TLAS, each with all that traversal needs to know of an object.

use std::sync::Arc;

use super::bvh::Bvh;
use super::merged::Members;
use super::primitive::Primitive;
use super::transform::InstanceTransform;
use crate::object_id::ObjectId;

/// Names an instance: an object by its slot in the scene, or a merged BLAS by its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct InstanceKey(pub(super) u32);

impl InstanceKey {
    #[inline(always)]
    pub(crate) fn object(slot: usize) -> Self {
        Self((slot as u32) << 1)
    }

    #[inline(always)]
    pub(super) fn merged(number: usize) -> Self {
        Self((number as u32) << 1 | 1)
    }

    #[inline(always)]
    pub(crate) fn is_merged(self) -> bool {
        self.0 & 1 == 1
    }

    /// The slot or the number.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize >> 1
    }
}

/// What filters test and hits report of an object.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Label {
    /// `None` for a merged BLAS, whose masks are the unions of its members'.
    pub(crate) id: Option<ObjectId>,
    /// Tells the object's present shape and pose from its earlier ones.
    pub(crate) stamp: u32,
    pub(crate) layers: u32,
    /// A bit for each channel that it blocks, and 32 places up, for each that it overlaps.
    pub(crate) responses: u64,
}

/// Three cache lines. The first is all that a filter needs to reject it.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Instance {
    pub(crate) label: Label,
    pub(crate) detailed: Surface,
    pub(crate) simple: Option<Box<Surface>>,
    pub(crate) transform: InstanceTransform,
}

const _: () = assert!(size_of::<Instance>() == 192);

impl Instance {
    /// The surface that a query sees.
    #[inline(always)]
    pub(crate) fn surface(&self, simple: bool) -> &Surface {
        if simple && let Some(surface) = &self.simple { surface } else { &self.detailed }
    }

    #[inline(always)]
    pub(crate) fn as_blas(&self, key: InstanceKey, simple: bool) -> Option<BlasInstance<'_>> {
        let Surface::Blas(blas) = self.surface(simple) else { return None };
        Some(BlasInstance { key, instance: self, blas })
    }

    /// The id and the stamp that a hit on [that surface](Self::surface) reports.
    #[inline(always)]
    pub(crate) fn identity(&self, simple: bool) -> Option<(ObjectId, u32)> {
        Some((self.label.id?, self.label.stamp | u32::from(simple && self.simple.is_some())))
    }
}

/// A shape in its own space.
#[derive(Clone, Debug, Default)]
pub(crate) enum Surface {
    /// A free slot, or an object whose triangles are in a merged BLAS.
    #[default]
    Empty,
    Blas(Blas),
    Primitive(Primitive),
}

/// A bottom-level BVH, which instances share.
#[derive(Clone, Debug)]
pub(crate) struct Blas {
    pub(crate) bvh: Arc<Bvh>,
    /// The objects that the triangles belong to, if the BLAS is merged from several.
    pub(crate) members: Option<Box<Members>>,
    /// Rays pass through its back faces.
    pub(crate) is_one_sided: bool,
}

/// An instance, where the surface that a query sees is a BLAS.
#[derive(Clone, Copy)]
pub(crate) struct BlasInstance<'a> {
    pub(crate) key: InstanceKey,
    pub(crate) instance: &'a Instance,
    pub(crate) blas: &'a Blas,
}

impl Blas {
    /// The slot of the object that the triangle with this id belongs to, unless that is hidden, and the triangle's
    /// number there. `key` is the instance's.
    #[inline(always)]
    pub(crate) fn owner(&self, key: InstanceKey, id: u32) -> Option<(usize, u32)> {
        self.members.as_ref().map_or(Some((key.index(), id)), |members| members.owner(id))
    }

    /// Whether the leaves hold the very corners that triangles are decided on.
    #[inline(always)]
    pub(crate) fn is_verbatim(&self) -> bool {
        self.bvh.is_verbatim() && self.members.as_ref().is_none_or(|members| members.is_untransformed)
    }
}
