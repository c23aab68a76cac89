//! A still scene, for queries other than rays. Making the queries from the f32 arrays is timed.

use contest::{Foot, Step, Upright};
use harness::{Model, Prober};
use truecast::{Filter, Mover, NearestPoint, Object, PointQuery, Scene, Shape, Sweep, SweepHit};

pub struct Probed {
    scene: Scene,
    nearest: Vec<Option<NearestPoint>>,
    hits: Vec<Option<SweepHit>>,
}

impl Probed {
    pub fn new(model: &Model) -> Self {
        let mut scene = Scene::new();
        let objects = model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece)));
        scene.add_all(objects).expect("the model is valid");
        Self { scene, nearest: Vec::new(), hits: Vec::new() }
    }
}

impl Prober for Probed {
    fn nearest(&mut self, points: &[[f32; 3]]) {
        let filter = Filter::new();
        let query = |&point: &[f32; 3]| PointQuery::new(point).expect("the points are valid");
        self.nearest.clear();
        self.nearest.extend(points.iter().map(|point| self.scene.nearest(&query(point), &filter)));
    }

    fn feet(&self) -> Vec<Foot> {
        let none = Foot { distance: f64::INFINITY, point: [f32::NAN; 3] };
        let foot = |found: NearestPoint| Foot { distance: found.distance, point: crate::narrow(found.point) };
        self.nearest.iter().map(|found| found.map_or(none, foot)).collect()
    }

    fn sweep(&mut self, shape: Upright, steps: &[Step]) {
        let radius = f64::from(shape.radius);
        let shape =
            Shape::capsule(radius, 2.0 * (radius + f64::from(shape.half_axis))).expect("the sizes are valid");
        let (mover, filter) = (Mover::new(&shape, [0.0; 3]).expect("a capsule is convex"), Filter::new());
        let sweep = |step: &Step| Sweep::new(mover.at(step.from)?, step.by);
        self.hits.clear();
        self.hits.extend(
            steps.iter().map(|step| self.scene.sweep(&sweep(step).expect("the steps are valid"), &filter)),
        );
    }

    fn fractions(&self) -> Vec<f64> {
        self.hits.iter().map(|hit| hit.map_or(f64::INFINITY, |hit| hit.fraction)).collect()
    }
}
