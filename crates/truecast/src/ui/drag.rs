//! Dragging a handle along an axis or over a plane, as the handles of an editor's move tool do.

use crate::Error;
use crate::math::{Ray, Vec3, check_acute, check_direction, check_point, is_supported};

/// The sine of 0.1 degrees. A ray at that angle meets an axis or a plane at 573 times the eye's distance from
/// it.
pub(super) const PARALLEL_SINE: f64 = 0.001_745_328_365_898_309;

/// How reliably a ray determines the handle's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grip {
    /// The position is reliable.
    Firm,
    /// The ray is within 2 degrees of the axis or the plane, so the slightest tremor moves the position a
    /// long way.
    IllConditioned,
    /// The ray points away, or is within the [least angle](Drag::with_least_angle). The last position is
    /// kept.
    Lost,
}

/// The position of a dragged handle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DragPlace {
    /// The position in world space.
    pub point: Vec3,
    /// The distance from the drag's origin. It is signed along an axis, and unsigned on a plane.
    pub distance: f64,
    /// How reliable the position is.
    pub grip: Grip,
}

/// A handle that follows a ray along an axis or over a plane. It never shoots off to the horizon or jumps
/// behind the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("TransformControls", "translate gizmo"))]
pub struct Drag {
    pub(super) origin: Vec3,
    /// The unit axis, or the plane's unit normal.
    pub(super) direction: Vec3,
    pub(super) is_plane: bool,
    least_sine: f64,
    /// The offset from the handle to the point where it was grabbed. In a relative drag it is `None` until
    /// the first usable ray.
    grab: Option<Vec3>,
    pub(super) offset: Vec3,
}

impl Drag {
    /// A handle that starts at `origin`, and moves to the point on the axis that is nearest to the ray.
    pub fn along_axis(origin: impl Into<Vec3>, axis: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self {
            origin: check_point("the drag's origin", origin.into())?,
            direction: check_direction("the drag's axis or normal", axis.into())?,
            is_plane: false,
            least_sine: PARALLEL_SINE,
            grab: Some(Vec3::ZERO),
            offset: Vec3::ZERO,
        })
    }

    /// A handle that starts at `origin`, and moves to the point where the ray crosses the plane.
    pub fn on_plane(origin: impl Into<Vec3>, normal: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { is_plane: true, ..Self::along_axis(origin, normal)? })
    }

    /// If `is_relative`, the handle does not jump to the first ray, and afterwards moves only by as much as
    /// the ray does.
    pub fn with_relative(self, is_relative: bool) -> Self {
        Self { grab: (!is_relative).then_some(Vec3::ZERO), ..self }
    }

    /// Sets the angle between the ray and the axis or the plane below which the grip is lost. The default is
    /// 0.1 degrees.
    pub fn with_least_angle(self, radians: f64) -> Result<Self, Error> {
        Ok(Self { least_sine: libm::sin(check_acute("the drag's least angle", radians)?), ..self })
    }

    /// Moves the handle to follow this frame's ray.
    pub fn update(&mut self, ray: &Ray) -> DragPlace {
        let grip = self.project_ray(ray).map_or(Grip::Lost, |(offset, sine)| {
            self.offset = offset - *self.grab.get_or_insert(offset - self.offset);
            if sine < libm::sin(2_f64.to_radians()) { Grip::IllConditioned } else { Grip::Firm }
        });
        let distance = if self.is_plane { self.offset.length() } else { self.offset.dot(self.direction) };
        DragPlace { point: self.origin + self.offset, distance, grip }
    }

    /// The point that the ray selects, relative to the origin, and the sine of the ray's angle to the axis or
    /// the plane.
    fn project_ray(&self, ray: &Ray) -> Option<(Vec3, f64)> {
        // Splits a vector into the part in which the handle is free to move, and the rest.
        let parts = |vector: Vec3| match vector.split(self.direction) {
            (along, across) if self.is_plane => (across, along),
            parts => parts,
        };
        let ((start, gap), (slide, closing)) =
            (parts(ray.origin() - self.origin), parts(ray.direction().try_normalize()?));
        let travel = -gap.dot(closing) / closing.dot(closing);
        let (offset, sine) = (start + slide * travel, closing.length());
        (travel > 0.0 && sine >= self.least_sine && is_supported(offset)).then_some((offset, sine))
    }
}
