//! Labels and sprites that face the viewer.

use std::f64::consts::TAU;

use crate::Error;
use crate::math::{Camera, Handedness, Quat, Transform, Vec2, Vec3};
use crate::math::{allowance, check_angle, check_direction, check_not_negative, check_point, check_size};
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::Shape;
use crate::shape::sweep::{Mover, Sweep, check_length};

/// The sine of one degree. Nearer than that to straight above or below, the least sway would spin a billboard.
const OVERHEAD: f64 = 0.017_452_406_437_283_51;
/// The places along a direction at which a billboard that is cut by geometry looks for room. They are
/// closest together at first, as a long step could pass over room and then meet something else.
const PULL_STEPS: u32 = 16;
/// The most of the way to the viewer that it is pulled.
const NEAREST: f64 = 0.9;
/// The ways across its own plane in which it looks for room where there is none toward the viewer, as there is not
/// for a wall that is seen edge on. Each is tried as it is, and leaning toward the viewer.
const SIDEWAYS: [[f64; 2]; 8] =
    [[0.0, 1.0], [1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

/// How a billboard turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// Parallel to the screen, and so never distorted on it. In a headset it would turn with the head.
    View,
    /// Toward the eye, with its top as near to up as that allows.
    Eye,
    /// Toward the eye, turning only about up.
    Upright,
}

/// Where to draw a billboard, and to pick it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BillboardPose {
    /// For a rectangle or a panel: X to the viewer's right, Y up, and Z out of its front, in either handedness.
    pub transform: Transform,
    /// For an engine's quad. It takes X and Y as `transform` does, so in a left-handed world Z points away.
    pub rotation: Quat,
    /// The scale within `transform`.
    pub scale: f64,
    /// Where it would be if nothing were in the way.
    pub anchor: Vec3,
    /// Its width and height in the world.
    pub size: Vec2,
    /// Whether [`Billboard::place`] left geometry running through it: it found no room, it is still on its way there,
    /// or it has no avoidance. [`Billboard::update`] takes nothing to be in the way.
    pub is_cut: bool,
}

/// What stays the same as a billboard's distance changes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Height {
    World,
    Pixels(f64),
    /// Its height over its distance.
    Slope(f64),
}

/// A rectangle that follows a target and faces the viewer. It remembers its last turn and pull.
///
/// In a headset, give it one camera at the middle of the head, so that both eyes see the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Billboard {
    facing: Facing,
    size: Vec2,
    up: Vec3,
    offset: Vec3,
    pixel_offset: Vec2,
    height: Height,
    turn_rate: f64,
    clearance: f64,
    most_pull: f64,
    pull_rate: f64,
    rotation: Option<Quat>,
    /// Its shift to the right and up in its own plane, and toward the viewer.
    pull: Option<Vec3>,
    /// The direction of the pull that last freed it.
    way_out: Vec3,
}

impl Billboard {
    /// A billboard for a rectangle or a panel of this width and height.
    pub fn new(facing: Facing, size: impl Into<Vec2>) -> Result<Self, Error> {
        let (what, size) = ("each side of the billboard", size.into());
        Ok(Self {
            facing,
            size: Vec2::new(check_size(what, size.x)?, check_size(what, size.y)?),
            up: Vec3::Y,
            offset: Vec3::ZERO,
            pixel_offset: Vec2::ZERO,
            height: Height::World,
            turn_rate: if facing == Facing::View { f64::INFINITY } else { 2.0 * TAU },
            clearance: 0.0,
            most_pull: 0.0,
            pull_rate: 0.0,
            rotation: None,
            pull: None,
            way_out: Vec3::Z,
        })
    }

    /// Sets the world's up, which is +Y by default.
    pub fn with_up(self, up: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { up: check_direction("the billboard's up", up.into())?, ..self })
    }

    /// Sets where its middle is from the target, in the world.
    pub fn with_offset(self, offset: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { offset: check_point("the billboard's offset", offset.into())?, ..self })
    }

    /// Shifts it further by this many pixels of the screen, to the right and down.
    pub fn with_pixel_offset(self, pixels: impl Into<Vec2>) -> Result<Self, Error> {
        let pixel_offset = pixels.into();
        check_point("the billboard's offset", Vec3::new(pixel_offset.x, pixel_offset.y, 0.0))?;
        Ok(Self { pixel_offset, ..self })
    }

    /// Scales it to be this many pixels high at any depth, when it is parallel to the screen.
    pub fn with_screen_height(self, pixels: f64) -> Result<Self, Error> {
        Ok(Self { height: Height::Pixels(check_size("the billboard's height in pixels", pixels)?), ..self })
    }

    /// Scales it to fill this angle from the eye instead. In a headset it then keeps its size as the head turns.
    pub fn with_angular_height(self, radians: f64) -> Result<Self, Error> {
        let what = "the billboard's angular height";
        let radians = check_size(what, check_angle(what, radians)?)?;
        Ok(Self { height: Height::Slope(2.0 * libm::tan(radians / 2.0)), ..self })
    }

    /// Sets its fastest turn, in radians a second: by default two full turns, or no limit for [`Facing::View`].
    pub fn with_turn_rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { turn_rate: check_not_negative("the turn rate", rate)?, ..self })
    }

    /// Makes [`place`](Self::place) keep it `clearance` from geometry, by pulling it up to `most` toward the
    /// viewer, or aside if that does not free it. The pull is [smoothed](crate::smooth) at `rate` per second.
    pub fn with_avoidance(self, clearance: f64, most: f64, rate: f64) -> Result<Self, Error> {
        Ok(Self {
            clearance: check_length("the billboard's clearance", clearance)?,
            most_pull: check_not_negative("the billboard's greatest pull", most)?,
            pull_rate: check_not_negative("the rate of the billboard's pull", rate)?,
            ..self
        })
    }

    /// Its pose `seconds` after the last one, with nothing in the way. After a cut, pass infinity.
    ///
    /// The only error is a target that is not a supported point.
    pub fn update(
        &mut self,
        camera: &Camera,
        target: impl Into<Vec3>,
        seconds: f64,
    ) -> Result<BillboardPose, Error> {
        let point = check_point("the billboard's target", target.into())? + self.offset;
        let anchor = point + camera.offset(self.pixel_offset, camera.depth(point).abs());
        let most = allowance(self.turn_rate, seconds);
        let wanted = self.wanted(camera, anchor);
        let rotation = self.rotation.map_or(wanted, |last| match self.facing {
            Facing::Eye => last.aimed_toward(wanted, Vec3::Z, most),
            Facing::View | Facing::Upright => last.toward(wanted, most),
        });
        self.rotation = Some(rotation);
        Ok(self.pose(camera, rotation, anchor, anchor))
    }

    /// As [`update`](Self::update), but it avoids what `filter` lets through, and moves `object` to the pose that
    /// it returns. Draw that pose, and what is picked is what is drawn.
    pub fn place(
        &mut self,
        scene: &mut Scene,
        object: ObjectId,
        camera: &Camera,
        target: impl Into<Vec3>,
        filter: &Filter<'_>,
        seconds: f64,
    ) -> Result<BillboardPose, Error> {
        let mut pose = self.update(camera, target, seconds)?;
        let (way, ignored) =
            (camera.toward_viewer(pose.anchor), [filter.settings().ignore, &[object]].concat());
        let (filter, mut is_clear) = (filter.ignore(&ignored), false);
        if let Some(toward) = way.try_normalize().filter(|_| self.most_pull > 0.0) {
            let most = self.most_pull.min(NEAREST * way.length());
            let axes = Transform::from_columns(
                [pose.rotation * Vec3::X, pose.rotation * Vec3::Y, toward],
                Vec3::ZERO,
            );
            let wanted = self.wanted_pull(most, |way, most| {
                let (shift, length) = (axes.vector(way), axes.vector(way).length());
                Some(self.room(scene, &filter, &pose, shift.try_normalize()?, most)? / length)
            });
            self.way_out = wanted.and_then(Vec3::try_normalize).unwrap_or(Vec3::Z);
            let pull = match (self.pull, wanted) {
                (Some(last), Some(wanted)) => last.smooth(wanted, self.pull_rate, seconds),
                (last, wanted) => last.or(wanted).unwrap_or_default(),
            };
            is_clear = Some(pull) == wanted;
            let length = axes.vector(pull).length();
            let pull = *self.pull.insert(if length > most { pull * (most / length) } else { pull });
            pose = self.pose(camera, pose.rotation, pose.anchor, pose.anchor + axes.vector(pull));
        }
        pose.is_cut = !is_clear && is_cut(scene, &filter, &pose).unwrap_or(false);
        scene.set_transform(object, pose.transform)?;
        Ok(pose)
    }

    /// The pull that frees it. `room` gives the multiple of a direction that does so within a length.
    ///
    /// A pull toward the viewer comes first, as it keeps its place on the screen. Next is the way that it took last,
    /// so that it does not alternate between two that are as good. Otherwise the shortest wins.
    fn wanted_pull(&self, most: f64, room: impl Fn(Vec3, f64) -> Option<f64>) -> Option<Vec3> {
        let along = |way: Vec3, most: f64| Some((way, room(way, most)?));
        let shortest = || {
            let ways = [0.0, 1.0].into_iter().flat_map(|z| SIDEWAYS.map(|[x, y]| Vec3::new(x, y, z)));
            let found = ways.filter_map(|way| along(way.try_normalize()?, most));
            found.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let last = Some(self.way_out).filter(|way| way.x != 0.0 || way.y != 0.0);
        let (way, pull) = along(Vec3::Z, most).or_else(|| along(last?, most)).or_else(shortest)?;
        Some(way * pull)
    }

    /// The least pull that frees it: from the first clear place in the direction `toward`, it is swept back until it touches.
    fn room(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        pose: &BillboardPose,
        toward: Vec3,
        most: f64,
    ) -> Option<f64> {
        let body = Vec3::new(pose.size.x, pose.size.y, 0.0) + Vec3::splat(2.0 * self.clearance);
        let shape = Shape::cuboid(body).or_else(|_| Shape::rectangle([body.x, body.y])).ok()?;
        let mover = Mover::new(&shape, pose.anchor).ok()?.with_rotation(pose.rotation);
        (0..=PULL_STEPS).find_map(|step| {
            let pull = most * f64::from(step.pow(3)) / f64::from(PULL_STEPS.pow(3));
            let back = Sweep::new(mover.at(pose.anchor + toward * pull).ok()?, toward * -pull).ok()?;
            match scene.sweep(&back, filter) {
                Some(hit) => (!hit.overlap).then_some(pull - hit.distance),
                None => Some(0.0),
            }
        })
    }

    /// The rotation's Z is the front in a right-handed world and the back in a left-handed one. In both, X is Y × Z.
    fn wanted(&self, camera: &Camera, anchor: Vec3) -> Quat {
        let side = front_sign(camera);
        let frame = |y: Vec3, z: Vec3| Quat::from_axes(y.cross(z), y);
        let view = frame(camera.up(), camera.forward() * -side);
        let (last, z) = (self.rotation.unwrap_or(view), camera.toward_viewer(anchor) * side);
        let kept = |axis: Vec3, direction: Vec3| last.aimed(axis, direction, f64::INFINITY);
        match self.facing {
            Facing::View => view,
            Facing::Eye => {
                let axes = self.up.across(z, OVERHEAD).zip(z.try_normalize());
                axes.map_or_else(|| kept(Vec3::Z, z), |(y, z)| frame(y, z))
            }
            Facing::Upright => {
                z.across(self.up, OVERHEAD).map_or_else(|| kept(Vec3::Y, self.up), |z| frame(self.up, z))
            }
        }
    }

    fn pose(&self, camera: &Camera, rotation: Quat, anchor: Vec3, position: Vec3) -> BillboardPose {
        let height = match self.height {
            Height::World => self.size.y,
            Height::Pixels(pixels) => pixels * camera.pixel_size(camera.depth(position)).y,
            Height::Slope(slope) => slope * camera.toward_viewer(position).length(),
        };
        let scale = height / self.size.y;
        let transform = Transform::from_parts(position, rotation, [scale, scale, scale * front_sign(camera)]);
        BillboardPose { transform, rotation, scale, anchor, size: self.size * scale, is_cut: false }
    }
}

/// `None` if it has no size, as at the eye.
fn is_cut(scene: &Scene, filter: &Filter<'_>, pose: &BillboardPose) -> Option<bool> {
    let plate = Shape::rectangle(pose.size).ok()?;
    let mover = Mover::new(&plate, pose.transform.translation()).ok()?.with_rotation(pose.rotation);
    Some(scene.overlap_any(&mover, filter))
}

fn front_sign(camera: &Camera) -> f64 {
    if camera.handedness() == Handedness::Right { 1.0 } else { -1.0 }
}
