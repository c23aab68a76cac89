//! Labels that face the viewer, among things that would cut them.

use truecast::gizmo::Color;
use truecast::ui::{Billboard, Facing};
use truecast::{Filter, Object, ObjectId, Scene, Shape, Vec3};

use super::{BRIGHT, CLAY, Demo, STONE, StaticObjects, TICK, Time, at, seconds, turned};
use crate::Result;
use crate::frame::Frame;
use crate::input::Input;

const SIZE: [f64; 2] = [1.1, 0.34];
const NAMES: [&str; 4] = ["Globe", "Crate", "Drone", "Your label"];
const GLOBE: Vec3 = Vec3::new(-1.9, 1.1, 0.6);
const CRATE: Vec3 = Vec3::new(1.9, 0.45, 0.9);
const WORLD_LAYER: u32 = 1;
const LABEL_LAYER: u32 = 2;

pub(super) struct Gallery {
    scene: Scene,
    ids: Vec<ObjectId>,
    /// A billboard as the settings define it. `billboards` holds a copy of it for each target.
    configured: Option<Billboard>,
    billboards: Vec<Billboard>,
    shown_at: u32,
}

impl Gallery {
    pub(super) fn new(objects: &mut StaticObjects) -> Result<Self> {
        objects.floor([-3, -2], [3, 2])?;
        objects.block("wall", [-3.0, -0.2, -2.3], [3.0, 2.6, -2.0], STONE)?;
        objects.add("column", Shape::cylinder(0.3, 2.8)?, at([0.0, 1.4, 0.0]), STONE)?;
        objects.add("plinth", Shape::cylinder(0.4, 0.6)?, at([GLOBE.x, 0.3, GLOBE.z]), STONE)?;
        objects.add("globe", Shape::sphere(0.5)?, at(GLOBE), Color([112, 150, 132]))?;
        objects.add("crate", Shape::cuboid([0.9; 3])?, at(CRATE) * turned(Vec3::Y, 0.5)?, CLAY)?;
        let (mut scene, plate) = (objects.take_scene(), Shape::rectangle(SIZE)?);
        let ids =
            scene.add_all(NAMES.map(|name| Object::new(name, plate.clone()).with_layers(LABEL_LAYER)))?;
        Ok(Self { scene, ids, configured: None, billboards: Vec::new(), shown_at: 0 })
    }
}

fn world() -> Filter<'static> {
    Filter::new().layers(WORLD_LAYER)
}

fn billboard(settings: Input<'_>) -> Result<Billboard> {
    let facing = match settings.text("facing")? {
        "view" => Facing::View,
        "eye" => Facing::Eye,
        _ => Facing::Upright,
    };
    let mut billboard = Billboard::new(facing, SIZE)?;
    if settings.flag("constant")? {
        billboard = billboard.with_screen_height(settings.number("pixels")?)?;
    }
    if settings.flag("avoid")? {
        let rate = if settings.flag("smooth")? { settings.number("rate")? } else { f64::INFINITY };
        billboard =
            billboard.with_avoidance(settings.number("clearance")?, settings.number("pull")?, rate)?;
    }
    Ok(billboard)
}

impl Demo for Gallery {
    /// Billboards follow the camera, so they are placed when they are shown.
    fn tick(&mut self, _: Input<'_>, _: u32) -> Result {
        Ok(())
    }

    fn show(&mut self, settings: Input<'_>, time: Time, frame: &mut Frame) -> Result {
        let (configured, camera) = (billboard(settings)?, settings.camera()?);
        if self.configured.replace(configured) != Some(configured) {
            self.billboards = vec![configured; NAMES.len()];
        }
        let elapsed =
            if time.is_paused { f64::INFINITY } else { f64::from(time.ticks - self.shown_at) * TICK };
        self.shown_at = time.ticks;
        let drone = turned(Vec3::Y, 0.6 * seconds(time.ticks))?.point([0.6, 1.75, 0.0]);
        frame.live.solid(&Shape::sphere(0.1)?, &at(drone), BRIGHT);
        let targets = [
            GLOBE + Vec3::Y * 0.3,
            CRATE + Vec3::Y * 0.4,
            drone + Vec3::Y * 0.35,
            settings.point("anchor")? + Vec3::Y * 0.4,
        ];

        let (mut cut, mut pull, mut askew) = (0, 0.0_f64, 0.0_f64);
        for (index, (name, target)) in NAMES.into_iter().zip(targets).enumerate() {
            let pose = self.billboards[index].place(
                &mut self.scene,
                self.ids[index],
                &camera,
                target,
                &world(),
                elapsed,
            )?;
            let (is_cut, middle) = (pose.is_cut, pose.transform.translation());
            let (front, to_eye) = (pose.rotation * Vec3::Z, camera.eye() - middle);
            cut += u32::from(is_cut);
            pull = pull.max((middle - pose.anchor).length());
            askew = askew.max(front.cross(to_eye).length().atan2(front.dot(to_eye)));
            frame.sign(name, SIZE, &pose.transform, Color(if is_cut { [168, 48, 66] } else { [28, 33, 42] }));
            if settings.flag("gizmos")? {
                // `Gizmos::billboard` would also draw axes, across the text.
                let outline = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]]
                    .map(|[x, y]| pose.transform.point([x * SIZE[0], y * SIZE[1], 0.0]));
                let color = if is_cut { Color::GAP } else { Color::WANTED };
                frame.draw(|gizmos| gizmos.path(outline, color).path([pose.anchor, middle], Color::GUIDE));
            }
        }
        frame.reading("Labels cut", format_args!("{cut} of {}", NAMES.len()));
        frame.reading("Greatest pull", format_args!("{pull:.2} m"));
        frame.reading("Most turned from the eye", format_args!("{:.1}°", askew.to_degrees()));
        Ok(())
    }
}
