//! The pose of a two-bone limb.

use crate::Error;
use crate::gizmo::{Color, Gizmos};
use crate::math::{Quat, Vec3, check_point, check_size};

/// Two directions define no plane if the sine of their angle is below this, which is about 0.06 degrees. That
/// is well above the error that `f32` input puts between directions which are meant to be equal.
pub(super) const COLLINEAR_SINE: f64 = 1e-3;

/// The pose of two bones that are joined by a hinge. Each bone lies along its own +X axis, and the hinge is
/// the Z axis of both.
///
/// The joint positions are computed from rotations, so the bones always keep their lengths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LimbPose {
    pub(super) root: Vec3,
    pub(super) upper: Quat,
    pub(super) bend: f64,
    pub(super) lengths: [f64; 2],
}

impl LimbPose {
    /// The pose of an animated limb, from its joint positions. If the limb is straight, the elbow is taken to
    /// point towards `pole`.
    pub fn from_joints(
        root: impl Into<Vec3>,
        elbow: impl Into<Vec3>,
        hand: impl Into<Vec3>,
        pole: impl Into<Vec3>,
    ) -> Result<Self, Error> {
        let (root, elbow) = (check_point("the root", root.into())?, check_point("the elbow", elbow.into())?);
        let (hand, pole) = (check_point("the hand", hand.into())?, check_point("the pole", pole.into())?);
        let (upper, lower, what) = (elbow - root, hand - elbow, "a bone's length");
        let lengths = [check_size(what, upper.length())?, check_size(what, lower.length())?];
        let x = upper / lengths[0];
        let y = (-lower)
            .perpendicular_direction(x, COLLINEAR_SINE)
            .or_else(|| (pole - root).perpendicular_direction(x, COLLINEAR_SINE));
        let y = y.unwrap_or_else(|| x.perpendicular());
        Ok(Self { root, upper: Quat::from_axes(x, y), bend: upper.angle_between(lower), lengths })
    }

    /// The position of the shoulder or the hip.
    pub fn root(&self) -> Vec3 {
        self.root
    }

    /// The position of the elbow or the knee.
    pub fn elbow(&self) -> Vec3 {
        self.root + self.upper * Vec3::X * self.lengths[0]
    }

    /// The position of the hand or the ankle.
    pub fn hand(&self) -> Vec3 {
        self.elbow() + self.lower_rotation() * Vec3::X * self.lengths[1]
    }

    /// The upper bone's rotation in world space.
    pub fn upper_rotation(&self) -> Quat {
        self.upper
    }

    /// The lower bone's rotation in world space.
    pub fn lower_rotation(&self) -> Quat {
        self.upper * Quat::about(Vec3::Z, -self.bend)
    }

    /// The elbow's angle, which is 0 when the limb is straight and pi when it is folded.
    pub fn bend(&self) -> f64 {
        self.bend
    }

    /// The pose that is `weight` of the way to `other`, with the upper bone on the shorter arc.
    ///
    /// This jumps when two moving poses pass 180° apart, so it is not public. `Limb::blend` builds on it.
    pub(super) fn interpolate(&self, other: &Self, weight: f64) -> Self {
        if weight >= 1.0 {
            return *other;
        }
        let weight = weight.max(0.0);
        let mix = |from: f64, to: f64| from + (to - from) * weight;
        Self {
            root: self.root + (other.root - self.root) * weight,
            upper: self.upper.slerp(other.upper, weight),
            bend: mix(self.bend, other.bend),
            lengths: [0, 1].map(|bone| mix(self.lengths[bone], other.lengths[bone])),
        }
    }
}

impl Gizmos {
    /// Adds a limb's bones and joints, its hinge in blue, and the gap from its hand to `target`.
    pub fn limb(&mut self, pose: &LimbPose, target: impl Into<Vec3>, color: Color) -> &mut Self {
        let joints @ [_, elbow, hand] = [pose.root(), pose.elbow(), pose.hand()];
        let hinge = pose.upper * Vec3::Z * (0.15 * pose.lengths[0]);
        self.path(joints, color).line(elbow - hinge, elbow + hinge, Color::Z).gap(hand, target);
        joints.into_iter().fold(self, |gizmos, joint| gizmos.point(joint, color))
    }
}
