//! Impulses, which change a body's velocity at once: bounces, the turn at a crease of a curved mesh, and
//! settling into a contact.

use super::context::{BodyContext, TouchedSurface, TouchedSurfaces};
use super::friction::{self, ContactConstraint, ContactConstraints, Twist};
use super::state::Strike;
use crate::Vec3;
use crate::motion::plane_solver::{self, CollisionPlane, CollisionPlanes};
use crate::motion::tuning::MIN_BOUNCE;

impl BodyContext<'_> {
    /// Applies the impulses that keep the body from moving into its contacts. Returns the sustained contacts,
    /// which are those that it is not moving away from afterwards.
    pub(super) fn collide(&mut self) -> TouchedSurfaces {
        let mut touches = self.touches();
        if let Some(hardest) = touches.iter().min_by(|a, b| a.separation_speed.total_cmp(&b.separation_speed))
            && hardest.separation_speed < -self.speed_noise(hardest)
        {
            self.resolve_impact(&touches, hardest);
            touches = self.touches();
        }
        if touches.iter().any(|touch| {
            touch.separation_speed > self.speed_noise(touch)
                && touch.separation_speed <= self.min_bounce_speed()
        }) {
            self.settle_into_contacts(&touches);
            touches = self.touches();
        }
        touches.retain(|touch| touch.separation_speed <= self.speed_noise(touch));
        touches
    }

    /// The speed below which the body does not bounce.
    fn min_bounce_speed(&self) -> f64 {
        self.body.rest_speed.max(MIN_BOUNCE * self.fall_speed_per_step())
    }

    /// Resolves an impact by Poisson's hypothesis. In the compression phase, all contacts push together until
    /// none is closing. The same impulse is then applied again, scaled by the restitution. With one
    /// restitution for all contacts this cannot add energy, whereas reflecting the velocity at each contact
    /// in turn could in a wedge.
    ///
    /// At a shallow crease of a surface that the body is following, there is no impact: the velocity is
    /// turned and keeps its length.
    fn resolve_impact(&mut self, touches: &[TouchedSurface], hardest: &TouchedSurface) {
        let (body, frame) = (self.body, hardest.surface);
        let planes: CollisionPlanes = touches.iter().map(non_penetration_plane).collect();
        let Some(stopped) = plane_solver::solve(self.twist.linear, &planes) else { return };
        let (before, after) = (self.twist.linear - frame.linear, stopped.point - frame.linear);
        // The contact is a crease of a smooth curve if it continues a surface that the body was on or
        // skimming, and if it deflects the body by less than the smooth angle.
        let continues_surface = |last_normals: &[Vec3], touch: &TouchedSurface| {
            last_normals.iter().any(|&last| self.is_smooth(last, touch.contact.normal))
        };
        let is_graze = after.dot(before) > body.smooth_cosine * after.length() * before.length();
        let mut last_normals = self.last_normals.clone();
        if is_graze && !continues_surface(&last_normals, hardest) {
            last_normals.extend(self.skimmed_facet(hardest, before, after));
        }
        let closing = || {
            touches.iter().enumerate().filter(|(_, touch)| touch.separation_speed < -self.speed_noise(touch))
        };
        let is_followed = closing().all(|(_, touch)| continues_surface(&last_normals, touch));
        let is_curve = is_followed && is_graze;
        // An accelerating platform changes its velocity a little at every step. That is not counted as an
        // impact.
        let is_impact =
            !(is_curve || (is_followed && -hardest.separation_speed <= self.fall_speed_per_step()));

        // The common restitution is the mean over the contacts, weighted by the energy that each absorbs.
        let (mut sum, mut weight) = (0.0, 0.0);
        for (index, touch) in closing().filter(|_| is_impact) {
            let work = stopped.load(index) * -touch.separation_speed;
            (sum, weight) = (sum + work * touch.material.restitution(), weight + work);
        }
        let restitution = if sum * -hardest.separation_speed > weight * self.min_bounce_speed() {
            sum / weight
        } else {
            0.0
        };
        let linear = match is_curve {
            true => frame.linear + after * (before.length() / after.length()),
            false => stopped.point + (stopped.point - self.twist.linear) * restitution,
        };
        let constraint = |(index, touch): (usize, &TouchedSurface)| ContactConstraint {
            plane: planes[index],
            material: touch.material,
            preload: stopped.load(index) * (1.0 + restitution),
            slip: touch.tangential_velocity(),
            spin: touch.surface.spin,
        };
        let constraints: ContactConstraints = touches.iter().enumerate().map(constraint).collect();
        let (mut twist, _) =
            friction::solve(Twist { linear, ..self.twist }, &constraints, body.inverse_inertia);

        // On a smooth curve a rolling ball's spin changes without slipping, so restore the energy that
        // friction took.
        let (twist_before, twist_after) =
            (self.twist.add_scaled(&frame, -1.0), twist.add_scaled(&frame, -1.0));
        let rolled = last_normals
            .iter()
            .all(|&last| twist_before.tangential_at(last).length() <= self.sticking_speed());
        if is_curve
            && rolled
            && hardest.slip(&twist).length() <= self.sticking_speed()
            && hardest.material.rolling_resistance() == 0.0
        {
            twist = frame.add_scaled(
                &twist_after.with_energy(twist_before.energy(body.inverse_inertia), body.inverse_inertia),
                1.0,
            );
        }
        if is_impact && self.strike.is_none_or(|strike| strike.speed < -hardest.separation_speed) {
            let crate::Contact { object, triangle, point, normal, .. } = hardest.contact;
            self.strike = Some(Strike {
                object,
                triangle,
                point,
                normal,
                speed: -hardest.separation_speed,
                time: self.time,
            });
        }
        (self.twist, self.max_substep) = (twist, self.dt);
    }

    /// Keeps the body on contacts to which gravity would soon return it, if that changes its velocity by less
    /// than the least bounce. Otherwise it would rock across a groove for ever, at an ever higher frequency.
    fn settle_into_contacts(&mut self, touches: &[TouchedSurface]) {
        let facing: CollisionPlanes =
            touches.iter().map(|touch| CollisionPlane::through_origin(touch.contact.normal)).collect();
        let Some(pressed) = plane_solver::solve(self.body.gravity, &facing) else { return };
        let bearing = touches.iter().enumerate().filter(|&(index, _)| pressed.load(index) > 0.0);
        let no_lift_off = bearing
            .map(|(_, touch)| non_penetration_plane(touch))
            .map(|it| CollisionPlane { normal: -it.normal, offset: -it.offset });
        let planes: CollisionPlanes = touches.iter().map(non_penetration_plane).chain(no_lift_off).collect();
        if let Some(kept) = plane_solver::solve(self.twist.linear, &planes)
            && (kept.point - self.twist.linear).length() <= self.min_bounce_speed()
        {
            self.twist.linear = kept.point;
        }
    }
}

/// The plane that allows the velocities which do not move into a contact.
fn non_penetration_plane(touch: &TouchedSurface) -> CollisionPlane {
    CollisionPlane { normal: touch.contact.normal, offset: touch.surface.linear.dot(touch.contact.normal) }
}
