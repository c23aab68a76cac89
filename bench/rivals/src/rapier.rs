//! rapier's kinematic character controller on a fixed `TriMesh`. The controller moves a shape by a given vector,
//! so gravity and jumps are added here.

use contest::{Stand, Triangles, Walks};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, SharedShape, Vector};

pub struct Level(PhysicsWorld);

impl Level {
    pub fn new(mesh: Triangles) -> Self {
        let mut world = PhysicsWorld::new();
        world.insert_collider(ColliderBuilder::new(SharedShape::new(crate::parry::mesh(mesh))), None);
        // Queries see a collider only after a step.
        world.step();
        Self(world)
    }

    pub fn walk(&self, walks: Walks, stands: &mut [Stand]) {
        let Walks { shape, step, gravity, dt, .. } = walks;
        let controller = KinematicCharacterController {
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(step),
                min_width: CharacterLength::Absolute(shape.radius / 2.0),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(CharacterLength::Absolute(step)),
            ..Default::default()
        };
        let (queries, capsule) = (self.0.query_pipeline(), Capsule::new_y(shape.half_axis, shape.radius));
        let (to_center, mut stands) = (Vector::Y * (shape.half_axis + shape.radius), stands.iter_mut());
        for (start, strides) in walks.iter() {
            let (mut center, mut rise, mut grounded) = (Vector::from(start) + to_center, 0.0, false);
            for (stride, stand) in strides.iter().zip(&mut stands) {
                rise = if grounded { stride.jump } else { rise };
                let wanted =
                    Vector::new(stride.velocity[0], rise - gravity * dt / 2.0, stride.velocity[1]) * dt;
                let moved = controller.move_shape(
                    dt,
                    &queries,
                    &capsule,
                    &Pose::from_translation(center),
                    wanted,
                    |_| {},
                );
                // It still counts as grounded in the first tick of a jump.
                (center, grounded) = (center + moved.translation, moved.grounded && rise <= 0.0);
                rise -= gravity * dt;
                let feet = [center.x, center.y, center.z].map(f64::from);
                *stand = Stand { feet: [feet[0], feet[1] - f64::from(to_center.y), feet[2]], grounded };
            }
        }
    }
}
