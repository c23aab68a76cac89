//! Moving instances. Making each transform from its f32 pose is timed, as it is for the rivals.

use contest::{Answer, Pose, Rays};
use harness::{Model, Swarm};
use truecast::{Hit, Object, ObjectId, Quat, Scene, Shape, Transform, Vec3};

use crate::caster::cast_singly;

pub struct Instances {
    scene: Scene,
    ids: Vec<ObjectId>,
    hits: Vec<Option<Hit>>,
}

fn transform(pose: &Pose) -> Transform {
    let [x, y, z, w] = pose.rotation.map(f64::from);
    let rotation = Quat::from_xyzw(x, y, z, w).expect("the pose is valid");
    Transform::from_parts(pose.translation, rotation, Vec3::splat(1.0))
}

impl Instances {
    pub fn new(model: &Model, poses: &[Pose]) -> Self {
        let shape = Shape::from(crate::mesh(&model.pieces[0]));
        let mut scene = Scene::new();
        let add = |pose| scene.add(Object::new("", shape.clone()).with_transform(transform(pose)));
        let ids = poses.iter().map(add).collect::<Result<_, _>>().expect("the poses are valid");
        Self { scene, ids, hits: Vec::new() }
    }
}

impl Swarm for Instances {
    fn frame(&mut self, poses: &[Pose], rays: Rays) {
        for (&id, pose) in self.ids.iter().zip(poses) {
            self.scene.set_transform(id, transform(pose)).expect("the pose is valid");
        }
        cast_singly(&self.scene, rays, &mut self.hits);
    }

    fn answers(&self) -> Vec<Answer> {
        self.hits.iter().map(|hit| hit.as_ref().map_or(Answer::MISS, |hit| crate::answer(hit, 0))).collect()
    }
}
