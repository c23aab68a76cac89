//! Cameras from an engine's view and projection matrices.
//!
//! Each row of a projection is a plane (Gribb and Hartmann, 2001). Rays come from the rows of x, y and w alone, so
//! no reversed or infinite depth can spoil them, as it does when the matrix is inverted.

use super::camera::{Plane, Projection};
use super::tiles::check_pixels;
use super::{Camera, Transform, Vec2, Vec3, check_point};
use crate::Error;

/// What a projection matrix maps the view onto.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipSpace {
    /// The depths of the near and the far plane.
    depths: [f64; 2],
    /// The y of the top of the screen.
    top: f64,
}

impl ClipSpace {
    /// Depth from -1 to 1, and Y up: OpenGL, WebGL, WebXR, and Unity's `projectionMatrix`.
    pub const OPENGL: Self = Self { depths: [-1.0, 1.0], top: 1.0 };
    /// Depth from 0 to 1, and Y up: Direct3D, Metal and WebGPU.
    pub const DIRECT3D: Self = Self { depths: [0.0, 1.0], top: 1.0 };
    /// Depth from 0 to 1, and Y down.
    pub const VULKAN: Self = Self { depths: [0.0, 1.0], top: -1.0 };

    /// The same with the depths of the near and the far plane swapped.
    pub const fn reversed(self) -> Self {
        Self { depths: [self.depths[1], self.depths[0]], ..self }
    }
}

impl Camera {
    /// The camera of an engine. `view` takes the world to view space, and `projection` holds four columns.
    ///
    /// It may be perspective or orthographic, off-centre or skewed, of either handedness, with an oblique near
    /// plane or no far one. An orthographic camera's rays start at its near plane.
    pub fn from_matrices(
        view: &Transform,
        projection: [[f64; 4]; 4],
        clip: ClipSpace,
        pixels: [u32; 2],
    ) -> Result<Self, Error> {
        for &value in projection.as_flattened() {
            check_point("the projection matrix", Vec3::splat(value))?;
        }
        let flat = |what, value| Error::Invalid { what, rule: "other than zero", value };
        let to_world = view.try_inverse().ok_or(flat("the view's determinant", view.determinant()))?;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| {
            let [x, y, z, offset] = projection.map(|column| column[row]);
            Plane { normal: Vec3::new(x, y, z), offset }
        });
        let [near, far] = clip.depths;
        let bound = |depth: f64, side: f64| Plane {
            normal: (z.normal - w.normal * depth) * side,
            offset: (z.offset - w.offset * depth) * side,
        };
        let bounds = [bound(near, far - near), bound(far, near - far)];
        let is_orthographic = w.normal == Vec3::ZERO;
        let planes = [x, y, if is_orthographic { bounds[0] } else { w }];
        let normals = Transform::from_columns(planes.map(|plane| plane.normal), Vec3::ZERO);
        let duals = normals.inverse_rows();
        if !duals.iter().all(|dual| dual.is_finite()) {
            return Err(flat("the projection's determinant", normals.determinant()));
        }
        let eye = -Transform::from_columns(duals, Vec3::ZERO).vector(planes.map(|plane| plane.offset));
        let in_world = |plane: Plane| Vec3::from(view.columns().map(|column| column.dot(plane.normal)));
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
        let steps = [across * (scale / half.x), up * (-clip.top * scale / half.y)];
        Self {
            eye: to_world.point(eye),
            forward,
            steps: steps.map(|step| step.project_on_plane(forward)),
            center: Vec2::new(half.x * (1.0 + middle.x), half.y * (1.0 - clip.top * middle.y)),
            pixels,
            projection: kind,
            bounds: bounds.map(|it| Plane { normal: in_world(it), offset: it.normal.dot(eye) + it.offset }),
        }
        .checked()
    }
}
