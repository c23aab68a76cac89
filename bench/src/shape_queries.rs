//! Closest-point queries and shape casts in a static scene. Making the queries from the `f32` arrays is
//! timed.

use harness::{Model, ShapeQueries};
use interface::{ClosestPoint, SweepPath, UprightCapsule};
use truecast::{Filter, Mover, NearestPoint, Object, PointQuery, Scene, Shape, Sweep, SweepHit};

pub struct ShapeQueryScene {
    scene: Scene,
    nearest: Vec<Option<NearestPoint>>,
    hits: Vec<Option<SweepHit>>,
}

impl ShapeQueryScene {
    pub fn new(model: &Model) -> Self {
        let mut scene = Scene::new();
        let objects = model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece)));
        scene.add_all(objects).expect("the model is valid");
        Self { scene, nearest: Vec::new(), hits: Vec::new() }
    }
}

impl ShapeQueries for ShapeQueryScene {
    fn nearest(&mut self, points: &[[f32; 3]]) {
        let filter = Filter::new();
        let query = |&point: &[f32; 3]| PointQuery::new(point).expect("the points are valid");
        self.nearest.clear();
        self.nearest.extend(points.iter().map(|point| self.scene.nearest(&query(point), &filter)));
    }

    fn closest_points(&self) -> Vec<ClosestPoint> {
        let none = ClosestPoint { distance: f64::INFINITY, point: [f32::NAN; 3] };
        let closest = |found: NearestPoint| ClosestPoint {
            distance: found.distance,
            point: crate::narrow(found.point),
        };
        self.nearest.iter().map(|found| found.map_or(none, closest)).collect()
    }

    fn sweep(&mut self, shape: UprightCapsule, paths: &[SweepPath]) {
        let radius = f64::from(shape.radius);
        let shape =
            Shape::capsule(radius, 2.0 * (radius + f64::from(shape.half_axis))).expect("the sizes are valid");
        let (mover, filter) = (Mover::new(&shape, [0.0; 3]).expect("a capsule is convex"), Filter::new());
        let sweep = |path: &SweepPath| Sweep::new(mover.at(path.from)?, path.by);
        self.hits.clear();
        self.hits.extend(
            paths.iter().map(|path| self.scene.sweep(&sweep(path).expect("the steps are valid"), &filter)),
        );
    }

    fn fractions(&self) -> Vec<f64> {
        self.hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.fraction)).collect()
    }
}
