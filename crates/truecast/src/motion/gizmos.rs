//! Movers as gizmos.

use super::{Ball, BallState, Ground, Slider, SliderState, Walker, WalkerState};
use crate::gizmo::{Color, Gizmos};
use crate::{Contact, Quat, Shape, Transform, Vec3};

/// A velocity is drawn as the way that it goes in this many seconds.
const LOOK_AHEAD: f64 = 0.25;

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
                if state.crushed { Color::GAP } else { color_on(&state.ground) },
            );
        }
        self.arrow(state.position, state.position + state.smoothed_normal * (2.0 * radius), Color::GUIDE);
        self.motion(center, state.velocity, contacts, radius)
    }

    /// Adds a sliding body, its velocity and its contacts, in the colours of [`walker`](Self::walker).
    pub fn slider(&mut self, slider: &Slider, state: &SliderState, contacts: &[Contact]) -> &mut Self {
        self.sphere(slider.radius(), state.position, Quat::IDENTITY, color_on(&state.ground));
        self.motion(state.position, state.velocity, contacts, slider.radius())
    }

    /// Adds a ball as [`slider`](Self::slider) does, with its own axes and, in grey, the axis of its spin.
    pub fn ball(&mut self, ball: &Ball, state: &BallState, contacts: &[Contact]) -> &mut Self {
        let (center, radius) = (state.position, ball.radius());
        self.sphere(radius, center, state.rotation, color_on(&state.ground));
        self.axes(&Transform::from_parts(center, state.rotation, Vec3::splat(1.0)), radius);
        if let Some(axis) = state.angular_velocity.try_normalize() {
            self.arrow(center - axis * (1.5 * radius), center + axis * (1.5 * radius), Color::GUIDE);
        }
        self.motion(center, state.velocity, contacts, radius)
    }

    fn sphere(&mut self, radius: f64, center: Vec3, rotation: Quat, color: Color) {
        if let Ok(sphere) = Shape::sphere(radius) {
            self.wireframe(&sphere, &Transform::from_parts(center, rotation, Vec3::splat(1.0)), color);
        }
    }

    fn motion(&mut self, center: Vec3, velocity: Vec3, contacts: &[Contact], size: f64) -> &mut Self {
        if velocity != Vec3::ZERO {
            self.arrow(center, center + velocity * LOOK_AHEAD, Color::QUERY);
        }
        contacts.iter().fold(self, |gizmos, contact| gizmos.hit(contact.point, contact.normal, size))
    }
}

fn color_on(ground: &Option<Ground>) -> Color {
    if ground.is_some() { Color::WANTED } else { Color::COLLIDER }
}
