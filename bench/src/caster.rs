//! Ray casts in a static scene. Making Truecast's rays from the `f32` arrays is timed, just as the rivals are
//! timed filling their own structures.

use std::collections::HashMap;

use harness::{CallMode, Model, Preset, RayCaster};
use interface::{FirstHit, Rays};
use truecast::{Cull, Filter, Hit, Object, ObjectId, Quality, Ray, RayArrays, Scene};

pub struct StaticScene {
    scene: Scene,
    /// Each object with its number of triangles, in the order in which the rivals' merged mesh has them.
    objects: Vec<(ObjectId, usize)>,
    /// The object that the filter ignores. If there is none, queries have no filter.
    player: Option<ObjectId>,
    /// How the last rays were cast, which tells whether their results are in `singles` or in `hits`.
    last: CallMode,
    singles: Vec<Option<(ObjectId, FirstHit)>>,
    hits: Vec<Option<Hit>>,
    blocked: Vec<bool>,
}

impl StaticScene {
    pub fn new(model: &Model, preset: Preset) -> Self {
        let quality = match preset {
            Preset::Fast => Quality::Fast,
            Preset::Default => Quality::Default,
            Preset::High => Quality::High,
        };
        let mut scene = Scene::new();
        let objects =
            model.pieces.iter().map(|piece| Object::new("", crate::mesh(piece).with_quality(quality)));
        let ids = scene.add_all(objects).expect("the model is valid");
        let objects = ids.into_iter().zip(model.pieces.iter().map(|piece| piece.indices.len())).collect();
        Self { objects, ..Self::of_scene(scene, None) }
    }

    pub fn of_scene(scene: Scene, player: Option<ObjectId>) -> Self {
        Self {
            scene,
            objects: Vec::new(),
            player,
            last: CallMode::Single,
            singles: Vec::new(),
            hits: Vec::new(),
            blocked: Vec::new(),
        }
    }
}

fn filter(player: &Option<ObjectId>) -> Filter<'_> {
    match player {
        Some(_) => Filter::new().cull(Cull::Back).layers(0b111).ignore(player.as_slice()),
        None => Filter::new(),
    }
}

/// Casts rays one at a time, and stores the same fields of each hit as the rivals do. A triangle's index is
/// relative to its object.
pub fn cast_singly(scene: &Scene, rays: Rays, filter: &Filter, hits: &mut Vec<Option<(ObjectId, FirstHit)>>) {
    hits.clear();
    hits.extend(rays.iter().map(|(origin, direction)| {
        let hit = scene.cast(&Ray::new(origin, direction).expect("the rays are valid"), filter);
        hit.as_ref().map(|hit| (hit.object, crate::answer(hit)))
    }));
}

impl RayCaster for StaticScene {
    fn first(&mut self, rays: Rays, calls: CallMode) {
        self.last = calls;
        match calls {
            CallMode::Single => cast_singly(&self.scene, rays, &filter(&self.player), &mut self.singles),
            CallMode::Batch => {
                let rays = RayArrays::new(rays.origins.get(), rays.directions_or_ends.get())
                    .expect("the rays are valid");
                self.scene.cast_batch(rays, &filter(&self.player), &mut self.hits);
            }
        }
    }

    fn any(&mut self, segments: Rays) {
        let rays = RayArrays::segments(segments.origins.get(), segments.directions_or_ends.get())
            .expect("the rays are valid");
        self.scene.cast_any_batch(rays, &filter(&self.player), &mut self.blocked);
    }

    fn answers(&self) -> Vec<FirstHit> {
        let mut next = 0;
        let mut first_triangles = HashMap::new();
        for &(id, count) in &self.objects {
            first_triangles.insert(id, next as u32);
            next += count;
        }
        let in_model = |hit: Option<(ObjectId, FirstHit)>| {
            hit.map_or(FirstHit::MISS, |(object, answer)| FirstHit {
                triangle: first_triangles.get(&object).unwrap_or(&0) + answer.triangle,
                ..answer
            })
        };
        match self.last {
            CallMode::Single => self.singles.iter().copied().map(in_model).collect(),
            CallMode::Batch => self
                .hits
                .iter()
                .map(|hit| in_model(hit.map(|hit| (hit.object, crate::answer(&hit)))))
                .collect(),
        }
    }

    fn blocked(&self) -> &[bool] {
        &self.blocked
    }
}
