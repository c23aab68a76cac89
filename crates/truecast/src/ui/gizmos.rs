//! Debug drawing of pointers, drags and billboards.

use super::billboard::BillboardPose;
use super::drag::Drag;
use super::pointer::Pointer;
use crate::gizmo::{Color, Gizmos};
use crate::math::Vec3;
use crate::scene::Scene;

impl Gizmos {
    /// Adds a pointer's last ray, up to its hit or else `length` long. The hovered target is outlined in
    /// green, and the pressed one in red.
    pub fn pointer(&mut self, scene: &Scene, pointer: &Pointer, length: f64) -> &mut Self {
        let hit = pointer.pick().map(|pick| pick.hit);
        if let Some(ray) = &pointer.ray {
            self.ray(ray, hit.map_or(length, |hit| hit.distance), Color::QUERY);
        }
        if let Some(hit) = hit {
            self.hit(hit.point, hit.normal, 0.02 * hit.distance);
        }
        for (target, color) in [(pointer.hovered(), Color::WANTED), (pointer.pressed(), Color::GAP)] {
            if let Some(geometry) = target.and_then(|target| target.geometry(scene)) {
                self.pixel_rectangle(geometry.panel, geometry.transform, geometry.corners, color);
            }
        }
        self
    }

    /// Adds a drag's axis, or a cross in its plane, extending `size` to each side, and an arrow to the
    /// handle's position.
    pub fn drag(&mut self, drag: &Drag, size: f64) -> &mut Self {
        let across = drag.direction.perpendicular();
        let guides: &[Vec3] =
            if drag.is_plane { &[across, across.cross(drag.direction)] } else { &[drag.direction] };
        for &guide in guides {
            self.line(drag.origin - guide * size, drag.origin + guide * size, Color::GUIDE);
        }
        self.arrow(drag.origin, drag.origin + drag.offset, Color::QUERY)
    }

    /// Adds a billboard's outline and axes, and a guide line to its anchor.
    pub fn billboard(&mut self, pose: &BillboardPose, color: Color) -> &mut Self {
        let middle = pose.transform.translation();
        let [right, up] =
            [Vec3::X * pose.size.x, Vec3::Y * pose.size.y].map(|side| pose.rotation * side * 0.5);
        self.path([up - right, up + right, right - up, -right - up, up - right].map(|it| middle + it), color);
        self.axes(&pose.transform, 0.4 * pose.size.y).line(pose.anchor, middle, Color::GUIDE)
    }
}
