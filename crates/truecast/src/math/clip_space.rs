//! Makes a camera from an engine's view and projection matrices.
//!
//! Each row of a projection matrix is a plane (Gribb and Hartmann, 2001). Ray directions are computed from the x, y
//! and w rows alone. The usual method inverts the whole matrix, which loses accuracy or fails when depth is
//! reversed or the far plane is at infinity.

use super::camera::{CameraPlane, Projection};
use super::tiles::check_pixels;
use super::{Camera, Transform, Vec2, Vec3, check_point};
use crate::Error;

/// The convention for the normalised device coordinates that a projection matrix produces.
#[doc(alias = "NDC")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipSpace {
    /// The depth values at the near and at the far plane.
    depths: [f64; 2],
    /// The value of y at the top of the screen: 1 or -1.
    top: f64,
}

impl ClipSpace {
    /// Depth from -1 to 1, and Y up: OpenGL, WebGL, WebXR, and Unity's `projectionMatrix`.
    pub const OPENGL: Self = Self { depths: [-1.0, 1.0], top: 1.0 };
    /// Depth from 0 to 1, and Y up: Direct3D, Metal and WebGPU.
    pub const DIRECT3D: Self = Self { depths: [0.0, 1.0], top: 1.0 };
    /// Depth from 0 to 1, and Y down.
    pub const VULKAN: Self = Self { depths: [0.0, 1.0], top: -1.0 };

    /// The same convention with the depths of the near and the far plane swapped, as for reversed Z.
    pub const fn reversed(self) -> Self {
        Self { depths: [self.depths[1], self.depths[0]], ..self }
    }
}

impl Camera {
    /// Makes a camera from an engine's matrices. `view` maps world space to view space, and `projection` is given
    /// as four columns.
    ///
    /// The projection may be perspective or orthographic, off-centre or skewed, and of either handedness. It may
    /// have an oblique near plane or no far plane. An orthographic camera's rays start at its near plane.
    pub fn from_matrices(
        view: &Transform,
        projection: [[f64; 4]; 4],
        clip: ClipSpace,
        pixels: [u32; 2],
    ) -> Result<Self, Error> {
        for &value in projection.as_flattened() {
            check_point("the projection matrix", Vec3::splat(value))?;
        }
        let singular = |what, value| Error::Invalid { what, rule: "other than zero", value };
        let to_world = view.try_inverse().ok_or(singular("the view's determinant", view.determinant()))?;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| {
            let [x, y, z, offset] = projection.map(|column| column[row]);
            CameraPlane { normal: Vec3::new(x, y, z), offset }
        });
        let [near, far] = clip.depths;
        let clip_plane = |depth: f64, side: f64| CameraPlane {
            normal: (z.normal - w.normal * depth) * side,
            offset: (z.offset - w.offset * depth) * side,
        };
        let clip_planes = [clip_plane(near, far - near), clip_plane(far, near - far)];
        let is_orthographic = w.normal == Vec3::ZERO;
        // The eye is the point where these three planes meet.
        let planes = [x, y, if is_orthographic { clip_planes[0] } else { w }];
        let normals = Transform::from_columns(planes.map(|plane| plane.normal), Vec3::ZERO);
        let duals = normals.inverse_rows();
        if !duals.iter().all(|dual| dual.is_finite()) {
            return Err(singular("the projection's determinant", normals.determinant()));
        }
        let eye = -Transform::from_columns(duals, Vec3::ZERO).vector(planes.map(|plane| plane.offset));
        let in_world = |plane: CameraPlane| Vec3::from(view.columns().map(|column| column.dot(plane.normal)));
        let [across, up, ahead] = duals.map(|dual| to_world.vector(dual));
        let what = "the camera's direction";
        let forward = if is_orthographic { ahead } else { in_world(w) };
        let forward = forward.try_normalize().ok_or(Error::ZeroDirection { what })?;
        let (scale, middle, kind) = match is_orthographic {
            true => (w.offset, Vec2::ZERO, Projection::Orthographic),
            false => {
                let scale = in_world(w).dot(forward);
                let middle = Vec2::from([x, y].map(|row| in_world(row).dot(forward) / scale));
                (scale, middle, Projection::Perspective)
            }
        };
        let half = Vec2::from(check_pixels(pixels)?.map(f64::from)) * 0.5;
        let pixel_steps = [across * (scale / half.x), up * (-clip.top * scale / half.y)];
        Self {
            eye: to_world.point(eye),
            forward,
            pixel_steps: pixel_steps.map(|step| step.project_on_plane(forward)),
            center: Vec2::new(half.x * (1.0 + middle.x), half.y * (1.0 - clip.top * middle.y)),
            pixels,
            projection: kind,
            clip_planes: clip_planes
                .map(|it| CameraPlane { normal: in_world(it), offset: it.normal.dot(eye) + it.offset }),
        }
        .checked()
    }
}
