//! A level with stairs, two slopes, a low beam and a turning platform.

use truecast::gizmo::Color;
use truecast::motion::{WalkInput, Walker, WalkerState};
use truecast::{Contact, Filter, Object, ObjectId, Quat, Scene, Shape, Transform, Vec3};

use super::{BRIGHT, CLAY, Demo, FLOOR, STONE, StaticObjects, TICK, Time, at, turned};
use crate::Result;
use crate::frame::Frame;
use crate::input::Input;

const START: Vec3 = Vec3::new(-3.0, 0.0, 3.2);
const PLATFORM: Vec3 = Vec3::new(3.2, 0.1, 3.2);
const TERRACE: f64 = 1.2;
const STEPS: u32 = 6;
/// Each slope's name, angle in degrees, middle along X, and colour.
const SLOPES: [(&str, f64, f64, Color); 2] =
    [("gentle slope", 20.0, 0.0, Color([112, 150, 132])), ("steep slope", 50.0, 3.0, CLAY)];

pub(super) struct Level {
    scene: Scene,
    platform: ObjectId,
    angle: f64,
    state: WalkerState,
    heading: Vec3,
    contacts: Vec<Contact>,
}

impl Level {
    pub(super) fn new(objects: &mut StaticObjects, settings: Input<'_>) -> Result<Self> {
        objects.floor([-7, -5], [6, 6])?;
        objects.block("terrace", [-4.5, 0.0, -4.7], [4.5, TERRACE, -2.0], STONE)?;
        objects.block("wall", [-4.5, 0.0, -5.0], [4.5, TERRACE + 1.0, -4.7], STONE)?;
        for step in (1..STEPS).map(f64::from) {
            let (top, back) = (TERRACE * (1.0 - step / f64::from(STEPS)), -2.4 + 0.4 * step);
            objects.block("stairs", [-4.0, 0.0, back], [-2.0, top, back + 0.4], STONE)?;
        }
        for (name, degrees, x, color) in SLOPES {
            let side = |x| [[x, 0.0, 0.0], [x, TERRACE, 0.0], [x, 0.0, TERRACE / degrees.to_radians().tan()]];
            objects.add(name, Shape::hull([side(-1.0), side(1.0)].concat())?, at([x, 0.0, -2.0]), color)?;
        }
        objects.block("beam", [-6.0, 1.3, 2.0], [-5.4, 1.6, 4.4], CLAY)?;
        for z in [2.0, 4.2] {
            objects.block("post", [-5.8, 0.0, z], [-5.6, 1.3, z + 0.2], CLAY)?;
        }
        let mut scene = objects.take_scene();
        let platform =
            scene.add(Object::new("platform", Shape::cylinder(1.9, 0.2)?).with_transform(at(PLATFORM)))?;
        let state = walker(settings)?.state_at(START);
        Ok(Self { scene, platform, angle: 0.0, state, heading: -Vec3::Z, contacts: Vec::new() })
    }

    fn platform_pose(&self) -> Result<Transform> {
        Ok(at(PLATFORM) * turned(Vec3::Y, self.angle)?)
    }
}

fn walker(settings: Input<'_>) -> Result<Walker> {
    let (step, acceleration) = (settings.number("step")?, settings.number("acceleration")?);
    let walker = Walker::new(0.3, 1.8)?.with_max_slope(settings.radians("slope")?)?;
    Ok(walker.with_step_height(step)?.with_snap(step)?.with_acceleration(acceleration, acceleration)?)
}

impl Demo for Level {
    fn tick(&mut self, settings: Input<'_>, _: u32) -> Result {
        self.angle += settings.radians("turn")? * TICK;
        self.scene.move_to(self.platform, self.platform_pose()?, TICK)?;

        let (walker, keys, right) = (walker(settings)?, settings.texts("keys")?, settings.camera()?.right());
        let held = |key| f64::from(u8::from(keys.contains(&key)));
        let way =
            right * (held("right") - held("left")) + Vec3::Y.cross(right) * (held("forward") - held("back"));
        let way = way.try_normalize();
        let input = WalkInput::new(way.unwrap_or(Vec3::ZERO) * settings.number("speed")?)
            .with_jump(held("jump") * settings.number("jump")?)
            .with_height(if keys.contains(&"crouch") { 1.1 } else { walker.height() });
        self.state =
            walker.step(&self.scene, &Filter::new(), &self.state, &input, TICK, &mut self.contacts)?;
        let carried = Quat::from_axis_angle(Vec3::Y, self.state.turn)? * self.heading;
        self.heading = carried.smooth_direction(way.unwrap_or(carried), 14.0, TICK);
        if self.state.position.y < -12.0 {
            self.state = walker.state_at(START);
        }
        Ok(())
    }

    fn show(&mut self, settings: Input<'_>, _: Time, frame: &mut Frame) -> Result {
        let (walker, state, pose) = (walker(settings)?, &self.state, self.platform_pose()?);
        self.scene.get(self.platform).into_iter().for_each(|it| frame.live.object(it, Color([98, 126, 176])));
        for size in [[3.6, 0.21, 0.08], [0.08, 0.21, 3.6]] {
            frame.live.solid(&Shape::cuboid(size)?, &pose, BRIGHT);
        }
        for (_, degrees, x, _) in SLOPES {
            frame.sign(&format!("{degrees}° slope"), [2.4, 0.7], &at([x, TERRACE + 0.5, -4.68]), FLOOR);
        }
        let riser = format!("{:.1} m steps", TERRACE / f64::from(STEPS));
        frame.sign(&riser, [2.4, 0.7], &at([START.x, TERRACE + 0.5, -4.68]), FLOOR);

        let above = |height: f64| state.position + Vec3::Y * height;
        frame.live.solid(
            &Shape::capsule(walker.radius(), state.height)?,
            &at(above(state.height / 2.0)),
            BRIGHT,
        );
        frame.live.solid(&Shape::sphere(0.11)?, &at(above(state.height - 0.35) + self.heading * 0.27), CLAY);
        frame.draw(|gizmos| gizmos.walker(&walker, state, &self.contacts));

        let ground = state.ground.and_then(|ground| self.scene.get(ground.object));
        let [x, y, z] = state.position.to_array().map(|part| (part * 100.0).round() / 100.0 + 0.0);
        frame.reading("Ground", ground.map_or("none", Object::name));
        frame.reading("Height", format_args!("{y:.2} m"));
        frame.reading("Place", format_args!("{x:.2}, {z:.2}"));
        frame.reading("Speed", format_args!("{:.2} m/s", state.velocity.length()));
        frame.reading("Stature", format_args!("{:.1} m", state.height));
        frame.reading("Contacts", self.contacts.len());
        Ok(())
    }
}
