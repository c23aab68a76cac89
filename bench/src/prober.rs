//! A still scene, for queries other than rays. Making the queries from the f32 arrays is timed.

use contest::Foot;
use harness::{Model, Prober};
use truecast::{Filter, NearestPoint, Object, PointQuery, Scene};

pub struct Probed {
    scene: Scene,
    nearest: Vec<Option<NearestPoint>>,
}

impl Probed {
    pub fn new(model: &Model) -> Self {
        let mut scene = Scene::new();
        let objects = model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece)));
        scene.add_all(objects).expect("the model is valid");
        Self { scene, nearest: Vec::new() }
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
}
