//! Collects the points that a camera must keep in view in order to show a whole scene.

use truecast::{Bounds, Geometry, Object, Scene, Vec3};

/// In a scene with more triangles than this, each mesh is represented by the corners of its bounding box.
const MAX_TRIANGLES: usize = 300_000;

/// Returns points whose convex hull contains every enabled, bounded object.
pub(super) fn points(scene: &Scene) -> Vec<Vec3> {
    let objects = || scene.iter().map(|(_, object)| object).filter(|object| object.is_enabled());
    let triangles = |object: &Object| match object.shape().geometry() {
        Geometry::Mesh(mesh) => mesh.triangles().len(),
        _ => 0,
    };
    let is_small = objects().map(triangles).sum::<usize>() <= MAX_TRIANGLES;
    let mut points = Vec::new();
    for object in objects() {
        let place = |point: Vec3| object.transform().point(point);
        match object.shape().geometry() {
            Geometry::Mesh(mesh) if is_small => {
                points
                    .extend(mesh.triangles().as_flattened().iter().map(|&i| place(mesh.vertex(i as usize))));
            }
            _ => {
                points.extend(corners(object.shape().bounds()).filter(|corner| corner.is_finite()).map(place))
            }
        }
    }
    points
}

pub(super) fn corners(Bounds { min, max }: Bounds) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |corner| [0, 1, 2].map(|axis| [min, max][corner >> axis & 1][axis]).into())
}
