//! One ball in a bowl, and another in a V-groove.

use std::collections::VecDeque;

use truecast::gizmo::Color;
use truecast::motion::{Ball, BallState};
use truecast::{Contact, Filter, Material, Mesh, Scene, Shape, Vec2, Vec3};

use super::{BRIGHT, CLAY, Demo, FLOOR, STONE, StaticObjects, TICK, Time, at, turned};
use crate::frame::Frame;
use crate::input::Input;
use crate::{Result, solids};

const RADIUS: f64 = 0.18;
const BOWL_RADIUS: f64 = 1.7;
const BOWL_THICKNESS: f64 = 0.1;
const BOWL_RINGS: u32 = 24;
const GROOVE_LENGTH: f64 = 5.6;
const TRAIL_TICKS: usize = 150;

pub(super) struct Tracks {
    scene: Scene,
    balls: [Rolling; 2],
}

struct Rolling {
    name: &'static str,
    start: BallState,
    state: BallState,
    contacts: Vec<Contact>,
    trail: VecDeque<Vec3>,
}

impl Rolling {
    fn new(name: &'static str, start: BallState) -> Self {
        Self { name, start, state: start, contacts: Vec::new(), trail: VecDeque::new() }
    }
}

impl Tracks {
    pub(super) fn new(objects: &mut StaticObjects, settings: Input<'_>) -> Result<Self> {
        objects.floor([-3, -3], [2, 2])?;
        objects.add("bowl", bowl()?, at([0.0, BOWL_THICKNESS, 0.0]), STONE)?;

        // The groove runs along X, and its low end is past the edge of the floor.
        let place = at([2.7, 0.3, -2.4]) * turned(Vec3::Z, -settings.radians("tilt")?)?;
        let (sine, cosine) = (settings.radians("opening")? / 2.0).sin_cos();
        for (side, color) in [(-0.45, CLAY), (0.45, Color([140, 98, 84]))] {
            let (top, out) = (0.45 * cosine, side * sine);
            let end = |x| {
                [[x, 0.0, 0.0], [x, top, out], [x, top, 1.15 * out], [x, -0.1, 1.15 * out], [x, -0.1, 0.0]]
            };
            objects.add("groove", Shape::hull([end(-GROOVE_LENGTH), end(0.0)].concat())?, place, color)?;
        }
        for along in [0.2, 0.85] {
            let top = place.point([-along * GROOVE_LENGTH, -0.06, 0.0]);
            objects.add("leg", Shape::cylinder(0.09, top.y)?, at([top.x, top.y / 2.0, top.z]), FLOOR)?;
        }
        let in_groove = BallState::new(place.point([0.3 - GROOVE_LENGTH, RADIUS / sine, 0.0]), Vec3::ZERO);
        let in_bowl = BallState::new(settings.point("release")?, Vec3::Z * settings.number("push")?);
        Ok(Self {
            scene: objects.take_scene(),
            balls: [Rolling::new("Bowl", in_bowl), Rolling::new("Groove", in_groove)],
        })
    }
}

/// Part of a spherical shell, whose inside is lowest at the origin.
fn bowl() -> Result<Mesh> {
    let point = |ring: u32, radius: f64| {
        let (sine, cosine) = (70_f64.to_radians() * f64::from(ring) / f64::from(BOWL_RINGS)).sin_cos();
        [Vec2::new(radius * sine, BOWL_RADIUS - radius * cosine), Vec2::ZERO]
    };
    let outside = (0..=BOWL_RINGS).map(|ring| point(ring, BOWL_RADIUS + BOWL_THICKNESS));
    let profile: Vec<_> =
        outside.chain((0..=BOWL_RINGS).rev().map(|ring| point(ring, BOWL_RADIUS))).collect();
    let mut corners = Vec::new();
    solids::lathe(&profile, 96, &mut |triangle, _| corners.extend(triangle));
    let triangles = (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Ok(Mesh::new(corners, triangles)?.welded(0.0)?)
}

fn ball(settings: Input<'_>) -> Result<Ball> {
    let material = Material::new().with_friction(settings.number("friction")?)?;
    let material = material.with_rolling_resistance(settings.number("resistance")?)?;
    let inertia = if settings.text("inertia")? == "hollow" { 2.0 / 3.0 } else { 2.0 / 5.0 };
    let ball = Ball::new(RADIUS)?.with_inertia(inertia)?;
    Ok(ball.with_default_material(material.with_restitution(settings.number("bounce")?)?))
}

impl Demo for Tracks {
    fn tick(&mut self, settings: Input<'_>, _: u32) -> Result {
        let ball = ball(settings)?;
        for it in &mut self.balls {
            it.state = ball.step(&self.scene, &Filter::new(), &it.state, TICK, &mut it.contacts)?;
            it.trail.push_front(it.state.position);
            it.trail.truncate(TRAIL_TICKS);
            if it.state.position.y < -2.0 {
                *it = Rolling::new(it.name, it.start);
            }
        }
        Ok(())
    }

    fn show(&mut self, settings: Input<'_>, _: Time, frame: &mut Frame) -> Result {
        let (ball, sphere) = (ball(settings)?, Shape::sphere(RADIUS)?);
        for Rolling { name, state, contacts, trail, .. } in &self.balls {
            frame.live.solid(&sphere, &at(state.position), BRIGHT);
            frame.draw(|gizmos| gizmos.path(trail.iter().copied(), Color::Z).ball(&ball, state, contacts));
            let motion = match (state.resting, state.ground) {
                (true, _) => "at rest",
                (_, Some(_)) => "on the surface",
                _ => "in the air",
            };
            frame.reading(&format!("{name} ball"), motion);
            frame.reading(&format!("{name} height"), format_args!("{:.2} m", state.position.y));
            frame.reading(&format!("{name} speed"), format_args!("{:.3} m/s", state.velocity.length()));
            frame.reading(
                &format!("{name} spin"),
                format_args!("{:.1} rad/s", state.angular_velocity.length()),
            );
        }
        Ok(())
    }
}
