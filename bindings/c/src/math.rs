//! The C structs for vectors, rotations, transforms and boxes, and their conversions to the library's types.

use truecast::{Bounds, Quat, Transform, Vec2, Vec3};

use crate::prelude::*;

/// A point or a size in two dimensions.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_vec2 {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

/// A point or a vector. The library assumes no up axis and no handedness.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_vec3 {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) z: f64,
}

/// A rotation as a quaternion. An input need not be normalised, but must not be zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_quat {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) z: f64,
    pub(crate) w: f64,
}

/// An affine transform, as the columns of its 3 by 4 matrix: the images of the three axes, and the translation.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_transform {
    pub(crate) x: tc_vec3,
    pub(crate) y: tc_vec3,
    pub(crate) z: tc_vec3,
    pub(crate) translation: tc_vec3,
}

/// An axis-aligned bounding box (AABB). An empty one has `min` above `max`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_bounds {
    pub(crate) min: tc_vec3,
    pub(crate) max: tc_vec3,
}

impl From<Vec2> for tc_vec2 {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        Self { x, y }
    }
}

impl From<tc_vec2> for Vec2 {
    fn from(tc_vec2 { x, y }: tc_vec2) -> Self {
        Self { x, y }
    }
}

impl From<Vec3> for tc_vec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<tc_vec3> for Vec3 {
    fn from(tc_vec3 { x, y, z }: tc_vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Quat> for tc_quat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_xyzw();
        Self { x, y, z, w }
    }
}

impl tc_quat {
    pub(crate) fn get(self) -> Result<Quat> {
        Ok(Quat::from_xyzw(self.x, self.y, self.z, self.w)?)
    }
}

impl From<Transform> for tc_transform {
    fn from(transform: Transform) -> Self {
        let [x, y, z] = transform.columns().map(Into::into);
        Self { x, y, z, translation: transform.translation().into() }
    }
}

impl tc_transform {
    pub(crate) fn get(&self) -> Transform {
        Transform::from_columns([self.x, self.y, self.z], self.translation)
    }
}

impl From<Bounds> for tc_bounds {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// Makes a rotation about an axis of any length. A positive angle about Z takes X towards Y.
#[unsafe(no_mangle)]
pub extern "C" fn tc_quat_from_axis_angle(
    axis: Option<&tc_vec3>,
    radians: f64,
    rotation: Option<&mut MaybeUninit<tc_quat>>,
) -> tc_status {
    catch_errors(|| write_output(required!(rotation), Quat::from_axis_angle(*required!(axis), radians)?))
}

/// Makes the transform that scales, then rotates, then translates. A part that is null is left out.
#[unsafe(no_mangle)]
pub extern "C" fn tc_transform_from_parts(
    translation: Option<&tc_vec3>,
    rotation: Option<&tc_quat>,
    scale: Option<&tc_vec3>,
    transform: Option<&mut MaybeUninit<tc_transform>>,
) -> tc_status {
    catch_errors(|| {
        let rotation = rotation.map_or(Ok(Quat::IDENTITY), |rotation| rotation.get())?;
        let scale = scale.map_or(Vec3::splat(1.0), |&scale| scale.into());
        write_output(
            required!(transform),
            Transform::from_parts(translation.copied().unwrap_or_default(), rotation, scale),
        )
    })
}
