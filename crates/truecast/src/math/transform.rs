//! Affine transforms.

use std::ops::Mul;

use super::{Quat, Vec3};

/// Any affine transform: translation, rotation, scale, shear and mirroring.
#[doc(alias("matrix", "Affine3", "Matrix4", "Isometry", "pose"))]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    columns: [Vec3; 3],
    translation: Vec3,
}

impl Transform {
    /// The transform that changes nothing.
    pub const IDENTITY: Self = Self { columns: [Vec3::X, Vec3::Y, Vec3::Z], translation: Vec3::ZERO };

    /// The transform that maps the X, Y and Z axes to `columns`, and then adds `translation`.
    #[inline]
    pub fn from_columns(columns: [impl Into<Vec3>; 3], translation: impl Into<Vec3>) -> Self {
        let [x, y, z] = columns;
        Self { columns: [x.into(), y.into(), z.into()], translation: translation.into() }
    }

    /// A translation.
    #[inline]
    pub fn from_translation(translation: impl Into<Vec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// A rotation about the origin.
    #[inline]
    pub fn from_rotation(rotation: Quat) -> Self {
        Self::from_columns(rotation.columns(), Vec3::ZERO)
    }

    /// A scale along each axis. A negative factor mirrors.
    #[inline]
    pub fn from_scale(scale: impl Into<Vec3>) -> Self {
        Self::from_parts(Vec3::ZERO, Quat::IDENTITY, scale)
    }

    /// The transform that scales, then rotates, then translates.
    #[doc(alias("TRS", "compose", "from_scale_rotation_translation"))]
    #[inline]
    pub fn from_parts(translation: impl Into<Vec3>, rotation: Quat, scale: impl Into<Vec3>) -> Self {
        let ([x, y, z], scale) = (rotation.columns(), scale.into());
        Self::from_columns([x * scale.x, y * scale.y, z * scale.z], translation)
    }

    /// The columns of the linear part, which are the images of the X, Y and Z axes.
    #[inline]
    pub fn columns(&self) -> [Vec3; 3] {
        self.columns
    }

    /// The translation, which is the image of the origin.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.translation
    }

    /// Maps a point.
    #[doc(alias = "transform_point")]
    #[inline]
    pub fn point(&self, point: impl Into<Vec3>) -> Vec3 {
        self.vector(point) + self.translation
    }

    /// Maps a direction, which the translation does not affect. Normals need the inverse transpose instead.
    #[doc(alias = "transform_vector")]
    #[inline]
    pub fn vector(&self, vector: impl Into<Vec3>) -> Vec3 {
        let ([x, y, z], vector) = (self.columns, vector.into());
        x * vector.x + y * vector.y + z * vector.z
    }

    /// The factor by which volumes grow. It is negative if the transform mirrors.
    #[inline]
    pub fn determinant(&self) -> f64 {
        let [x, y, z] = self.columns;
        x.dot(y.cross(z))
    }

    /// The inverse transform, or `None` if this one is singular.
    pub fn try_inverse(&self) -> Option<Self> {
        let [x, y, z] = self.inverse_rows();
        let columns = [0, 1, 2].map(|axis| Vec3::new(x[axis], y[axis], z[axis]));
        let linear = Self::from_columns(columns, Vec3::ZERO);
        let translation = -linear.vector(self.translation);
        (columns.iter().all(|column| column.is_finite()) && translation.is_finite())
            .then_some(Self { columns, translation })
    }

    /// The rows of the inverse of the linear part. They are not finite if it is singular.
    #[inline]
    pub(crate) fn inverse_rows(&self) -> [Vec3; 3] {
        let [x, y, z] = self.columns;
        let determinant = self.determinant();
        [y.cross(z) / determinant, z.cross(x) / determinant, x.cross(y) / determinant]
    }

    /// The half-extents of the AABB around a box with the half-extents `half`, once that box is transformed.
    #[inline(always)]
    pub(crate) fn half_extents(&self, half: Vec3) -> Vec3 {
        let [x, y, z] = self.columns;
        x.abs() * half.x + y.abs() * half.y + z.abs() * half.z
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `parent * child` applies `child`, then `parent`.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::from_columns(child.columns.map(|column| self.vector(column)), self.point(child.translation))
    }
}
