//! Cameras: converting between screen positions, rays and world points.

use truecast::{Camera, ClipSpace, Handedness, Transform, Vec2, Vec3};

use crate::prelude::*;
use crate::ray::tc_ray;

/// A camera. Screen positions are in pixels from the top left, so the centre of the first pixel is (0.5, 0.5).
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_camera {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// A `tc_projection`, which says which fields are read.
    pub(crate) projection: u32,
    pub(crate) pixel_width: u32,
    pub(crate) pixel_height: u32,
    /// Whether the world is left-handed, as in Unity and Unreal. It is ignored for matrices, which imply their
    /// handedness.
    pub(crate) left_handed: tc_bool,
    /// Whether the matrix uses reversed Z, which gives the near plane the greater depth.
    pub(crate) reversed_depth: tc_bool,
    pub(crate) eye: tc_vec3,
    /// A point to look at. The default is along -Z.
    pub(crate) target: tc_vec3,
    /// The up direction. The default is +Y.
    pub(crate) up: tc_vec3,
    /// The vertical field of view, in radians. The default is 60 degrees.
    pub(crate) vertical_angle: f64,
    /// The height of an orthographic view, in world units. The default is 1.
    pub(crate) height: f64,
    /// The view matrix, from world space to view space.
    pub(crate) view: tc_transform,
    /// The projection matrix, in column-major order.
    pub(crate) matrix: [f64; 16],
}

impl tc_camera {
    pub(crate) fn get(&self) -> Result<Camera> {
        use crate::codes::tc_projection::{Direct3d, Opengl, Orthographic, Perspective, Vulkan};
        let pixels = [self.pixel_width, self.pixel_height];
        let hand = if self.left_handed == 0 { Handedness::Right } else { Handedness::Left };
        let from_matrices = |clip: ClipSpace| {
            let columns =
                std::array::from_fn(|column| std::array::from_fn(|row| self.matrix[4 * column + row]));
            Camera::from_matrices(
                &self.view.get(),
                columns,
                if self.reversed_depth == 0 { clip } else { clip.reversed() },
                pixels,
            )
        };
        Ok(
            match decode_enum(
                "tc_projection",
                self.projection,
                &[Perspective, Orthographic, Opengl, Direct3d, Vulkan],
            )? {
                Perspective => {
                    Camera::perspective(self.eye, self.target, self.up, self.vertical_angle, pixels)?
                        .with_handedness(hand)
                }
                Orthographic => Camera::orthographic(self.eye, self.target, self.up, self.height, pixels)?
                    .with_handedness(hand),
                Opengl => from_matrices(ClipSpace::OPENGL)?,
                Direct3d => from_matrices(ClipSpace::DIRECT3D)?,
                Vulkan => from_matrices(ClipSpace::VULKAN)?,
            },
        )
    }
}

/// Sets the defaults for a perspective camera at the origin, with a screen of this size.
#[unsafe(no_mangle)]
pub extern "C" fn tc_camera_init(
    camera: Option<&mut MaybeUninit<tc_camera>>,
    struct_size: usize,
    pixel_width: u32,
    pixel_height: u32,
) -> tc_status {
    catch_errors(|| {
        init(
            camera,
            struct_size,
            tc_camera {
                struct_size: struct_size as u32,
                pixel_width,
                pixel_height,
                target: Vec3::new(0.0, 0.0, -1.0).into(),
                up: Vec3::Y.into(),
                vertical_angle: 60f64.to_radians(),
                height: 1.0,
                view: Transform::IDENTITY.into(),
                ..Default::default()
            },
        )
    })
}

/// Makes the picking ray through a screen position. With `clipped`, it hits only between a matrix's near and far
/// planes.
#[unsafe(no_mangle)]
pub extern "C" fn tc_camera_ray(
    camera: Option<&tc_camera>,
    screen: Option<&tc_vec2>,
    clipped: tc_bool,
    ray: Option<&mut MaybeUninit<tc_ray>>,
) -> tc_status {
    catch_errors(|| {
        let (camera, screen) = (settings!(camera).get()?, *required!(screen));
        let whole = camera.ray(screen)?;
        let found = if clipped == 0 { Some(whole) } else { camera.visible_ray(screen) };
        write_output(
            required!(ray),
            found.ok_or_else(|| CallError::value("nothing is drawn at that point of the screen"))?,
        )
    })
}

/// Projects a point to the screen, and gives its depth ahead of the eye. The screen position is NaN if the point is
/// behind the camera.
#[unsafe(no_mangle)]
pub extern "C" fn tc_camera_to_screen(
    camera: Option<&tc_camera>,
    point: Option<&tc_vec3>,
    screen: Option<&mut MaybeUninit<tc_vec2>>,
    depth: Option<&mut MaybeUninit<f64>>,
) -> tc_status {
    catch_errors(|| {
        let (camera, point, screen) = (settings!(camera).get()?, *required!(point), required!(screen));
        write_output(required!(depth), camera.depth(point))?;
        write_output(screen, camera.to_screen(point).unwrap_or(Vec2::splat(f64::NAN)))
    })
}

/// Unprojects a screen position to the world point at this depth.
#[unsafe(no_mangle)]
pub extern "C" fn tc_camera_to_world(
    camera: Option<&tc_camera>,
    screen: Option<&tc_vec2>,
    depth: f64,
    point: Option<&mut MaybeUninit<tc_vec3>>,
) -> tc_status {
    catch_errors(|| {
        write_output(required!(point), settings!(camera).get()?.to_world(*required!(screen), depth))
    })
}
