//! A scene of moving instances. Making each transform from its `f32` pose is timed, as it is for the rivals.

use harness::{DynamicScene, Index, Model};
use interface::{FirstHit, Pose, Rays};
use truecast::{Filter, IndexKind, Object, ObjectId, Quat, Scene, Shape, Transform, Vec3};

use crate::caster::cast_singly;

pub struct Instances {
    scene: Scene,
    ids: Vec<ObjectId>,
    hits: Vec<Option<(ObjectId, FirstHit)>>,
    rotates: bool,
}

fn transform(pose: &Pose, rotates: bool) -> Transform {
    if !rotates {
        return Transform::from_translation(pose.translation);
    }
    let [x, y, z, w] = pose.rotation.map(f64::from);
    let rotation = Quat::from_xyzw(x, y, z, w).expect("the pose is valid");
    Transform::from_parts(pose.translation, rotation, Vec3::splat(1.0))
}

impl Instances {
    pub fn of_model(model: &Model, poses: &[Pose]) -> Self {
        let shape = Shape::from(crate::mesh(&model.pieces[0]));
        Self::new(Scene::new(), std::iter::repeat(shape), poses, true)
    }

    pub fn of_spheres(index: Index, radii: &[f32], poses: &[Pose]) -> Self {
        let kind = match index {
            Index::Tree => IndexKind::Tree,
            Index::Grid => IndexKind::Grid,
            Index::Octree => IndexKind::Octree,
        };
        let spheres = radii.iter().map(|&radius| Shape::sphere(radius.into()).expect("the radius is valid"));
        Self::new(Scene::with_index(kind), spheres, poses, false)
    }

    fn new(mut scene: Scene, shapes: impl Iterator<Item = Shape>, poses: &[Pose], rotates: bool) -> Self {
        let add = |(shape, pose)| scene.add(Object::new("", shape).with_transform(transform(pose, rotates)));
        let ids = shapes.zip(poses).map(add).collect::<Result<_, _>>().expect("the poses are valid");
        Self { scene, ids, hits: Vec::new(), rotates }
    }
}

impl DynamicScene for Instances {
    fn frame(&mut self, poses: &[Pose], rays: Rays) {
        for (&id, pose) in self.ids.iter().zip(poses) {
            self.scene.set_transform(id, transform(pose, self.rotates)).expect("the pose is valid");
        }
        cast_singly(&self.scene, rays, &Filter::new(), &mut self.hits);
    }

    fn answers(&self) -> Vec<FirstHit> {
        self.hits.iter().map(|hit| hit.map_or(FirstHit::MISS, |hit| hit.1)).collect()
    }
}
