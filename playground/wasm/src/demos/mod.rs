//! The demos. Their text and their settings are defined in `src/demos/catalogue.ts`, and the settings arrive here by
//! name.

mod arm;
mod ball;
mod button;
mod labels;
mod particles;
mod walk;

use truecast::gizmo::{Color, Gizmos};
use truecast::{Object, ObjectId, Quat, Scene, Shape, Transform, Vec3};

use crate::Result;
use crate::frame::Frame;
use crate::input::Input;
use crate::layer::Layer;

const TICK: f64 = 1.0 / 60.0;

const FLOOR: Color = Color([92, 101, 116]);
const STONE: Color = Color([156, 165, 180]);
const CLAY: Color = Color([176, 128, 110]);
const BRIGHT: Color = Color([232, 236, 242]);

trait Demo {
    /// Runs tick `number`, counted from 1.
    fn tick(&mut self, settings: Input<'_>, number: u32) -> Result;

    /// Draws the present state. While the demo is paused, smoothed values jump to their targets.
    fn show(&mut self, settings: Input<'_>, time: Time, frame: &mut Frame) -> Result;
}

#[derive(Clone, Copy)]
struct Time {
    ticks: u32,
    is_paused: bool,
}

pub(crate) struct Running {
    demo: Box<dyn Demo>,
    ticks: u32,
    unsent_scenery: Option<Layer>,
}

impl Running {
    pub(crate) fn start(request: Input<'_>) -> Result<Self> {
        let mut objects = StaticObjects::default();
        let demo: Box<dyn Demo> = match request.text("demo")? {
            "button" => Box::new(button::Menu::new()?),
            "walk" => Box::new(walk::Level::new(&mut objects, request)?),
            "particles" => Box::new(particles::Slope::new(&mut objects, request)?),
            "labels" => Box::new(labels::Gallery::new(&mut objects)?),
            "arm" => Box::new(arm::Reach::new(&mut objects, request)?),
            "ball" => Box::new(ball::Tracks::new(&mut objects, request)?),
            other => return Err(format!("there is no demo `{other}`").into()),
        };
        Ok(Self { demo, ticks: 0, unsent_scenery: Some(objects.scenery) })
    }

    pub(crate) fn advance(&mut self, request: Input<'_>) -> Result<Frame> {
        for _ in 0..request.whole::<u32>("ticks")? {
            self.ticks += 1;
            self.demo.tick(request, self.ticks)?;
        }
        let mut frame = Frame::default();
        self.demo.show(
            request,
            Time { ticks: self.ticks, is_paused: request.flag("paused")? },
            &mut frame,
        )?;
        frame.reading("Time", format_args!("{:.2} s", seconds(self.ticks)));
        frame.scenery = self.unsent_scenery.take();
        Ok(frame)
    }
}

/// The static objects of a demo, each of which is both drawn and collided with.
#[derive(Default)]
struct StaticObjects {
    scene: Scene,
    scenery: Layer,
}

impl StaticObjects {
    fn add(
        &mut self,
        name: &str,
        shape: impl Into<Shape>,
        place: Transform,
        color: Color,
    ) -> Result<ObjectId> {
        let object = Object::new(name, shape).with_transform(place);
        self.scenery.object(&object, color);
        Ok(self.scene.add(object)?)
    }

    /// Adds the box between two corners.
    fn block(&mut self, name: &str, min: [f64; 3], max: [f64; 3], color: Color) -> Result<ObjectId> {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        self.add(name, Shape::cuboid(max - min)?, at((min + max) / 2.0), color)
    }

    /// Adds a slab whose top is at zero, ruled in metres to judge motion by.
    fn floor(&mut self, [left, back]: [i32; 2], [right, front]: [i32; 2]) -> Result {
        let point = |x: i32, y: f64, z: i32| [f64::from(x), y, f64::from(z)];
        let (mut rules, color) = (Gizmos::new(), Color([128, 139, 158]));
        for x in left..=right {
            rules.line(point(x, 0.0, back), point(x, 0.0, front), color);
        }
        for z in back..=front {
            rules.line(point(left, 0.0, z), point(right, 0.0, z), color);
        }
        self.scenery.gizmos(&rules);
        self.block("floor", point(left, -0.2, back), point(right, 0.0, front), FLOOR).map(drop)
    }

    fn take_scene(&mut self) -> Scene {
        std::mem::take(&mut self.scene)
    }
}

fn seconds(ticks: u32) -> f64 {
    f64::from(ticks) * TICK
}

fn at(position: impl Into<Vec3>) -> Transform {
    Transform::from_translation(position)
}

fn turned(axis: Vec3, radians: f64) -> Result<Transform> {
    Ok(Transform::from_rotation(Quat::from_axis_angle(axis, radians)?))
}
