//! The `Billboard` component, its options and its state.

use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use truecast::ui::{self, BillboardPose};

use crate::Problem;
use crate::problem::ProblemLog;

/// How a billboard turns to face the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Facing {
    /// It stays parallel to the screen.
    #[default]
    View,
    /// It faces the eye, with its top as near to up as that allows.
    Eye,
    /// It faces the eye, but turns only about the up axis.
    Upright,
}

/// How a billboard keeps out of colliders: it is pulled toward the camera until it is clear.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Avoidance {
    /// The distance that it keeps from colliders.
    pub clearance: f32,
    /// The furthest that it is pulled.
    pub max_pull: f32,
    /// The rate per second at which the pull is smoothed.
    pub smoothing: f32,
    /// The [layers](crate::ColliderLayers) that it avoids.
    pub layers: u32,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self { clearance: 0.02, max_pull: 2.0, smoothing: 12.0, layers: u32::MAX }
    }
}

/// Turns an entity's +Z towards a camera, which suits a `Rectangle` mesh.
///
/// The entity is placed at the translation that it was last given, plus its offsets and its pull towards the camera.
/// The result is written to its `Transform`. So to move a billboard that has an offset or a pull, assign its
/// translation rather than adding to it.
#[doc(alias = "sprite", alias = "look at camera", alias = "nameplate")]
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, BillboardState)]
pub struct Billboard {
    /// How it turns to face the camera.
    pub facing: Facing,
    /// The width and height of its mesh, which `screen_height` scales. Without `screen_height`, this is the size in
    /// world units that `avoidance` makes room for, so include any scale that the entity has.
    pub size: Vec2,
    /// An entity whose origin it follows, instead of its own translation.
    ///
    /// A `Transform` cannot undo a parent's non-uniform scale. To label such an entity, set this and give the
    /// billboard no parent.
    #[entities]
    pub target: Option<Entity>,
    /// An offset along the world's axes, which does not rotate with the parent.
    pub offset: Vec3,
    /// A further shift in logical pixels, to the right and down.
    pub pixel_offset: Vec2,
    /// A height in logical pixels to keep at any distance. If this is set, the billboard also controls the entity's
    /// scale.
    pub screen_height: Option<f32>,
    /// The world's up.
    pub up: Dir3,
    /// Its fastest rotation, in radians a second. `None` means two full turns, or no limit for [`Facing::View`].
    pub turn_rate: Option<f32>,
    /// How it keeps out of colliders other than its own and its descendants'. With `None` it avoids nothing.
    pub avoidance: Option<Avoidance>,
    /// The camera to face. With `None` it is the active `Camera3d` of the highest order.
    #[entities]
    pub camera: Option<Entity>,
}

impl Billboard {
    /// Makes a billboard with Y up that avoids nothing.
    pub fn new(facing: Facing, size: Vec2) -> Self {
        Self {
            facing,
            size,
            target: None,
            offset: Vec3::ZERO,
            pixel_offset: Vec2::ZERO,
            screen_height: None,
            up: Dir3::Y,
            turn_rate: None,
            avoidance: None,
            camera: None,
        }
    }

    pub(super) fn validated(&self) -> Result<ui::Billboard, truecast::Error> {
        let facing = match self.facing {
            Facing::View => ui::Facing::View,
            Facing::Eye => ui::Facing::Eye,
            Facing::Upright => ui::Facing::Upright,
        };
        let mut it = ui::Billboard::new(facing, self.size)?.with_up(*self.up)?;
        if let Some(pixels) = self.screen_height {
            it = it.with_screen_height(pixels.into())?;
        }
        if let Some(rate) = self.turn_rate {
            it = it.with_turn_rate(rate.into())?;
        }
        self.avoidance.map_or(Ok(it), |how| {
            it.with_avoidance(how.clearance.into(), how.max_pull.into(), how.smoothing.into())
        })
    }
}

impl Default for Billboard {
    fn default() -> Self {
        Self::new(Facing::View, Vec2::ONE)
    }
}

/// The state that a [`Billboard`] keeps from frame to frame.
#[derive(Component, Clone, Debug, Default)]
pub struct BillboardState {
    /// The settings in use, and the library's billboard that was made from them, which holds the last rotation and
    /// pull.
    pub(super) running: Option<(Billboard, ui::Billboard)>,
    /// The translation that the user last set. It is told from the plugin's own writes by comparing with `written`.
    pub(super) given: Vec3,
    pub(super) written: Option<Vec3>,
    /// The last pose in world space, and the same as a transform in the parent's space.
    pub(crate) pose: Option<(BillboardPose, Transform)>,
    pub(super) log: ProblemLog,
}

impl BillboardState {
    /// Why the billboard was not moved in the last frame, if the cause is an invalid value.
    pub fn problem(&self) -> Option<&Problem> {
        self.log.problem()
    }
}
