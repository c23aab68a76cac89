//! An object as a scene keeps it.

use super::{Object, ObjectId};
use crate::accel::{INDEX_SLACK, Instance, InstanceKey, InstanceTransform, Label};
use crate::math::{Bounds, Pose};
use crate::shape::Shape;

/// How queries come to look at an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    /// They do not: it is empty, collapsed or disabled.
    Nowhere,
    /// Through its box in the top level.
    Boxed,
    /// No box can cull it, so every query does.
    Unbounded,
    /// Through a BLAS that is merged from its triangles and others', even while it is disabled.
    Merged { blas: InstanceKey, member: u32 },
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) id: ObjectId,
    /// Grows by two whenever the shape or the pose changes. A hit on the simple shape adds one.
    pub(crate) stamp: u32,
    pub(crate) home: Home,
    pub(crate) pose: Pose,
    pub(crate) object: Object,
}

impl Record {
    /// The shape that a query sees.
    #[inline(always)]
    pub(crate) fn shape(&self, simple: bool) -> &Shape {
        match &self.object.simple_shape {
            Some(shape) if simple => shape,
            _ => &self.object.shape,
        }
    }

    /// Tells the shape that a query sees, in its present pose, from any other that the object has had.
    #[inline(always)]
    pub(crate) fn stamp(&self, simple: bool) -> u32 {
        self.stamp | u32::from(simple & self.object.simple_shape.is_some())
    }

    #[inline]
    fn local_bounds(&self) -> Bounds {
        let bounds = self.object.shape.bounds();
        self.object.simple_shape.as_ref().map_or(bounds, |simple| bounds.union(simple.bounds()))
    }

    #[inline]
    pub(super) fn can_be_hit(&self) -> bool {
        !self.pose.is_collapsed() && !self.local_bounds().is_empty()
    }

    /// A world box around both shapes, if the object [can be hit](Self::can_be_hit) and a box can cull it.
    ///
    /// None can for a plane, or under a transform so skewed that local rays stray beyond the index's slack.
    #[inline]
    pub(crate) fn world_bounds(&self) -> Option<Bounds> {
        let local = self.local_bounds();
        (local.min.is_finite() && 4.0 * self.pose.round_trip_error() <= INDEX_SLACK)
            .then(|| self.pose.world_bounds(local))
    }

    /// [`world_bounds`](Self::world_bounds) of an object that [can be hit](Self::can_be_hit), or else `None`. It is
    /// tighter round a turning mesh, at the price of one pass over the mesh's vertices the first time.
    #[inline(always)]
    pub(super) fn moving_bounds(&self) -> Option<Bounds> {
        match (self.object.shape.as_mesh(), &self.object.simple_shape) {
            (Some(mesh), None)
                if 4.0 * self.pose.round_trip_error() <= INDEX_SLACK && !mesh.triangles().is_empty() =>
            {
                Some(self.pose.world_bounds_within(mesh.bounds(), mesh.radius()))
            }
            _ => self.can_be_hit().then(|| self.world_bounds())?,
        }
    }

    pub(super) fn triangle_count(&self) -> usize {
        self.object.shape.as_mesh().map_or(0, |mesh| mesh.triangles().len())
    }

    /// [`world_bounds`](Self::world_bounds), made tighter round a turned mesh by a look at its BVH.
    pub(super) fn resting_bounds(&self) -> Option<Bounds> {
        let loose = self.world_bounds()?;
        Some(match (self.object.shape.as_mesh(), &self.object.simple_shape) {
            (Some(mesh), None) if !self.pose.is_identity() => {
                let tight = mesh.bvh().world_bounds(&self.pose, mesh.bounds());
                Bounds { min: loose.min.max(tight.min), max: loose.max.min(tight.max) }
            }
            _ => loose,
        })
    }

    #[inline(always)]
    pub(super) fn label(&self) -> Label {
        let Object { layers, overlapping, ignoring, .. } = self.object;
        let responses = u64::from(!(overlapping | ignoring)) | u64::from(overlapping) << 32;
        Label { id: Some(self.id), stamp: self.stamp, layers, responses }
    }

    /// It builds the BVHs that queries will need, so that none of them allocates.
    pub(super) fn instance(&self) -> Instance {
        let (label, transform) = (self.label(), InstanceTransform::of(&self.pose));
        if matches!(self.home, Home::Merged { .. }) {
            return Instance { label, transform, ..Instance::default() };
        }
        let simple = self.object.simple_shape.as_ref().map(|shape| Box::new(shape.surface()));
        Instance { label, detailed: self.object.shape.surface(), transform, simple }
    }
}
