//! Billboards: labels and sprites that face the viewer, and can move out of geometry that intersects them.
//!
//! Avoidance samples positions along a direction until one is free, and then sweeps back from there to find
//! the smallest shift that frees the billboard. That shift is called the pull.

use std::f64::consts::TAU;

use crate::Error;
use crate::math::{
    Camera, Handedness, Quat, Transform, Vec2, Vec3, check_angle, check_direction, check_length,
    check_not_negative, check_point, check_size, max_turn_angle,
};
use crate::scene::{Filter, ObjectId, Scene};
use crate::shape::Shape;
use crate::shape::sweep::{Mover, Sweep};

/// The sine of one degree. If the viewer is closer than that to straight above or below, the slightest
/// movement would spin the billboard, so it keeps its last yaw.
const OVERHEAD_SINE: f64 = 0.017_452_406_437_283_51;
/// The number of positions that are sampled along one direction. They are closest together at the start,
/// since a long step could skip a free space and end in another object.
const PULL_STEPS: u32 = 16;
/// The longest pull, as a fraction of the distance to the viewer.
const MAX_PULL_FRACTION: f64 = 0.9;
/// The directions within the billboard's plane that are tried if no pull towards the viewer frees it, as with
/// a wall that is seen edge on. Each is tried both as it is and tilted towards the viewer.
const SIDEWAYS: [[f64; 2]; 8] =
    [[0.0, 1.0], [1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

/// How a billboard is oriented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// Parallel to the screen, so that it is never distorted. In a headset it would turn with the head.
    View,
    /// Facing the eye, with its top as near to the up direction as that allows.
    Eye,
    /// Facing the eye, but rotating only about the up direction.
    Upright,
}

/// The pose at which to draw and to pick a billboard.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BillboardPose {
    /// The transform for a rectangle or a panel. In either handedness, X points to the viewer's right, Y
    /// points up, and Z points out of the front.
    pub transform: Transform,
    /// The rotation for an engine's quad. It maps X and Y as `transform` does, so in a left-handed world its
    /// Z points away from the viewer.
    pub rotation: Quat,
    /// The uniform scale that is part of `transform`.
    pub scale: f64,
    /// The position that the billboard would have if nothing were in the way.
    pub anchor: Vec3,
    /// The width and height in world units.
    pub size: Vec2,
    /// Whether geometry still intersects the billboard after [`Billboard::place`]. That happens if it found
    /// no free position, if it is still moving there, or if it has no avoidance. [`Billboard::update`] always
    /// gives `false`.
    pub is_cut: bool,
}

/// Which measure of a billboard's height stays constant as its distance changes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum HeightMode {
    World,
    Pixels(f64),
    /// The height divided by the distance.
    Slope(f64),
}

/// A rectangle that follows a target and faces the viewer. It remembers its last rotation and pull, so that
/// it moves smoothly.
///
/// In a headset, give it one camera at the middle of the head, so that both eyes see the same pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias("sprite", "name tag", "label"))]
pub struct Billboard {
    facing: Facing,
    size: Vec2,
    up: Vec3,
    offset: Vec3,
    pixel_offset: Vec2,
    height: HeightMode,
    turn_rate: f64,
    clearance: f64,
    max_pull: f64,
    pull_rate: f64,
    rotation: Option<Quat>,
    /// The present shift from the anchor: X is to the right and Y is up in the billboard's plane, and Z is
    /// towards the viewer.
    pull: Option<Vec3>,
    /// The direction of the last pull that freed the billboard.
    last_direction: Vec3,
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
            height: HeightMode::World,
            turn_rate: if facing == Facing::View { f64::INFINITY } else { 2.0 * TAU },
            clearance: 0.0,
            max_pull: 0.0,
            pull_rate: 0.0,
            rotation: None,
            pull: None,
            last_direction: Vec3::Z,
        })
    }

    /// Sets the world's up direction. The default is +Y.
    pub fn with_up(self, up: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { up: check_direction("the billboard's up", up.into())?, ..self })
    }

    /// Sets the offset from the target to the billboard's centre, in world space.
    pub fn with_offset(self, offset: impl Into<Vec3>) -> Result<Self, Error> {
        Ok(Self { offset: check_point("the billboard's offset", offset.into())?, ..self })
    }

    /// Adds a further offset in screen pixels, to the right and down.
    pub fn with_pixel_offset(self, pixels: impl Into<Vec2>) -> Result<Self, Error> {
        let pixel_offset = pixels.into();
        check_point("the billboard's offset", Vec3::new(pixel_offset.x, pixel_offset.y, 0.0))?;
        Ok(Self { pixel_offset, ..self })
    }

    /// Scales the billboard to be this many pixels high at any depth, when it is parallel to the screen.
    pub fn with_screen_height(self, pixels: f64) -> Result<Self, Error> {
        Ok(Self {
            height: HeightMode::Pixels(check_size("the billboard's height in pixels", pixels)?),
            ..self
        })
    }

    /// Scales the billboard so that its height spans this angle from the eye. Unlike a height in pixels, this
    /// does not change when the head turns in a headset.
    pub fn with_angular_height(self, radians: f64) -> Result<Self, Error> {
        let what = "the billboard's angular height";
        let radians = check_size(what, check_angle(what, radians)?)?;
        Ok(Self { height: HeightMode::Slope(2.0 * libm::tan(radians / 2.0)), ..self })
    }

    /// Sets the fastest rotation, in radians per second. The default is two full turns, or no limit for
    /// [`Facing::View`].
    pub fn with_turn_rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { turn_rate: check_not_negative("the turn rate", rate)?, ..self })
    }

    /// Makes [`place`](Self::place) keep the billboard `clearance` away from geometry. It is pulled by up to
    /// `most` towards the viewer, or sideways if that does not free it. The pull is [smoothed](crate::smooth)
    /// at `rate` per second.
    pub fn with_avoidance(self, clearance: f64, most: f64, rate: f64) -> Result<Self, Error> {
        Ok(Self {
            clearance: check_length("the billboard's clearance", clearance)?,
            max_pull: check_not_negative("the billboard's greatest pull", most)?,
            pull_rate: check_not_negative("the rate of the billboard's pull", rate)?,
            ..self
        })
    }

    /// Returns the pose, ignoring obstacles. `seconds` is the time since the last call; pass infinity after a
    /// camera cut.
    ///
    /// The only error is a target outside the supported range of coordinates.
    pub fn update(
        &mut self,
        camera: &Camera,
        target: impl Into<Vec3>,
        seconds: f64,
    ) -> Result<BillboardPose, Error> {
        let point = check_point("the billboard's target", target.into())? + self.offset;
        let anchor = point + camera.offset(self.pixel_offset, camera.depth(point).abs());
        let max_turn = max_turn_angle(self.turn_rate, seconds);
        let wanted = self.wanted_rotation(camera, anchor);
        let rotation = self.rotation.map_or(wanted, |last| match self.facing {
            Facing::Eye => last.aimed_toward(wanted, Vec3::Z, max_turn),
            Facing::View | Facing::Upright => last.toward(wanted, max_turn),
        });
        self.rotation = Some(rotation);
        Ok(self.pose(camera, rotation, anchor, anchor))
    }

    /// Like [`update`](Self::update), but it avoids the objects that `filter` admits, and moves `object` to
    /// the pose that it returns. If you draw that pose, picking matches what is drawn.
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
        if let Some(toward) = way.try_normalize().filter(|_| self.max_pull > 0.0) {
            let max_length = self.max_pull.min(MAX_PULL_FRACTION * way.length());
            let axes = Transform::from_columns(
                [pose.rotation * Vec3::X, pose.rotation * Vec3::Y, toward],
                Vec3::ZERO,
            );
            let wanted = self.wanted_pull(max_length, |way, max_length| {
                let (shift, length) = (axes.vector(way), axes.vector(way).length());
                Some(self.free_distance(scene, &filter, &pose, shift.try_normalize()?, max_length)? / length)
            });
            self.last_direction = wanted.and_then(Vec3::try_normalize).unwrap_or(Vec3::Z);
            let pull = match (self.pull, wanted) {
                (Some(last), Some(wanted)) => last.smooth(wanted, self.pull_rate, seconds),
                (last, wanted) => last.or(wanted).unwrap_or_default(),
            };
            is_clear = Some(pull) == wanted;
            let length = axes.vector(pull).length();
            let pull =
                *self.pull.insert(if length > max_length { pull * (max_length / length) } else { pull });
            pose = self.pose(camera, pose.rotation, pose.anchor, pose.anchor + axes.vector(pull));
        }
        pose.is_cut = !is_clear && is_cut(scene, &filter, &pose).unwrap_or(false);
        scene.set_transform(object, pose.transform)?;
        Ok(pose)
    }

    /// Chooses a pull that frees the billboard. Given a direction and a maximum length, `free_distance`
    /// returns the multiple of the direction that frees it.
    ///
    /// A pull towards the viewer is preferred, because the billboard keeps its place on the screen. The next
    /// choice is the last direction used, so that it does not alternate between two that are equally good.
    /// Otherwise the shortest pull wins.
    fn wanted_pull(&self, max_length: f64, free_distance: impl Fn(Vec3, f64) -> Option<f64>) -> Option<Vec3> {
        let along =
            |direction: Vec3, max_length: f64| Some((direction, free_distance(direction, max_length)?));
        let shortest = || {
            let directions = [0.0, 1.0].into_iter().flat_map(|z| SIDEWAYS.map(|[x, y]| Vec3::new(x, y, z)));
            let found = directions.filter_map(|direction| along(direction.try_normalize()?, max_length));
            found.min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let last = Some(self.last_direction).filter(|direction| direction.x != 0.0 || direction.y != 0.0);
        let (direction, pull) =
            along(Vec3::Z, max_length).or_else(|| along(last?, max_length)).or_else(shortest)?;
        Some(direction * pull)
    }

    /// The shortest pull in the direction `toward` that frees the billboard. It finds the first free sample,
    /// and sweeps back from there until it touches something.
    fn free_distance(
        &self,
        scene: &Scene,
        filter: &Filter<'_>,
        pose: &BillboardPose,
        toward: Vec3,
        max_length: f64,
    ) -> Option<f64> {
        let body = Vec3::new(pose.size.x, pose.size.y, 0.0) + Vec3::splat(2.0 * self.clearance);
        let shape = Shape::cuboid(body).or_else(|_| Shape::rectangle([body.x, body.y])).ok()?;
        let mover = Mover::new(&shape, pose.anchor).ok()?.with_rotation(pose.rotation);
        (0..=PULL_STEPS).find_map(|step| {
            let pull = max_length * f64::from(step.pow(3)) / f64::from(PULL_STEPS.pow(3));
            let back = Sweep::new(mover.at(pose.anchor + toward * pull).ok()?, toward * -pull).ok()?;
            match scene.sweep(&back, filter) {
                Some(hit) => (!hit.overlap).then_some(pull - hit.distance),
                None => Some(0.0),
            }
        })
    }

    /// The rotation that faces the viewer, before the turn rate is applied. Its Z is the front in a
    /// right-handed world and the back in a left-handed one. In both, X is Y × Z.
    fn wanted_rotation(&self, camera: &Camera, anchor: Vec3) -> Quat {
        let side = front_sign(camera);
        let frame = |y: Vec3, z: Vec3| Quat::from_axes(y.cross(z), y);
        let view = frame(camera.up(), camera.forward() * -side);
        let (last, z) = (self.rotation.unwrap_or(view), camera.toward_viewer(anchor) * side);
        let kept = |axis: Vec3, direction: Vec3| last.aimed(axis, direction, f64::INFINITY);
        match self.facing {
            Facing::View => view,
            Facing::Eye => {
                let axes = self.up.perpendicular_direction(z, OVERHEAD_SINE).zip(z.try_normalize());
                axes.map_or_else(|| kept(Vec3::Z, z), |(y, z)| frame(y, z))
            }
            Facing::Upright => z
                .perpendicular_direction(self.up, OVERHEAD_SINE)
                .map_or_else(|| kept(Vec3::Y, self.up), |z| frame(self.up, z)),
        }
    }

    fn pose(&self, camera: &Camera, rotation: Quat, anchor: Vec3, position: Vec3) -> BillboardPose {
        let height = match self.height {
            HeightMode::World => self.size.y,
            HeightMode::Pixels(pixels) => pixels * camera.pixel_size(camera.depth(position)).y,
            HeightMode::Slope(slope) => slope * camera.toward_viewer(position).length(),
        };
        let scale = height / self.size.y;
        let transform = Transform::from_parts(position, rotation, [scale, scale, scale * front_sign(camera)]);
        BillboardPose { transform, rotation, scale, anchor, size: self.size * scale, is_cut: false }
    }
}

/// Whether geometry intersects the billboard. It is `None` if the billboard has no size, as when it is at the
/// eye.
fn is_cut(scene: &Scene, filter: &Filter<'_>, pose: &BillboardPose) -> Option<bool> {
    let plate = Shape::rectangle(pose.size).ok()?;
    let mover = Mover::new(&plate, pose.transform.translation()).ok()?.with_rotation(pose.rotation);
    Some(scene.overlap_any(&mover, filter))
}

fn front_sign(camera: &Camera) -> f64 {
    if camera.handedness() == Handedness::Right { 1.0 } else { -1.0 }
}
