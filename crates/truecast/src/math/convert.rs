//! Conversions to and from other crates' vectors, rotations and transforms. Each crate is behind a feature.
//!
//! Converting from `f32` is exact, and converting to `f32` rounds to the nearest value.

use super::{Quat, Transform, Vec2, Vec3};
use crate::Error;

macro_rules! vectors {
    ($ours:ty, $array:ty: $($theirs:ty),*) => {$(
        impl From<$theirs> for $ours {
            #[inline]
            fn from(vector: $theirs) -> Self {
                Into::<$array>::into(vector).into()
            }
        }

        impl From<$ours> for $theirs {
            #[inline]
            fn from(vector: $ours) -> Self {
                let array: $array = vector.to_array().map(|value| value as _);
                array.into()
            }
        }
    )*};
}

/// Converts quaternions. `$make` is the other type's constructor from `[x, y, z, w]`.
macro_rules! rotation {
    ($scalar:ty: $theirs:ty, $make:ident) => {
        /// Normalises the quaternion, and refuses one that is zero or not finite.
        impl TryFrom<$theirs> for Quat {
            type Error = Error;

            #[inline]
            fn try_from(rotation: $theirs) -> Result<Self, Error> {
                let [x, y, z, w] = <[$scalar; 4]>::from(rotation).map(f64::from);
                Self::from_xyzw(x, y, z, w)
            }
        }

        impl From<Quat> for $theirs {
            #[inline]
            fn from(rotation: Quat) -> Self {
                Self::$make(rotation.to_xyzw().map(|value| value as $scalar))
            }
        }
    };
}

/// Converts transforms. The method `$read` returns a matrix's four columns, and the macro `$make!` builds a matrix
/// from them.
macro_rules! transforms {
    ($scalar:ty: $($affine:ty),*; $matrix:ty, $read:ident, $make:ident) => {
        $(impl From<$affine> for Transform {
            #[inline]
            fn from(affine: $affine) -> Self {
                let [x, y, z, translation]: [[$scalar; 3]; 4] = affine.$read();
                Self::from_columns([x, y, z], translation)
            }
        }

        impl From<Transform> for $affine {
            #[inline]
            fn from(transform: Transform) -> Self {
                $make!(columns(&transform).map(|[x, y, z, _]| [x, y, z].map(|value| value as $scalar)))
            }
        })*

        /// Refuses a matrix whose last row is not 0, 0, 0, 1, such as a projection.
        impl TryFrom<$matrix> for Transform {
            type Error = Error;

            #[inline]
            fn try_from(matrix: $matrix) -> Result<Self, Error> {
                let columns: [[$scalar; 4]; 4] = matrix.$read();
                from_matrix(columns.map(|column| column.map(f64::from)))
            }
        }

        impl From<Transform> for $matrix {
            #[inline]
            fn from(transform: Transform) -> Self {
                $make!(columns(&transform).map(|column| column.map(|value| value as $scalar)))
            }
        }
    };
}

const LAST_ROW: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

#[inline]
fn columns(transform: &Transform) -> [[f64; 4]; 4] {
    let [x, y, z] = transform.columns();
    let columns = [x, y, z, transform.translation()];
    std::array::from_fn(|at| [columns[at].x, columns[at].y, columns[at].z, LAST_ROW[at]])
}

fn from_matrix(columns: [[f64; 4]; 4]) -> Result<Transform, Error> {
    if let Some(at) = (0..4).find(|&at| columns[at][3] != LAST_ROW[at]) {
        let (what, rule) = ("each number of a transform's last row", "that of 0, 0, 0, 1");
        return Err(Error::Invalid { what, rule, value: columns[at][3] });
    }
    let [x, y, z, translation] = columns.map(|[x, y, z, _]| Vec3::new(x, y, z));
    Ok(Transform::from_columns([x, y, z], translation))
}

macro_rules! glam {
    ($feature:literal, $glam:ident) => {
        #[cfg(feature = $feature)]
        const _: () = {
            macro_rules! make {
                ($columns:expr) => {
                    Self::from_cols_array_2d(&$columns)
                };
            }
    vectors!(Vec2, [f32; 2]: $glam::Vec2);
    vectors!(Vec2, [f64; 2]: $glam::DVec2);
    vectors!(Vec3, [f32; 3]: $glam::Vec3, $glam::Vec3A);
    vectors!(Vec3, [f64; 3]: $glam::DVec3);
    rotation!(f32: $glam::Quat, from_array);
    rotation!(f64: $glam::DQuat, from_array);
    transforms!(f32: $glam::Affine3, $glam::Affine3A; $glam::Mat4, to_cols_array_2d, make);
    transforms!(f64: $glam::DAffine3; $glam::DMat4, to_cols_array_2d, make);
        };
    };
}

glam!("glam-032", glam_032);
glam!("glam-033", glam_033);
glam!("glam-034", glam_034);

#[cfg(feature = "mint")]
const _: () = {
    macro_rules! make {
        ($columns:expr) => {
            $columns.into()
        };
    }
    macro_rules! mint {
        ($scalar:ty) => {
            vectors!(Vec2, [$scalar; 2]: mint::Vector2<$scalar>, mint::Point2<$scalar>);
            vectors!(Vec3, [$scalar; 3]: mint::Vector3<$scalar>, mint::Point3<$scalar>);
            rotation!($scalar: mint::Quaternion<$scalar>, from);
            transforms!($scalar: mint::ColumnMatrix3x4<$scalar>; mint::ColumnMatrix4<$scalar>, into, make);
        };
    }
    mint!(f32);
    mint!(f64);
};
