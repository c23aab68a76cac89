//! Billboards: labels that follow a target, face the viewer and keep out of geometry.

use truecast::Vec3;
use truecast::ui::{Billboard, BillboardPose, Facing};

use crate::camera::tc_camera;
use crate::prelude::*;

/// A rectangle that follows a target and faces the viewer. It keeps its last rotation and its pull toward the viewer,
/// so that both change smoothly.
pub type tc_billboard = u64;

/// Each billboard is stored with its last pose.
pub(crate) static BILLBOARDS: HandleTable<(Billboard, Option<BillboardPose>)> = HandleTable::new("billboard");

/// How a billboard follows and turns.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_billboard_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    /// A `tc_facing`.
    pub(crate) facing: u32,
    /// The width and height. The default is 1 by 1.
    pub(crate) size: tc_vec2,
    /// The up direction. The default is +Y.
    pub(crate) up: tc_vec3,
    /// The offset of its centre from the target, in world space.
    pub(crate) offset: tc_vec3,
    /// A further shift on the screen, to the right and down.
    pub(crate) pixel_offset: tc_vec2,
    /// If not 0, it is scaled to be this many pixels high at any depth.
    pub(crate) screen_height: f64,
    /// Its fastest rotation, in radians a second. The default is two full turns, or no limit for `TC_FACING_VIEW`.
    pub(crate) turn_rate: f64,
    /// How far `tc_billboard_place` keeps it from geometry.
    pub(crate) clearance: f64,
    /// How far toward the viewer it may be pulled to keep that clearance. The default is 0.
    pub(crate) max_pull: f64,
    /// The rate per second at which the pull is smoothed. The default is 12.
    pub(crate) pull_rate: f64,
}

/// Where to draw a billboard, and to pick it.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_billboard_pose {
    /// The transform for a rectangle or a panel, with X to the viewer's right, Y up and Z out of its front.
    pub(crate) transform: tc_transform,
    /// The rotation for an engine's quad. It maps X and Y as `transform` does, so in a left-handed world Z points
    /// away.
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
    catch_errors(|| {
        let turn_rate = if decode_enum("tc_facing", facing, &FACINGS)? == Facing::View {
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
    catch_errors(|| {
        let it = settings!(settings);
        let mut made = Billboard::new(decode_enum("tc_facing", it.facing, &FACINGS)?, it.size)?
            .with_up(it.up)?
            .with_offset(it.offset)?
            .with_pixel_offset(it.pixel_offset)?
            .with_turn_rate(it.turn_rate)?
            .with_avoidance(it.clearance, it.max_pull, it.pull_rate)?;
        if it.screen_height != 0.0 {
            made = made.with_screen_height(it.screen_height)?;
        }
        write_output(required!(billboard), BILLBOARDS.insert((made, None))?)
    })
}

/// Destroys a billboard.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_destroy(billboard: tc_billboard) -> tc_status {
    catch_errors(|| BILLBOARDS.remove(billboard))
}

/// Finds a billboard's pose `seconds` after the last one, without avoiding geometry. After a camera cut, pass
/// `INFINITY`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_update(
    billboard: tc_billboard,
    camera: Option<&tc_camera>,
    target: Option<&tc_vec3>,
    seconds: f64,
    pose: Option<&mut MaybeUninit<tc_billboard_pose>>,
) -> tc_status {
    catch_errors(|| {
        let (billboard, last) = &mut *BILLBOARDS.write(billboard)?;
        write_output(
            required!(pose),
            *last.insert(billboard.update(&settings!(camera).get()?, *required!(target), seconds)?),
        )
    })
}

/// Finds a billboard's pose as `tc_billboard_update` does, but avoids the objects that pass the filter, and moves
/// object `id` to the pose. This counts as an edit of the scene.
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
    catch_errors(|| {
        let (camera, target, pose) = (settings!(camera).get()?, *required!(target), required!(pose));
        let ((billboard, last), mut stored) = (&mut *BILLBOARDS.write(billboard)?, SCENES.write(scene)?);
        with_filter(filter, |filter| {
            write_output(
                pose,
                *last.insert(billboard.place(
                    &mut stored.scene,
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

/// Gets whether geometry still intersects the billboard after the last `tc_billboard_place`, as when there was no
/// room.
#[unsafe(no_mangle)]
pub extern "C" fn tc_billboard_is_cut(
    billboard: tc_billboard,
    is_cut: Option<&mut MaybeUninit<tc_bool>>,
) -> tc_status {
    catch_errors(|| {
        let pose = BILLBOARDS
            .read(billboard)?
            .1
            .ok_or_else(|| CallError::value("the billboard has not been placed"))?;
        write_output(required!(is_cut), pose.is_cut)
    })
}
