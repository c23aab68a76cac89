//! A still scene. Making rays from the f32 arrays is timed, as filling their own is for the rivals.

use std::collections::HashMap;

use contest::{Answer, Rays};
use harness::{Calls, Caster, Model, Preset};
use truecast::{Cull, Filter, Hit, Object, ObjectId, Quality, Ray, RayArrays, Scene};

pub struct Still {
    scene: Scene,
    /// The objects whose triangles the rivals number in one sequence, each with its count.
    objects: Vec<(ObjectId, usize)>,
    /// The object that a game's filter ignores. Without one, there is no filter.
    player: Option<ObjectId>,
    /// The answers of the last run, by how it was made.
    last: Calls,
    singles: Vec<Option<(ObjectId, Answer)>>,
    hits: Vec<Option<Hit>>,
    blocked: Vec<bool>,
}

impl Still {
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
            last: Calls::Single,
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

/// Keeps what the rivals keep of each hit, in the same form. Its triangle counts within its object.
pub fn cast_singly(scene: &Scene, rays: Rays, filter: &Filter, hits: &mut Vec<Option<(ObjectId, Answer)>>) {
    hits.clear();
    hits.extend(rays.iter().map(|(origin, direction)| {
        let hit = scene.cast(&Ray::new(origin, direction).expect("the rays are valid"), filter);
        hit.as_ref().map(|hit| (hit.object, crate::answer(hit)))
    }));
}

impl Caster for Still {
    fn first(&mut self, rays: Rays, calls: Calls) {
        self.last = calls;
        match calls {
            Calls::Single => cast_singly(&self.scene, rays, &filter(&self.player), &mut self.singles),
            Calls::Batch => {
                let rays = RayArrays::new(rays.origins.get(), rays.aims.get()).expect("the rays are valid");
                self.scene.cast_batch(rays, &filter(&self.player), &mut self.hits);
            }
        }
    }

    fn any(&mut self, segments: Rays) {
        let rays =
            RayArrays::segments(segments.origins.get(), segments.aims.get()).expect("the rays are valid");
        self.scene.cast_any_batch(rays, &filter(&self.player), &mut self.blocked);
    }

    fn answers(&self) -> Vec<Answer> {
        let mut next = 0;
        let mut first_triangles = HashMap::new();
        for &(id, count) in &self.objects {
            first_triangles.insert(id, next as u32);
            next += count;
        }
        let in_model = |hit: Option<(ObjectId, Answer)>| {
            hit.map_or(Answer::MISS, |(object, answer)| Answer {
                triangle: first_triangles.get(&object).unwrap_or(&0) + answer.triangle,
                ..answer
            })
        };
        match self.last {
            Calls::Single => self.singles.iter().copied().map(in_model).collect(),
            Calls::Batch => self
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
