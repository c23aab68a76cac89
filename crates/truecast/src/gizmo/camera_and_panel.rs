//! Draws camera frusta and the outlines of panels.

use super::list::{Color, Gizmos};
use crate::math::{Camera, Transform, Vec2};
use crate::shape::Panel;

/// The number of segments in the top or bottom edge of a rectangle on a curved panel.
const ARC_STEPS: u32 = 24;

impl Gizmos {
    /// Adds a camera's frustum out to `depth`, with an arrow from the middle of the screen to its top.
    #[doc(alias = "frustum")]
    pub fn camera(&mut self, camera: &Camera, depth: f64, color: Color) -> &mut Self {
        let [width, height] = camera.pixels().map(f64::from);
        let corners = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height], [0.0, 0.0]];
        for side in corners.windows(2) {
            let [near, far] =
                [0.0, depth].map(|depth| [side[0], side[1]].map(|it| camera.to_world(it, depth)));
            self.path([near[1], near[0], far[0], far[1]], color);
        }
        let [middle, top] = [height / 2.0, 0.0].map(|y| camera.to_world([width / 2.0, y], depth));
        self.arrow(middle, top, color)
    }

    /// Adds the outlines of a panel and its widgets, and a point at pixel `(0, 0)`.
    pub fn panel(&mut self, panel: &Panel, transform: &Transform, color: Color) -> &mut Self {
        self.pixel_rectangle(panel, transform, [Vec2::ZERO, panel.pixels()], color);
        for widget in panel.widgets() {
            self.pixel_rectangle(panel, transform, [widget.corner(), widget.corner() + widget.size()], color);
        }
        self.point(transform.point(panel.local_point(Vec2::ZERO)), color)
    }

    /// Adds the outline of the rectangle on a panel that has these two pixels as opposite corners.
    pub(crate) fn pixel_rectangle(
        &mut self,
        panel: &Panel,
        transform: &Transform,
        corners: [Vec2; 2],
        color: Color,
    ) {
        let [min, max] = corners.map(|corner| corner.max(Vec2::ZERO).min(panel.pixels()));
        let steps = if panel.radius().is_some() { ARC_STEPS } else { 1 };
        let at = |step: u32, y: f64| {
            let x = min.x + (max.x - min.x) * f64::from(step) / f64::from(steps);
            transform.point(panel.local_point([x, y]))
        };
        let (top, bottom) = ((0..=steps).map(|it| at(it, min.y)), (0..=steps).rev().map(|it| at(it, max.y)));
        self.path(top.chain(bottom).chain([at(0, min.y)]), color);
    }
}
