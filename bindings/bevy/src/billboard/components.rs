//! Labels and sprites that face a camera.

mod place;

use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use truecast::ui;

pub use place::BillboardState;
pub(crate) use place::{place, write_transforms};

/// How a billboard turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Facing {
    /// Parallel to the screen.
    #[default]
    View,
    /// Toward the eye, with its top as near to up as that allows.
    Eye,
    /// Toward the eye, turning only about up.
    Upright,
}

/// How a billboard keeps out of colliders: it is pulled toward the camera until it is clear.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct Avoidance {
    /// The room that it keeps.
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

/// Turns an entity's +Z to a camera, as suits a `Rectangle`.
///
/// It stays at the translation that it was last given, plus its offsets and its pull. Those are in the `Transform`
/// too, so to move a billboard that has any, set its translation and do not add to it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, BillboardState)]
pub struct Billboard {
    /// How it turns.
    pub facing: Facing,
    /// The width and height of its mesh, which `screen_height` scales. Without that, it is the size in the world that
    /// `avoidance` makes room for, so multiply in any scale that the entity has.
    pub size: Vec2,
    /// An entity whose origin it follows, in place of its own translation.
    ///
    /// A `Transform` cannot undo a parent's uneven scale. To label such an entity, use this and no parent.
    #[entities]
    pub target: Option<Entity>,
    /// A shift on the world's axes, which does not turn with the parent.
    pub offset: Vec3,
    /// A further shift in logical pixels, to the right and down.
    pub pixel_offset: Vec2,
    /// A height in logical pixels to keep at any distance. It then sets the scale, too.
    pub screen_height: Option<f32>,
    /// The world's up.
    pub up: Dir3,
    /// Its fastest turn in radians a second. With `None`, two full turns, or no limit for [`Facing::View`].
    pub turn_rate: Option<f32>,
    /// How it keeps out of colliders other than its own and its descendants', if it does.
    pub avoidance: Option<Avoidance>,
    /// The camera to face. With `None` it is the active `Camera3d` of the highest order.
    #[entities]
    pub camera: Option<Entity>,
}

impl Billboard {
    /// A billboard with Y up, that avoids nothing.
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

    fn checked(&self) -> Result<ui::Billboard, truecast::Error> {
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
