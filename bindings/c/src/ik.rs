//! Two-bone inverse kinematics, and the adaptive weight that blends it into an animation.

use std::f64::consts::{PI, TAU};

use truecast::Vec3;
use truecast::ik::{IkWeight, Limb, LimbPose};

use crate::prelude::*;

/// A two-bone IK solver with its joint limits. It keeps its last solution, so that the elbow never flips.
pub type tc_limb = u64;
/// A weight that is 1 for a target near an animated limb's plane and within its reach, and fades to 0 beyond.
pub type tc_ik_weight = u64;

/// Each limb is stored with its last solved pose, and the time that has passed in solves since its last blend.
static LIMBS: HandleTable<(Limb, Option<LimbPose>, f64)> = HandleTable::new("limb");
static WEIGHTS: HandleTable<IkWeight> = HandleTable::new("IK weight");

/// A limb's bones and limits. Angles are radians.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_limb_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    pub(crate) reserved: u32,
    pub(crate) upper: f64,
    pub(crate) lower: f64,
    /// The minimum bend of the elbow. The default, 0, is straight.
    pub(crate) min_bend: f64,
    /// The maximum bend of the elbow. The default, pi, is fully folded.
    pub(crate) max_bend: f64,
    /// The last part of the reach, which is eased so that the elbow does not snap straight. The default is 0.
    pub(crate) soft_reach: f64,
    /// How fast the limb's plane may turn, in radians a second. The default is two full turns.
    pub(crate) turn_rate: f64,
}

/// The joints of an animated limb.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_joints {
    pub(crate) root: tc_vec3,
    pub(crate) elbow: tc_vec3,
    pub(crate) hand: tc_vec3,
    /// Where the elbow points if the limb is straight.
    pub(crate) pole: tc_vec3,
}

/// The pose of two bones. Each bone lies along its local +X, and the hinge axis is the local Z of both.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_limb_pose {
    pub(crate) root: tc_vec3,
    pub(crate) elbow: tc_vec3,
    pub(crate) hand: tc_vec3,
    pub(crate) upper_rotation: tc_quat,
    pub(crate) lower_rotation: tc_quat,
    pub(crate) bend: f64,
}

/// The result of solving a limb for a target.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_solution {
    pub(crate) pose: tc_limb_pose,
    /// How far the hand is from the target.
    pub(crate) shortfall: f64,
    /// Whether the target is too far or too near for the bones and the bend limits.
    pub(crate) out_of_reach: tc_bool,
    /// Whether the pole lies on the line to the target, so that the elbow has kept its last side.
    pub(crate) kept_bend: tc_bool,
}

/// How an IK weight fades.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_ik_weight_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    pub(crate) reserved: u32,
    /// The weight is 1 for a target within this distance of the limb's plane.
    pub(crate) near_distance: f64,
    /// The weight is 0 for a target beyond this distance from the plane.
    pub(crate) far_distance: f64,
    /// The distance out of reach at which the weight falls to 0. The default is `far_distance` less `near_distance`.
    pub(crate) reach_fade: f64,
    /// The rate per second at which the weight is smoothed.
    pub(crate) rate: f64,
}

/// The weight that an IK weight gives to a target.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_weighting {
    /// The smoothed weight, for `tc_limb_blend`.
    pub(crate) weight: f64,
    /// The weight before smoothing.
    pub(crate) wanted: f64,
    pub(crate) plane_distance: f64,
    pub(crate) out_of_reach: tc_bool,
    pub(crate) reserved: u32,
}

impl From<LimbPose> for tc_limb_pose {
    fn from(it: LimbPose) -> Self {
        Self {
            root: it.root().into(),
            elbow: it.elbow().into(),
            hand: it.hand().into(),
            upper_rotation: it.upper_rotation().into(),
            lower_rotation: it.lower_rotation().into(),
            bend: it.bend(),
        }
    }
}

impl tc_joints {
    pub(crate) fn get(&self) -> Result<LimbPose> {
        Ok(LimbPose::from_joints(self.root, self.elbow, self.hand, self.pole)?)
    }
}

/// Sets the defaults for bones of these lengths.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_settings_init(
    settings: Option<&mut MaybeUninit<tc_limb_settings>>,
    struct_size: usize,
    upper: f64,
    lower: f64,
) -> tc_status {
    catch_errors(|| {
        init(
            settings,
            struct_size,
            tc_limb_settings {
                struct_size: struct_size as u32,
                upper,
                lower,
                max_bend: PI,
                turn_rate: 2.0 * TAU,
                ..Default::default()
            },
        )
    })
}

/// Makes a limb.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_create(
    settings: Option<&tc_limb_settings>,
    limb: Option<&mut MaybeUninit<tc_limb>>,
) -> tc_status {
    catch_errors(|| {
        let it = settings!(settings);
        let made = Limb::new(it.upper, it.lower)?
            .with_bend_limits(it.min_bend, it.max_bend)?
            .with_soft_reach(it.soft_reach)?;
        write_output(required!(limb), LIMBS.insert((made.with_turn_rate(it.turn_rate)?, None, 0.0))?)
    })
}

/// Destroys a limb.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_destroy(limb: tc_limb) -> tc_status {
    catch_errors(|| LIMBS.remove(limb))
}

/// Keeps the upper bone within `radians` of `axis`. The axis is in the same space as the targets, so set it again as
/// the character turns.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_set_cone(limb: tc_limb, axis: Option<&tc_vec3>, radians: f64) -> tc_status {
    catch_errors(|| {
        let (limb, ..) = &mut *LIMBS.write(limb)?;
        *limb = limb.with_cone(*required!(axis), radians)?;
        Ok(())
    })
}

/// Solves a limb from `root` to `target`, with the elbow toward the point `pole`, `seconds` after the last call. The
/// first call, and a call with `INFINITY`, is not limited by the turn rate.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_solve(
    limb: tc_limb,
    root: Option<&tc_vec3>,
    target: Option<&tc_vec3>,
    pole: Option<&tc_vec3>,
    seconds: f64,
    solution: Option<&mut MaybeUninit<tc_solution>>,
) -> tc_status {
    catch_errors(|| {
        let ((limb, last, elapsed), solution) = (&mut *LIMBS.write(limb)?, required!(solution));
        let it = limb.solve(*required!(root), *required!(target), *required!(pole), seconds)?;
        (*last, *elapsed) = (Some(it.pose), *elapsed + seconds.max(0.0));
        write_output(
            solution,
            tc_solution {
                pose: it.pose.into(),
                shortfall: it.shortfall,
                out_of_reach: it.out_of_reach.into(),
                kept_bend: it.kept_bend.into(),
            },
        )
    })
}

/// Finds the pose of animated joints. Its rotations relate the bones of a rig to those of a solution.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_pose_from_joints(
    joints: Option<&tc_joints>,
    pose: Option<&mut MaybeUninit<tc_limb_pose>>,
) -> tc_status {
    catch_errors(|| write_output(required!(pose), required!(joints).get()?))
}

/// Blends from animated joints to a limb's last solution by `weight`. The bones keep their lengths. The pose
/// continues from the last blend without a jump, unless a solve since then was given `INFINITY`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_blend(
    limb: tc_limb,
    joints: Option<&tc_joints>,
    weight: f64,
    pose: Option<&mut MaybeUninit<tc_limb_pose>>,
) -> tc_status {
    catch_errors(|| {
        let (limb, last, elapsed) = &mut *LIMBS.write(limb)?;
        let solved = last.ok_or_else(|| CallError::value("the limb has not been solved"))?;
        let (pose, animated) = (required!(pose), required!(joints).get()?);
        write_output(pose, limb.blend(&animated, &solved, weight, std::mem::take(elapsed)))
    })
}

/// Sets the defaults for these distances and this rate.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_settings_init(
    settings: Option<&mut MaybeUninit<tc_ik_weight_settings>>,
    struct_size: usize,
    near_distance: f64,
    far_distance: f64,
    rate: f64,
) -> tc_status {
    catch_errors(|| {
        let reach_fade = far_distance - near_distance;
        init(
            settings,
            struct_size,
            tc_ik_weight_settings {
                struct_size: struct_size as u32,
                reserved: 0,
                near_distance,
                far_distance,
                reach_fade,
                rate,
            },
        )
    })
}

/// Makes an IK weight.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_create(
    settings: Option<&tc_ik_weight_settings>,
    weight: Option<&mut MaybeUninit<tc_ik_weight>>,
) -> tc_status {
    catch_errors(|| {
        let it = settings!(settings);
        write_output(
            required!(weight),
            WEIGHTS.insert(
                IkWeight::new(it.near_distance, it.far_distance, it.rate)?.with_reach_fade(it.reach_fade)?,
            )?,
        )
    })
}

/// Destroys an IK weight.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_destroy(weight: tc_ik_weight) -> tc_status {
    catch_errors(|| WEIGHTS.remove(weight))
}

/// Computes the weight of a target for animated joints, `seconds` after the last call. The first call is not
/// smoothed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_update(
    weight: tc_ik_weight,
    joints: Option<&tc_joints>,
    target: Option<&tc_vec3>,
    seconds: f64,
    weighting: Option<&mut MaybeUninit<tc_weighting>>,
) -> tc_status {
    catch_errors(|| {
        let (&tc_joints { root, elbow, hand, pole }, weighting) = (required!(joints), required!(weighting));
        let it = WEIGHTS.write(weight)?.update(
            [root, elbow, hand].map(Vec3::from),
            *required!(target),
            Some(pole.into()),
            seconds,
        )?;
        write_output(
            weighting,
            tc_weighting {
                weight: it.weight,
                wanted: it.wanted,
                plane_distance: it.plane_distance,
                out_of_reach: it.out_of_reach.into(),
                reserved: 0,
            },
        )
    })
}
