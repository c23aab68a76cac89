//! Two-bone limbs, and how much of them to blend into an animation.

use std::f64::consts::{PI, TAU};

use truecast::Vec3;
use truecast::ik::{IkWeight, Limb, LimbPose};

use crate::prelude::*;

/// Two bones and their limits. It remembers its last solution, so that the elbow never flips.
pub type tc_limb = u64;
/// A weight that is 1 for a target near an animated limb's plane and within its reach, and fades to 0 beyond.
pub type tc_ik_weight = u64;

/// Each with its last pose, and the seconds that its solves have taken since its last blend.
static LIMBS: Table<(Limb, Option<LimbPose>, f64)> = Table::new("limb");
static WEIGHTS: Table<IkWeight> = Table::new("IK weight");

/// A limb's bones and limits. Angles are radians.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_limb_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    pub(crate) reserved: u32,
    pub(crate) upper: f64,
    pub(crate) lower: f64,
    /// The elbow's least angle. The default, 0, is straight.
    pub(crate) min_bend: f64,
    /// Its greatest. The default, pi, is folded.
    pub(crate) max_bend: f64,
    /// The last part of the reach, which is eased so that the elbow does not snap straight: 0.
    pub(crate) soft_reach: f64,
    /// How fast the limb's plane may turn in a second: two full turns.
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

/// The pose of two bones. Each lies along its own +X, and the hinge is the Z of both.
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

/// What a limb did about a target.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_solution {
    pub(crate) pose: tc_limb_pose,
    /// How far the hand is from the target.
    pub(crate) shortfall: f64,
    /// The target is too far or too near for the bones and the bend limits.
    pub(crate) out_of_reach: tc_bool,
    /// The pole lies on the line to the target, so the elbow has kept its last side.
    pub(crate) kept_bend: tc_bool,
}

/// How an IK weight fades.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_ik_weight_settings {
    /// The size of this struct, which its `_init` function sets.
    pub(crate) struct_size: u32,
    pub(crate) reserved: u32,
    /// It is full within this of the limb's plane.
    pub(crate) near_distance: f64,
    /// It is 0 beyond this.
    pub(crate) far_distance: f64,
    /// How far out of reach it falls to 0: the difference of those two.
    pub(crate) reach_fade: f64,
    /// The rate per second at which it is smoothed.
    pub(crate) rate: f64,
}

/// What an IK weight makes of a target.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct tc_weighting {
    /// The smoothed weight, for `tc_limb_blend`.
    pub(crate) weight: f64,
    /// The weight that it is heading for.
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
    guard(|| {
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
    guard(|| {
        let it = settings!(settings);
        let made = Limb::new(it.upper, it.lower)?
            .with_bend_limits(it.min_bend, it.max_bend)?
            .with_soft_reach(it.soft_reach)?;
        put(need!(limb), LIMBS.insert((made.with_turn_rate(it.turn_rate)?, None, 0.0))?)
    })
}

/// Destroys a limb.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_destroy(limb: tc_limb) -> tc_status {
    guard(|| LIMBS.remove(limb))
}

/// Keeps the upper bone within `radians` of `axis`. That is in the space of the targets, so set it as the body turns.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_set_cone(limb: tc_limb, axis: Option<&tc_vec3>, radians: f64) -> tc_status {
    guard(|| {
        let (limb, ..) = &mut *LIMBS.write(limb)?;
        *limb = limb.with_cone(*need!(axis), radians)?;
        Ok(())
    })
}

/// Reaches from `root` for `target`, with the elbow toward the point `pole`, `seconds` after the last call. The first
/// call, and one with `INFINITY`, arrives at once.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_solve(
    limb: tc_limb,
    root: Option<&tc_vec3>,
    target: Option<&tc_vec3>,
    pole: Option<&tc_vec3>,
    seconds: f64,
    solution: Option<&mut MaybeUninit<tc_solution>>,
) -> tc_status {
    guard(|| {
        let ((limb, last, elapsed), solution) = (&mut *LIMBS.write(limb)?, need!(solution));
        let it = limb.solve(*need!(root), *need!(target), *need!(pole), seconds)?;
        (*last, *elapsed) = (Some(it.pose), *elapsed + seconds.max(0.0));
        put(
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
    guard(|| put(need!(pose), need!(joints).get()?))
}

/// Finds the pose that is `weight` of the way from animated joints to a limb's last solution. No bone shrinks.
/// It goes on from the last blend without a jump, unless a solve since then was given `INFINITY`.
#[unsafe(no_mangle)]
pub extern "C" fn tc_limb_blend(
    limb: tc_limb,
    joints: Option<&tc_joints>,
    weight: f64,
    pose: Option<&mut MaybeUninit<tc_limb_pose>>,
) -> tc_status {
    guard(|| {
        let (limb, last, elapsed) = &mut *LIMBS.write(limb)?;
        let solved = last.ok_or_else(|| Fault::value("the limb has not been solved"))?;
        let (pose, animated) = (need!(pose), need!(joints).get()?);
        put(pose, limb.blend(&animated, &solved, weight, std::mem::take(elapsed)))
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
    guard(|| {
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
    guard(|| {
        let it = settings!(settings);
        put(
            need!(weight),
            WEIGHTS.insert(
                IkWeight::new(it.near_distance, it.far_distance, it.rate)?.with_reach_fade(it.reach_fade)?,
            )?,
        )
    })
}

/// Destroys an IK weight.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_destroy(weight: tc_ik_weight) -> tc_status {
    guard(|| WEIGHTS.remove(weight))
}

/// Weighs a target against animated joints, `seconds` after the last call. The first call is not smoothed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_ik_weight_update(
    weight: tc_ik_weight,
    joints: Option<&tc_joints>,
    target: Option<&tc_vec3>,
    seconds: f64,
    weighting: Option<&mut MaybeUninit<tc_weighting>>,
) -> tc_status {
    guard(|| {
        let (&tc_joints { root, elbow, hand, pole }, weighting) = (need!(joints), need!(weighting));
        let it = WEIGHTS.write(weight)?.update(
            [root, elbow, hand].map(Vec3::from),
            *need!(target),
            Some(pole.into()),
            seconds,
        )?;
        put(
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
