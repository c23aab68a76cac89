//! Debug drawing of movers: their shape, velocity and contacts.

use super::body::{Ball, BallState, Slider, SliderState};
use super::ground::Ground;
use super::walker::{Walker, WalkerState};
use crate::gizmo::{Color, Gizmos};
use crate::{Contact, Quat, Shape, Transform, Vec3};

/// A velocity arrow is as long as the distance that the mover would cover in this many seconds.
const ARROW_SECONDS: f64 = 0.25;

impl Gizmos {
    /// Adds a walker's capsule, its velocity in yellow, its contacts in white and its smoothed normal in grey.
    ///
    /// The capsule is green on the ground, cyan in the air and red when crushed.
    pub fn walker(&mut self, walker: &Walker, state: &WalkerState, contacts: &[Contact]) -> &mut Self {
        let (up, radius) = (walker.up(), walker.radius());
        let (center, side) = (state.position + up * (state.height / 2.0), up.perpendicular());
        if let Ok(capsule) = Shape::capsule(radius, state.height) {
            let place = Transform::from_columns([side, up, side.cross(up)], center);
            self.wireframe(
                &capsule,
                &place,
                if state.crushed { Color::GAP } else { shape_color(&state.ground) },
            );
        }
        self.arrow(state.position, state.position + state.smoothed_normal * (2.0 * radius), Color::GUIDE);
        self.velocity_and_contacts(center, state.velocity, contacts, radius)
    }

    /// Adds a sliding body, its velocity and its contacts, in the same colours as [`walker`](Self::walker).
    pub fn slider(&mut self, slider: &Slider, state: &SliderState, contacts: &[Contact]) -> &mut Self {
        self.sphere(slider.radius(), state.position, Quat::IDENTITY, shape_color(&state.ground));
        self.velocity_and_contacts(state.position, state.velocity, contacts, slider.radius())
    }

    /// Adds a ball as [`slider`](Self::slider) does. It also draws the ball's local axes and, in grey, its
    /// spin axis.
    pub fn ball(&mut self, ball: &Ball, state: &BallState, contacts: &[Contact]) -> &mut Self {
        let (center, radius) = (state.position, ball.radius());
        self.sphere(radius, center, state.rotation, shape_color(&state.ground));
        self.axes(&Transform::from_parts(center, state.rotation, Vec3::splat(1.0)), radius);
        if let Some(axis) = state.angular_velocity.try_normalize() {
            self.arrow(center - axis * (1.5 * radius), center + axis * (1.5 * radius), Color::GUIDE);
        }
        self.velocity_and_contacts(center, state.velocity, contacts, radius)
    }

    fn sphere(&mut self, radius: f64, center: Vec3, rotation: Quat, color: Color) {
        if let Ok(sphere) = Shape::sphere(radius) {
            self.wireframe(&sphere, &Transform::from_parts(center, rotation, Vec3::splat(1.0)), color);
        }
    }

    fn velocity_and_contacts(
        &mut self,
        center: Vec3,
        velocity: Vec3,
        contacts: &[Contact],
        size: f64,
    ) -> &mut Self {
        if velocity != Vec3::ZERO {
            self.arrow(center, center + velocity * ARROW_SECONDS, Color::QUERY);
        }
        contacts.iter().fold(self, |gizmos, contact| gizmos.hit(contact.point, contact.normal, size))
    }
}

fn shape_color(ground: &Option<Ground>) -> Color {
    if ground.is_some() { Color::WANTED } else { Color::COLLIDER }
}
