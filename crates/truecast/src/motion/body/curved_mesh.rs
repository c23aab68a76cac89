//! Keeps a body on the inside of a curved surface, such as a bowl or a loop, that is made of flat facets.
//!
//! A smooth curve pushes on the body all the time, but a mesh turns it only at the creases. Between creases
//! the body could lift off very slightly. It would then collide with each facet in turn, and lose speed at
//! every one.

use super::context::{BodyContext, TouchedSurface};
use crate::Vec3;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::SKIM_HEIGHT;
use crate::motion::world::TimedMove;

impl BodyContext<'_> {
    /// The gravity to apply during the next substep.
    ///
    /// This is normally all of it. On an overhead surface, as at the top of a loop, the part that pulls the
    /// body off the surface is left out if the body is fast enough to stay on the curve. That is so when the
    /// next crease turns the body more than gravity would have on the way there.
    pub(super) fn gravity_for_substep(&self, sustained: &[TouchedSurface]) -> Vec3 {
        let gravity = self.body.gravity;
        let Some(first) = sustained.first() else { return gravity };
        if sustained.iter().any(|touch| touch.contact.normal.dot(gravity) <= 0.0) {
            return gravity;
        }
        let no_lift_off: CollisionPlanes =
            sustained.iter().map(|touch| CollisionPlane::through_origin(-touch.contact.normal)).collect();
        let (tangential, velocity) =
            (plane_solver::slide(gravity, &no_lift_off), self.twist.linear - first.surface.linear);
        // This is the radius of curvature of a free fall. A smooth crease turns the body by about a radian at
        // most, so a crease that is further away than this cannot make up for the fall.
        let fall_radius = velocity.dot(velocity) / (gravity - tangential).length();
        let is_held = self.sweep_for_facet(velocity, fall_radius).is_some_and(|(normal, distance)| {
            self.is_smooth(normal, first.contact.normal)
                && distance * velocity.length() < fall_radius * -velocity.dot(normal)
        });
        if is_held { tangential } else { gravity }
    }

    /// Looks back for a facet that the body was skimming, without quite touching it, when it grazed the next
    /// facet. Returns that facet's normal. The graze changes the body's velocity from `before` to `after`.
    pub(super) fn skimmed_facet(&self, grazed: &TouchedSurface, before: Vec3, after: Vec3) -> Option<Vec3> {
        let reach = SKIM_HEIGHT * self.body.radius * before.length() / -grazed.separation_speed;
        let (normal, _) = self.sweep_for_facet(-after, reach)?;
        (self.is_smooth(normal, grazed.contact.normal) && before.dot(normal).abs() < -grazed.separation_speed)
            .then_some(normal)
    }

    /// Whether the crease between two faces with these normals is shallow enough to be part of a smooth
    /// curve.
    pub(super) fn is_smooth(&self, a: Vec3, b: Vec3) -> bool {
        a.dot(b) >= self.body.smooth_cosine
    }

    /// Sweeps the body along `direction` for up to `reach`, and returns the normal that it hits and the
    /// distance.
    fn sweep_for_facet(&self, direction: Vec3, reach: f64) -> Option<(Vec3, f64)> {
        let delta = direction.try_normalize()? * reach;
        let path = TimedMove {
            from: self.placement.position,
            delta,
            times: [self.time; 2],
            penetration: self.placement.depth,
        };
        self.world
            .sweep(&self.collider, &path)
            .map(|obstacle| (obstacle.contact.normal, obstacle.fraction * reach))
    }
}
