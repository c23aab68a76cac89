//! Labels that face the viewer.

use truecast::Vec3;
use truecast::ui::{Billboard, BillboardPose, Facing};

use crate::camera::tc_camera;
use crate::prelude::*;

/// A rectangle that follows a target and faces the viewer. It remembers its last turn and pull.
pub type tc_billboard = u64;

/// Each with its last pose.
pub(crate) static BILLBOARDS: Table<(Billboard, Option<BillboardPose>)> = Table::new("billboard");

/// How a billboard follows and turns.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_billboard_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// A `tc_facing`.
    pub(crate) facing: u32,
    /// Its width and height: 1 by 1.
    pub(crate) size: tc_vec2,
    /// +Y by default.
    pub(crate) up: tc_vec3,
    /// Where its middle is from the target, in the world.
    pub(crate) offset: tc_vec3,
    /// A further shift on the screen, to the right and down.
    pub(crate) pixel_offset: tc_vec2,
    /// If not 0, it is scaled to be this many pixels high at any depth.
    pub(crate) screen_height: f64,
    /// Its fastest turn, in radians a second: two full turns, or no limit for `TC_FACING_VIEW`.
    pub(crate) turn_rate: f64,
    /// How far `tc_billboard_place` keeps it from geometry.
    pub(crate) clearance: f64,
    /// How far toward the viewer it may be pulled for that: 0.
    pub(crate) max_pull: f64,
    /// The rate per second at which the pull is smoothed: 12.
    pub(crate) pull_rate: f64,
}

/// Where to draw a billboard, and to pick it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_billboard_pose {
    /// For a rectangle or a panel: X to the viewer's right, Y up, and Z out of its front.
    pub(crate) transform: tc_transform,
    /// For an engine's quad. It takes X and Y as `transform` does, so left-handed Z points away.
    pub(crate) rotation: tc_quat,
    pub(crate) scale: f64,
    /// Where it would be if nothing were in the way.
    pub(crate) anchor: tc_vec3,
    /// Its width and height in the world.
    pub(crate) size: tc_vec2,
}

impl From<BillboardPose> for tc_billboard_pose {
    fn from(it: BillboardPose) -> Self {
        Self {
            transform: it.transform.into(),
            rotation: it.rotation.into(),
            scale: it.scale,
            anchor: it.anchor.into(),
            size: it.size.into(),
        }
    }
}

const FACINGS: [Facing; 3] = [Facing::View, Facing::Eye, Facing::Upright];

/// Sets the defaults for a `tc_facing`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_settings_init(
    settings: Option<&mut MaybeUninit<tc_billboard_settings>>,
    struct_size: usize,
    facing: u32,
) -> tc_status {
    guard(|| {
        let turn_rate = if choose("tc_facing", facing, &FACINGS)? == Facing::View {
            f64::INFINITY
        } else {
            2.0 * std::f64::consts::TAU
        };
        init(
            settings,
            struct_size,
            tc_billboard_settings {
                struct_size: struct_size as u32,
                facing,
                size: tc_vec2 { x: 1.0, y: 1.0 },
                up: Vec3::Y.into(),
                turn_rate,
                pull_rate: 12.0,
                ..Default::default()
            },
        )
    })
}

/// Makes a billboard.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_create(
    settings: Option<&tc_billboard_settings>,
    billboard: Option<&mut MaybeUninit<tc_billboard>>,
) -> tc_status {
    guard(|| {
        let it = settings!(settings);
        let mut made = Billboard::new(choose("tc_facing", it.facing, &FACINGS)?, it.size)?
            .with_up(it.up)?
            .with_offset(it.offset)?
            .with_pixel_offset(it.pixel_offset)?
            .with_turn_rate(it.turn_rate)?
            .with_avoidance(it.clearance, it.max_pull, it.pull_rate)?;
        if it.screen_height != 0.0 {
            made = made.with_screen_height(it.screen_height)?;
        }
        put(need!(billboard), BILLBOARDS.insert((made, None))?)
    })
}

/// Destroys a billboard.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_destroy(billboard: tc_billboard) -> tc_status {
    guard(|| BILLBOARDS.remove(billboard))
}

/// Finds its pose `seconds` after the last one, with nothing in the way. After a cut, pass `INFINITY`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_update(
    billboard: tc_billboard,
    camera: Option<&tc_camera>,
    target: Option<&tc_vec3>,
    seconds: f64,
    pose: Option<&mut MaybeUninit<tc_billboard_pose>>,
) -> tc_status {
    guard(|| {
        let (billboard, last) = &mut *BILLBOARDS.write(billboard)?;
        put(need!(pose), *last.insert(billboard.update(&settings!(camera).get()?, *need!(target), seconds)?))
    })
}

/// As `tc_billboard_update`, but it avoids what the filter lets through, and moves object `id` to the pose. That is
/// an edit of the scene.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_place(
    billboard: tc_billboard,
    scene: tc_scene,
    id: tc_id,
    camera: Option<&tc_camera>,
    target: Option<&tc_vec3>,
    filter: Option<&tc_filter>,
    seconds: f64,
    pose: Option<&mut MaybeUninit<tc_billboard_pose>>,
) -> tc_status {
    guard(|| {
        let (camera, target, pose) = (settings!(camera).get()?, *need!(target), need!(pose));
        let ((billboard, last), mut world) = (&mut *BILLBOARDS.write(billboard)?, SCENES.write(scene)?);
        with_filter(filter, |filter| {
            put(
                pose,
                *last.insert(billboard.place(
                    &mut world.scene,
                    object_id(id)?,
                    &camera,
                    target,
                    filter,
                    seconds,
                )?),
            )
        })
    })
}

/// Says whether the last `tc_billboard_place` left geometry running through it, as when it found no room.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_is_cut(
    billboard: tc_billboard,
    is_cut: Option<&mut MaybeUninit<tc_bool>>,
) -> tc_status {
    guard(|| {
        let pose =
            BILLBOARDS.read(billboard)?.1.ok_or_else(|| Fault::value("the billboard has not been placed"))?;
        put(need!(is_cut), pose.is_cut)
    })
}
