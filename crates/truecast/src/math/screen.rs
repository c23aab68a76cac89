//! Projects world points to a camera's screen, and screen points back into the world at a given depth.

use super::camera::Projection;
use super::{Camera, Ray, Vec2, Vec3};

/// Whether a world's coordinate system is right-handed or left-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Handedness {
    /// With X right and Y up, Z points at the viewer: glTF, Bevy, Godot, OpenXR.
    #[default]
    Right,
    /// With X right and Y up, Z points away: Unity. Unreal is left-handed too.
    Left,
}

impl Camera {
    /// The same camera in a world of this handedness. A camera made from matrices already has its engine's
    /// handedness.
    pub fn with_handedness(mut self, handedness: Handedness) -> Self {
        if handedness != self.handedness() {
            self.pixel_steps[0] = -self.pixel_steps[0];
        }
        self
    }

    /// The handedness of the world, as it looks on the screen.
    pub fn handedness(&self) -> Handedness {
        if self.right().cross(self.up()).dot(self.forward) < 0.0 {
            Handedness::Right
        } else {
            Handedness::Left
        }
    }

    /// The unit direction to the right of the screen.
    pub fn right(&self) -> Vec3 {
        self.pixel_steps[0].try_normalize().unwrap_or(Vec3::X)
    }

    /// The unit direction to the top of the screen.
    pub fn up(&self) -> Vec3 {
        (-self.pixel_steps[1]).try_normalize().unwrap_or(Vec3::Y)
    }

    /// How far a point lies ahead of the eye, along [`forward`](Self::forward).
    pub fn depth(&self, point: impl Into<Vec3>) -> f64 {
        (point.into() - self.eye).dot(self.forward)
    }

    /// Projects a world point to the screen. The result may be outside the image, and is `None` for a point behind
    /// the camera.
    #[doc(alias("WorldToScreenPoint", "project"))]
    pub fn to_screen(&self, point: impl Into<Vec3>) -> Option<Vec2> {
        let point = point.into();
        let (depth, [right, down]) = (self.depth(point), self.pixel_steps);
        let duals = [down.cross(self.forward), self.forward.cross(right)];
        let offset = Vec2::from(duals.map(|dual| dual.dot(point - self.eye) / duals[0].dot(right)));
        Some(self.center + offset / self.depth_scale(depth))
            .filter(|screen| depth >= 0.0 && screen.is_finite())
    }

    /// The world point that has this depth and projects to this screen point.
    #[doc(alias = "ScreenToWorldPoint")]
    pub fn to_world(&self, screen: impl Into<Vec2>, depth: f64) -> Vec3 {
        self.eye + (self.forward * depth + self.offset(screen.into() - self.center, depth))
    }

    /// The world displacement that moves a point at this depth by `pixels`, to the right and down.
    pub fn offset(&self, pixels: impl Into<Vec2>, depth: f64) -> Vec3 {
        let pixels = pixels.into();
        (self.pixel_steps[0] * pixels.x + self.pixel_steps[1] * pixels.y) * self.depth_scale(depth)
    }

    /// The width and the height that a pixel covers at this depth.
    pub fn pixel_size(&self, depth: f64) -> Vec2 {
        Vec2::from(self.pixel_steps.map(Vec3::length)) * self.depth_scale(depth).abs()
    }

    /// Like [`ray`](Self::ray), but limited to the range between the near and the far plane of a camera made from
    /// matrices, so that clipped geometry is not picked. Returns `None` if that range is empty or the screen point
    /// is invalid.
    pub fn visible_ray(&self, screen: impl Into<Vec2>) -> Option<Ray> {
        let ray = self.ray(screen).ok()?;
        let (direction, mut range) = (ray.direction().try_normalize()?, [0.0, f64::INFINITY]);
        for plane in self.clip_planes {
            let height = plane.normal.dot(ray.origin() - self.eye) + plane.offset;
            match plane.normal.dot(direction) {
                rise if rise > 0.0 => range[0] = range[0].max(-height / rise),
                rise if rise < 0.0 => range[1] = range[1].min(-height / rise),
                _ if height < 0.0 => return None,
                _ => {}
            }
        }
        ray.with_range(range[0], range[1]).ok()
    }

    /// The vector from `point` to the eye, or to the image plane of an orthographic camera.
    pub(crate) fn toward_viewer(&self, point: Vec3) -> Vec3 {
        match self.projection {
            Projection::Perspective => self.eye - point,
            Projection::Orthographic => self.forward * -self.depth(point).abs(),
        }
    }

    /// How much larger a pixel is at this depth than at depth 1.
    fn depth_scale(&self, depth: f64) -> f64 {
        if self.projection == Projection::Perspective { depth } else { 1.0 }
    }
}
